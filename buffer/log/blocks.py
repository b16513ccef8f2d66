"""Gives a long list of rows in parts that stay the same as it grows.

Rules keep an answer for each part, so that a new row costs only the last few.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..common.values import Compound

SIZES = (1024, 128, 16)  # each divides the one before
Made = dict[tuple[int, int], Compound]


def full_blocks(seqs: Sequence[int], made: Made) -> tuple[list[Compound], Sequence[int]]:
    """The blocks, and the rows left over. `made` has those of the same list when it was shorter."""
    blocks, start = {}, 0
    for size in SIZES:
        while start + size <= len(seqs):
            if (block := made.get((start, size))) is None:
                block = Compound(tuple(seqs[start : start + size]))
                rows: frozenset[Any] = frozenset(block.parts)
                block.key = rows  # a set remembers its hash, and a tuple does not
            blocks[start, size] = block
            start += size
    made.clear()
    made.update(blocks)
    return list(blocks.values()), seqs[start:]


def with_rest(blocks: list[Compound], rest: Sequence[int]) -> list[Compound]:
    return [*blocks, Compound(tuple(rest))] if rest else blocks
