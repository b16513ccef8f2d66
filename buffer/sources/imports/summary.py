"""Says what was read as the story, and what was left out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...text import counted
from ..books.documents.model import Book
from .choices import CHOICES

_READ_AS = ": read as a manuscript"
_MOST_NAMED = 5


def summary(name: str, files: int, books: Sequence[Book], left_out: Mapping[str, str]) -> str:
    chapters = [chapter for book in books for chapter in book.chapters()]
    words = sum(len(text.text.split()) for book in books for text in book.paragraphs())
    counts = [counted(files, "file"), *([counted(len(books), "book")] if books[1:] else [])]
    ends = f" ({chapters[0].label} to {chapters[-1].label})" if chapters[1:] else ""
    counts += [counted(len(chapters), "chapter") + ends, counted(words, "word")]
    lines = [*_passages(books), *files_left_out(left_out)]
    lines += [f"to overrule that, name a file too, or list it in {CHOICES}"] if left_out else []
    return "\n  ".join([f"{name}{_READ_AS}: {', '.join(counts)}", *lines])


def without_spoilers(reading: str) -> str:
    """A book's length and its files' names tell of what lies beyond a limit."""
    name, marker, _ = reading.partition(_READ_AS)
    return name + marker


def files_left_out(left_out: Mapping[str, str]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for name, why in left_out.items():
        by_reason[why].append(name)
    for why, names in by_reason.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        yield f"left out of the story: {', '.join(names[:_MOST_NAMED])}{more} ({why})"


def _passages(books: Sequence[Book]) -> Iterator[str]:
    by_kind = defaultdict(list)
    titled: dict[str, str] = {}
    for passage in (each for book in books for each in book.left_out):
        if passage.title:
            titled[f"“{passage.title}”"] = passage.kind
        else:
            by_kind[passage.kind].append(passage)
    yield from files_left_out(titled)
    for kind, (first, *rest) in by_kind.items():
        words = sum(len(passage.text.split()) for passage in (first, *rest))
        more = f" and {len(rest):,} more" if rest else ""
        place = f"{first.file}:{first.line}{more}"
        yield f"left out of the story: {kind} at {place} ({counted(words, 'word')})"
