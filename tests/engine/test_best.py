"""`min` and `max` columns."""

import os
from random import Random

import pytest

from fabulog import BudgetExceeded, Program, World
from support.paths import forced
from support.shorthand import at

COST = """.decl cost(place, min minutes).
cost(a, 0).
cost(Y, D + C) :- cost(X, D), road(X, Y, C).
"""
ROADS = {"road": [("a", "b", 3), ("b", "a", 3), ("b", "c", 2), ("a", "c", 9)]}
LABEL = """.decl label(node, {} name).
label(X, X) :- link(X, _).
label(Y, L) :- label(X, L), link(X, Y).
"""
engines = pytest.mark.parametrize("engine", ["compiled", "pydatalog"])


@engines
def test_a_bound_value_is_tested_against_the_best(engine):
    program = Program(COST, engine=engine)
    assert set(program.solve(ROADS)["cost"]) == {("a", 0), ("b", 3), ("c", 5)}
    assert ("c", 5) in program.solve(ROADS)["cost"]
    assert ("c", 9) not in program.solve(ROADS)["cost"]
    assert program.solve(ROADS).query("cost(P, 9)").rows == []
    assert program.solve(ROADS).query("cost(c, D)").rows == [(5,)]
    assert program.solve(ROADS).query("cost(P, D)", {"D": 3}).rows == [("b",)]


@engines
def test_later_strata_see_only_the_best(engine):
    rules = "detour(Y) :- road(a, Y, C), not cost(Y, C). total(sum(D) { cost(_, D) })."
    model = Program(COST + rules, engine=engine).solve(ROADS)
    assert (set(model["detour"]), set(model["total"])) == ({("c",)}, {(8,)})


@engines
def test_facts_compete_whether_written_or_given(engine):
    given = {"top": [("a", 1), ("a", 7), ("b", 0.5)]}
    declared = ".decl top(who, max score). "
    assert set(Program(declared, engine=engine).solve(given)["top"]) == {("a", 7), ("b", 0.5)}
    written = Program(declared + "top(b, 2). top(b, 1).", engine=engine)
    assert set(written.solve()["top"]) == {("b", 2)}
    assert set(written.solve(given)["top"]) == {("a", 7), ("b", 2)}
    assert set(Program(declared, engine=engine).solve()["top"]) == set()


@pytest.mark.parametrize("order", ["min", "max"])
@pytest.mark.parametrize(
    "values",
    [[2, 0.5, -1, "a", True], ["a", "ab", "", "é", [1]], [True, [1]], [10**40, 10**40 + 1]],
)
def test_values_are_ranked_as_the_aggregate_ranks_them(order, values):
    rules = f".decl kept({order} x). kept(X) :- v(X). folded({order}(X) {{ v(X) }})."
    model = Program(rules).solve({"v": [(value,) for value in values]})
    assert list(model["kept"]) == list(model["folded"])


def test_min_and_max_are_still_names():
    model = Program(
        ".decl p(min, max). .decl q(+max, min min). p(1, 2). p(0, 3). q(1, 2). q(1, 3)."
    )
    assert len(model.solve()["p"]) == 2
    assert model.solve().query("q(1, X)").rows == [(2,)]


@pytest.mark.parametrize(("order", "names"), [("min", "aaaxx"), ("max", "cccyy")])
def test_a_component_is_named_by_its_text(order, names):
    links = ["ab", "ba", "bc", "cb", "xy", "yx"]
    model = Program(LABEL.format(order)).solve({"link": list(map(tuple, links))})
    assert sorted(model["label"]) == list(zip("abcxy", names, strict=True))


@engines
@pytest.mark.parametrize("goal", ["cost(P, D)", "cost(c, D)"])
def test_a_negative_cycle_runs_out_of_budget(engine, goal):
    model = Program(COST, engine=engine, max_rows=50_000).solve(
        {"road": [("a", "b", 1), ("b", "a", -2), ("b", "c", 1)]}
    )
    with pytest.raises(BudgetExceeded, match="`cost` keeps improving"):
        model.query(goal)
    assert model.query("road(a, b, C)").rows == [(1,)]


def test_a_long_component_takes_linear_work():
    links = [(n + step, n + 1 - step) for n in range(3000) for step in (0, 1)]
    program = Program(LABEL.format("min"), max_rows=40_000)
    assert program.solve({"link": links}).query("label(3000, L)").rows == [(0,)]
    assert {label for _, label in program.solve({"link": links})["label"]} == {0}


def test_negative_weights_do_not_take_exponential_work():
    """Each detour looks worse at first, and then undoes all that was found beyond it."""
    roads = [("a", 40, 0)]
    for n in range(40, 0, -1):
        roads += [(n, n - 1, 0), (n, f"via{n}", 2**n), (f"via{n}", n - 1, -(2**n) - 2 ** (n - 1))]
    model = Program(COST, max_rows=20_000).solve({"road": roads})
    assert model.query("cost(0, D)").rows == [(1 - 2**40,)]


def test_why_and_why_not():
    model = Program(COST).solve(ROADS)
    proof = model.why("cost(c, 5)")
    assert proof.facts == ["cost(a, 0)", "road(a, b, 3)", "road(b, c, 2)"]
    assert "the least `minutes`" in proof.note
    assert model.why("cost(c, 9)") is None
    beaten = model.why_not("cost(c, 9)")
    assert "only the least `minutes` is kept" in beaten.note
    assert beaten.proof.goal == "cost(c, 5)"
    assert "fails: road(" in str(model.why_not("cost(z, D)"))


def test_a_value_that_grew_from_its_own_is_explained_by_them():
    model = Program(".decl top(max n). top(0). top(N + 1) :- top(N), N < 2.").solve()
    steps = [(s.goal, s.note) for s in model.why("top(N)").steps() if s.goal.startswith("top")]
    assert [goal for goal, _ in steps] == ["top(2)", "top(1)", "top(0)"]
    assert [note for _, note in steps[1:]] == ["improved on later"] * 2


@engines
def test_in_a_world_the_best_depends_on_the_perspective(engine):
    rules = """.decl hops(place, min n).
        hops(place:a, 0).
        hops(Y, N + 1) :- hops(X, N), state(X, road, Y)."""
    with World(rules=rules, engine=engine) as world:
        roads = ["place:a road place:b", "place:b road place:c", "place:c road place:a"]
        world.ingest_structured([at(1, road) for road in roads])
        assert world.query("hops(place:c, N)").rows == [(2,)]
        world.ingest_structured([at(5, "place:a road place:c")])
        assert world.query("hops(P, N)").rows == [("place:a", 0), ("place:c", 1)]
        assert world.query("hops(place:c, N) @(as_of=2)").rows == [(2,)]
        assert world.query("hops(place:c, 1)", as_of=2).rows == []
        assert len(world.why("hops(place:c, 2)", as_of=2).facts) == 2
        assert world.why_not("hops(place:c, 2)").proof.goal == "hops(place:c, 1)"


STEPS = {  # how a path's value is joined with a step's, and which is kept
    "shortest": ("D + C", lambda d, c: d + c, min),
    "widest": ("min(D, C)", min, max),
    "gentlest": ("max(D, C)", max, min),
}
SHAPES = {
    "left": "p(X, Z, {0}) :- p(X, Y, D), e(Y, Z, C).",
    "right": "p(X, Z, {0}) :- e(X, Y, C), p(Y, Z, D).",
    "doubly": "p(X, Z, {0}) :- p(X, Y, D), p(Y, Z, C).",
    "through a plain predicate": "p(X, Z, V) :- offer(X, Z, V).",
    "through another best": """.decl q({1} value, from, to).
        q({0}, X, Z) :- p(X, Y, D), e(Y, Z, C). p(X, Z, V) :- q(V, X, Z).""",
}


def best_paths(edges, join, pick):
    """Recomputes everything from the last round's values, until nothing changes."""
    best = None
    found = {}
    while found != best:
        best = found
        longer = [(x, z, join(d, c)) for (x, y), d in best.items() for w, z, c in edges if w == y]
        rows = [*edges, *longer]
        found = {row[:2]: pick(r[2] for r in rows if r[:2] == row[:2]) for row in rows}
    return {(*key, value) for key, value in best.items()}, set(longer)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(int(os.environ.get("FABULOG_SEEDS", "9"))))
def test_random_graphs_agree_with_a_naive_oracle(seed, shape):
    random = Random(f"{seed} {shape}")
    term, join, pick = list(STEPS.values())[seed % 3]
    height = [random.randrange(9) for _ in range(6)]  # gives negative steps, but no such cycle
    pairs = [(random.randrange(6), random.randrange(6)) for _ in range(12)]
    edges = [(x, y, random.randrange(6) + height[x] - height[y]) for x, y in pairs]
    expected, offers = best_paths(edges, join, pick)
    rules = f""".decl p(from, to, {pick.__name__} value). p(X, Y, C) :- e(X, Y, C).
        offer(X, Z, {term}) :- p(X, Y, D), e(Y, Z, C).
        two(X, Z) :- e(X, Y, C), p(Y, Z, C).
        {SHAPES[shape].format(term, pick.__name__)}"""
    program = Program(rules, engine="pydatalog" if seed % 4 == 3 else "compiled")
    shared = program.solve({"e": edges})
    for pattern in random.sample(range(8), 8):
        for sample in random.choice(sorted(expected)), random.choice(sorted(offers) or edges):
            free = [n for n in range(3) if pattern >> n & 1]
            args = ", ".join(f"V{n}" if n in free else str(sample[n]) for n in range(3))
            for name, rows in ("p", expected), ("offer", offers):
                fit = (r for r in rows if all(n in free or r[n] == sample[n] for n in range(3)))
                wanted = sorted(tuple(row[n] for n in free) for row in fit)
                for model in shared, program.solve({"e": edges}):
                    assert model.query(f"{name}({args})").rows == wanted
    with forced("columns"):
        model = program.solve({"e": edges})
        two = {(x, z) for x, y, c in edges for w, z, v in expected if (w, v) == (y, c)}
        assert (set(model["two"]), set(model["offer"]), set(model["p"])) == (two, offers, expected)
    for row in random.sample(sorted(expected), 3):
        for step in shared.why(f"p{row}").steps():
            assert shared.query(step.goal) or step.note == "improved on later"
            assert shared.query(step.goal) or pick is not min or term != "D + C"
