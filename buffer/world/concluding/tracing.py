"""Notes what the look-ups read where they also give concluded rows, and which layers they need."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ...common.ids import CANON
from ...common.times import NEVER
from ...common.values import Value
from ...engine.keeping import FLEETING, Keeper
from ...log.record import ATTRIBUTE, ENTITY, FRAME, VALID_TO
from ..tracing import FRAMES, LISTS, MERGES, TOPICS, Lookup, RowTopics, TracedLookups
from .layers import MINDS
from .lookups import ConcludedLookups


class TracedConcluded(TracedLookups):
    _source: ConcludedLookups

    def __init__(self, source: ConcludedLookups, keeper: Keeper, topics: RowTopics) -> None:
        super().__init__(source, keeper, topics)
        self._needs = source.needs
        if keeper.is_stepped:  # a step's horizon is its own moment
            self.horizon = self._fleeting(source.horizon)

    def begin(self) -> None:
        if self._source.shown:
            self._source.story.follow()

    def catch_up(self, needs: int) -> None:
        source = self._source
        for name, bit in list(source.story.bits.items()):
            if needs & bit:
                source.frames[*source.limits, name]

    def _traced(self, name: str, look_up: Lookup) -> Lookup:
        keeper, needs, own = self._keeper, self._needs, name.removeprefix("all_")
        if own == name or own not in TOPICS | LISTS:
            return super()._traced(name, look_up)
        kind, length = TOPICS.get(own, ("", 0))

        def of_rows(*args: Value) -> Any:
            keeper.needs |= needs[args[:4]]
            keeper.topics_read.add((kind, *args[3 : 3 + length]))
            return look_up(*args)

        def of_names(*args: Value) -> Any:
            keeper.needs |= needs[args[:4]]
            return self._list((LISTS[own], *args[3:]), look_up(*args))

        return of_rows if kind else of_names

    def read_end(self, seq: int) -> None:
        """A concluded row's end is set later, when it is closed."""
        row = self.records[seq]
        self._keeper.needs |= self._needs[*self._source.limits, row[FRAME]]
        if row[VALID_TO] == NEVER:
            self._keeper.topics_read.add(("stopped", row[FRAME], row[ENTITY], row[ATTRIBUTE]))
        else:
            self._keeper.topics_read.add(("rewound", row[FRAME]))

    def all_touching(self, frame: Value, a: Value, t: Value, c: Value, *about: Any) -> Any:
        self._keeper.needs |= self._needs[a, t, c, CANON] | self._needs[a, t, c, frame]
        self._keeper.topics_read.add(("touching", *about))
        return self._source.all_touching(frame, a, t, c, *about)

    def all_merge_candidate(self) -> Any:
        source = self._source
        if source.story.may_merge and not self._keeper.is_stepped:
            self._keeper.needs |= FLEETING  # any edition may add to them
        self._keeper.topics_read.add(MERGES)
        return source.all_merge_candidate()

    def all_uses_op(self, a: Value, t: Value, c: Value, op: str, frame: str) -> bool:
        if self._source.all_uses_op(a, t, c, op, frame):
            return True
        self._keeper.needs |= self._needs[a, t, c, frame]
        return self._until_true(("op", op, frame), False)

    def all_uses_attribute(self, frame: str, name: Value) -> bool:
        holds = self._source.all_uses_attribute(frame, name)
        return self._until_true(("attribute", frame, name), holds)

    def all_written_frame(self, a: Value, t: Value, c: Value) -> Collection[str]:
        self._keeper.needs |= self._needs[a, t, c, MINDS]
        return self._list(FRAMES, self._source.all_written_frame(a, t, c))

    def all_frame_under(self, a: Value, t: Value, c: Value, outer: str) -> Collection[str]:
        self.all_written_frame(a, t, c)
        return self._source.all_frame_under(a, t, c, outer)
