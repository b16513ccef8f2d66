"""Proofs and near misses in a program with no world."""

from fabulog import Program, World
from support.shorthand import at

RULES = """parent(ann, bob).
elder(X) :- age(X, N), N > 64, not parent(_, X).
twin(X, X) :- age(X, _).
next_age(X, N + 1) :- age(X, N).
oldest(N) :- N = max(A) { age(_, A) }.
"""
MODEL = Program(RULES).solve({"age": [("ann", 70), ("bob", 66), ("cy", 3)]})


def test_a_proof_reads_as_the_rule_does():
    assert str(MODEL.why("elder(Who)")).splitlines() == [
        "elder(ann)  -- by the rule at <rules>:2; the only answer: Who = ann",
        "  age(ann, 70)  -- given",
        "  70 > 64",
        "  not parent(_, ann)  -- nothing says so",
    ]


def test_a_maximum_rests_on_the_row_that_it_chose():
    assert MODEL.why("oldest(N)").facts == ["age(ann, 70)"]


def test_the_binding_that_got_furthest_is_shown():
    (rule,) = MODEL.why_not("elder(bob)").children
    assert (rule.held, rule.proof.goal) == (["age(bob, 66)", "66 > 64"], "parent(ann, bob)")
    found = MODEL.why_not("age(X, N), N < 5, parent(X, _)")
    assert (found.held, found.goal) == (["age(cy, 3)", "3 < 5"], "parent(cy, _)")


def test_a_head_that_does_not_match():
    assert MODEL.why_not("twin(ann, bob)").children[0].note == "the rule's head does not match"
    assert MODEL.why_not("next_age(cy, 9)").children[0].note == "`3 + 1` does not fit here"


def test_a_misspelt_value_is_a_near_miss():
    assert [miss.text for miss in MODEL.why_not("elder(anne)").near_misses] == [
        "age(ann, 70) holds"
    ]


def test_a_search_that_runs_out_of_budget_keeps_what_it_found():
    rules = "n(0) :- state(obj:a, on, yes). n(X + 1) :- n(X). many :- count { n(_) } > 5."
    world = World(rules=rules)
    world.ingest_structured([at(1, "obj:a on yes")])
    found = world.why_not("many", as_of=0, max_rows=1000)
    assert found.children[0].goal == "count { n(_) } > 5"
    assert [miss.kind for miss in found.near_misses] == ["unfinished"]
