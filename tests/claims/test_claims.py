import pytest

from fabulog import KeyConflict, QueryError, Rejected, Truth, World
from fabulog.formats import open_world
from fabulog.show.fact_table import facts_csv
from support.shorthand import at, fact

ISSUED = """
mutate {  // keywords ignore case
  ENSURE PROPOSITION ?p (:subject, "mood", "wary")
  CREATE ASSERTION ?b {
    CLIENT KEY :k
    SET FIELDS {proposition: ?p, asserted_by: :actor, stance: "support", mode: "stated",
                context_refs: :contexts}
    SET STRUCTURAL { ("evidence", :e) {role: "support"} }
  }
}
"""


@pytest.fixture
def world(tmp_path):
    with World(tmp_path / "claims.world") as world:
        world.ingest_structured([fact(f"person:{who} kind person") for who in ("ada", "bo", "cy")])
        yield world


def claim(world, value="calm", more="", by="bo", mode="stated", after="", key="mood", **params):
    text = (
        f'ASSERT (person:ada, "{key}", :value) {{by: person:{by}, mode: "{mode}", {more}}} {after}'
    )
    return world.execute(text, {"value": value, **params}).ids[0]


def mood(world, **perspective):
    state = world.state("person:ada", "mood", **perspective)
    return state.status, state.value


def test_a_claim_is_a_row_from_its_actor(world):
    evidence = world.add_evidence("She smiled.")
    receipt = world.execute(
        'ASSERT ?a (:s, "Mood", "calm") {by: :by, mode: "observed", evidence: :e, '
        "valid: {from: 1, until: 5}}",
        {"s": "person:ada", "by": "Person:Bo", "e": evidence},
    )
    row = world.state("person:ada", "mood", as_of=2).fact
    assert receipt.handles == {"a": row.id} and receipt.ids == [row.id]
    assert (row.source, row.status, row.confidence, row.valid_to) == (
        "person:bo",
        "observed",
        None,
        5,
    )
    assert row.details["evidence"] == [evidence]
    assert world.evidence(evidence).claims == [row.id]


def test_a_parameter_is_never_spliced(world):
    sly = '"} ASSERT (person:ada, "mood", "evil") {by: person:bo, mode: "stated"} // :value'
    claim(world, sly)
    assert (mood(world), len(world.claims())) == (("known", sly), 1)


@pytest.mark.parametrize(
    ("mode", "stance", "held"),
    [(mode, "support", "calm") for mode in ("observed", "stated", "inferred", "imported")]
    + [("predicted", "support", None), ("hypothetical", "support", None)]
    + [("stated", "reject", None), ("stated", "uncertain", None)],
)
def test_what_enters_the_fold(world, mode, stance, held):
    made = claim(world, mode=mode, more=f'stance: "{stance}"')
    assert mood(world)[1] == held
    assert len(world.query("fact(_, person:ada, mood, V)")) == bool(held)
    assert [row.id for row in world.claims("person:ada", "mood", by="person:bo")] == [made]
    assert world.query("claim(C, Who, _, mood, calm), claim_field(C, mode, M)").rows == [
        (made, "person:bo", mode)
    ]


def test_a_rejection_disputes_only_the_value_that_is_held(world):
    world.ingest_structured([at(1, "person:ada mood calm"), at(9, "person:ada mood glad")])
    claim(world, more='stance: "reject", valid: {from: 3}', mode="predicted")
    claim(world, more='stance: "uncertain", valid: {from: 3}')
    assert mood(world, as_of=4) == ("known", "calm")
    denial = claim(world, more='stance: "reject", valid: {from: 3}')
    assert [(i.valid_from, i.status) for i in world.history("person:ada", "mood")] == [
        (1, "known"), (3, "conflicted"), (9, "known"),
    ]  # fmt: skip
    assert denial in [row.id for row in world.state("person:ada", "mood", as_of=4).conflicting]
    assert world.holds("person:ada", "mood", "calm", as_of=4) is Truth.INDETERMINATE
    assert [(v.check, v.t) for v in world.check()] == [("conflict", 3)]
    assert world.query("changed(person:ada, mood, T)").rows == [(1,), (3,), (9,)]
    claim(world, more="valid: {from: 6}")
    assert mood(world, as_of=7) == ("known", "calm")
    world.retract(denial)
    assert mood(world, as_of=4) == ("known", "calm")


def test_a_proposition_alone_claims_nothing(world):
    head = world.head
    assert world.execute('ENSURE PROPOSITION ?p (person:ada, "mood", "calm")').ids == []
    assert world.head == head


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ('mode: "stated"', "by: it is missing"),
        ("by: person:bo", "mode: it is missing"),
        ('by: person:zed, mode: "stated"', "never heard of person:zed"),
        ('by: person:bo, mode: "dreamt"', "use one of imported"),
        ('by: person:bo, mode: "stated", confidense: 1', "Did you mean `confidence`"),
        ('by: person:bo, mode: "stated", confidence: 2', "not from 0 to 1"),
        ('by: person:bo, mode: "stated", evidence: evidence:none', "add_evidence"),
        ('by: person:bo, mode: "stated", valid: {from: 5, until: 2}', "must be after"),
        ('by: person:bo, mode: "stated", valid: {from: {}}', "both"),
        ('by: person:bo, mode: "stated", activity: {read: [a:3], seq: 2}', "no row a:3"),
    ],
)
def test_one_bad_claim_writes_nothing(world, fields, reason):
    good = 'ASSERT (person:ada, "age", 30) {by: person:bo, mode: "stated"}'
    head = world.head
    with pytest.raises(Rejected, match=f"<claims>:2:1, .*{reason}|<claims>:2:1, {reason}"):
        world.execute(f'MUTATE {{ {good}\nASSERT (person:ada, "mood", "calm") {{{fields}}} }}')
    assert world.head == head


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ASSERT (person:ada, mood", "expected a value"),
        ('ASSERT (:who, "mood", 1) {}', ":who has no value"),
        ("CREATE ASSERTION ?a { SET FIELDS {proposition: ?p} }", "ENSURE PROPOSITION"),
        ('ASSERT (a:1, "b", 1) {by: a:1, asserted_by: a:1}', "given twice"),
        ("FIND(?x) WHERE {}", "expected ASSERT"),
    ],
)
def test_what_does_not_parse_gets_a_caret(world, text, message):
    with pytest.raises(QueryError, match=f"(?s){message}.*\\^"):
        world.execute(text)


def test_keys_give_the_first_outcome_even_after_reopening(world, tmp_path):
    params = {"subject": "person:ada", "actor": "person:bo", "k": "k1", "contexts": []}
    params["e"] = world.add_evidence(b"\x00\xff")
    assert world.lookup("k1") is None
    first = world.execute(ISSUED, params, key="r1")
    with World(tmp_path / "claims.world") as again:
        for key in ("r1", "r2", None):
            repeat = again.execute(ISSUED, params, key=key)
            assert (repeat.ids, repeat.replayed, again.head) == (first.ids, True, first.head)
        assert again.lookup("k1").ids == again.lookup("r1").ids == first.ids
        for changed, key in (({"actor": "person:cy"}, None), ({"k": "k2"}, "r1")):
            with pytest.raises(KeyConflict):
                again.execute(ISSUED, params | changed, key=key)


def test_only_ones_own_claim_on_the_same_key_and_contexts_is_superseded(world):
    old = claim(world, more="valid: {from: 2}")
    for changes in ({"by": "cy"}, {"key": "age"}, {"more": 'contexts: ["dream"]'}):
        with pytest.raises(Rejected, match="SUPERSEDING"):
            claim(world, "wary", after=f"SUPERSEDING {old}", **changes)
    for other in ("a:1", "a:999"):
        with pytest.raises(Rejected, match="SUPERSEDING"):
            claim(world, "wary", after=f"SUPERSEDING {other}")
    before = world.head
    claim(world, "wary", after="SUPERSEDING :old", old=old)
    assert [(i.valid_from, i.value) for i in world.history("person:ada", "mood")] == [(2, "wary")]
    assert mood(world, asserted_as_of=before) == ("known", "calm")
    with pytest.raises(Rejected, match="withdrawn already"):
        claim(world, "glad", after=f"SUPERSEDING {old}")


def test_an_unknown_time_of_change_stays_unknown(world):
    world.execute(
        """MUTATE {
          ASSERT (person:ada, "mood", "calm") {by: :by, mode: "stated", valid: {from: 1, until: :t}}
            SUPERSEDING :old
          ASSERT (person:ada, "mood", "wary") {by: :by, mode: "stated", valid: {from: :t}}
        }""",
        {"by": "person:bo", "old": claim(world), "t": {"earliest": 3, "latest": 6}},
    )
    assert [(i.valid_from, i.status, i.value) for i in world.history("person:ada", "mood")] == [
        (1, "known", "calm"), (3, "uncertain", None), (6, "known", "wary"),
    ]  # fmt: skip
    answer = world.ask("what is ada's mood at 4")
    assert (answer.status, {row.value for row in answer.facts}) == ("uncertain", {"calm", "wary"})
    assert world.query("state(person:ada, mood, V)", as_of=4).rows == []
    assert "mood=UNCERTAIN" in world.snapshot("person:ada", as_of=4).render()
    assert world.check() == []
    assert "until_earliest" not in world.reader(as_of=2).state("person:ada", "mood").fact.details


def test_a_claim_needs_all_its_contexts(world):
    claim(world, more='contexts: ["dream", "task:one"]')
    for contexts, held in ((None, None), (["dream"], None), (["task:one", "x", "dream"], "calm")):
        assert mood(world, contexts=contexts)[1] == held
        assert len(world.claims(contexts=contexts)) == bool(held)
    with pytest.raises(QueryError):
        world.reader(contexts=["dream"]).state("person:ada", "mood", contexts=["dream", "task:one"])


def test_withdrawal_flags_all_that_was_derived_from_a_row(world):
    (seen,) = world.ingest_structured([at(1, "person:ada in place:well")]).ids

    def derive(key, read):
        activity = {"read": [read], "seq": world.head}
        return claim(world, True, "activity: :a", mode="inferred", key=key, a=activity)

    wet = derive("wet", seen)
    cold = derive("cold", wet)
    derive("mortal", "a:1")
    assert world.needs_review() == []
    before = world.head
    world.retract(seen)
    assert world.needs_review() == [wet, cold] == [c for (c,) in world.query("needs_review(C)")]
    assert world.needs_review(asserted_as_of=before) == []


def test_a_rumour_has_one_root(world):
    letter = world.add_evidence("They say Ada is calm.")
    first = claim(world, more="evidence: :e", e=letter)
    second = claim(world, more=f"evidence: {first}", by="cy")
    alone = claim(world, by="ada")
    assert dict(world.query("evidence_root(C, Root)").rows) == {
        first: letter,
        second: letter,
        alone: alone,
    }


def test_the_primer_lists_what_exists(world):
    world.ingest_structured([at(1, "obj:key in place:hall", source="doc:map", frame="knows:bot:x")])
    primer = world.primer()
    assert primer.actors == ["bot:x", "doc:map", "person:ada", "person:bo", "person:cy"]
    assert (primer.attributes, primer.frames) == (["in", "kind"], ["canon", "knows:bot:x"])
    for actor in primer.actors:
        assert world.execute(
            'ASSERT (obj:key, "seen", true) {by: :a, mode: "stated"}', {"a": actor}
        ).ids


def test_evidence_is_stored_once_and_found_before_it_is_interpreted(world):
    note = world.add_evidence("The geese were sold at Covent Garden.", source="doc:ledger")
    assert (note.recorded, note.processed, note.available) == (True, False, True)
    head = world.head
    assert world.add_evidence(b"The geese were sold at Covent Garden.") == note
    assert world.head == head
    assert [(hit.id, hit.uninterpreted) for hit in world.search('"covent (gardens*')] == [
        (note, True)
    ]
    made = claim(world, more="evidence: :e", e=note)
    assert [(hit.uninterpreted, hit.claims) for hit in world.search("geese")] == [(False, [made])]
    world.retract(made)
    assert world.search("geese")[0].uninterpreted and world.search("ducks NOT") == []


@pytest.mark.parametrize(
    "payload", [b"\xff\x00\xfe", "é\x00".encode() * 700_000], ids=["binary", "long"]
)
def test_evidence_comes_back_whole_through_a_dump(world, payload):
    stored, copy = world.add_evidence(payload), World()
    claim(world, more='stance: "reject", evidence: :e', e=stored)
    copy.restore(world.dump())
    assert (copy.payload(stored), copy.claims()) == (payload, world.claims())
    assert copy.evidence(stored).available == (len(payload) > 3)


def test_a_claim_stands_until_the_telling_supersedes_it(world):
    old = claim(world, "calm", "told_at: 1")
    world.execute(
        """MUTATE {
          ASSERT (person:ada, "mood", "glad") {by: person:bo, mode: "stated", told_at: 7,
            valid: {from: 9}} SUPERSEDING :old
          ASSERT (person:ada, "mood", "wary") {by: person:bo, mode: "stated", told_at: 5}
            SUPERSEDING :old
        }""",
        {"old": old},
    )
    assert [mood(world, told_as_of=n) for n in (4, 5, 7)] == [
        ("known", value) for value in ("calm", "wary", "glad")
    ]


def test_an_unknown_start_stays_unknown_when_it_is_inherited(world):
    old = claim(world, "calm", "valid: {from: {earliest: 3, latest: 6}}")
    claim(world, "wary", after="SUPERSEDING :old", old=old)
    assert [mood(world, as_of=time) for time in (2, 4, 6)] == [
        ("unknown", None),
        ("uncertain", None),
        ("known", "wary"),
    ]


def test_a_repeat_and_a_lookup_give_the_whole_first_outcome(world):
    text = 'ASSERT ?a (obj:key, "location", place:hall) {by: person:bo, mode: "stated", key: "c"}'
    first = world.execute(text, key="r").to_dict() | {"replayed": True}
    assert (first["head"], first["handles"], len(first["canonicalized"])) == (4, {"a": "a:4"}, 1)
    claim(world)
    copy = World()
    copy.restore(world.dump())
    for asked in (world, copy):
        found = asked.execute(text), asked.execute(text, key="r"), *map(asked.lookup, "rc")
        assert [receipt.to_dict() for receipt in found] == [first] * 4


def test_an_audit_row_moves_no_head(world):
    assert world.pre_act("wave").id == "a:4"
    nothing = world.execute('ENSURE PROPOSITION (person:ada, "mood", "calm")')
    assert (world.head, world.primer().head, nothing.head) == (3, 3, 3)


def test_a_primer_lists_what_only_a_forecast_names(world):
    forecast = claim(world, more='frame: "plot:b"', mode="predicted")
    primer = world.primer()
    assert (primer.attributes, primer.frames) == (["kind", "mood"], ["canon", "plot:b"])
    world.retract(forecast)
    assert (world.primer().attributes, world.primer().frames) == (["kind"], ["canon"])


def test_a_reader_is_not_told_of_a_later_saying(world):
    claim(world, more="valid: {from: 1}, at: 50")
    goal = "claim_field(_, asserted_at, T)"
    assert [world.reader(as_of=time).query(goal).rows for time in (49, 50)] == [[], [(50,)]]


@pytest.mark.parametrize(
    ("text", "there", "absent"),
    [
        ("水车在黄昏停了", "黄昏", "昏黄"),
        ("Adaは鍵を箱に入れた。", "ada 箱に", "箱を"),
        ("กุญแจอยู่ในกล่อง", "กล่อง", "ประตู"),
    ],
)
def test_search_finds_words_in_a_script_without_spaces(world, text, there, absent):
    note = world.add_evidence(text)
    assert [(hit.id, hit.snippet) for hit in world.search(there)] == [(note, text)]
    assert world.search(absent) == []


def test_a_table_of_facts_makes_no_claim_surer_than_it_was(world, tmp_path):
    claim(world, "glad", 'valid: {from: 20}, context_refs: ["dream"]')
    claim(world, "calm", "valid: {from: 1, until: {earliest: 3, latest: 6}}")
    claim(world, "wary", "valid: {from: {earliest: 3, latest: 6}}")
    (tmp_path / "facts.csv").write_text(facts_csv(world), encoding="utf-8")
    with open_world(tmp_path / "facts.csv") as copy:
        assert [mood(copy, as_of=time)[1] for time in (2, 4, 6, 21)] == [
            "calm",
            None,
            "wary",
            "wary",
        ]


@pytest.mark.parametrize(
    ("stance", "words"), [("reject", "Cy denies that"), ("uncertain", "Cy is unsure whether")]
)
def test_a_proof_says_who_took_a_stance(world, stance, words):
    claim(world, more="valid: {from: 1}")
    made = claim(world, more=f'valid: {{from: 2}}, stance: "{stance}"', by="cy")
    goal = "conflicted(person:ada, mood)" if stance == "reject" else f"claim({made}, _, _, _, _)"
    assert f"{words} Ada's mood is calm since 2, row {made}" in str(world.why(goal))


def test_corroboration_counts_evidence_and_not_those_who_cite_it(world):
    memo, letter = world.add_evidence("A memo."), world.add_evidence("A letter.")
    claim(world, more="evidence: :e", e=memo)
    alone = world.confidence("person:ada", "mood")
    claim(world, by="cy", more="evidence: :e", e=memo)
    assert world.confidence("person:ada", "mood").corroboration == alone.corroboration == 0
    claim(world, by="ada", more="evidence: :e", e=letter)
    backed = world.confidence("person:ada", "mood")
    assert backed.corroboration == 1 and backed.score > alone.score


def test_a_backfilled_claim_began_by_when_it_was_made(world):
    claim(world, "wary", 'at: "2026-09-01"')
    claim(world, "calm", 'at: "2026-01-01"')
    assert mood(world) == ("known", "wary")
    assert mood(world, as_of="2026-05-01") == ("known", "calm")
    assert mood(world, as_of="2025-05-01")[1] is None


def test_a_bound_may_have_one_side(world):
    claim(world, more="valid: {from: {latest: 4}, until: {earliest: 9}}")
    assert mood(world, as_of=5) == ("known", "calm")
    assert mood(world, as_of=2)[0] != "known" and mood(world, as_of=20)[0] != "known"


def test_a_reference_may_be_written_as_an_object(world):
    claim(world, {"id": "place:hall"}, key="in")
    assert world.locate("person:ada") == ["place:hall"]
