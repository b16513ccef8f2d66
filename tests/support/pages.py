"""Runs the examples of a Markdown page, top to bottom, in one namespace and the current folder.

The words after a block's opening fence say what happens to it:

    python              runs; with `>>>` prompts it is a doctest
    console             each `$ fabulog …` line runs; other commands are only shown
    … title="story.dl"  is written to that file for later blocks, and does not run
    … no-run            is only shown: for examples that need a model on the network

Shown output must match, with `...` for any text and any white space equal to any other. A command
with no output shown, or only `...`, must exit with status 0. Commands see 100 columns and no input.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import types
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from unittest import mock

from markdown_it import MarkdownIt

from support.commands import fabulog

LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)
QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?\[{~#]")
NEED_A_PROCESS = {"corpus", "mcp"}  # they start workers, or take over the real standard streams
TERMINAL = {"COLUMNS": "100", "NO_COLOR": "1", "TERM": "dumb", "PYTHONUNBUFFERED": "1"}


@cache
def parsed(text):
    return MarkdownIt().parse(text)


def run_page(page):
    """Returns the number of blocks and commands that ran."""
    module = types.ModuleType("page")
    ran = 0
    # Dataclasses and pydantic models look their module up by name.
    with registered(module):
        for block in parsed(page.read_text(encoding="utf-8")):
            if block.type == "fence" and block.info.strip():
                ran += run_block(block, page, vars(module))
    return ran


def links(page):
    """The targets of its links and pictures, within the project."""
    blocks = parsed(page.read_text(encoding="utf-8"))
    inlines = (inline for block in blocks for inline in block.children or ())
    targets = (inline.attrs.get("href") or inline.attrs.get("src") for inline in inlines)
    return [target for target in targets if target and ":" not in target]


def anchors(page):
    """Its headings, as GitHub spells them in a link."""
    blocks = parsed(page.read_text(encoding="utf-8"))
    titles = (text.content for tag, text in pairwise(blocks) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@contextmanager
def registered(module):
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]


def run_block(block, page, namespace):
    language, *words = shlex.split(block.info)
    options = dict(word.partition("=")[::2] for word in words)
    fence_line = block.map[0] + 1
    unknown = options.keys() - {"title", "no-run"}
    assert not unknown, f"{page}:{fence_line}: {unknown} is neither title= nor no-run"
    if "no-run" in options:
        return 0
    if "title" in options:
        file = Path(options["title"])
        assert Path.cwd() in file.resolve().parents, f"{page}:{fence_line}: use a relative title"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(block.content, encoding="utf-8")
    elif language in ("python", "py", "pycon"):
        run_python(block.content, page, fence_line, namespace)
        return 1
    elif language == "console":
        return run_console(block.content, page, fence_line)
    return 0


def run_python(text, page, fence_line, namespace):
    if not re.search(r"^>>> ", text, re.MULTILINE):
        # The blank lines make a traceback's line numbers those of the page.
        exec(compile("\n" * fence_line + text, str(page), "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), fence_line)
    test.globs = namespace  # the parser would have copied it
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
    outcome = runner.run(test, out=report.append, clear_globs=False)
    assert not outcome.failed, "".join(report)


def run_console(text, page, fence_line):
    found = [each for each in COMMAND.finditer(text) if each["command"].split()[:1] == ["fabulog"]]
    for each in found:
        line = fence_line + 1 + text.count("\n", 0, each.start())
        status, output = run_command(each["command"])
        shown = each["shown"]
        report = f"{page}:{line}: `{each['command']}` exited with {status} and printed:\n{output}"
        assert "Traceback (most recent call last)" not in output, report
        if shown.replace("...", "").strip():
            matches = doctest.OutputChecker().check_output(shown, output, LOOSELY)
            assert matches, f"{report}\nThe page shows:\n{shown}"
        else:
            assert status == 0, report
    return len(found)


def run_command(command):
    """A new process must compile the rules again, so only a command that needs one gets one."""
    command = command.replace("\\\n", "")
    _, *arguments = shlex.split(command)
    if SHELL_SYNTAX.search(QUOTED.sub("", command)) or NEED_A_PROCESS & {*arguments[:1]}:
        return run_in_a_shell(command)
    with mock.patch.dict(os.environ, TERMINAL):
        done = fabulog(*arguments, one_stream=True)
    return done.status, done.out


def run_in_a_shell(command):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    done = subprocess.run(
        command,
        shell=True,
        env={**os.environ, **TERMINAL, "PATH": path, "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    return done.returncode, done.stdout
