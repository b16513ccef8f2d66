import contextlib
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..agents.instruments.models import Readings
from ..api import World
from ..common.progress import shown_progress
from ..common.times import typed
from ..errors import BadArgument
from ..sources.books.chunks import CHUNK_SIZE
from ..sources.books.documents import SUFFIXES, text_of
from ..sources.books.documents.folder import books_of
from ..sources.books.results import Estimate, Ingested
from ..sources.files import FactsFile
from ..sources.imports.gathering import Gathered, gather
from ..sources.imports.summary import summary
from ..sources.readers import READERS
from . import import_
from .model_options import ModelOptions
from .options import AsJson, Pipeline, ReaderRules, rules_from, text_option
from .readings import show_readings
from .terminal import complain, show_result

_LONG_READING = 10  # calls
_STAGES = {"parsing": "Parsing", "registry": "Finding names", "facts": "Reading facts"}


def _text_of(file: FactsFile, found: Gathered) -> str:
    """Return what a model is to read, and say what that is."""
    if not found.documents:
        return text_of(file)
    books = books_of(found.documents)
    complain(summary(file.name, len(found.documents), books, found.left_out))
    if not (found.folders or found.documents[0].is_project):
        return text_of(file)
    lines = []
    for chapter in (chapter for book in books for chapter in book.chapters()):
        scenes = ("\n\n".join(text.text for text in each.paragraphs) for each in chapter.scenes)
        lines += [f"# {chapter.label} {chapter.title}".strip(), "\n\n* * *\n\n".join(scenes)]
    return "\n\n".join(lines)


def command(
    world: Annotated[Path, Argument(metavar="WORLD", help="The world file; created if need be.")],
    text_file: Annotated[
        str, Argument(metavar="TEXT_FILE", help="Prose, or its folder; - is standard input.")
    ],
    models: ModelOptions,
    source: Annotated[
        str | None, text_option("ID", "Who claims it in the world; none for narration.")
    ] = None,
    at: Annotated[str | None, text_option("TIME", "The story time of the text's present.")] = None,
    told_at: Annotated[str | None, text_option("N", "Else each chapter has its own.")] = None,
    frame: Annotated[str | None, text_option("FRAME", "Whose truth (canon).", "--frame")] = None,
    time_convention: Annotated[
        str | None, text_option("TEXT", 'How times are written: "days since the wedding".')
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be written.")] = False,
    estimate: Annotated[
        bool, Option("--estimate", help="Count the calls and tokens, and make none.")
    ] = False,
    again: Annotated[bool, Option("--again", help="Read it even if it was read before.")] = False,
    chunk_size: Annotated[int, Option(metavar="N", help="Characters in a chunk.")] = CHUNK_SIZE,
    max_items: Annotated[
        int | None, text_option("N", "The most facts in a reply; stops a small model's loops.")
    ] = None,
    encoding: Annotated[str | None, text_option("NAME", "If not Unicode: cp1252.")] = None,
    sync: Annotated[bool, Option("--sync", help="Withdraw what it no longer says.")] = False,
    pipeline: Pipeline = None,
    reader_rules: ReaderRules = None,
    as_json: AsJson = False,
) -> None:
    if world.suffix.lower() in (*READERS, *SUFFIXES):
        raise BadArgument(
            f"{world} is not named like a world. The world comes first, as in "
            "`fabulog read story.world story.txt`."
        )
    file = FactsFile(text_file, encoding)
    model = models.build()
    if model is None and (chunk_size != CHUNK_SIZE or max_items or time_convention or estimate):
        raise BadArgument(
            "--chunk-size, --max-items, --time-convention and --estimate are for a model. Name one "
            "with --model, or leave them out."
        )
    found = gather([text_file], file)
    if model is None and (found.documents or found.folders):
        # As an import, the world remembers which facts this file stands behind.
        return import_.command(
            world, [text_file], frame, at, source, told_at, again=again, sync=sync, dry_run=dry_run,
            encoding=encoding, pipeline=pipeline, reader_rules=reader_rules, as_json=as_json,
        )  # fmt: skip
    if sync:
        raise BadArgument("--sync is for a manuscript's file that is read with no model.")
    text = _text_of(file, found)
    path = world.expanduser()
    readings: list[Readings] = []

    def examine(trial: World, head_before: int) -> None:
        readings.append(trial.instruments(since=head_before))

    def show_estimate(cost: Estimate) -> None:
        if estimate:
            show_result(cost._asdict() if as_json else str(cost), as_json=as_json)
            raise Exit
        if cost.calls >= _LONG_READING:
            complain(cost)

    dry_run = dry_run or estimate
    with contextlib.ExitStack() as stack, shown_progress("Reading") as report:

        def read(opened: World, prose: str) -> Ingested:
            return stack.enter_context(opened).ingest(
                prose,
                source,
                typed(at),
                typed(told_at),
                frame,
                title=Path(file.name).name,
                time_convention=time_convention,
                dry_run=dry_run,
                again=again,
                chunk_size=chunk_size,
                max_items=max_items,
                progress=lambda at: report(_STAGES[at.stage], at.done, at.total),
                estimate=show_estimate if prose else None,
                pipeline=pipeline,
                reader_rules=rules_from(reader_rules),
                examine=examine if dry_run else None,
            )

        read(World(model=model), "")  # a bad option should not leave a new file behind
        if dry_run and not path.exists():
            result = read(World(model=model), text)
        else:
            result = read(World(path, model=model, read_only=dry_run), text)
    if dry_run and as_json:
        show_result(result.to_dict() | {"instruments": readings[-1]}, as_json=True)
        return
    show_result(result, as_json=as_json)
    if dry_run:
        show_readings(readings[-1])
