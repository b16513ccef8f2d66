"""Rows held as columns of value numbers, and the indexes that joins look them up in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..core import Positions
from . import tuning
from .keys import Array, distinct_rows, firsts, pack
from .keysets import Places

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
        index = self._indexes.get(shape)
        if index is None or index.bits != bits:
            index = self._indexes[shape] = Index(self, shape, bits)
        return index


class Index:
    """The `wanted` columns of a block, grouped by the known ones."""

    def __init__(self, block: Block, shape: Shape, bits: int) -> None:
        self.bits = bits
        columns, size = [block.columns[i] for i in shape.known + shape.wanted], block.size
        if shape.equal:
            agree = np.all([block.columns[i] == block.columns[j] for i, j in shape.equal], axis=0)
            columns, size = [column[agree] for column in columns], int(agree.sum())
        self._places, known = None, len(shape.known)
        if known or len(columns) < len(block.columns):
            columns, size = distinct_rows(columns, size, bits)
        self.size = size
        self.wanted = columns[known:]
        self.most = size  # the rows of the largest group
        if known and size:
            keys = pack(columns[:known], size, bits)
            starts = firsts(keys).nonzero()[0]
            self._places = Places(keys.take(starts), known, bits)
            bounds = np.concatenate([[0], starts, [size]])  # group 0 is empty
            self._starts, self._counts = bounds[:-1], bounds[1:] - bounds[:-1]
            self.most = int(self._counts.max())

    def groups(self, known: Sequence[Array], size: int) -> Array:
        """For each row of `known`, the number of its group, from 1; or 0 if it has none."""
        return self._places.of(known, size) if self._places else np.full(size, min(self.size, 1))

    def spans(self, groups: Array) -> tuple[Array, Array]:
        """Where each group starts, and how many rows it has."""
        if not self._places:
            return np.zeros(len(groups), np.int64), groups * self.size
        groups = groups.astype(np.intp, copy=False)
        return self._starts.take(groups), self._counts.take(groups)

    def find(self, known: Sequence[Array], size: int) -> tuple[Array, Array]:
        return self.spans(self.groups(known, size))


def pairs(starts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """Spell out what `find` found, a chunk at a time: rows that asked, and rows that match."""
    if not len(counts):
        return
    ends = counts.cumsum()
    total, shifts = int(ends[-1]), starts - ends + counts
    for low in range(0, total, tuning.CHUNK):
        high = min(low + tuning.CHUNK, total)
        if high - low == total:
            asking = _owners(counts, ends, total)
        else:
            first, last = ends.searchsorted(low, "right"), ends.searchsorted(high)
            repeats = counts[first : last + 1].copy()
            repeats[0] = ends[first] - low
            repeats[-1] -= ends[last] - high
            asking = _owners(repeats, ends[first : last + 1] - low, high - low)
            asking += first
        matching = shifts.take(asking)
        matching += np.arange(low, high)
        yield asking, matching


def _owners(counts: Array, ends: Array, total: int) -> Array:
    """Each position, as often as its count. `repeat` is slow over many short runs."""
    if len(counts) < 256 or total > 6 * len(counts):
        return np.arange(len(counts)).repeat(counts)
    return np.bincount(ends[:-1], minlength=total)[:total].cumsum()


def compact(blocks: list[Block]) -> None:
    """Leave few blocks, of which the large ones last, so that their indexes are seldom rebuilt."""
    count, size = 0, 0
    for block in reversed(blocks):
        if count and block.size > 2 * size + tuning.CHUNK // 16:
            break
        count, size = count + 1, size + block.size
    if count > 1:
        blocks[-count:] = [Block.joined(blocks[-count:], len(blocks[-1].columns))]
