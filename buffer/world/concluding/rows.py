"""Holds concluded rows. They are numbered below zero, so every read of the log reaches them."""

from __future__ import annotations

import copy
import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakSet

from ...common.times import NEVER, Time
from ...common.values import Value
from ...engine.flows import Gone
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
from .packing import Chunk, packed, unpacked

_FIRST = -(2**50)


class Records(dict[int, Record]):
    """Concluded rows, and each of the log's that has been asked for."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._borrowed: list[int] = []
        self.seqs = itertools.count(_FIRST)

    def __missing__(self, seq: int) -> Record:
        row = self.index.record(seq)
        if row is None:
            raise Gone(seq)
        self[seq] = row
        self._borrowed.append(seq)
        return row

    def forget_stored(self) -> None:
        while self._borrowed:
            self.pop(self._borrowed.pop(), None)

    def set_end(self, seq: int, time: Time) -> None:
        row = self[seq]
        self[seq] = (*row[:VALID_TO], time, *row[VALID_TO + 1 :])


class Unopened(NamedTuple):
    """A frame's rows that no read has needed yet."""

    first: Time
    before: Time  # later ones have been taken back
    chunks: tuple[Chunk, ...]
    held: list[FrameRows]  # empty until the chunks are unpacked, once for a world and its forks

    def opened(self, frame: str, records: Records) -> FrameRows:
        if not self.held:
            rows = FrameRows(Records(records.index))
            for time, closed, started in unpacked(frame, self.chunks):
                for seq in closed:
                    rows.close(seq, time)
                for row in started:
                    rows.add(row)
            rows.chunks = self.chunks
            self.held.append(rows.shared(rows.records))
        rows = self.held[0].shared(records)
        records.update(rows.own)
        rows.rewind(self.before)
        return rows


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
        self.own: dict[int, Record] = {}  # its part of `records`
        self.chunks: tuple[Chunk, ...] = ()  # its first moments, packed
        self._ids: dict[str, int] = {}
        self._sharers: WeakSet[FrameRows] | None = None  # all that hold these very tables

    def shared(self, records: Records) -> FrameRows:
        """A copy that costs nothing until either is changed."""
        if self._sharers is None:
            self._sharers = WeakSet([self])
        other = copy.copy(self)
        other.records = records
        self._sharers.add(other)
        return other

    def _unshare(self, sharers: WeakSet[FrameRows]) -> None:
        """A moment's own lists are complete once it is over, so they stay shared."""
        if len(sharers) > 1:
            tables = {name: _copied(vars(self)[name]) for name in ("columns", "values", "ends")}
            flat = ("times", "started", "closed", "heard_of", "own")
            keys = {entity: _copied(table) for entity, table in self.keys.items()}
            vars(self).update({name: vars(self)[name].copy() for name in flat}, keys=keys, **tables)
        self._sharers = None
        sharers.discard(self)

    def lent(self) -> Unopened:
        return Unopened(self.times[0], NEVER, (), [self.shared(self.records)])

    def packed(self) -> Unopened:
        chunks = self.chunks
        if not chunks or chunks[-1].last < self.times[-1]:
            chunks = chunks if chunks and chunks[-1].is_full else chunks[:-1]
            times = self.times[bisect_right(self.times, chunks[-1].last) if chunks else 0 :]
            moments = ((t, self.closed[t], [self.own[s] for s in self.started[t]]) for t in times)
            self.chunks = (*chunks, *packed(moments))
        return Unopened(self.times[0], NEVER, self.chunks, [])

    def _reach(self, time: Time) -> None:
        if time not in self.started:
            if self._sharers is not None:
                self._unshare(self._sharers)
            self.closed[time], self.started[time] = [], []
            self.times.append(time)

    def _places(self, row: Record) -> tuple[tuple[dict[Any, list[int]], Value], ...]:
        """Each table that lists the row, and the name that it is listed under."""
        if row[OP] != ASSERT:
            return ((self.ends, row[ENTITY]),)
        keys = self.keys.setdefault(row[ENTITY], {})
        return (keys, row[ATTRIBUTE]), (self.columns, row[ATTRIBUTE]), (self.values, row[VALUE])

    def add(self, row: Record) -> None:
        seq = row[SEQ]
        self._reach(row[VALID_FROM])
        self.records[seq] = self.own[seq] = row
        self.started[row[VALID_FROM]].append(seq)
        for table, name in self._places(row):
            table.setdefault(name, []).append(seq)
        if row[DETAILS]:
            self.heard_of.add(row[ENTITY])

    def close(self, seq: int, time: Time) -> None:
        self._reach(time)
        self.closed[time].append(seq)
        self._set_end(seq, time)

    def _set_end(self, seq: int, time: Time) -> None:
        self.records.set_end(seq, time)
        self.own[seq] = self.records[seq]

    def changed(self, time: Time) -> Iterator[int]:
        return itertools.chain(self.started.get(time, ()), self.closed.get(time, ()))

    def rewind(self, since: Time) -> None:
        """Take back all that was concluded at this time or later."""
        while self.chunks and self.chunks[-1].last >= since:
            self.chunks = self.chunks[:-1]
        while self.times and self.times[-1] >= since:
            if self._sharers is not None:
                self._unshare(self._sharers)
            time, self._ids = self.times.pop(), {}
            for seq in self.closed.pop(time):
                self._set_end(seq, NEVER)
            for seq in reversed(self.started.pop(time)):
                del self.records[seq]
                self._remove(self.own.pop(seq))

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
                ours[seq] = next(self.records.seqs)
                self.add((ours[seq], *row[1:VALID_TO], NEVER, *row[VALID_TO + 1 :]))

    def named(self, name: str) -> int | None:
        if name not in self._ids:
            seqs = itertools.chain.from_iterable(self.columns.values())
            self._ids = {id_of(self.records[seq]): seq for seq in seqs}
        return self._ids.get(name)


def _copied(table: dict[Any, list[int]]) -> dict[Any, list[int]]:
    return {name: seqs.copy() for name, seqs in table.items()}
