"""Some values in order, so that a comparison with them becomes a range of places."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

import numpy as np

from .keys import Array, distinct, grouped
from .numbering import NUMBER, TEXT, Numbering

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Scale:
    """A column's distinct values: numbers in order, then texts in order, then the rest.

    A timeline is a scale of times.
    """

    def __init__(self, column: Array, numbering: Numbering) -> None:
        self.numbering = numbering
        self.numbers = numbering.in_order(column)
        self.size = len(self.numbers)
        self.values = numbering.values(self.numbers)
        kinds = numbering.kinds(self.numbers)
        self._first_text = int((kinds == NUMBER).sum())
        self._after_texts = self._first_text + int((kinds == TEXT).sum())
        self._floats = numbering.floats(self.numbers[: self._first_text])
        self._places = np.full(int(self.numbers.max(initial=0)) + 2, -1, np.int32)
        self._places[self.numbers] = np.arange(self.size)

    @property
    def numeric(self) -> bool:
        return self._first_text == self.size

    def places(self, column: Array) -> Array:
        """Where each value is, or -1."""
        return self._places.take(column, mode="clip")

    def where(self, op: str, column: Array) -> tuple[Array, Array]:
        """For each `x` of the column, the range of places whose value `v` has `v op x`."""
        if op == "=":
            places = self.places(column)
            return np.maximum(places, 0), places + 1
        kinds = self.numbering.kinds(column)
        first = np.where(kinds == TEXT, self._first_text, 0)
        last = np.array([0, self._first_text, self._after_texts]).take(kinds)
        cut = self._cut(column, kinds, first, last, after=op in (">", "<="))
        return (cut, last) if op[0] == ">" else (first, cut)

    def around(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The range of places whose numbers lie between two floats, inclusive."""
        return self._floats.searchsorted(low), self._floats.searchsorted(high, "right")

    def _cut(self, column: Array, kinds: Array, first: Array, last: Array, *, after: bool) -> Array:
        """Where each value would go in, before or after its equal."""
        places = self.places(column)
        cut = np.where(kinds == 0, 0, places + after)
        absent = np.flatnonzero((places < 0) & (kinds != 0))
        near = self.numbering.floats(column.take(absent))
        cut[absent] = found = self._floats.searchsorted(near)
        # Floats cannot place a text, nor a number that is very close to another.
        unsure = absent[np.isnan(near) | (self._floats.searchsorted(near, "right") > found)]
        if len(unsure):
            groups, rows = grouped(column.take(unsure))
            rows, bisect = unsure.take(rows), bisect_right if after else bisect_left
            asked = self.numbering.values(column.take(rows))
            limits = zip(asked, first[rows].tolist(), last[rows].tolist(), strict=True)
            cut[unsure] = np.array([bisect(self.values, *limit) for limit in limits]).take(groups)
        return cut


class Timelines:
    """The timelines of one evaluation. Calls share their answers if they share a timeline."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._known: dict[bytes, Scale] = {}

    def __bool__(self) -> bool:
        return bool(self._known)

    def of(self, times: Array) -> Scale:
        times = distinct(times)
        if (key := times.tobytes()) not in self._known:
            self._known[key] = Scale(times, self._numbering)
        return self._known[key]

    def around(self, times: Array) -> Scale:
        """One that has all these times, and perhaps others."""
        fitting = (known for known in self._known.values() if known.places(times).min() >= 0)
        return next(fitting, None) or self.of(times)
