"""A command starts quickly because it imports only what it needs."""

import subprocess
import sys

import pytest

from fabulog.cli import COMMANDS

LIST_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from fabulog.cli import main
main()
"""


def run(*arguments):
    """Return what the command printed, and the modules that it imported."""
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout, set(done.stderr.split())


def commands_among(modules):
    return {name for name in COMMANDS if {f"fabulog.cli.{name}", f"fabulog.cli.{name}_"} & modules}


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["no-such-command"]])
def test_the_top_level_imports_no_command_and_no_large_library(arguments):
    _, modules = run(*arguments)
    assert "fabulog.cli.app" in modules and not commands_among(modules)
    assert not modules & {"numpy", "lark", "rich", "sqlite3", "fabulog.api"}


def test_the_help_lists_every_command():
    printed, modules = run("--help")
    assert "pydantic" not in modules  # typer itself imports it once it reads an option's value
    for name, summary in COMMANDS.items():
        assert f" {name} {summary[:30]}" in " ".join(printed.split())


@pytest.mark.parametrize("name", ["check", "due", "import"])
def test_a_command_imports_no_other(name):
    printed, modules = run(name, "--help")
    assert f"fabulog {name} [OPTIONS]" in printed
    assert commands_among(modules) == {name} and "numpy" not in modules
