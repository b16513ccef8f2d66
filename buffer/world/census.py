"""How many rows each attribute has, and how they are spread, for the planner.

A tally describes an attribute's first 2**n rows. So it follows from the log alone, whatever was
read before, and it changes only when the attribute has doubled.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from ..engine.statistics import Size, from_sample
from ..log import samples
from ..log.store import Log

ENTITIES, VALUES, TIMES, FRAMES = range(4)  # the columns of a tally's size
_FEWEST = 8  # an attribute with fewer rows is not told from one with none
_SAMPLE = 256


class Tally(NamedTuple):
    size: Size = Size.even(_FEWEST, 4)
    common: Mapping[Any, float] = {}  # the share of the rows that some values have


def rounded(count: int) -> int:
    """Down to a power of two."""
    return 1 << count.bit_length() - 1 if count >= _FEWEST else 0


def _tally(sample: list[Any], rows: int) -> Tally:
    if not sample:
        return Tally()
    columns = list(zip(*sample, strict=True))
    common = {value: n / len(sample) for value, n in Counter(columns[VALUES]).items() if n > 2}
    return Tally(from_sample(rows, columns), common)


class Census:
    """Only the attributes that have been asked about are counted."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.head = 0
        self.forget()

    def forget(self) -> None:
        self.edition = object()  # a new one whenever a tally that was given out no longer holds
        self._counts: dict[str, Counter[str]] = {}  # of each attribute, by frame
        self._tallies: dict[str, tuple[int, Tally]] = {}
        self._whole: Tally | None = None

    def start_from(self, other: Census) -> None:
        """Take the counts of a log whose rows begin this one."""
        self.head, self._tallies, self._whole = other.head, dict(other._tallies), other._whole
        self._counts = {attribute: counts.copy() for attribute, counts in other._counts.items()}

    def follow(self, head: int) -> None:
        if head == self.head:
            return
        if head < self.head or rounded(head) != rounded(self.head):
            self.forget()
        new = samples.attributes_and_frames(self.log, self.head, head) if self._counts else ()
        self.head = head
        for attribute, frame in new:
            if (counts := self._counts.get(attribute)) is not None:
                counts[frame] += 1
                if rounded(counts[frame]) > self._tallies[attribute][0]:
                    self.edition = object()
                    del self._counts[attribute], self._tallies[attribute]

    def whole(self) -> Tally:
        """Every attribute, in every frame."""
        if self._whole is None:
            rows = rounded(self.head)
            seqs = Random(0).sample(range(1, rows + 1), min(rows, _SAMPLE))
            self._whole = _tally(samples.of_rows(self.log, seqs), rows)
        return self._whole

    def tally(self, attribute: str) -> Tally:
        """In the frame that has most of it, since one plan serves every frame."""
        if attribute not in self._tallies:
            counts = Counter(samples.rows_by_frame(self.log, attribute, self.head))
            rows = rounded(max(counts.values(), default=0))
            self._tallies[attribute] = rows, self._sampled(attribute, counts, rows)
            self._counts[attribute] = counts
        return self._tallies[attribute][1]

    def _sampled(self, attribute: str, counts: Counter[str], rows: int) -> Tally:
        if not rows:
            return Tally()

        def filled_at(frame: str) -> list[Any]:
            return samples.nth_row(self.log, attribute, frame, rows)

        # The frame that came to this size first stays the same while others catch up.
        full = [frame for frame, count in counts.items() if count >= rows]
        frame = min(full, key=filled_at) if len(full) > 1 else full[0]
        stride = max(rows // _SAMPLE, 1)
        return _tally(samples.of_attribute(self.log, attribute, frame, rows, stride), rows)
