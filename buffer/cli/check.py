import sys
import time
from typing import Annotated

from typer import Exit, Option

from ..common.progress import shown_progress
from ..errors import BadArgument, BadFile, FabulogError
from ..formats.following import FollowedFiles
from ..sources.files import STANDARD_INPUT
from .options import ReadOptions, WorldPaths
from .terminal import FOUND_SOMETHING, complain, say, show_result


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


def _watch(world: list[str], reading: ReadOptions) -> None:
    if STANDARD_INPUT in world:
        raise BadArgument("--watch needs files to watch, and not standard input.")
    rules = [*(reading.rules or ()), *filter(None, [reading.reader_rules])]
    files = FollowedFiles([*world, *rules, *filter(None, [reading.calendar])])
    for _ in files.saves():
        try:
            with files.rereading():
                _found_any(world, reading)
        except FabulogError as error:
            complain(f"error: {error}")
        if not reading.as_json:
            say(f"Checked at {time.strftime('%H:%M:%S')}. Watching; Ctrl-C stops.\n")
        sys.stdout.flush()
