"""What a flow reads: runs of goals that are kept answers, and folds of other flows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from ..common.values import Value
from . import core
from .compiler import Compiler
from .flows import ROW, Batch, Feed, Flow, Gone, Load
from .generate import Compiled
from .joins import Joins
from .keeping import Alarm, Answer, Keeper, keepable
from .table import Row
from .writer import Writer, as_tuple

Goals = Sequence[core.Goal]


class Context:
    """What the flows of one query share. `axes` are its perspective and its parameters."""

    def __init__(self, keeper: Keeper, axes: Mapping[str, Value]) -> None:
        self.keeper, self.axes, self.load = keeper, axes, Load(keeper.session)
        self.sources: list[Kept] = []


class Kept:
    def __init__(
        self, context: Context, rule: Compiled, axes: Sequence[str], is_bare: bool
    ) -> None:
        self.is_bare = is_bare
        self._context, self._rule, self._axes = context, rule, axes
        self._followed: dict[Row, tuple[Answer, Alarm]] = {}
        self.rung: set[Row] = set()
        context.sources.append(self)

    def rows(self, key: Row) -> Collection[Row]:
        self.release(key)
        call = self._rule, *map(self._context.axes.__getitem__, self._axes), *key
        alarm = Alarm(self.rung, key)
        try:
            answer = self._context.keeper.followed(call, self._rule, alarm)
        except Gone:  # sources are read in any order, and the one that gave this key will lose it
            return ()
        self._followed[key] = answer, alarm
        rows: Collection[Row] = answer.value
        return rows

    def doubted(self) -> Iterable[Row]:
        keys = list(self.rung)
        self.rung.clear()
        return keys

    def release(self, key: Row) -> None:
        if followed := self._followed.pop(key, None):
            followed[0].readers.discard(followed[1])

    def close(self) -> None:
        for key in list(self._followed):
            self.release(key)


class Folded:
    """The source for a negation or an aggregate. Rows of its body begin with `width` of key."""

    demand: Feed
    is_bare = False

    def __init__(self, flow: Flow, width: int, fold: Callable[[set[Row]], list[Row]]) -> None:
        self._flow, self._key, self._fold = flow, itemgetter(slice(width)), fold
        self._groups: dict[Row, set[Row]] = {}
        self._touched: set[Row] = set()

    def take(self, batch: Batch, sign: int) -> None:
        self._flow.load.add(sign * len(batch))
        for key, rows in groupby(map(ROW, batch), self._key):
            group = self._groups[key]
            (group.update if sign > 0 else group.difference_update)(rows)
            self._touched.add(key)

    def rows(self, key: Row) -> Collection[Row]:
        if key not in self._groups:
            self._groups[key] = set()
            self.demand([(key, 0)], 1)
            self._flow.spread()
            self._touched.discard(key)
        return self._fold(self._groups[key])

    def doubted(self) -> Iterable[Row]:
        self._flow.update()
        touched, self._touched = self._touched, set()
        return touched

    def release(self, key: Row) -> None:
        self.demand([(key, 0)], -1)
        self._flow.withdraw()
        self._flow.spread()
        del self._groups[key]


def written(
    at: Compiler, owner: core.Predicate, goals: Goals, given: list[str], new: list[str]
) -> Compiled:
    out, now = Writer(metered=True), f"@{at.clock}"
    joins, scope = Joins(out, at, owner), {name: f"a{i}" for i, name in enumerate(given)}
    joins.fixed.update(scope.values())

    def solved(inner: dict[str, str]) -> None:
        out.line(f"out.add({as_tuple(joins.values(new, inner))})")

    if only_lists(at, goals, new) and isinstance(call := goals[0], core.Lookup):
        joins.watch_clock(call, scope)
        out.line(f"return tuple({joins.rows(call, scope)})")
    else:
        out.line("out = set()")
        out.growing = "len(out)"
        joins.body(goals, scope, set(new), solved, "" if new else "out")
        out.line("s.charge(n, 0)", "return out if len(out) > 1 else (*out,)")
    rule = out.finish(list(scope.values()), [])
    return keepable(rule, given.index(now) + 1 if now in given else 0, lends=out.lends)


def only_lists(at: Compiler, goals: Goals, new: Sequence[str]) -> bool:
    """Whether they only ask the host for a list of values, which can be compared as it comes."""
    if len(goals) != 1 or not isinstance(call := goals[0], core.Lookup) or call.implicit:
        return False
    answered = [arg for i, arg in enumerate(call.args) if i not in call.inputs]
    is_provided = isinstance(at.predicate(call.name).external, core.Provided)
    return is_provided and len(new) == 1 and answered == new
