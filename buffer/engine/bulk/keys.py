"""Rows of value numbers, packed into keys that sort as the rows do."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import tuning

Array: TypeAlias = NDArray[Any]

SCATTER = np.int64(-0x61C8864680B583EB)  # 2**64 over the golden ratio: Fibonacci hashing


def pack(columns: Sequence[Array], size: int, bits: int) -> Array:
    """A key for each of `size` rows, whose numbers have at most `bits` bits."""
    if not columns:
        return np.zeros(size, np.int64)
    if bits * len(columns) > tuning.INTEGER_BITS:
        return np.stack(columns, axis=1).astype(">i4").view(f"S{4 * len(columns)}").ravel()
    if len(columns) == 1:
        return columns[0].astype(np.int32)
    kind = np.int32 if bits * len(columns) < 32 else np.int64
    keys: Array = np.left_shift(columns[0], bits, dtype=kind)
    keys |= columns[1]
    for column in columns[2:]:
        keys <<= bits
        keys |= column
    return keys


def unpack(keys: Array, width: int, bits: int) -> list[Array]:
    if keys.dtype.kind == "S":
        return [column.astype(np.int32) for column in keys.view(">i4").reshape(-1, width).T]
    mask, columns = (1 << bits) - 1, []
    for place in reversed(range(width)):
        column = keys >> bits * place if place else keys
        column = column & mask if place < width - 1 else column
        columns.append(column.astype(np.int32, copy=False))
    return columns


def firsts(ordered: Array) -> Array:
    """Which of some sorted keys differ from the one before."""
    differs = np.empty(len(ordered), bool)
    differs[:1] = True
    differs[1:] = ordered[1:] != ordered[:-1]
    return differs


def _sorted(keys: Array) -> Array:
    """In place; and on two cores if there are many, since NumPy lets other threads run."""
    if len(keys) < tuning.SORTED_ON_TWO_CORES or keys.dtype.kind != "i":
        keys.sort()
        return keys
    half = len(keys) // 2
    keys.partition(half)
    with ThreadPoolExecutor(1) as other:
        lower = other.submit(keys[:half].sort)
        keys[half:].sort()
        lower.result()
    return keys


def distinct(keys: Array) -> Array:
    """Sorted, each once. `np.unique` hashes first, which is several times slower."""
    ordered = _sorted(keys.copy())
    return ordered.compress(firsts(ordered))


def distinct_rows(columns: Sequence[Array], size: int, bits: int) -> tuple[list[Array], int]:
    """Sorted, each once, and how many they are."""
    if bits * len(columns) > tuning.INTEGER_BITS:  # bytes take forty times as long to sort
        rows = grouped(combined(columns, size))[1]
        return [column.take(rows) for column in columns], len(rows)
    keys = _sorted(pack(columns, size, bits))
    keys = keys.compress(firsts(keys))
    return unpack(keys, len(columns), bits), len(keys)


def occurring(column: Array, limit: int) -> Array:
    """As `distinct`, for numbers from 0 up to a limit that is not far above their count."""
    marks = np.zeros(limit, bool)
    marks[column.astype(np.intp, copy=False)] = True
    return marks.nonzero()[0]


def surely_differ(columns: Sequence[Array], size: int, bits: int) -> bool:
    """Whether no row is repeated. Wide rows are hashed, so two may very rarely seem the same."""
    if bits * len(columns) <= tuning.INTEGER_BITS:
        keys = pack(columns, size, bits)
    else:
        keys = np.zeros(size, np.int64)
        for column in columns:
            keys += column
            keys *= SCATTER
    _sorted(keys)
    return not (keys[1:] == keys[:-1]).any()


def locate(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """Where each key is among some sorted ones (at least one), and whether it is there."""
    places = ordered.searchsorted(keys)
    return places, ordered.take(places, mode="clip") == keys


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
    if len(keys) and keys.dtype.kind == "i":
        low = int(keys.min())
        if (possible := int(keys.max()) - low + 1) <= 4 * len(keys):  # no need to sort
            keys, rows = keys - low, np.full(possible, -1)
            rows[keys] = np.arange(len(keys))
            used = rows >= 0
            return (used.cumsum() - 1).take(keys), rows.compress(used)
    order = keys.argsort()
    starts = firsts(keys.take(order))
    places = np.empty(len(keys), np.int64)
    places[order] = starts.cumsum() - 1
    return places, order.compress(starts)
