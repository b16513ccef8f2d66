"""Places in a user's text, and how to show that text safely."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

# Control characters and direction overrides could repaint a terminal or reorder what it shows.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EXCERPT_WIDTH = 100


def printable(text: str) -> str:
    """The text with every terminal control character spelt out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def brief(value: object, width: int = 60) -> str:
    """A value's repr, cut short enough to quote in a message."""
    try:
        shown = repr(value)
    except (ValueError, RecursionError):
        shown = f"a very large {type(value).__name__}"
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def _columns(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in printable(text)
    )


class Source(NamedTuple):
    name: str
    text: str


class Span(NamedTuple):
    """A stretch of a source, by character offsets."""

    source: Source
    start: int
    end: int

    def __repr__(self) -> str:
        return f"<{self.place}>"

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def through(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def excerpt(self) -> str:
        """The span's first line, with carets under the span."""
        text = self.source.text
        line_end = text.find("\n", self.start)
        line_end = len(text) if line_end < 0 else line_end
        left = max(self.start - self.column + 1, self.start - _EXCERPT_WIDTH // 2)
        right = min(line_end, left + _EXCERPT_WIDTH)
        line = text[left:right].replace("\t", " ").rstrip("\r")
        before = line[: self.start - left]
        marked = line[self.start - left : self.end - left]
        return f"    {line}\n    {' ' * _columns(before)}{'^' * max(1, _columns(marked))}"


NOWHERE = Span(Source("<built in>", ""), 0, 0)
