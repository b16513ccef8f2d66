"""Rules in pyDatalog's syntax must mean what they mean to pyDatalog."""

import subprocess
import sys

import pytest
from pyDatalog import pyDatalog

from fabulog import BadArgument, BudgetExceeded, Program, RuleError, World

STAFF = """
    +works('ann', 'lab', 30); +works('bob', 'lab', 30); +works('cy', 'lab', 45)
    +works('di', 'shop', 10); +skill('ann', 'c'); +skill('ann', 'go'); +skill('bob', 'c')
    +boss('ann', 'cy'); +boss('bob', 'ann')
"""
# Rules, a question for pyDatalog, and the same question for fabulog.
AGREED = [
    ("p(A, B) <= works(A, D, X) & works(B, D, Y) & (A != B) & (X <= Y)", "p(A, B)"),
    ("p(A, B) <= boss(A, B)\np(A, C) <= boss(A, B) & p(B, C)", "p(A, B)"),
    ("p(A) <= works(A, D, N) & ~boss(A, B)", "p(A)"),
    ("p(A) <= works(A, D, N) & ~(boss(A, B) & skill(B, 'go'))", "p(A)"),
    ("p(A) <= works(A, D, N) & ~(N > 20)", "p(A)"),
    ("p(A, M) <= works(A, lab, N) & (M == -N * 2 + N // 7 - N % 4 + 2 ** 3)", "p(A, M)"),
    ("p(M) <= works(A, D, N) & (M == A + '@' + D)", "p(M)"),
    ("p(M) <= works(A, D, N) & (M == A + D)", "p(M)"),
    ("p(A) <= works(A, D, N) & D.in_(['shop', 'yard'])", "p(A)"),
    ("p(A) <= works(A, D, N) & (N not in (10, 45))", "p(A)"),
    ("p(X) <= X.in_(range_(3))", "p(X)"),
    ("p(Y) <= (X == (4, 5, 6)) & (Y == X[-1])", "p(Y)"),
    ("p(A, [B]) <= boss(A, B)\np(A, P) <= p(A, Q) & boss(Q[-1], C) & (P == Q + [C])", "p(A, P)"),
    ("p(A, (D, N)) <= works(A, D, N)", "p(A, X)"),
    ("(f[A] == N) <= works(A, D, N)\np(A) <= boss(A, B) & (f[A] + 5 < f[B])", "p(A)"),
    ("f['a'] = 1\nf['b'] = 2\nf['a'] = 3\n+(f['c'] == 4)", "f[K] == V"),
    ("f[N] = N * f[N - 1]\nf[1] = 1\np(X) <= (X == f[6])", "p(X)"),
    ("f[N] = f[N - 1] + f[N - 2]\nf[0] = 0\nf[1] = 1\np(X) <= (f[12] == X)", "p(X)"),
    (
        "(f[N] == 'low') <= (0 <= N)\n(f[N] == 'high') <= (40 <= N)\n"
        "p(A, R) <= works(A, D, N) & (f[N] == R)",
        "p(A, R)",
    ),
    ("(f[D] == len_(A)) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == len_(N)) <= works(A, D, N)", "f[K] == V"),
    ("(f['all'] == len_(A)) <= skill(A, S)", "f[K] == V"),
    ("(f[D] == len_(S)) <= works(A, D, N) & skill(A, S)", "f[K] == V"),
    ("(f[D] == sum_(N, for_each=A)) <= works(A, D, N) & skill(A, S)", "f[K] == V"),
    ("(f[D] == sum_(N, for_each=(A, S))) <= works(A, D, N) & skill(A, S)", "f[K] == V"),
    ("(f[D] == sum_(N, for_each=D)) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == mean_(N, for_each=A)) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == min_(N, order_by=N)) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == max_(A, order_by=N)) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == min_(N, order_by=(D, -A))) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == concat_(A, order_by=(-N, A), sep=', ')) <= works(A, D, N)", "f[K] == V"),
    ("(f[D] == tuple_(N, order_by=-A)) <= works(A, D, N)", "f[K] == V"),
]


@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
@pytest.mark.parametrize(("rules", "question"), AGREED)
def test_it_agrees_with_pydatalog(rules, question, engine):
    text = STAFF.replace("    ", "") + rules
    pyDatalog.clear()
    pyDatalog.load(text)
    expected = sorted(pyDatalog.ask(question).answers)
    model = Program(text, syntax="pydatalog", engine=engine).solve()
    assert model.query(question.replace("f[K] == V", "f(K, V)")).rows == expected


def test_set_up_is_ignored_and_nothing_is_executed(tmp_path):
    text = '''"""Notes."""
from pyDatalog import pyDatalog
import no_such_module
pyDatalog.clear()
pyDatalog.create_terms('X, p, q')
p(X) <= q(X)
'''
    (tmp_path / "rules.py").write_text(text)
    assert set(Program(tmp_path / "rules.py").solve({"q": [1]})["p"]) == {(1,)}
    mark = tmp_path / "ran"
    for attempt in ("open({!r}, 'w')", "p(X) <= (X == open({!r}, 'w'))", "+p(open({!r}, 'w').x)"):
        with pytest.raises(RuleError):
            Program(attempt.format(str(mark)), syntax="pydatalog")
    assert not mark.exists()


@pytest.mark.parametrize(
    ("text", "kind", "marked", "words"),
    [
        ("p(X) <= q(X) & X > 1", "syntax", "p(X) <= q(X) & X > 1", "brackets"),
        ("p(X) <= q(X) | r(X)", "syntax", "q(X) | r(X)", "a rule for each"),
        ("p(X) <= (q(X) and r(X))", "syntax", "q(X) and r(X)", "`&`"),
        ("q('a')", "syntax", "q('a')", "+q('a')"),
        ("def f(x):\n  return x", "syntax", "def f(x):", "functions="),
        ("class A(pyDatalog.Mixin): pass", "syntax", "class A(pyDatalog.Mixin): pass", "`class`"),
        ("for n in range(3):\n  +q(n)", "syntax", "for n in range(3):", "`for` loop"),
        ("size = 8", "syntax", "size = 8", "size[None]"),
        ("assert p(X) == []", "syntax", "assert p(X) == []", "`assert`"),
        ("p(Y) <= q(X) & (Y == X.name)", "syntax", "X.name", "an attribute"),
        ("load('''\n  p(X) <= q(X) | r(X)''')", "syntax", "q(X) | r(X)", "a rule for each"),
        ("+f[1] == 2", "syntax", "+f[1] == 2", "brackets"),
        ("A.p(X) <= q(X)", "syntax", "A.p", "no dot"),
        ("+q('é𝄞'); p(Y) <= q(X) & (Y == (lambda x: x))", "syntax", "lambda x: x", "functions="),
        ("(f[X] == sum_(Y)) <= q(X, Y)", "syntax", "sum_(Y)", "for_each"),
        ("(f[X] == rank_(Y)) <= q(X, Y)", "syntax", "rank_(Y)", "order_by"),
        ("\n  # é\r\n  +q(1)\r\n  p(X, Y) <= q(X)", "unsafe_variable", "Y", "`Y`"),
        ("p(1) <= (X > 1)", "unsafe_variable", "X", "`X`"),
        ("p(X) <= q(X) & ~p(X)", "cyclic_negation", "~p(X)", "p -> not p"),
        ("  +q(1)\n  p(X) <= q(X", "syntax", "(", ":2:12"),
        ("p(X) :- q(X).", "syntax", "p", "leave syntax"),
    ],
)
def test_errors_point_at_the_text(text, kind, marked, words):
    with pytest.raises(RuleError) as raised:
        Program(text, syntax="pydatalog")
    assert (raised.value.kind, raised.value.problems[0].span.text) == (kind, marked)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    "text", ["+p(" + "1+" * 50_000 + "1)", "+p(" + "-" * 200 + "1)", "+p(1)\0", "+p('\ud800')"],
    ids=range(4),
)  # fmt: skip
def test_monstrous_text_is_refused(text):
    with pytest.raises(RuleError):
        Program(text, syntax="pydatalog")


def test_a_runaway_tuple_is_stopped():
    model = Program("+p(1)\np((X,)) <= p(X)", syntax="pydatalog").solve()
    with pytest.raises(BudgetExceeded):
        len(model["p"])


def test_rewrites_cause_no_warnings():
    text = "(n[D] == len_(A)) <= p(A, D)\nf[N] = N * f[N - 1]\nf[1] = 1"
    assert Program(text, syntax="pydatalog").warnings == []


def test_an_unknown_syntax_names_the_choices():
    for attempt in (Program, World().add_rules):
        with pytest.raises(BadArgument, match="datalog, pydatalog"):
            attempt("", syntax="prolog")


def test_world_rules_are_saved_dumped_and_follow_merges(tmp_path):
    rules = """
        near(A, B) <= state(A, 'in', P) & state(B, 'location', P) & (A != B)
        early(A) <= state(A, 'in', P, as_of=1) & P.in_(['place:lobby', 'place:roof'])
    """
    with World(tmp_path / "w.world") as world:
        world.add_rules(rules, syntax="pydatalog", save=True)
        for at, who in enumerate(["person:ada", "person:bo"], 1):
            world.ingest_structured(
                {"entity": who, "attribute": "in", "value": "place:hall"}, at=at
            )
        merge = {"entity": "place:lobby", "attribute": "same_as", "value": "place:hall"}
        world.ingest_structured(merge)
    with World(tmp_path / "w.world") as world, World() as copy:
        copy.restore(world.dump())
        for each in (world, copy):
            assert each.query("early(A), near(A, B)").rows == [("person:ada", "person:bo")]


def test_the_command_line_takes_it(tmp_path):
    (tmp_path / "rules.txt").write_text("+q(41)\np(X + 1) <= q(X)")
    command = [sys.executable, "-m", "fabulog", "run", "rules.txt", "--syntax", "pydatalog"]
    assert "42" in subprocess.check_output(command, cwd=tmp_path, text=True).split()
