"""The arguments and options that commands share, and opening the world that they name."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..api import World
from ..authoring.functions import load_functions
from ..common.progress import shown_progress
from ..common.times import typed
from ..formats import open_world
from ..sources.corrections.remarks import is_remark
from ..sources.files import FactsFile
from ..sources.imports.summary import without_spoilers
from ..verbs.frames import require_frame
from .terminal import complain, warn_all

WorldPaths = Annotated[
    list[str],
    Argument(metavar="WORLD...", help="A world file; or files or a folder, to load in memory."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="HEADER=FIELD", help="What a column holds; or HEADER=ignore."),
]
Dates = Annotated[
    str | None,
    Option("--dates", metavar="ORDER", help="day-, month- or year-first; or as in %d/%m/%y."),
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
AsCsv = Annotated[bool, Option("--csv", help="Print the result as CSV.")]


def text_option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


OrderBy = Annotated[str | None, text_option("COLUMNS", 'Sort the rows, as in "N desc, Who".')]
Limit = Annotated[int | None, Option(metavar="N", min=0, help="Keep only the first rows.")]
FactsFolder = Annotated[
    Path | None, text_option("DIR", "A folder of NAME.csv, .tsv, .facts or .json files.")
]
HasHeader = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether CSV and TSV files start with column names."),
]
WITNESSING = ".use witnessing."
Witnessing = Annotated[bool, Option("--witnessing", help="People believe what they see and hear.")]
Pipeline = Annotated[
    str | None, text_option("NAME", "spaCy's, or its folder, to parse prose (en_core_web_sm).")
]
ReaderRules = Annotated[Path | None, text_option("FILE", "Rules to add to the reader of prose.")]
FunctionFiles = Annotated[
    list[Path] | None, text_option("FILE.py", "Run it, and let rules call its functions.")
]
CalendarFile = Annotated[str | None, text_option("FILE.yaml", "An invented calendar.")]
MaxRows = Annotated[int | None, text_option("N", "The most rows a query may derive.")]
MaxSeconds = Annotated[float | None, text_option("N", "The longest a query may run.")]


def rules_from(file: Path | None) -> str:
    return "" if file is None else "".join(FactsFile(str(file)).lines())


def calendar_from(path: str | None) -> dict[str, Any] | None:
    if path is None:
        return None
    from ..sources.items.yaml_items import calendar_in

    return calendar_in(path)


def columns_from(given: list[str] | None) -> dict[str, str]:
    pairs = (each.rpartition("=") for each in given or ())
    return {header or field: field.strip() for header, _, field in pairs}


def paths_and_rest(arguments: list[str], at_least: int = 0) -> tuple[list[str], list[str]]:
    """The first is a path, and so is each that follows it and names a file or has a folder's /."""
    count = 1
    while count < len(arguments) - at_least and _is_path(arguments[count]):
        count += 1
    return arguments[:count], arguments[count:]


def _is_path(word: str) -> bool:
    return ("." in word[1:] or "/" in word) and os.path.exists(os.path.expanduser(word))


def number_or_text(given: str | None) -> Any:
    """The library checks it further: text may be a date or a row's id."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return None if given is None else kind(given)
    return given


def opening_stage(paths: object) -> str:
    """No stage is shown while standard input may still be being typed."""
    return "" if "-" in (paths if isinstance(paths, list) else [paths]) else "Reading"


@dataclass
class ReadOptions:
    """A command with a parameter of this type takes all of these options."""

    frame: Annotated[
        str | None, text_option("FRAME", "Whose truth, such as knows:person:ada.", "--frame")
    ] = None
    as_of: Annotated[str | None, text_option("TIME", "Story time: a number or a date.")] = None
    asserted_as_of: Annotated[str | None, text_option("SEQ", "Read the log up to here.")] = None
    told_as_of: Annotated[str | None, text_option("CHAPTER", "Only what is told by then.")] = None
    correlated: Annotated[bool, Option("--correlated", help="Treat aka as same_as.")] = False
    rules: Annotated[list[Path] | None, text_option("FILE", "Add rules; may be repeated.")] = None
    witnessing: Witnessing = False
    functions: FunctionFiles = None
    calendar: CalendarFile = None
    column: Columns = None
    dates: Dates = None
    pipeline: Pipeline = None
    reader_rules: ReaderRules = None
    max_rows: MaxRows = None
    max_seconds: MaxSeconds = None
    as_json: AsJson = False

    @property
    def perspective(self) -> dict[str, Any]:
        """The keywords for a read: only those that were given."""
        keywords = {
            "frame": self.frame,
            "as_of": typed(self.as_of),
            "asserted_as_of": number_or_text(self.asserted_as_of),
            "told_as_of": typed(self.told_as_of),
            "correlated": self.correlated or None,
        }
        return {name: given for name, given in keywords.items() if given is not None}

    @property
    def limits(self) -> dict[str, Any]:
        return {"max_rows": self.max_rows, "max_seconds": self.max_seconds}

    def for_readers(self) -> dict[str, Any]:
        """The keywords that say how to import a file."""
        return {
            "columns": columns_from(self.column),
            "dates": self.dates,
            "pipeline": self.pipeline,
            "reader_rules": rules_from(self.reader_rules),
        }

    def may_show(self, warning: object) -> bool:
        return not (self.perspective.keys() - {"correlated"} and is_remark(warning))

    def tell(self, reading: str) -> None:
        is_limited = self.perspective.keys() - {"correlated"}
        complain(without_spoilers(reading) if is_limited else reading)

    @contextlib.contextmanager
    def open(
        self,
        path: str | list[str] | None,
        hear: Callable[[str], object] | None = None,
        *,
        write: bool = False,
        with_rules: bool = True,
    ) -> Iterator[World]:
        """The world at `path` with the rules added; with no path, an empty one in memory.

        `hear` is given the warnings, and then nothing is printed.
        """
        warnings: list[object] = []
        options: dict[str, Any] = {"functions": load_functions(self.functions or ()), **self.limits}
        options["calendar"] = calendar_from(self.calendar)
        if path is None or write:
            world = World(path[0] if isinstance(path, list) else path, **options)
        else:
            options |= self.for_readers()
            with shown_progress(opening_stage(path)) as options["progress"]:
                tell = None if hear else self.tell
                world = open_world(path, warn=warnings.append, tell=tell, **options)
            warnings = [each for each in warnings if self.may_show(each)]
        with world:
            with shown_progress("Applying rules"):
                for file in (self.rules or ()) if with_rules else ():
                    warnings += world.add_rules(file)
                if self.witnessing:
                    world.add_rules(WITNESSING)
                if hear:
                    for warning in warnings:
                        hear(str(warning))
                else:
                    warn_all(warnings)
                if with_rules and not write:
                    require_frame(world, self.frame, self.perspective)
            yield world
