"""Where pyDatalog's syntax could part from pyDatalog, it agrees or it says why not."""

import math
import re
from pathlib import Path

import pytest

from fabulog import BudgetExceeded, Program, RuleError, World
from fabulog.cli.outline import Outline
from fabulog.syntax import maths
from fabulog.syntax.pydatalog.goals import PERSPECTIVE
from fabulog.world.perspective import AXES
from support.pydatalog_scripts import answers, peers_answers

PAGE = (Path(__file__).parents[2] / "docs/reference/pydatalog.md").read_text(encoding="utf-8")
REFUSED = re.findall(r"(?m)^\| .+? \| `(.+?)` \| .+ \|$", PAGE.split("### What is refused")[1])
# What each line of the page's table is told, in order.
REASONS = """a `def`; a method; this `lambda`; a `class`; an attribute; a method; `settings.limit`;
`math.inf`; a `for` loop; an `assert`; an assignment; a comprehension; cannot be formatted;
alternatives; depends on itself; no goal gives it a value; no goal gives `Y`; the perspective;
cannot hold a variable; another expression; takes 1 argument"""


@pytest.mark.parametrize(
    ("text", "reason"), list(zip(REFUSED, re.split(r";\s", REASONS), strict=True))
)
def test_each_refusal_in_the_manual_gives_its_reason(text, reason):
    with pytest.raises(RuleError, match=reason):
        answers(text.replace("\\|", "|"))


@pytest.mark.parametrize(
    "script",
    [
        "+berth('ann', 4); print(berth(_Who, __n))",
        "+lane(1, 2); +lane(2, 3); print(lane(X, _Y) & ~lane(_Y, _Z))",
        "+B52('a'); _seen(X) <= B52(X); print(_seen(X)); print(B52('b'))",
        "Fare['bus'] = 2; Twice[X] = Fare[X] * 2; print(Twice[X] == Y)",
        "+pair((7, 8)); First(Y) <= pair(L) & (Y == L[0]); print(First(Y))",
        "+trip(1, to='b', by='c'); print(trip(N, by=X, to=Y)); print(trip_by_to(N, X, Y))",
        "+bag(n=1); +bag(n=2); -bag(n=1); big(size=X) <= bag(n=X); print(big(size=X))",
        "+p(1); q(X) <= p(X) & absent(X); r(X) <= p(X, X); print(p(X))",
        "age[1] = 2; +age(1, 3); print(age[1] == X); print(age(1, X))",
        "+n(1, 5); +n(1, 6); (n[K] == len_(V)) <= n(K, V); print(n[K] == V); print(n(K, V))",
        "+p(1); any_(X, Y) <= p(Y); print(any_('z', Y))",
        "print((X == 'ab') & (Y == X * 2) & (Z == 2 * (X, 1)) & (W == X * -1))",
        "print((X == 4) & (Y == (lambda X: X * X + 1)))",
        "+p(1 + 1, 'a'); -p(2, 'b'); print(p(X, Y))",
    ],
)
def test_it_prints_what_pydatalog_does(script):
    assert answers(script) == list(peers_answers(script))


def test_a_column_keeps_its_underscore_in_a_world_too():
    program = Program("+p('a'); print(p(_X))", syntax="pydatalog")
    world = World()
    world.add_rules("p(a).")
    for found in (program.solve().query(program.queries[0]), world.query(program.queries[0])):
        assert (list(found.columns), found.rows) == (["_X"], [("a",)])
    assert program.solve().query("p(_X)").rows == [()]


def test_only_what_reaches_an_undefined_predicate_fails():
    text = "+crew('ann')\nidle(X) <= crew(X) & ~(X == crow[X])\nlisted(X) <= idle(X)"
    program = Program(text, syntax="pydatalog")
    model = program.solve()
    assert model.query("crew(X)").rows == list(model["crew"]) == [("ann",)]
    for read in (model.query, model.why, model.why_not, lambda _: len(model["listed"])):
        with pytest.raises(RuleError, match="nothing defines `crow`") as raised:
            read("listed(ann)")
        assert (raised.value.line, raised.value.problems[0].span.text) == (2, "crow")
    assert list(program.solve({"crow": []})["listed"]) == [("ann",)]
    assert answers("p(X) <= ~q(X, X) & (X == 1); q(_, _) <= None; print(p(X))") == [{(1,)}]


def test_a_name_defined_both_ways_has_all_its_rows_outside():
    assert set(Program("f[1] = 2; +f(1, 3)", syntax="pydatalog").solve()["f"]) == {(1, 2), (1, 3)}


def test_the_command_line_can_list_a_capitalised_predicate(tmp_path):
    (file := tmp_path / "rules.py").write_text("+q(1)\nB52(X) <= q(X)")
    assert Program(file).solve().query(Outline([file]).goal("B52", "X0")).rows == [(1,)]


def test_keywords_shift_just_what_a_world_can():
    assert set(AXES) == PERSPECTIVE


def test_each_function_of_math_gives_what_python_does():
    special = {"fsum": [(1, 2.5)], "dist": [(0, 0), (3, 4)]}
    special |= {name: [0.5] for name in ("acos", "asin", "atanh")}
    calls = {name: special.get(name, [5, 3][:most]) for name, (_, most) in maths.FUNCTIONS.items()}
    script = "\n".join(f"print(X == math.{n}({repr(args)[1:-1]}))" for n, args in calls.items())
    assert answers(script) == [{(getattr(math, name)(*args),)} for name, args in calls.items()]


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ("import math as m; print(X == m.cos(m.pi))", -1),
        ("from math import cos as c, pi; print(X == c(pi))", -1),
        ("from math import *; print(X == log(e))", 1),
        ("from math import *; load('+p(e)'); print(p(X))", "e"),
        ("from terms import X; Y, Z = pyDatalog.variables(2); print((X == 1) >= X)", 1),
        ("+p(1); print(ask(p(X)))", 1),
        ("print(X == max((3, 9, 4)) - min((3, 9)))", 6),
        ("print(X == str((True, None)))", "(True, None)"),
    ],
)
def test_pythons_own_names(script, value):
    assert answers(script) == [{(value,)}]


@pytest.mark.parametrize(
    "term",
    ["math.factorial(10 ** 9)", "math.comb(10 ** 9, 10 ** 8)", "'a' * 10 ** 30", "(1,) * 10 ** 30"],
)
def test_a_huge_value_is_stopped_before_it_is_made(term):
    with pytest.raises(BudgetExceeded):
        answers(f"print(X == {term})")
