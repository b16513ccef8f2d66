"""What the package exports is documented, and imported on first use."""

import ast
import importlib
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import fabulog

ROOT = Path(__file__).parent.parent


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_type_checkers_see_the_same_names_as_python():
    nodes = ast.walk(ast.parse(Path(fabulog.__file__).with_suffix(".pyi").read_text("utf-8")))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    assert sorted(name.asname for node in imports for name in node.names) == fabulog.__all__


def test_every_name_can_be_found():
    for name in fabulog.__all__:
        assert name in dir(fabulog)
        assert getattr(fabulog, name).__name__ == name
    with pytest.raises(AttributeError, match="Wrold"):
        fabulog.Wrold  # noqa: B018


def test_the_api_reference_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs/reference/make_api.py"))["page"]()
    assert (ROOT / "docs/reference/api.md").read_text(encoding="utf-8") == page, "run `make docs`"


@pytest.mark.parametrize("cls", ["World", "Reader", "Program", "Model", "Relation", "Corpus"])
def test_every_public_method_has_a_docstring(cls):
    members = vars(getattr(fabulog, cls))
    public = {name: each for name, each in members.items() if each and not name.startswith("_")}
    assert [name for name, each in public.items() if not each.__doc__] == []


def test_what_the_docs_import_is_exported():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/**/*.md"))
    imports = re.findall(r"from (fabulog(?!\.examples)[\w.]*) import ([\w, ]+)", pages)
    wanted = {(module, name.strip()) for module, names in imports for name in names.split(",")}
    assert ("fabulog", "World") in wanted
    for module, name in wanted - {("fabulog.text", "printable")}:
        assert name in importlib.import_module(module).__all__


def test_a_plain_program_loads_nothing_of_worlds():
    done = python("import sys, fabulog; fabulog.Program('p(1).').solve(); print(*sys.modules)")
    loaded = set(done.stdout.split())
    assert "fabulog.engine" in loaded
    assert not loaded & {"fabulog.world", "sqlite3", "numpy", "pydantic", "rich"}


@pytest.mark.parametrize("module", ["typer", "pydantic", "fabulog.errors", "fabulog.api"])
def test_ctrl_c_during_start_up_prints_no_traceback(module):
    done = python(
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "class Impatient:\n"
        "    def find_spec(name, *_):\n"
        f"        if name == {module!r}: signal.raise_signal(signal.SIGINT)\n"
        "sys.meta_path.insert(0, Impatient)\n"
        "from fabulog.cli import main\n"
        "main(['demo'])"
    )
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
