"""The `fabulog` command."""

from __future__ import annotations

import atexit
import gc
import sys

TYPE_CHECKING = False  # nothing slow is imported until `main` can catch Ctrl-C
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

# Each command's help. The `command` function in the module of that name runs it.
COMMANDS = {
    "demo": "Question a Sherlock Holmes mystery, live.",
    "import": "Add files of facts to a world, all or nothing.",
    "read": "Read prose into a world, by rules or with a language model.",
    "refusals": "List what a model proposed and `read` refused, with the reasons.",
    "export": "Write a world as an exact dump, as a CSV of facts, or as a graph.",
    "erase": "Remove rows, and the copies of their words, from a world for good.",
    "verify": "Check a world file for changed rows, missing rows and bad indexes.",
    "ask": "Ask a world a question, or a `?-` goal. With a model, any wording will do.",
    "report": "Draw a world as one self-contained HTML page.",
    "bible": "Write a story bible: people, places, things and times, each with its source.",
    "serve": "Open the report as a live page, which follows your files and takes corrections.",
    "repl": "Type questions, goals and rules at one prompt.",
    "run": "Run a Datalog program, on its own or against a world.",
    "check": "Look for plot holes over the whole timeline. Exits with 1 if it finds any.",
    "corpus": "Ask one question of many works, each a world of its own. Exits with 1 if any fails.",
    "irony": "Show what the reader knows that a character lacks or has wrong, as it is told.",
    "instruments": "Show what a world rests on: its supply, diversity and grounding.",
    "reputation": "Score those who have made claims, by how the claims turned out.",
    "due": "List the reviews that have fallen due, for claims that have no outcome yet.",
    "recall": "Search a world's claims, facts and evidence, by words and by meaning.",
    "test": "Check rules against the answers expected in NAME.test.dl.",
    "fmt": "Rewrite rule files in one style, keeping their comments and meaning.",
    "lsp": "Serve an editor of rule files, by the Language Server Protocol.",
    "mcp": "Serve a world to an agent, by the Model Context Protocol over stdin and stdout.",
}


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    try:
        _run(arguments)
    except KeyboardInterrupt:  # before `guarded` could be imported
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


def _run(arguments: Sequence[str] | None) -> NoReturn:
    from .app import build
    from .terminal import guarded, prepare_streams

    given = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    chosen = [word for word in given if not word.startswith("-")][:1]
    prepare_streams()
    gc.set_threshold(50_000, 20, 20)  # rules make many rows, and hardly any cycles
    atexit.register(gc.freeze)  # spares Python a last search of every object for garbage
    with guarded():
        build(COMMANDS, chosen)(given, prog_name="fabulog")
    sys.exit(0)
