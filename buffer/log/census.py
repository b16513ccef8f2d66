"""How many rows each attribute has, and how they are spread, for the planner.

A tally describes an attribute's first 2**n rows. So it follows from the log alone, whatever was
read before, and it changes only when the attribute has doubled.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, NamedTuple

from .store import Log

_FEWEST = 8  # an attribute with fewer rows is not told from one with none
_SAMPLE = 256
_COUNTS = "SELECT frame, count(*) FROM rows WHERE attribute = ? AND +seq <= ? GROUP BY frame"
_NEW = "SELECT attribute, frame FROM rows WHERE seq > ? AND seq <= ?"
# Rows are picked by a hash, since a log often repeats with a period.
_FIELDS = "SELECT entity, value, valid_from, frame FROM rows"
_SAMPLED = f"""{_FIELDS} WHERE seq IN (
    SELECT seq FROM (SELECT seq FROM rows WHERE attribute = ? AND frame = ? ORDER BY seq LIMIT ?)
    WHERE (seq * seq % 1000003 * 7919 + seq) % 1000003 % ? = 0)"""


class Tally(NamedTuple):
    """Some rows, and how many distinct entities, values, starts and frames they have."""

    rows: float = _FEWEST
    entities: float = _FEWEST
    values: float = _FEWEST
    times: float = 1
    frames: float = 1
    common: Mapping[Any, float] = {}  # the share of the rows that some values have


def rounded(count: int) -> int:
    """Down to a power of two."""
    return 1 << count.bit_length() - 1 if count >= _FEWEST else 0


def _distinct(sample: Iterable[Any], rows: int) -> float:
    """Haas and Stokes's estimate, from how many were seen only once."""
    seen = Counter(sample)
    size, once = seen.total(), sum(count == 1 for count in seen.values())
    return size * len(seen) / (size - once + once * size / rows)


def _tally(sample: list[Any], rows: int) -> Tally:
    if not sample:
        return Tally()
    entities, values, times, frames = (_distinct(part, rows) for part in zip(*sample, strict=True))
    seen = Counter(row[1] for row in sample)
    common = {value: count / len(sample) for value, count in seen.items() if count > 2}
    return Tally(rows, entities, values, times, frames, common)


class Census:
    """Only the attributes that have been asked about are counted."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.head = 0
        self.edition = 0  # moves on whenever a tally that was given out no longer holds
        self._counts: dict[str, Counter[str]] = {}
        self._tallies: dict[str, tuple[int, Tally]] = {}
        self._whole: Tally | None = None

    def forget(self) -> None:
        self._counts, self._tallies, self._whole = {}, {}, None
        self.edition += 1

    def follow(self, head: int) -> None:
        if head == self.head:
            return
        if head < self.head or rounded(head) != rounded(self.head):
            self.forget()
        new = self.log.run(_NEW, (self.head, head)) if self._counts else ()
        self.head = head
        for attribute, frame in new:
            if (counts := self._counts.get(attribute)) is not None:
                counts[frame] += 1
                if rounded(counts[frame]) > self._tallies[attribute][0]:
                    del self._counts[attribute], self._tallies[attribute]
                    self.edition += 1

    def whole(self) -> Tally:
        """Every attribute, in every frame."""
        if self._whole is None:
            rows = rounded(self.head)
            seqs = Random(rows).sample(range(1, rows + 1), min(rows, _SAMPLE))
            sql = f"{_FIELDS} WHERE seq IN ({','.join('?' * len(seqs))})"
            self._whole = _tally(self.log.run(sql, seqs), rows)
        return self._whole

    def tally(self, attribute: str) -> Tally:
        """In the frame that has most of it."""
        if attribute not in self._tallies:
            counts = Counter(dict(self.log.run(_COUNTS, (attribute, self.head))))
            rows = rounded(max(counts.values(), default=0))
            self._tallies[attribute] = rows, self._sampled(attribute, counts, rows)
            self._counts[attribute] = counts
        return self._tallies[attribute][1]

    def _sampled(self, attribute: str, counts: Counter[str], rows: int) -> Tally:
        if not rows:
            return Tally()
        # The frame that came to this size first stays the same while others catch up.
        nth = "SELECT seq FROM rows WHERE attribute = ? AND frame = ? ORDER BY seq LIMIT 1 OFFSET ?"
        full = (frame for frame, count in counts.items() if count >= rows)
        frame = min(full, key=lambda frame: self.log.run(nth, (attribute, frame, rows - 1)))
        stride = max(rows // _SAMPLE, 1)
        return _tally(self.log.run(_SAMPLED, (attribute, frame, rows, stride)), rows)
