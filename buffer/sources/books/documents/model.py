"""The one shape of a book, whatever it is saved as.

A format's reader gives `Block`s, in reading order. `outline.py` arranges them into a `Book`.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from ....common.times import Time

Division: TypeAlias = Literal["book", "part", "chapter", "scene"]


class Text(NamedTuple):
    """A paragraph of the story, without markup.

    `line` counts from 1: a file's lines, or its paragraphs in a format that has no lines. Each of
    `anchors` pairs an index of `text` with that of the same character in the text as given. Only
    plain text and Markdown have them.
    """

    text: str
    file: str
    line: int
    anchors: tuple[tuple[int, int], ...] = ()

    def offset(self, index: int) -> int | None:
        """Return where the character at `index` stands in the text as given."""
        found = bisect_right(self.anchors, index, key=lambda anchor: anchor[0])
        if not found:
            return None
        own, given = self.anchors[found - 1]
        return given + index - own


class Heading(NamedTuple):
    """What the format marks as a heading. Level 1 is the highest.

    `division` is given only if the format says what the heading starts, as `epub:type` does.
    `text` includes a number that the format adds, and may be empty.
    """

    text: str
    file: str
    line: int
    level: int = 1
    division: Division | None = None


class SceneBreak(NamedTuple):
    file: str
    line: int


class LeftOut(NamedTuple):
    """Text that is no part of the story. `kind` names it to the author: "footnote", "comment".

    A project's document or folder that is left out whole has its `title`, and no `text`.
    """

    kind: str
    text: str
    file: str
    line: int
    title: str = ""


Block: TypeAlias = Text | Heading | SceneBreak | LeftOut


class Scene(NamedTuple):
    paragraphs: list[Text]
    label: str = ""


class Chapter(NamedTuple):
    """`label` is the author's, such as "Book 2, Chapter 4"; `told_at` is its place."""

    label: str
    title: str
    told_at: Time
    file: str
    line: int
    scenes: list[Scene]


class Part(NamedTuple):
    """A book that has no parts has one, with no label."""

    label: str
    chapters: list[Chapter]


class Book(NamedTuple):
    title: str
    parts: list[Part]
    left_out: list[LeftOut]

    def chapters(self) -> Iterator[Chapter]:
        for part in self.parts:
            yield from part.chapters

    def paragraphs(self) -> Iterator[Text]:
        for chapter in self.chapters():
            for scene in chapter.scenes:
                yield from scene.paragraphs
