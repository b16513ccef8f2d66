"""Aggregates over columns. Every group is folded at once, at each change along its spans.

Rows without spans are treated as if all held over the same single moment.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...common.values import exact
from .. import arithmetic
from ..aggregates import AGGREGATES, Results
from ..session import Session
from .blocks import pairs
from .keys import Array, combined, distinct, distinct_rows, grouped, surely_differ
from .numbering import NUMBER, TEXT, Numbering
from .spans import Intervals, difference, union

_ONE_MOMENT = 2  # the room of a group whose rows all hold over the same single moment


class Stretches(NamedTuple):
    """Rows laid on one line, on which each group has `room` places of its own."""

    columns: Sequence[Array]
    starts: Array
    stops: Array

    def at(self, rows: Array) -> Stretches:
        columns = [column.take(rows) for column in self.columns]
        return Stretches(columns, self.starts.take(rows), self.stops.take(rows))


class Folding:
    """`groups` are the stretches for which a result is wanted. Each fold gives one column."""

    def __init__(
        self, groups: Stretches, room: int, numbering: Numbering, session: Session
    ) -> None:
        self.groups = groups
        self.room = room
        self.numbering = numbering
        self.session = session

    def merged(self, rows: Stretches) -> Stretches:
        """Each distinct row of a group, over its longest stretches."""
        groups, size = rows.starts // self.room, len(rows.starts)
        if self.room == _ONE_MOMENT:
            bits = max(self.numbering.bits, int(groups.max(initial=0)).bit_length())
            if surely_differ([groups, *rows.columns], size, bits):
                return rows
            (groups, *columns), _ = distinct_rows([groups, *rows.columns], size, bits)
            starts = groups.astype(np.int64) * self.room
            return Stretches(columns, starts, starts + 1)
        shifts = (combined([groups, *rows.columns], size, self.room) - groups) * self.room
        kept, starts, stops = union(rows.starts + shifts, rows.stops + shifts)
        shifts = shifts.take(kept)
        return Stretches([c.take(kept) for c in rows.columns], starts - shifts, stops - shifts)

    def fold(self, name: str, rows: Stretches, weights: Array | None = None) -> Stretches:
        """For a count or a sum, each row must come once; its weight, if any, is what it adds."""
        if name == "count" and weights is None:
            weights = np.ones(len(rows.starts), np.int64)
        if weights is not None:
            return self._integer_sum(rows, weights)
        if name == "sum":
            return self._sum(self._of_kind(rows, 0, NUMBER))
        if name in ("min", "max"):
            return self._extreme(rows, least=name == "min")
        if name in ("first", "last"):
            ranks = map(self.numbering.ranks, (*rows.columns[1:], rows.columns[0]))
            order = combined(list(ranks), len(rows.starts))
            return self._top(rows, -order if name == "first" else order)
        if name in ("highest", "winner"):
            found = self._highest(self._of_kind(rows, 1, NUMBER))
            return found if name == "highest" else self._unrivalled(found)
        return self._in_python(name, rows)

    def _of_kind(self, rows: Stretches, column: int, kind: int) -> Stretches:
        return rows.at(np.flatnonzero(self.numbering.kinds(rows.columns[column]) == kind))

    def _pieces(self, rows: Stretches) -> tuple[Array, Array, Callable[[Array], Array]]:
        """The groups cut wherever a row starts or stops, and a way to total the rows over each."""
        groups = self.groups
        if self.room == _ONE_MOMENT:  # nothing cuts a group

            def whole(amounts: Array) -> Array:
                sums = np.zeros(int(groups.stops.max(initial=0)), amounts.dtype)
                np.add.at(sums, rows.starts, amounts)
                return sums.take(groups.starts)

            return groups.starts, groups.stops, whole
        cuts = distinct(np.concatenate([rows.starts, rows.stops, groups.starts, groups.stops]))
        begun, ended = (ends.searchsorted(cuts, "right") for ends in (groups.starts, groups.stops))
        wanted = np.flatnonzero(begun > ended)
        first, after = cuts.searchsorted(rows.starts), cuts.searchsorted(rows.stops)

        def total(amounts: Array) -> Array:
            changes = np.zeros(len(cuts), amounts.dtype)
            np.add.at(changes, first, amounts)
            np.subtract.at(changes, after, amounts)
            return changes.cumsum().take(wanted)

        return cuts.take(wanted), cuts.take(wanted + 1), total

    def _integer_sum(self, rows: Stretches, amounts: Array) -> Stretches:
        starts, stops, total = self._pieces(rows)
        return Stretches([self.numbering.of_integers(total(amounts))], starts, stops)

    def _sum(self, rows: Stretches) -> Stretches:
        numbering, (column,) = self.numbering, rows.columns
        integers = numbering.integers(column, min(2**53, 2**62 / max(len(column), 1)))
        if integers is not None:
            return self._integer_sum(rows, integers)
        places, one_of_each = grouped(column)
        numbers = numbering.values(column.take(one_of_each))
        decimals = np.array(list(map(exact, numbers)), object).take(places)
        rounded = np.array(list(map(arithmetic.is_rounded, numbers)), np.int64).take(places)
        starts, stops, total = self._pieces(rows)
        with localcontext(arithmetic.EXACT):
            sums = total(decimals).tolist()
        found = map(arithmetic.settled, map(Decimal, sums), total(rounded).astype(bool).tolist())
        return self._results([() if n is None else (n,) for n in found], starts, stops)

    def _extreme(self, rows: Stretches, *, least: bool) -> Stretches:
        """Numbers if there are any, or else texts."""
        rows = rows.at(np.flatnonzero(self.numbering.kinds(rows.columns[0])))
        ranks = self.numbering.ranks(rows.columns[0]).astype(np.int64)
        is_text = self.numbering.kinds(rows.columns[0]) == TEXT
        return self._top(rows, -ranks if least else ranks - is_text * (len(ranks) + 1))

    def _top(self, rows: Stretches, order: Array) -> Stretches:
        """At each place, the first column of the row that comes last in `order`."""
        if self.room == _ONE_MOMENT:
            greatest = np.full(int(rows.stops.max(initial=0)), np.iinfo(np.int64).min)
            np.maximum.at(greatest, rows.starts, order)
            tops = np.flatnonzero(order == greatest.take(rows.starts))
            rows = rows.at(tops.take(grouped(rows.starts.take(tops))[1]))
            return rows._replace(columns=rows.columns[:1])
        ranks, row_of_rank = grouped(order)
        best, starts, stops = _greatest(ranks, rows.starts, rows.stops)
        return Stretches([rows.columns[0].take(row_of_rank.take(best))], starts, stops)

    def _highest(self, rows: Stretches) -> Stretches:
        items, scores, *within = rows.columns
        room, size = self.room, len(items)
        groups = rows.starts // room
        starts, stops = rows.starts - groups * room, rows.stops - groups * room
        contests = combined([groups, *within], size, room)
        ranks = grouped(combined([contests, self.numbering.ranks(scores)], size))[0]
        best, since, until = _greatest(ranks, contests * room + starts, contests * room + stops)
        # Each score of a contest now gets a stretch of its own, to find the rows that have it.
        shifts = (best - since // room) * room
        leading = Intervals(*union(since + shifts, until + shifts)[1:])
        kept, _, since, until = leading.all_overlaps(ranks * room + starts, ranks * room + stops)
        shifts = (groups - ranks).take(kept) * room
        return Stretches([items.take(kept)], since + shifts, until + shifts)

    def _unrivalled(self, rows: Stretches) -> Stretches:
        rows = self.merged(rows)
        starts, stops = np.sort(rows.starts), np.sort(rows.stops)
        crowded = np.flatnonzero(starts[1:] < stops[:-1])
        if not len(crowded):
            return rows
        kept, starts, stops = difference(
            rows.starts, rows.stops, starts.take(crowded + 1), stops.take(crowded)
        )
        return Stretches([rows.columns[0].take(kept)], starts, stops)

    def _in_python(self, name: str, rows: Stretches) -> Stretches:
        """Any other aggregate is called once for each piece."""
        aggregator = AGGREGATES[name]
        columns = list(map(self.numbering.values, rows.columns))
        values = columns[0] if aggregator.most == 1 else list(zip(*columns, strict=True))
        starts, stops, _ = self._pieces(rows)
        first = starts.searchsorted(rows.starts)
        gathered: list[list[object]] = [[] for _ in starts]
        held = 0
        for members, pieces in pairs(first, starts.searchsorted(rows.stops) - first):
            held += len(members)
            self.session.check(held)
            for member, piece in zip(members.tolist(), pieces.tolist(), strict=True):
                gathered[piece].append(values[member])
        return self._results(list(map(aggregator.fold, gathered)), starts, stops)

    def _results(self, found: Sequence[Results], starts: Array, stops: Array) -> Stretches:
        counts = np.fromiter(map(len, found), np.int64, len(found))
        column = self.numbering.column(chain.from_iterable(found), int(counts.sum()))
        return Stretches([column], starts.repeat(counts), stops.repeat(counts))


def _greatest(ranks: Array, starts: Array, stops: Array) -> tuple[Array, Array, Array]:
    """The greatest rank over each piece of the line that some interval covers.

    An interval is two overlapping runs of pieces, each a power of two long. Runs hand their rank
    down to their halves, longest first.
    """
    cuts = distinct(np.concatenate([starts, stops]))
    first, after = cuts.searchsorted(starts), cuts.searchsorted(stops)
    levels = np.frexp(after - first)[1] - 1
    best = np.full(len(cuts), -1, np.int64)
    for level in range(int(levels.max(initial=0)), -1, -1):
        rows = np.flatnonzero(levels == level)
        for places in (first.take(rows), after.take(rows) - (1 << level)):
            np.maximum.at(best, places, ranks.take(rows))
        if half := (1 << level) // 2:
            best[half:] = np.maximum(best[half:], best[:-half])
    covered = np.flatnonzero(best >= 0)
    return best.take(covered), cuts.take(covered), cuts.take(covered + 1)
