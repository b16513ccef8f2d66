import os
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..common.progress import shown_progress
from ..errors import BadArgument, BadFile, FabulogError
from ..sources.files import STANDARD_INPUT, files_below
from .options import ReadOptions, WorldPaths
from .terminal import FOUND_SOMETHING, complain, say, show_result

_SECONDS_BETWEEN_LOOKS = 0.4


def command(
    world: WorldPaths,
    reading: ReadOptions,
    watch: Annotated[bool, Option("--watch", help="Check again whenever a file is saved.")] = False,
) -> None:
    if watch:
        _watch(world, reading)
    elif _found_any(world, reading):
        raise Exit(FOUND_SOMETHING)


def _found_any(world: list[str], reading: ReadOptions) -> bool:
    with reading.open(world) as opened:
        if not opened.head:
            raise BadFile(
                f"No facts were read from {', '.join(world)}, so there is nothing to check. "
                "Name a manuscript, a list of scenes, or the folder that holds them."
            )
        with shown_progress("Checking"):
            findings = opened.check(**reading.perspective)
        show_result(findings, as_json=reading.as_json)
        if findings and findings.compared and not reading.as_json:
            say(findings.compared)
    return bool(findings)


def _stamps(paths: list[Path]) -> list[object]:
    stamps: list[object] = []
    for path in paths:
        for file in files_below(path) if path.is_dir() else (path, Path(f"{path}-wal")):
            try:
                status = os.stat(file)
            except OSError:  # an editor may save by deleting and renaming
                continue
            stamps += [(file, status.st_mtime_ns, status.st_size)] if status.st_size else []
    return stamps


def _watch(world: list[str], reading: ReadOptions) -> None:
    if STANDARD_INPUT in world:
        raise BadArgument("--watch needs files to watch, and not standard input.")
    paths = [Path(each).expanduser() for each in (*world, *(reading.rules or ()))]
    checked, seen = None, _stamps(paths)
    while True:
        now = _stamps(paths)
        if now == seen != checked:  # it has changed, and is no longer being written
            checked = now
            try:
                _found_any(world, reading)
            except FabulogError as error:
                complain(f"error: {error}")
            if not reading.as_json:
                say(f"Checked at {time.strftime('%H:%M:%S')}. Watching; Ctrl-C stops.\n")
            sys.stdout.flush()
        seen = now
        time.sleep(_SECONDS_BETWEEN_LOOKS)
