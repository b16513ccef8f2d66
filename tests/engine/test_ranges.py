"""Joins that are narrowed by the comparisons after them give what trying every pair gives."""

from random import Random

import pytest

from fabulog import Program
from support.paths import forced

VALUES = [*range(-4, 9), 0.1, 0.3, 2.5, 10**30, 10**30 + 1, "a", "b", True]
CONDITIONS = [
    "U < T", "T <= U", "U > T, U < W", "U - T = 2", "T - U = 0.2", "U + T = W", "U - T <= 1",
    "abs(U - T) <= 1", "abs(T - U) = 2", "abs(U - T) > 3", "U mod 3 = T mod 3", "U * 2 = T",
    "1 - (U - T) >= W", "U != T, U < W", "U < T, V > W", "concat(U) = concat(T)",
    "U + 1 < T, V > 0",
]  # fmt: skip
FOLDS = ["count", "sum(V)", "min(U)", "max(U)", "first(V, U)", "last(V, U)", "winner(V, U)"]
USES = [
    "p(T, W, U, V) :- r(K, T, W), r({key}, U, V), {}.",
    "p(T, W) :- r(K, T, W), not {{ r({key}, U, V), {} }}.",
    *(f"p(T, W, N) :- r(K, T, W), N = {fold} " + "{{ r({key}, U, V), {} }}." for fold in FOLDS),
]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_narrowed_join_loses_and_adds_nothing(condition):
    random = Random(condition)
    for use in USES:
        among = random.choice([VALUES, range(12)])
        rows = [(random.randrange(2), *random.choices(among, k=2)) for _ in range(25)]
        rules, found = use.format(condition, key=random.choice("K_")), []
        for way in ("python", "columns"):
            with forced(way):
                found.append(sorted(map(repr, Program(rules).solve({"r": rows})["p"])))
        assert found[0] == found[1], (rules, rows)


@pytest.mark.parametrize("values", [range(9), VALUES])
def test_a_window_holds_what_passes_its_limits(values):
    rules = "p(T, N) :- r(T), N = count { r(U), U > T - 3, U <= T }."
    rows = [(value,) for value in values if value not in (0.1, 0.3, 2.5)]
    whole = [value for (value,) in rows if type(value) is int]
    wanted = {(t, sum(t - 3 < u <= t for u in whole)) for t in whole}
    with forced("python"):
        found = Program(rules).solve({"r": rows})["p"]
        assert {row for row in found if type(row[0]) is int} == wanted


def test_a_goal_waits_for_an_argument_that_is_computed():
    calls = []

    def after(number):
        calls.append(number)
        return number + 1

    program = Program("p(T) :- r(after(T), a), r(T, _).", functions={"after": after})
    with forced("python"):
        assert len(program.solve({"r": [(n, "a") for n in range(50)]})["p"]) == 49
    assert len(calls) == 50
