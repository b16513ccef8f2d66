"""The rows of a predicate with a `min` or `max` column, while they can still improve."""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from typing import Any

from ..common.values import NUMBER_TYPES, Value
from ..errors import BudgetExceeded
from . import core
from .arithmetic import negate
from .session import Session
from .table import Row, picker

# Sums with no negative cycle settle in fewer sweeps than there are keys. Later sweeps are charged
# this many rows each, so that a short cycle uses up the budget in a moment.
_ROWS_PER_LATE_SWEEP = 100

Rank = tuple[int, Any]
_Ranked = tuple[Rank, int, Any, Row]  # its rank, a tie-break, its key and the row


def _least_first(value: Value) -> Rank | None:
    """As in the aggregates `min` and `max`: any number beats any text, and nothing else counts."""
    if type(value) in NUMBER_TYPES:
        return 0, value
    return (1, value) if type(value) is str else None


def _greatest_first(value: Value) -> Rank | None:
    if type(value) in NUMBER_TYPES:
        return 0, negate(value)
    return (1, [*(-ord(letter) for letter in value), 1]) if type(value) is str else None


class Frontier:
    """Keeps the best row for each key, and hands out the new ones best first.

    That is Dijkstra's order, so each key is usually handed out once. One that improves afterwards
    waits for the next sweep, which keeps negative weights within Bellman and Ford's bound.
    """

    def __init__(self, predicate: core.Predicate, session: Session) -> None:
        assert predicate.best is not None
        self._name = core.shown_name(predicate.name)
        self._session = session
        self._position = len(predicate.axes) + predicate.best.column
        self._key = picker(core.outputs(len(predicate.modes[0]), (self._position,)))
        self._rank = _least_first if predicate.best.order == "min" else _greatest_first
        self._best: dict[Any, _Ranked] = {}
        self._due: list[_Ranked] = []
        self._postponed: dict[Any, _Ranked] = {}
        self._swept: set[Any] = set()
        self._serial = 0
        self._sweeps = 0

    def __bool__(self) -> bool:
        return bool(self._due or self._postponed)

    def rows(self) -> list[Row]:
        return [entry[3] for entry in self._best.values()]

    def offer(self, row: Row) -> None:
        rank, key = self._rank(row[self._position]), self._key(row)
        known = self._best.get(key)
        if rank is None or (known is not None and known[0] <= rank):
            return
        self._serial += 1
        entry = self._best[key] = rank, self._serial, key, row
        if key in self._swept:
            self._postponed[key] = entry
        else:
            heappush(self._due, entry)

    def take(self) -> list[Row]:
        """The next rows to follow, which are equally good. There may be none this time."""
        if not self._due:
            self._start_sweep()
        due, rows = self._due, []
        rank = due[0][0]
        while due and due[0][0] == rank:
            _, _, key, row = entry = heappop(due)
            if self._best[key] is entry:
                self._swept.add(key)
                rows.append(row)
        return rows

    def _start_sweep(self) -> None:
        self._due, self._postponed, self._swept = list(self._postponed.values()), {}, set()
        heapify(self._due)
        self._sweeps += 1
        if self._sweeps > len(self._best):
            try:
                self._session.charge(1, _ROWS_PER_LATE_SWEEP)
            except BudgetExceeded as error:
                raise BudgetExceeded(
                    f"`{self._name}` keeps improving on its own values, as it would round a cycle "
                    f"that lowers a `min` or raises a `max`. {error}"
                ) from None
