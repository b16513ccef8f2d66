"""Keeps a world's conclusions in step with its log."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING

from ...common.ids import CANON
from ...common.times import ALWAYS, NEVER, Time
from ...common.values import Value
from ...engine.queries import Queries
from ...engine.session import Session
from ...log.index import Index
from ...log.record import FRAME, OP, RETRACT, SEQ, TOLD_AT, VALID_FROM, Record
from ..agenda import Agenda, edges
from ..tracing import RowTopics
from .layers import MINDS, WHOLE, Edition, Layer, Limits, layer_name
from .readings import ANYTHING, Readings
from .rows import Records
from .snapshots import Snapshot

if TYPE_CHECKING:
    from .saves import Saves
    from .steps import Step


_FEW_STEPS = 3  # to take so many again is quicker than to find which must be
_MOST_DOUBTS = 16


class Story:
    """`rules` gives those in force within some limits, and `new_step` the means to run them."""

    def __init__(
        self,
        index: Index,
        agenda: Agenda,
        topics: RowTopics,
        rules: Callable[[Limits], Queries],
        new_step: Callable[[Layer], Step],
        saves: Saves,
    ) -> None:
        self.index, self.agenda, self.topics = index, agenda, topics
        self.bits: dict[str, int] = {}  # by which a kept answer names each layer that it needs
        self.rules, self.new_step, self.saves = rules, new_step, saves
        self.records = Records(index)
        self.editions: dict[tuple[Value, ...], Edition] = {}
        self.merged: set[Value] = set()  # at least the ids that a concluded merge names
        self.may_merge = False
        self.stepping = 0  # how many steps are under way, one within another
        self.readings = Readings(0, {}, {})
        self.doubts: list[Time] = []  # moments that may now conclude otherwise, in order
        self._head = index.head
        self._has_begun = False

    def begin(self, budget: Session) -> None:
        """Call it before any step."""
        if not self._has_begun:
            self._has_begun = True
            try:
                whole = self.edition(*WHOLE)
                self.readings = Readings(self.index.head, {}, {})
                if snapshot := self.saves.found(whole.rules):
                    self._resume(whole, snapshot)
            except BaseException:
                self.forget()
                raise
        self.agenda.catch_up()
        while self.doubts and not self.stepping:
            self._settle(self.edition(*WHOLE), self.doubts[0], budget)

    def _settle(self, whole: Edition, time: Time, budget: Session) -> None:
        layers = sorted(whole.layers.values(), key=lambda layer: layer.name != CANON)
        if all(layer.still_concludes(time, budget) for layer in layers):
            del self.doubts[0]
            return
        try:
            self._rewind(whole, time)
        except BaseException:
            self.forget()
            raise

    def read_outside(self) -> None:
        """A function that a step called has read the world, and there is no telling what."""
        for layer in self.edition(*WHOLE).layers.values() if self.stepping else ():
            if layer.step:
                layer.step.reading.topics.add(ANYTHING)

    def _take_back(self, whole: Edition, rows: list[Record]) -> None:
        """Rewind to the first step that read any of these new rows, and doubt their own moments."""
        times, doubts = self.agenda.times, set(self.doubts)
        since: Time = NEVER
        recent = times[-_FEW_STEPS] if len(times) > _FEW_STEPS else ALWAYS
        retracts = any(row[OP] == RETRACT for row in rows)
        seen: set[tuple[str, Time]] = set()
        for row in sorted(self.agenda.meant(rows), key=itemgetter(VALID_FROM)):
            if row[VALID_FROM] >= min(since, recent) or len(doubts) > _MOST_DOUBTS:
                since = min(since, row[VALID_FROM])
                break
            since = min(since, self.readings.first_reader(row, self.index.log))
            for edge in {(row[FRAME], time) for time in edges(row)} - seen:
                seen.add(edge)
                doubts.update(self.readings.edge_readers(*edge, is_taken_away=retracts))
        self.doubts = sorted(doubts)
        self._rewind(whole, min([since, *self.doubts[_MOST_DOUBTS:]]))

    def _resume(self, whole: Edition, snapshot: Snapshot) -> None:
        self.agenda.resume(snapshot.agenda)
        self.records.seqs = itertools.count(max(snapshot.seq, next(self.records.seqs)))
        self.merged.update(snapshot.merged)
        for name, layer in snapshot.layers.items():
            whole.layer(name).resume(layer)
        self.readings, self.doubts = snapshot.readings.copy(), list(snapshot.doubts)
        self._take_back(whole, self.agenda.rows_after(snapshot.agenda.head))

    @property
    def is_settled(self) -> bool:
        """Whether there is a snapshot to take."""
        return self._has_begun and not self.stepping and self._head == self.index.head

    def snapshot(self, *, packed: bool = False) -> Snapshot:
        self.agenda.catch_up()
        layers = self.edition(*WHOLE).layers
        copies = {name: layer.copy(packed=packed) for name, layer in layers.items()}
        rest = frozenset(self.merged), copies, self.readings.copy(), tuple(self.doubts)
        return Snapshot(self.agenda.copy(), next(self.records.seqs), *rest)

    def bit(self, frame: str) -> int:
        return self.bits.setdefault(layer_name(frame), 2 << len(self.bits))

    def forget(self) -> None:
        if self._has_begun:
            self.topics.clear()
        self._has_begun, self.doubts, self.readings = False, [], Readings(0, {}, {})
        self.editions.clear()
        self.records.clear()
        self.records.forget_stored()

    def follow(self, *, rules_changed: bool = False) -> None:
        """Take back what the newest rows may have changed. No read may be under way."""
        if self._head == self.index.head and not rules_changed:
            return None
        whole, seen, self._head = self.editions.get(WHOLE), self._head, self.index.head
        if whole is None or not self.agenda.head:
            return self.forget()
        try:
            new = self.agenda.rows_after(seen)
            if self.rules(WHOLE) is not whole.rules:
                return self.forget()
            for edition in set(self.editions.values()) - {whole}:
                self._rewind(edition, ALWAYS)
            self.editions = {WHOLE: whole}
            self._take_back(whole, new)
        except BaseException:
            self.forget()
            raise
        return None

    def find_merges(self, budget: Session) -> None:
        """A read asks who is who before it looks for any row."""
        whole = self.edition(*WHOLE)
        if whole.may_merge and not self.may_merge:
            self.topics.clear()
            self.may_merge = True
        for frame in (CANON, MINDS) if whole.may_merge else ():
            whole.layer(frame).advance(NEVER, budget)

    def _rewind(self, edition: Edition, since: Time) -> None:
        for layer in edition.layers.values():
            layer.rewind(since)
        if edition.limits == WHOLE:
            self.doubts = [time for time in self.doubts if time < since]

    def layer_of(self, row: Record) -> Layer:
        """The layer that concluded it."""
        layers = (edition.layer(row[FRAME]) for edition in self.editions.values())
        return next(
            layer
            for layer in layers
            if row[FRAME] in layer.frames
            and row[SEQ] in layer.frames[row[FRAME]].started.get(row[VALID_FROM], ())
        )

    def abandon(self, layer: Layer, time: Time) -> None:
        """A step was cut short. It is taken again by the next read."""
        layer.edition.topics.clear()
        layer.step = None
        layer.rewind(time)

    def edition(self, *given: Value) -> Edition:
        """Limits that let the same rows through share one."""
        found = self.editions.get(given)
        if found is None:
            limits = self._narrowest(Limits(*given))
            found = self.editions.get(limits) or self._new(limits)
            self.editions[given] = self.editions[limits] = found
        return found

    def first_missed(
        self, rows: list[Record], fuller: Edition, other: Edition, until: Time, budget: Session
    ) -> Time:
        """The first step up to `until` at which `other` may part from `fuller`, for want of these
        timeless rows. If there is none, it is some later time."""
        for frame in (CANON, MINDS):
            fuller.layer(frame).advance(until, budget, inclusive=True)
        first = min(self.readings.first_reader(row, self.index.log) for row in rows)
        frames = {row[FRAME] for row in rows}
        readers = (self.readings.edge_readers(f, ALWAYS, is_taken_away=True) for f in frames)
        for time in sorted(time for time in set[Time]().union(*readers) if time <= until):
            for name in list(fuller.layers) if time < first else ():
                ours, theirs = (e.layer(name).given_at(time, budget) for e in (fuller, other))
                if ours != theirs:
                    return time
        return first

    def _narrowest(self, limits: Limits) -> Limits:
        asserted, told, contexts = limits
        if told != NEVER:
            self.agenda.catch_up()
            place = bisect_right(self.agenda.told, told)
            places = [ALWAYS, *self.agenda.told[:-1], NEVER]
            told = places[place] if self.agenda.told else NEVER
        return Limits(NEVER if asserted >= self.index.head else asserted, told, contexts)

    def _new(self, limits: Limits) -> Edition:
        rules = self.rules(limits)
        if limits == WHOLE or limits.contexts or rules is not self.edition(*WHOLE).rules:
            return Edition(self, limits, rules, None, ALWAYS)
        asserted, told, _ = limits
        rows = self.agenda.rows_after(0 if told != NEVER else int(max(0, asserted)))
        beyond = (row for row in rows if row[SEQ] > asserted or row[TOLD_AT] > told)
        return Edition(
            self, limits, rules, self.edition(*WHOLE), self.agenda.first_affected(beyond)
        )
