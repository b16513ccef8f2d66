"""Look-ups that spare a rule from going through a long history after each write."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from ..common.times import NEVER
from ..common.values import Compound, Value
from .blocks import SIZES, Made, full_blocks, with_rest
from .index import FEW, Index, Seqs, points
from .record import ATTRIBUTE, ENTITY, VALID_FROM, VALID_TO, VALUE

T = TypeVar("T")


class Histories:
    def __init__(self, index: Index) -> None:
        self._index, self._records = index, index.records

    def _summary(self, name: Hashable, seqs: Seqs, empty: Callable[[], T]) -> tuple[T, Seqs]:
        """What has been made of one of the index's lists, and the rows that it has gained since."""
        known, count, summary = self._index.summaries.pop(name, (None, 0, None))
        if known is not seqs:
            count, summary = 0, empty()
        return summary, seqs[count:]

    def _keep(self, name: Hashable, seqs: Seqs, summary: Any) -> None:
        """Only once it is whole, in case of Ctrl-C."""
        self._index.summaries[name] = seqs, len(seqs), summary

    def _blocks(self, lists: Iterable[tuple[Hashable, Seqs]]) -> list[Compound]:
        blocks: list[Compound] = []
        rest: list[int] = []
        for name, seqs in lists:
            left = seqs
            if len(seqs) >= SIZES[-1]:
                made: Made = self._summary(name, seqs, Made)[0]
                full, left = full_blocks(seqs, made)
                self._keep(name, seqs, made)
                blocks += full
            rest += left
        return with_rest(blocks, rest)

    def _keys(self, frame: str, entity: Value, names: Iterable[Value]) -> list[Compound]:
        stored = self._index.stored
        return self._blocks([(("key", frame, entity, a), stored(frame, entity, a)) for a in names])

    def stored_block(self, frame: str, entity: Value, attribute: Value) -> list[Compound]:
        return self._keys(frame, entity, [attribute])

    def entity_block(self, frame: str, entity: Value) -> list[Compound]:
        return self._keys(frame, entity, self._index.attribute_of(frame, entity))

    def pointing_block(self, frame: str, value: Value) -> list[Compound]:
        return self._blocks([(("pointing", frame, value), self._index.pointing(frame, value))])

    def _widest(self, name: Hashable, seqs: Seqs) -> Collection[int]:
        """Less each row without an end, if another of its key starts as early and has none."""
        if len(seqs) <= FEW:
            return seqs
        records = self._records
        widest, new = self._summary(name, seqs, dict[Hashable, int])
        for seq in new:
            row = records[seq]
            key = (row[ENTITY], row[ATTRIBUTE]) if row[VALID_TO] == NEVER else seq
            if row[VALID_FROM] < records[widest.setdefault(key, seq)][VALID_FROM]:
                widest[key] = seq
        self._keep(name, seqs, widest)
        return widest.values()

    def widest_with_attribute(self, frame: str, attribute: Value) -> Seqs:
        seqs = self._index.with_attribute(frame, attribute)
        return list(self._widest(("attribute", frame, attribute), seqs))

    def widest_with_value(self, frame: str, attribute: Value, value: Value) -> Seqs:
        if not points(value):
            seqs = self._index.with_value(frame, attribute, value)
            return list(self._widest(("value", frame, attribute, value), seqs))
        near = self._widest(("id", frame, value), self._index.pointing(frame, value))
        return [seq for seq in near if self._records[seq][ATTRIBUTE] == attribute]

    def one_per_value(self, frame: str, entity: Value, attribute: Value) -> Sequence[int]:
        seqs, name = self._index.stored(frame, entity, attribute), (frame, entity, attribute, VALUE)
        if len(seqs) <= FEW:
            return seqs
        values, new = self._summary(name, seqs, dict[Value, int])
        values.update({self._records[seq][VALUE]: seq for seq in new})
        self._keep(name, seqs, values)
        return list(values.values())
