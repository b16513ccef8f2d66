"""Whole messages, pinned in tests/golden/. Each case is `=== title`, the input, `---`, the message.

After changing a message, run with FABULOG_REGOLD=1 and read the diff.
"""

import os
import re
from pathlib import Path

import pytest

from fabulog import FabulogError, Program, World
from support.commands import fabulog, write

GOLDEN = Path(__file__).parents[1] / "golden"
CASE = re.compile(r"^=== (.*?)\n(.*?)\n---\n", re.MULTILINE | re.DOTALL)


def program(text):
    checked = Program(text)
    checked.solve()
    return checked.warnings


def add_rules(text):
    with World() as world:
        return world.add_rules(text)


def query(text):
    with World() as world:
        return [world.query(text)]


def run(text):
    write({"rules.dl": text})
    done = fabulog("run", "rules.dl")
    return [f"{done.err}exit {done.status}"]


def run_tests(text):
    write({"rules.test.dl": text})
    done = fabulog("test", "rules.test.dl")
    return [f"{done.err}exit {done.status}"]


WAYS = {"program": program, "add_rules": add_rules, "query": query, "run": run, "test": run_tests}


def said(way, text):
    try:
        return "\n\n".join(map(str, WAYS[way](text)))
    except FabulogError as error:
        return str(error)


@pytest.mark.parametrize("way", WAYS)
def test_messages_are_as_pinned(way):
    file = GOLDEN / f"{way}.txt"
    pinned = file.read_text(encoding="utf-8")
    cases = [(title, text, said(way, text)) for title, text in CASE.findall(pinned)]
    assert cases
    assert [title for title, _, message in cases if not message] == []
    now = "\n".join(f"=== {title}\n{text}\n---\n{message}\n" for title, text, message in cases)
    if os.environ.get("FABULOG_REGOLD"):
        file.write_text(now, encoding="utf-8")
    assert now == pinned
