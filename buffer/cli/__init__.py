"""The `fabulog` command."""

from __future__ import annotations

import atexit
import gc
import sys

TYPE_CHECKING = False  # nothing slow is imported until `main` can catch Ctrl-C
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

# A command's name, and the module here whose `command` function runs it.
COMMANDS = {
    "demo": "demo",
    "import": "import_",
    "read": "read",
    "refusals": "refusals",
    "export": "export",
    "erase": "erase",
    "verify": "verify",
    "ask": "ask",
    "report": "report",
    "repl": "repl",
    "run": "run",
    "check": "check",
    "corpus": "corpus",
    "irony": "irony",
    "instruments": "instruments",
    "reputation": "reputation",
    "due": "due",
    "test": "test",
    "mcp": "mcp",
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
    # Only the command in hand is imported, so that no command slows another's start.
    needed = {given[0]: COMMANDS[given[0]]} if given[0] in COMMANDS else COMMANDS
    prepare_streams()
    atexit.register(gc.freeze)  # spares Python a last search of every object for garbage
    with guarded():
        build(needed)(given, prog_name="fabulog")
    sys.exit(0)
