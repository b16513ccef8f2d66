"""Counts and samples of the log's rows. A sampled row is its entity, value, start and frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .store import Log

_FIRST = "SELECT seq FROM rows WHERE attribute = ? AND frame = ? ORDER BY seq LIMIT ?"
_FIELDS = "SELECT entity, value, valid_from, frame FROM rows WHERE seq IN ({})"


def rows_by_frame(log: Log, attribute: str, head: int) -> dict[str, int]:
    sql = "SELECT frame, count(*) FROM rows WHERE attribute = ? AND +seq <= ? GROUP BY frame"
    return dict(log.run(sql, (attribute, head)))


def attributes_and_frames(log: Log, after: int, until: int) -> list[tuple[str, str]]:
    return log.run("SELECT attribute, frame FROM rows WHERE seq > ? AND seq <= ?", (after, until))


def nth_row(log: Log, attribute: str, frame: str, n: int) -> list[tuple[int]]:
    return log.run(f"{_FIRST} OFFSET ?", (attribute, frame, 1, n - 1))


def of_rows(log: Log, seqs: Sequence[int]) -> list[Any]:
    return log.run(_FIELDS.format(",".join("?" * len(seqs))), seqs)


def of_attribute(log: Log, attribute: str, frame: str, first: int, one_in: int) -> list[Any]:
    """Rows are picked by a hash, since a log often repeats with a period."""
    hashed = "(seq * seq % 1000003 * 7919 + seq) % 1000003"
    picked = f"SELECT seq FROM ({_FIRST}) WHERE {hashed} % ? = 0"
    return log.run(_FIELDS.format(picked), (attribute, frame, first, one_in))
