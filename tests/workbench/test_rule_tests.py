import json
from pathlib import Path

import pytest

from fabulog import FunctionError, World
from support.commands import fabulog, write

EXAMPLES = Path(__file__).parents[2] / "examples"
PATHS = "path(X, Y) :- edge(X, Y).\npath(X, Z) :- edge(X, Y), path(Y, Z).\n"


def test_the_examples_pass():
    done = fabulog("test", EXAMPLES)
    assert (done.status, done.err) == (0, "")


@pytest.mark.parametrize(
    ("check", "passes"),
    [
        ("path(a, c)", True),
        ("path(c, _)", False),
        ("path(a, X)", True),
        ("not path(c, X)", True),
        ("not path(a, X)", False),
        ("not { path(a, X), edge(X, a) }", True),
        ("not path(c, a), path(c, b)", False),
        ("path(a, X) => c; b", True),
        ("path(a, X) => b", False),
        ("path(a, X) => b; c; d", False),
        ("path(c, X) =>", True),
        ("path(a, X) =>", False),
        ("edge(X, Y) =>\n a,\n  b % first; row\n b, c", True),
        ("X = 1 => 1.0", True),
        ("X = 1 => true", False),
        ('X = 1 => "1"', False),
        ("X = 0.1 + 0.2, Y = -2 => 0.3, -2", True),
        ('X = "a. ?- b => c; %" => "a. ?- b => c; %"', True),
        ('L = list(X) { path(a, X) } => ["b", "c"]', True),
        ('L = list(X) { path(a, X) } => ["b"]', False),
    ],
)
def test_a_check(check, passes):
    write({"p.dl": PATHS, "p.test.dl": f"edge(a, b). edge(b, c).\n?- {check}.\n"})
    done = fabulog("test", "p.dl")
    assert (done.status, done.err) == (0 if passes else 1, "")
    assert "cannot be explained" not in done.out


def test_a_failure_has_a_diff_a_why_not_and_a_why():
    write({"p.dl": PATHS, "p.test.dl": 'edge(a, "B b").\n.test "t".\n?- path(a, X) => z.'})
    out = fabulog("test", "p.dl", "p.test.dl", ".").out
    diff, why_not, why = out.split("\n\n")[:3]
    assert diff == 'FAILED p.test.dl:3 t\n  ?- path(a, X)\n  - missing  z\n  + extra    "B b"'
    assert "edge(a, z)" in why_not
    assert "p.dl:1" in why
    assert 'edge(a, "B b")' in why
    assert out.endswith("0 passed, 1 failed\n")
    (check,) = json.loads(fabulog("test", "p.dl", "--json").out)["checks"]
    assert [each["row"] for each in check["missing"] + check["extra"]] == ["z", '"B b"']


def test_each_test_has_its_own_facts_and_perspective():
    with World("w.world") as world:
        world.ingest_structured({"entity": "obj:key", "attribute": "in", "value": "place:hall"})
    tests = """
        .world "../w.world".
        .add obj:key in place:den at=5.
        ?- inside(obj:key, P) => place:den.
        .test "earlier" as_of=2.
        small(obj:key).
        .add obj:clef same_as obj:key.
        ?- inside(X, place:hall), small(X) => obj:clef.
        .test "believed" frame=knows:person:ada.
        .decl small(thing).
        .add obj:key in place:loft frame=knows:person:ada.
        ?- inside(obj:key, P) => place:loft.
        ?- not small(_).
        ?- not same(obj:clef, obj:key).
    """
    write({"t/w.test.dl": tests})
    assert fabulog("test", "t") == (0, "5 passed, 0 failed\n", "")
    with World("w.world") as world:
        assert world.head == 1


def test_a_faulty_file_does_not_hide_the_others():
    write({"a.test.dl": "p(.\n?- p(1).", "b.test.dl": "p(1).\n?- p(2).", "c.dl": "p(1)."})
    done = fabulog("test", "a.test.dl", "b.test.dl", "c.dl", "d.dl")
    assert (done.status, done.err.count("error:")) == (2, 3)
    assert "FAILED b.test.dl:2" in done.out


def test_a_runaway_rule_fails_its_check():
    write({"n.test.dl": "n(0). n(X + 1) :- n(X).\n?- n(X).\n?- 1 < 2."})
    done = fabulog("test", "n.test.dl", "--max-rows", 1000)
    assert (done.status, done.out.splitlines()[-1]) == (1, "1 passed, 1 failed")


@pytest.mark.parametrize(
    "command",
    [
        ["run", "r.dl"],
        ["run", "r.dl", "--world", "f.json"],
        ["test", "r.dl"],
        ["repl", "--rules", "r.dl"],
        ["ask", "f.json", "p(X)", "--rules", "r.dl"],
    ],
)
def test_each_command_takes_functions_and_shows_a_warning_once(command):
    files = {
        "r.dl": "q(2, a). p(triple(X)) :- q(X, Lonely).",
        "r.test.dl": '?- p(6).\n.test "again".\n?- p(X) => 6.',
        "f.json": '{"entity": "obj:key", "attribute": "size", "value": 1}',
        "f.py": "def triple(n):\n    return 3 * n\n",
    }
    write(files)
    done = fabulog(*command, "--functions", "f.py", typed="p(X)")
    assert done.status == 0
    assert "6" in done.out or "2 passed" in done.out
    assert done.err.startswith("r.dl:1:31: warning: `Lonely` is used only once")
    assert done.err.count("warning") == 1
    assert fabulog(*command).status == 2


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x = 1\ndef f(:", "f.py:2: SyntaxError"),
        ("x = 1\n1 / 0", "f.py:2: ZeroDivisionError"),
        ("raise SystemExit(0)", "f.py:1: SystemExit"),
        ("from os import system", "defines no function"),
        ("__all__ = ['gone']", "gone"),
    ],
)
def test_a_faulty_file_of_functions(code, said):
    write({"r.dl": "p(1).", "f.py": code})
    done = fabulog("run", "r.dl", "--functions", "f.py")
    assert done.status == 2
    assert said in done.err


def test_saved_rules_run_no_code():
    write({"mark.py": "open('ran', 'w').close()\ndef mark(n):\n    return n + 1\n"})
    with World("w.world") as world:
        rules = "p(mark(1)). q(\"__import__('mark')\")."
        world.add_rules(rules, save=True, functions={"mark": abs})
    with World("w.world") as world:
        assert world.query("q(X)").rows == [("__import__('mark')",)]
        with pytest.raises(FunctionError, match="never saved"):
            world.query("p(X)")
    assert "--functions" in fabulog("repl", "w.world", typed=":rules\np(X)").err
    assert not Path("ran").exists()
    assert "2" in fabulog("ask", "w.world", "p(X)", "--functions", "mark.py").out
    assert Path("ran").exists()


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_other_line_ends(line_end):
    lines = ["% a comment", "p(1). p(2).", "?- p(X) =>", "1", "2."]
    Path("p.test.dl").write_bytes(line_end.join(lines).encode("utf-8-sig"))
    assert fabulog("test", "p.test.dl") == (0, "1 passed, 0 failed\n", "")
