"""Holds concluded rows. They are numbered below zero, so every read of the log reaches them."""

from __future__ import annotations

import itertools
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ...common.times import NEVER, Time
from ...common.values import Value
from ...log.index import Index
from ...log.record import (
    ASSERT,
    ATTRIBUTE,
    DETAILS,
    ENTITY,
    OP,
    SEQ,
    VALID_FROM,
    VALID_TO,
    VALUE,
    Record,
)
from ..models import id_of

_FIRST = -(2**50)


class Records(dict[int, Record]):
    """Concluded rows, and each of the log's that has been asked for."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._borrowed: list[int] = []
        self.seqs = itertools.count(_FIRST)

    def __missing__(self, seq: int) -> Record:
        row = self._index.record(seq)
        if row is None:
            raise KeyError(seq)
        self[seq] = row
        self._borrowed.append(seq)
        return row

    def forget_stored(self) -> None:
        while self._borrowed:
            self.pop(self._borrowed.pop(), None)

    def set_end(self, seq: int, time: Time) -> None:
        row = self[seq]
        self[seq] = (*row[:VALID_TO], time, *row[VALID_TO + 1 :])


class FrameRows:
    """What has been concluded in one frame. Each list is in story order, and so in order of seq."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.times: list[Time] = []
        self.started: dict[Time, list[int]] = {}
        self.closed: dict[Time, list[int]] = {}
        self.keys: dict[str, dict[str, list[int]]] = {}  # by entity, then attribute
        self.columns: dict[str, list[int]] = {}
        self.values: dict[Value, list[int]] = {}
        self.ends: dict[str, list[int]] = {}  # they close stored rows
        self.heard_of: set[Value] = set()  # at least the entities of rows that have a teller
        self._ids: dict[str, int] = {}

    def _reach(self, time: Time) -> None:
        if time not in self.started:
            self.closed[time], self.started[time] = [], []
            self.times.append(time)

    def _places(self, row: Record) -> tuple[tuple[dict[Any, list[int]], Value], ...]:
        """Each table that lists the row, and the name that it is listed under."""
        if row[OP] != ASSERT:
            return ((self.ends, row[ENTITY]),)
        keys = self.keys.setdefault(row[ENTITY], {})
        return (keys, row[ATTRIBUTE]), (self.columns, row[ATTRIBUTE]), (self.values, row[VALUE])

    def add(self, fields: tuple[Any, ...]) -> int:
        """`fields` are a record's, but for its seq."""
        seq = next(self.records.seqs)
        row = self.records[seq] = (seq, *fields)
        self._reach(row[VALID_FROM])
        self.started[row[VALID_FROM]].append(seq)
        for table, name in self._places(row):
            table.setdefault(name, []).append(seq)
        if row[DETAILS]:
            self.heard_of.add(row[ENTITY])
        return seq

    def close(self, seq: int, time: Time) -> None:
        self._reach(time)
        self.closed[time].append(seq)
        self.records.set_end(seq, time)

    def changed(self, time: Time) -> Iterator[int]:
        return itertools.chain(self.started.get(time, ()), self.closed.get(time, ()))

    def rewind(self, since: Time) -> None:
        """Take back all that was concluded at this time or later."""
        while self.times and self.times[-1] >= since:
            time, self._ids = self.times.pop(), {}
            for seq in self.closed.pop(time):
                self.records.set_end(seq, NEVER)
            for seq in reversed(self.started.pop(time)):
                self._remove(self.records.pop(seq))

    def _remove(self, row: Record) -> None:
        """Take out the newest row. An empty list goes too, since look-ups give the names in use."""
        for table, name in self._places(row):
            seqs = table.get(name, [])
            if seqs and seqs[-1] == row[SEQ]:  # Ctrl-C may have cut `add` short
                seqs.pop()
            if not seqs:
                table.pop(name, None)
        if not self.keys.get(row[ENTITY]):
            self.keys.pop(row[ENTITY], None)

    def copy(self, other: FrameRows, before: Time) -> None:
        ours: dict[int, int] = {}
        for time in other.times[: bisect_left(other.times, before)]:
            for seq in other.closed[time]:
                self.close(ours[seq], time)
            for seq in other.started[time]:
                row = self.records[seq]
                ours[seq] = self.add((*row[1:VALID_TO], NEVER, *row[VALID_TO + 1 :]))

    def named(self, name: str) -> int | None:
        if name not in self._ids:
            seqs = itertools.chain.from_iterable(self.columns.values())
            self._ids = {id_of(self.records[seq]): seq for seq in seqs}
        return self._ids.get(name)
