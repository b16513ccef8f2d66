"""Rows held as columns of value numbers, and the indexes that joins look them up in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..core import Positions
from . import tuning
from .keys import Array, distinct, firsts, locate, pack, unpack

if TYPE_CHECKING:
    from .scales import Scale


class Shape(NamedTuple):
    """How a goal reads rows: the columns that it knows, those it wants, and pairs that agree."""

    known: Positions
    wanted: Positions = ()
    equal: tuple[tuple[int, int], ...] = ()


class Block:
    """Rows that never change. `size` tells how many there are even if there is no column.

    With a `timeline`, the last two columns are the span of it over which each row holds.
    """

    def __init__(self, columns: Sequence[Array], size: int, timeline: Scale | None = None) -> None:
        self.columns = columns
        self.size = size
        self.timeline = timeline
        self.derived: dict[Any, Any] = {}  # other indexes and forms of these rows
        self._indexes: dict[Shape, Index] = {}

    @classmethod
    def joined(cls, blocks: Sequence[Block], width: int) -> Block:
        if not blocks:
            return cls([np.zeros(0, np.int32)] * width, 0)
        if len(blocks) == 1:
            return blocks[0]
        columns = [np.concatenate([block.columns[i] for block in blocks]) for i in range(width)]
        return cls(columns, sum(block.size for block in blocks), blocks[0].timeline)

    def at(self, rows: Array) -> Block:
        return Block([column.take(rows) for column in self.columns], len(rows), self.timeline)

    def index(self, shape: Shape, bits: int) -> Index:
        if shape not in self._indexes or self._indexes[shape].bits != bits:
            self._indexes[shape] = Index(self, shape, bits)
        return self._indexes[shape]


class Index:
    """The `wanted` columns of a block, grouped by the known ones."""

    def __init__(self, block: Block, shape: Shape, bits: int) -> None:
        self.bits = bits
        columns, size = [block.columns[i] for i in shape.known + shape.wanted], block.size
        if shape.equal:
            agree = np.all([block.columns[i] == block.columns[j] for i, j in shape.equal], axis=0)
            columns, size = [column[agree] for column in columns], int(agree.sum())
        if shape.known or len(columns) < len(block.columns):
            rows = distinct(pack(columns, size, bits))
            columns, size = unpack(rows, len(columns), bits), len(rows)
        self.size = size
        self.wanted = columns[len(shape.known) :]
        if not shape.known:
            return
        keys = pack(columns[: len(shape.known)], size, bits)
        # With few possible keys, each has a place of its own and none is searched for.
        possible = 1 << bits * len(shape.known)
        if keys.dtype.kind == "i" and possible <= 16 * size:
            self._keys = None
            self._counts = np.bincount(keys, minlength=possible)
            self._starts = self._counts.cumsum() - self._counts
        else:
            self._starts = np.flatnonzero(firsts(keys))
            self._counts = np.diff(self._starts, append=size)
            self._keys = keys.take(self._starts)

    def find(self, known: Sequence[Array], size: int) -> tuple[Array, Array]:
        """For each row of `known`, where its group starts and how many rows that has."""
        if not known or not self.size:
            return np.zeros(size, np.int64), np.full(size, self.size)
        keys = pack(known, size, self.bits)
        if self._keys is None:
            return self._starts.take(keys), self._counts.take(keys)
        places, found = locate(self._keys, keys)
        counts = self._counts.take(places, mode="clip") * found
        return self._starts.take(places, mode="clip"), counts


def pairs(starts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """Spell out what `find` found, a chunk at a time: rows that asked, and rows that match."""
    if not len(counts):
        return
    ends = counts.cumsum()
    total, shifts = int(ends[-1]), starts - ends + counts
    for low in range(0, total, tuning.CHUNK):
        high = min(low + tuning.CHUNK, total)
        first, last = ends.searchsorted(low, "right"), ends.searchsorted(high)
        repeats = counts[first : last + 1].copy()
        repeats[0] = ends[first] - low
        repeats[-1] -= ends[last] - high
        asking = np.arange(first, last + 1).repeat(repeats)
        matching = shifts.take(asking)
        matching += np.arange(low, high)
        yield asking, matching


def compact(blocks: list[Block]) -> None:
    """Leave few blocks, of which the large ones last, so that their indexes are seldom rebuilt."""
    while len(blocks) > 1 and blocks[-2].size <= 2 * blocks[-1].size:
        blocks[-2:] = [Block.joined(blocks[-2:], len(blocks[-1].columns))]
