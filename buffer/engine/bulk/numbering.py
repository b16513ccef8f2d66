"""Gives each value a number, and turns rows of numbers back into values.

Values are told apart by a dict, so equality is the same as in generated Python.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ...common.values import NUMBER_TYPES, Value, sort_key
from ..table import Table, as_int64, cells_of
from . import tuning
from .blocks import Block, Shape
from .keys import Array, combined, distinct, grouped, occurring

# Only values of one kind have an order. The rest are of kind 0, and have none.
NUMBER, TEXT = 1, 2
_KINDS = defaultdict(int, {**dict.fromkeys(NUMBER_TYPES, NUMBER), str: TEXT})
_LARGEST_FLOAT = 1e308
_EXACT = 2**53  # a float holds any smaller integer

# A set of tuples is built for an answer this short, or once a look-up per this many rows is made.
_SHORT = 256


class _Measures(NamedTuple):
    """By number. `integers` has _EXACT for any value that is not an integer smaller than that."""

    floats: Array
    integers: Array
    any_rounded: bool = False
    any_text: bool = False


class Numbering:
    """It only grows, and each step of that is whole, so an interrupted query leaves it sound."""

    def __init__(self) -> None:
        self.numbers: defaultdict[Value, int] = defaultdict()
        self.numbers.default_factory = self.numbers.__len__
        self.blocks: dict[str, Block] = {}  # the complete predicates, by name
        self._listed: tuple[int, Array, Array] = 0, np.zeros(0, object), np.zeros(0, np.int8)
        self._measured = _Measures(np.zeros(0), np.zeros(0, np.int64))

    @property
    def bits(self) -> int:
        return (len(self.numbers) - 1 | 1).bit_length()

    def column(self, values: Iterable[Value], size: int) -> Array:
        return np.fromiter(map(self.numbers.__getitem__, values), np.int32, size)

    def block(self, rows: Collection[Any], width: int, *, bare: bool = False) -> Block:
        """`bare` rows are single values rather than tuples."""
        cells = list(rows) if bare else cells_of(rows)
        if len(cells) >= _SHORT and (integers := as_int64(cells)):
            flat = self.of_integers(np.frombuffer(integers, np.int64))
        else:
            flat = self.column(cells, len(cells))
        return Block([flat[i::width].copy() for i in range(width)], len(rows))

    def table(self, table: Table) -> Block:
        width = table.arity
        if len(table.listed) * width < _SHORT or not table.integers:
            return self.block(table.listed, width)
        flat = self.of_integers(np.frombuffer(table.integers, np.int64))
        return Block([flat[i::width].copy() for i in range(width)], len(table.listed))

    def of_integers(self, integers: Array) -> Array:
        """As `column`, but each is looked up only once."""
        low, high = (int(integers.min()), int(integers.max())) if len(integers) else (0, 0)
        if high - low > 4 * len(integers):
            places, rows = grouped(integers)
            return self.column(integers.take(rows).tolist(), len(rows)).take(places)
        places, numbers = integers - low, np.empty(high - low + 1, np.int32)
        used = occurring(places, len(numbers))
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

    def kinds(self, column: Array) -> Array:
        return self._by_number()[1].take(column)

    def floats(self, column: Array) -> Array:
        """The nearest float to each number, and NaN for any other value."""
        return self._measures().floats.take(column)

    def integers(self, column: Array, below: float) -> Array | None:
        """The values themselves, if all are integers smaller than `below`, at most 2**53."""
        found, below = self._measures().integers.take(column), min(below, _EXACT)
        return found if np.abs(found).max(initial=0) < below else None

    def compare(self, order: Callable[[Any, Any], Any], left: Array, right: Array) -> Array:
        """One side may be a single value."""
        floats, _, any_rounded, any_text = self._measures()
        near_left, near_right = floats.take(left), floats.take(right)
        holds: Array = order(near_left, near_right)
        if not any_rounded and not (any_text and np.isnan(near_left).any()):
            return holds
        left, right = np.broadcast_arrays(left, right)
        close = np.flatnonzero((near_left == near_right) & (left != right))
        if len(close):  # numbers that differ by less than a float can tell
            values = self._by_number()[0]
            holds[close] = order(values.take(left[close]), values.take(right[close]))
        if not np.isnan(near_left).any():
            return holds
        texts = np.flatnonzero((self.kinds(left) == TEXT) & (self.kinds(right) == TEXT))
        if len(texts):
            ranks = self.ranks(np.concatenate([left.take(texts), right.take(texts)]))
            holds[texts] = order(ranks[: len(texts)], ranks[len(texts) :])
        return holds

    def in_order(self, column: Array) -> Array:
        """The distinct ones, as their values sort."""
        if len(column) > len(self.numbers):
            numbers = occurring(column, len(self.numbers)).astype(np.int32)
        else:
            numbers = distinct(column)
        floats = self.floats(numbers)
        order = floats.argsort()
        if not (np.diff(floats.take(order)) > 0).all():
            keys = self.values(numbers)
            if (self.kinds(numbers) != TEXT).any():
                keys = list(map(sort_key, keys))
            order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
        return numbers.take(order)

    def ranks(self, column: Array) -> Array:
        """Each value's place among the column's distinct ones."""
        ordered = self.in_order(column)
        places = np.empty(len(self.numbers), np.int32)
        places[ordered] = np.arange(len(ordered))
        return places.take(column)

    def _measures(self) -> _Measures:
        floats, integers, any_rounded, any_text = self._measured
        if len(floats) < len(self.numbers):
            values, kinds = (part[len(floats) : len(self.numbers)] for part in self._by_number())
            at = np.flatnonzero(kinds == NUMBER)
            numbers = values.take(at)
            near, is_int = np.full(len(values), np.nan), np.zeros(len(values), bool)
            try:
                near[at] = numbers.astype(float).clip(-_LARGEST_FLOAT, _LARGEST_FLOAT)
            except OverflowError:
                near[at] = numbers.clip(-_LARGEST_FLOAT, _LARGEST_FLOAT).astype(float)
            is_int[at] = [type(number) is int for number in numbers.tolist()]
            is_int &= np.abs(near) < _EXACT
            self._measured = _Measures(
                np.concatenate([floats, near]),
                np.concatenate([integers, np.where(is_int, near, _EXACT).astype(np.int64)]),
                any_rounded or not is_int.take(at).all(),
                any_text or bool((kinds == TEXT).any()),
            )
        return self._measured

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
        return self.listed() if self._set is None else iter(self._set)

    def listed(self) -> Iterator[Any]:
        """In the order of the block."""
        return chain.from_iterable(map(self._chunk, range(0, len(self), tuning.CHUNK)))

    def in_order(self) -> list[tuple[Value, ...]]:
        """As tuples, sorted."""
        columns, numbering = self._block.columns, self._numbering
        if not columns:
            return [()] * len(self)
        order = combined(list(map(numbering.ranks, columns)), len(self)).argsort()
        return list(zip(*(numbering.values(column.take(order)) for column in columns), strict=True))

    def _chunk(self, start: int) -> Iterable[Any]:
        rows = slice(start, start + tuning.CHUNK)
        columns = [self._numbering.values(column[rows]) for column in self._block.columns]
        if len(columns) == 1:
            return columns[0]
        return zip(*columns, strict=True) if columns else [()] * len(self)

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
