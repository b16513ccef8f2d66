from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..common.progress import shown_progress
from ..common.times import typed
from ..errors import BadArgument
from ..formats import Imported, Trial, import_into, trial_import
from ..sources.books.documents import SUFFIXES
from ..sources.readers import READERS
from ..sources.supported import FOREIGN, PROJECTS
from .options import (
    AsJson,
    CalendarFile,
    Columns,
    Dates,
    Pipeline,
    ReaderRules,
    Witnessing,
    calendar_from,
    columns_from,
    opening_stage,
    rules_from,
    text_option,
)
from .readings import show_readings
from .terminal import complain, say, show_result, warn_all

_NOT_WORLDS = {*READERS, *SUFFIXES, *PROJECTS, *FOREIGN, ".html", ".htm", ".gexf", ".parquet"}


def command(
    world: Annotated[Path, Argument(metavar="WORLD", help="The world file; created if need be.")],
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="CSV, XLSX, YAML, JSON…; - is standard input.")
    ],
    frame: Annotated[str | None, text_option("FRAME", "For items without one.", "--frame")] = None,
    at: Annotated[str | None, text_option("TIME", "Story time for items without one.")] = None,
    source: Annotated[str | None, text_option("ID", "For items without one.")] = None,
    told_at: Annotated[str | None, text_option("N", "For items without one.")] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Write the good items, and list the others.")
    ] = False,
    again: Annotated[bool, Option("--again", help="Add items even if imported before.")] = False,
    sync: Annotated[bool, Option("--sync", help="Withdraw what a file no longer says.")] = False,
    origin: Annotated[
        str | None, text_option("NAME", "The name that the file was imported under.", "--as")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be written.")] = False,
    mode: Annotated[
        str | None, text_option("MODE", "Of a new world: fiction or tracking.", "--mode")
    ] = None,
    timezone: Annotated[str | None, text_option("ZONE", "Of a new world: Europe/London.")] = None,
    calendar: CalendarFile = None,
    encoding: Annotated[str | None, text_option("NAME", "If not Unicode: cp1252.")] = None,
    format: Annotated[str | None, text_option("NAME", "If not the file's ending: csv.")] = None,
    decimal: Annotated[str | None, text_option("MARK", "In numbers: point or comma.")] = None,
    dates: Dates = None,
    column: Columns = None,
    witnessing: Witnessing = False,
    pipeline: Pipeline = None,
    reader_rules: ReaderRules = None,
    as_json: AsJson = False,
) -> None:
    if world.suffix.lower() in _NOT_WORLDS and not world.exists():
        raise BadArgument(
            f"{world} is named like a file of facts or a document. The world comes first, as in "
            "`fabulog import story.world facts.jsonl`."
        )
    options: dict[str, Any] = {
        "mode": mode,
        "timezone": timezone,
        "frame": frame,
        "at": typed(at),
        "source": source,
        "told_at": typed(told_at),
        "on_error": "skip" if skip_bad else "raise",
        "encoding": encoding,
        "format": format,
        "decimal": decimal,
        "dates": dates,
        "columns": columns_from(column),
        "calendar": calendar_from(calendar),
        "again": again,
        "sync": sync,
        "origin": origin,
        "witnessing": witnessing,
        "pipeline": pipeline,
        "reader_rules": rules_from(reader_rules),
    }
    with ExitStack() as stack:
        with shown_progress(opening_stage(files)) as options["progress"]:
            trial = stack.enter_context(trial_import(world, files, **options)) if dry_run else None
            imported = trial.imported if trial else import_into(world, files, **options)
        if trial:
            _show_trial(trial, as_json=as_json)
        else:
            _show(imported, as_json=as_json)


def _show(imported: Imported, *, as_json: bool) -> None:
    if not as_json:
        warn_all(imported.warnings)
        for problem in imported.rejected:
            complain(f"skipped: {problem}")
    show_result(imported, as_json=as_json)


def _readings(trial: Trial) -> dict[str, Sequence[object]]:
    """What a dry run lists, by title."""
    return {"would_write": trial.written, "would_withdraw": trial.withdrawn}


def _show_trial(trial: Trial, *, as_json: bool) -> None:
    instruments = trial.world.instruments(since=trial.head_before)
    if as_json:
        data = trial.imported.to_dict() | _readings(trial) | {"instruments": instruments}
        show_result(data, as_json=True)
        return
    _show(trial.imported, as_json=False)
    for title, lines in _readings(trial).items():
        if lines:
            say("\n  ".join([f"{title.replace('_', ' ')}:", *map(str, lines)]))
    show_readings(instruments)
    say("This was a dry run: nothing was written.")
