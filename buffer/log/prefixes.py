"""Finds ids by how they start, stepping through the indexes so that no row is read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from ..common.ids import is_id
from .schema import POINTS
from .store import Log

_NEXT = (
    "SELECT entity FROM rows WHERE entity >= ? ORDER BY 1 LIMIT 1",
    f"SELECT value FROM rows WHERE value >= ? AND {POINTS} ORDER BY 1 LIMIT 1",
)
_MOST_NAMESPACES = 200


def ids_like(log: Log, start: str, most: int, wanted: Callable[[str], bool]) -> list[str]:
    """The first wanted ids, as an entity or a value, that start with `start` or whose name does."""
    found: set[str] = set()
    for sql in _NEXT:
        spaces = [] if ":" in start or not start else _namespaces(log, sql)
        for space in ["", *islice(spaces, _MOST_NAMESPACES)]:
            ids = filter(is_id, _starting(log, sql, space + start))
            found.update(islice(filter(wanted, ids), most))
    return sorted(found)[:most]


def _first(log: Log, sql: str, least: str) -> str | None:
    return next((text for (text,) in log.run(sql, (least,)) if isinstance(text, str)), None)


def _starting(log: Log, sql: str, start: str) -> Iterator[str]:
    least = start
    while (text := _first(log, sql, least)) is not None and text.startswith(start):
        yield text
        least = text + "\x01"


def _namespaces(log: Log, sql: str) -> Iterator[str]:
    least = ""
    while (text := _first(log, sql, least)) is not None:
        space, colon, _ = text.partition(":")
        yield f"{space}:"
        least = space + (";" if colon else "\x01")  # `;` sorts straight after `:`
