"""A model translates and proposes; it sees no secret, and decides nothing."""

import pytest

from fabulog import ModelError, QueryError, World
from support.scripted import Scripted, said
from support.shorthand import at, fact

ADA = "knows:person:ada"


def house(model, *, secrets=True):
    world = World(model=model)
    known = ["obj:gem in obj:box", "obj:box in place:hall", "obj:gem color blue"]
    known += ["place:hall connects_to place:yard", "person:bo in place:yard"]
    world.ingest_structured([at(1, words) for words in known], frame=ADA)
    world.ingest_structured(
        [at(2, "person:bo in place:hall", frame=ADA), fact("person:bo name Bo")]
    )
    if secrets:
        world.ingest_structured(
            [
                at(1, "obj:gem in obj:goose"),
                fact("person:bo alias Fence"),
                fact("person:bo kind thief"),
                at(9, "obj:gem cursed_by person:witch", frame=ADA),
                at(1, "obj:gem forged_by person:smith", frame=ADA, told_at=9),
            ]
        )
    return world


def test_a_question_that_does_not_parse_is_translated():
    world = house(model := Scripted(questions=["the of gem", "where is the gem"]))
    plain = world.ask("where is the gem")
    assert (plain.translation, model.calls) == (None, [])
    free = world.ask("any idea what became of the jewel?")
    assert free.to_dict() == plain.to_dict() | {"translation": "where is the gem"}
    assert "last try failed" in model.calls[1][1]


def test_so_is_one_that_parses_and_has_no_answer():
    answer = house(Scripted(questions=["where is the gem"])).ask("where is the jewel")
    assert (answer.values, answer.translation) == (["obj:goose"], "where is the gem")


def test_a_translation_that_finds_nothing_changes_nothing():
    answer = house(Scripted(questions=["where is the crown"])).ask("where is the jewel")
    assert answer == house(None).ask("where is the jewel")


def test_a_model_that_fails_costs_no_answer():
    def model(prompt, schema):
        raise ModelError("It is down.")

    answer = house(model).ask("where is the jewel")
    assert answer.status == "underdetermined" and "It is down." in answer.warnings[0]


def test_a_goal_is_never_translated():
    assert house(model := Scripted()).ask("?- state(X, kind, ghost)").status == "unknown"
    assert model.calls == []


@pytest.mark.parametrize("reply", ["", "the butler did it", '?- X = "butler"', "?- nope(X)"])
def test_a_model_cannot_answer(reply):
    with pytest.raises(QueryError, match="nearest forms"):
        house(Scripted(questions=[reply] * 2)).ask("whodunnit")


def test_a_translation_may_be_a_goal():
    world = house(Scripted(questions=["?- N = count { inside(_, obj:goose) }"]))
    assert world.ask("how full is the bird").to_dict()["values"] == [[1]]


@pytest.mark.parametrize(
    "escape", ["where is the gem according to bo", "?- state(E, A, V) @(frame=canon)"]
)
def test_a_translation_is_confined(escape):
    world = house(Scripted(questions=[escape] * 2))
    for ask in (world.reader(frame=ADA).ask, lambda question: world.ask(question, frame=ADA)):
        with pytest.raises(QueryError, match="confined"):
            ask("tell all")


def test_no_secret_changes_a_prompt_or_an_audit():
    prose, seen = "Bo the Fence, a thief, fed the witch's gem to the smith's goose.", []
    claims = ["obj:gem in obj:goose", "person:bo alias Fence", "person:bo kind thief"]
    claims += ["obj:gem cursed_by person:witch", "obj:gem forged_by person:smith"]
    for secrets in (False, True):
        model = Scripted([said(words, prose) for words in claims], questions=["where is the gem"])
        reader = house(model, secrets=secrets).reader(frame=ADA, as_of=3, told_as_of=3)
        results = str(reader.ask(f"So? {prose}")), reader.audit(prose)
        seen.append((model.calls, *map(str, results)))
        assert len(results[1]) == len(claims)
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    ("words", "when", "why"),
    [
        ("obj:gem in obj:box", None, None),
        ("gem in hall", None, None),
        ("obj:box contains obj:gem", None, None),
        ("obj:gem color Blue", None, None),
        ("place:yard connects_to place:hall", None, None),
        ("person:bo name Bo", None, None),
        ("person:bo kind person", None, None),
        ("person:bo in place:yard", 1, None),
        ("obj:gem color blue", 0, None),
        ("person:bo in place:yard", None, "contradicted"),
        ("obj:gem in obj:goose", None, "contradicted"),
        ("obj:gem cursed_by person:witch", 9, "absent"),
        ("place:hall connects_to place:crypt", None, "absent"),
        ("person:bo aka person:smith", None, "absent"),
    ],
)
def test_an_audit(words, when, why):
    prose = "So Bo told it in the hall."
    world = house(Scripted([said(words, prose, valid_from=when), said(words, "never said")]))
    head = world.head
    audit = world.audit(prose, world.reader(frame=ADA, as_of=3))
    assert [(entry.why, entry.quote) for entry in audit] == [(why, prose)] * bool(why)
    assert all((entry.held is None) == (why == "absent") for entry in audit)
    assert (audit.checked, len(audit.unchecked), world.head) == (1, 1, head)


@pytest.mark.parametrize(
    ("said_of_ada", "when", "finding"),
    [
        ({"attribute": "mood", "value": "glad"}, 1, ("contradicted", "calm")),
        ({"attribute": "mood", "value": "glad"}, None, ("contradicted", "wary")),
        ({"attribute": "mood", "value": "glad"}, 9, ("contradicted", "wary")),
        ({"attribute": "gold", "value": 5, "value_type": "delta"}, 1, None),
        ({"attribute": "gold", "value": 6, "value_type": "delta"}, 1, ("absent", None)),
    ],
)
def test_an_audit_judges_a_fact_at_the_time_that_it_is_about(said_of_ada, when, finding):
    prose, ada = "So Ada was, at that time.", {"entity": "person:ada"}
    proposal = ada | said_of_ada | {"valid_from": when, "quote": prose}
    world = World(model=lambda *_: {"facts": [proposal]})
    world.declare("gold", fold_policy="accrue")
    moods = {1: "calm", 3: "wary", 9: "glad"}
    rows = [{"attribute": "mood", "value": mood, "valid_from": t} for t, mood in moods.items()]
    rows.append({"attribute": "gold", "value": 5, "value_type": "delta", "valid_from": 1})
    world.ingest_structured([ada | row for row in rows])
    audit = world.reader(as_of=4).audit(prose)
    assert audit.checked == 1
    assert [(entry.why, entry.held) for entry in audit] == [finding] * bool(finding)


def test_without_a_model():
    world = house(None)
    with pytest.raises(QueryError):
        world.ask("whodunnit")
    with pytest.raises(ModelError, match="needs a model"):
        world.reader().audit("Bo left.")
