"""What the names of files and folders say of their places in a book."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from ....common.chronology.chapters import path_of
from .model import Division

_DIVISIONS: dict[str, Division] = {
    **dict.fromkeys(("book", "bk", "b", "volume", "vol", "season"), "book"),
    **dict.fromkeys(("part", "pt", "act"), "part"),
    **dict.fromkeys(("chapter", "chap", "ch", "stave", "episode"), "chapter"),
    **dict.fromkeys(("scene", "sc"), "scene"),
}
_WORD = re.compile(r"\d{1,9}(?:\.\d{1,3}(?!\d)|[a-h](?![^\W_]))?|[^\W\d_]+(?:['’][^\W\d_]+)*")
_VERSION = frozenset({"v", "ver", "version", "draft", "rev", "revision", "copy", "final"})
_YEARS = range(1900, 2200)
_AMID_CHAPTERS = 500_000  # after any chapter's number, and before an epilogue's


class Place(NamedTuple):
    """`path` sorts it: "02 Chapter 1" has the path (2,) and the number 1. A prologue has none."""

    path: tuple[int, ...]
    number: int | None
    division: Division | None
    title: str


def words_in(name: str) -> list[str]:
    return _WORD.findall(name)


def stem_of(path: PurePath) -> str:
    """A folder's name may hold a full stop, as "1. The Ford" does."""
    return path.stem if re.fullmatch(r"\.[A-Za-z]{2,8}", path.suffix) else path.name


def _number(words: list[str]) -> tuple[tuple[int, ...], int] | None:
    """Return the number that some words start with, and how many of them spell it."""
    pair = path_of("-".join(words[:2])) if words[1:] and "".join(words[:2]).isalpha() else None
    if pair and pair[0] > 20 and pair != path_of(words[0]) and not pair[1:]:
        return pair, 2
    path = path_of(words[0]) if words else None
    return (path, 1) if path and path[0] not in _YEARS else None


def place_in(name: str) -> Place | None:
    """Read "03 The Inn", "Tide - Chapter Three", "book2" or "Prologue"."""
    words = words_in(name)
    lead = _number(words[:1]) if re.match(r"\d|[IVXLC]+(\.|$| -)", name) else None
    for at, word in enumerate(words):
        division = _DIVISIONS.get(word.lower())
        if division and (found := _number(words[at + 1 :])) and (not lead or at == 1):
            path, end = found[0], at + 1 + found[1]
            return Place(lead[0] if lead else path, path[0], division, " ".join(words[end:]))
    for at in (1,) if lead else (0, len(words) - 1):
        word = words[at] if 0 <= at < len(words) else ""
        if (outer := path_of(word)) and not 0 <= outer[
            0
        ] < _AMID_CHAPTERS:  # a prologue or the like
            return Place(lead[0] if lead else outer, None, "chapter", word.title())
    if lead := lead or (_number(words) if len(words) == 1 else None):
        return Place(lead[0], lead[0][0], None, " ".join(words[1:]))
    return None


def steps_in(name: str) -> list[str]:
    """Part "Book 2 Chapter 4", or "2.4", as if it were a folder and a file."""
    if dotted := re.fullmatch(r"(\d{1,2})\.(\d{1,3}(?![\d.]).*)", name):
        return [f"Part {dotted[1]}", dotted[2]]
    outer = place_in(name)
    inner = place_in(outer.title) if outer and outer.division in ("book", "part") else None
    if outer and inner and inner.division:
        return [f"{outer.division} {outer.number}".title(), *steps_in(outer.title)]
    return [name]


def places_in(names: Iterable[str]) -> dict[str, Place | None]:
    """Names that differ in a number after the same words, as "tide_01" does, are numbered too."""
    places = {name: place_in(name) for name in names}
    split = {name: re.fullmatch(r"(\D+)(\d.*)", name) for name in places if not places[name]}
    starts = Counter(found[1].casefold() for found in split.values() if found)
    for name, found in split.items():
        is_shared = found and starts[found[1].casefold()] > 1
        if found and is_shared and not _VERSION & set(words_in(found[1].lower())[-1:]):
            places[name] = place_in(found[2])
    return places


def natural(name: str) -> list[str | int]:
    """A key that puts 2 before 10."""
    parts = re.split(r"(\d{1,9})", name.casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]


def sort_key(name: str, place: Place | None) -> tuple[tuple[int, ...], list[str | int]]:
    return place.path if place else (_AMID_CHAPTERS,), natural(name)
