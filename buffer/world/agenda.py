"""The log's rows by the times at which they start or stop. It is built when first needed."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..common.times import NEVER, Time
from ..common.values import Value
from ..log import record
from ..log.index import Index
from ..log.record import DETAILS, FRAME, OP, SEQ, TOLD_AT, VALID_FROM, VALID_TO, Record

_TIMED = (record.ASSERT, record.END, record.CLAIM)
Seqs = dict[Time, tuple[int, ...]]


def edges(row: Record) -> set[Time]:
    found = {row[VALID_FROM], row[VALID_TO]}
    if row[DETAILS]:
        doubts = map(row[DETAILS].parts.get, ("from_latest", "until_earliest"))
        found.update(time for time in doubts if type(time) in (int, float))
    return found - {NEVER}


class Edges:
    def __init__(self, seqs: Seqs | None = None) -> None:
        self.seqs = dict(seqs or {})
        self.times = sorted(self.seqs)


class AgendaCopy(NamedTuple):
    head: int
    frames: dict[str, Seqs]
    told: list[Time]


class Agenda:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.forget()

    def forget(self) -> None:
        self.head = 0
        self.times: list[Time] = []  # of every frame
        self.frames: dict[str, Edges] = defaultdict(Edges)
        self.told: list[Time] = []
        self.is_provisional = False  # it has rows that may yet be rolled back
        self.frames_at: dict[Time, tuple[str, ...]] = {}
        self._rows: list[Record] = []  # the last rows of the log, in order

    def copy(self) -> AgendaCopy:
        frames = {frame: edges.seqs.copy() for frame, edges in self.frames.items()}
        return AgendaCopy(self.head, frames, self.told)

    def resume(self, copy: AgendaCopy) -> None:
        """Skip the rows that another agenda of this log has read."""
        if copy.head <= self.head:
            return
        self.forget()
        try:
            self.is_provisional = self._index.log.in_transaction
            for frame, given in copy.frames.items():
                self.frames[frame] = Edges(given)
                for time in given:
                    self.frames_at[time] = (*self.frames_at.get(time, ()), frame)
            self.times = sorted(self.frames_at)
            self.head, self.told = copy.head, copy.told
        except BaseException:
            self.forget()
            raise

    def catch_up(self) -> None:
        index = self._index
        if self.head == index.head:
            return
        try:
            self.is_provisional |= index.log.in_transaction
            rows = list(index.log.scan(self.head, index.head))
            index.adopt(rows)
            new = defaultdict(list)
            for row in rows:
                for time in edges(row) if row[OP] in _TIMED else ():
                    new[row[FRAME], time].append(row[SEQ])
            for (frame, time), seqs in new.items():
                self._add(frame, time, tuple(seqs))
            if told := {row[TOLD_AT] for row in rows}.difference(self.told[:1], self.told[-1:]):
                self.told = sorted(told.union(self.told))
            self._rows += rows
            self.head = index.head
        except BaseException:  # such as Ctrl-C, which would leave it half done
            self.forget()
            raise

    def _add(self, frame: str, time: Time, seqs: tuple[int, ...]) -> None:
        edges = self.frames[frame]
        if time not in edges.seqs:
            if time not in self.frames_at:
                insort(self.times, time)
            self.frames_at[time] = (*self.frames_at.get(time, ()), frame)
            insort(edges.times, time)
        edges.seqs[time] = edges.seqs.get(time, ()) + seqs

    def rows_after(self, seq: int) -> list[Record]:
        self.catch_up()
        if seq < (skipped := self.head - len(self._rows)):
            self._rows[:0] = list(self._index.log.scan(seq, skipped))
        return self._rows[len(self._rows) - (self.head - seq) :]

    def row(self, seq: int) -> Record:
        if (back := self.head - seq) < len(self._rows):
            return self._rows[-1 - back]
        [row] = self._index.log.scan(seq - 1, seq)
        return row

    def rows_at(self, time: Time) -> Iterator[Record]:
        frames = self.frames_at[time]
        return (self.row(seq) for frame in frames for seq in self.frames[frame].seqs[time])

    def first_affected(self, rows: Iterable[Record]) -> Time:
        """The earliest story time that any of these rows bears on."""
        return min((row[VALID_FROM] for row in self.meant(rows)), default=NEVER)

    def meant(self, rows: Iterable[Record]) -> Iterator[Record]:
        """The rows with a story time that these add, withdraw or bring back."""
        for row in rows:
            while row[OP] == record.RETRACT:  # an undo may name a retraction
                row = self.row(row[record.TARGET])
            if row[OP] in _TIMED:
                yield row

    def edge_at(self, frame: str, time: Value) -> list[int]:
        self.catch_up()
        seqs = self.frames[frame].seqs.get(time, ()) if frame in self.frames else ()
        return [seq for seq in seqs if self._index.record(seq)]

    def edge_before(self, frame: str, time: Value) -> list[Time]:
        self.catch_up()
        return last_before(self.frames[frame].times, time) if frame in self.frames else []


def last_before(times: list[Time], time: Time) -> list[Time]:
    place = bisect_left(times, time)
    return times[place - 1 : place] if place else []
