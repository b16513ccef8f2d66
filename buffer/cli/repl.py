import contextlib
import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument

from .conversation import Conversation, Reply, is_complete
from .options import Reading
from .terminal import complain, describe_fault, say, show_result


def command(
    reading: Reading,
    world: Annotated[
        str | None, Argument(metavar="[WORLD]", help="A world file, or a file of facts.")
    ] = None,
) -> None:
    """Type questions, goals and rules at one prompt."""
    interactive = sys.stdin.isatty()
    with reading.open(world) as opened:
        conversation = Conversation(opened, reading.perspective)
        if interactive:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (it gives input() editing and history)
            say(f"{world or 'An empty world'}: {opened.head:,} rows. Type :help, or :quit.")
        for text in _inputs(interactive=interactive):
            try:
                reply = conversation.evaluate(text)
            except KeyboardInterrupt:
                if not interactive:
                    raise
                reply = Reply("error", "Interrupted.")
            except Exception as error:
                reply = Reply("error", describe_fault(error))
            if reply.kind == "quit":
                break
            _show(reply, as_json=reading.as_json)


def _inputs(*, interactive: bool) -> Iterator[str]:
    """Each whole thing typed. A blank line ends one that is unfinished."""
    lines: list[str] = []
    while True:
        try:
            line = input(("   ...> " if lines else "fabulog> ") if interactive else "")
        except KeyboardInterrupt:
            if not interactive:
                raise
            lines = []
            say()
            continue
        except EOFError:
            if interactive:
                say()
            yield "\n".join(lines)
            return
        lines.append(line.removeprefix("\ufeff"))
        if not line.strip() or is_complete("\n".join(lines)):
            yield "\n".join(lines)
            lines = []


def _show(reply: Reply, *, as_json: bool) -> None:
    if reply.kind == "error":
        complain(f"error: {reply.content}")
    elif reply.kind == "result":
        show_result(reply.content, as_json=as_json)
    elif reply.content:
        (complain if as_json else say)(reply.content)
    sys.stdout.flush()
