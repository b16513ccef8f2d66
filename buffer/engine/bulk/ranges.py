"""Shrinks a large join, by using the comparisons that follow it to look its rows up.

A comparison with something computed from the new row becomes a key, as in `X // 7 = Y // 7`, or a
range, as in `U < T`, `U - T = 7` and `abs(U - T) <= 5`. The comparisons still run afterwards, so
a range may be too wide, and never too narrow.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import core
from ..functions import BUILT_IN
from . import tuning
from .bindings import TIME, WEIGHT, Bindings, Body
from .blocks import Block, pairs
from .keys import Array, combined, distinct, grouped, locate, pack
from .scales import MIRRORED, Scale

if TYPE_CHECKING:
    from .joins import Joins

_SLACK = 1e-9  # far more than floats can be out by, in a few sums
_HUGE = 1e150


class _Linear(NamedTuple):
    """`slope * of + offset`, or its size. `scale` is how large its terms are."""

    of: str
    slope: float
    offset: Array
    scale: Array
    absolute: bool = False


class _Conditions:
    """What some comparisons and sums say of a goal's `new` variables."""

    def __init__(self, joins: Joins, bindings: Bindings, new: set[str]) -> None:
        self.joins, self.bindings, self.new = joins, bindings, set(new)
        self.own: list[core.Goal] = []  # those that need nothing but the new row
        self.keys: list[tuple[str, core.Arg]] = []
        self.bounds: list[tuple[str, str, core.Arg]] = []
        self.bands: list[tuple[str, Array, Array]] = []
        self.exact = True  # whether the keys and bounds say all that the goals do
        self._linear: dict[str, _Linear] = {}

    def given(self, arg: core.Arg) -> bool:
        return not isinstance(arg, str) or arg in self.bindings.columns

    def read(self, goal: core.Test | core.Apply) -> None:
        args = tuple(self.bindings.resolved(goal.args))
        inputs, goal = core.names(args), goal._replace(args=args)
        if isinstance(goal, core.Apply):
            (result,) = self.bindings.resolved([goal.result])
            if inputs <= self.new and result not in self.bindings.swept:
                self._computed(goal._replace(result=result))
            else:
                self.exact = False
                self._summed(goal.name, args, result)
        elif inputs <= self.new:
            self.own.append(goal)
        else:
            self._compared(goal.op, *args)

    def _computed(self, goal: core.Apply) -> None:
        result = goal.result
        if isinstance(result, str) and self.given(result):
            name = f"#key{len(self.keys)}"
            self.keys.append((name, result))
            goal = goal._replace(result=name)
        elif result in self._linear:
            self.exact = False
        self.new |= core.names([goal.result])
        self.own.append(goal)

    def _compared(self, op: str, left: core.Arg, right: core.Arg) -> None:
        if self.given(left):
            left, right, op = right, left, MIRRORED[op]
        if not isinstance(left, str) or not self.given(right) or op == "!=":
            self.exact = False
        elif left in self.new and op == "=":
            self.keys.append((left, right))
        elif left in self.new:
            self.bounds.append((left, op, right))
        else:
            self.exact = False
            if left in self._linear:
                self._banded(self._linear[left], op, right)

    def _summed(self, name: str, args: Sequence[core.Arg], result: core.Arg) -> None:
        unknown = [arg for arg in args if not self.given(arg)]
        if len(unknown) != 1 or (term := self._term(str(unknown[0]))) is None or term.absolute:
            return
        if name == "abs":
            term = term._replace(absolute=True)
        elif name in ("+", "-") and len(args) == 2:
            other = self._floats(args[args[0] == unknown[0]])
            mine = -1 if name == "-" and args[1] == unknown[0] else 1
            theirs = -1 if name == "-" and mine == 1 else 1
            offset, scale = mine * term.offset + theirs * other, term.scale + np.abs(other)
            term = _Linear(term.of, mine * term.slope, offset, scale)
        else:
            return
        if self.given(result):
            self._banded(term, "=", result)
        elif isinstance(result, str) and result not in self.new:
            self._linear.setdefault(result, term)

    def _term(self, name: str) -> _Linear | None:
        zero = np.zeros(self.bindings.size)
        return _Linear(name, 1, zero, zero) if name in self.new else self._linear.get(name)

    def _floats(self, arg: core.Arg) -> Array:
        return self.joins.numbering.floats(self.joins.columns([arg], self.bindings)[0])

    def _banded(self, term: _Linear, op: str, limit: core.Arg) -> None:
        value = self._floats(limit)
        scale = term.scale + np.abs(value)
        if (scale > _HUGE).any() or (term.absolute and op[0] == ">"):
            return
        low = -value if term.absolute else value if op[0] != "<" else value - np.inf
        high = value if op[0] != ">" else value + np.inf
        low, high = ((end - term.offset) / term.slope for end in (low, high))
        low, high = (low, high) if term.slope > 0 else (high, low)
        # What is not a number has no sum, and so matches nothing.
        slack, none = _SLACK * (scale + 1), np.isnan(scale)
        self.bands.append((term.of, low - slack, np.where(none, -np.inf, high + slack)))


class _Sorted:
    """Rows in the order of their keys, and within a key in the order of one more column."""

    def __init__(self, joins: Joins, block: Block, keys: int, *, ranked: bool) -> None:
        self.bits = joins.numbering.bits
        block = block.at(grouped(combined(block.columns, block.size))[1])
        self.scale = Scale(block.columns[-1], joins.numbering) if ranked else None
        self.room = self.scale.size + 1 if self.scale else 1
        packed = pack(block.columns[:keys], block.size, self.bits)
        self.keys = distinct(packed)
        line = self.keys.searchsorted(packed) * self.room
        line += self.scale.places(block.columns[-1]) if self.scale else 0
        order = line.argsort()
        self.line, self.columns = line.take(order), block.at(order).columns[keys:]

    def find(self, keys: list[Array], low: Array, high: Array) -> tuple[Array, Array]:
        """Where the rows start and stop that have each key, and a place from `low` up to `high`."""
        if not len(self.keys):
            return np.zeros_like(low), np.zeros_like(low)
        places, found = locate(self.keys, pack(keys, len(low), self.bits))
        starts = self.line.searchsorted(places * self.room + low)
        stops = self.line.searchsorted(places * self.room + high)
        return starts, np.where(found, np.maximum(starts, stops), starts)


def narrowed(
    joins: Joins,
    args: Sequence[core.Arg],
    block: Block,
    bindings: Bindings,
    counts: Array,
    body: Body,
    position: int,
    all_rows: bool,
) -> Iterator[Bindings] | None:
    """The join's solutions that later goals may accept, or None if nothing is to be gained."""
    if counts.sum() <= tuning.PAIRS_PER_ROW * (bindings.size + block.size):
        return None
    following = list(takewhile(lambda goal: _is_simple(goal, body), body.goals[position + 1 :]))
    new = {arg for arg in core.names(args) if not bindings.knows(arg)}
    conditions = _Conditions(joins, bindings, new)
    for goal in following:
        conditions.read(goal)  # type: ignore[arg-type]
    ranged = [name for name, *_ in (*conditions.bounds, *conditions.bands)]
    if not ranged and not conditions.keys:
        return None
    needed = body.needs[position]
    known = {f"#{i}": a for i, a in enumerate(args) if isinstance(a, str) and a not in new}
    renamed = [f"#{i}" if f"#{i}" in known else arg for i, arg in enumerate(args)]
    keys, wanted = [*known.items(), *conditions.keys], sorted(new & needed)
    head = [*(name for name, _ in keys), *wanted, *ranged[:1]]
    index = _index(joins, block, renamed, conditions.own, head, body, len(keys), bool(ranged))
    low, high = np.zeros(bindings.size, np.int64), np.full(bindings.size, index.room)
    for since, until in _limits(conditions, ranged[0], index.scale) if index.scale else ():
        low, high = np.maximum(low, since), np.minimum(high, until)
    starts, stops = index.find(joins.columns([arg for _, arg in keys], bindings), low, high)
    is_last = position + len(following) == len(body.goals) - 1
    if is_last and conditions.exact and len(set(ranged)) <= 1 and len(index.line):
        alone = all_rows and position == 0 and not bindings.sweep and TIME not in bindings.columns
        columns = dict(zip([*wanted, *ranged[:1]], index.columns, strict=True))
        weights = _weights(joins, body, columns, starts, stops) if alone else None
        if weights is not None:
            bindings = bindings.adding(WEIGHT, weights)
        if weights is not None or body.use.kind == "any":
            stops = np.minimum(stops, starts + 1)
        elif ranged and body.use.of == ranged[0]:
            starts, stops = _best(index.line, starts, stops, body.use.kind)
    return (
        bindings.at(asking, needed).taking(wanted, index.columns[: len(wanted)], matching)
        for asking, matching in pairs(starts, stops - starts)
    )


def _is_simple(goal: core.Goal, body: Body) -> bool:
    if isinstance(goal, core.Apply):
        function = body.functions[goal.name]
        return function is BUILT_IN.get(goal.name) and not function.many
    return isinstance(goal, core.Test)


def _index(
    joins: Joins,
    block: Block,
    args: list[core.Arg],
    own: list[core.Goal],
    head: list[str],
    body: Body,
    keys: int,
    ranked: bool,
) -> _Sorted:
    shape = (*args,), (*(goal[:-1] for goal in own),), (*head,), keys, joins.numbering.bits
    if shape not in block.derived:
        goals = [core.Lookup("", tuple(args), body.goals[0].span), *own]
        alone = Body(goals, set(head), body.functions, {0: lambda: [block]})
        rows = Block.joined(list(joins.answers(alone, Bindings({}, 1), head)), len(head))
        index = _Sorted(joins, rows, keys, ranked=ranked)
        block.derived[*shape[:-1], index.bits] = index
        return index
    found: _Sorted = block.derived[shape]
    return found


def _limits(conditions: _Conditions, name: str, scale: Scale) -> Iterator[tuple[Array, Array]]:
    for of, op, limit in conditions.bounds:
        if of == name:
            yield scale.where(op, *conditions.joins.columns([limit], conditions.bindings))
    for of, low, high in conditions.bands:
        if of == name:
            yield scale.around(low, high)


def _weights(
    joins: Joins, body: Body, columns: dict[str, Array], starts: Array, stops: Array
) -> Array | None:
    """What each range adds to a count, or to a sum of integers."""
    kind, summed = body.use
    if kind == "count":
        return stops - starts
    if kind != "sum" or not isinstance(summed, str) or summed not in columns:
        return None
    column = columns[summed]
    integers = joins.numbering.integers(column, min(2**53, 2**62 / len(column)))
    if integers is None:
        return None
    totals = np.append(0, integers.cumsum())
    weights: Array = totals.take(stops) - totals.take(starts)
    return weights


def _best(line: Array, starts: Array, stops: Array, kind: str) -> tuple[Array, Array]:
    """Of each range, only the rows that tie for its least or greatest."""
    if kind == "least":
        tied = line.searchsorted(line.take(starts, mode="clip"), "right")
        return starts, np.minimum(stops, np.maximum(tied, starts))
    if kind == "greatest":
        tied = line.searchsorted(line.take(stops - 1, mode="clip"))
        return np.minimum(np.maximum(starts, tied), stops), stops
    return starts, stops
