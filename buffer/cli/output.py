"""What the commands that write a file check before they start."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.files import FilePath, check_output, is_own_output, is_same_file
from ..errors import BadArgument, BadFile
from ..sources.imports.gathering import files_read
from .options import ReadOptions

Force = Annotated[
    bool, Option("--force", help="Replace FILE even if it is not an unchanged, earlier output.")
]


def check_destination(
    output: str, suffix: str, sources: Iterable[FilePath], reading: ReadOptions, *, force: bool
) -> None:
    """Refuse an output that may not be written, or that the command reads. "-" is a stream."""
    helpers = [*(reading.rules or ()), *(reading.functions or ())]
    helpers += [Path(file) for file in (reading.calendar, reading.reader_rules) if file]
    written = 1 if output == "-" else os.path.expanduser(output)
    for source in _files_read([*sources, *helpers], written):
        if is_same_file(0 if source == "-" else os.path.expanduser(source), written):
            raise BadArgument(
                f"That would overwrite {source}, which is being read. Name another file with -o."
            )
    if output != "-":
        check_output(output, suffix, force=force)


def _files_read(sources: Iterable[FilePath], written: str | int) -> Iterator[FilePath]:
    """List the files that will be read. An earlier output in a folder is not one of them."""
    for source in sources:
        if not os.path.isdir(os.path.expanduser(source)):
            yield source
        elif isinstance(written, str) and not is_own_output(written):
            with contextlib.suppress(BadFile):  # opening the folder reports it
                yield from files_read(os.fspath(source))
