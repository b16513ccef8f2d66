"""Keeps apart the scenes of two lists, such as `b1/scenes.csv` and `b2/scenes.csv`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ...common.chronology.chapters import Chapters, path_of
from ...common.chronology.contents import in_book, names_book
from ...common.ids import slug
from ...common.names import name_key
from ...common.times import is_real
from ...errors import BadFile
from ...log.record import ATTRIBUTE, ENTITY, TOLD_AT, VALUE
from ..files import Entry
from ..intake.telling import SCENE, Chapter, Named
from .origins import Origins
from .updating import Edition

_BOOK = re.compile(r"(?<![^\W_])(?:b|bk|book|vol|volume|season)[ _.-]?(\d{1,3})(?!\d)", re.I)


class _Earlier(NamedTuple):
    """Another file: its scenes' names by id, and the chapters that tell them."""

    origin: str
    fingerprint: str
    scenes: dict[str, str]
    labels: set[str]


def keep_lists_apart(
    editions: Sequence[Edition], origins: Origins, chapters: Chapters, *, beside_series: bool
) -> list[str]:
    """Rewrite the entries of each list that clashes with an earlier one. Return the warnings.

    `beside_series` says that they are read with the manuscripts of several books.
    """
    if not (lists := _lists(editions)):
        return []
    being_read = {edition.origin for edition in editions}
    held = {name: _held(name, origins, chapters) for name in origins.held}
    earlier, warnings = [each for name, each in held.items() if name not in being_read], []
    has_books = beside_series or any(map(names_book, chapters.labels.values()))
    _join_series(lists, earlier, has_books=has_books)
    for edition in sorted(lists, key=lambda edition: _book(edition.origin)):
        own = held.get(edition.origin)
        moved = () if own else origins.vanished_namesakes(edition.origin)
        others = [
            other
            for other in earlier
            if other.origin not in moved and other.fingerprint != edition.fingerprint
        ]
        said: list[str] = []
        for other in others:
            # Ids that both files have had since an earlier import stay as they are.
            settled = own.scenes.keys() if own and other.origin not in being_read else set()
            if shared := _scenes(edition).keys() & other.scenes.keys() - settled:
                _rename(edition, other, shared)
                if 0 < _book(other.origin) != _book(edition.origin) > 0:
                    continue
                said = said or [
                    f"{edition.name} has its own scenes, apart from those of {other.origin}, "
                    "though chapters of one number are told together; if it replaces that file, "
                    f"import it with --sync --as {other.origin}"
                ]
        warnings += [] if own else said
        earlier.append(_Earlier(edition.origin, edition.fingerprint, _scenes(edition), set()))
    return warnings


def _lists(editions: Sequence[Edition]) -> list[Edition]:
    return [e for e in editions if e.is_cited and any(SCENE in item for item in _items(e))]


def _items(edition: Edition) -> Iterator[dict[str, Any]]:
    return (item for _, item in edition.entries if type(item) is dict)


def _scenes(edition: Edition) -> dict[str, str]:
    named = (item for item in _items(edition) if item.get("attribute") == "name")
    pairs = ((str(item.get("entity")), str(item.get("value"))) for item in named)
    return {id: name for id, name in pairs if id.startswith("event:")}


def _held(origin: str, origins: Origins, chapters: Chapters) -> _Earlier:
    rows = [row for row in origins.rows(origins.held[origin]) if row[ENTITY].startswith("event:")]
    scenes = {row[ENTITY]: str(row[VALUE]) for row in rows if row[ATTRIBUTE] == "name"}
    told = {row[TOLD_AT] for row in rows if is_real(row[TOLD_AT])}
    labels = set(map(chapters.show, told)) if scenes else set()
    return _Earlier(origin, origins.fingerprints.get(origin, ""), scenes, labels)


def _rename(edition: Edition, other: _Earlier, shared: set[str]) -> None:
    """Add to each shared id, and to each shared name, the part of the path that differs."""
    path, theirs = PurePosixPath(edition.origin), PurePosixPath(other.origin)
    parts = [part for part in path.parent.parts if part not in (*theirs.parent.parts, "..")]
    tag = parts[-1] if parts else path.name
    ids = {id: f"event:{slug(tag)}_{id.removeprefix('event:')}" for id in shared}
    taken = set(map(name_key, other.scenes.values())) & set(
        map(name_key, _scenes(edition).values())
    )

    def renamed(item: dict[str, Any]) -> dict[str, Any]:
        fields = (field for field in ("entity", "value", "caused_by", SCENE) if field in item)
        item = item | {f: ids[item[f]] for f in fields if str(item[f]) in ids}
        names_scene = item.get("attribute") in ("name", "caused_by", "relies_on")
        if names_scene and name_key(name := str(item.get("value"))) in taken:
            is_link = isinstance(item["value"], Named)
            item["value"] = Named(f"{name} ({tag})", "event") if is_link else f"{name} ({tag})"
        return item

    edition.entries = [Entry(at, renamed(i) if type(i) is dict else i) for at, i in edition.entries]


def _book(origin: str) -> int:
    """Return the number that a path gives its book, or 0."""
    return int([0, *_BOOK.findall(origin)][-1])


def _written(cell: object) -> str:
    return str(cell.told if type(cell) is Chapter else cell)


def _tellings(edition: Edition) -> set[str]:
    return {
        _written(item["told_at"]) for item in _items(edition) if item.get("told_at") is not None
    }


def _is_series(lists: Sequence[Edition], held: Sequence[_Earlier]) -> bool:
    """Whether the paths number two books or more, whose chapters do not simply run on."""
    books: dict[int, set[str]] = defaultdict(set)
    told = [(e.origin, _tellings(e)) for e in lists] + [(e.origin, e.labels) for e in held]
    for origin, labels in told:
        if labels and _book(origin):
            books[_book(origin)] |= labels
    firsts = [{path[0] for text in each if (path := path_of(text))} for each in books.values()]
    starts_again = sum(map(len, firsts)) > len(set[int]().union(*firsts))
    return len(books) > 1 and (starts_again or any(map(names_book, chain(*books.values()))))


def _books_alone(lists: Sequence[Edition], held: Sequence[_Earlier]) -> list[str]:
    """Return the earlier lists that these make a series with, but whose chapters name no book."""
    if not (any(_book(each.origin) for each in lists) and _is_series(lists, held)):
        return []
    numbered = (each for each in held if each.labels and _book(each.origin))
    return [each.origin for each in numbered if not any(map(names_book, each.labels))]


def starts_series(editions: Sequence[Edition], origins: Origins, chapters: Chapters) -> bool:
    """Whether these are new lists of a second book, so that the first's must be read again."""
    if not (lists := _lists(editions)) or any(e.origin in origins.held for e in editions):
        return False
    return bool(_books_alone(lists, [_held(name, origins, chapters) for name in origins.held]))


def _label_by_book(edition: Edition) -> None:
    """Make chapter 4 "Book 2, Chapter 4", as it is in that book's manuscript."""
    told = filter(path_of, _tellings(edition))
    labels = {text: Chapter(in_book(_book(edition.origin), text)) for text in told}
    for item in _items(edition):
        follows_telling = type(item.get("valid_from")) is Chapter
        for field in ("told_at", *["valid_from"] * follows_telling):
            if label := labels.get(_written(item.get(field))):
                item[field] = label


def _join_series(lists: Sequence[Edition], held: Sequence[_Earlier], *, has_books: bool) -> None:
    """`held` are the lists that the world has, and that are not being read."""
    if alone := _books_alone(lists, held):
        raise BadFile(
            f"{lists[0].name} makes a series with {alone[0]}, whose chapters were imported with "
            "no book's number. Import both files together, with --sync."
        )
    if has_books or _is_series(lists, held):
        for edition in lists:
            if _book(edition.origin):
                _label_by_book(edition)
