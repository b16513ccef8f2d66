"""Gives each value a number, and turns rows of numbers back into values.

Values are told apart by a dict, so equality is the same as in generated Python.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from ...values import NUMBER_TYPES, Value
from . import tuning
from .blocks import Block, Shape
from .keys import Array

# Only values of one kind have an order. The rest are of kind 0, and have none.
_KINDS = defaultdict(int, {**dict.fromkeys(NUMBER_TYPES, 1), str: 2})

# A set of tuples is built for an answer this short, or once a look-up per this many rows is made.
_SHORT = 256


class Numbering:
    """It only grows, and each step of that is whole, so an interrupted query leaves it sound."""

    def __init__(self) -> None:
        self.numbers: defaultdict[Value, int] = defaultdict()
        self.numbers.default_factory = self.numbers.__len__
        self.blocks: dict[str, Block] = {}  # the complete predicates, by name
        self._listed: tuple[int, Array, Array] = 0, np.zeros(0, object), np.zeros(0, np.int8)

    @property
    def bits(self) -> int:
        return max(len(self.numbers) - 1, 1).bit_length()

    def column(self, values: Iterable[Value], size: int) -> Array:
        return np.fromiter(map(self.numbers.__getitem__, values), np.int32, size)

    def block(self, rows: Collection[Any], width: int, *, bare: bool = False) -> Block:
        """`bare` rows are single values rather than tuples."""
        cells = list(rows if bare else chain.from_iterable(rows))
        flat = self._close_integers(cells)
        flat = self.column(cells, len(cells)) if flat is None else flat
        return Block([flat[i::width].copy() for i in range(width)], len(rows))

    def _close_integers(self, cells: list[Value]) -> Array | None:
        """`column`, if all are integers in a narrow range: each is then looked up only once."""
        if len(cells) < _SHORT:
            return None
        try:
            given = np.frombuffer(array("q", cells), np.int64)
        except (TypeError, OverflowError):
            return None
        low, high = int(given.min()), int(given.max())
        if high - low > 4 * len(cells):
            return None
        places, numbers = given - low, np.zeros(high - low + 1, np.int32)
        numbers[places] = 1
        used = np.flatnonzero(numbers)
        values = (used + low).tolist()
        if self.numbers:
            numbers[used] = self.column(values, len(used))
        else:  # all are new, and can go in at twice the speed
            self.numbers.update(zip(values, range(len(used)), strict=True))
            numbers[used] = np.arange(len(used))
        return numbers.take(places)

    def values(self, column: Array) -> list[Value]:
        found: list[Value] = self._by_number()[0].take(column).tolist()
        return found

    def compare(self, order: Callable[[Any, Any], Any], left: Array, right: Array) -> Array:
        values, kinds = self._by_number()
        kind = kinds.take(left)
        holds: Array = (kind == kinds.take(right)) & (kind != 0)
        holds[holds] = order(values.take(left[holds]), values.take(right[holds]))
        return holds

    def _by_number(self) -> tuple[Array, Array]:
        (done, values, kinds), count = self._listed, len(self.numbers)
        if done < count:
            if count > len(values):
                values = np.concatenate([values, np.zeros(count, object)])
                kinds = np.concatenate([kinds, np.zeros(count, np.int8)])
            new = list(islice(reversed(self.numbers), count - done))[::-1]
            values[done:count] = np.fromiter(new, object, len(new))
            kinds[done:count] = list(map(_KINDS.__getitem__, map(type, new)))
            self._listed = count, values, kinds
        return values, kinds


class Answers(Collection[Any]):
    """Distinct rows as generated Python expects them, with tuples made only for who reads them."""

    def __init__(self, block: Block, numbering: Numbering) -> None:
        self._block = block
        self._numbering = numbering
        self._set: set[Any] | None = None
        self._lookups = 0
        if block.size <= _SHORT:
            self._set = set(self)

    def __len__(self) -> int:
        return self._block.size

    def __iter__(self) -> Iterator[Any]:
        if self._set is not None:
            return iter(self._set)
        return chain.from_iterable(map(self._chunk, range(0, len(self), tuning.CHUNK)))

    def _chunk(self, start: int) -> Iterable[Any]:
        rows = slice(start, start + tuning.CHUNK)
        columns = [self._numbering.values(column[rows]) for column in self._block.columns]
        if len(columns) == 1:
            return columns[0]
        return zip(*columns, strict=True) if columns else [()]

    def __contains__(self, row: Any) -> bool:
        self._lookups += 1
        if self._set is None and self._lookups * _SHORT > 4 * len(self):
            self._set = set(self)
        if self._set is not None:
            return row in self._set
        width, numbering = len(self._block.columns), self._numbering
        values = (row,) if width == 1 else row
        if not all(value in numbering.numbers for value in values):
            return False
        known = numbering.block([values], width).columns
        index = self._block.index(Shape(tuple(range(width))), numbering.bits)
        return bool(index.find(known, 1)[1][0])
