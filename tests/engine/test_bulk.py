"""The NumPy path: when it is chosen, and that it keeps the answers, the budgets and the model."""

import itertools
import subprocess
import sys
import tracemalloc
from decimal import Decimal
from random import Random

import pytest

from fabulog import BudgetExceeded, Program
from fabulog.engine.bulk import evaluation, tuning
from fabulog.engine.bulk.choice import BulkSession
from support.paths import PATHS, forced

CLOSURE = "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z). "
POINTS_TO = """p(X, Y) :- u(X), u(Y), e(X, Y). p(X, Z) :- f(X, Y), p(Y, Z).
    p(X, W) :- e(X, Y), p(Y, Z), p(Z, W), u(X). p(Z, W) :- f(X, Y), p(X, Z), p(Y, W), u(Y)."""
COLUMN_PATHS = [path for path in PATHS if path.startswith("columns")]


def ring(size):
    return {"e": [(n, (n + step) % size) for n in range(size) for step in (1, 7, 19)]}


def rows_by(path, rules, facts, **options):
    """As text, in which 1 and True differ."""
    with forced(path):
        return sorted(map(repr, Program(rules, **options).solve(facts)["p"]))


@pytest.fixture
def derived(monkeypatch):
    """The names of the predicates that columns have finished."""
    names, derive = [], evaluation.derive

    def watched(*args):
        node, compiler, *_ = args
        if (left := derive(*args)) is None:
            names.extend(name for name, _ in compiler.planbook.group(node) or [node])
        return left

    monkeypatch.setattr(evaluation, "derive", watched)
    return names


@pytest.mark.parametrize(
    "rules",
    [
        CLOSURE,
        POINTS_TO,
        "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), p(Y, Z), X != Z.",
        "p(X, Y) :- f(X, Y). p(X, Z) :- q(X, Y), f(Y, Z). q(X, Z) :- e(X, Y), p(Y, Z), Z > 3.",
        "p(0, 0). p(Y, N + 1) :- p(X, N), e(X, Y), N < 70.",
        "q(X, Y) :- f(X, Y). q(X, Z) :- f(X, Y), q(Y, Z). p(X, Y) :- u(X), u(Y), not q(X, Y).",
        "p(X) :- e(X, _), not { f(X, Y), e(Y, Z), not u(Z) }.",
        "q(X, Y, Y, 1) :- e(X, Y). p(A, B, C, D, A, B, C, D, A, B, C, D) :- q(A, B, C, D), u(C).",
        "q(N, N). q(N, M + 1) :- q(N, M), M < N + 3. p(X, M) :- u(X), q(X, M). .decl q(+n, m).",
    ],
)
def test_every_path_gives_the_same_rows(rules, derived):
    random = Random(0)
    facts = {name: [random.choices(range(30), k=2) for _ in range(40)] for name in "ef"}
    facts["e"].append((0, 1))
    facts["u"] = range(0, 30, 2)
    expected = rows_by("python", rules, facts)
    assert expected and not derived
    for path in COLUMN_PATHS:
        assert rows_by(path, rules, facts) == expected, path
    assert derived.count("p") >= len(COLUMN_PATHS) - 1


@pytest.mark.parametrize("op", ["=", "!=", "<", "<=", ">", ">="])
def test_values_keep_their_equality_and_order(op, derived):
    values = [0, False, 1, True, 1.0, "1", "", "a\0", "a", 0.1, Decimal("0.1"), [1], [True], {}]
    values += [Decimal("0.10000000000000000001"), 2**53, 2**53 + 1, 2**64, -(10**400)]
    rules, facts = f"p(X, Y) :- u(X), u(Y), X {op} Y.", {"u": [(value,) for value in values]}
    assert rows_by("columns", rules, facts) == rows_by("python", rules, facts)
    assert derived == ["p"]


def test_a_large_answer_from_few_facts_is_a_set_in_columns(derived):
    model = Program(CLOSURE + "n(N) :- N = count { p(_, _) }.").solve(ring(150))
    assert len(model["p"]) == 150 * 150 and derived == ["p"]
    assert (3, 2.0) in model["p"] and (3, True) not in model["p"] and (3, 150) not in model["p"]
    assert model["p"] == set(itertools.product(range(150), repeat=2))
    assert all((n, n) in model["p"] for n in range(150)) and (0, "0") not in model["p"]
    assert model["n"] == {(150 * 150,)}


def test_membership_tells_known_values_in_an_unknown_row():
    with forced("columns"):
        relation = Program(CLOSURE).solve({"e": [(n, n + 1) for n in range(60)]})["p"]
        assert len(relation) == 60 * 61 // 2
        assert (0, 60) in relation and (60, 0) not in relation and (5, 5) not in relation


def test_small_programs_and_bound_queries_do_not_import_numpy():
    script = f"""if True:
        import sys, fabulog
        assert len(fabulog.Program({CLOSURE!r}).solve({{"e": [(1, 2), (2, 3)]}})["p"]) == 3
        chain = {{"e": [(n, n + 1) for n in range(40_000)]}}
        model = fabulog.Program({CLOSURE!r}).solve(chain)
        assert len(model.query("p(0, Y)")) == 40_000
        assert "numpy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_recursion_that_proves_thin_goes_back_to_python(derived):
    rules = "p(X) :- e(X, _), not e(_, X). p(Y) :- p(X), e(X, Y)."
    with forced("columns, abandoned"):
        assert len(Program(rules).solve({"e": [(n, n + 1) for n in range(500)]})["p"]) == 501
    assert not derived


def test_a_lower_predicate_with_no_end_is_only_asked_about_its_keys(derived):
    rules = """up(X, X) :- seed(X). up(X, N + 1) :- up(X, N), N != X + 2, X > 0.
        up(X, N - 1) :- up(X, N), X < 0.  p(X, N) :- u(X), up(X, N)."""
    facts = {"u": range(1, 101), "seed": range(-1, 101)}
    with forced("columns"):
        assert len(Program(rules).solve(facts)["p"]) == 300
    assert derived == ["p"]


def test_a_function_gets_only_the_values_that_python_would_pass():
    rules = """half(X, Y) :- e(X, _), Y = inverse(X).  p(X, Y) :- u(X), half(X, Y).
        p(X, Z) :- u(X), Z = inverse(X), p(X, _).  p(0, 0)."""
    facts, functions = {"e": [(0, 0), (2, 0)], "u": [2]}, {"inverse": lambda n: 1 / n}
    assert rows_by("columns", rules, facts, functions=functions) == ["(0, 0)", "(2, 0.5)"]


def test_rejected_results_of_functions_do_not_pile_up(monkeypatch, derived):
    monkeypatch.setattr(tuning, "MOST_COMPUTED_VALUES", 100)
    rules = "p(X, Y) :- u(X), u(Y), (X * 100 + Y) // 2 < 1."
    assert rows_by("columns", rules, {"u": range(30)}) == ["(0, 0)", "(0, 1)"]
    assert not derived


@pytest.mark.parametrize(
    ("rule", "budget", "message"),
    [
        ("p(X, Y, Z) :- u(X), u(Y), u(Z).", {"max_rows": 200_000}, "200,000 rows"),
        ("p(X) :- u(X), u(Y), u(Z), X < Y, Y < Z, Z < X.", {"max_seconds": 0.1}, "0.1 seconds"),
        ("p(a, a). p(X, concat(Y, Y)) :- p(X, Y), u(1).", {"max_rows": 1000}, "1,000 rows"),
    ],
)
def test_a_huge_join_meets_its_budget_in_little_memory(rule, budget, message):
    model = Program(rule, **budget).solve({"u": range(10_000)})
    tracemalloc.start()
    try:
        with forced("columns"), pytest.raises(BudgetExceeded, match=message):
            len(model["p"])
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()
    assert model.query("u(7)").rows == [()]


@pytest.mark.parametrize(("most", "fits"), [(2500, True), (2499, False)])
def test_the_row_budget_counts_each_derived_row_once(most, fits):
    with forced("columns"):
        relation = Program(CLOSURE, max_rows=most).solve(ring(50))["p"]
        if fits:
            assert len(relation) == 2500
        else:
            with pytest.raises(BudgetExceeded):
                len(relation)


def test_a_model_is_sound_after_an_interrupt_at_any_check(monkeypatch):
    program = Program(CLOSURE + "q(X, Y + 100) :- p(X, Y), not e(X, Y).")
    expected = set(program.solve(ring(6))["q"])
    check, left = BulkSession.check, 0

    def interrupting(session, *args):
        nonlocal left
        left -= 1
        if left == 0:
            raise KeyboardInterrupt
        return check(session, *args)

    monkeypatch.setattr(BulkSession, "check", interrupting)
    for moment in itertools.count(1):
        model, left = program.solve(ring(6)), moment
        with forced("columns"):
            try:
                len(model["q"])
                break
            except KeyboardInterrupt:
                assert model["q"] == expected
    assert moment > 20


@pytest.mark.parametrize("body", ["q{}(X)", "u(X), q{}(X)"])
def test_predicates_stack_as_high_as_in_python(body):
    rules = "".join(f"q{n + 1}(X) :- {body.format(n)}." for n in range(200))
    rules += "q0(X) :- u(X). p(X) :- q200(X)."
    assert rows_by("columns", rules, {"u": [1, 2]}) == ["(1,)", "(2,)"]


def test_goals_that_one_solution_settles_do_not_list_them_all():
    rules = "two :- u(X), u(Y), X != Y.  alone(X) :- u(X), not { u(Y), Y != X }."
    model = Program(rules, max_seconds=5).solve({"u": range(100_000)})
    assert model["two"] == {()} and not model["alone"]


@pytest.mark.parametrize("path", COLUMN_PATHS)
@pytest.mark.parametrize("late", [[], [(40, 39)], [(0, 20)], [(40, 0)]], ids=str)
def test_a_row_that_is_first_found_twice_in_a_late_round_is_kept_once(path, late):
    facts = {"e": [(n, n + 1) for n in range(40)] + late}
    for rules in (CLOSURE, "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), p(Y, Z)."):
        expected = rows_by("python", rules, facts)
        assert rows_by(path, rules, facts) == expected


def test_a_short_cycle_beside_many_rows_is_noticed_before_it_looks_thin(derived):
    facts = {"e": [(n, -n) for n in range(3, 100_000)] + [(1, 2), (2, 1)]}
    assert len(Program(CLOSURE).solve(facts)["p"]) == 99_997 + 4
    assert derived == ["p"]


@pytest.mark.parametrize("first", [-150, 2**63 - 301, -(2**63), 2**63 - 100])
@pytest.mark.parametrize("odd", [[], [True], ["7"], [0.5], [2**62]], ids=str)
def test_a_long_table_of_close_integers_keeps_its_values(first, odd):
    facts = {"u": [*range(first, first + 300), *odd], "v": [first + 7, first + 299, 1, *odd]}
    rules = "p(X) :- v(X), u(X). p(X) :- u(X), not v(X)."
    assert rows_by("columns", rules, facts) == sorted(repr((value,)) for value in facts["u"])
