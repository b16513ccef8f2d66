"""A predicate while it is being derived, and how rows that it already has are kept out."""

from __future__ import annotations

from collections.abc import Sequence

from . import tuning
from .blocks import Block
from .keys import Array, KeySet, all_differ, pack, unpack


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
        self._seen: KeySet | None = None
        self._distinct = 0
        self._trusted = 0
        self._work_at_risk = 0

    def add(self, columns: Sequence[Array], size: int, bits: int) -> int:
        """Returns how many more rows it is now known to have."""
        before, block = self._distinct, Block(columns, size)
        if self._seen is None:
            self._fresh.append(block)
            self._trusted += size
            self._work_at_risk += size + tuning.ROWS_PER_ADDITION
            if self._work_at_risk > tuning.TRUSTED_PER_ROW * self._distinct:
                self.look_over(bits)
        else:
            if bits != self._seen.bits:
                self._drop_repeats(bits)
            self._fresh += self._unseen([block])
        return self._distinct - before

    def look_over(self, bits: int) -> int:
        """Leave no row on trust. Returns what `add` does."""
        before = self._distinct
        if self._trusted:
            held = self.whole()
            if all_differ(pack(held.columns, held.size, bits)):
                self._distinct += self._trusted
            else:
                self._drop_repeats(bits)
            self._trusted = self._work_at_risk = 0
        return self._distinct - before

    def _drop_repeats(self, bits: int) -> None:
        """Oldest first, so that each row stays in the round that found it."""
        self._seen, self._distinct = KeySet(self.width, bits), 0
        self._earlier, self._unmerged = [], self._unseen([*self._earlier, *self._unmerged])
        self.latest = Block.joined(self._unseen([self.latest]), self.width)
        self._fresh = self._unseen(self._fresh)

    def _unseen(self, blocks: Sequence[Block]) -> list[Block]:
        assert self._seen is not None
        block, bits = Block.joined(blocks, self.width), self._seen.bits
        keys = self._seen.add(pack(block.columns, block.size, bits))
        self._distinct += len(keys)
        return [Block(unpack(keys, self.width, bits), len(keys))] if len(keys) else []

    def end_round(self) -> None:
        if self.latest.size:
            self._unmerged.append(Block(self.latest.columns, self.latest.size))
        self.latest, self._fresh = Block.joined(self._fresh, self.width), []

    def earlier(self) -> list[Block]:
        """Few blocks, of which the large ones last, so that their indexes are seldom rebuilt."""
        blocks = self._earlier
        if self._unmerged:
            blocks.append(Block.joined(self._unmerged, self.width))
            self._unmerged = []
        while len(blocks) > 1 and blocks[-2].size <= 2 * blocks[-1].size:
            blocks.append(Block.joined([blocks.pop(), blocks.pop()], self.width))
        return blocks

    def whole(self) -> Block:
        """Each row once, after `look_over`."""
        blocks = [*self._earlier, *self._unmerged, self.latest, *self._fresh]
        return Block.joined(blocks, self.width)
