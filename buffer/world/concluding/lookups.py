"""The log's look-ups, with concluded rows beside the stored ones.

Each that conclusions can answer is first given the limits that they depend on.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Sequence
from typing import Any, NamedTuple

from ...common.ids import CANON, MIND, is_id
from ...common.times import NEVER
from ...common.values import Compound, Value
from ...engine.keeping import FLEETING
from ...engine.session import Session
from ...log.blocks import full_blocks, with_rest
from ...log.record import ATTRIBUTE, END, ENTITY, VALID_FROM, VALUE
from .. import standard
from ..agenda import last_before
from ..lookups import Lookups, Shared
from ..perspective import Confinement
from .layers import MINDS, WHOLE, Layer
from .rows import FrameRows
from .story import Story

Seqs = Sequence[int]
_NONE: Seqs = ()


def _joined(stored: Seqs, concluded: Seqs) -> Seqs:
    return [*stored, *concluded] if stored and concluded else stored or concluded


def _blocks(lists: list[Seqs]) -> list[Compound]:
    parts = [full_blocks(seqs, {}) for seqs in lists if seqs]
    rest = [seq for _, left in parts for seq in left]
    return with_rest([block for full, _ in parts for block in full], rest)


class _Frames(dict[tuple[Value, ...], FrameRows | None]):
    """By limits and frame. What is not there yet is worked out."""

    def __init__(self, source: ConcludedLookups) -> None:
        self.source = source

    def __missing__(self, key: tuple[Value, ...]) -> FrameRows | None:
        found = self[key] = self.source.frame_rows(*key) if type(key[-1]) is str else None
        return found


class _Needs(dict[tuple[Value, ...], int]):
    def __init__(self, source: ConcludedLookups) -> None:
        self.source = source

    def __missing__(self, key: tuple[Value, ...]) -> int:
        found = self[key] = self.source.need(*key) if type(key[-1]) is str else 0
        return found


class Either(NamedTuple):
    one: Container[Value]
    other: Container[Value]

    def __contains__(self, value: object) -> bool:
        return value in self.one or value in self.other


class ConcludedLookups(Lookups):
    """standard.py says which look-ups an `all_` method stands in for."""

    limits = WHOLE  # kept answers follow the edition of these

    def __init__(self, shared: Shared, confinement: Confinement, story: Story) -> None:
        super().__init__(shared, confinement)
        self.story, self.records, self.shown = story, story.records, confinement.concluded
        self.session = Session()  # whose budget the steps share
        self.frames, self.needs = _Frames(self), _Needs(self)
        self._merged: Container[Value] | None = None
        built_in = standard.table("built_in")
        self._elsewhere = {name for name, kind in built_in if kind == "containment"} - {"in"}

    def forget(self) -> None:
        super().forget()
        self.frames.clear()
        self.needs.clear()
        self._merged = None

    def layer(self, asserted: Value, told: Value, contexts: Value, frame: str) -> Layer:
        layer = self.story.edition(asserted, told, contexts).layer(frame)
        layer.advance(NEVER, self.session)
        return layer

    def frame_rows(self, a: Value, t: Value, c: Value, frame: str) -> FrameRows | None:
        if not self.shown:
            return None
        self.story.follow()
        return self.layer(a, t, c, frame).rows(frame)

    def need(self, a: Value, t: Value, c: Value, frame: str) -> int:
        """What an answer that reads this frame needs, to be kept."""
        if not self.shown:
            return 0
        return self.story.bit(frame) if (a, t, c) == self.limits else FLEETING

    def seen(self, rows: FrameRows, seqs: Seqs) -> Seqs:
        return seqs

    def all_stored(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value
    ) -> Seqs:
        return _joined(
            self.index.stored(frame, entity, name), self._key(a, t, c, frame, entity, name)
        )

    def _key(self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value) -> Seqs:
        rows = self.frames[a, t, c, frame]
        if rows is None or entity not in rows.keys or name not in rows.keys[entity]:
            return _NONE
        return self.seen(rows, rows.keys[entity][name])

    def all_last_started(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value, time: Value
    ) -> Seqs:
        seqs = self._key(a, t, c, frame, entity, name)
        if len(seqs) > 2:
            end = bisect_right(seqs, time, key=self._start)
            seqs = seqs[
                bisect_left(seqs, self._start(seqs[end - 1]), hi=end, key=self._start) : end + 1
            ]
        return _joined(self.index.last_started(frame, entity, name, time), seqs)

    def _start(self, seq: int) -> Any:
        return self.records[seq][VALID_FROM]

    def all_with_attribute(self, a: Value, t: Value, c: Value, frame: str, name: Value) -> Seqs:
        rows = self.frames[a, t, c, frame]
        concluded = self.seen(rows, rows.columns.get(name, _NONE)) if rows else _NONE
        return _joined(self.index.with_attribute(frame, name), concluded)

    def all_first_alike(self, a: Value, t: Value, c: Value, frame: str) -> Seqs:
        rows = self.frames[a, t, c, frame]
        concluded = (
            [seq for seqs in rows.columns.values() for seq in self.seen(rows, seqs)] if rows else []
        )
        return _joined(self.index.first_alike(frame), concluded)

    def _valued(self, rows: FrameRows | None, value: Value, name: Value = None) -> Seqs:
        seqs = self.seen(rows, rows.values.get(value, _NONE)) if rows else _NONE
        return [seq for seq in seqs if self.records[seq][ATTRIBUTE] == name] if name else seqs

    def all_with_value(
        self, a: Value, t: Value, c: Value, frame: str, name: Value, value: Value
    ) -> Seqs:
        concluded = self._valued(self.frames[a, t, c, frame], value, name)
        return _joined(self.index.with_value(frame, name, value), concluded)

    def all_pointing(self, a: Value, t: Value, c: Value, frame: str, value: Value) -> Seqs:
        rows = self.frames[a, t, c, frame] if type(value) is str and ":" in value else None
        return _joined(self.index.pointing(frame, value), self._valued(rows, value))

    def all_stored_block(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value
    ) -> list[Compound]:
        concluded = _blocks([self._key(a, t, c, frame, entity, name)])
        return self.histories.stored_block(frame, entity, name) + concluded

    def all_entity_block(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value
    ) -> list[Compound]:
        rows = self.frames[a, t, c, frame]
        keys = (
            [self.seen(rows, seqs) for seqs in rows.keys.get(entity, {}).values()] if rows else []
        )
        return self.histories.entity_block(frame, entity) + _blocks(keys)

    def all_pointing_block(
        self, a: Value, t: Value, c: Value, frame: str, value: Value
    ) -> list[Compound]:
        rows = self.frames[a, t, c, frame] if type(value) is str and ":" in value else None
        return self.histories.pointing_block(frame, value) + _blocks([self._valued(rows, value)])

    def _firsts(self, seqs: Seqs, field: int) -> Seqs:
        records = self.records
        return list({records[seq][field]: seq for seq in reversed(seqs)}.values())

    def all_widest_with_attribute(
        self, a: Value, t: Value, c: Value, frame: str, name: Value
    ) -> Seqs:
        rows = self.frames[a, t, c, frame]
        concluded = self.seen(rows, rows.columns.get(name, _NONE)) if rows else _NONE
        stored = self.histories.widest_with_attribute(frame, name)
        return _joined(stored, self._firsts(concluded, ENTITY))

    def all_widest_with_value(
        self, a: Value, t: Value, c: Value, frame: str, name: Value, value: Value
    ) -> Seqs:
        concluded = self._firsts(self._valued(self.frames[a, t, c, frame], value, name), ENTITY)
        return _joined(self.histories.widest_with_value(frame, name, value), concluded)

    def all_one_per_value(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value
    ) -> Seqs:
        concluded = self._firsts(self._key(a, t, c, frame, entity, name), VALUE)
        return _joined(self.histories.one_per_value(frame, entity, name), concluded)

    def all_pointed_at(self, a: Value, t: Value, c: Value, frame: str, value: Value) -> bool:
        return bool(self._valued(self.frames[a, t, c, frame], value)) or self.index.pointed_at(
            frame, value
        )

    def all_touching(
        self, frame: Value, a: Value, t: Value, c: Value, name: str, end: Value
    ) -> Seqs:
        """Of concluded rows, only those that the read's frame can rest on: its own and canon's."""
        found = self.index.touching(name, end)
        for each in (CANON,) if frame == CANON else (CANON, frame):
            rows = self.frames[a, t, c, each]
            if rows and rows.columns.get(name):
                own = {*self._key(a, t, c, each, end, name), *self._valued(rows, end, name)}
                found = _joined(found, sorted(own))
        return found

    def all_merge_candidate(self) -> Container[Value]:
        if self._merged is None:
            stored, concluded = self.merge_candidate(), self.story.merged
            self._merged = Either(stored, concluded) if self.story.may_merge else stored
        return self._merged

    def all_one_of_each(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value, name: Value
    ) -> Seqs:
        concluded = self._key(a, t, c, frame, entity, name)[:1]  # none of them is unusual
        return _joined(self.index.one_of_each(frame, entity, name), concluded)

    def all_not_asserting(self, a: Value, t: Value, c: Value, frame: str, entity: Value) -> Seqs:
        rows = self.frames[a, t, c, frame]
        concluded = self.seen(rows, rows.ends.get(entity, _NONE)) if rows else _NONE
        return _joined(self.index.not_asserting(frame, entity), concluded)

    def all_uses_op(self, a: Value, t: Value, c: Value, op: str, frame: str) -> bool:
        rows = self.frames[a, t, c, frame] if op == END else None
        return bool(rows and rows.ends) or self.index.uses_op(op, frame)

    def all_uses_attribute(self, frame: str, name: Value) -> bool:
        """Any may be concluded, but containment only as `in`."""
        return (self.shown and name not in self._elsewhere) or self.index.uses_attribute(
            frame, name
        )

    def all_attribute_of(
        self, a: Value, t: Value, c: Value, frame: str, entity: Value
    ) -> Collection[str]:
        rows, stored = self.frames[a, t, c, frame], self.index.attribute_of(frame, entity)
        return {*stored, *rows.keys[entity]} if rows and entity in rows.keys else stored

    def all_attribute_in(self, a: Value, t: Value, c: Value, frame: str) -> Collection[str]:
        rows = self.frames[a, t, c, frame]
        return {*self.index.attribute_in(frame), *(rows.columns if rows else ())}

    def all_subject(self, a: Value, t: Value, c: Value, frame: str) -> Collection[str]:
        rows = self.frames[a, t, c, frame]
        return {*self.index.subject(frame), *(rows.keys if rows else ())}

    def all_subject_like(
        self, a: Value, t: Value, c: Value, frame: str, prefix: str
    ) -> Collection[str]:
        rows = self.frames[a, t, c, frame]
        concluded = (entity for entity in (rows.keys if rows else ()) if entity.startswith(prefix))
        return {*self.index.subject_like(frame, prefix), *concluded}

    def all_subject_since(
        self, a: Value, t: Value, c: Value, frame: str, prefix: str, time: Value
    ) -> Collection[str]:
        found = set(self.index.subject_since(frame, prefix, time))
        if rows := self.frames[a, t, c, frame]:
            seqs = (
                s
                for when in rows.times[bisect_left(rows.times, time) :]
                for s in rows.started[when]
            )
            found.update(e for seq in seqs if (e := self.records[seq][ENTITY]).startswith(prefix))
        return found

    def all_edge_at(self, a: Value, t: Value, c: Value, frame: str, time: Value) -> Seqs:
        rows = self.frames[a, t, c, frame]
        concluded = self.changed(rows, time) if rows else _NONE
        return _joined(self.agenda.edge_at(frame, time), concluded)

    all_some_edge_at = all_edge_at

    def changed(self, rows: FrameRows, time: Value) -> Seqs:
        return list(rows.changed(time))

    def all_edge_before(
        self, a: Value, t: Value, c: Value, frame: str, time: Value
    ) -> Collection[Value]:
        rows = self.frames[a, t, c, frame]
        return sorted(
            [*self.agenda.edge_before(frame, time), *last_before(rows.times if rows else [], time)]
        )[-1:]

    def all_written_frame(self, a: Value, t: Value, c: Value) -> Collection[str]:
        frames = set(self.written_frame())
        if self.shown:
            self.frames[a, t, c, MINDS]
            frames |= self.layer(a, t, c, MINDS).names()
        return frames

    def all_frame_under(self, a: Value, t: Value, c: Value, outer: str) -> Collection[str]:
        """Any mind may be modelled inside another."""
        frames = self.all_written_frame(a, t, c)
        plain = (frame for frame in frames if frame.startswith(MIND) and "/" not in frame)
        return {*(f for f in frames if f.startswith(outer)), *(outer + frame for frame in plain)}

    def all_mind_spelt_as(
        self, a: Value, t: Value, c: Value, entity: str, words: str
    ) -> Collection[str]:
        """Any id may have a concluded mind. To list those that do would work them all out."""
        if self.confinement.frame is not None:
            return ()
        named = [MIND + id for id in (entity, *self.id_spelt_as(words)) if is_id(id)]
        return {*self.mind_spelt_as(entity, words), *named}

    def all_row_named(
        self, frame: Value, a: Value, t: Value, c: Value, name: Value
    ) -> Collection[int]:
        if type(name) is not str or not name.startswith("c:"):
            return self.row_named(name)
        rows = self.frames[a, t, c, frame]
        seq = rows.named(name) if rows else None
        return self.seen(rows, [seq]) if rows and seq else _NONE
