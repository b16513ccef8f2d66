"""The solutions of a body so far, and the body that they are being found for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as Names
from typing import Literal, NamedTuple

import numpy as np

from .. import core
from ..functions import Function
from .blocks import Block, pairs
from .keys import Array, distinct_rows
from .scales import Scale
from .spans import merged

# The evaluator's own variables. No rule's variable has such a name.
ROW = "#row"  # which of the enclosing body's solutions this one belongs to
TIME = "#time"  # the time that the enclosing body sweeps
WEIGHT = "#weight"  # the count or sum of the solutions that this one stands for

# For the recursive goals of a body, by position: the rows that each is to read.
Reads = Mapping[int, Callable[[], Sequence[Block]]]


class Sweep(NamedTuple):
    """Variables that all stand for one time, and the span of it over which each solution holds."""

    names: frozenset[str]
    timeline: Scale
    starts: Array
    stops: Array

    def over(self, starts: Array, stops: Array) -> Sweep:
        return Sweep(self.names, self.timeline, starts, stops)

    def naming(self, name: str) -> Sweep:
        return self._replace(names=self.names | {name})

    @classmethod
    def whole(cls, names: Names[str], timeline: Scale, size: int) -> Sweep:
        starts, stops = np.zeros(size, np.int32), np.full(size, timeline.size, np.int32)
        return cls(frozenset(names), timeline, starts, stops)


class Bindings(NamedTuple):
    """A variable has a column, or one `fixed` value in every solution, or is swept."""

    columns: dict[str, Array]
    size: int
    fixed: Mapping[str, core.Constant] = {}
    sweep: Sweep | None = None

    @property
    def swept(self) -> frozenset[str]:
        return self.sweep.names if self.sweep else frozenset()

    def knows(self, arg: core.Arg) -> bool:
        return type(arg) is not str or arg in self.columns or arg in self.fixed or arg in self.swept

    def resolved(self, args: Sequence[core.Arg]) -> Sequence[core.Arg]:
        """With constants in place of fixed variables."""
        fixed = self.fixed
        return [fixed.get(arg, arg) if type(arg) is str else arg for arg in args] if fixed else args

    def fixing(self, values: Mapping[str, core.Constant]) -> Bindings:
        return self._replace(fixed={**self.fixed, **values})

    def adding(self, name: str, column: Array) -> Bindings:
        return self._replace(columns={**self.columns, name: column})

    def without(self, name: str) -> Bindings:
        return self._replace(columns={k: c for k, c in self.columns.items() if k != name})

    def taking(self, names: Iterable[str], columns: Sequence[Array], rows: Array) -> Bindings:
        """With new variables, whose values are at these rows of other columns."""
        new = {name: column.take(rows) for name, column in zip(names, columns, strict=True)}
        return Bindings(self.columns | new, self.size, self.fixed, self.sweep)

    def where(self, holds: Array, needed: Names[str]) -> Bindings:
        rows = holds.nonzero()[0]
        return self.keeping(needed) if len(rows) == self.size else self.at(rows, needed)

    def keeping(self, needed: Names[str]) -> Bindings:
        kept = {name: column for name, column in self.columns.items() if name in needed}
        sweep = self.sweep if self.sweep and self.sweep.names & needed else None
        return Bindings(kept, self.size, self.fixed, sweep)

    def at(
        self, rows: Array, needed: Names[str], spans: tuple[Array, Array] | None = None
    ) -> Bindings:
        """Some of the solutions, over other spans if those are given."""
        kept = {name: column.take(rows) for name, column in self.columns.items() if name in needed}
        sweep = self.sweep
        if sweep is None or not sweep.names & needed:
            return Bindings(kept, len(rows), self.fixed)
        spans = spans or (sweep.starts.take(rows), sweep.stops.take(rows))
        return Bindings(kept, len(rows), self.fixed, sweep.over(*spans))

    def within(self, starts: Array, stops: Array, needed: Names[str]) -> Bindings:
        """Each solution over only as much of its span as lies in the given one."""
        assert self.sweep is not None
        starts, stops = np.maximum(starts, self.sweep.starts), np.minimum(stops, self.sweep.stops)
        return self._replace(sweep=self.sweep.over(starts, stops)).where(starts < stops, needed)

    def sweeping(self, name: str, timeline: Scale) -> Bindings:
        """With a column of times, all on the timeline, turned into spans."""
        places = timeline.places(self.columns[name])
        sweep = Sweep(frozenset({name}), timeline, places, places + 1)
        return self.without(name)._replace(sweep=sweep)

    def spelling_out(self, args: Sequence[core.Arg]) -> Iterator[Bindings]:
        """In a form that has a value for each of these arguments."""
        return iter([self]) if self.swept.isdisjoint(args) else self.moments()

    def moments(self) -> Iterator[Bindings]:
        """A solution for each single time, a chunk at a time."""
        assert self.sweep is not None
        names, timeline, starts, stops = self.sweep
        for rows, places in pairs(starts, stops - starts):
            columns = {name: column.take(rows) for name, column in self.columns.items()}
            times = dict.fromkeys(names, timeline.numbers.take(places))
            yield Bindings(columns | times, len(rows), self.fixed)

    def distinct(self) -> Bindings:
        columns, sweep = list(self.columns.values()), self.sweep
        if sweep is None:
            bits = max((int(column.max()) for column in columns), default=0).bit_length()
            columns, size = distinct_rows(columns, self.size, bits)
        else:
            block = merged(Block([*columns, sweep.starts, sweep.stops], self.size, sweep.timeline))
            (*columns, starts, stops), size = block.columns, block.size
            sweep = sweep.over(starts, stops)
        return Bindings(dict(zip(self.columns, columns, strict=True)), size, self.fixed, sweep)


class Use(NamedTuple):
    """What will be made of a body's solutions, so that a join may leave some out."""

    kind: Literal["all", "any", "least", "greatest", "count", "sum"] = "all"
    of: core.Arg | None = None


class Body:
    """Goals in running order, with the variables that are still needed after each."""

    def __init__(
        self,
        goals: Sequence[core.Goal],
        wanted: Names[str],
        functions: Mapping[str, Function],
        reads: Reads | None = None,
    ) -> None:
        self.goals = goals
        self.functions = functions
        self.reads = reads or {}
        self.use = Use()
        self.unchecked = [0] * len(goals)  # chunks that each goal may pass on with repeats in them
        self.wanted = frozenset({*wanted, ROW, TIME, WEIGHT})
        self.needs = [self.wanted]
        for goal in reversed(goals[1:]):
            self.needs.insert(0, self.needs[0] | core.variables([goal]))
        self.last_join = max(
            (i for i, goal in enumerate(goals) if isinstance(goal, core.Lookup)), default=0
        )
