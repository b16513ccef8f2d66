"""`fabulog repl`: reads, evaluates and prints until the input ends."""

import contextlib
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

from typer import Argument, Option

from ...authoring.functions import load_functions
from ...common.progress import shown_progress
from ...errors import BadArgument
from ...log.identity import is_world
from ...text import counted
from ..options import FactsFolder, HasHeader, ReadOptions
from ..terminal import complain, describe_fault, say, warn_all
from .conversation import Conversation
from .display import show_plainly
from .state import Reply, State
from .tables import Folder, TableState
from .typed import is_complete


def command(
    reading: ReadOptions,
    world: Annotated[
        list[str] | None, Argument(metavar="[WORLD]...", help="A world file, or files of facts.")
    ] = None,
    write: Annotated[
        bool, Option("--write", help="Keep added, ended and retracted facts in the world file.")
    ] = False,
    facts: FactsFolder = None,
    header: HasHeader = None,
) -> None:
    world = world or None
    if facts is not None:
        if world:
            raise BadArgument("Give --facts or a world, not both. Import the facts to join them.")
        for name in [*reading.perspective, *(["witnessing"] if reading.witnessing else [])]:
            raise BadArgument(f"--{name.replace('_', '-')} needs a world, in place of --facts.")
    elif header is not None:
        raise BadArgument("--header and --no-header are for the tables of --facts DIR.")
    if world and "-" in world:
        raise BadArgument("The REPL reads what you type from standard input. Name a file.")
    if write and not (world and len(world) == 1 and is_world(os.path.expanduser(world[0]))):
        raise BadArgument("--write needs a world file. Make one with `fabulog import WORLD FILE`.")
    with contextlib.ExitStack() as stack:
        with shown_progress("Opening"):
            if facts is None:
                opened = stack.enter_context(reading.open(world, write=write, with_rules=False))
                state = State(opened, reading.perspective, saving=write)
                holds = f"{', '.join(world or ['An empty world'])}: {opened.head:,} rows"
            else:
                folder, functions = Folder(facts, header), load_functions(reading.functions or ())
                mend = "start the REPL with one, in place of --facts."
                state = TableState(folder, mend, functions=functions, **reading.limits)
                holds = f"{facts}: {counted(len(folder.names()), 'table')}"
            stack.callback(state.close)
            warn_all(state.use_rules(reading.rules or []))
        read, show = _read_plainly, lambda reply: show_plainly(reply, as_json=reading.as_json)
        if sys.stdin.isatty() and sys.stdout.isatty():
            from .prompt import Prompt
            from .screen import Screen

            read, show = Prompt(state).read, show if reading.as_json else Screen().show
            say(f"{holds}. Type :help, or :quit.")
        while True:
            with contextlib.suppress(KeyboardInterrupt):  # a second Ctrl-C, on the heels of one
                return _converse(Conversation(state), read, show)


def _converse(
    conversation: Conversation, read: Callable[[], str], show: Callable[[Reply], None]
) -> None:
    while True:
        try:
            reply = _evaluate(conversation, read())
            if reply.quit:
                return
            show(reply)
        except EOFError:
            return
        except KeyboardInterrupt:
            complain("Interrupted.")


def _evaluate(conversation: Conversation, text: str) -> Reply:
    try:
        with shown_progress("Working"):
            return conversation.evaluate(text)
    except (Exception, SystemExit) as error:  # a user's function may call `exit`
        if os.environ.get("FABULOG_DEBUG"):
            complain(traceback.format_exc())
        stopped = "A function called `exit`."
        return Reply(error=describe_fault(error) if isinstance(error, Exception) else stopped)


def _read_plainly() -> str:
    """The next whole thing in a pipe. A blank line ends one that is unfinished."""
    text = ""
    while line := sys.stdin.readline():
        text += line.removeprefix("\ufeff")
        if is_complete(text.removesuffix("\n")):
            return text
    if not text:
        raise EOFError
    return text
