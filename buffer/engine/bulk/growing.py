"""A predicate while it is being derived, and how rows that it already has are kept out."""

from __future__ import annotations

from collections.abc import Sequence

from . import tuning
from .blocks import Block, compact
from .keys import Array, surely_differ
from .keysets import RowSet
from .scales import Scale
from .spans import merged, uncovered


class Growing:
    """Earlier rounds' rows, the `latest` round's, and this round's.

    Many recursions, such as any over a tree, never find a row twice. A repeat only wastes work, so
    rows are taken on trust and looked over now and then. From the first repeat, each is looked up.
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self.latest = Block.joined([], width)
        self._earlier: list[Block] = []
        self._unmerged: list[Block] = []
        self._fresh: list[Block] = []
        self._seen: RowSet | None = None
        self._distinct = 0
        self._trusted = 0
        self._work_at_risk = 0
        self._work = 0
        self._whole: Block | None = None

    @property
    def size(self) -> int:
        """Rows that are held on trust may be counted twice."""
        return self._distinct + self._trusted

    def add(self, columns: Sequence[Array], size: int, bits: int) -> int:
        """Returns how many more rows it is now known to have."""
        before, block = self._distinct, Block(columns, size)
        self._whole = None
        self._work += size + tuning.ROWS_PER_ADDITION // 8
        if self._seen is None:
            self._fresh.append(block)
            self._trusted += size
            self._work_at_risk += size + tuning.ROWS_PER_ADDITION
            if self._work_at_risk > tuning.TRUSTED_PER_ROW * self._distinct:
                self.look_over(bits)
        elif (new := self._seen.add(columns, size, bits, self._work)) is None:
            self._fresh.append(block)
            self._drop_repeats(bits)
        elif new[1]:
            self._fresh.append(Block(*new))
            self._distinct += new[1]
        return self._distinct - before

    def look_over(self, bits: int) -> int:
        """Leave no row on trust. Returns what `add` does."""
        before = self._distinct
        if self._trusted:
            held = self.whole()
            if surely_differ(held.columns, held.size, bits):
                self._distinct += self._trusted
            else:
                self._drop_repeats(bits)
            self._trusted = self._work_at_risk = 0
        return self._distinct - before

    def _drop_repeats(self, bits: int) -> None:
        """Oldest first, so that each row stays in the round that found it."""
        self._seen, self._distinct = RowSet(self.whole().columns, bits, self._work), 0
        self._earlier, self._unmerged = [], self._unseen([*self._earlier, *self._unmerged], bits)
        self.latest = Block.joined(self._unseen([self.latest], bits), self.width)
        self._fresh, self._whole = self._unseen(self._fresh, bits), None

    def _unseen(self, blocks: Sequence[Block], bits: int) -> list[Block]:
        block = Block.joined(blocks, self.width)
        new = self._seen and self._seen.add(block.columns, block.size, bits, self._work)
        assert new, "the set was laid out for these rows"
        self._distinct += new[1]
        return [Block(*new)] if new[1] else []

    def end_round(self) -> None:
        if self.latest.size:
            self._unmerged.append(Block(self.latest.columns, self.latest.size))
        self.latest, self._fresh = Block.joined(self._fresh, self.width), []

    def earlier(self) -> list[Block]:
        if self._unmerged:
            self._earlier.append(Block.joined(self._unmerged, self.width))
            self._unmerged = []
        compact(self._earlier)
        return self._earlier

    def whole(self) -> Block:
        """Each row once, after `look_over`."""
        blocks = [*self._earlier, *self._unmerged, self.latest, *self._fresh]
        self._whole = self._whole or Block.joined(blocks, self.width)
        return self._whole


class GrowingSpans:
    """The same for rows that hold over spans. A row is new over the times that it lacked."""

    def __init__(self, width: int, timeline: Scale) -> None:
        self.latest = self._earlier = Block(Block.joined([], width + 2).columns, 0, timeline)
        self._fresh: list[Block] = []
        self._merged = self._unmerged = self._counted = 0

    @property
    def size(self) -> int:
        return self._earlier.size + self.latest.size + self._merged + self._unmerged

    def add(self, columns: Sequence[Array], size: int, bits: int) -> int:
        self._fresh.append(Block(columns, size, self.latest.timeline))
        self._unmerged += size
        if self._unmerged < self._merged + 8 * tuning.CHUNK:
            return 0
        self._fresh = [self._union(self._fresh)]
        self._merged, self._unmerged = self._fresh[0].size, 0
        return self.look_over(bits)

    def look_over(self, bits: int) -> int:
        before = self._counted
        self._counted = max(before, self._earlier.size + self.latest.size + self._merged)
        return self._counted - before

    def end_round(self) -> None:
        self._earlier = self._union([self._earlier, self.latest])
        self.latest = uncovered(self._union(self._fresh), self._earlier)
        self._fresh, self._merged, self._unmerged = [], 0, 0

    def earlier(self) -> list[Block]:
        return [self._earlier]

    def whole(self) -> Block:
        return self._union([self._earlier, self.latest, *self._fresh])

    def _union(self, blocks: Sequence[Block]) -> Block:
        blocks = [block for block in blocks if block.size]
        if not blocks:
            return self.latest.at(self.latest.columns[0][:0])
        return merged(Block.joined(blocks, len(self.latest.columns)))


Relation = Growing | GrowingSpans


def relation(width: int, timeline: Scale | None) -> Relation:
    return Growing(width) if timeline is None else GrowingSpans(width, timeline)
