"""Chooses the one value of each key of pyDatalog's functions, inside the loop that derives them.

The first clause that applies wins; clauses are numbered from the last written. A weaker clause is
tried, and a value settled, only when the loop has nothing else to do, and only settled values are
built on. That ends on a cycle, as each key is settled once. If a better value turns up for a
settled key, the loop is run again with that key left until later.
"""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from typing import Any

from ..common.values import Compound, sort_key
from .table import Row

Key = tuple[str, Row]  # a function's name, and a row of it without its value
Rank = tuple[int, int, Any]  # the clause, and of its several values the shortest, then the least

_CANDIDATE, _ATTEMPT = 0, 1


class Choices:
    """Shared by all the calls of functions in one loop."""

    def __init__(self) -> None:
        self._delays: dict[Key, int] = {}
        self._overtaken: set[Key] = set()
        self._runs = 0
        self.begin()

    def begin(self) -> None:
        self._before, self._overtaken = self._overtaken, set()
        self._settled: dict[Key, tuple[Rank, Row]] = {}
        self._waiting: dict[Key, list[Chooser]] = defaultdict(list)
        self._agenda: list[tuple[Any, ...]] = []
        self._serial = 0
        self.choosers: list[Chooser] = []

    def is_done(self) -> bool:
        """Without a cycle, each run puts at least one of the overtaken keys right for good."""
        self._runs += 1
        stalled = bool(self._before) and self._overtaken >= self._before
        if not self._overtaken or stalled or self._runs > len(self._settled):
            return True
        self._delays |= dict.fromkeys(self._overtaken, self._runs)
        return False

    def offer(self, chooser: Chooser, clause: int, row: Row) -> None:
        key, value = (chooser.name, row[:-1]), row[-1]
        rank = clause, len(value.parts) if type(value) is Compound else 0, sort_key(value)
        if key in self._settled:
            settled, chosen = self._settled[key]
            if rank < settled and chosen != row:
                self._overtaken.add(key)
            chooser.give(chosen)
        else:
            self._waiting[key].append(chooser)
            self._serial += 1
            entry = self._delays.get(key, 0), clause, _CANDIDATE, rank, self._serial, key, row
            heappush(self._agenda, entry)

    def postpone(self, chooser: Chooser, clause: int, call: Row, key: Key | None) -> None:
        """The latest call is taken up first, since the earlier ones may be waiting for it."""
        self._serial += 1
        delay = self._delays.get(key, 0) if key else 0
        heappush(self._agenda, (delay, clause, _ATTEMPT, -self._serial, chooser, key, call))

    def __bool__(self) -> bool:
        return bool(self._agenda)

    def advance(self) -> None:
        while self._agenda:
            _, clause, kind, rank, chooser, key, row = heappop(self._agenda)
            if kind == _ATTEMPT and not (key in self._settled and chooser.has(key[1])):
                chooser.attempts.append((clause, row))
                return
            if kind == _CANDIDATE and key not in self._settled:
                self._settled[key] = rank, row
                for waiting in self._waiting.pop(key):
                    waiting.give(row)
                return


class Chooser:
    """One way of calling a function. `keyed` says that a call gives the whole key."""

    def __init__(self, choices: Choices, name: str, clauses: int, keyed: bool) -> None:
        self.choices = choices
        self.name = name
        self.clauses = clauses
        self.keyed = keyed
        self.attempts: list[tuple[int, Row]] = []  # the clauses to try now, each with its call
        self._given: dict[Row, Row] = {}
        self._due: list[Row] = []
        choices.choosers.append(self)

    def demand(self, call: Row) -> None:
        self.attempts.append((0, call))
        for clause in range(1, self.clauses):
            self.choices.postpone(self, clause, call, (self.name, call) if self.keyed else None)

    def offer(self, row: Row, clause: int = -1) -> None:
        self.choices.offer(self, clause, row)

    def has(self, key: Row) -> bool:
        return key in self._given

    def give(self, row: Row) -> None:
        if row[:-1] not in self._given:
            self._given[row[:-1]] = row
            self._due.append(row)

    def __bool__(self) -> bool:
        return bool(self._due or self.attempts or self.choices)

    def take(self) -> list[Row]:
        """The rows that have just been settled. There may be none this time."""
        if not any(each._due or each.attempts for each in self.choices.choosers):
            self.choices.advance()
        due, self._due = self._due, []
        return due

    def rows(self) -> list[Row]:
        return list(self._given.values())
