"""Faulty rules, faulty arguments and runaway programs."""

import math

import pytest

from fabulog import BadArgument, BudgetExceeded, FunctionError, Program, QueryError, RuleError


@pytest.mark.parametrize(
    ("rules", "kind", "line", "column", "words"),
    [
        ("p(1)\nq(2).", "syntax", 1, 5, "full stop"),
        ("p(1).\np(2", "syntax", 2, 4, "ends too soon"),
        ("p(1).\np(2024-01-02).", "syntax", 2, 3, "must be quoted"),
        ("p('a').", "syntax", 1, 3, "double quotes"),
        ('p("a).', "syntax", 1, 3, "closing quote"),
        ('p("\\q").', "syntax", 1, 3, "escape"),
        ("p(“a”).", "syntax", 1, 3, "plain double quotes"),
        ("p(X) :- q(X), X == 1.", "syntax", 1, 17, "Equality"),
        ("p :- q or r.", "syntax", 1, 8, "`;`"),
        ("p :- !q.", "syntax", 1, 6, "not goal"),
        ("p(X) :- X = 7 mod2.", "syntax", 1, 14, ""),
        ("P(1).", "syntax", 1, 1, "lower-case"),
        ("p(Place:hall).", "syntax", 1, 3, "capital"),
        ("p :- 1 + 1.", "syntax", 1, 6, "not a goal"),
        ("q. p :- q @(as_of=1).", "syntax", 1, 13, "no perspective"),
        (".inclde x.", "syntax", 1, 1, ".include"),
        (".use no_such_pack.", "syntax", 1, 1, "no pack"),
        ("p(1e9999).", "syntax", 1, 3, "digits"),
        ("p(Ada).", "unsafe_variable", 1, 3, '"Ada"'),
        ("q(1).\np(X, Y) :- q(X).", "unsafe_variable", 2, 6, "`Y`"),
        ("q(1).\np(_) :- q(1).", "unsafe_variable", 2, 3, "`_`"),
        ("q(1).\np :- not q(X).", "unsafe_variable", 2, 12, "negation"),
        ("q(1).\np(X) :- q(X), X < Y.", "unsafe_variable", 2, 19, "`Y`"),
        ("q(1).\np(X) :- q(X + 1).", "unsafe_variable", 2, 11, "`X`"),
        ("q(1).\np(X, N) :- N = sum(X) { q(X) }.", "unsafe_variable", 2, 20, "aggregate"),
        ("q(1).\np(N) :- N = sum(Y) { q(_) }.", "unsafe_variable", 2, 17, "`Y`"),
        (".decl q(+a).\np(X) :- q(X).", "unsafe_variable", 2, 11, "needs a value"),
        ("p :- not q.\nq :- p.", "cyclic_negation", 1, 6, "p -> not q -> p"),
        ("p(N) :-\n  N = count { p(_) }.", "cyclic_negation", 2, 3, "aggregate"),
        ("p(1).\np(1, 2).", "arity", 2, 1, "1 argument, not 2"),
        (".decl p(a, b).\nq :- p(1).", "arity", 2, 6, "p(a, b)"),
        ("p(abs(1, 2)).", "arity", 1, 3, "`abs`"),
        ("q(1). p(sum { q(_) }).", "arity", 1, 9, "`sum`"),
        ("edge(1).\np(X) :- egde(X).", "unknown_predicate", 2, 9, "`edge`"),
        ("p(lowr(a)).", "unknown_predicate", 1, 3, "`lower`"),
        ("q. p(cont { q }).", "unknown_predicate", 1, 6, "`count`"),
    ],
)
def test_rule_error(rules, kind, line, column, words):
    with pytest.raises(RuleError) as caught:
        Program(rules).solve()
    assert (caught.value.kind, caught.value.line, caught.value.column) == (kind, line, column)
    assert words in str(caught.value)


def test_every_problem_is_reported():
    with pytest.raises(RuleError) as caught:
        Program("p(X).\nq(1). q(1, 2).\nr :- not r.")
    kinds = [problem.kind for problem in caught.value.problems]
    assert kinds == ["unsafe_variable", "arity", "cyclic_negation"]


def test_a_variable_used_once_is_a_warning():
    (warning,) = Program("p(X) :- q(X, Thing, _Other).").warnings
    assert warning.span.text == "Thing"


@pytest.mark.parametrize("goals", ["", "p(", "q(X)", "p(X, Y)", "not p(X)"])
def test_bad_query(goals):
    with pytest.raises(QueryError):
        Program("p(1).").solve().query(goals)


def test_given_facts_must_fit_the_rules():
    with pytest.raises(RuleError) as caught:
        Program("p(X) :- e(X).").solve({"e": [(1, 2)]})
    assert caught.value.kind == "arity"


@pytest.mark.parametrize(
    "facts",
    [
        [(1, 2)],
        {"a b": []},
        {"e": "ab"},
        {"e": {"a": 1}},
        {"e": [(1,), (1, 2)]},
        {"e": [(None,)]},
        {"e": [(math.nan,)]},
        {"e": [(object(),)]},
    ],
)
def test_bad_facts(facts):
    with pytest.raises(BadArgument):
        Program("").solve(facts)


@pytest.mark.parametrize(
    "options",
    [{"max_rows": 0}, {"max_seconds": "1"}, {"functions": {"F": abs}}, {"functions": {"f": 1}}],
)
def test_bad_options(options):
    with pytest.raises(BadArgument):
        Program("", **options)


@pytest.mark.parametrize("function", [lambda n: 1 / n, lambda n: object()])
def test_a_failing_function_is_named_with_its_arguments(function):
    with pytest.raises(FunctionError, match=r"f\(0\)"):
        Program("", functions={"f": function}).solve().query("X = f(0)")


@pytest.mark.parametrize(
    ("rules", "options", "words"),
    [
        ("p(0). p(X + 1) :- p(X).", {"max_rows": 1000}, "1,000 rows"),
        ("p(0). p(X + 1) :- p(X).", {"max_seconds": 0.01}, "seconds"),
        (".decl q(+a, b). q(X, Y) :- q(X + 1, Y). p(Y) :- q(0, Y).", {"max_rows": 1000}, "rows"),
        ("p(X + Y * 1000) :- n(X), n(Y).", {"max_rows": 1000}, "rows"),
        ("p(count { n(_), n(_), n(_) }).", {"max_rows": 1000}, "rows"),
        ("p(1) :- n(A), n(B), n(C), n(D), A + B + C + D < 0.", {"max_seconds": 0.01}, "seconds"),
        ("p(2). p(X * X) :- p(X).", {}, "digits"),
        ("p(1.5). p(X * X + 1e-30) :- p(X).", {}, "digits"),
        ("p(9 ** 9 ** 9).", {}, "digits"),
        ("p(a). p(concat(X, X)) :- p(X).", {}, "characters"),
        # Few rows, but memory grows with their square.
        ("p(a). p(concat(X, a)) :- p(X), length(X) < 5000.", {"max_rows": 50_000}, "rows"),
    ],
)
def test_runaway(rules, options, words):
    model = Program(rules, **options).solve({"n": range(300)})
    for _ in range(2):  # the first failure must not leave a shortened answer behind
        with pytest.raises(BudgetExceeded, match=words):
            len(model["p"])


def test_a_budget_can_be_raised_for_a_model_or_a_query():
    program = Program("p(0). p(X + 1) :- p(X), X < 4999.", max_rows=100)
    model = program.solve()
    with pytest.raises(BudgetExceeded):
        model.query("p(X)")
    assert len(model.query("p(X)", max_rows=math.inf)) == 5000
    assert len(program.solve(max_rows=100_000)["p"]) == 5000
