"""What a model proposes, and what of it is written."""

import pytest

from fabulog import BadAnswer, BadArgument, ModelError, StorageError, World
from fabulog.sources.books import prompts
from fabulog.sources.books.chunks import cut
from fabulog.sources.books.quotes import Chunk
from support.scripted import Scripted, said, thing

TEXT = """Ada Byron stood in the study. “It’s mine,” she said, and put the brass
key in the drawer. Bo saw it. A door led from the study to the hall."""
PUT = "put the brass key in the drawer"
THINGS = [
    thing("person:ada", "Ada Byron", "person", "she"),
    thing("person:bo", "Bo", "person"),
    thing("obj:key", "the brass key", "key"),
    thing("obj:drawer", "drawer"),
    thing("place:study", "study"),
    thing("place:hall", "hall"),
]
KEY = said("obj:key in obj:drawer", PUT)


def read(*facts, things=THINGS, world=None, registry=None, **options):
    world = world or World()
    world.model = Scripted(facts, things, **registry or {})
    return world, world.ingest(TEXT, **options)


def test_a_fact_carries_its_quotation_and_its_place():
    world, receipt = read(KEY, at=3, told_at=2, title="ch2.txt")
    fact = world.state("obj:key", "in").fact
    assert (fact.valid_from, fact.told_at, fact.source, fact.status) == (3, 2, None, "stated")
    assert fact.details["quote"] == "put the brass\nkey in the drawer"
    [evidence] = fact.details["evidence"]
    assert world.payload(evidence).decode() == fact.details["quote"]
    assert world.evidence(evidence).sources == ["ch2.txt"]
    assert all(fact.details["quote"] in TEXT for fact in receipt.facts)
    assert world.refer("Ada Byron").entity_id == "person:ada"
    assert world.state("person:ada", "alias").values == []
    assert (world.cursor, receipt.rejected) == (3, [])


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ('"It\'s mine,"  she said', "“It’s mine,” she said"),
        ('"Put the brass key."', "put the brass\nkey"),
        ("put the iron key", None),
        ("da Byron stood", None),
        ("Ada Byron … the drawer", None),
        ("drawer", None),
        ("in the", None),
        (" ", None),
        (7, None),
    ],
)
def test_quotations(quote, found):
    if found:
        assert Chunk(TEXT).quotation(quote) == found
    else:
        with pytest.raises(BadArgument):
            Chunk(TEXT).quotation(quote)


def test_scripts_without_spaces():
    chunk = Chunk("阿达把钥匙放进抽屉。然后她走了。")
    assert chunk.quotation("钥匙放进抽屉") == "钥匙放进抽屉"
    assert chunk.sentence_with("钥匙") == "阿达把钥匙放进抽屉。"


@pytest.mark.parametrize(
    ("item", "field"),
    [
        (KEY | {"quote": "hid the key in her sleeve"}, "quote"),
        (KEY | {"quote": None}, "quote"),
        (KEY | {"value": "obj:key"}, "value"),
        (KEY | {"value": "place:moon"}, "value"),
        (KEY | {"entity": "person:moriarty"}, "entity"),
        (KEY | {"entity": ["obj:key"]}, "entity"),
        (KEY | {"valid_from": "last Tuesday"}, "valid_from"),
        (KEY | {"frame": "plot:twist"}, "frame"),
        (KEY | {"frame": "knows:person:bo"}, "frame"),
        (KEY | {"status": "inferred"}, "status"),
        (KEY | {"value_type": "unresolved"}, "value_type"),
        (said("obj:key color unknown", PUT), "value"),
        (said("attr:color arity set_valued", PUT), "entity"),
        (said("person:ada same_as person:bo", PUT), "attribute"),
        (said("person:ada name Lady Lovelace", PUT), "value"),
        (said("place:study connects_to place:hall", PUT), "quote"),
        ("the key is in the drawer", "item"),
    ],
)
def test_what_is_refused_is_kept_and_inert(item, field):
    world, receipt = read(item, said("person:ada in place:study", "stood in the study"))
    clean, _ = read(said("person:ada in place:study", "stood in the study"))
    [refusal] = world.refusals()
    assert (refusal.item, refusal.field, refusal.chunk) == (item, field, 1)
    assert [problem.reason for problem in receipt.rejected] == [refusal.reason]
    for goal in ("state(E, A, V)", "frame(F)"):
        assert world.query(goal).rows == clean.query(goal).rows
    world.retract(refusal.id, "reviewed")
    assert world.refusals() == []


def test_a_model_sets_only_its_own_fields():
    loose = {"entity": "Brass Key", "attribute": "Located In", "value": "the drawer"}
    seized = {"status": "generated", "told_at": 0, "correction": True, "confidence": 1}
    world, receipt = read(loose | seized | {"evidence": PUT, "valid_from": "1"}, told_at=4)
    fact = world.state("obj:key", "in").fact
    assert (fact.value, fact.valid_from) == ("obj:drawer", 1)
    assert (fact.status, fact.told_at, fact.confidence) == ("stated", 4, None)
    assert "confidence, correction, status, told_at" in receipt.warnings[0]


def test_the_registry_needs_support_too():
    things = [thing("person:ada", "Ada Byron", "person", "the Countess"), thing("obj:x", "ghost")]
    world, _ = read(things=things)
    assert sorted(r.field for r in world.refusals()) == ["name", "value"]
    assert world.query("state(E, _, _)").rows == [("person:ada",)]


@pytest.mark.parametrize(
    "items", [[KEY | {"known_by": ["Bo"]}], [KEY | {"frame": "knows:person:bo"}, KEY]]
)
def test_knowledge_is_a_copy_from_when_it_is_learnt(items):
    world, _ = read(*(item | {"valid_from": 1, "caused_by": "event:x"} for item in items), at=5)
    assert world.state("obj:key", "in", frame="knows:person:bo").fact.caused_by is None
    assert world.state("obj:key", "in").fact.valid_from == 1
    assert world.who_knows("obj:key", "in") == ["person:bo"]
    assert world.who_knows("obj:key", "in", as_of=4) == []


def test_nothing_derivable_or_repeated_is_written():
    door = "A door led from the study to the hall"
    world, receipt = read(
        said("obj:key in place:study", PUT),
        KEY,
        said("obj:drawer contains obj:key", PUT),
        said("obj:drawer in place:study", PUT),
        said("place:hall connects_to place:study", door),
        said("obj:key kind key", PUT),
        registry={"passages": [{"from": "place:study", "to": "place:hall", "quote": door}]},
    )
    assert receipt.repeated == 4
    assert world.state("place:study", "name", as_of=-5).value == "study"
    assert world.locate("obj:key") == ["obj:drawer", "place:study"]
    assert len(world.query("fact(Id, _, connects_to, _)").rows) == 1
    read(said("obj:key in place:study", PUT), world=world, at=2)
    assert world.locate("obj:key") == ["place:study"]


def test_a_claim_moves_nothing_and_a_source_updates_itself():
    lie = said("obj:key in place:hall", "“It’s mine,” she said", source="person:ada", valid_from=2)
    world, _ = read(KEY | {"source": "narrator"}, lie, at=1)
    state = world.state("obj:key", "in")
    assert (state.status, state.value) == ("conflicted", "obj:drawer")
    world, _ = read(KEY, at=1, source="doc:diary")
    read(KEY | {"value": "place:hall"}, world=world, at=2, source="doc:diary")
    state = world.state("obj:key", "in")
    assert (state.status, state.value, state.fact.source) == ("known", "place:hall", "doc:diary")
    _, receipt = read(KEY, world=world, at=3, source="chapter 3")
    assert "no source" in receipt.warnings[0]


def test_a_text_in_another_frame_stays_there():
    world, receipt = read(KEY | {"frame": "canon"}, frame="plot:dream")
    assert {fact.frame for fact in receipt.facts} == {"plot:dream"}
    assert world.query("state(E, A, V)").rows == []


def test_live_play_extends_the_registry():
    world, _ = read(KEY, at=1, registry={"time_convention": "hours since noon"})
    world.ingest_structured({"entity": "obj:urn", "attribute": "name", "value": "Ming urn"})
    took = said("obj:brass_key held_by person:countess", "took the key")
    world.model = model = Scripted([took], [thing("person:countess", "Ada Byron", "spy", "Ada")])
    world.ingest("Ada Byron took the key.", at=2)
    assert world.locate("obj:key") == ["person:ada"]
    assert world.state("person:ada", "kind").status == "known"
    assert world.refer("Ada").entity_id == "person:ada"
    for _, prompt in model.calls:
        assert "person:ada" in prompt and "hours since noon" in prompt
        assert "obj:urn" not in prompt and "stood in" not in prompt


def test_a_dry_run_shows_what_a_run_writes(tmp_path):
    World(tmp_path / "w").close()
    with World(tmp_path / "w", read_only=True) as world:
        _, dry = read(KEY, KEY | {"quote": "not there"}, world=world, at=4, dry_run=True)
        with pytest.raises(StorageError):
            read(KEY, world=world)
        assert (world.head, world.cursor, world.model.calls) == (0, 0, [])
    with World(tmp_path / "w") as world:
        _, real = read(KEY, KEY | {"quote": "not there"}, world=world, at=4)
    assert list(map(str, dry.facts)) == list(map(str, real.facts))
    assert "obj:key in obj:drawer" in str(dry) and "not there" in str(dry)


@pytest.mark.parametrize("reply", [None, "no", {}, {"facts": 3}])
def test_a_reply_of_the_wrong_shape_writes_nothing(reply):
    world = World(model=lambda prompt, schema: reply)
    with pytest.raises(ModelError, match="0 of 1 chunk"):
        world.ingest(TEXT)
    assert world.head == 0


def test_no_odd_field_escapes_and_the_world_still_dumps():
    odd = [None, [], {}, [[1]], {"a": None}, "\ud800", "\x1b[2J", float("nan"), 10**30, True, ":"]
    fields = [*prompts.FACTS["properties"]["facts"]["items"]["properties"], "frame", "aliases"]
    facts = [KEY | {name: value} for name in fields for value in odd]
    things = [THINGS[0] | {name: value} for name in THINGS[0] for value in odd]
    for value in odd:
        read(registry=dict.fromkeys(["now", "time_convention", "passages"], value))
    world, receipt = read(*facts, *odd, things=[*THINGS, *things, *odd])
    assert "\x1b" not in str(receipt) + str(world.refusals())
    assert len(world.refusals().to_json().encode()) > 1000
    copy = World()
    copy.restore(world.dump())
    assert copy.refusals() == world.refusals()


def test_chunks_end_at_scenes_or_paragraphs_and_lose_nothing():
    paragraph = "It rained on the\nmoor all day. " * 10 + "\n\n"
    text = paragraph * 7 + "* * *\n\n" + paragraph * 30 + "word " * 2000 + "x" * 8000
    chunks = cut(text)
    assert chunks[0].endswith("* * *") and chunks[1].endswith("all day.")
    assert max(map(len, chunks)) <= 3500
    assert "".join("".join(chunks).split()) == "".join(text.split())


def test_a_small_model_is_held_to_short_lists_and_sensible_ids():
    script, limits = Scripted([KEY], [thing("123", "brass key"), *THINGS[3:]]), []

    def model(prompt, schema):
        limits.append(next(iter(schema["properties"].values()))["maxItems"])
        return script(prompt, schema) | {"time_convention": "string"}

    receipt = World(model=model).ingest(TEXT, max_items=1)
    assert (limits, receipt.facts[0].entity) == ([1, 1], "obj:brass_key")
    assert "max_items" in receipt.warnings[0] and "Story time: string" not in script.calls[1][1]


def test_a_thing_outlives_a_name_that_the_text_lacks():
    world, _ = read(things=[thing("person:bo", "Bo Diddley", "person")])
    assert world.query("state(E, A, V)").rows == [("person:bo", "kind", "person")]
    assert [refusal.item["value"] for refusal in world.refusals()] == ["Bo Diddley"]


def test_a_chunk_that_is_declined_costs_only_itself():
    world = World()
    facts = {"poison": BadAnswer("It declined: violence."), "Ada": [KEY]}
    world.model = Scripted(facts, {"Ada": THINGS})
    text = f"{'Bo mixed the poison slowly. ' * 14}\n\n{TEXT}"
    receipt = world.ingest(text, chunk_size=400)
    assert world.locate("obj:key") == ["obj:drawer"]
    assert ["violence" in str(each) for each in receipt.rejected] == [True]
    assert "1 chunk that the model did not read" in str(world.check())


@pytest.mark.parametrize("quote", ["សុខាដាក់កូនសោក្នុងថត", "မောင်မောင်သော့ကိုအံဆွဲထဲထည့်သည်", "艾达把钥匙放进抽屉"])
def test_a_quotation_may_be_in_a_script_without_spaces(quote):
    world = World()
    things = [thing("obj:key", quote[5:9]), thing("obj:drawer", quote[-2:])]
    world.model = Scripted([said("obj:key in obj:drawer", quote)], things)
    assert world.ingest(quote).rejected == []
    assert world.locate("obj:key") == ["obj:drawer"]
