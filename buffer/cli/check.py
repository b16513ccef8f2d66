import sys
import time
from typing import Annotated

from typer import Exit, Option

from ..common.progress import shown_progress
from ..errors import BadArgument, BadFile, FabulogError
from ..formats.following import FollowedFiles
from ..show.findings import WrittenFindings, kind_of
from ..sources.files import STANDARD_INPUT
from .options import ReadOptions, WorldPaths, text_option
from .output import Force, check_destination
from .terminal import FOUND_SOMETHING, complain, say, show_result, warn_all

_OUTPUT = "Also write a .docx copy with comments (FOLDER/ for several), or a .csv or .md list."


def command(
    world: WorldPaths,
    reading: ReadOptions,
    watch: Annotated[bool, Option("--watch", help="Check again whenever a file is saved.")] = False,
    output: Annotated[str | None, text_option("FILE", _OUTPUT, "-o", "--output")] = None,
    force: Force = False,
) -> None:
    if watch and output is not None:
        raise BadArgument("--watch writes no file. Give either it or -o.")
    if output is not None and (kind := kind_of(output)):
        check_destination(output, kind, world, reading, force=force)
    if watch:
        _watch(world, reading)
    elif _found_any(world, reading, output, force=force):
        raise Exit(FOUND_SOMETHING)


def _found_any(
    world: list[str], reading: ReadOptions, output: str | None = None, *, force: bool = False
) -> bool:
    with reading.open(world) as opened:
        if not opened.head:
            raise BadFile(
                f"No facts were read from {', '.join(world)}, so there is nothing to check. "
                "Name a manuscript, a list of scenes, or the folder that holds them."
            )
        with shown_progress("Checking"):
            if output is None:
                written = WrittenFindings(opened.check(**reading.perspective), [], [])
            else:
                written = opened.write_findings(output, force=force, **reading.perspective)
        findings = written.findings
        show_result(findings, as_json=reading.as_json)
        if findings and findings.compared and not reading.as_json:
            say(findings.compared)
        warn_all(written.warnings)
        for path in written.paths:
            (complain if reading.as_json else say)(f"Wrote {path}.")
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
