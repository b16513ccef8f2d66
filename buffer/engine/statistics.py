"""What the planner knows of a relation: its rows, and each column's distinct values and skew."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from operator import countOf, mul
from random import Random
from typing import Any, NamedTuple

from .table import Table

# Tables with fewer rows than this in all are not worth measuring.
_FEW_ROWS = 256


class Size(NamedTuple):
    """`skew` is 0 for a column whose values are evenly spread, and nears 1 if one value fills it.

    Its square is how much likelier two rows are to agree there than if they were spread at random.
    """

    rows: float
    distinct: tuple[float, ...]
    skew: tuple[float, ...]

    @classmethod
    def even(cls, rows: float, arity: int) -> Size:
        """With a different value in each row of each column."""
        return cls(rows, (float(max(rows, 1)),) * arity, (0,) * arity)


def sample_size(rows: int) -> int:
    """Enough that a value which is in only two rows is seen twice now and then."""
    return min(rows, 256 + 4 * math.isqrt(rows))


def measured(rows: Collection[Sequence[Any]], arity: int) -> Size:
    """From a sample, which is the same for the same rows."""
    listed = rows if isinstance(rows, list) else list(rows)
    count = sample_size(len(listed))
    sample = listed if count == len(listed) else Random(0).sample(listed, count)
    return from_sample(len(listed), [[row[i] for row in sample] for i in range(arity)])


def from_sample(rows: int, columns: Sequence[Sequence[Any]]) -> Size:
    """The size of a relation, from the columns of some of its rows."""
    distinct, skew = [], []
    for column in columns:
        counts, seen = Counter(column).values(), len(column)
        if seen < 2:
            return Size.even(rows, len(columns))
        # Haas and Stokes's estimator: values seen once stand for those that were missed.
        values = len(counts) / (1 - (1 - seen / rows) * countOf(counts, 1) / seen)
        agree = (sum(map(mul, counts, counts)) - seen) / (seen * (seen - 1))
        distinct.append(values)
        skew.append(math.sqrt(agree - 1 / values) if agree > 2 / values else 0)
    return Size(rows, tuple(distinct), tuple(skew))


def of_tables(tables: Mapping[str, Table]) -> dict[str, Size]:
    """Rounded, so that facts of much the same size share their plans and generated code."""
    if sum(len(table.listed) for table in tables.values()) < _FEW_ROWS:
        return {name: Size.even(_near(len(t.listed), 4), t.arity) for name, t in tables.items()}
    sizes = {}
    for name, table in tables.items():
        rows, distinct, skew = measured(table.listed, table.arity)
        distinct, skew = (tuple(_near(n, math.sqrt(2)) for n in each) for each in (distinct, skew))
        sizes[name] = Size(_near(rows, math.sqrt(2)), distinct, skew)
    return sizes


def _near(number: float, base: float) -> float:
    return base ** round(math.log(number, base)) if number else 0
