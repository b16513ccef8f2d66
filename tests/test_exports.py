"""The package's names are imported on first use."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import fabulog


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_type_checkers_see_the_same_names_as_python():
    nodes = ast.walk(ast.parse(Path(fabulog.__file__).read_text(encoding="utf-8")))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    assert {name.asname: node.module for node in imports for name in node.names} == fabulog._HOMES


def test_every_name_can_be_found():
    for name in fabulog.__all__:
        assert name in dir(fabulog)
        assert getattr(fabulog, name).__name__ == name
    with pytest.raises(AttributeError, match="Wrold"):
        fabulog.Wrold  # noqa: B018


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
