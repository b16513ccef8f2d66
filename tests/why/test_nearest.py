"""The lines that lead a why-not, and names in the proofs of questions."""

import pickle
import random

import pytest

from fabulog import Program, World
from fabulog.engine.proofs import attempts
from support.shorthand import at

BASE = "p(X, Y) :- e(X, Y). "
RECURSIONS = {
    "right": "p(X, Z) :- e(X, Y), p(Y, Z).",
    "left": "p(X, Z) :- p(X, Y), e(Y, Z).",
    "double": "p(X, Z) :- p(X, Y), p(Y, Z).",
    "mutual": "p(X, Z) :- e(X, Y), q(Y, Z). q(X, Z) :- e(X, Z). q(X, Z) :- e(X, Y), p(Y, Z).",
}
EDGES = {"e": [("ann", "bob"), ("bob", "carl"), ("dee", "eve")]}
each_recursion = pytest.mark.parametrize("rules", RECURSIONS.values(), ids=RECURSIONS)


def nearest(asked, goal, **perspective):
    return {miss.kind: miss.text for miss in asked.why_not(goal, **perspective).nearest}


@each_recursion
def test_each_recursion_has_the_same_nearest_miss(rules):
    model = Program(BASE + rules).solve(EDGES)
    lines = str(model.why_not("p(ann, karl)")).splitlines()
    assert len(lines) <= 13
    assert lines[1] == (
        "  nearest: karl occurs nowhere in the facts; did you mean carl? p(ann, carl) holds"
    )
    assert nearest(model, "p(carl, ann)")["swapped"].startswith("p(ann, carl) holds")
    assert nearest(model, "p(ann, dee)")["other_column"].endswith("nothing matches e(_, dee)")
    missing = nearest(model, "p(ann, eve)")["missing"]
    assert "lacks only e(carl, dee)" in missing
    assert missing.endswith("as far as e(ann, bob), e(bob, carl), e(dee, eve)")


@each_recursion
def test_the_fact_that_alone_is_lacking_makes_the_goal_hold(rules):
    program, chance, checked = Program(BASE + rules), random.Random(0), 0
    for _ in range(15):
        edges = {(chance.randrange(7), chance.randrange(7)) for _ in range(7)}
        if text := nearest(program.solve({"e": edges}), "p(0, 6)").get("missing"):
            pair = text.partition("lacks only e(")[2].partition(")")[0].split(", ")
            assert program.solve({"e": {*edges, tuple(map(int, pair))}}).query("p(0, 6)")
            checked += 1
    assert checked > 5


def test_a_blocking_negation_is_nearer_than_a_missing_fact():
    rules = "shut(bob). p(X, Z) :- p(X, Y), not shut(Y), e(Y, Z)."
    blocked = nearest(Program(BASE + rules).solve(EDGES), "p(ann, carl)")["blocked"]
    assert "blocked only by `not shut(bob)`, as shut(bob) holds" in blocked


def test_a_slip_in_a_rule_is_not_blamed_on_the_goal():
    model = Program("word(son, child). r(W) :- word(W, chlid).").solve()
    (text,) = nearest(model, "r(son)").values()
    assert text.startswith("chlid occurs nowhere in the facts; did you mean child?")


def test_a_value_that_is_computed_or_in_a_list_is_not_said_to_occur_nowhere():
    model = Program("n(1). l([7]). next(X + 1) :- n(X). same(X) :- n(X).").solve()
    assert "nowhere" not in nearest(model, "next(9)") | nearest(model, "same(7)")


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(attempts, "_MOST_ATTEMPTS", 20)
    model = Program(BASE + RECURSIONS["right"]).solve({"e": [(n, n + 1) for n in range(99)]})
    assert "cut short" in nearest(model, "p(0, -1)")["missing"]


def bosses(*more):
    world = World(rules=f"{BASE}{RECURSIONS['right']} e(X, Y) :- state(X, boss, Y).")
    world.ingest_structured([at(1, "x:ann boss x:bob"), at(1, "x:bob boss x:carl"), *more])
    return world


@pytest.mark.parametrize(
    ("fields", "limits"),
    [
        ({"told_at": 5}, {"told_as_of": 2}),
        ({"valid_from": 5, "valid_to": 6}, {"as_of": 2}),
        ({"frame": "knows:x:ann"}, {"frame": "canon"}),
    ],
)
def test_what_is_hidden_changes_nothing_and_what_is_not_does_occur(fields, limits):
    bare, full = bosses(), bosses(at(1, "x:dee boss x:zelda") | fields)
    for goal in ("p(x:ann, x:zelda)", "p(x:ann, x:zelde)", "state(x:zelda, boss, X)"):
        assert "nowhere" in nearest(bare, goal)
        assert str(full.reader(**limits).why_not(goal)) == str(bare.reader(**limits).why_not(goal))
        if "told_at" in fields:
            assert nearest(full, goal, **limits) == nearest(bare, goal, **limits)
    assert "nowhere" not in nearest(full, "p(x:ann, x:zelda)", as_of=2)


def test_a_question_is_proved_in_names_and_a_goal_in_ids():
    world = World()
    rows = [at(1, "person:a name Ada"), at(1, "obj:gem in person:a")]
    world.ingest_structured([*rows, at(1, "person:b name Ada") | {"told_at": 5}])
    answer = world.ask("why where is the gem", told_as_of=2)
    (proof,) = answer.values
    for text in (answer.text, proof._repr_html_(), str(pickle.loads(pickle.dumps(proof)))):
        assert "the gem, Ada)" in text and "person:" not in text
    assert "obj:gem, person:a)" in proof.to_dict()["children"][0]["goal"]
    assert "_names" not in proof.to_json()
    assert "the gem, Ada (person:a))" in world.ask("why where is the gem").text
    assert "obj:" not in world.ask("why is the gem red").text
    assert "(obj:gem, person:a)" in world.ask("why inside(obj:gem, X)").text
