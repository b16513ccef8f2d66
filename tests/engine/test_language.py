"""What rules mean: syntax, values, arithmetic, functions and aggregates."""

import json
from decimal import Decimal

import pytest

from fabulog import Program

LONG = "0.10000000000000000001"


def ask(rules, goals, facts=None, **options):
    return Program(rules, **options).solve(facts).query(goals).rows


def same(found, expected):
    """Stricter than `==`, for which 1, 1.0 and True are alike."""
    assert repr(found) == repr(expected)


@pytest.mark.parametrize(
    ("rules", "goals", "rows"),
    [
        ('p(hall). p("hall"). p("the hall").', "p(X)", [("hall",), ("the hall",)]),
        ("p(place:hall).", 'p("place:hall")', [()]),
        ("p(knows:a:b/knows:a:c).", "p(X)", [("knows:a:b/knows:a:c",)]),
        ("p(in, in). in(1).", "p(in, X), in(Y)", [("in", 1)]),
        ("p(1, 2).", "p(_, _)", [()]),
        ("p(1, 2).", "p(X, X)", []),
        ("p(1, 2).", "?- p(_Hidden, Shown).", [(2,)]),
        ("p(1). q(Élan, Ω, Я) :- p(Élan), p(Ω), p(Я).", "q(A, B, C)", [(1, 1, 1)]),
        ("人(太郎). é(élan). नाम(किताब).", "人(X), é(Y), नाम(Z)", [("太郎", "élan", "किताब")]),
        ('p("2024-01-02").', 'p(D), D < "2024-02-01"', [("2024-01-02",)]),
        ("model(mode). mod(modern).", "model(X), mod(Y), Z = 7 mod(4)", [("mode", "modern", 3)]),
        ("nothing(note). not_a(not:b).", "nothing(X), not_a(Y)", [("note", "not:b")]),
        ("count(1). sum(2). min(3).", "count(A), sum(B), C = min(X) { min(X) }", [(1, 2, 3)]),
        ("p(count, avg).", "p(X, Y)", [("count", "avg")]),
        ('p("50% \\"off\\"\\n"). % p(2).', "p(X)", [('50% "off"\n',)]),
        ("p(1).q(2).r:-p(1).", "r, r(), q(X)", [(2,)]),
        ('p(1). p(1.0). p("1"). p(true).', "p(X)", [(1,), ("1",), (True,)]),
        ('p(1). p("a"). p(true).', "p(X), X > 0", [(1,)]),
        ("p(true). p(false).", "p(X), p(Y), X < Y", []),
        ("p(1). p(2). q(X * 10) :- p(X), p(X + 1).", "q(X)", [(10,)]),
        ("p(1). q(Z) :- Z = Y + 1, Y = X + 1, p(X).", "q(X)", [(3,)]),
        ("p(1). p(2). e(1, 5).", "not e(X, _), p(X)", [(2,)]),
        ("p(1). p(a).", "p(X), not X > 0", [("a",)]),
        ("p(1). p(2). e(1, 2). e(2, 3).", "p(X), not { e(X, Y), p(Y) }", [(2,)]),
        ("p(1). p(2). e(1, 2). e(2, 3).", "p(X), not { e(X, Y), not p(Y) }", [(1,)]),
        (".decl p(a).", "N = count { p(_) }, not p(1)", [(0,)]),
        (".decl twice(+n, m). twice(N, N * 2).", "twice(4, X), twice(X, Y)", [(8, 16)]),
        (".decl f(+n, f). f(0, 1). f(N, N * F) :- N > 0, f(N - 1, F).", "f(5, F)", [(120,)]),
        ("n(0). n(X + 1) :- n(X), X < 5.", "n(5), not n(6), not n(-1)", [()]),
        ("n(0). n(X) :- n(Y), X = Y + 1, Y = X - 1, X < 3.", "n(2), not n(-1)", [()]),
        ("p(ab). p(b).", 'p(X), starts_with(X, "a")', [("ab",)]),
        ("p(ab). p(b).", 'p(X), not starts_with(X, "a")', [("b",)]),
        (f"p({LONG}). p(0.1). p(0.2).", "p(X)", [(0.1,), (Decimal(LONG),), (0.2,)]),
        ("", f"0.1 < {LONG}, {LONG} >= 0.1, -{LONG} < -0.1, X = min(0.1, {LONG})", [(0.1,)]),
        ("", f"0.1 != {Decimal.from_float(0.1)}", [()]),
    ],
)
def test_meaning(rules, goals, rows):
    same(ask(rules, goals), rows)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3 - 4", 3),
        ("10-2-3", 5),
        ("-2 ** 2", -4),
        ("2 ** 3 ** 2", 512),
        ("2 ** -1", 0.5),
        ("2 ** 100 + 1", 2**100 + 1),
        ("0.1 + 0.2", 0.3),
        ("19.99 * 3", 59.97),
        ("1.1 ** 2", 1.21),
        ("0.5 + 0.5", 1),
        ("1e3", 1000),
        ("0.1 + 1e-20", Decimal(LONG)),
        ("6 / 3", 2),
        ("7 / 2", 3.5),
        ("1 / 3", 1 / 3),
        ("(10 ** 40 + 1) / 2", Decimal("5" + "0" * 39 + ".5")),
        ("-7 // 2", -4),
        ("-7 mod 3", 2),
        ("-7.5 // 2", -4),
        ("0.3 mod 0.1", 0),
        ("abs(-2.5)", 2.5),
        ("ln(1)", 0),
        ("exp(0)", 1),
        ("sqrt(2.25)", 1.5),
        ("floor(-1.5)", -2),
        ("ceil(1.5)", 2),
        ("round(2.5)", 3),
        ("round(2.675, 2)", 2.68),
        ("min(3, 1.5, 2)", 1.5),
        ("max(a, b)", "b"),
        ('concat(a, 1, " ", true, 0.5)', "a1 true0.5"),
        ('lower("ÉA")', "éa"),
        ("upper(a)", "A"),
        ("ends_with(ab, a)", False),
        ("has_text(abc, b)", True),
        ('text_before(a:b:c, ":")', "a"),
        ('text_after(a:b:c, ":")', "b:c"),
        ("length(abc)", 3),
        ("is_number(true)", False),
        ('is_text("1")', True),
    ],
)
def test_expression(expression, value):
    same(ask("", f"X = {expression}"), [(value,)])


@pytest.mark.parametrize(
    "expression",
    [
        *("1 / 0", "1 // 0", "1 mod 0", "1.5 // 0", "1.5 mod 0", "0 ** -1", "(-8) ** 0.5"),
        *("a + b", "a * 2", "-a", "true + 1", '"%s" mod 1', "ln(0)", "sqrt(-1)", "exp(1000)"),
        *("abs(a)", "min(1, a)", "lower(1)", "length(1)", "round(1, 0.5)", "text_after(a, b)"),
    ],
)
def test_expression_that_matches_nothing(expression):
    assert ask("", f"X = {expression}") == []


def test_lists_and_objects():
    facts = {"p": [([3, 1],), ({"k": [True]},)]}
    same(ask("", "p(_L), is_list(_L), X = each(_L), N = length(_L)", facts), [(1, 2), (3, 2)])
    same(ask("", "p(_O), is_object(_O), X = get(get(_O, k), 0)", facts), [(True,)])
    same(ask("", "S = sum(each(L)) { p(L) }", facts), [(4,)])


STOCK = """
has(ada, gem, 0.1). has(ada, key, 0.1). has(ada, map, 0.4). has(bo, pin, 2). has(bo, ink, unknown).
who(ada). who(bo). who(cy).
e(a, c). e(a, b). e(b, d). e(c, d). e(d, a). e(x, a).
"""


@pytest.mark.parametrize(
    ("goals", "rows"),
    [
        ("who(P), N = count { has(P, _, _) }", [("ada", 3), ("bo", 2), ("cy", 0)]),
        ("who(P), N = sum(W) { has(P, _, W) }", [("ada", 0.6), ("bo", 2), ("cy", 0)]),
        ("who(P), N = avg(W) { has(P, _, W) }", [("ada", 0.2), ("bo", 2)]),
        ("who(P), N = min(W) { has(P, _, W) }", [("ada", 0.1), ("bo", 2)]),
        ("who(P), N = max(T) { has(P, T, _) }", [("ada", "map"), ("bo", "pin")]),
        ("N = sum(W * 10) { has(ada, _, W) }", [(6,)]),
        ("who(P), count { has(P, _, _) } > 2", [("ada",)]),
        ("N = count { who(X) } + count { e(X, _) }", [(9,)]),
        ("N = max(C) { who(P), C = count { has(P, _, _) } }", [(3,)]),
        ("L = list(W) { has(_, _, W) }", [([0.1, 0.4, 2, "unknown"],)]),
        ("L = list(W) { has(cy, _, W) }", [([],)]),
        ("X = first(T, W) { has(ada, T, W) }", [("gem",)]),
        ("X = last(T, W) { has(ada, T, W) }", [("map",)]),
        ("X = last(T, W) { has(bo, T, W) }", [("ink",)]),
        ("X = first(T, W) { has(cy, T, W) }", []),
        ("X = highest(T, -W) { has(ada, T, W) }", [("gem",), ("key",)]),
        ("X = highest(T, W, P) { has(P, T, W) }", [("map",), ("pin",)]),
        ("X = highest(T, W) { has(bo, T, W), T = ink }", []),
        ("R = shortest(a, d, X, Y) { e(X, Y) }", [(["a", "b", "d"],)]),
        ("R = shortest(a, d, X, Y) { e(X, Y), Y != b }", [(["a", "c", "d"],)]),
        ("R = shortest(a, a, X, Y) { e(X, Y) }", [(["a"],)]),
        ("R = shortest(a, x, X, Y) { e(X, Y) }", []),
        ("R = shortest(S, d, X, Y) { e(X, Y) }, e(a, S)", [(["b", "d"], "b"), (["c", "d"], "c")]),
    ],
)
def test_aggregate(goals, rows):
    same(ask(STOCK, goals), rows)


@pytest.mark.parametrize("length", range(6, 13))
@pytest.mark.parametrize("wrap", ["not {{ {} }}", "count {{ {} }} = 0"])
def test_long_bodies_nested_as_deep_as_allowed(wrap, length):
    """Python limits how deep generated loops may nest."""
    body = "1 < 2"
    for level in "ABCDE":
        chain = [f"e({level}{i}, {level}{i + 1})" for i in range(length)]
        link = [f"{level}{length} = {chr(ord(level) - 1)}0"] if level != "A" else []
        inner = body if level == "A" else wrap.format(body)
        body = ", ".join([*chain, *link, inner, f"{level}0 < {level}{length} + 1"])
    rules = f"e(1, 1). p(0). p(E0) :- p(_), {body}."
    assert ask(rules, "p(X)") == [(0,), (1,)]


def test_own_functions_take_and_give_python_values():
    functions = {"pair": lambda a, b=0: [a, b], "odd": lambda n: n % 2 == 1, "never": lambda: None}
    same(ask("", "X = pair(true), odd(3), not odd(2)", functions=functions), [([True, 0],)])
    same(ask("", f"X = kind({LONG})", functions={"kind": lambda n: type(n) is Decimal}), [(True,)])
    assert ask("", "X = never()", functions=functions) == []


def test_own_function_as_a_goal_with_several_arities():
    rules = "p :- rising(1, 2), rising(1, 2, 3)."
    assert ask(rules, "p", functions={"rising": lambda *ns: list(ns) == sorted(ns)}) == [()]


@pytest.mark.parametrize("text", ['"); raise SystemExit #', "{0} {} %s", "a\nb\\", "'''", "s"])
def test_text_stays_data(text):
    quoted = json.dumps(text)
    rules = f"out({quoted}). def(S, {quoted}) :- out(S), import(S), 1 = count {{ out({quoted}) }}."
    assert ask(rules, "def(None, True)", {"import": [text]}) == [(text, text)]
