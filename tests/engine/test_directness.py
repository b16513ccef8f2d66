"""Alternatives, lists, texts, grouping, sorting and helpers, each on every engine."""

import pytest

from fabulog import BadArgument, BudgetExceeded, FunctionError, Program, RuleError
from support.paths import forced

FACTS = """
    n(1). n(2). n(3). n(4).
    score(red, ada, 9). score(red, bo, 7). score(red, cy, 7).
    score(blue, di, 8). score(blue, ed, 2).
    team(red). team(blue). team(green).
"""
ANSWERS = [
    ("", "n(X), (X < 2 ; X > 3)", [(1,), (4,)]),
    ("", "n(X), X < 2 ; X = 9", [(1,), (9,)]),
    ("", "n(X), not (X = 1 ; X = 3)", [(2,), (4,)]),
    ("", "n(X), not (X > 1, X < 4), (X + 1) * 2 > 0", [(1,), (4,)]),
    ("", "N = count { score(red, _, _) ; score(blue, _, _) }", [(5,)]),
    ("", "N = count { n(X) ; X = 4 ; X = 5 }", [(5,)]),
    ("", "team(T), (N = count { score(T, _, _) } ; N = -1), N < 1, T = green",
     [("green", -1), ("green", 0)]),
    ("p(X, Y) :- n(X), Y = X + 1 ; p(X, Z), n(Z), Y = Z + 1.", "p(3, Y)", [(4,), (5,)]),
    ("", "[A, [B, 3] | Rest] = [1, [2, 3], x, y]", [(1, 2, ["x", "y"])]),
    ("", "[A, B] = [1, 2, 3]", []),
    ("", "[A, A] = each([[1, 2], [3, 3], 4])", [(3,)]),
    ("p([1, 2]). p([3]).", "p([X | _])", [(1,), (3,)]),
    ("size([], 0). size([_ | T], N + 1) :- size(T, N).", "size([a, b, c], N)", [(3,)]),
    ("", "L = append([1], [2 | [3]])", [([1, 2, 3],)]),
    ("", "X = range(3) ; X = range(9, 5, -2) ; X = range(0.1, 0.4, 0.2)",
     [(0,), (0.1,), (0.3,), (1,), (2,), (7,), (9,)]),
    ("", "X = range(3, 1) ; X = range(1, 3, 0) ; X = range(a)", []),
    ("", 'A = substring("Holmes", 1, 3), B = substring("Holmes", -2)', [("olm", "es")]),
    ("", 'A = split("a, b", ", "), B = split(" a  b "), C = split("ab", "")', [(["a", "b"],) * 3]),
    ("", 'X = replace("a-b-c", "-", "")', [("abc",)]),
    ("", 'X = number(each([" 4.50", "1e3", "-2", "x", "nan", "1_0", "", 7]))',
     [(-2,), (4.5,), (7,), (1000,)]),
    ("", r'X = each(["Иван", "a b", 3]), matches(X, "^\\w+$")', [("Иван",)]),
    ("", "N = sum(S) { score(T, _, S) }, is_text(T)", [(10, "blue"), (23, "red")]),
    ("p(T, N) :- N = count { score(T, _, _) }.", "p(green, N)", []),
    ("p(T, B, N) :- B = max(S) { score(T, _, S) }, N = count { score(T, _, B - 2) }.",
     "p(T, B, N)", [("blue", 8, 0), ("red", 9, 2)]),
    ("", "T = last(G, N) { N = count { score(G, _, _) } }", [("red",)]),
    ("few(T) :- count { score(T, _, _) } < 3. p(T) :- team(T), few(T).", "p(T)",
     [("blue",), ("green",)]),
    ("", "R = rank(W, desc(S)) { score(red, W, S) }", [(1, "ada", 9), (2, "bo", 7), (2, "cy", 7)]),
    ("p(T, W) :- 1 = rank(W, S) { score(T, W, S) }.", "p(T, W)",
     [("blue", "ed"), ("red", "bo"), ("red", "cy")]),
    ("", "W = top(3, W, S) { score(_, W, S) }", [("ada",), ("bo",), ("di",)]),
    ("p(W, S) :- W = top(1, P, asc(S)) { score(_, P, S) }.", "p(W, S)", [("ed", 2)]),
    ("", "Sum = running_sum(S, W) { score(red, W, S) }",
     [(9, 9, "ada"), (16, 7, "bo"), (23, 7, "cy")]),
    ("", "L = list(S, desc(W)) { score(_, W, S) }", [([2, 8, 7, 7, 9],)]),
    ("", "L = list(S, W) { score(green, W, S) }", [([],)]),
    ("lt(A, B) :- A < B.", "n(X), lt(X, 3)", [(1,), (2,)]),
    ("lt(A, B) :- A < B. mid(X) :- lt(1, X), lt(X, 4).", "n(X), not mid(X)", [(1,), (4,)]),
    ("alike(X, X).", "alike(A, 1), alike(2, B)", [(1, 2)]),
    ("odd(X) :- not n(X * 2). p(X) :- odd(X), n(X).", "p(X)", [(3,), (4,)]),
    ("", "score(_, W, S) order by S desc, W desc limit 4",
     [("ada", 9), ("di", 8), ("cy", 7), ("bo", 7)]),
    ("order(limit). limit(desc).", "order(X), limit(Y) limit 1.", [("limit", "desc")]),
    ("range(1, 2). matches(a, b). number(x).", "range(A, _), matches(B, _), number(C)",
     [(1, "a", "x")]),
]  # fmt: skip


@pytest.mark.parametrize("way", ["python", "columns", "pydatalog"])
@pytest.mark.parametrize(("rules", "query", "rows"), ANSWERS)
def test_answers_and_their_proofs(rules, query, rows, way):
    engine = "pydatalog" if way == "pydatalog" else "compiled"
    with forced("automatic" if way == "pydatalog" else way):
        model = Program(FACTS + rules, engine=engine).solve()
        assert model.query(query).rows == rows
        assert model.why_not(query).holds == bool(rows)


@pytest.mark.parametrize(
    ("rules", "marked", "words"),
    [
        ("p(X) :- n(1), (n(X) ; team(red)).", "team(red)", "this alternative gives `X` no value"),
        ("p(X) :- n(X) ; n(1), n(2).", "n(1), n(2)", "this alternative gives `X` no value"),
        ("p(X) :- n(X), (X > Y ; X = 1).", "Y", "`Y` is compared"),
        ("p(X) :- n(X), not (p(X) ; X = 1).", "not (p(X) ; X = 1)", "p -> not p"),
        ("lt(A, B) :- A < B.\np(X) :- n(X), lt(X, _).", "B", ":7:15: this call gives it none"),
        ("lonely(X) :- not team(X).", "X", "outside this negation"),
        ("p(T) :- count { score(T, _, _) } < 3.", "T", "would pass"),
        ("p(W, S) :- W = last(P, S) { score(_, P, S) }.", "S", "outside this aggregate"),
        ("p(desc(X)) :- n(X).", "desc(X)", "marks a key"),
        ("p(R) :- R = rank(S) { n(S) }.", "rank(S) { n(S) }", "rank(Who, desc(S))"),
        ('p(T) :- team(T), matches(T, "(a").', '"(a"', "unclosed group"),
        ("p(X) :- n(X), X in [1].", "in", "each([1, 2])"),
        ("p(X) :- [X].", "[X]", "a value, not a goal"),
    ],
)
def test_mistakes_are_placed(rules, marked, words):
    with pytest.raises(RuleError) as raised:
        Program(FACTS + rules).solve()
    assert raised.value.problems[0].span.text == marked
    assert words in str(raised.value)


def test_a_helper_cannot_be_listed_or_left_unbound():
    model = Program("lt(A, B) :- A < B.").solve()
    assert (1, 2) in model["lt"]
    for attempt in (lambda: len(model["lt"]), lambda: model.query("lt(1, X)")):
        with pytest.raises(RuleError, match="only test"):
            attempt()


def test_a_proof_shows_the_alternative_that_held_and_why_not_shows_all():
    model = Program("n(4). n(2). p(X) :- n(X), (X < 2 ; X > 3).").solve()
    assert [step.goal for step in model.why("p(4)").children] == ["n(4)", "4 > 3"]
    goals = [step.goal for step in model.why_not("p(2)").steps()]
    assert goals == ["p(2)", "(2 < 2 ; 2 > 3)", "2 < 2", "2 > 3"]


def test_many_alternatives_are_not_multiplied_out():
    goals = ", ".join(f"(X = {n} ; X != {n})" for n in range(100))
    assert Program(f"p(X) :- X = 1, {goals}.").solve().query("p(X)").rows == [(1,)]


def test_a_pattern_that_would_backtrack_for_ever_ends():
    model = Program('p(T) :- t(T), matches(T, "^(a+)+$").').solve({"t": ["a" * 50_000 + "!", "aa"]})
    assert set(model["p"]) == {("aa",)}
    with pytest.raises(FunctionError, match="not a regular expression"):
        model.query("t(T), matches(T, P)", {"P": "(?=a)"})
    assert "backspace" in str(Program('p(T) :- t(T), matches(T, "\\ba").').warnings[0])


@pytest.mark.parametrize(
    "rules",
    [
        "p(X) :- X = range(10 ** 12).",
        "p([]). p([1 | L]) :- p(L).",
        "p(1). p([X, X]) :- p(X).",
        "p(aa). p(replace(T, a, T)) :- p(T).",
    ],
)
def test_growth_is_stopped(rules):
    with pytest.raises(BudgetExceeded):
        len(Program(rules, max_rows=100_000).solve()["p"])


def test_a_users_function_of_the_same_name_wins():
    own = {"split": lambda text: "mine", "desc": lambda n: n % 3, "matches": lambda a, b: True}
    model = Program(FACTS, functions=own).solve()
    query = 'X = split(a), matches(1, "("), L = list(N, desc(N)) { n(N) }'
    assert model.query(query).rows == [("mine", [3, 1, 4, 2])]


def test_order_and_limit_as_arguments():
    model = Program(FACTS).solve()
    for order in ("-S, W", ["S desc", "W"]):
        assert model.query("score(_, W, S)", order_by=order, limit=2).rows == [
            ("ada", 9),
            ("di", 8),
        ]
    assert model.query("n(X)", limit=0).rows == []
    for bad, words in (({"order_by": "Y"}, "no column `Y`"), ({"limit": -1}, "whole number")):
        with pytest.raises(BadArgument, match=words):
            model.query("n(X)", **bad)
