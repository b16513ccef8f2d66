"""Proofs that are very deep, or whose steps are shared many times over."""

import copy
import json
import pickle

import pytest

from fabulog import Program, World
from support.shorthand import at

DEPTH = 3000
CHAIN = {"e": [(n, n + 1) for n in range(DEPTH)]}
BASE = "p(X, Y) :- e(X, Y). "


def depth(proof):
    level, found = [proof], 0
    while level:
        level, found = list({id(c): c for s in level for c in s.children}.values()), found + 1
    return found


@pytest.mark.parametrize("body", ["e(X, Y), p(Y, Z)", "p(X, Y), e(Y, Z)", "p(X, Y), p(Y, Z)"])
def test_each_shape_of_closure_is_proved_3000_deep(body):
    proof = Program(f"{BASE} p(X, Z) :- {body}.").solve(CHAIN).why(f"p(0, {DEPTH})")
    assert depth(proof) == DEPTH + 1
    assert sorted(proof.facts) == sorted(f"e({a}, {b})" for a, b in CHAIN["e"])


def test_a_deep_proof_prints_compares_copies_and_is_freed():
    model = Program("n(0). n(X + 1) :- n(X), X < 3000.").solve()
    proof, again = model.why("n(3000)"), model.why("n(3000)")
    assert proof == again == pickle.loads(pickle.dumps(proof)) == copy.deepcopy(proof)
    list(again.steps())[-1].children.append(proof)
    assert proof != again
    assert repr(proof) == "<Proof 'n(3000)', 6001 steps>"
    assert "n(0)  -- a fact at <rules>:1" in str(proof)
    assert max(map(len, str(proof).splitlines())) < 100
    data = json.loads(proof.to_json(indent=1))
    assert data == proof.to_dict() == proof.model_dump()
    given, referred, pending = {}, set(), [data, *data["continued"]]
    while pending:
        step = pending.pop()
        referred.add(step["see"]) if "see" in step else given.update({step["id"]: step["goal"]})
        pending += step["children"]
    assert referred <= given.keys()
    assert sorted(given.values()) == sorted(step.goal for step in proof.steps())
    del proof, again


def test_shared_steps_are_built_and_shown_once():
    rules = """
        a(0). b(0).
        a(N + 1) :- a(N), b(N), N < 200.
        b(N + 1) :- a(N), b(N), N < 200.
    """
    model = Program(rules).solve()
    proof = model.why("a(200)")
    assert depth(proof) == 201
    assert len(str(proof).splitlines()) < 2000
    assert len(proof.to_json()) < 400_000
    assert proof == model.why("a(200)")


def test_a_short_way_is_preferred_and_a_cycle_is_not_entered():
    edges = [(n, n + 1) for n in range(30)] + [(30, 0), (5, 29)]
    model = Program(f"{BASE} p(X, Z) :- e(X, Y), p(Y, Z).").solve({"e": edges})
    assert len(model.why("p(0, 30)").facts) == 7
    assert len(model.why("p(5, 5)").facts) == 8


def test_why_not_stops_on_a_long_chain_and_says_how_to_go_on():
    model = Program(f"{BASE} p(X, Z) :- e(X, Y), p(Y, Z).").solve(CHAIN)
    assert "ask why_not of this goal to go further" in str(model.why_not("p(0, -1)"))


def test_a_world_3000_deep():
    rules = "under(X, Y) :- state(X, in, Y). under(X, Z) :- state(X, in, Y), under(Y, Z)."
    world = World(rules=rules)
    world.ingest_structured([at(0, f"obj:n{n} in obj:n{n + 1}") for n in range(DEPTH)])
    folded = world.why(f"inside(obj:n0, obj:n{DEPTH})")
    assert (len(folded.facts), folded.children) == (DEPTH, [])
    assert len(str(folded)) < 400
    answer = world.ask(f"why under(obj:n0, obj:n{DEPTH})")
    assert depth(answer.values[0]) == DEPTH + 1
    assert len(json.loads(answer.to_json())["facts"]) == DEPTH
