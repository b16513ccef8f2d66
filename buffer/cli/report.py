import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.files import is_standard_output
from ..common.progress import shown_progress
from ..show.report.labels import title_of
from .options import ReadOptions, WorldPaths, text_option
from .output import Force, check_destination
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
    force: Force = False,
) -> None:
    first = Path(world[0])
    name = "report" if world[0] == "-" else (first.resolve() if first.is_dir() else first).stem
    output = f"{name}.html" if output is None else output
    check_destination(output, ".html", world, reading, force=force)
    with reading.open(world) as opened, shown_progress("Drawing"):
        path = None if output == "-" else output
        title = title or (None if world[0] == "-" else title_of(first))
        report = opened.report(
            path, title=title, instruments=instruments, force=force, **reading.perspective
        )
    warn_all(report.warnings)
    if path is None:
        sys.stdout.buffer.write(report.encode())
    elif not is_standard_output(path):
        written = {"path": path, "warnings": report.warnings}
        show_result(written if reading.as_json else f"Wrote {path}.", as_json=reading.as_json)
