import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BadArgument
from .export import is_same_file
from .options import ReadOptions, WorldPaths, text_option
from .terminal import show_result, warn_all


def command(
    world: WorldPaths,
    reading: ReadOptions,
    output: Annotated[
        str | None,
        text_option("FILE", "The page to write; by default, named after WORLD.", "-o", "--output"),
    ] = None,
    title: Annotated[str | None, text_option("TEXT", "The page's heading.", "--title")] = None,
    instruments: Annotated[
        bool, Option("--instruments", help="Add the readings of supply, diversity and grounding.")
    ] = False,
) -> None:
    """Draw a world as one self-contained HTML page."""
    name = (
        "report"
        if world[0] == "-"
        else Path(world[0]).resolve().stem
        if os.path.isdir(world[0])
        else Path(world[0]).stem
    )
    output = f"{name}.html" if output is None else output
    for source in (*world, *map(str, reading.rules or ())):
        if is_same_file(source, 1 if output == "-" else output):
            raise BadArgument(f"The page would overwrite {source}. Name another file with -o.")
    with reading.open(world) as opened:
        path = None if output == "-" else output
        report = opened.report(
            path, title=title or name, instruments=instruments, **reading.perspective
        )
    warn_all(report.warnings)
    if path is None:
        sys.stdout.buffer.write(report.encode())
    else:
        written = {"path": path, "warnings": report.warnings}
        show_result(written if reading.as_json else f"Wrote {path}.", as_json=reading.as_json)
