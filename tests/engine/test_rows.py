"""What the generated functions leave undone, and what they must still get right."""

import pytest

from fabulog import Program
from fabulog.engine.compiler import Compiler
from fabulog.engine.rulebook import Rulebook
from fabulog.engine.session import Session
from fabulog.syntax.rules import parse_program
from fabulog.text import Source


def library(text):
    return Compiler(Rulebook().extend_library(parse_program(Source("library", text))))


@pytest.mark.parametrize(
    ("goals", "count"),
    [("near(_, _)", 3), ("near(a, _)", 2), ("near(X, _), X != a", 1), ("n(X), near(X, _)", 2)],
)
def test_a_count_runs_a_hint_whose_variables_it_counts(goals, count):
    compiler = library(f"""
        .hint near.
        near(a, 1). near(a, 2). near(b, 1). n(a).
        total(N) :- N = count {{ {goals} }}.
    """)
    assert set(compiler.function(("std.total", ()))(Session())) == {count}


def test_goals_that_are_only_tested_stop_at_their_first_solution():
    asked = []
    functions = {"fits": lambda item: asked.append(item) or True}
    model = Program(".decl p(+x, -y). p(X, Y) :- has(X, I), fits(I), Y = 1.", functions=functions)
    assert model.solve({"has": [("a", n) for n in range(50)]}).query("p(a, Y)").rows == [(1,)]
    assert len(asked) == 1


def test_alternatives_that_agree_are_not_multiplied_out():
    steps = ", ".join(f"(X{n + 1} = X{n} + 1 ; X{n + 1} = 1 + X{n})" for n in range(40))
    assert set(Program(f"n(0). p(X40) :- n(X0), {steps}.").solve()["p"]) == {(40,)}


@pytest.mark.parametrize(
    ("sum_", "rows"),
    [
        ("X // Y", [(-4,)]),
        ("X mod Y", [(1,)]),
        ("X // 0", []),
        ("X mod (Y - 2)", []),
        ("T + 1", []),
    ],
)
def test_arithmetic_written_in_place(sum_, rows):
    assert Program("n(-7, 2, a).").solve().query(f"n(X, Y, T), Z = {sum_}").rows == [
        (-7, 2, "a", *row) for row in rows
    ]
