"""What one evaluation remembers, and how far it may go."""

from __future__ import annotations

import gc
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from time import monotonic
from typing import Any, NamedTuple

from ..common.interrupts import stop_if_cancelled
from ..common.progress import report_rows
from ..common.values import Compound
from ..errors import BadArgument, BudgetExceeded
from ..text import brief
from .keeping import FLEETING, Keeper
from .table import Table, indexed, picker

STEPS_BETWEEN_CHECKS = 1024
MOST_ANSWERS = 1_500_000
CHARACTERS_PER_ROW = 100  # about the memory of a row, so the row budget bounds growing text too
ITEMS_PER_ROW = 10


def rows_in(value: Any) -> int:
    """How many rows a text or a list counts for."""
    if type(value) is Compound:
        return len(value.parts) // ITEMS_PER_ROW
    return len(value) // CHARACTERS_PER_ROW if type(value) is str else 0


class Budget(NamedTuple):
    rows: float = 10_000_000
    seconds: float = 60

    def adjusted(self, max_rows: float | None, max_seconds: float | None) -> Budget:
        if max_rows is None and max_seconds is None:
            return self
        for name, limit in (("max_rows", max_rows), ("max_seconds", max_seconds)):
            if limit is not None and not (isinstance(limit, int | float) and limit > 0):
                raise BadArgument(f"{name} must be above 0, or math.inf; got {brief(limit)}.")
        given = max_rows or self.rows, max_seconds or self.seconds
        return Budget(*(limit if limit < 1e300 else math.inf for limit in given))


class Session:
    """Answers are put in `memo` only when complete, so an interrupted query leaves it sound."""

    __slots__ = (
        "budget",
        "deadline",
        "keeper",
        "lasting",
        "memo",
        "now",
        "rounds",
        "rows",
        "source",
        "steps",
        "tables",
        "tracing",
        "unknown",
        "unknown_unmarked",
        "waste",
    )

    def __init__(self, source: Any = None, tables: Mapping[str, Table] | None = None) -> None:
        self.source = source
        self.tables = tables or {}
        self.memo: dict[Any, Any] = {}
        self.lasting: dict[Any, Any] = {}  # a memo that programs with other facts may share
        self.keeper: Keeper | None = None
        self.unknown: object = None  # what the memo gives for a call that it lacks
        self.unknown_unmarked: object = None  # the same, of a predicate that is not `.kept`
        self.tracing: Keeper | None = None  # the keeper, while an answer's reads are noted
        self.now: Any = None  # and then, its clock
        self.waste: dict[int, int] = {}
        self.budget = Budget()
        self.deadline = math.inf
        self.rows = 0
        self.steps = 0
        self.rounds = 0

    def start(self, budget: Budget) -> None:
        self.budget = budget
        self.deadline = monotonic() + budget.seconds
        self.rows = 0

    @contextmanager
    def at_most(self, more: Budget) -> Iterator[None]:
        """What runs in the block may use only so much of the budget that is left."""
        before = self.budget, self.deadline
        self.budget = self.budget._replace(rows=min(self.budget.rows, self.rows + more.rows))
        self.deadline = min(self.deadline, monotonic() + more.seconds)
        try:
            yield
        finally:
            self.budget, self.deadline = before

    def forget(self) -> None:
        """Drop all but the kept answers, which know what they read."""
        self.memo = {}
        self.waste = {}
        if self.keeper:
            self.keeper.changed()

    @contextmanager
    def unkept(self) -> Iterator[None]:
        """What runs in the block neither uses kept answers nor adds to them."""
        before = self.unknown, self.unknown_unmarked
        self.unknown = self.unknown_unmarked = None
        if self.tracing:
            self.tracing.needs |= FLEETING
        try:
            yield
        finally:
            self.unknown, self.unknown_unmarked = before

    def _indexes_of(self, rows: Any) -> dict[Any, Any]:
        return self.tracing.indexes.get(id(rows), self.memo) if self.tracing else self.memo

    def indexed(self, name: str, rows: Any, arity: int, inputs: tuple[int, ...]) -> Any:
        index = self.memo[name] = indexed(self._indexes_of(rows), name, rows, arity, inputs)
        return index

    def matching(self, rows: Any, positions: tuple[int, ...], key: Any) -> Any:
        """The rows of an answer that have `key` at `positions`, by an index made on first use."""
        indexes = self._indexes_of(rows) if self.tracing else self.memo
        entry = indexes.get((id(rows), positions))
        if entry is None:
            index: dict[Any, list[Any]] = {}
            for found, row in zip(map(picker(positions), rows), rows, strict=True):
                index.setdefault(found, []).append(row)
            entry = indexes[id(rows), positions] = index, rows  # keeps `rows`, and so its id
        return entry[0].get(key, ())

    def check(self, unfinished_rows: int = 0) -> int:
        """Stop a runaway. Returns 0, for the caller's count of steps since the last check."""
        stop_if_cancelled()
        report_rows(self.rows + unfinished_rows)
        if self.source is not None and len(self.memo) > MOST_ANSWERS:
            self.memo.clear()  # a host's answers can be found again; a program's are its model
        if self.rows + unfinished_rows > self.budget.rows:
            raise BudgetExceeded(
                f"The query derived more than {self.budget.rows:,.0f} rows. Look for a recursion "
                "with no bound or goals with no variable in common, or raise max_rows."
            )
        if monotonic() > self.deadline:
            raise BudgetExceeded(
                f"The query ran for more than {self.budget.seconds:g} seconds. Bind more of its "
                "arguments, or raise max_seconds."
            )
        return 0

    def out_of_memory(self) -> BudgetExceeded:
        """Frees what can be found again, and gives the error to raise."""
        self.forget()
        return BudgetExceeded(
            "The query ran out of memory. Bind more of its arguments, or lower max_rows so that "
            "it stops sooner."
        )

    def watching(self, items: Iterator[Any], size: int) -> Iterator[Any]:
        """The same items, with a check after each stretch of them."""

        def stretch(_: int) -> Iterator[Any]:
            self.check()
            return islice(items, STEPS_BETWEEN_CHECKS)

        return chain.from_iterable(map(stretch, range(0, size, STEPS_BETWEEN_CHECKS)))

    def charge(self, steps: int, rows: int) -> None:
        self.rows += rows
        self.steps += steps
        if self.steps > STEPS_BETWEEN_CHECKS or self.rows > self.budget.rows:
            self.steps = self.check()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Making many rows would set off searches of every object for garbage, and make none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
