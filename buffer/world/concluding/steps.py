"""What a concluding rule sees at one moment: the stored rows, and what was concluded before it."""

from __future__ import annotations

import contextlib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ...common.ids import CANON, MIND
from ...common.times import ALWAYS, NEVER, Time
from ...common.values import Value
from ...engine import core
from ...engine.compiler import Compiler
from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...errors import QueryError
from ...log.record import ATTRIBUTE, ENTITY, HEARD_FROM, Record
from .. import standard
from ..lookups import Shared
from ..perspective import OPEN, Axes, Confinement
from .layers import Layer
from .lookups import ConcludedLookups, Seqs
from .present import STATE, Standing, between
from .rows import FrameRows


class _Present(dict[tuple[Value, ...], Standing | None]):
    def __init__(self, step: Step) -> None:
        self.step = step

    def __missing__(self, axes: tuple[Value, ...]) -> Standing | None:
        is_present = type(axes[0]) is str and axes[1:] == self.step.axes[1:]
        found = self[axes] = self.step.caught_up(axes[0]) if is_present else None
        return found


class Step(ConcludedLookups):
    """The source of one layer's steps. Unless `keeps`, nothing is carried between them."""

    def __init__(
        self, shared: Shared, own: Layer, library: Compiler, *, keeps: bool = True
    ) -> None:
        super().__init__(shared, OPEN, own.story)
        self.own, self.library = own, library
        self.session = Session(self)
        self.session.lasting = self.index.settled
        self.axes = Axes()
        if keeps:
            self.standing = _Present(self)
        self._kept: dict[str, Standing] = {}
        self._unseen: dict[FrameRows, int] = {}  # the first seq of this moment's own conclusions
        self._entries: dict[str, Any] = {}
        self._merging = {name for (name,) in standard.table("merging")}

    @contextlib.contextmanager
    def at(self, time: Time, outer: Session) -> Iterator[None]:
        asserted, told, contexts = self.own.edition.limits
        self.axes = Axes(CANON, time, asserted, told, contexts=contexts)
        self.confinement = Confinement(None, time, asserted, told)
        session = self.session
        session.budget, session.deadline, session.rows = outer.budget, outer.deadline, 0
        try:
            session.check()
            yield
        finally:
            session.forget()
            self.forget()
            self.standing.clear()
            while self._unseen:
                for seq in self._unseen.popitem()[0].closed[time]:
                    self.story.records.set_end(seq, time)

    def call(self, frame: str, name: str, *args: Value) -> Collection[Any]:
        if name not in self._entries:
            predicate = self.library.predicates[LIBRARY + name]
            node = predicate.name, core.required(predicate.modes[0])
            places = [Axes._fields.index(axis) for axis in predicate.axes]
            self._entries[name] = self.library.function(node), places
        function, places = self._entries[name]
        axes = frame, *self.axes[1:]
        found: Collection[Any] = function(self.session, *[axes[n] for n in places], *args)
        return found

    def holds_all(self, frame: str, entity: Value, key: Value, values: Iterable[Value]) -> bool:
        """Whether `state` is known to give these already."""
        held = self.standing[frame, *self.axes[1:]].triples[STATE].by_key.get((entity, key), ())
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
        layer.advance(self.axes.as_of, self.session, inclusive=self._sees_this_moment(frame))
        return layer

    def frame_rows(self, a: Value, t: Value, c: Value, frame: str) -> FrameRows | None:
        rows, now = self.layer(a, t, c, frame).rows(frame), self.axes.as_of
        if rows and now in rows.started and not self._sees_this_moment(frame):
            self._unseen[rows] = next(iter(rows.started[now]), 0)
            for seq in rows.closed[now]:  # `at` closes them again
                self.story.records.set_end(seq, NEVER)
        return rows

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

    # What is carried between steps

    def caught_up(self, frame: str) -> Standing:
        now = self.axes.as_of
        standing = self._kept.get(frame)
        if standing is None:
            standing = self._kept[frame] = Standing(now)
        else:
            rows = self.frames[*self.own.edition.limits, frame]
            self._drop(frame, standing, rows, standing.until, now)
            standing.until = now
        return standing

    def rewind(self, since: Time) -> None:
        """Call it before the layers take back their rows."""
        if since == ALWAYS:  # declarations are timeless, and may change any answer
            self._kept.clear()
        for frame, standing in self._kept.items():
            if since <= standing.until:
                rows = self.own.edition.layer(frame).frames.get(frame)
                standing.pending += self._rows_between(frame, rows, since, standing.until)
                standing.is_merged |= self._merges_between(frame, since, standing.until)
                standing.until = since

    def _rows_between(
        self, frame: str, rows: FrameRows | None, start: Time, end: Time, seen: Time | None = None
    ) -> list[Record]:
        found: list[Record] = []
        if edges := self.story.agenda.frames.get(frame):
            for time in between(edges.times, start, end):
                found += edges.rows[time] if time != seen else ()
        for time in between(rows.times, start, end) if rows else ():
            assert rows is not None
            found += map(self.records.__getitem__, rows.changed(time))
        return found

    def _merges_between(self, frame: str, start: Time, end: Time) -> bool:
        """Who is who in canon holds in every frame."""
        layer = self.own.edition.layer(CANON)
        if not (self.index.ends_of(frozenset(self._merging)) or self.own.edition.may_merge):
            return False
        canon = self._rows_between(CANON, layer.frames.get(CANON), start, end)
        return any(row[ATTRIBUTE] in self._merging for row in canon)

    def _drop(
        self, frame: str, standing: Standing, rows: FrameRows | None, start: Time, end: Time
    ) -> None:
        changed = standing.pending + self._rows_between(frame, rows, start, end, seen=start)
        standing.pending = []
        sources = self.story.agenda.sources
        self.frames[*self.own.edition.limits, CANON]
        if (
            standing.is_merged
            or self._merges_between(frame, start, end)
            or any(
                row[ATTRIBUTE] in self._merging
                or (row[ATTRIBUTE] == "kind" and row[ENTITY] in sources)
                for row in changed
            )
        ):
            return standing.reset()
        merged = self.index.ends_of(frozenset(self._merging))
        may_merge = self.own.edition.may_merge
        return standing.drop(
            changed,
            lambda name: ("in",) if name == "in" else self.call(frame, "key_of", name),
            lambda id: self.call(frame, "rep", id) if may_merge or id in merged else (id,),
        )
