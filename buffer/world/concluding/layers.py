"""Steps through the story, and turns what the rules conclude at each moment into rows.

Canon is one layer, all other plain frames are another, and each nested frame is one. A layer is
stepped only as far as a read needs. A step reads only what came before, so there is no cycle.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...common.ids import CANON, attribute_name, frame_name, is_id
from ...common.times import ALWAYS, NEVER, Time
from ...common.values import FALSE, Compound, Value, row_key, spell, to_python
from ...engine.queries import Queries, call
from ...engine.session import Session, collector_paused
from ...errors import BadArgument, FunctionError, QueryError
from ...log.record import ASSERT, END, ENTITY, FRAME, OP, SEQ, TOLD_AT, stored_value
from .. import heads, standard
from ..tracing import FRAMES, RowTopics
from .packing import concluded_row, teller_of
from .rows import FrameRows, Unopened
from .snapshots import LayerCopy

if TYPE_CHECKING:
    from .steps import Step
    from .story import Story

MINDS = ""  # the name of the layer of plain frames other than canon
Changes = tuple[list[Any], set[int]]


class Limits(NamedTuple):
    """What conclusions depend on, beside the log."""

    asserted_as_of: int
    told_as_of: Time
    contexts: Value


WHOLE = Limits(NEVER, NEVER, "")


def layer_name(frame: str) -> str:
    return frame if frame == CANON or "/" in frame else MINDS


class Edition:
    """All that is concluded within some limits. Until `parting`, it agrees with `whole`."""

    def __init__(
        self, story: Story, limits: Limits, rules: Queries, whole: Edition | None, parting: Time
    ) -> None:
        self.story, self.limits, self.rules = story, limits, rules
        self.whole, self.parting = whole, parting
        self.layers: dict[str, Layer] = {}
        # Only the whole edition outlasts a write, so only its readers need hear of one.
        self.topics = story.topics if limits == WHOLE else RowTopics()
        self.may_merge = heads.may_merge(rules.compiler.predicates)

    def layer(self, frame: str) -> Layer:
        name = layer_name(frame)
        if name not in self.layers:
            self.layers[name] = Layer(self, name)
        return self.layers[name]


class Layer:
    def __init__(self, edition: Edition, name: str) -> None:
        self.edition, self.name, self.story = edition, name, edition.story
        own = {CANON: heads.IN_CANON, MINDS: heads.IN_MINDS}.get(name, heads.IN_NESTED)
        self.predicates = [p for p in (own, heads.IN_ANY) if p in edition.rules.compiler.predicates]
        self.frames: dict[str, FrameRows] = {}
        self.unopened: dict[str, Unopened] = {}
        self.nested: dict[str, Time] = {}  # frames that rules name, and when they first do
        self.next: Time = ALWAYS  # every earlier moment has been stepped
        self.step: Step | None = None
        self._inherited: Layer | None = None

    def copy(self, *, packed: bool) -> LayerCopy:
        frames = {
            frame: rows.packed() if packed else rows.lent()
            for frame, rows in self.frames.items()
            if rows.times
        }
        return LayerCopy(self.next, dict(self.nested), frames | self.unopened)

    def resume(self, copy: LayerCopy) -> None:
        self.next, self.nested, self.unopened = copy.next, dict(copy.nested), dict(copy.frames)

    def rows(self, frame: str) -> FrameRows | None:
        if frame in self.unopened:
            with collector_paused():
                self.frames[frame] = self.unopened[frame].opened(frame, self.story.records)
            del self.unopened[frame]
        if frame not in self.frames and self._inherited:
            theirs = self._inherited.rows(frame)
            if theirs is not None:
                ours = FrameRows(self.story.records)
                ours.copy(theirs, self.edition.parting)
                self.frames[frame] = ours
        return self.frames.get(frame)

    def names(self, before: Time = NEVER) -> set[str]:
        """The frames that a rule has concluded in, or has named, before this time."""
        firsts = {frame: rows.times[0] for frame, rows in self.frames.items() if rows.times}
        firsts |= {frame: rows.first for frame, rows in self.unopened.items()}
        own = {frame for frame, time in (self.nested | firsts).items() if time < before}
        return own | (self._inherited.names(self.edition.parting) if self._inherited else set())

    def advance(self, until: Time, budget: Session, *, inclusive: bool = False) -> None:
        """Step through each moment before `until`."""
        if not self.predicates:
            return
        self.story.begin(budget)
        if self.next > until or (self.next == until and not inclusive):
            return
        edition, times = self.edition, self.story.agenda.times
        if edition.whole and self.next < edition.parting:
            self._inherited = edition.whole.layer(self.name)
            self._inherited.advance(edition.parting, budget)
            self.next = edition.parting
        place = bisect_left(times, self.next)
        while place < len(times) and (
            times[place] < until or (inclusive and times[place] == until)
        ):
            self.next = times[place]
            with collector_paused():
                self._take(self.next, budget)
            place += 1
            if edition.limits == WHOLE:
                self.story.saves.count_step(self.name)
        self.next = times[place] if place < len(times) else NEVER
        self.story.saves.save_if_due()

    def rewind(self, since: Time) -> None:
        self.next = min(self.next, since)
        topics, records = self.edition.topics, self.story.records
        firsts = (*self.nested.values(), *(rows.first for rows in self.unopened.values()))
        if any(time >= since for time in firsts):
            topics.touch([FRAMES])
            self.nested = {name: time for name, time in self.nested.items() if time < since}
        self.unopened = {
            frame: rows._replace(before=since) if since < rows.before else rows
            for frame, rows in self.unopened.items()
            if rows.first < since
        }
        for rows in self.frames.values():
            if rows.times and rows.times[-1] >= since:
                times = rows.times[bisect_left(rows.times, since) :]
                topics.removed(records[seq] for time in times for seq in rows.changed(time))
                rows.rewind(since)

    def _take(self, time: Time, budget: Session) -> None:
        asserted, told, _ = self.edition.limits
        edges = self.story.agenda.rows_at(time)
        if not any(row[SEQ] <= asserted and row[TOLD_AT] <= told for row in edges):
            return
        step = self.step = self.step or self.story.new_step(self)
        try:
            for frame, (new, closed) in self._concluded(step, time, budget).items():
                if new or closed:
                    self._write(frame, time, new, closed)
                elif self._is_only_named(frame) and frame not in self.nested:
                    self.edition.topics.touch([FRAMES])
                    self.nested[frame] = time
            if time == ALWAYS:  # what it read is not noted, so no later step may rest on that
                step.keeper.clear()
        except BaseException:
            self.story.abandon(self, time)
            raise

    def _concluded(self, step: Step, time: Time, budget: Session) -> dict[str, Changes]:
        story = self.story
        frames = story.agenda.frames_at[time]
        try:
            story.stepping += 1
            with step.at(time, budget):
                is_moment = any(step.call(frame, "is_moment") for frame in frames)
                answers = self._answers(step) if is_moment else {}
                changes = {frame: _changes(step, frame, answers[frame]) for frame in answers}
        finally:
            story.stepping -= 1
        story.readings.add(time, step.reading)
        return changes

    def still_concludes(self, time: Time, budget: Session) -> bool:
        """Whether a moment that it has passed gives the rows that it has."""
        if not self.predicates or self.next <= time:
            return True
        step = self.story.new_step(self)
        try:
            changes = self._concluded(step, time, budget)
        except (QueryError, FunctionError):  # they are for a read that needs this layer
            return False
        finally:
            step.keeper.clear()
        named = {f for f in changes if self._is_only_named(f) and self.nested.get(f, time) >= time}
        begun = (frame for frame, rows in self.unopened.items() if rows.first <= time)
        return named == {frame for frame, first in self.nested.items() if first == time} and all(
            self._written(frame, time) == changes.get(frame, ([], set()))
            for frame in {*changes, *self.frames, *begun}
        )

    def given_at(self, time: Time, budget: Session) -> dict[str, Changes]:
        """What one moment concludes, by frame."""
        self.advance(time, budget, inclusive=True)
        found = {frame: self._written(frame, time) for frame in self.names()}
        return {frame: changes for frame, changes in found.items() if any(changes)}

    def _written(self, frame: str, time: Time) -> Changes:
        rows = self.rows(frame)
        if rows is None or time not in rows.started:
            return [], set()
        new = (rows.own[seq] for seq in rows.started[time])
        return [(*row[OP:FRAME], teller_of(row)) for row in new], set(rows.closed[time])

    def _is_only_named(self, frame: str) -> bool:
        """A nested frame has a layer of its own."""
        return self.name == MINDS and "/" in frame

    def _answers(self, step: Step) -> dict[str, list[tuple[Value, ...]]]:
        """By frame: what to do, on whose word, with which entity, attribute and value."""
        found: dict[str, list[tuple[Value, ...]]] = defaultdict(list)
        compiler = self.edition.rules.compiler
        for name in self.predicates:
            leading = [getattr(step.axes, axis) for axis in compiler.predicates[name].axes]
            if self.name != MINDS:
                node = name, tuple(range(len(leading) + 1))
                found[self.name] += call(compiler, node, step.session, *leading, self.name)
                continue
            for row in call(compiler, (name, tuple(range(len(leading)))), step.session, *leading):
                found[row[0]].append(row[1:])
        return found if self.name != MINDS else self._plain_frames(found)

    def _plain_frames(self, found: dict[Any, list[Any]]) -> dict[str, list[Any]]:
        plain: dict[str, list[Any]] = defaultdict(list)
        for given, answers in found.items():
            try:
                frame = frame_name(given)
            except BadArgument:  # as in a comparison, a value of the wrong kind matches nothing
                continue
            if "/" in frame:
                plain[frame] = []
            elif frame != CANON:
                plain[frame] += answers
        return plain

    def _write(self, frame: str, time: Time, new: Iterable[Any], closed: Iterable[int]) -> None:
        rows = self.rows(frame) or self.frames.setdefault(frame, FrameRows(self.story.records))
        recorded_at = float(time) if self.step and self.step.is_tracking and time > 0 else 0.0
        for seq in closed:
            rows.close(seq, time)
        for op, entity, attribute, value, kind, teller in new:
            exact = "" if type(value) in (str, int) else stored_value(to_python(value))[1]
            if self.edition.may_merge and (attribute,) in standard.table("merging"):
                self.story.merged.update((entity, value))
            said = next(self.story.records.seqs), op, entity, attribute, value, kind
            rows.add(concluded_row(*said, recorded_at, exact, teller, frame, time))
        self.edition.topics.added(map(self.story.records.__getitem__, rows.changed(time)))


def _changes(step: Step, frame: str, answers: Collection[Any]) -> Changes:
    """The rows to add, and the concluded rows to close. rules/concluding.dl decides both."""
    wanted: dict[tuple[Value, Value], dict[Value, str]] = defaultdict(dict)
    ended = []
    for action, teller, entity, attribute, value in answers:
        if action == heads.HOLDS:
            tellers = wanted[entity, attribute]
            name = teller if type(teller) is str else spell(teller)
            tellers[value] = min(name, tellers.get(value, name))  # "", for first hand, comes first
        else:
            ended.append((action == heads.ENDS_ALL, entity, attribute, value))
    new, closed = set[tuple[Value, ...]](), set[int]()
    for (entity, attribute), tellers in wanted.items():
        is_held = step.holds_all(frame, entity, attribute, tellers)
        has_heard = step.may_have_heard(frame, entity)
        if (is_held and not has_heard) or not _is_key(entity, attribute):
            continue
        about = entity, attribute_name(attribute), Compound(tuple(tellers))
        found = [] if is_held else list(step.call(frame, "news", *about))
        if has_heard:
            seen = Compound(tuple(value for value in tellers if not tellers[value]))
            found += step.call(frame, "confirmed", *about[:2], seen)
            closed.update(step.call(frame, "replaced_hearsay", *about, seen))
        for key, value, only_id in found:
            is_entity = type(value) is str and is_id(value)
            if is_entity or only_id is FALSE:
                kind = "entity" if is_entity else "literal"
                new.add((ASSERT, entity, key, value, kind, tellers[value]))
    for is_whole, entity, attribute, value in ended:
        only = Compound(() if is_whole else (value,))
        kept = Compound(tuple(wanted.get((entity, attribute), ())))
        for seq, key, named in step.call(frame, "dropped", entity, attribute, only, kept):
            if seq < 0:
                closed.add(seq)
            else:
                row = step.records[seq]
                part = (named.parts[0], "literal") if named.parts else ("", "")
                new.add((END, row[ENTITY], key, *part, ""))
    try:
        return sorted(new), closed
    except TypeError:
        return sorted(new, key=row_key), closed


def _is_key(entity: Value, attribute: Value) -> bool:
    try:
        return heads.is_subject(entity) and bool(attribute_name(attribute))
    except BadArgument:
        return False
