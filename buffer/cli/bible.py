import sys
from pathlib import Path
from typing import Annotated

from ..common.files import is_standard_output
from ..common.progress import shown_progress
from ..show.bible_file import suffix_for
from ..show.report.labels import title_of
from .options import ReadOptions, WorldPaths, text_option
from .output import Force, check_destination
from .terminal import show_result, warn_all


def command(
    world: WorldPaths,
    reading: ReadOptions,
    output: Annotated[
        str | None,
        text_option("FILE", "The .html, .md or .docx to write; else it prints.", "-o", "--output"),
    ] = None,
    title: Annotated[str | None, text_option("TEXT", "The bible's heading.", "--title")] = None,
    force: Force = False,
) -> None:
    first, path = Path(world[0]), None if output == "-" else output
    name = None if world[0] == "-" else title_of(first)
    check_destination(path or "-", suffix_for(path or "-"), world, reading, force=force)
    with reading.open(world) as opened, shown_progress("Gathering"):
        bible = opened.bible(path, title=title or name, force=force, **reading.perspective)
    warn_all(bible.warnings)
    if path is not None and is_standard_output(path):
        return
    if reading.as_json:
        show_result(bible, as_json=True)
    elif path is None:
        sys.stdout.buffer.write(str(bible).encode())
    else:
        show_result(f"Wrote {path}.", as_json=False)
