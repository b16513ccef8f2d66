"""A manuscript as editions to import. It is parsed early, and read once the cast is in.

Its files are read as one story, but each stands behind its own facts.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ...common.chronology import Period
from ...common.chronology.axis import DATES
from ...common.values import to_engine
from ...errors import BadArgument, BadFile
from ...log.record import ORIGIN, details
from ...world.reasoner import View
from ..books.documents.folder import Document, books_of
from ..books.documents.model import Book
from ..books.reader.parsing import Parse, check_english, parse
from ..books.reader.story import Reading, Story, known_to
from ..books.reader.timing import anchored, details_of, timed
from ..corrections.file import is_corrections
from ..corrections.prose import ProseCorrections
from ..files import Entry, FactsFile, origin_of
from .correcting import Correcting
from .gathering import Gathered
from .origins import Origins
from .summary import summary
from .updating import Edition

PART_OF = "part of "  # starts the fingerprint of a file that was read with its folder
_ENOUGH_TO_TELL = 50  # words, to say of one file among several that it is not English


class Manuscript(NamedTuple):
    name: str
    documents: list[Document]
    folders: list[str]
    parse: Parse
    is_series: bool


def parsed(found: Gathered, pipeline: str | None) -> Manuscript:
    documents, file = found.documents, found.documents[0].file
    name = _name(found)
    books = books_of(documents)
    whole = Book("", [part for book in books for part in book.parts], [])
    if not any(whole.paragraphs()):
        harm = "--sync would withdraw all that it brought" if file.replaces else "nothing was read"
        kinds = ", ".join(dict.fromkeys(each.kind for book in books for each in book.left_out))
        raise BadFile(f"{name} has no text, so {harm}." + f" Left out: {kinds}." * bool(kinds))
    place = name
    try:
        for document in documents:
            if len(document.text.split()) > _ENOUGH_TO_TELL:
                place = document.file.name
                check_english([document.text])
        place = name
        manuscript = Manuscript(
            name, documents, found.folders, parse(whole, pipeline, file.progress), len(books) > 1
        )
    except BadArgument as error:
        raise BadFile(f"{place}: {error}") from None
    file.tell(summary(name, len(documents), books, found.left_out))
    return manuscript


def _name(found: Gathered) -> str:
    """Return it as it was given: by its folders, and the files outside them."""
    names = [
        next((f for f in found.folders if Path(each.file.path).is_relative_to(f)), each.file.name)
        for each in found.documents
    ]
    first, *rest = dict.fromkeys(names)
    return f"{first} to {rest[-1]}" if rest[1:] else " and ".join([first, *rest])


def _root(document: Document) -> str:
    """A project is known by its folder, though its main file may be what was named."""
    path = Path(document.file.path).expanduser()
    return str(path.parent if path.is_file() else path)


def _origin(document: Document, origins: Origins) -> str:
    return origins.name_for(
        FactsFile(_root(document)) if document.is_project else document.file, []
    )


def _is_within(origin: str, folder: str, origins: Origins) -> bool:
    inner, outer = (os.path.normpath(origins.folder / name) for name in (origin, folder))
    return Path(inner).is_relative_to(outer)


def _was_prose(origin: str, origins: Origins) -> bool:
    rows = origins.rows(sorted(origins.held[origin])[:1])
    return any("quote" in details(row) and "line" in details(row) for row in rows)


def dropped(folders: Sequence[str], read: Sequence[str], origins: Origins) -> list[Edition]:
    """Return an empty edition for each chapter that these folders no longer have."""
    roots = [origins.name_for(FactsFile(folder), []) for folder in folders]
    return [
        Edition(name, name, [], in_ids=True, is_cited=True, is_prose=True)
        for name in origins.held
        if name not in read and any(_is_within(name, root, origins) for root in roots)
        if _was_prose(name, origins)
    ]


def _check_whole(names: Sequence[str], roots: Sequence[str], origins: Origins) -> None:
    """Read alone, a chapter would lose its place in its book."""
    for name in names:
        mark = origins.fingerprints.get(name, "")
        folder = mark.removeprefix(PART_OF)
        if folder != mark and not any(_is_within(folder, root, origins) for root in roots):
            raise BadArgument(
                f"{name} was read as part of the folder {folder}, which gives it its place in "
                "the telling. Import that folder, with --sync."
            )


def editions_of(
    manuscript: Manuscript,
    origins: Origins,
    known_as: str | None,
    own_rules: str,
    correcting: Correcting,
) -> list[Edition]:
    documents = manuscript.documents
    names = [known_as or _origin(document, origins) for document in documents]
    roots = [origins.name_for(FactsFile(folder), []) for folder in manuscript.folders]
    _check_whole(names, roots, origins)
    editions, owners = [], {}
    for document, name in zip(documents, names, strict=True):
        edition = Edition(document.file.name, name, [], in_ids=True, is_cited=True, is_prose=True)
        root = next((root for root in roots if _is_within(name, root, origins)), None)
        edition.fingerprint = f"{PART_OF}{root}" if root and not document.is_project else ""
        editions.append(edition)
        for file in {edition.name, *(block.file for block in document.blocks)}:
            inner = os.path.relpath(file, _root(document)) if document.is_project else ""
            place = f"{edition.name.rstrip('/')}/{Path(inner).as_posix()}" if inner else file
            owners[file] = edition, place
    editions += dropped(manuscript.folders, names, origins)
    held = set[int]().union(*(origins.held.get(each.origin, ()) for each in editions))
    # The rows of a file that was renamed still bear its old name.
    own = {each.origin for each in editions} | {
        old for row in origins.rows(held) if (old := origin_of(row).get(ORIGIN))
    }
    first = PurePosixPath(names[0])
    is_folder = names[1:] or (roots and not documents[0].is_project)
    title = (origins.folder / (roots[0] if roots else first.parent)).resolve().name
    view, progress = origins.write.view(), documents[0].file.progress
    known = known_to(view, sorted({*own, *filter(is_corrections, origins.held)}))
    corrections = ProseCorrections(correcting.lines, manuscript.parse)
    story = Story(manuscript.parse, known, own_rules, progress, corrections.corrected)
    correcting.warnings += corrections.remarks(story)
    for paragraph in story.text():
        edition, place = owners[paragraph.file]
        edition.text.append(paragraph._replace(file=place.removeprefix(edition.name.rstrip("/"))))
    title = title if is_folder else first.stem
    for file, line, item, more in _read(story.readings(), view, sorted(own), title):
        edition, place = owners[file]
        edition.entries.append(Entry(f"{place}:{line}", item))
        edition.details.append(more)
    return editions


def _read(
    readings: list[Reading], view: View, origins: list[str], title: str
) -> Iterator[tuple[str, int, dict[str, object], dict[str, object]]]:
    """Yield each fact's file and line, its item and its details."""
    earlier = sorted(view.call("read_moment", to_engine(origins)))
    is_dated = view.chronology.kind == DATES
    # It follows on from what was read before it, such as the book's earlier chapters.
    others = [] if earlier else [time for time in view.call("moment") if time > 0]
    start = earlier[0][0] - 1 if earlier else max(others, default=0)
    if anchors := list(view.call("other_moment", to_engine(origins))):
        items = anchored(readings, title, earlier, anchors, view.chronology)
    else:
        items = timed(readings, title, start, earlier)
    for reading, item in zip(readings, items, strict=True):
        if is_dated and "valid_from" in item and not anchors:
            item["valid_from"] = Period(item["valid_from"], item["valid_from"], DATES)
        yield reading.file, reading.line, item, details_of(reading)
