"""A belief names whoever told it, and is believed all the same."""

import pytest

from fabulog import BadArgument, Rejected, RuleError, World
from fabulog.formats import import_files
from fabulog.show.fact_table import facts_csv
from support.shorthand import at

ADA = "knows:person:ada"
HALL = [at(1, f"person:{who} in place:hall") for who in ("ada", "bo", "cy")]
KEY = at(1, "obj:key in place:yard")


def told(time, words, teller="bo"):
    return at(time, words, source=f"person:{teller}")


def world_of(*items, rules=""):
    world = World(rules=f".use witnessing. {rules}")
    world.ingest_structured([*HALL, KEY, *items])
    return world


def belief(world, key="in", frame=ADA, **perspective):
    state = world.state("obj:key", key, frame=frame, **perspective)
    return state.status, state.value, state.fact.heard_from


def test_a_lie_is_believed_and_names_its_teller():
    world = world_of(told(2, "obj:key in place:well"))
    assert belief(world) == ("known", "place:well", "person:bo")
    assert "heard from person:bo" in str(world.state("obj:key", "in", frame=ADA))
    assert world.query("heard_from(E, A, V, Who)", frame=ADA).rows == [
        ("obj:key", "in", "place:well", "person:bo")
    ]
    assert world.query("witnessed(obj:key, in, _, _)", frame=ADA).rows == []
    assert world.query("witnessed(person:bo, in, P, _)", frame=ADA).rows == [("place:hall",)]
    proof = world.why("state(obj:key, in, _)", frame=ADA)
    assert "heard from bo" in str(proof).lower() and "a:5" in [fact.id for fact in proof.facts]
    for question in (
        "does ada think the key is in the well",
        "when did ada learn the key is in the well",
    ):
        assert "heard it from bo" in world.ask(question).text.lower()


@pytest.mark.parametrize(
    ("later", "value", "teller"),
    [
        (told(3, "obj:key in place:attic", "cy"), "place:attic", "person:cy"),
        (told(3, "obj:key in place:well", "cy"), "place:well", "person:bo"),
        (at(3, "person:ada in place:yard"), "place:yard", None),
    ],
)
def test_what_is_learned_later_replaces_it_without_a_dispute(later, value, teller):
    assert belief(world_of(told(2, "obj:key in place:well"), later)) == ("known", value, teller)


@pytest.mark.parametrize("declared", [{}, {"arity": "set_valued"}, {"durability": "fixed"}])
def test_seeing_what_was_heard_makes_it_first_hand_for_good(declared):
    there_and_back = at(3, "person:ada in place:yard"), at(4, "person:ada in place:hall")
    rumours = [told(time, "obj:key colour red") for time in (2, 5)]
    world = world_of(at(1, "obj:key colour red"), *there_and_back, *rumours)
    if declared:
        world.declare("colour", **declared)
    assert belief(world, "colour", as_of=2) == ("known", "red", "person:bo")
    assert belief(world, "colour", as_of=3) == belief(world, "colour") == ("known", "red", None)


def test_hearsay_gives_way_on_a_fixed_key_too():
    world = world_of(told(2, "obj:key kind coin"), told(3, "obj:key kind ring", "cy"))
    assert belief(world, "kind") == ("known", "ring", "person:cy")


def test_a_nested_mind_keeps_the_teller():
    world = world_of(told(2, "obj:key in place:well"))
    assert belief(world, frame=f"knows:person:cy/{ADA}") == ("known", "place:well", "person:bo")


def test_rules_can_name_a_teller():
    head = f"state(obj:key, colour, red) @(heard_from=person:di, frame={ADA}) :- now(1)."
    hook = "hears_from(person:ada, doc:letter, obj:key, in, place:well) :- now(1)."
    world = world_of(rules=f"{head} {hook}")
    assert belief(world, "colour") == ("known", "red", "person:di")
    assert belief(world) == ("known", "place:well", "doc:letter")


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("state(obj:key, in, place:well) @(heard_from=person:bo).", "names no frame"),
        (f"not state(obj:key, in, _) @(frame={ADA}, heard_from=person:bo) :- now(1).", "no teller"),
    ],
)
def test_a_faulty_teller_is_explained(rule, said):
    with pytest.raises(RuleError, match=said):
        World(rules=rule)


def test_perceive_can_name_a_teller():
    world = world_of(at(3, "person:ada in place:yard"))
    world.perceive("person:ada", "obj:key", "in", at=2, heard_from="person:bo")
    copy = World()
    copy.restore(world.dump())
    assert belief(copy) == belief(world, as_of=2) == ("known", "place:yard", "person:bo")
    assert copy.query("witnessed(obj:key, in, _, _)", frame=ADA).rows == []
    assert belief(world) == ("known", "place:yard", None)
    with pytest.raises(BadArgument):
        world.perceive("person:ada", "obj:key", "in", heard_from="Bo Reed")


def test_a_table_names_a_teller_and_is_read_back(tmp_path):
    table, world, copy = tmp_path / "facts.csv", World(), World()
    table.write_text(
        "entity,attribute,value,frame,Heard from\nperson:bo,name,Bo,,\n"
        "obj:key,in,place:well,knows:person:ada,Bo\n"
    )
    import_files(world, [table])
    table.write_text(facts_csv(world))
    import_files(copy, [table])
    assert belief(world) == belief(copy) == ("known", "place:well", "person:bo")


def test_only_a_belief_has_a_teller():
    with pytest.raises(Rejected, match="source"):
        World().ingest_structured(KEY | {"heard_from": "person:bo"})


def test_an_erased_teller_is_not_named():
    world = World()
    world.ingest_structured([*HALL, KEY | {"frame": ADA, "heard_from": "person:bo"}])
    world.erase("person:bo")
    assert "person:bo" not in str(world.dump())
    assert belief(world)[:2] == ("known", "place:yard")
