"""Program, Model and Relation; files; and how much a bound query derives."""

from collections.abc import MutableSet, Set

import numpy
import pytest

from fabulog import BadArgument, BadFile, BudgetExceeded, Program, RuleError, UnknownRelation

BASE = "p(X, Y) :- e(X, Y). "
CLOSURES = {
    "left": BASE + "p(X, Z) :- p(X, Y), e(Y, Z).",
    "right": BASE + "p(X, Z) :- e(X, Y), p(Y, Z).",
    "double": BASE + "p(X, Z) :- p(X, Y), p(Y, Z).",
    "left, reordered": BASE + "p(X, Z) :- e(Y, Z), p(X, Y).",
    "right, reordered": BASE + "p(X, Z) :- p(Y, Z), e(X, Y).",
    "double, reordered": BASE + "p(X, Z) :- p(Y, Z), p(X, Y).",
    "mutual": BASE + "p(X, Z) :- e(X, Y), q(Y, Z). q(X, Y) :- p(X, Y).",
}
LENGTH = 3000
CHAIN = {"e": [(n, n + 1) for n in range(LENGTH)]}


@pytest.mark.parametrize("shape", CLOSURES)
@pytest.mark.parametrize(
    ("goals", "count"),
    [
        ("p(0, Y)", LENGTH),
        (f"p(X, {LENGTH})", LENGTH),
        (f"p(0, {LENGTH})", 1),
        (f"p({LENGTH}, 0)", 0),
        (f"p(1, {LENGTH + 1})", 0),
        (f"p(-1, {LENGTH})", 0),
    ],
)
def test_a_bound_closure_is_linear(shape, goals, count):
    model = Program(CLOSURES[shape], max_rows=12 * LENGTH).solve(CHAIN)
    assert len(model.query(goals)) == count


@pytest.mark.parametrize("shape", CLOSURES)
def test_membership_does_not_derive_the_whole_closure(shape):
    closure = Program(CLOSURES[shape], max_rows=12 * LENGTH).solve(CHAIN)["p"]
    assert (0, LENGTH) in closure
    with pytest.raises(BudgetExceeded):
        len(closure)


def test_many_long_walks_with_few_answers_share_their_work():
    rules = "end(X, X) :- e(_, X), not e(X, _). end(X, Z) :- e(X, Y), end(Y, Z)."
    model = Program(rules, max_rows=30 * LENGTH).solve(CHAIN)
    assert model.query("e(X, _), end(X, Z)").rows == [(n, LENGTH) for n in range(LENGTH)]


@pytest.fixture
def model():
    return Program(".decl p(from, to). " + CLOSURES["right"]).solve({"e": [(1, 2), (2, 3)]})


def test_a_relation_is_a_read_only_set(model):
    relation, rows = model["p"], {(1, 2), (1, 3), (2, 3)}
    assert isinstance(relation, Set) and not isinstance(relation, MutableSet)
    assert relation == rows and rows == relation and len(relation) == 3
    assert model["e"] < relation
    assert relation - model["e"] == {(1, 3)}
    assert relation & {(1, 2), (9, 9)} == {(1, 2)}
    assert relation | {(9, 9)} == rows | {(9, 9)}
    assert relation.to_rows().dicts()[0] == {"from": 1, "to": 2}


@pytest.mark.parametrize("listed", [False, True])
def test_membership_uses_the_one_equality(model, listed):
    if listed:
        list(model["p"])
    assert (1.0, 3) in model["p"]
    for row in [(True, 3), ("1", 3), (1,), 1, (None, 3)]:
        assert row not in model["p"]


def test_a_model_is_a_mapping(model):
    assert list(model) == ["e", "p"] and "q" not in model
    with pytest.raises(UnknownRelation, match="no predicate `q`"):
        model["q"]


def test_a_relation_with_a_required_column_cannot_be_listed():
    twice = Program(".decl twice(+n, m). twice(N, N * 2).").solve()["twice"]
    assert (2, 4) in twice and (2, 5) not in twice
    with pytest.raises(RuleError, match="cannot be listed"):
        list(twice)


@pytest.mark.parametrize(
    "rows", [[(1,), (2,)], [[1], [2.0]], [1, 2, 2], range(1, 3), numpy.array([[1], [2]])]
)
def test_shapes_of_facts(rows):
    assert Program("p(X) :- e(X).").solve({"e": rows})["p"] == {(1,), (2,)}


def test_models_are_independent_of_each_other_and_of_their_input():
    program, rows = Program("p(X) :- e(X)."), [(1,)]
    first, empty = program.solve({"e": rows}), program.solve({"e": []})
    rows.append((2,))
    assert [len(model["p"]) for model in (program.solve({"e": rows}), first, empty)] == [2, 1, 0]


def test_include_is_relative_and_loads_each_file_once(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "main.dl").write_text('.include "lib/a.dl". p(1).')
    (tmp_path / "lib/a.dl").write_text('.include "b.dl". .include "../main.dl". p(2).')
    (tmp_path / "lib/b.dl").write_text("p(3).", encoding="utf-8-sig")
    assert Program(tmp_path / "main.dl").solve()["p"] == {(1,), (2,), (3,)}


def test_errors_name_the_file(tmp_path):
    with pytest.raises(BadFile, match=r"main\.dl"):
        Program(tmp_path / "main.dl")
    (tmp_path / "main.dl").write_text('p(1).\n.include "a.dl".')
    with pytest.raises(RuleError, match=r"main\.dl:2:1.*a\.dl"):
        Program(tmp_path / "main.dl")
    (tmp_path / "a.dl").write_text("\n\np(X).")
    with pytest.raises(RuleError) as caught:
        Program(tmp_path / "main.dl")
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "a.dl"), 3)


@pytest.mark.parametrize("other", [1, "text", 0.5])
@pytest.mark.parametrize("sign", [1, -1])
def test_facts_hold_integers_up_to_the_size_limit(other, sign):
    program, largest = Program("p(X) :- e(X, _)."), sign * (10**4000 - 1)
    assert (largest,) in program.solve({"e": [(1, other), (largest, other)]})["p"]
    with pytest.raises(BadArgument, match=r"Row 1 of `e`.*4000 digits"):
        program.solve({"e": [(1, other), (largest + sign, other)]})


def test_a_refused_program_also_hears_of_its_likely_typos():
    with pytest.raises(RuleError) as raised:
        Program("parent(1, 2).\np(X) :- parnt(X, _).\nq(Y) :- parent(_, _).\nr(X) :- edge(X).")
    found = [(problem.kind, problem.span.line) for problem in raised.value.problems]
    assert found == [("unsafe_variable", 3), ("unknown_predicate", 2)]
