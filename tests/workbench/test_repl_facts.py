from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from fabulog.cli.repl.completion import WorldCompleter
from fabulog.cli.repl.conversation import Conversation
from fabulog.cli.repl.tables import Folder, TableState
from support.commands import fabulog, write

RULES = ".decl parent(elder, child).\nup(A, B) :- parent(A, B).\nup(A, C) :- up(A, B), up(B, C).\n"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {"parent.csv": "child,elder\nbo,ada\ncy,bo\n", "age.tsv": "ada\t70\n", "bad.json": "{"}
    write({"r.dl": RULES} | {f"data/{name}": text for name, text in tables.items()})


@pytest.fixture
def talk():
    return Conversation(TableState(Folder(Path("data"), None), "get one."))


def test_tables_are_read_as_run_reads_them():
    goal = "up(A, B), age(A, N) order by B desc"
    ran = fabulog("run", "r.dl", "--facts", "data", "--query", goal)
    assert fabulog("repl", "--facts", "data", "--rules", "r.dl", typed=goal) == ran
    assert "ada  cy  70" in ran.out


def test_rules_proofs_and_commands():
    typed = "why up(ada, cy)\nwhy not up(cy, ada)\n:rules up\n:doc\n:plan up(ada, X)\n"
    done = fabulog("repl", "--facts", "data", typed=f"{RULES}{typed}:profile up(X, Y)\n:drop\n")
    assert done.err == ""
    assert "parent(bo, cy)" in done.out and "up(cy, ada)" in done.out and "Dropped" in done.out


def test_a_changed_file_is_read_again(talk):
    assert talk.evaluate("age(ada, N)").result.values == [(70,)]
    write({"data/age.tsv": "ada\t100\n"})
    assert talk.evaluate("age(ada, N)").result.values == [(100,)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("parnet(X, Y)", "Did you mean `parent`"),
        ("bad(X)", "bad.json"),
        ("where is ada", "needs a world"),
        ("age(X, Y) at 3", ""),
        (":add a b c", "needs a world"),
        (":set as_of 3", "needs a world"),
    ],
)
def test_errors(talk, text, said):
    error = talk.evaluate(text).error
    assert error and said in error


@pytest.mark.parametrize(("text", "wanted"), [("why pa", ["parent("]), ("age(ad", ["ada"])])
def test_completion(talk, text, wanted):
    found = WorldCompleter(talk.state).get_completions(Document(text), CompleteEvent())
    assert [each.text for each in found] == wanted


@pytest.mark.parametrize("more", [["data", "r.dl"], ["data", "--as-of", "3"], ["nowhere"]])
def test_bad_arguments(more):
    assert fabulog("repl", "--facts", *more).status == 2
