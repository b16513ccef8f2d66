"""Places in a user's text, and how to show that text safely."""

from __future__ import annotations

import contextlib
import re
import unicodedata
from typing import NamedTuple

# Control characters and direction overrides could repaint a terminal or reorder what it shows.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# JSON allows these raw, but other tools take them for line ends and terminals obey them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_EXCERPT_WIDTH = 100

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han put no spaces between words.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)


def printable(text: str) -> str:
    """The text with every terminal control character spelt out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escaped(json_text: str) -> str:
    """Return the same JSON, with escapes for characters that would break or reorder a line."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)


def count_parts(value: object, depth: int = 40, known: dict[int, int] | None = None) -> int:
    """How many parts a value has when written out; each 100 characters of text count as one.

    Lists that share their parts can be vast and take no memory, so each is visited only once.
    """
    if isinstance(value, str):
        return 1 + len(value) // 100
    if not depth or not isinstance(value, dict | list | tuple):
        return 1
    known = {} if known is None else known
    if id(value) not in known:
        known[id(value)] = 1
        parts = value.values() if isinstance(value, dict) else value
        known[id(value)] += sum(count_parts(part, depth - 1, known) for part in parts)
    return known[id(value)]


def clipped(text: str, width: int = 300) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def brief(value: object, width: int = 60) -> str:
    """A value's repr, cut short enough to quote in a message."""
    with contextlib.suppress(ValueError, RecursionError):
        if count_parts(value) < 100_000:
            return clipped(repr(value), width)
    return f"a very large {type(value).__name__}"


def _columns(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in printable(text)
    )


class Source(NamedTuple):
    name: str
    text: str
    syntax: str = "datalog"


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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' if number != 1 else ''}"
