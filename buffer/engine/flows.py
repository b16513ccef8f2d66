"""Joins that remember both their sides, so that rows gained and lost flow through them.

A row's rank is the round that found it. Derivations from rows of lower rank found it, and cannot
go in a circle. A row is withdrawn when the last of those goes, and comes back if any other is left.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse, repeat
from operator import itemgetter
from typing import Any, Protocol

from .session import Session
from .table import Row

Batch = list[tuple[Row, int]]  # rows, with their ranks
Feed = Callable[[Batch, int], None]  # takes them with 1 if they are gained, and -1 if lost
Pick = Callable[[Row], Any]
Side = dict[Row, dict[Row, int]]  # of a join: rows and their ranks, by key
ROW = itemgetter(0)
_NO_ROWS: dict[Row, int] = {}
MOST_HELD = 8_000_000  # rows, each counted in every place that holds it

# One integer holds a row's rank, its founding derivations and all its derivations, to save memory.
_RANK, _FOUNDING = 64, 1 << 32
_COUNT = _FOUNDING - 1


class TooWide(Exception):
    """Following a query would take too much memory."""


class Gone(KeyError):
    """A host was asked about a row that it has taken back."""


class Source(Protocol):
    """Rows by key, which come from outside a flow. If it `is_bare`, each is a value alone."""

    is_bare: bool

    def rows(self, key: Row) -> Collection[Any]: ...

    def doubted(self) -> Iterable[Row]:
        """The keys whose rows may have changed since they were read."""

    def release(self, key: Row) -> None: ...


class Load:
    """What the flows of one query hold in all."""

    def __init__(self, session: Session) -> None:
        self.session, self.held = session, 0

    def add(self, rows: int, passing: int = 0) -> None:
        self.held += rows
        self.session.charge(abs(rows) + passing, 0)
        if max(self.held, passing) > MOST_HELD:
            raise TooWide


class Flow:
    """Rules with no negation or aggregate, but for those inside their sources."""

    def __init__(self, load: Load) -> None:
        self.load = load
        self.round = 1
        self.reads: list[Read] = []
        self.due: list[Relation] = []

    def update(self) -> None:
        """Losses go first, so that no row is derived from old and new rows together."""
        gains = [(read, read.lose()) for read in self.reads]
        self.withdraw()
        for read, gained in gains:
            for key, rows in gained:
                read.turn(key, rows, 1)
        self.spread()
        for read in self.reads:
            read.release_idle()

    def withdraw(self) -> None:
        withdrawn = []
        while self.due:
            due, self.due = self.due, []
            withdrawn += [(relation, relation.flush(-1)) for relation in due]
        for relation, batch in withdrawn:
            relation.restore(batch)

    def spread(self) -> None:
        while self.due:
            due, self.due = self.due, []
            for relation in due:
                self.round += 1
                relation.flush(1)


class Relation:
    """Passes a row on once, however many derivations it has."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.readers: list[Feed] = []
        self._counts: dict[Row, int] = {}
        self._queue: Batch = []

    def feed(self, batch: Batch, sign: int) -> None:
        counts, queue, now = self._counts, self._queue, self.flow.round
        was_due, first = bool(queue), now << _RANK | _FOUNDING | 1
        for row, rank in batch:
            count = counts.get(row)
            if count is None:
                counts[row] = first
                queue.append((row, now))
            elif rank >= count >> _RANK:
                counts[row] = count + sign
            else:
                count = counts[row] = count + sign * (_FOUNDING + 1)
                if not count >> 32 & _COUNT:
                    queue.append((row, count >> _RANK))
        if queue and not was_due:
            self.flow.due.append(self)

    def flush(self, sign: int) -> Batch:
        batch, self._queue = self._queue, []
        self.flow.load.add(sign * len(batch))
        self.flow.load.session.charge(0, len(batch) if sign > 0 else 0)
        for reader in self.readers:
            reader(batch, sign)
        return batch

    def restore(self, withdrawn: Batch) -> None:
        """All the derivations that are left now rest on rows that stand."""
        counts, now, was_due = self._counts, self.flow.round, bool(self._queue)
        for row, _ in withdrawn:
            if left := counts[row] & _COUNT:
                counts[row] = now << _RANK | left * (_FOUNDING + 1)
                self._queue.append((row, now))
            else:
                del counts[row]
        if self._queue and not was_due:
            self.flow.due.append(self)


def _noted(side: Side, keys: Iterable[Row], batch: Batch, sign: int) -> None:
    if sign > 0:
        for key, (row, rank) in zip(keys, batch, strict=False):
            if (held := side.get(key)) is None:
                side[key] = {row: rank}
            else:
                held[row] = rank
    else:
        for key, (row, _) in zip(keys, batch, strict=False):
            del (held := side[key])[row]
            if not held:
                del side[key]


class Join:
    """Extends each binding that arrives by the rows that are offered under its key."""

    def __init__(self, flow: Flow, key: Pick, pick: Pick, onward: Feed) -> None:
        self._load, self._key, self._pick, self._onward = flow.load, key, pick, onward
        self._waiting: Side = {}
        self._offered: Side = {}

    def arrive(self, batch: Batch, sign: int) -> None:
        keys = list(map(self._key, map(ROW, batch)))
        _noted(self._waiting, keys, batch, sign)
        self._prepare(keys, sign)
        pick, pairs = self._pick, self._matched(batch, keys, self._offered, sign)
        found = [
            (pick(binding + row), first if first > second else second)
            for (binding, first), rows in pairs
            for row, second in rows.items()
        ]
        self._onward(found, sign)

    def offer(self, keys: list[Row], batch: Batch, sign: int) -> None:
        _noted(self._offered, keys, batch, sign)
        pick, pairs = self._pick, self._matched(batch, keys, self._waiting, sign)
        found = [
            (pick(binding + row), first if first > second else second)
            for (row, second), bindings in pairs
            for binding, first in bindings.items()
        ]
        self._onward(found, sign)

    def reader(self, key: Pick) -> Feed:
        return lambda batch, sign: self.offer(list(map(key, map(ROW, batch))), batch, sign)

    def _prepare(self, keys: list[Row], sign: int) -> None:
        """Bindings with these keys have come or gone."""

    def _matched(
        self, batch: Batch, keys: list[Row], other: Side, sign: int
    ) -> Iterable[tuple[tuple[Row, int], dict[Row, int]]]:
        matches = list(map(other.get, keys, repeat(_NO_ROWS)))
        self._load.add(sign * len(batch), passing=sum(map(len, matches)))
        return zip(batch, matches, strict=False)


class Read(Join):
    """A join with a source, which is asked only for the keys that bindings wait on."""

    def __init__(self, flow: Flow, source: Source, key: Pick, pick: Pick, onward: Feed) -> None:
        super().__init__(flow, key, pick, onward)
        self._source = source
        self._as_rows: Callable[[Any], Iterable[Row]] = zip if source.is_bare else iter
        self._read: dict[Row, Collection[Any]] = {}
        self._idle: set[Row] = set()
        flow.reads.append(self)

    def _prepare(self, keys: list[Row], sign: int) -> None:
        if sign < 0:
            self._idle.update(filterfalse(self._waiting.__contains__, keys))
            return
        for key in filterfalse(self._read.__contains__, keys):
            if rows := self._read.setdefault(key, self._source.rows(key)):
                self._offered[key] = dict.fromkeys(self._as_rows(rows), 0)
                self._load.add(len(self._offered[key]))

    def lose(self) -> list[tuple[Row, set[Row]]]:
        """Pass on what the source has lost, and return what it has gained."""
        gained = []
        for key in self._source.doubted():
            if key in self._read and (rows := self._source.rows(key)) is not self._read[key]:
                before, self._read[key] = self._read[key], rows
                offered = self._offered.get(key, _NO_ROWS)
                if type(rows) is tuple and rows[: len(before)] == before:  # as a log grows
                    after = set(self._as_rows(rows[len(before) :]))
                else:
                    after = set(self._as_rows(rows))
                    self.turn(key, offered.keys() - after, -1)
                gained.append((key, after.difference(offered)))
        return gained

    def turn(self, key: Row, rows: set[Row], sign: int) -> None:
        if rows:
            self.offer([key] * len(rows), [(row, 0) for row in rows], sign)

    def release_idle(self) -> None:
        while self._idle:
            if (key := self._idle.pop()) not in self._waiting:
                del self._read[key]
                self._load.add(-len(self._offered.pop(key, ())))
                self._source.release(key)
