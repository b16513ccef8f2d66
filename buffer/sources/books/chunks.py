"""Cuts a text into pieces that a model can read at once."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from ...common.chronology.chapters import Label
from ...errors import BadArgument
from ...text import brief
from .documents.outline import book_of
from .documents.plain import blocks_of
from .quotes import Chunk

CHUNK_SIZE = 3500

# Where to cut, best first, and how full the chunk must be by then.
_BREAKS = [
    (re.compile(pattern), least)
    for pattern, least in (
        (r"\n[ \t]*(?:[*#~=_⁂-][ \t]*){3,}\n", 0.5),
        (r"\n\s*\n(?=#{1,6} |(?i:chapter|scene|act|part|book) [\dIVXLC]|[IVXLC]+\.\s)", 0.5),
        (r"\n[ \t]*\n", 0.1),
        (r"[.!?…][\"'”’»)]*\n", 0.5),
        (r"[.!?…][\"'”’»)]*\s|[。！？។။][」』”]?", 0.3),
        (r"\s", 0.3),
    )
]


def checked_prose(given: object) -> str:
    if not isinstance(given, str):
        raise BadArgument(
            f"Prose is text; got {brief(given)}. For a file, pass its contents; for facts, use "
            "ingest_structured."
        )
    try:
        given.encode()
    except UnicodeEncodeError:
        raise BadArgument("The text holds a broken character; decode it as UTF-8 again.") from None
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", given))


def cut(text: str, size: int = CHUNK_SIZE) -> list[str]:
    """Each cut depends only on what is before and near it, so a longer draft keeps its chunks."""
    chunks, start = [], 0
    while start < len(text):
        end = len(text) if len(text) - start <= size else _end(text, start, size)
        chunks.append(text[start:end].strip())
        start = end
    return [chunk for chunk in chunks if any(map(str.isalnum, chunk))]


def by_chapter(text: str, size: int) -> Iterator[tuple[Label, Chunk]]:
    """No chunk spans two chapters, or it would tell the second too early."""
    book, lines = book_of(blocks_of(text)), text.split("\n")
    chapters, opening = list(book.chapters()), next(book.paragraphs(), None)
    labels = [Label(chapter.told_at, chapter.label) for chapter in chapters]
    if opening is None or [chapter.line for chapter in chapters] == [opening.line]:
        chapters, labels = [], [Label(1)]  # it has no heading
    starts = [
        min([chapter.line, *(scene.paragraphs[0].line for scene in chapter.scenes)]) - 1
        for chapter in chapters[1:]
    ]
    number = 0
    for label, first, last in zip(labels, [0, *starts], [*starts, len(lines)], strict=True):
        own, end = "\n".join(lines[first:last]), 0
        for piece in cut(own, size):
            start, number = own.index(piece, end), number + 1
            end = start + len(piece)
            yield label, Chunk(piece, number, first + 1 + own.count("\n", 0, start))


def _end(text: str, start: int, size: int) -> int:
    for pattern, least in _BREAKS:
        if found := list(pattern.finditer(text, start + int(size * least), start + size)):
            return found[-1].end()
    return start + size
