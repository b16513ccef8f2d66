import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from nbclient import NotebookClient
from traitlets.config import Config

from fabulog import BadGoal, World

EXAMPLE = Path(__file__).parents[2] / "examples/rules.ipynb"
PATHS = "path(A, B) :- edge(A, B).\npath(A, C) :- edge(A, B), path(B, C).\n"


class Notebook:
    def __init__(self, shell):
        self.shell, self.variables = shell, shell.user_ns

    def run(self, text, line="", id=None):
        return self.shell.run_cell(f"%%fabulog {line}\n{text}", store_history=True, cell_id=id)

    def rows(self, *args, **more):
        done = self.run(*args, **more)
        done.raise_error()
        return done.result.values

    def error(self, *args, **more):
        [shown] = self.run(*args, **more).error_in_exec._render_traceback_()
        return shown


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython takes it
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_line_magic("load_ext", "fabulog")
    with World() as world:
        world.ingest_structured({"entity": "obj:key", "attribute": "in", "value": "place:hall"})
        shell.user_ns.update(edge=pd.DataFrame({"a": [1, 2], "b": [2, 3]}), world=world)
        yield Notebook(shell)
    shell.cleanup()
    InteractiveShell.clear_instance()


def test_the_example_runs_in_a_kernel(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(EXAMPLE, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    text, html = (
        "\n".join(output.get("data", {}).get(kind, "") for output in outputs)
        for kind in ("text/plain", "text/html")
    )
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert "['bo', 'cy', 'di']" in text and "ancestor(ada, cy)  -- by the rule at In[3]:3" in text
    assert "hall" in outputs[-1].data["text/plain"] and "attic" not in str(outputs[-1])
    assert "<td>obj:key</td>" in html and "<details" in html and "<script" not in html


@pytest.mark.parametrize("id", [None, "one"])
def test_an_edited_cell_replaces_its_rules(book, id):
    assert book.rows(f"path(1, X)\n{PATHS}", id=id) == [(2,), (3,)]
    assert book.rows("path(X, 3)") == [(1,), (2,)]
    assert book.rows("path(A, B) :- edge(B, A).\npath(2, X)", id=id) == [(1,)]
    assert "path" in book.error("path(X, Y)", "--reset")


def test_a_rule_that_is_deleted_from_its_cell_is_gone(book):
    book.run("p(1). q(2).", id="one")
    book.run("p(1).", id="one")
    assert "unknown_predicate" in book.error("q(X)")


def test_another_cell_takes_only_the_predicates_that_it_defines(book, capsys):
    book.run(".decl p(n). p(1). q(2).\n:- p(9).", id="one")
    assert book.rows("p(3).\np(X), q(Y)", id="two") == [(3, 2)]
    assert "`p` of In[1] is replaced" in capsys.readouterr().err


def test_a_predicate_that_a_later_cell_uses_can_be_renamed(book, capsys):
    book.run("p(1).", id="one")
    book.run("q(X) :- p(X).", id="two")
    assert book.rows("r(1).\nr(X)", id="one") == [(1,)]
    assert "the rules of In[2] no longer fit" in capsys.readouterr().err


def test_a_rule_may_be_laid_out_as_in_a_file(book):
    assert book.rows("% two\nfar(A)\n  :- edge(A, B),\n\n  edge(B, _).\n// so\nfar(X)") == [(1,)]


def test_frames_are_read_afresh_and_by_their_declared_columns(book):
    assert book.rows(".decl edge(b, a).\nedge(X, 1)", "-o found") == [(2,)]
    book.variables["edge"].loc[0, "b"] = 7
    assert book.rows("edge(X, 1)") == [(7,)]
    assert book.variables["found"].to_pandas()["X"].tolist() == [2]
    days = pd.to_datetime(["2020-01-02"])
    book.variables["df"] = pd.DataFrame({"who": ["a"], "n": [2.0], "on": days}).set_index("who")
    assert book.rows("seen(A, B, C)", "seen=df") == [("a", 2, "2020-01-02")]


def test_an_empty_frame_has_its_columns(book):
    book.variables["edge"] = book.variables["edge"].head(0)
    assert book.rows("edge(X, Y)") == []


def test_an_answer_kept_under_its_predicates_name_is_not_fed_back(book):
    book.variables["path"] = pd.DataFrame([(1, 9)])
    assert book.rows(f"{PATHS}path(1, X)") == [(2,), (3,)]
    assert book.rows("path(1, X)", "path") == [(2,), (3,), (9,)]


def test_a_world_keeps_its_own_rules_and_gains_none(book):
    world = book.variables["world"]
    world.add_rules("here(X) :- inside(X, place:hall).")
    assert book.rows("mine(X) :- here(X).\nmine(X)", "world") == [("obj:key",)]
    world.ingest_structured({"entity": "obj:hat", "attribute": "in", "value": "place:hall"})
    assert book.rows("mine(X)", "world") == [("obj:hat",), ("obj:key",)]
    assert book.rows("where is the hat", "world") == ["place:hall"]
    with pytest.raises(BadGoal):
        world.query("mine(X)")


@pytest.mark.parametrize(
    ("line", "text", "start", "said"),
    [
        ("", "p(1).\n\nq(X) :- edeg(X, _).", "In[1]:4:9: ", "Did you mean `edge`"),
        ("", "edge(1, X)\n% so\nedge(X, Y),\n  nope(Y)", "In[1]:5: ", "nope"),
        ("", "where is the key", "In[1]:2: ", "%%fabulog world"),
        ("", "gaps(X)", "In[1]:2: ", "Row 1 of `gaps`, column 'n': a value is missing"),
        ("wrold", "p(1).", "In[1]:1: ", "Did you mean `world`"),
        ("world edge", "p(1).", "In[1]:1: ", "cannot follow a world"),
        ("world asof=3", "p(1).", "In[1]:1: ", "as_of"),
        ("world", "\n:add obj:a in place:b", "In[1]:3: ", "only reads"),
        ("world", "why nope(X)", "In[1]:2: ", "nope"),
    ],
)
def test_an_error_names_its_line(book, line, text, start, said):
    book.variables["gaps"] = pd.DataFrame({"n": [1, None]})
    shown = book.error(text, line)
    assert shown.startswith(f"error: {start}") and said in shown


def test_proofs_fold_and_text_stays_text(book):
    book.variables["edge"] = pd.DataFrame([("<script>x</script>", "<b>"), ("<b>", "c")])
    for goal in ("path(X, Y)", "why not path(c, X)", 'why path("<script>x</script>", c)'):
        page = BeautifulSoup(book.run(PATHS + goal).result._repr_html_(), "html.parser")
        assert not page.select("script, b")
    assert page.select_one("details details summary").text.startswith('path("<b>", c)')


def test_a_frame_that_comes_to_break_a_constraint_is_an_error(book):
    assert book.rows(":- edge(X, X).\nedge(1, X)", id="one") == [(2,)]
    book.variables["edge"].loc[0, "b"] = 1
    shown = book.error("edge(1, X)", id="two")
    assert "In[1]:2" in shown and "X = 1" in shown
