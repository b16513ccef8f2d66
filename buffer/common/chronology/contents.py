"""Finds the stretch of the telling that a reader means: "book 2", "the prologue", a title."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...errors import BadArgument
from ...text import brief
from ..names import plain_words
from ..times import NEVER, Time, is_real
from .chapters import Chapters, path_of, place_of, steps_of

_KINDS = {
    word: words.split()[0]
    for words in (
        "volume vol", "book bk", "season s", "part pt", "scene sc section",
        "chapter chap ch episode ep e stave canto kapitel chapitre capítulo глава",
    )
    for word in words.split()
}  # fmt: skip
_BOOKS = ("book", "volume", "season")
_ABOVE_CHAPTERS = (*_BOOKS, "part")
_CALLED = re.compile(r"^(?:the )?chapter (?:(?:called|titled|named) )?|(?<=\S) chapter$", re.I)
_PART_ASIDE = re.compile(r" \((volume|book|part) (\d+)\)")  # where chapters run on through parts
_INSIDE_OUT = re.compile(rf"(.+?),? (?:of|in) ((?:{'|'.join(_ABOVE_CHAPTERS)}) [\w-]+)", re.I)


class Ambiguous(BadArgument):
    """The words fit several chapters."""

    choices: Sequence[str] = ()


class Stretch(NamedTuple):
    """The first and last places of a book, a part or a chapter."""

    first: Time
    last: Time


class _Citation(NamedTuple):
    """Each step is a kind of division with its number, or with a word such as "prologue"."""

    steps: tuple[tuple[str, int | str], ...]
    title: str
    is_nested: bool = False  # its first number is not a chapter's

    @property
    def outermost(self) -> str:
        return self.steps[0][0] if self.steps else ""


@lru_cache(maxsize=4096)
def _cited(label: str) -> _Citation:
    found, rest = steps_of(label)
    steps: list[tuple[str, int | str]] = []
    for step in found:
        follows_book = bool(steps) and steps[-1][0] in _ABOVE_CHAPTERS
        implied = "chapter" if follows_book or step.name else ""
        steps.append(
            (_KINDS.get(step.division, step.division) or implied, step.name or step.number)
        )
    if not (path_of(label) or (steps and steps[0][0] in _ABOVE_CHAPTERS)):
        return _Citation((), plain_words(label))  # such as "One Fine Day"
    is_nested = steps[0][0] in _ABOVE_CHAPTERS
    if aside := _PART_ASIDE.match(rest):
        steps.insert(-1, (aside[1], int(aside[2])))
        rest = rest[aside.end() :]
    title = re.sub(r", scene \d+$", "", rest).strip(" ,.:")
    return _Citation(tuple(steps), plain_words(title), is_nested)


def in_book(number: int, label: str) -> str:
    """Return the label that a chapter has in a series."""
    if names_book(label):
        return label
    return f"Book {number}, {'Chapter ' * label[:1].isdigit()}{label}"


def names_book(label: str) -> bool:
    return _cited(label).is_nested and _cited(label).outermost in _BOOKS


def chapter_at(chapters: Chapters, place: Time) -> Time:
    """Return the place of the chapter that a scene's place lies in."""
    label = chapters.labels.get(place, "")
    kinds, path = [kind for kind, _ in _cited(label).steps], path_of(label)
    if not _cited(label).is_nested:
        return math.floor(place) if is_real(place) else place
    return place_of(path[: kinds.index("chapter") + 1]) if path and "chapter" in kinds else place


class Contents:
    """A world's chapters, as far as `until`: a later one's title or number would be a spoiler."""

    def __init__(self, chapters: Chapters, until: Time = NEVER) -> None:
        self.chapters = chapters
        self._until = until

    @cached_property
    def _entries(self) -> dict[Time, _Citation]:
        return {at: _cited(text) for at, text in self.chapters.labels.items() if at <= self._until}

    @cached_property
    def _kinds(self) -> set[str]:
        return {kind for entry in self._entries.values() for kind, _ in entry.steps}

    def limit(self, given: object) -> Time:
        """Return the last place that a reader has reached who has finished `given`."""
        if not (isinstance(given, str) and self._entries):
            return self.chapters.limit(given)
        if re.fullmatch(r"\d{1,6}", given) and self._kinds & {*_ABOVE_CHAPTERS}:
            # A number is a book's, unless only a chapter has it.
            is_book = any(at // 1 == int(given) for at in self._entries)
            found = None if is_book else self._listed(given, _cited(f"chapter {given}"))
        else:
            found = None if path_of(given) else self.titled(given)
            found = found or self.numbered(given)
        return found.last if found else self.chapters.limit(given)

    def titled(self, text: str) -> Stretch | None:
        """Find a chapter by its title, as in `The Barn` or `the chapter called "The Barn"`."""
        # "Chapter 12" gives a number, but "the chapter called 1984" a title.
        for words in (text, _CALLED.sub("", text)):
            if words.isdigit() and not re.search("(?i)called|titled|named", text):
                continue
            asked = _cited(_outermost_first(words))
            is_title = asked.title and all(kind in _ABOVE_CHAPTERS for kind, _ in asked.steps)
            for title in (_Citation((), plain_words(words)), *[asked] * bool(is_title)):
                if title.title and (at := self._listed(text, title)):
                    return at
        return None

    def numbered(self, text: str) -> Stretch | None:
        """Find a division by its kind and number. It may be one that tells nothing."""
        label = _outermost_first(text)
        asked = _cited(label)._replace(title="")
        if not asked.outermost:
            return None
        if found := self._listed(text, asked):
            return found
        kind = self._own_word(asked.outermost)
        if kind in _ABOVE_CHAPTERS and kind not in self._kinds and (self._kinds or kind != "part"):
            raise BadArgument(f"{brief(text)} names a {kind}, but the story is not told in {kind}s")
        outer = sorted({entry.outermost for entry in self._entries.values() if entry.is_nested})
        if outer and kind not in outer:
            raise BadArgument(f"{brief(text)} is not found; give its {outer[0]} too")
        if kind in self._kinds and kind in _ABOVE_CHAPTERS and not outer:
            raise BadArgument(f"{brief(text)} is not found")
        if not (path := path_of(label)):
            return None
        return Stretch(place_of(path), max(place_of(path), self.chapters.limit(label)))

    def _own_word(self, kind: str) -> str:
        """A series may call its books volumes or seasons."""
        used = [word for word in (kind, *_BOOKS) if word in self._kinds]
        return used[0] if kind in _BOOKS and used else kind

    def _listed(self, text: str, asked: _Citation) -> Stretch | None:
        wanted = [(self._own_word(kind), number) for kind, number in asked.steps]
        groups: dict[object, list[Time]] = {}
        for place, entry in sorted(self._entries.items()):
            if asked.title in ("", entry.title) and (depth := _depth(wanted, entry)) is not None:
                key = chapter_at(self.chapters, place) if asked.title else entry.steps[:depth]
                groups.setdefault(key, []).append(place)
        if len(groups) > 1:
            choices = [self._untitled(places[0]) for places in groups.values()]
            listed = " or ".join(map(brief, choices[:4]))
            error = Ambiguous(f"{brief(text)} could be {listed}; say which")
            error.choices = choices
            raise error
        for places in groups.values():
            return Stretch(places[0], max(map(self.chapters.limit, places)))
        return None

    def _untitled(self, place: Time) -> str:
        steps = self._entries[place].steps
        words = (f"{kind} {own}" if isinstance(own, int) else own for kind, own in steps)
        return ", ".join(words).strip().title() or str(place)


def _depth(wanted: Sequence[tuple[str, int | str]], entry: _Citation) -> int | None:
    """Return how many of an entry's steps it takes to find all that are wanted, in order."""
    depth = 0
    for kind, number in wanted:
        fits = (
            at + 1
            for at, (own_kind, own) in enumerate(entry.steps[depth:], depth)
            if own == number and (own_kind == kind or (at == depth > 0 and "" in (kind, own_kind)))
        )
        if not (depth := next(fits, 0)):
            return None
    return depth


def _outermost_first(text: str) -> str:
    """Turn "the prologue of book 2" into "book 2, prologue"."""
    if found := _INSIDE_OUT.fullmatch(text := " ".join(text.split())):
        return f"{found[2]}, {_outermost_first(found[1])}"
    text = re.sub(r"(?i)^the ", "", text)
    turned = re.sub(r"(?i)^(\w+) (book|volume|part|chapter)$", r"\2 \1", text)
    return turned if path_of(turned) else text
