"""Finds rows by their keys: sorted at first, and in a table once enough work has repaid one."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Literal

import numpy as np

from . import tuning
from .keys import SCATTER, Array, distinct, locate, occurring, pack, unpack


class Codes:
    """Short keys for wide rows: a column takes only the bits that its own values need.

    A row with a value that its column has not had gets the key -1.
    """

    def __init__(self, columns: Sequence[Array]) -> None:
        self._values = [occurring(c, int(c.max(initial=0)) + 1).astype(np.int32) for c in columns]
        self._widths = [max(len(values) - 1, 1).bit_length() for values in self._values]
        self.bits = sum(self._widths)
        self._shifts = [sum(self._widths[i + 1 :]) for i in range(len(columns))]
        self._tables = [np.full(1, -1, np.int32 if self.bits < 32 else np.int64) for _ in columns]
        for i, values in enumerate(self._values if self.bits < 64 else ()):
            self._enter(i, values, 0)

    def _enter(self, i: int, values: Array, first: int) -> None:
        table, size = self._tables[i], int(values.max(initial=0)) + 2
        if size > len(table):  # the last place stands for all beyond it
            table = self._tables[i] = np.append(table, np.full(size, -1, table.dtype))
        table[values] = np.arange(first, first + len(values)) << self._shifts[i]

    def pack(self, columns: Sequence[Array]) -> Array:
        keys: Array = self._tables[0].take(columns[0], mode="clip")
        for table, column in zip(self._tables[1:], columns[1:], strict=True):
            keys |= table.take(column, mode="clip")
        return keys

    def learning(self, columns: Sequence[Array]) -> Array | None:
        """`pack`, with codes given to new values; or None if a column has no room for them."""
        keys = self.pack(columns)
        if not len(keys) or keys[keys.argmin()] >= 0:  # `min` takes longer to start
            return keys
        for i, column in enumerate(columns):
            codes: Array = self._tables[i].take(column, mode="clip")
            new, known = column[codes < 0], self._values[i]
            if len(new):
                new = distinct(new)
                if len(known) + len(new) > 1 << self._widths[i]:
                    return None
                self._enter(i, new, len(known))
                self._values[i] = np.append(known, new)
        return self.pack(columns)

    def unpack(self, keys: Array) -> list[Array]:
        parts = zip(self._values, self._shifts, self._widths, strict=True)
        return [values.take(keys >> shift & (1 << width) - 1) for values, shift, width in parts]


class RowSet:
    """The rows seen so far: marks in a table if few are possible, or else sorted runs.

    It is laid out for rows like the `sample`, and for the `work` done so far, in rows.
    """

    def __init__(self, sample: Sequence[Array], bits: int, work: int) -> None:
        self._bits, self._codes = bits, None
        self._runs: list[Array] = []
        self._marks: Array | None = None
        needed, most = len(sample) * bits, min(tuning.DENSE_BITS, tuning.INTEGER_BITS)

        def price(bits: int, share: float = 1) -> float:
            """The work that repays a table of marks: its pages are cleared as they are touched."""
            return share * (1 << bits) / (4 * tuning.PLACES_PER_ROW) if bits <= most else math.inf

        touched = (int(np.ptp(sample[0])) + 1) / (1 << bits) if sample and len(sample[0]) else 1
        cost = lasts = price(needed, touched)
        if work < cost and work * tuning.PLACES_PER_ROW < 1 << bits:
            lasts = min(cost, (1 << bits) / tuning.PLACES_PER_ROW)  # codes cost too much as yet
        elif work < cost:
            codes = Codes(sample)
            if work >= price(codes.bits) or codes.bits <= tuning.INTEGER_BITS < needed:
                self._codes, needed, cost = codes, codes.bits, price(codes.bits)
            lasts = min((n for n in (lasts, price(codes.bits)) if n > work), default=math.inf)
        if work >= cost:
            self._marks = np.zeros(1 << needed, bool)
        self._lasts = max(lasts, 3 * work) if lasts > work else math.inf

    def add(
        self, columns: Sequence[Array], size: int, bits: int, work: int
    ) -> tuple[list[Array], int] | None:
        """The rows that are new, each once, and how many; or None if it must be laid out again."""
        codes = self._codes
        if work > self._lasts or (bits != self._bits and not codes):
            return None
        keys = codes.learning(columns) if codes else pack(columns, size, bits)
        if keys is None:
            return None
        if self._marks is None:
            keys = self._merge(distinct(keys))
        else:
            keys = distinct(keys.compress(~self._marks.take(keys)))
            self._marks[keys] = True
        return codes.unpack(keys) if codes else unpack(keys, len(columns), bits), len(keys)

    def _merge(self, keys: Array) -> Array:
        runs = self._runs
        for run in runs:
            keys = keys.compress(~locate(run, keys)[1])
        if len(keys):
            runs.append(keys)
        # Each run is far longer than the next, so there are few to search and keys move seldom.
        while len(runs) > 1 and len(runs[-2]) <= 8 * len(runs[-1]) + tuning.ROWS_PER_ADDITION:
            merged = np.concatenate([runs.pop(), runs.pop()])
            merged.sort(kind="stable")
            runs.append(merged)
        return keys


class Places:
    """Where rows stand among some sorted, distinct ones, counting from 1; 0 if they are absent."""

    def __init__(self, keys: Array, width: int, bits: int) -> None:
        self._keys, self._width, self._bits = keys, width, bits
        self._table: Callable[[Sequence[Array]], Array] | None = None
        self._work = self._review = 0

    def of(self, columns: Sequence[Array], size: int) -> Array:
        self._work += size + tuning.ROWS_PER_ADDITION // 16
        if self._work >= self._review:
            self._choose()
        if self._table:
            return self._table(columns)
        return self._searched(pack(columns, size, self._bits))

    def _searched(self, keys: Array) -> Array:
        places, found = locate(self._keys, keys)
        places += 1
        places *= found
        return places

    def _choose(self) -> None:
        """The quickest table that the look-ups so far would have paid for."""
        keys, width, bits = self._keys, self._width, self._bits
        self._review = 4 * self._work
        if len(keys) > 8 * self._work:
            return
        room = min((self._work + len(keys)) * tuning.PLACES_PER_ROW, 1 << tuning.DENSE_BITS >> 2)
        if keys.dtype.kind == "i" and keys[-1] < room:
            packed = itemgetter(0) if width == 1 else partial(pack, size=0, bits=bits)
            self._direct(packed, keys, "clip")
            self._review = 1 << 62
            return
        is_wide = keys.dtype.kind != "i"
        if width > 1 and 1 << bits <= room and (is_wide or self._work > len(keys)):
            columns = unpack(keys, width, bits)
            codes = Codes(columns)
            if 1 << codes.bits <= room:
                self._direct(codes.pack, codes.pack(columns), "raise", 1 << codes.bits)
                self._review = 1 << 62
            elif is_wide and codes.bits <= tuning.INTEGER_BITS and not self._table:
                self._hashed(codes.pack, codes.pack(columns))
        if not is_wide and not self._table and self._work >= tuning.CHUNK // 32:
            self._hashed(partial(pack, size=0, bits=bits), keys)

    def _direct(
        self,
        key: Callable[[Sequence[Array]], Array],
        keys: Array,
        mode: Literal["clip", "raise"],
        possible: int = 0,
    ) -> None:
        """The last place is empty. It stands for the key -1, or for all that are clipped."""
        table = np.zeros(max(possible, int(keys[-1]) + 1) + 1, np.int32)
        table[keys] = np.arange(1, len(keys) + 1)
        self._table = lambda columns: table.take(key(columns), mode=mode)

    def _hashed(self, key: Callable[[Sequence[Array]], Array], held: Array) -> None:
        """One probe. The few keys that share a slot are searched for."""
        size = len(held).bit_length() + 3

        def slots(keys: Array) -> Array:
            mixed: Array = np.multiply(keys, SCATTER, dtype=np.int64).view(np.uint64)
            mixed >>= np.uint64(64 - size)
            return mixed.view(np.int64)

        own, places = slots(held), np.arange(1, len(held) + 1, dtype=np.int32)
        table, ordered = np.zeros(1 << size, np.int32), np.append(-1, held)
        table[own] = places
        table[own.compress(table.take(own) != places)] = -1

        def find(columns: Sequence[Array]) -> Array:
            keys = key(columns)
            found: Array = table.take(slots(keys))
            shared = (found < 0).nonzero()[0]
            found *= ordered.take(found) == keys
            at, there = locate(ordered, keys.take(shared))
            found[shared] = at * there
            return found

        self._table = find
