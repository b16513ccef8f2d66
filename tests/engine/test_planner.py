"""Plans come from the sizes of the facts, and not from how a program is written or what ran."""

import itertools
import re
from random import Random

import pytest

from fabulog import Program
from fabulog.engine import core, statistics
from fabulog.engine.bulk import choice, evaluation, fixpoint
from support.paths import forced

LEFT = "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z). "


def table(count, *ranges):
    dice = Random(count)
    return sorted({tuple(dice.randrange(n) for n in ranges) for _ in range(count)})


FACTS = {
    "e": table(900, 300, 300),
    "f": table(900, 300, 300),
    "big": table(3000, 300, 300),
    "few": table(5, 300),
    "then": table(6, 10, 10, 10),
    "told": table(2000, 300, 8, 10, 8),
}


def planned(rules, facts=FACTS):
    """The last rule of `out`, with its variables numbered in the order that they appear."""
    *_, clause = Program(rules).solve(facts)._compiler.plans(("out", ()))
    numbers = {}

    def spelt(args):
        return [numbers.setdefault(a, len(numbers)) if isinstance(a, str) else a for a in args]

    spelt(clause.head)
    return [
        (getattr(goal, "name", "?"), spelt(getattr(goal, "args", ())), getattr(goal, "inputs", ()))
        for goal in core.goals(clause.body)
    ]


@pytest.fixture
def derivations(monkeypatch):
    """Each call that columns start to derive."""
    calls, start = [], fixpoint.Derivation.__init__

    def watched(self, joins, entry, *rest):
        calls.append(entry)
        start(self, joins, entry, *rest)

    monkeypatch.setattr(fixpoint.Derivation, "__init__", watched)
    return calls


@pytest.mark.parametrize(
    ("head", "goals"),
    [
        ("out(A, B, C)", ["e(A, B)", "e(B, C)", "e(A, C)"]),
        ("out(A)", ["e(A, B)", "f(A, C)", "big(B, C)", "B != C"]),
        ("out(A, C)", ["big(A, B)", "p(B, C)", "few(A)", "not f(C, A)"]),
        ("out(A, C)", ["out(A, B)", "out(B, C)", "big(B, B)"]),
    ],
)
def test_the_order_of_goals_and_the_names_of_variables_do_not_change_the_plan(head, goals):
    plans, dice = [], Random(0)
    for order in itertools.permutations(goals):
        names = dict(zip("ABC", dice.sample("ABCXYZ", 3), strict=True))
        rule = re.sub("[ABC]", lambda m, names=names: names[m[0]], f"{head} :- {', '.join(order)}.")
        base = "out(X, Y) :- e(X, Y). " if goals[0].startswith("out") else ""
        plans.append(planned(LEFT + base + rule))
    assert all(plan == plans[0] for plan in plans)


def test_the_same_rule_starts_from_whichever_table_is_small():
    small, large = table(10, 300, 300), table(3000, 300, 300)
    rule = "out(X, Z) :- a(X, Y), b(Y, Z)."
    assert planned(rule, {"a": small, "b": large})[0][0] == "a"
    assert planned(rule, {"a": large, "b": small})[0][0] == "b"


def test_a_join_through_a_hub_is_put_off():
    hub = [(n, 0) for n in range(1000)] + [(n, n) for n in range(1, 1000)]
    facts = {"a": hub, "b": [(y, x) for x, y in hub], "c": table(4000, 1000, 1000)}
    names = [goal[0] for goal in planned("out(X, Y, Z) :- a(X, Y), b(Y, Z), c(X, Z).", facts)]
    assert names[2] != "c"


def test_new_rows_meet_a_small_relation_before_a_second_large_one():
    rules = """out(S, A, R, B) :- told(S, A, R, B).
        out(S, A, R, C) :- out(S, A, P, B), out(S, B, Q, C), then(P, Q, R)."""
    facts = FACTS | {"told": table(6000, 40, 8, 10, 8), "then": [(1, 2, 3), (2, 2, 2)]}
    assert [goal[0] for goal in planned(rules, facts)] == ["out", "then", "out"]


def test_a_sample_tells_distinct_values_and_skew():
    rows = [(n, n % 50, 0 if n % 2 else n) for n in range(40_000)]
    size = statistics.measured(rows, 3)
    assert size.rows == 40_000 and size.distinct[:2] == pytest.approx((40_000, 50), rel=0.05)
    assert size.skew[:2] == (0, 0) and size.skew[2] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("asked", "call"), [(100, ("p", (0,))), (2900, ("p", ()))])
def test_a_closure_is_derived_whole_only_if_nearly_all_of_it_is_asked(asked, call, derivations):
    facts = {"e": [(n, n // 2) for n in range(1, 3000)], "u": [(n, 1) for n in range(asked)]}
    found = Program(LEFT + "out(X) :- u(X, Y), p(X, Y).").solve(facts)["out"]
    assert found == {(n,) for n in range(2, asked)}
    assert {entry for entry in derivations if entry[0] == "p"} == {call}


@pytest.mark.parametrize(
    "rule", ["p(Y) :- p(X), e(X, Y).", "p(Y) :- p(X), e(X, Y), q(X). q(X) :- p(X)."]
)
def test_a_recursion_takes_its_rows_from_one_evaluator_to_the_other(rule, monkeypatch):
    """A path opens into a fan, which closes into a path, and so on."""
    edges, handed, derive = [], [], evaluation.derive
    for start in (0, 1000):
        edges += [(n, n + 1) for n in range(start, start + 900)]
        edges += [(start + 900, -n) for n in range(start + 1, start + 1000)]
        edges += [(-n, start + 1000) for n in range(start + 1, start + 1000)]

    def watched(node, compiler, session, taken):
        left = derive(node, compiler, session, taken)
        handed.append([len(each.rows[node]) if each else None for each in (taken, left)])
        return left

    monkeypatch.setattr(evaluation, "derive", watched)
    monkeypatch.setattr(choice.BulkCompiler, "starts_in_columns", lambda *_: False)
    with forced("automatic", LARGE=100):
        found = Program("p(0). " + rule).solve({"e": edges})["p"]
        assert found == {(0,), *((y,) for _, y in edges)}
    taken, left = handed[0]
    assert 900 < taken < left < len(found)


def test_a_rule_is_planned_again_as_its_recursion_grows(monkeypatch):
    sizes, replanned = [], fixpoint.replanned

    def watched(clause, owner, estimates, reads, first):
        sizes.append(sum(block.size for read in reads.values() for block in read()))
        return replanned(clause, owner, estimates, reads, first)

    monkeypatch.setattr(fixpoint, "replanned", watched)
    facts = {"e": [(n // 2, n) for n in range(2, 4096)], "u": range(4096)}
    with forced("columns"):
        assert len(Program("p(1). p(Y) :- p(X), e(X, Y), u(Y).").solve(facts)["p"]) == 4095
    assert sizes[0] == 1 and sizes[-1] >= 256 and len(sizes) < 6


@pytest.mark.parametrize(
    "rule",
    [
        "p(X, Z) :- p(X, Y), e(Y, Z), Z != X.",
        "p(X, Z) :- p(X, Y), p(Y, Z), Z != X.",
        "p(X, Z) :- p(X, Y), q(Y, Z). q(X, Z) :- e(X, Y), p(Z, Y).",
        "p(X, Z) :- e(X, A), p(A, B), e(Z, B).",
    ],
)
def test_a_demanded_recursion_has_the_same_rows_in_columns(rule, derivations):
    rules = f"p(X, Y) :- e(X, Y). {rule} out(X, Y) :- u(X), p(X, Y)."
    facts = {"e": table(300, 250, 250), "u": range(8)}
    with forced("python"):
        whole = set(Program(rules).solve(facts)["p"])
    with forced("columns"):
        assert Program(rules).solve(facts)["out"] == {row for row in whole if row[0] < 8}
    assert ("p", (0,)) in derivations


@pytest.mark.parametrize(
    ("goal", "good", "bad"),
    [("_ = 2 ** N", 3, 10**9), ("_ = range(N)", 3, 10**12), ('matches("3", N)', "3", "(")],
)
def test_an_earlier_goal_keeps_a_value_from_a_built_in_function(goal, good, bad):
    facts = {"safe": [type(good)(n) for n in range(400)], "few": [good, bad]}
    model = Program(f"out(N) :- safe(N), few(N), {goal}.").solve(facts)
    assert model.query("out(N)").rows == [(good,)]
