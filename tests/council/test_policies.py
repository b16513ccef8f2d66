import itertools
from datetime import date
from pathlib import PurePosixPath

import pytest

from fabulog import BadArgument, Refused, Rejected, StorageError, World
from fabulog.sources.imports.importing import import_files
from fabulog.world.rulesets import Rulesets

OPEN = 'ruling(pre_commit, S, open, allow, "fine").'
SHUT = 'ruling(pre_commit, _, shut, deny, "closed").'
LEVELS = ["allow", "flag", "repair", "escalate", "deny"]


def item(entity="obj:gem", attribute="color", value="blue", **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


@pytest.mark.parametrize(("one", "other"), list(itertools.product(LEVELS, repeat=2)))
def test_the_most_restrictive_ruling_wins(one, other):
    world = World(
        rules=f'ruling(pre_act, go, a, {one}, "x"). ruling(pre_act, go, b, {other}, "y").'
    )
    decision = world.pre_act("go")
    assert decision.level == max(one, other, key=LEVELS.index)
    assert bool(decision) == (decision.level in ("allow", "flag"))
    assert len(decision.rulings) == 2


def test_a_hook_without_policies_allows_and_one_with_them_denies_silence():
    world = World(rules='ruling(pre_act, go, only_go, allow, "").')
    assert world.pre_validate("anything") and world.pre_act("go")
    assert world.ingest_structured(item()).ids
    silent = world.pre_act("stop")
    assert (silent.level, silent.policy) == ("deny", "no_ruling")


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ('ruling(pre_act, S, p, maybe, "").', "`maybe` is not a level"),
        ('ruling(pre_act, S, p, allow, "") :- boom(S) = 1.', "ZeroDivisionError"),
        ('n(0). n(N + 1) :- n(N). ruling(pre_act, S, p, flag, "") :- n(N), N < 0.', "more than"),
    ],
)
def test_a_doubtful_policy_denies_at_its_own_hook_only(rule, said):
    world = World(functions={"boom": lambda _: 1 / 0}, max_rows=5000)
    world.add_rules(f'{rule} ruling(pre_act, S, open, allow, ""). {OPEN}')
    decision = world.pre_act("go")
    assert not decision and said in decision.reason
    assert world.ingest_structured(item()).ids
    assert [d.level for d in world.decisions()] == ["deny", "allow"]


def test_a_ruling_of_the_wrong_shape_denies():
    assert not World(rules='ruling(pre_act, go, allow, "").').pre_act("go")
    assert World(rules="ruling(judge, case).").pre_act("go")


@pytest.mark.parametrize(
    "rules",
    [
        'ruling(pre_act, S, p, allow, "") :- starts_with(S, "read").',
        'ruling(pre_act, S, p, allow, "") :- S != "write_all", not state(S, banned, true).',
        'ruling(_, S, p, allow, "") :- S = read_all.',
        'ruling(H, read_all, p, allow, "").',
        '.decl ok(+s). ok(S) :- has_text(S, "read"). ruling(pre_act, S, p, allow, "") :- ok(S).',
        '.decl ruling(+h, +s, p, l, r). ruling(H, S, p, allow, "") :- starts_with(S, "read").',
    ],
)
@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
def test_the_caller_binds_the_subject(rules, engine):
    world = World(engine=engine)
    assert world.add_rules(rules) == []
    assert world.pre_act("read_all") and not world.pre_act("write_all")


def test_rules_read_the_fields_and_the_world_and_say_why():
    world = World()
    world.ingest_structured(
        [item("person:ada", "limit", 50), item("person:a", "same_as", "person:ada")]
    )
    world.add_rules("""
        ruling(pre_act, S, open, allow, "").
        ruling(pre_act, S, limit, escalate, concat("over ", Max)) :-
            judged_field(S, by, Who), judged_field(S, amount, N), state(Who, limit, Max), N > Max.
    """)
    assert world.pre_act("pay", by="person:a", amount=50, memo=None)
    decision = world.pre_act({"by": "person:a", "amount": 51})
    assert (decision.level, decision.reason) == ("escalate", "over 50")
    assert "a:1" in [fact.id for fact in world.pre_act("pay", by="person:a", amount=51).why().facts]
    assert world.query("judged(H, S)").rows == []
    assert decision.to_dict()["level"] == "escalate" and decision.to_json()


def test_policies_are_listed_by_hook_and_a_misspelt_hook_is_pointed_out():
    world = World(rules=['ruling(H, S, any, flag, "").', ".use policies."])
    assert [p.name for p in world.policies("pre_act")] == ["any"]
    assert [p.name for p in world.policies("pre_validate")] == [
        "any", "dissent_recorded", "evidence_required", "forecasts_falsifiable",
        "uncertainty_stated",
    ]  # fmt: skip
    (warning,) = world.add_rules('ruling(pre_comit, S, p, deny, "").')
    assert "pre_commit" in warning.hint
    with pytest.raises(BadArgument):
        world.policies("post_act")


def _import(world, tmp_path):
    (tmp_path / "f.csv").write_text("entity,attribute,value\nobj:cup,color,red\n")
    return import_files(world, [tmp_path / "f.csv"])


WRITES = {
    "ingest": lambda w, _: w.ingest_structured(item(value="red"), at=9, key="k"),
    "skip": lambda w, _: w.ingest_structured(item(value="red"), on_error="skip"),
    "execute": lambda w, _: w.execute('ASSERT (obj:gem, "x", 1) {by: obj:gem, mode: "stated"}'),
    "retract": lambda w, _: w.retract("a:1"),
    "end": lambda w, _: w.end("obj:gem", "color", at=3),
    "perceive": lambda w, _: w.perceive("person:ada", "obj:gem", "color"),
    "resolve": lambda w, _: w.resolve("obj:gem", "cut"),
    "evidence": lambda w, _: w.add_evidence("a note"),
    "declare": lambda w, _: w.declare("gold", fold_policy="accrue"),
    "suppose": lambda w, _: w.suppose(item(value="red")),
    "import": _import,
}


@pytest.mark.parametrize("verb", WRITES)
def test_saved_policies_guard_every_write_of_every_opener(verb, tmp_path):
    path = tmp_path / "w.world"
    with World(path, model=lambda *_: {"value": "oval"}) as world, World(path) as other:
        world.ingest_structured([item(), item("obj:gem", "cut", {}, value_type="unresolved")])
        other.add_rules(SHUT, save=True)
        head = world.head
        with pytest.raises(Refused, match="closed") as refusal:
            WRITES[verb](world, tmp_path)
        assert isinstance(refusal.value, Rejected) and not refusal.value.decision
        assert (world.head, world.cursor, world.lookup("k")) == (head, 0, None)
        assert world.state("obj:gem", "color").value == "blue"
        audited = [(d.level, d.seq) for d in other.decisions()]
        assert audited == [("deny", head)] * (verb != "suppose")


def test_a_refused_import_names_the_line(tmp_path):
    with pytest.raises(Refused, match=r"f\.csv:2, policy: deny by shut"):
        _import(World(rules=SHUT), tmp_path)


def test_prose_is_guarded():
    def model(_prompt, schema):
        if "entities" in schema["properties"]:
            return {"entities": [{"id": "obj:gem", "name": "gem"}]}
        return {"facts": [item(quote="The gem was blue")]}

    world = World(model=model, rules=SHUT)
    with pytest.raises(Refused):
        world.ingest("The gem was blue.")
    assert world.head == 0
    world.withdraw_policy("shut")
    world.ingest("The gem was blue.")
    assert world.state("obj:gem", "color").value == "blue"


def test_fields_may_be_dates_paths_and_sets():
    decision = World().pre_act("go", on=date(2024, 1, 2), to=PurePosixPath("a/b"), tags={2, 1})
    assert decision.fields == {"on": "2024-01-02", "to": "a/b", "tags": [1, 2]}
    with pytest.raises(BadArgument, match="thing"):
        World().pre_act("go", thing=object())


def test_a_write_is_judged_as_the_world_would_be_and_row_by_row():
    world = World()
    world.declare("gold", fold_policy="accrue")
    world.add_rules("""
        ruling(pre_commit, Row, gold_only, allow, "") :- proposed(Row, _, gold, _).
        ruling(pre_commit, Who, solvent, deny, "overdrawn") :- state(Who, gold, N), N < 0.
    """)
    spend = item("person:ada", "gold", -7, value_type="delta")
    world.ingest_structured([item("person:ada", "gold", 10), spend])
    with pytest.raises(Refused, match="overdrawn") as refusal:
        world.ingest_structured(spend)
    assert "-4" in str(refusal.value.decision.why())
    with pytest.raises(Refused) as refusal:
        world.ingest_structured([item("person:bo", "gold", 1), item()])
    assert [problem.item for problem in refusal.value.problems] == [1]
    assert world.state("person:ada", "gold").value == 3


def test_a_flag_warns_and_a_replay_is_not_judged_again():
    world = World(
        rules=OPEN + 'ruling(pre_commit, R, odd, flag, "red?") :- proposed(R, _, _, red).'
    )
    items = [item(), item("obj:cup", value="red")]
    receipt = world.ingest_structured(items, key="k")
    assert receipt.warnings == ["item 1: flagged by odd: red?"] and receipt.head == world.head
    world.add_rules(SHUT)
    again = world.ingest_structured(items, key="k")
    assert again.replayed and again.warnings == receipt.warnings
    assert [d.level for d in world.decisions()] == ["flag"]


@pytest.mark.parametrize("how", ["retract", "saved", "unsaved"])
def test_a_policy_that_denies_everything_can_be_withdrawn(how):
    world = World()
    world.add_rules(SHUT, save=how != "unsaved")
    if how == "retract":
        world.retract(world.policies()[0].saved[0], "too strict")
    else:
        assert [policy.name for policy in world.withdraw_policy("shut")] == ["shut"]
    assert world.decisions()[-1].policy == "rules_change" and world.policies() == []
    assert world.ingest_structured(item()).ids


def test_a_saved_policy_whose_function_is_missing_denies(tmp_path):
    rule = 'ruling(pre_commit, S, p, allow, "") :- fine(S).'
    with World(tmp_path / "w") as world:
        world.add_rules(rule, save=True, functions={"fine": lambda _: True})
        world.ingest_structured(item())
    with World(tmp_path / "w") as world, pytest.raises(Refused, match="fine"):
        world.ingest_structured(item())


def test_the_audit_is_inert_survives_a_dump_and_follows_the_rules():
    world, copy = World(), World()
    world.add_rules(OPEN, save=True)
    world.ingest_structured(item())
    copy.restore(world.dump())
    world.add_rules('ruling(pre_act, go, p, deny, "no").', save=True)
    world.pre_act("go", speed=3)
    world.ingest_structured(item("obj:cup"))
    copy.restore(world.dump())
    assert list(copy.dump()) == list(world.dump())
    first, _, denial, last = copy.decisions()
    assert (denial.fields, denial.reason, bool(denial)) == ({"speed": 3}, "no", False)
    assert first.digest != denial.digest == last.digest and last.seq == world.head
    assert copy.query("frame(F)").rows == [("canon",)]
    assert copy.primer().attributes == ["color"]
    assert len(copy.query("fact(I, E, A, V)").rows) == 2


def test_a_decision_that_cannot_be_audited_is_not_given(tmp_path):
    with World(tmp_path / "w") as world:
        world.add_rules('ruling(pre_act, S, p, allow, "").', save=True)
    with World(tmp_path / "w", read_only=True) as world:
        assert world.pre_validate("x")
        with pytest.raises(StorageError):
            world.pre_act("x")


def test_a_world_without_policies_compiles_nothing_to_write(monkeypatch, tmp_path):
    with World(tmp_path / "w") as world:
        world.add_rules(".use reputation.", save=True)
    with World(tmp_path / "w") as world:
        monkeypatch.setattr(Rulesets, "compile", None)
        assert world.ingest_structured(item()).ids == ["a:2"]
        assert world.decisions() == []


FORECAST = {
    "mode": "predicted", "entity": "obj:gem", "attribute": "price", "value": 3, "valid_from": 9,
    "confidence": 0.6, "evidence": ["a:1"], "kind": "verdict", "dissent": [],
}  # fmt: skip


@pytest.mark.parametrize(
    ("missing", "policy"),
    [
        ("evidence", "evidence_required"),
        ("confidence", "uncertainty_stated"),
        ("valid_from", "forecasts_falsifiable"),
        ("dissent", "dissent_recorded"),
    ],
)
def test_each_default_policy(missing, policy):
    world = World(rules=".use policies.")
    assert world.pre_validate("v", **FORECAST)
    decision = world.pre_validate("v", **FORECAST | {missing: None})
    assert not decision and decision.policy == policy


def test_the_default_pack_holds_claims_to_its_standards():
    world = World(rules=".use policies.")
    world.ingest_structured(item("person:ada", "kind", "person"))
    claim = 'ASSERT (obj:gem, "price", 3) {by: person:ada, mode: "predicted", %s}'
    parts = ['evidence: "a:1"', "confidence: 0.6", "valid: {from: 9}"]
    for left_out in parts:
        with pytest.raises(Refused):
            world.execute(claim % ", ".join(part for part in parts if part != left_out))
    assert world.execute(claim % ", ".join(parts)).ids


@pytest.mark.parametrize(
    "write",
    [
        lambda w, _: w.ingest_structured([]),
        lambda w, _: w.execute("MUTATE { }"),
        lambda w, _: World().restore(w.dump()),
        _import,
    ],
    ids=["ingest", "execute", "restore", "import"],
)
def test_a_receipt_passes_over_the_audit_as_the_head_does(write, tmp_path):
    world = World(rules='ruling(pre_act, _, open, allow, "fine").')
    head = _import(world, tmp_path).head
    assert world.pre_act("go").id == f"a:{head + 1}"
    assert write(world, tmp_path).head == world.head == head
