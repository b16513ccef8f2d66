"""Aggregates that sort their rows: `list` with keys, `top`, `rank`, `running_sum`, and pyDatalog's.

Each folds rows of (item, options, key, …, shown, …). The options are one setting, and then for
each key whether its order is descending. Ties go by the item, and then by what is shown.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..common.values import TRUE, Compound, Value, row_key, sort_key, spell
from . import arithmetic, lists, pythonic, texts
from .arithmetic import numbers_among
from .table import Row

Fold = Callable[[Collection[Row]], Collection[Value]]


def _sorted(rows: Collection[Row]) -> list[Row]:
    try:
        return _sorted_by(sorted(rows), itemgetter)
    except TypeError:  # Python orders only values of one kind
        return _sorted_by(sorted(rows, key=row_key), lambda at: lambda row: sort_key(row[at]))


def _sorted_by(rows: list[Row], key: Callable[[int], Callable[[Row], Any]]) -> list[Row]:
    for position, descending in reversed(list(enumerate(rows[0][1].parts[1:], 2))):
        rows.sort(key=key(position), reverse=descending is TRUE)
    return rows


def _ties(rows: list[Row]) -> Iterator[list[Row]]:
    keys = slice(2, 1 + len(rows[0][1].parts))
    return (list(tied) for _, tied in groupby(rows, lambda row: row[keys]))


def _with_shown(result: Value, row: Row) -> Value:
    return Compound((result, *row[1 + len(row[1].parts) :]))


def _list(rows: Collection[Row]) -> Collection[Value]:
    return [lists.build(*_items(_sorted(set(rows)) if rows else []))]


def _top(rows: Collection[Row]) -> Collection[Value]:
    """The number wanted is each row's last value. An item counts only where it first comes."""
    best: dict[Value, Value] = {}
    for row in _sorted(rows) if rows else ():
        if type(row[-1]) is not int or len(best) >= row[-1]:
            break
        best.setdefault(row[0], _with_shown(row[0], row[:-1]))
    return list(best.values())


def _rank(rows: Collection[Row]) -> Collection[Value]:
    found: list[Value] = []
    for tied in _ties(_sorted(set(rows))) if rows else ():
        found += [_with_shown(len(found) + 1, row) for row in tied]
    return found


def _running_sum(rows: Collection[Row]) -> Collection[Value]:
    found: set[Value] = set()
    total: Value = 0
    for tied in _ties(_sorted(rows)) if rows else ():
        total = arithmetic.total([total, *numbers_among(row[0] for row in tied)])
        if total is None:
            break
        found.update(_with_shown(total, row) for row in tied)
    return found


def _line(rows: list[Row]) -> Value:
    """The slope and the intercept of the items over their keys, by least squares."""
    from statistics import StatisticsError, linear_regression

    points = [(float(row[2]), float(row[0])) for row in rows if len(numbers_among(row[:3])) == 2]
    try:
        line = linear_regression([x for x, _ in points], [y for _, y in points])
    except StatisticsError:
        return None
    fitted = [arithmetic.finite(number) for number in line]
    return None if None in fitted else pythonic.build(*fitted)


def _keyed(compute: Callable[[list[Row]], Value]) -> Fold:
    """As in pyDatalog, it takes distinct rows, and has no result over nothing."""

    def fold(rows: Collection[Row]) -> Collection[Value]:
        result = compute(_sorted(set(rows))) if rows else None
        return [] if result is None else [result]

    return fold


def _items(rows: list[Row]) -> list[Value]:
    return [row[0] for row in rows]


FOLDS: dict[str, Fold] = {
    "$list": _list,
    "$top": _top,
    "$rank": _rank,
    "$running_sum": _running_sum,
    "$len": _keyed(len),
    "$sum": _keyed(lambda rows: arithmetic.total(numbers_among(_items(rows)))),
    "$mean": _keyed(lambda rows: arithmetic.mean(_items(rows))),
    "$min": _keyed(lambda rows: rows[0][0]),
    "$max": _keyed(lambda rows: rows[-1][0]),
    "$tuple": _keyed(lambda rows: pythonic.build(*_items(rows))),
    "$concat": _keyed(
        lambda rows: texts.concat(rows[0][1].parts[0].join(map(spell, _items(rows))))
    ),
    "$linear_regression": _keyed(_line),
    "$running_sum_of_distinct": lambda rows: _running_sum(set(rows)),
}
