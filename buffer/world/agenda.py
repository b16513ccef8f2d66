"""The log's rows by the times at which they start or stop. It is built when first needed."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable

from ..common.times import NEVER, Time
from ..common.values import Value
from ..log import record
from ..log.index import Index
from ..log.record import DETAILS, FRAME, OP, SEQ, SOURCE, TOLD_AT, VALID_FROM, VALID_TO, Record

_TIMED = (record.ASSERT, record.END, record.CLAIM)


def edges(row: Record) -> set[Time]:
    found = {row[VALID_FROM], row[VALID_TO]}
    if row[DETAILS]:
        doubts = map(row[DETAILS].parts.get, ("from_latest", "until_earliest"))
        found.update(time for time in doubts if type(time) in (int, float))
    return found - {NEVER}


class Edges:
    def __init__(self) -> None:
        self.times: list[Time] = []
        self.rows: dict[Time, list[Record]] = {}

    def add(self, time: Time, row: Record) -> None:
        if time not in self.rows:
            self.rows[time] = []
            insort(self.times, time)
        self.rows[time].append(row)


class Agenda:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.forget()

    def forget(self) -> None:
        self.rows: list[Record] = []  # the whole log, in order
        self.everywhere = Edges()
        self.frames: dict[str, Edges] = {}
        self.sources: set[str] = set()
        self.told: list[Time] = []
        self.is_provisional = False  # it has rows that may yet be rolled back

    def catch_up(self) -> None:
        index = self._index
        if len(self.rows) == index.head:
            return
        try:
            self.is_provisional |= index.log.in_transaction
            rows = list(index.log.scan(len(self.rows), index.head))
            index.adopt(rows)
            for row in rows:
                if row[OP] in _TIMED:
                    frame = self.frames.get(row[FRAME]) or self.frames.setdefault(
                        row[FRAME], Edges()
                    )
                    for time in edges(row):
                        self.everywhere.add(time, row)
                        frame.add(time, row)
            self.sources.update(row[SOURCE] for row in rows)
            if told := {row[TOLD_AT] for row in rows}.difference(self.told[:1], self.told[-1:]):
                self.told = sorted(told.union(self.told))
            self.rows += rows
        except BaseException:  # such as Ctrl-C, which would leave it half done
            self.forget()
            raise

    def first_affected(self, rows: Iterable[Record]) -> Time:
        """The earliest story time that any of these rows bears on."""
        meant = map(self._meant, rows)
        return min((row[VALID_FROM] for row in meant if row[OP] in _TIMED), default=NEVER)

    def _meant(self, row: Record) -> Record:
        while row[OP] == record.RETRACT:  # an undo may name a retraction
            row = self.rows[row[record.TARGET] - 1]
        return row

    def edge_at(self, frame: str, time: Value) -> list[int]:
        self.catch_up()
        rows = self.frames[frame].rows.get(time, ()) if frame in self.frames else ()
        return [row[SEQ] for row in rows if self._index.record(row[SEQ])]

    def edge_before(self, frame: str, time: Value) -> list[Time]:
        self.catch_up()
        return last_before(self.frames[frame].times, time) if frame in self.frames else []


def last_before(times: list[Time], time: Time) -> list[Time]:
    place = bisect_left(times, time)
    return times[place - 1 : place] if place else []
