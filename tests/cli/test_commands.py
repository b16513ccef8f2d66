import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from fabulog.cli import COMMANDS, main
from fabulog.cli.app import build

ROOT = Path(__file__).parents[2]
FACTS = [
    {"entity": "obj:key", "attribute": "in", "value": "place:hall", "valid_from": 1},
    {"entity": "obj:key", "attribute": "in", "value": "place:café", "valid_from": 5, "told_at": 2},
    {"entity": "obj:key", "attribute": "in", "value": "place:den", "frame": "knows:person:ada"},
]


@pytest.fixture
def fabulog(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in a folder that holds facts.json."""
    monkeypatch.chdir(tmp_path)
    Path("facts.json").write_text(json.dumps(FACTS))

    def run(*arguments, typed="", status=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        printed = capfd.readouterr()
        assert stopped.value.code == status, printed
        return printed

    return run


def test_every_command_and_option_is_documented():
    page = (ROOT / "docs/reference/cli.md").read_text(encoding="utf-8")
    for name, command in typer.main.get_command(build(COMMANDS, COMMANDS)).commands.items():
        assert command.help, name
        assert f"\n## {name}\n" in page
        for option in (opt for param in command.params for opt in param.opts if opt[0] == "-"):
            assert re.search(f"`{option}[ `]", page), f"{name} {option}"


@pytest.mark.parametrize(
    ("flags", "place"),
    [
        ([], "place:café"),
        (["--as-of", "4.5"], "place:hall"),
        (["--asserted-as-of", "a:1"], "place:hall"),
        (["--told-as-of", "1", "--correlated"], "place:hall"),
        (["--frame", "knows:person:ada"], "place:den"),
    ],
)
def test_reading_takes_a_perspective_and_creates_no_file(fabulog, flags, place):
    fabulog("import", "w.world", "facts.json")
    for world in ("w.world", "facts.json"):
        answer = json.loads(fabulog("ask", world, "where is the key", "--json", *flags).out)
        assert answer["values"] == [place]
    assert sorted(os.listdir()) == ["facts.json", "w.world"]


def test_the_memory_core_in_a_pbuffer_dump(fabulog, shared):
    def ask(time, *flags):
        question = f"where is the memory core at {time}"
        return fabulog("ask", shared / "data/anchor_dump.jsonl", question, *flags).out

    early, disputed, late = (json.loads(ask(time, "--json")) for time in (2, 4.5, 16))
    assert early["values"][0] == "obj:ilsa_renn_desk_false_drawer"
    assert late["values"] == ["place:vault", "place:allocation_office"]
    assert disputed["status"] == "conflicted"
    for place in ("steel document case", "Seed Vault"):
        assert re.search(rf"memory core is in {place} since .*, row a:\d+", ask(4.5))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["ask", "fact.json", "where is the key"], "Did you mean `facts.json`"),
        (["ask", ".", "where is the key"], "no chapter, table, note or play"),
        (["ask", "facts.json", "where is the key", "--as-of", "noon"], "not a time"),
        (["ask", "facts.json", "flibber the key"], "^"),
        (["import", "facts.json", "facts.json"], "not a fabulog world"),
        (["import", "no/w.world", "facts.json"], "no folder"),
        (["import", "w.world", "facts.json", "--mode", "dream"], "fiction"),
        (["export", "facts.json", "-o", "./facts.json"], "overwrite"),
        (["run", "missing.dl"], "Cannot read"),
        (["frobnicate"], "No such command"),
    ],
)
def test_bad_input(fabulog, arguments, complaint):
    assert complaint in fabulog(*arguments, status=2).err
    assert os.listdir() == ["facts.json"]
    assert json.loads(Path("facts.json").read_text()) == FACTS


def test_export_and_import_keep_the_settings(fabulog):
    fabulog("import", "a.world", "facts.json", "--mode", "tracking", "--timezone", "+09:00")
    fabulog("export", "a.world", "-o", "a.jsonl")
    fabulog("import", "b.world", "a.jsonl", "--mode", "fiction", status=2)
    fabulog("import", "b.world", "a.jsonl")
    assert fabulog("export", "b.world").out == Path("a.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.csv", "1,2\n2,3\n"),
        ("e.csv", "\ufeffto;from\r\n2;1\r\n\r\n3;2"),
        ("e.csv", "a, b\n1, 2\n2, 3\n"),
        ("e.csv", "Edges\nnote,from,to,\na;b,1,2,\n,2,3,\n"),
        ("e.tsv", "1\t2\n2\t3\n"),
        ("e.facts", "1\t2\n2\t3\n"),
        ("e.json", "[[1, 2], [2, 3]]"),
        ("e.json", '[{"to": 2, "from": 1}, {"from": 2, "to": 3}]'),
        ("e.jsonl", "[1, 2]\n[2, 3]"),
    ],
)
def test_run_reads_tables(fabulog, name, text):
    Path("p.dl").write_text(".decl e(from, to). p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z).")
    Path(name).write_bytes(text.encode())
    derived = json.loads(fabulog("run", "p.dl", "--facts", ".", "--json").out)
    assert derived == {"p": {"columns": ["X", "Y"], "rows": [[1, 2], [1, 3], [2, 3]]}}


def test_run_against_a_world(fabulog):
    Path("p.dl").write_text("at(Place) :- inside(obj:key, Place).")
    printed = fabulog("run", "p.dl", "--world", "facts.json", "--as-of", 2, "--query", "at(P)")
    assert printed.out.split()[2:] == ["place:hall"]
    assert "--world" in fabulog("run", "p.dl", "--as-of", 2, status=2).err


def test_run_orders_and_limits_and_passes_over_helpers(fabulog):
    Path("p.dl").write_text("lt(A, B) :- A < B. p(X) :- X = range(9), lt(X, 4).")
    assert list(json.loads(fabulog("run", "p.dl", "--json").out)) == ["p"]
    printed = fabulog("run", "p.dl", "--query", "p(X)", "--order-by", "-X", "--limit", 2, "--csv")
    assert printed.out.split() == ["X", "3", "2"]
    assert "--query" in fabulog("run", "p.dl", "--limit", 2, status=2).err


def test_run_prints_a_pydatalog_scripts_own_queries(fabulog):
    Path("p.py").write_text("+p(1)\nprint(p(X))\n+p(None)\nprint(p(X))")
    printed = json.loads(fabulog("run", "p.py", "--json").out)
    assert {asked: found["rows"] for asked, found in printed.items()} == {
        "p(X)": [[1]],
        "p(X) (line 4)": [[1], [None]],
    }


def test_the_repl_warns_of_a_dispute_until_the_attribute_is_declared(fabulog):
    adding = "".join(f":add person:ada parent_of person:{kid} at=1\n" for kid in ("bo", "cy"))
    goal = "state(_, parent_of, Kid) order by Kid desc limit 1\n"
    before = fabulog("repl", typed=adding + goal)
    after = fabulog("repl", typed=f"{adding}:declare parent_of set_valued\n{goal}")
    assert (before.out.split()[-1], after.out.split()[-1]) == ("person:bo", "person:cy")
    assert ":declare parent_of set_valued" in before.err and not after.err


def test_the_repl_goes_on_after_errors(fabulog):
    typed = """
        gibberish
        broken(X) :- .
        :set as_of noon
        small(obj:key).
        lost(X, P) :-  % a rule may take several lines.
            small(X), inside(X, P).
        lost(_, P)
        :set as_of 2
        where is the key
        inside(obj:key, place:hall).
        :quit
        where is the key
    """
    printed = fabulog("repl", "facts.json", "--json", typed=typed)
    first, second, third = map(json.loads, printed.out.splitlines())
    assert "place:café" in str(first["values"])
    assert (second["values"], third["status"]) == (["place:hall"], "answered")
    assert printed.err.count("error:") == 3


def test_the_demo_answers_every_question(fabulog):
    asked = json.loads(fabulog("demo", "--json").out)
    assert len(asked) >= 8
    assert all(each["answer"]["values"] for each in asked)
    assert asked[-1]["ask"] in fabulog("demo").out


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_a_stopped_import_leaves_nothing(fabulog, monkeypatch, error, status):
    def stop(*_):
        raise error

    monkeypatch.delenv("FABULOG_DEBUG", raising=False)
    monkeypatch.setattr("fabulog.sources.intake.batch.item_reader", lambda *_, **__: stop())
    assert "Traceback" not in fabulog("import", "w.world", "facts.json", status=status).err
    assert os.listdir() == ["facts.json"]


def test_a_closed_pipe_and_an_ascii_terminal(fabulog):
    command = [sys.executable, "-m", "fabulog", "ask", "facts.json", "where is the key"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"Caf\\xe9" in subprocess.check_output(command, env=ascii_only)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_read_refuses_a_models_options_without_one(fabulog):
    Path("story.txt").write_text("Ada went in.")
    assert "--model" in fabulog("read", "w.world", "story.txt", "--max-items", 3, status=2).err
    assert not Path("w.world").exists()
