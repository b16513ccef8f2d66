"""A manuscript as an edition to import. It is parsed early, and read once the cast is in."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...common.chronology import Period
from ...common.chronology.axis import DATES
from ...errors import BadArgument, BadFile
from ...world.reasoner import View
from ..books.documents import read_blocks
from ..books.documents.outline import book_of
from ..books.reader.parsing import Parse, parse
from ..books.reader.story import Story, known_to
from ..books.reader.timing import anchored, details_of, timed
from ..files import Entry, FactsFile
from .updating import Edition


class Manuscript(NamedTuple):
    file: FactsFile
    parse: Parse


def parsed(file: FactsFile, pipeline: str | None) -> Manuscript:
    book = book_of(read_blocks(file))
    if file.replaces and not any(book.paragraphs()):
        raise BadFile(f"{file.name} has no text, so --sync would withdraw all that it brought.")
    try:
        return Manuscript(file, parse(book, pipeline, file.progress))
    except BadArgument as error:
        raise BadFile(f"{file.name}: {error}") from None


def edition_of(manuscript: Manuscript, view: View, origin: str, own_rules: str) -> Edition:
    file = manuscript.file
    file.progress("Working out the story", 0, None)
    readings = Story(manuscript.parse, known_to(view, origin), own_rules).readings()
    earlier = sorted(view.call("read_moment", origin))
    is_dated = view.chronology.kind == DATES
    # It follows on from what was read before it, such as the book's earlier chapters.
    others = [] if earlier else [time for time in view.call("moment") if time > 0]
    start = earlier[0][0] - 1 if earlier else max(others, default=0)
    if anchors := list(view.call("other_moment", origin)):
        items = anchored(readings, Path(origin).stem, earlier, anchors, view.chronology)
    else:
        items = timed(readings, Path(origin).stem, start, earlier)
    for item in items:
        if is_dated and "valid_from" in item and not anchors:
            item["valid_from"] = Period(item["valid_from"], item["valid_from"], DATES)
    entries = [Entry(f"{r.file}:{r.line}", i) for r, i in zip(readings, items, strict=True)]
    details = list(map(details_of, readings))
    return Edition(file.name, origin, entries, in_ids=True, is_cited=True, details=details)
