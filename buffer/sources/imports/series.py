"""Keeps apart the scenes of two lists, such as `b1/scenes.csv` and `b2/scenes.csv`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ...common.ids import slug
from ...common.names import name_key
from ...common.times import is_real, read_number
from ...log.record import ATTRIBUTE, ENTITY, TOLD_AT, VALUE
from ..files import Entry
from ..intake.telling import SCENE, Chapter, Named
from .origins import Origins
from .updating import Edition

_BOOK = re.compile(r"(?<![^\W_])(?:b|bk|book|vol|volume|season)[ _.-]?(\d{1,3})(?!\d)", re.I)
_NUMBERED = re.compile(r"((?:chapter|ch\.?) ?)?(\d{1,5})(\D.*)?", re.I | re.S)
_LAST_NUMBERED = 99_999  # an epilogue is told later


class _Earlier(NamedTuple):
    """Another file: its scenes' names by id, and the number of its last chapter."""

    origin: str
    fingerprint: str
    scenes: dict[str, str]
    last_chapter: int


def keep_lists_apart(editions: Sequence[Edition], origins: Origins) -> list[str]:
    """Rewrite the entries of each list that clashes with an earlier one. Return the warnings."""
    lists = [e for e in editions if e.is_cited and any(SCENE in item for item in _items(e))]
    if not lists:
        return []
    being_read = {edition.origin for edition in editions}
    held = {name: _held(name, origins) for name in origins.held}
    earlier, warnings = [each for name, each in held.items() if name not in being_read], []
    for edition in sorted(lists, key=lambda edition: _book(edition.origin)):
        own = held.get(edition.origin)
        moved = () if own else origins.vanished_namesakes(edition.origin)
        others = [
            other
            for other in earlier
            if other.origin not in moved and other.fingerprint != edition.fingerprint
        ]
        said = list(_number_on(edition, others))
        for other in others:
            # Ids that both files have had since an earlier import stay as they are.
            settled = own.scenes.keys() if own and other.origin not in being_read else set()
            if shared := _scenes(edition).keys() & other.scenes.keys() - settled:
                _rename(edition, other, shared)
                said = said or [
                    f"{edition.name} has its own scenes, apart from those of {other.origin}, "
                    "though chapters of one number are told together; if it replaces that file, "
                    f"import it with --sync --as {other.origin}"
                ]
        warnings += [] if own else said
        last = max(_chapters(edition), default=0)
        earlier.append(_Earlier(edition.origin, edition.fingerprint, _scenes(edition), last))
    return warnings


def _items(edition: Edition) -> Iterator[dict[str, Any]]:
    return (item for _, item in edition.entries if type(item) is dict)


def _scenes(edition: Edition) -> dict[str, str]:
    named = (item for item in _items(edition) if item.get("attribute") == "name")
    pairs = ((str(item.get("entity")), str(item.get("value"))) for item in named)
    return {id: name for id, name in pairs if id.startswith("event:")}


def _held(origin: str, origins: Origins) -> _Earlier:
    rows = [row for row in origins.rows(origins.held[origin]) if row[ENTITY].startswith("event:")]
    scenes = {row[ENTITY]: str(row[VALUE]) for row in rows if row[ATTRIBUTE] == "name"}
    told = (int(row[TOLD_AT]) for row in rows if is_real(row[TOLD_AT]))
    last = max((number for number in told if number <= _LAST_NUMBERED), default=0)
    return _Earlier(origin, origins.fingerprints.get(origin, ""), scenes, last)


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


def _numbered(cell: Any) -> re.Match[str] | None:
    return _NUMBERED.fullmatch(str(cell.told if type(cell) is Chapter else cell))


def _chapters(edition: Edition) -> list[int]:
    return [int(found[2]) for item in _items(edition) if (found := _numbered(item.get("told_at")))]


def _number_on(edition: Edition, others: Sequence[_Earlier]) -> Iterator[str]:
    """A later book whose chapters start again is told after the books before it."""
    before = [other for other in others if 0 < _book(other.origin) < _book(edition.origin)]
    last = max((other.last_chapter for other in before), default=0)
    first = min(_chapters(edition), default=last + 1)
    if not last or first > last:
        return
    shift = last + 1 - min(first, 1)
    for item in _items(edition):
        if found := _numbered(told := item.get("told_at")):
            number = int(found[2]) + shift
            text = f"{found[1] or ''}{number}{found[3] or ''}"
            item["told_at"] = Chapter(text) if type(told) is Chapter else read_number(float(text))
            if type(item.get("valid_from")) is Chapter:
                item["valid_from"] = Chapter(text if type(told) is Chapter else item["told_at"])
    yield (
        f"{edition.name} is told after the book before it, so its chapter {first} is chapter "
        f"{first + shift} of the whole"
    )
