from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BadArgument
from ..formats import import_into
from ..formats.readers import READERS
from .options import AsJson, number_or_text, text_option
from .terminal import complain, show_result, warn_all


def command(
    world: Annotated[Path, Argument(metavar="WORLD", help="The world file; created if need be.")],
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Items or dumps; - is standard input.")
    ],
    frame: Annotated[str | None, text_option("FRAME", "For items without one.", "--frame")] = None,
    at: Annotated[str | None, text_option("TIME", "Story time for items without one.")] = None,
    source: Annotated[str | None, text_option("ID", "For items without one.")] = None,
    told_at: Annotated[str | None, text_option("N", "For items without one.")] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Write the good items, and list the others.")
    ] = False,
    again: Annotated[bool, Option("--again", help="Add items even if imported before.")] = False,
    mode: Annotated[
        str | None, text_option("MODE", "Of a new world: fiction or tracking.", "--mode")
    ] = None,
    timezone: Annotated[str | None, text_option("ZONE", "Of a new world: Europe/London.")] = None,
    encoding: Annotated[str | None, text_option("NAME", "If not Unicode: cp1252.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add files of facts to a world, all or nothing."""
    if world.suffix.lower() in READERS and not world.exists():
        raise BadArgument(
            f"{world} is named like a file of facts. The world comes first, as in "
            "`fabulog import story.world facts.jsonl`."
        )
    imported = import_into(
        world,
        files,
        mode=mode,
        timezone=timezone,
        frame=frame,
        at=number_or_text(at),
        source=source,
        told_at=number_or_text(told_at),
        on_error="skip" if skip_bad else "raise",
        encoding=encoding,
        again=again,
    )
    if not as_json:
        warn_all(imported.warnings)
        for problem in imported.rejected:
            complain(f"skipped: {problem}")
    show_result(imported, as_json=as_json)
