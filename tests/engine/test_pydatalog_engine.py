"""The second engine. tests/test_cases.py and the random programs check its answers at large."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyDatalog import Logic, pyDatalog, pyEngine

from fabulog import BadArgument, BudgetExceeded, Program, World

CLOSURE = "p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z). end(X) :- p(_, X), not e(X, _)."
GEM = {"entity": "obj:gem", "attribute": "in", "value": "place:hall"}


def test_pydatalog_joins_and_negates_even_the_standard_rules(monkeypatch, caplog):
    world = World(engine="pydatalog")
    world.ingest_structured(GEM)
    monkeypatch.setattr(pyEngine, "Logging", True)
    caplog.set_level("DEBUG", pyEngine.__name__)
    model = Program(CLOSURE, engine="pydatalog").solve({"e": [(1, 2), (2, 3)]})
    for ask, answer in [
        (lambda: set(model["end"]), {(3,)}),
        (lambda: world.locate("obj:gem"), ["place:hall"]),
    ]:
        caplog.clear()
        assert ask() == answer
        assert "will use clause" in caplog.text and "will search negation" in caplog.text
    caplog.clear()
    assert len(Program(CLOSURE).solve({"e": [(1, 2)]})["end"]) == 1 and not caplog.text


def test_it_is_imported_on_first_use():
    code = (
        "import sys, fabulog; fabulog.World().query('frame(F)'); print('pyDatalog' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_an_unknown_engine_names_the_choices_and_makes_no_file(tmp_path):
    for attempt in (lambda **k: Program("", **k), lambda **k: World(tmp_path / "w.world", **k)):
        with pytest.raises(BadArgument, match="compiled, pydatalog"):
            attempt(engine="souffle")
    assert not list(tmp_path.iterdir())


def test_a_users_own_clauses_are_left_alone_and_can_be_asked_from_a_rule():
    pyDatalog.clear()
    pyDatalog.load("+e(7, 8)\np(X) <= e(X, Y)")
    logic, names = Logic(True), set(Logic(True).Db)
    functions = {"theirs": lambda: pyDatalog.ask("p(X)").answers[0][0]}
    program = Program(CLOSURE + " q(theirs()).", engine="pydatalog", functions=functions)
    model = program.solve({"e": [(1, 2)]})
    assert (set(model["p"]), set(model["q"])) == ({(1, 2)}, {(7,)})
    assert Logic(True) is logic and set(logic.Db) == names
    assert pyDatalog.ask("p(X)") == {(7,)}


def test_threads_share_a_program():
    program = Program(CLOSURE, engine="pydatalog")

    def size(n):
        return len(program.solve({"e": [(i, i + 1) for i in range(n)]})["p"])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(size, range(20, 28))) == [n * (n + 1) // 2 for n in range(20, 28)]


@pytest.mark.parametrize(
    ("rules", "limit"),
    [
        ("p(0). p(N + 1) :- p(N).", {"max_rows": 200}),
        ("p(0). p(N + 1) :- p(N).", {"max_seconds": 0.05}),
        ("p(A, B, C, D) :- n(A), n(B), n(C), n(D).", {"max_rows": 200}),
        ("p(A) :- n(A), n(B), n(C), n(D), A + B + C + D < 0.", {"max_seconds": 0.05}),
    ],
)
def test_budgets_apply(rules, limit):
    model = Program(rules, engine="pydatalog", **limit).solve({"n": range(300)})
    with pytest.raises(BudgetExceeded):
        len(model["p"])
    assert model.query("n(7)").rows == [()]
