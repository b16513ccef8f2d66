"""Aggregates over a window of a list, as in `max(T) { name(T, _), T < Here }`.

The list is gathered and sorted once, and each window is found in it by bisection.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..common.values import NUMBER_TYPES, Value
from . import core

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Window(NamedTuple):
    before: list[core.Goal]  # work out the limits
    listed: core.Aggregate  # the rest, which gathers the variable that the limits apply to
    limits: list[tuple[str, core.Arg]]


def window_of(goal: core.Aggregate, known: core.Predicates) -> Window | None:
    """The other goals must only read tables, since they will run for values outside the window."""
    if goal.name not in ("min", "max", "count"):
        return None
    early, before, rest = set(goal.outer), list[core.Goal](), list[core.Goal]()
    limits, limited = [], set(goal.args)
    for part in goal.body:
        if isinstance(part, core.Apply):
            is_shift = part.name in ("+", "-") and core.names(part.args) <= early
            if rest or not is_shift or core.names([part.result]) <= early:
                return None
            before.append(part)
            early |= core.names([part.result])
        elif isinstance(part, core.Test) and part.op in _FLIPPED:
            left, right = part.args
            op, value, limit = (part.op, left, right)
            if core.names([left]) <= early:
                op, value, limit = _FLIPPED[part.op], right, left
            if core.names([value]) <= early or not core.names([limit]) <= early:
                return None
            limits.append((op, limit))
            limited.add(value)
        elif isinstance(part, core.Lookup) and (
            not part.inputs or isinstance(known[part.name].external, core.Stored)
        ):
            rest.append(part)
        else:
            return None
    used = core.variables(rest)
    if not limits or len(limited) > 1 or not goal.outer - used or used & early - goal.outer:
        return None
    own = tuple(name for name in goal.own if name in used)
    listed = goal._replace(args=tuple(limited), body=tuple(rest), outer=goal.outer & used, own=own)
    return Window(before, listed, limits)


class Sorted:
    def __init__(self, values: Iterable[Value]) -> None:
        self.values: list[Any] = list(values)
        self.are_numbers = NUMBER_TYPES.issuperset(map(type, self.values))
        if self.are_numbers:
            self.values.sort()

    def within(self, aggregate: str, *limits: tuple[str, Value]) -> Sequence[Value]:
        """The values that pass the limits, or as many of them as the aggregate needs."""
        values, start, end = self.values, 0, len(self.values)
        for op, limit in limits:
            if not self.are_numbers or type(limit) not in NUMBER_TYPES:
                return [value for value in values if _passes(value, limits)]
            place = (bisect_left if op in ("<", ">=") else bisect_right)(values, limit)
            start, end = (start, min(end, place)) if op[0] == "<" else (max(start, place), end)
        if aggregate == "count" or start >= end:
            return range(start, end)
        return (values[start if aggregate == "min" else end - 1],)


def _passes(value: Value, limits: Iterable[tuple[str, Value]]) -> bool:
    try:
        return all(core.ORDERS[op](value, limit) for op, limit in limits)
    except TypeError:
        return False
