"""What a concluding rule sees at one moment: the stored rows, and what was concluded before it."""

from __future__ import annotations

import contextlib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

from ...common.ids import CANON, MIND
from ...common.times import NEVER, Time
from ...common.values import Value
from ...engine import core
from ...engine.compiler import Compiler
from ...engine.keeping import FLEETING, Keeper
from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...errors import QueryError
from ...log.record import HEARD_FROM
from ..lookups import Shared
from ..perspective import OPEN, Axes, Confinement
from ..tracing import LAST_TIME
from .layers import WHOLE, Layer
from .lookups import ConcludedLookups, Seqs
from .readings import ANYTHING, Reading
from .rows import FrameRows
from .tracing import TracedConcluded


@cache
def _look_ups(library: Compiler) -> set[str]:
    sources = (predicate.external for predicate in library.predicates.values())
    provided = [source for source in sources if isinstance(source, core.Provided)]
    return {name for each in provided for name in (*each.methods.values(), each.throughout) if name}


class Step(ConcludedLookups):
    """The source of one layer's steps. Its kept answers follow them, so each costs what changed."""

    def __init__(self, shared: Shared, own: Layer, library: Compiler) -> None:
        super().__init__(shared, OPEN, own.story)
        self.own, self.library = own, library
        self.session = Session(self)
        self.axes, self.limits = Axes(), own.edition.limits
        self.reading = Reading()
        for name in _look_ups(library) if self.limits == WHOLE else ():
            setattr(self, name, self.reading.noting(name, getattr(self, name)))
        self.keeper = Keeper(self.session, own.edition.topics, LAST_TIME, is_stepped=True)
        self.keeper.source = TracedConcluded(self, self.keeper, own.edition.topics)
        self._unseen: dict[FrameRows, int] = {}  # the first seq of this moment's own conclusions
        self._entries: dict[str, Any] = {}

    @contextlib.contextmanager
    def at(self, time: Time, outer: Session) -> Iterator[None]:
        asserted, told, contexts = self.own.edition.limits
        self.axes = Axes(CANON, time, asserted, told, contexts=contexts)
        self.confinement = Confinement(None, time, asserted, told)
        session = self.session
        session.budget, session.deadline, session.rows = outer.budget, outer.deadline, 0
        try:
            session.check()
            self.keeper.move_clock(time)
            yield
        finally:
            session.forget()
            self.forget()
            while self._unseen:
                for seq in self._unseen.popitem()[0].closed[time]:
                    self.story.records.set_end(seq, time)

    def call(self, frame: str, name: str, *args: Value) -> Collection[Any]:
        if name not in self._entries:
            predicate = self.library.predicates[LIBRARY + name]
            node = predicate.name, tuple(range(len(predicate.axes) + len(args)))
            places = [Axes._fields.index(axis) for axis in predicate.axes]
            self._entries[name] = self.library.function(node), places
        function, places = self._entries[name]
        axes = frame, *self.axes[1:]
        found: Collection[Any] = function(self.session, *[axes[n] for n in places], *args)
        return found

    def holds_all(self, frame: str, entity: Value, key: Value, values: Iterable[Value]) -> bool:
        """Whether `state` gives these already."""
        held = self.call(frame, "held_now", entity, key)
        return all(value in held for value in values)

    def may_have_heard(self, frame: str, entity: Value) -> bool:
        """Whether the frame may hold something about the entity on a teller's word."""
        rows = self.frames[*self.own.edition.limits, frame]
        heard_of = rows.heard_of if rows else ()
        if heard_of and (entity in heard_of or entity in self.all_merge_candidate()):
            return True
        return bool(self.index.detailed(HEARD_FROM))

    # Look-ups

    def _sees_this_moment(self, frame: str) -> bool:
        return frame == CANON and self.own.name != CANON

    def layer(self, asserted: Value, told: Value, contexts: Value, frame: str) -> Layer:
        layer = self.story.edition(asserted, told, contexts).layer(frame)
        if layer.edition is not self.own.edition:  # whose steps note nothing
            self.reading.topics.add(ANYTHING)
        layer.advance(self.axes.as_of, self.session, inclusive=self._sees_this_moment(frame))
        return layer

    def frame_rows(self, a: Value, t: Value, c: Value, frame: str) -> FrameRows | None:
        rows, now = self.layer(a, t, c, frame).rows(frame), self.axes.as_of
        if rows and now in rows.started and not self._sees_this_moment(frame):
            self._unseen[rows] = next(iter(rows.started[now]), 0)
            for seq in rows.closed[now]:  # `at` closes them again
                self.story.records.set_end(seq, NEVER)
        return rows

    def need(self, a: Value, t: Value, c: Value, frame: str) -> int:
        hides_rows = self.frames[a, t, c, frame] in self._unseen
        return super().need(a, t, c, frame) | (FLEETING if hides_rows else 0)

    def seen(self, rows: FrameRows, seqs: Seqs) -> Seqs:
        first = self._unseen.get(rows)
        return seqs[: bisect_left(seqs, first)] if first else seqs

    def changed(self, rows: FrameRows, time: Value) -> Seqs:
        return () if time == self.axes.as_of and rows in self._unseen else list(rows.changed(time))

    def asked(self, axis: str, given: Value) -> Collection[Value]:
        try:
            return super().asked(axis, given)
        except QueryError:
            raise QueryError(
                f"A concluding rule looked ahead, with `{axis}`. It sees only the story so far, so "
                "have it conclude at that later point instead."
            ) from None

    def asked_nest(self) -> Collection[tuple[str, int, str]]:
        frame = self.own.name
        minds = frame.split("/") if frame.startswith(MIND) else ()
        return [(frame, depth, mind.removeprefix(MIND)) for depth, mind in enumerate(minds, 1)]
