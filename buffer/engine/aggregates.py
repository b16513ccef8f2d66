"""Aggregates. Each takes what its body gathered, and gives its results: usually one, or none."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from ..common.values import NUMBER_TYPES, Compound, Value, row_key, sort_key
from . import arithmetic
from .arithmetic import numbers_among
from .functions import ANY
from .graphs import components
from .ordered import FOLDS

Results = Collection[Value]


class Aggregator(NamedTuple):
    """`fold` gets a value for each binding, or a tuple of them if it can take several arguments.

    If `counts`, each distinct binding must come exactly once.
    """

    fold: Callable[[Any], Results]
    fewest: int
    most: int
    counts: bool = False
    quick: str = "{slow}"  # Python source that spares the call where the list `{0}` is tiny


def _one(value: Value) -> Results:
    return () if value is None else (value,)


def _average(values: Collection[Value]) -> Results:
    return _one(arithmetic.mean(values))


def _extreme(pick: Callable[..., Value]) -> Callable[[Collection[Value]], Results]:
    def fold(values: Collection[Value]) -> Results:
        ordered = numbers_among(values) or [value for value in values if type(value) is str]
        return (pick(ordered),) if ordered else ()

    return fold


def _by_keys(pick: Callable[..., Any]) -> Callable[[list[tuple[Value, ...]]], Results]:
    def fold(rows: list[tuple[Value, ...]]) -> Results:
        if len(rows) < 2:
            return rows[0][:1] if rows else ()
        try:
            return (pick([(row[1:], row[0]) for row in rows])[1],)
        except TypeError:
            return (pick(rows, key=lambda row: row_key((*row[1:], row[0])))[0],)

    return fold


def _highest(rows: list[tuple[Value, ...]]) -> Results:
    if len(rows) < 2:
        return rows[0][:1] if rows and type(rows[0][1]) in NUMBER_TYPES else ()
    top: dict[tuple[Value, ...], list[Value]] = {}  # a group's best score, then its items
    for row in rows:
        score, group = row[1], row[2:]
        if type(score) in NUMBER_TYPES:
            best = top.get(group)
            if best is None or score > best[0]:
                top[group] = [score, row[0]]
            elif score == best[0]:
                best.append(row[0])
    found: set[Value] = set()
    for best in top.values():
        found.update(best[1:])
    return found


def _winner(rows: list[tuple[Value, Value]]) -> Results:
    best: Any = None
    items: set[Value] = set()
    for item, score in rows:
        if type(score) not in NUMBER_TYPES:
            continue
        if best is None or score > best:
            best, items = score, {item}
        elif score == best:
            items.add(item)
    return items if len(items) == 1 else ()


def _looped(steps: list[tuple[Value, Value]]) -> Results:
    for _ in range(3):  # a shallow graph is gone once its loose ends have been trimmed
        starts, ends = {start for start, _ in steps}, {end for _, end in steps}
        steps = [step for step in steps if step[0] in ends and step[1] in starts]
    after: dict[Value, list[Value]] = {}
    for start, end in steps:
        after.setdefault(start, []).append(end)
    groups = components(after, lambda node: after.get(node, ()))
    return {n for group in groups for n in group if len(group) > 1 or n in after.get(n, ())}


def _components(steps: list[tuple[Value, Value]]) -> Results:
    after: dict[str, list[str]] = {}
    for start, end in steps:
        if type(start) is type(end) is str:
            after.setdefault(start, []).append(end)
    named: dict[str, Value] = {}
    for group in components(after, lambda node: after.get(node, ())):
        named.update(dict.fromkeys(group, min(group)))
    return (Compound(named),)


class Walk:
    """A breadth-first search. Whoever iterates over it adds each node's neighbours to `found`."""

    def __init__(self, start: Value, goal: Value) -> None:
        self.start = start
        self.goal = goal
        self.found: list[Value] = []
        self.came_from: dict[Value, Value] = {start: None}

    def __iter__(self) -> Iterator[Value]:
        came_from, found = self.came_from, self.found
        queue = [self.start]
        for node in queue:
            if self.goal in came_from:
                return
            yield node
            # Taking neighbours in order makes the first route found the first of its length.
            for neighbour in sorted(set(found).difference(came_from), key=sort_key):
                came_from[neighbour] = node
                queue.append(neighbour)
            found.clear()

    def routes(self) -> Results:
        if self.goal not in self.came_from:
            return ()
        route = [self.goal]
        while (previous := self.came_from[route[-1]]) is not None:
            route.append(previous)
        return (Compound(tuple(reversed(route))),)


_SOLE = "{0} and ({0}[0][:1] if len({0}) == 1 else {slow})"

AGGREGATES: dict[str, Aggregator] = {
    "count": Aggregator(lambda rows: (len(rows),), 0, 0, counts=True),
    "sum": Aggregator(
        lambda values: _one(arithmetic.total(numbers_among(values))), 1, 1, counts=True
    ),
    "avg": Aggregator(_average, 1, 1, counts=True),
    "min": Aggregator(_extreme(min), 1, 1),
    "max": Aggregator(_extreme(max), 1, 1),
    "list": Aggregator(lambda values: (Compound(tuple(sorted(set(values), key=sort_key))),), 1, 1),
    "first": Aggregator(_by_keys(min), 2, ANY, quick=_SOLE),
    "last": Aggregator(_by_keys(max), 2, ANY, quick=_SOLE),
    "highest": Aggregator(_highest, 2, ANY, quick="{0} and {slow}"),
    "winner": Aggregator(_winner, 2, 2, quick="{0} and {slow}"),
    "components": Aggregator(_components, 2, 2),
    "looped": Aggregator(_looped, 2, 2),
    "shortest": Aggregator(Walk.routes, 4, 4),
    **{name: Aggregator(f, 2, ANY, counts=name == "$running_sum") for name, f in FOLDS.items()},
}

# How many arguments each takes as it is written. Flattening gives the sorting ones their options.
ARITIES = {name: (known.fewest, known.most) for name, known in AGGREGATES.items()} | {
    "list": (1, ANY),
    "top": (2, ANY),
    "rank": (2, ANY),
    "running_sum": (2, ANY),
}
