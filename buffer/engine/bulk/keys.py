"""Rows of value numbers, packed into keys that sort as the rows do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import tuning

Array: TypeAlias = NDArray[Any]


def pack(columns: Sequence[Array], size: int, bits: int) -> Array:
    """A key for each of `size` rows, whose numbers have at most `bits` bits."""
    if not columns:
        return np.zeros(size, np.int64)
    if bits * len(columns) > tuning.INTEGER_BITS:
        return np.stack(columns, axis=1).astype(">i4").view(f"S{4 * len(columns)}").ravel()
    keys: Array = columns[0].astype(np.int32 if bits * len(columns) < 32 else np.int64)
    for column in columns[1:]:
        keys <<= bits
        keys |= column
    return keys


def unpack(keys: Array, width: int, bits: int) -> list[Array]:
    if keys.dtype.kind == "S":
        return [column.astype(np.int32) for column in keys.view(">i4").reshape(-1, width).T]
    mask = (1 << bits) - 1
    return [(keys >> bits * place & mask).astype(np.int32) for place in reversed(range(width))]


def firsts(ordered: Array) -> Array:
    """Which of some sorted keys differ from the one before."""
    differs = np.ones(len(ordered), bool)
    differs[1:] = ordered[1:] != ordered[:-1]
    return differs


def distinct(keys: Array) -> Array:
    """Sorted, each once. `np.unique` hashes first, which is several times slower."""
    ordered = np.sort(keys)
    return ordered.compress(firsts(ordered))


def all_differ(keys: Array) -> bool:
    """It sorts them in place."""
    keys.sort()
    return not (keys[1:] == keys[:-1]).any()


def locate(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """Where each key is among some sorted ones (at least one), and whether it is there."""
    places = ordered.searchsorted(keys)
    return places, ordered.take(places, mode="clip") == keys


class KeySet:
    """The keys seen so far: marks in a table if few are possible, or else sorted runs."""

    def __init__(self, width: int, bits: int) -> None:
        self.bits = bits
        dense = width * bits <= min(tuning.DENSE_BITS, tuning.INTEGER_BITS)
        self._marks = np.zeros(1 << width * bits, bool) if dense else None
        self._runs: list[Array] = []

    def add(self, keys: Array) -> Array:
        """Returns those that are new, each once."""
        if self._marks is not None:
            keys = distinct(keys.compress(~self._marks.take(keys)))
            self._marks[keys] = True
            return keys
        keys, runs = distinct(keys), self._runs
        for run in runs:
            keys = keys.compress(~locate(run, keys)[1])
        if len(keys):
            runs.append(keys)
        # Each run is over twice the next, so there are few to search and each key moves seldom.
        while len(runs) > 1 and len(runs[-2]) <= 2 * len(runs[-1]):
            merged = np.concatenate([runs.pop(), runs.pop()])
            merged.sort(kind="stable")
            runs.append(merged)
        return keys


def combined(columns: Sequence[Array], size: int, room: int = 1) -> Array:
    """An integer for each row that sorts as the rows do, and can be multiplied by `room`."""
    keys, possible = np.zeros(size, np.int64), 1
    for column in columns if size else ():
        radix = int(column.max()) + 1
        if possible * radix >= 1 << 62:
            keys, possible = dense(keys), size
        keys = keys * radix + column
        possible *= radix
    return dense(keys) if possible * room >= 1 << 62 else keys


def dense(keys: Array) -> Array:
    """Each key's place among the distinct ones."""
    return grouped(keys)[0]


def grouped(keys: Array) -> tuple[Array, Array]:
    """Each key's place among the distinct ones, and a row that has each of those."""
    order = keys.argsort()
    starts = firsts(keys.take(order))
    places = np.empty(len(keys), np.int64)
    places[order] = starts.cumsum() - 1
    return places, order.compress(starts)
