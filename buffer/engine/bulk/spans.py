"""Rows that hold over spans of a timeline: union, difference and overlap.

A span is a range of places, `start` up to but not including `stop`. To work on all rows at once,
each distinct row is given a stretch of its own on one long line, and its spans are laid there.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from .blocks import Block, Shape, pairs
from .keys import Array, combined, distinct, locate, pack
from .scales import Scale

_FAR = 1 << 62


def union(starts: Array, stops: Array) -> tuple[Array, Array, Array]:
    """The longest stretches that some intervals cover, in order, each with one of its intervals."""
    if not len(starts):
        return starts, starts, stops
    order = starts.argsort()
    starts, reach = starts.take(order), np.maximum.accumulate(stops.take(order))
    breaks = np.flatnonzero(starts[1:] > reach[:-1])
    first, last = np.append(0, breaks + 1), np.append(breaks, len(starts) - 1)
    return order.take(first), starts.take(first), reach.take(last)


def difference(
    starts: Array, stops: Array, cut_starts: Array, cut_stops: Array
) -> tuple[Array, Array, Array]:
    """What some cuts leave of some intervals: whose piece each is, and its start and stop."""
    _, cut_starts, cut_stops = union(cut_starts, cut_stops)
    gaps = Intervals(np.append(-1, cut_stops), np.append(cut_starts, _FAR))
    rows, _, starts, stops = gaps.all_overlaps(starts, stops)
    return rows, starts, stops


class Intervals:
    """Finds those that overlap others, in time that goes with the number found."""

    def __init__(self, starts: Array, stops: Array) -> None:
        self._order = starts.argsort()
        self._starts, self._stops = starts.take(self._order), stops.take(self._order)
        self._nested = bool((self._stops[1:] < self._stops[:-1]).any())

    def overlaps(self, starts: Array, stops: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """A chunk at a time: who asked, who matches, and the start and stop of what they share."""
        for asking, matching in self._pairs(starts, stops):
            start = np.maximum(starts.take(asking), self._starts.take(matching))
            stop = np.minimum(stops.take(asking), self._stops.take(matching))
            yield asking, self._order.take(matching), start, stop

    def all_overlaps(self, starts: Array, stops: Array) -> list[Array]:
        chunks = list(self.overlaps(starts, stops)) or [(np.zeros(0, np.int64),) * 4]
        return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]

    def _pairs(self, starts: Array, stops: Array) -> Iterator[tuple[Array, Array]]:
        after = self._starts.searchsorted(stops)
        if not self._nested:
            first = self._stops.searchsorted(starts, "right")
            yield from pairs(first, after - first)
            return
        # Of two that overlap, one starts within the other.
        first = self._starts.searchsorted(starts)
        yield from pairs(first, after - first)
        order = starts.argsort()
        ordered = starts.take(order)
        first = ordered.searchsorted(self._starts, "right")
        for matching, asking in pairs(first, ordered.searchsorted(self._stops) - first):
            yield order.take(asking), matching


def _room(timeline: Scale | None) -> int:
    """One more than a timeline needs, so that different rows' spans never touch."""
    assert timeline is not None
    return timeline.size + 1


def _with_spans(block: Block, rows: Array, starts: Array, stops: Array) -> Block:
    """Some of a block's rows, with spans that are given as stretches of the line."""
    offsets = starts - starts % _room(block.timeline)
    spans = [(ends - offsets).astype(np.int32) for ends in (starts, stops)]
    columns = [column.take(rows) for column in block.columns[:-2]]
    return Block([*columns, *spans], len(rows), block.timeline)


def _on_the_line(block: Block) -> tuple[Array, Array]:
    *columns, starts, stops = block.columns
    offsets = combined(columns, block.size, _room(block.timeline)) * _room(block.timeline)
    return offsets + starts, offsets + stops


def merged(block: Block) -> Block:
    """Each row over its longest spans."""
    if "merged" not in block.derived:
        block = _with_spans(block, *union(*_on_the_line(block)))
        block.derived["merged"] = True
    return block


def is_whole(block: Block) -> bool:
    """Whether a block with no other columns, and no overlaps, holds at every time."""
    timeline = block.timeline
    return not timeline or int((block.columns[-1] - block.columns[-2]).sum()) == timeline.size


def uncovered(block: Block, known: Block) -> Block:
    """The block's rows, at those times when `known` does not have them."""
    if not block.size or not known.size:
        return block
    starts, stops = _on_the_line(Block.joined([block, known], len(block.columns)))
    size = block.size
    return _with_spans(block, *difference(starts[:size], stops[:size], starts[size:], stops[size:]))


def over(timeline: Scale, block: Block, position: int) -> Block:
    """The block with a column of times turned into spans. Rows at other times are left out."""
    if (timeline, position) not in block.derived:
        places = timeline.places(block.columns[position])
        others = [column for i, column in enumerate(block.columns) if i != position]
        spanned = Block([*others, places, places + 1], block.size, timeline)
        block.derived[timeline, position] = merged(spanned.at(np.flatnonzero(places >= 0)))
    found: Block = block.derived[timeline, position]
    return found


class SpanIndex:
    """The `wanted` columns of a block with spans, found by the known ones and by time."""

    def __init__(self, block: Block, shape: Shape, bits: int) -> None:
        self._bits, self._room = bits, _room(block.timeline)
        width = len(block.columns)
        for i, j in shape.equal:
            block = block.at(np.flatnonzero(block.columns[i] == block.columns[j]))
        columns = [block.columns[i] for i in (*shape.known, *shape.wanted, -2, -1)]
        block = Block(columns, block.size, block.timeline)
        if len(columns) < width:
            block = merged(block)
        *columns, starts, stops = block.columns
        self.wanted = columns[len(shape.known) :]
        keys = pack(columns[: len(shape.known)], block.size, bits)
        self._keys = distinct(keys)
        offsets = self._keys.searchsorted(keys) * self._room
        self._intervals = Intervals(offsets + starts, offsets + stops)

    @classmethod
    def of(cls, block: Block, shape: Shape, bits: int) -> SpanIndex:
        index: SpanIndex | None = block.derived.get(shape)
        if index is None or index._bits != bits:
            index = block.derived[shape] = cls(block, shape, bits)
        return index

    def find(
        self, known: Sequence[Array], starts: Array, stops: Array
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        """As `Intervals.overlaps`, among the rows that agree with `known`."""
        if not len(self._keys):
            return
        places, found = locate(self._keys, pack(known, len(starts), self._bits))
        rows = np.flatnonzero(found)
        offsets = places.take(rows) * self._room
        asked = offsets + starts.take(rows), offsets + stops.take(rows)
        for asking, matching, start, stop in self._intervals.overlaps(*asked):
            offset = offsets.take(asking)
            yield rows.take(asking), matching, start - offset, stop - offset
