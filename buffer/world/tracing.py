"""The topics that each look-up reads and each row touches. They tell which kept answers are stale.

A look-up that is not listed here makes its reader's answer fleeting, which is always safe.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import Any

from ..common.times import NEVER
from ..common.values import Value
from ..engine.keeping import FLEETING, Keeper, Topics
from ..log.cache import rare_fields
from ..log.record import (
    ASSERT,
    ATTRIBUTE,
    CAUSED_BY,
    DETAILS,
    ENTITY,
    FRAME,
    SEQ,
    SOURCE,
    VALID_TO,
    Record,
)
from .calendar_lookups import CalendarLookups
from .lookups import Lookups, merging
from .perspective import AXES
from .word_lookups import WordLookups

Lookup = Callable[..., Any]
LAST_TIME = 1e18  # the clock never passes it
MERGES, FRAMES = ("merges",), ("frames",)

# These change only with the world's settings, and then every answer is dropped.
CONSTANT = {
    *vars(CalendarLookups), *vars(WordLookups), *(f"asked_{axis}" for axis in AXES), "asked_nest",
    "blurred", "counted_words", "horizon", "id_in_words", "letters_apart", "likeness", "long_form",
    "plain_words", "row_id", "sounds_like", "tracking", "edition", "size_of", "folds_of",
}  # fmt: skip
# A kind of topic, and how many of the look-up's first arguments complete it.
TOPICS = {
    "stored": ("key", 3), "last_started": ("key", 3), "one_of_each": ("key", 3),
    "with_attribute": ("attribute", 2), "with_value": ("value", 3), "first_alike": ("frame", 1),
    "pointing": ("pointing", 2), "pointed_at": ("pointing", 2), "touching": ("touching", 2),
    "attribute_of": ("entity", 2), "not_asserting": ("ends", 2), "with_op": ("op", 2),
    "spelt_as": ("spelt", 1), "detailed": ("field", 1), "stored_block": ("key", 3),
    "entity_block": ("entity", 2), "pointing_block": ("pointing", 2), "one_per_value": ("key", 3),
    "widest_with_attribute": ("attribute", 2), "widest_with_value": ("value", 3),
}  # fmt: skip
# Lists of names, which a row touches only if it adds one.
LISTS = {"attribute_in": "attributes", "subject": "subjects", "subject_like": "subjects"}


class RowTopics(Topics):
    def __init__(self) -> None:
        super().__init__()
        self._listed: dict[Hashable, set[Value]] = {}  # the names that all its readers were given
        self._prefixes: set[str] = set()

    def clear(self) -> None:
        super().clear()
        self._listed.clear()

    def listed(self, topic: tuple[Any, ...], names: Iterable[Value]) -> None:
        if topic in self._listed:
            self._listed[topic].intersection_update(names)
        else:
            self._listed[topic] = set(names)
            self._prefixes.update(topic[2:])

    def added(self, rows: Iterable[Record]) -> None:
        if self.readers:
            self.touch(self.topics_of(rows))

    def removed(self, rows: Iterable[Record]) -> None:
        if self.readers:
            self.touch(self.topics_of(rows, is_removed=True))

    def topics_of(self, rows: Iterable[Record], *, is_removed: bool = False) -> set[Hashable]:
        found: set[Hashable] = set()
        for row in rows:
            _, op, entity, attribute, value, _, frame = row[: FRAME + 1]
            found.update((("key", frame, entity, attribute), ("attribute", frame, attribute)))
            found.update((("entity", frame, entity), ("frame", frame), ("spelt", attribute)))
            if op == ASSERT:
                found.update((("value", frame, attribute, value), ("pointing", frame, value)))
                found.update((("touching", attribute, entity), ("touching", attribute, value)))
            else:
                found.update((("ends", frame, entity), ("op", op, frame)))
            if op != ASSERT or is_removed or (row[SEQ] < 0 and row[VALID_TO] != NEVER):
                found.add(("stopped", frame, entity, attribute))
            if is_removed:
                found.add(("rewound", frame))
            if attribute in merging():
                found.add(MERGES)
            if row[DETAILS] or row[SOURCE] or row[CAUSED_BY]:
                found.update(("field", name) for name in rare_fields(row))
            for topic, name in self._names(row):
                # A list may be touched, and so forgotten, while one of its readers is running.
                is_read = topic in self._listed or topic in self.readers
                if is_read and (is_removed or name not in self._listed.get(topic, ())):
                    found.add(topic)
        for topic in found.intersection(self._listed):
            del self._listed[topic]
        return found

    def _names(self, row: Record) -> Iterator[tuple[Hashable, Value]]:
        frame, entity = row[FRAME], row[ENTITY]
        yield FRAMES, frame
        yield ("attributes", frame), row[ATTRIBUTE]
        yield ("subjects", frame), entity
        for prefix in self._prefixes:
            if entity.startswith(prefix):
                yield ("subjects", frame, prefix), entity


class TracedLookups:
    """Stands in for a session's look-ups while its answers are kept."""

    def __init__(self, source: Lookups, keeper: Keeper, topics: RowTopics) -> None:
        self._source, self._keeper, self._topics = source, keeper, topics
        self._stored = source.index.records
        self._retraction = source.index.retraction
        self.records = source.records

    def begin(self) -> None:
        """Nothing here is put off until it is read."""

    def catch_up(self, needs: int) -> None:
        """As `begin`."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._source, name)
        if callable(found):
            found = self._traced(name, found)
            setattr(self, name, found)
        return found

    def _traced(self, name: str, look_up: Lookup) -> Lookup:
        if name in CONSTANT:
            return look_up
        keeper = self._keeper
        if name in TOPICS:
            kind, length = TOPICS[name]

            def of_rows(*args: Value) -> Any:
                keeper.topics_read.add((kind, *args[:length]))
                return look_up(*args)

            return of_rows
        if name in LISTS:
            return lambda *args: self._list((LISTS[name], *args), look_up(*args))
        return self._fleeting(look_up)

    def _fleeting(self, look_up: Lookup) -> Lookup:
        keeper = self._keeper

        def fleeting(*args: Value) -> Any:
            keeper.needs |= FLEETING
            return look_up(*args)

        return fleeting

    def _list(self, topic: tuple[Any, ...], names: Collection[Any]) -> Collection[Any]:
        self._keeper.topics_read.add(topic)
        self._topics.listed(topic, names)
        return names

    def _until_true(self, topic: Hashable, holds: bool) -> bool:
        """Such a look-up only narrows a search, so a yes may stand for good."""
        if not holds:
            self._keeper.topics_read.add(topic)
        return holds

    def retraction(self, seq: int) -> Collection[int]:
        if seq < 0:
            return ()
        if row := self._stored.get(seq):
            self._keeper.topics_read.add(("stopped", row[FRAME], row[ENTITY], row[ATTRIBUTE]))
        else:
            self._keeper.needs |= FLEETING
        return self._retraction(seq)

    def merge_candidate(self) -> Any:
        self._keeper.topics_read.add(MERGES)
        return self._source.merge_candidate()

    def uses_op(self, op: str, frame: str) -> bool:
        return self._until_true(("op", op, frame), self._source.index.uses_op(op, frame))

    def uses_attribute(self, frame: str, name: Value) -> bool:
        holds = self._source.index.uses_attribute(frame, name)
        return self._until_true(("attribute", frame, name), holds)

    def written_frame(self) -> Collection[str]:
        return self._list(FRAMES, self._source.written_frame())

    def frame_under(self, outer: str) -> Collection[str]:
        self.written_frame()
        return self._source.frame_under(outer)

    def sourced(self) -> Any:
        return self.detailed("source")

    def with_cause(self) -> Any:
        return self.detailed("caused_by")
