"""pyDatalog's aggregates. Each folds the distinct rows of (item, options, key, key, …).

The options are the separator, and then for each key whether its order is descending. As in
pyDatalog, there is no result over nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from ..common.values import NUMBER_TYPES, TRUE, Value, sort_key, spell
from . import arithmetic
from .functions import BUILT_IN
from .table import Row


def _items(rows: Collection[Row]) -> list[Value]:
    ordered = sorted(set(rows), key=lambda row: sort_key(row[0]))
    for position, descending in reversed(list(enumerate(ordered[0][1].parts[1:], 2))):
        ordered.sort(key=lambda row: sort_key(row[position]), reverse=descending is TRUE)
    return [row[0] for row in ordered]


def _numbers(items: list[Value]) -> list[Value]:
    return [item for item in items if type(item) in NUMBER_TYPES]


def _mean(items: list[Value], _: str) -> Value:
    return arithmetic.divide(arithmetic.total(_numbers(items)), len(_numbers(items)))


def _fold(compute: Callable[[list[Value], str], Value]) -> Callable[[list[Row]], list[Value]]:
    def fold(rows: list[Row]) -> list[Value]:
        result = compute(_items(rows), rows[0][1].parts[0]) if rows else None
        return [] if result is None else [result]

    return fold


FOLDS = {
    "$len": _fold(lambda items, _: len(items)),
    "$sum": _fold(lambda items, _: arithmetic.total(_numbers(items))),
    "$mean": _fold(_mean),
    "$min": _fold(lambda items, _: items[0]),
    "$max": _fold(lambda items, _: items[-1]),
    "$tuple": _fold(lambda items, _: BUILT_IN["$tuple"].call(*items)),
    "$concat": _fold(lambda items, sep: BUILT_IN["concat"].call(sep.join(map(spell, items)))),
}
