"""Searches of the file itself, for callers that have no use for the cache."""

from __future__ import annotations

from collections.abc import Collection

from ..common.times import LIMIT, Time
from ..common.values import Value
from .record import RETRACT, UNDO, Record
from .schema import POINTS, UNUSUAL
from .store import Log

_BY_UNDO = (
    f"SELECT json_extract(more, '$.target') FROM rows WHERE op = '{RETRACT}' AND {UNUSUAL} "
    f"AND json_extract(more, '$.value_type') = '{UNDO}'"
)
_NOT_UNDONE = f"seq NOT IN ({_BY_UNDO} AND seq NOT IN ({_BY_UNDO}))"


def row_at(log: Log, seq: int) -> Record:
    return log.select("seq = ?", (seq,))[0]


def rows_of(log: Log, entity: str) -> list[Record]:
    return log.select("entity = ?", (entity,))


def seqs_of(log: Log, entity: str) -> list[int]:
    return [seq for (seq,) in log.run("SELECT seq FROM rows WHERE entity = ?", (entity,))]


def rows_pointing_at(log: Log, id: str) -> list[Record]:
    return log.select(f"value = ? AND {POINTS}", (id,))


def rows_with_attribute(log: Log, *attributes: str) -> list[Record]:
    return log.select(f"attribute IN ({', '.join('?' for _ in attributes)})", attributes)


def rows_with_op(log: Log, op: str) -> list[Record]:
    """For any op but an assertion."""
    return log.select(f"op = ? AND {UNUSUAL}", (op,))


def is_written_by(log: Log, seq: int, frame: str, attribute: str | None) -> bool:
    """Whether a row up to this one is of the frame, and of the attribute if one is given."""
    sql = "SELECT 1 FROM rows WHERE frame = ? AND +seq <= ? {} LIMIT 1"
    if attribute is None:
        return bool(log.run(sql.format(""), (frame, seq)))
    return bool(log.run(sql.format("AND attribute = ?"), (frame, seq, attribute)))


def has_detail(log: Log, name: str) -> bool:
    """Whether any row may have this among its details. It scans the log."""
    return bool(log.run("SELECT 1 FROM rows WHERE instr(more, ?) LIMIT 1", (f'"{name}":',)))


def values_written(log: Log, attribute: str, after: int) -> list[Value]:
    """An attribute's values in the rows that follow a seq."""
    # For recent rows, `+` keeps SQLite from walking the attribute's whole index.
    condition = f"+attribute = ? AND seq > {after:d}" if after else "attribute = ?"
    found = log.run(f"SELECT DISTINCT value FROM rows WHERE {condition}", (attribute,))
    return [value for (value,) in found]


def ids_written(log: Log, after: int) -> list[Value]:
    """The entities, and the values that could be ids, in the rows that follow a seq."""
    # For recent rows, DISTINCT would make SQLite walk a whole index.
    select, recent = ("SELECT", f"seq > {after:d}") if after else ("SELECT DISTINCT", "true")
    found = log.run(f"{select} entity FROM rows WHERE {recent}")
    found += log.run(f"{select} value FROM rows WHERE {POINTS} AND {recent}")
    return [id for (id,) in found]


def _of_starts(log: Log, what: str) -> Time:
    sql = f"SELECT {what} FROM rows WHERE abs(valid_from) <= {LIMIT:d} AND valid_from != 0"
    return log.run(f"{sql} AND {_NOT_UNDONE}")[0][0] or 0


def furthest_start(log: Log) -> Time:
    """How far from 0 any row starts. Like the next two, it scans the log."""
    return _of_starts(log, "max(abs(valid_from))")


def latest_start(log: Log) -> Time:
    return _of_starts(log, "max(valid_from)")


def starts_among(log: Log, times: Collection[Time]) -> set[Time]:
    found = log.run(f"SELECT DISTINCT valid_from FROM rows WHERE {_NOT_UNDONE}")
    return {start for (start,) in found} & set(times)
