"""A stored relation, indexed on demand."""

from __future__ import annotations

import struct
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, reduce
from operator import iadd, itemgetter
from typing import Any

from ..common.values import Value
from ..text import Span

Row = tuple[Value, ...]

# A lookup answers with the arguments that were not passed in: bare values if there is one such
# argument, tuples otherwise. With none, it answers HOLDS or NOTHING.
HOLDS: frozenset[Any] = frozenset({()})
NOTHING: frozenset[Any] = frozenset()


def picker(positions: tuple[int, ...]) -> Callable[[Row], Any]:
    return itemgetter(*positions) if positions else lambda _: ()


def cells_of(rows: Iterable[Row]) -> list[Value]:
    return reduce(iadd, rows, [])  # three times as fast as `chain`


def as_int64(cells: list[Value]) -> bytes:
    """Empty unless all are integers that fit."""
    try:
        return struct.Struct(f"{len(cells)}q").pack(*cells)
    except struct.error:
        return b""


class Table:
    def __init__(self, rows: Collection[Row], arity: int, spans: dict[Row, Span] | None = None):
        self.listed = rows  # may repeat a row
        self.arity = arity
        self.spans = spans or {}
        self.integers = b""  # every cell, row by row, if all fit in 64 bits
        self._indexes: dict[tuple[int, ...], dict[Any, Collection[Any]]] = {}

    @cached_property
    def rows(self) -> set[Row]:
        return self.listed if type(self.listed) is set else set(self.listed)

    def index(self, inputs: tuple[int, ...]) -> dict[Any, Collection[Any]]:
        """From the values at `inputs` to the rest of each row that has them."""
        if inputs not in self._indexes:
            self._indexes[inputs] = self._build(inputs)
        return self._indexes[inputs]

    def _build(self, inputs: tuple[int, ...]) -> dict[Any, Collection[Any]]:
        key = picker(inputs)
        rest = picker(tuple(i for i in range(self.arity) if i not in inputs))
        if len(inputs) == self.arity:
            return dict.fromkeys(map(key, self.rows), HOLDS)
        if not inputs:
            return {(): set(map(rest, self.rows)) if self.arity == 1 else self.rows}
        keys, others = list(map(key, self.rows)), map(rest, self.rows)
        if len(set(keys)) == len(keys):
            return dict(zip(keys, zip(others), strict=True))
        groups: dict[Any, list[Any]] = defaultdict(list)
        deque(map(list.append, map(groups.__getitem__, keys), others), maxlen=0)  # a loop in C
        return dict(groups)


def indexed(memo: dict[Any, Any], name: str, rows: Any, arity: int, inputs: tuple[int, ...]) -> Any:
    """An index of a whole predicate's rows, which is kept in `memo` under `name`."""
    if (index := memo.get(name)) is None:
        index = memo[name] = Table(rows, arity).index(inputs)
    return index
