import contextlib
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..api import World
from ..authoring.functions import load_functions
from ..common.extras import optional
from ..errors import BadArgument
from ..formats import open_world
from ..log.checkpoints import end_by_signal
from ..log.identity import is_world
from ..mcp.service import LEAST_CHARS, MAX_CHARS, Service
from ..sources.files import STANDARD_INPUT
from ..sources.readers import READERS
from ..verbs.frames import missing_frame
from .model_options import ModelOptions
from .options import (
    WITNESSING,
    FunctionFiles,
    MaxRows,
    MaxSeconds,
    ReadOptions,
    Witnessing,
    text_option,
)
from .terminal import warn, warn_all

Served = Annotated[
    str, Argument(metavar="WORLD", help="A world file, made if need be; or a file of facts.")
]


def command(
    world: Served,
    models: ModelOptions,
    read_only: Annotated[bool, Option("--read-only", help="Offer no tool that writes.")] = False,
    frame: Annotated[
        str | None, text_option("FRAME", "Confine every tool to this frame.", "--frame")
    ] = None,
    as_of: Annotated[str | None, text_option("TIME", "Confine them to this story time.")] = None,
    told_as_of: Annotated[str | None, text_option("N", "And to what is told by here.")] = None,
    asserted_as_of: Annotated[str | None, text_option("SEQ", "And to the log up to here.")] = None,
    mode: Annotated[
        str | None, text_option("MODE", "For a new world: fiction or tracking.", "--mode")
    ] = None,
    rules: Annotated[list[Path] | None, text_option("FILE", "Add rules; may be repeated.")] = None,
    witnessing: Witnessing = False,
    functions: FunctionFiles = None,
    max_rows: MaxRows = None,
    max_seconds: MaxSeconds = None,
    max_chars: Annotated[
        int, Option(metavar="N", min=LEAST_CHARS, help="Cut each result to about this length.")
    ] = MAX_CHARS,
) -> None:
    optional("mcp.server.lowlevel", "mcp")
    from ..mcp.server import serve

    if world == STANDARD_INPUT:
        raise BadArgument("Standard input carries the protocol. Name a file, such as story.world.")
    reading = ReadOptions(frame, as_of, asserted_as_of, told_as_of)
    perspective = reading.perspective
    options: dict[str, Any] = {"mode": mode, "max_rows": max_rows, "max_seconds": max_seconds}
    with contextlib.ExitStack() as stack:
        with contextlib.redirect_stdout(sys.stderr):  # a file of functions may print
            options |= {"model": models.build(), "functions": load_functions(functions or ())}
            writes = not read_only and not perspective and _takes_writes(world)
            if writes and rules and not Path(world).expanduser().exists():
                World(**options, rules=rules).close()  # faulty rules should leave no new file
            opened = (
                World(world, **options)
                if writes
                else open_world(
                    world,
                    warn=lambda each: warn(each) if reading.may_show(each) else None,
                    tell=reading.tell,
                    **options,
                )
            )
            stack.enter_context(opened)
            for file in (*(rules or ()), *[WITNESSING] * witnessing):
                warn_all(opened.add_rules(file))
        service = Service(opened, read_only=not writes, max_chars=max_chars, **perspective)
        if fault := missing_frame(opened, frame, {}):  # a game may be about to fill it
            warn(fault)
        # The SDK's reader would sit out a KeyboardInterrupt. Every write is atomic in any case.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, end_by_signal))
        serve(service)


def _takes_writes(path: str) -> bool:
    """Whether the path is, or can become, a world file. A file of facts is read-only."""
    file = Path(path).expanduser()
    if is_world(file):
        return True
    if file.exists() and file.stat().st_size:
        warn(f"{path} is not a world file, so no tool can write to it. See `fabulog import`.")
        return False
    return file.suffix.lower() not in READERS
