"""Near misses: where, when or how a goal that fails would have held.

A confined read is searched within its own limits, so it learns only what it could have asked.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ...common.ids import CANON, is_id
from ...common.times import Time
from ...common.values import TRUE, Value
from ...engine import core
from ...engine.proofs.failures import Failures
from ...engine.proofs.leads import Leads
from ...engine.proofs.likeness import similar
from ...engine.proofs.models import NearMiss
from ...engine.proofs.walk import Atom
from ...engine.rulebook import LIBRARY
from ...errors import FunctionError, QueryError
from ...log.record import VALID_FROM
from .folding import SAID_IN_VAIN, UNCONFINED, WorldProver

_MOST_OF_A_KIND = 3
_MOST_FRAMES = 200
_MOST_TIMES = 40  # tried on each side of the read's own, nearest first
_FATES = {
    "retracted": "but it was retracted by {}",
    "ended": "but it was ended by {}",
    "superseded": "but it was superseded: {}",
    "outranked": "but it is outranked: {}",
    "disputed": "but it is disputed, and this holds: {}",
    "unresolved": "but {}",
}


class WorldLeads(Leads):
    prover: WorldProver
    facts = "the facts that this read can see"

    def may_be_slip(self, goal: Atom, value: Value | None = None) -> bool:
        """A standard goal has near misses of its own, which leave out only an unknown id."""
        return not goal.name.startswith(LIBRARY) or (isinstance(value, str) and is_id(value))

    def occurs(self, value: Value, goal: Atom) -> bool:
        """In any frame and at any time within the read's limits, and never beyond them."""
        prover, limits = self.prover, self.prover.view.confinement
        axes = prover.perspective(goal) | {"told_as_of": limits.told_as_of}
        frames = [limits.frame]
        if limits.frame is None:
            frames = [
                row[-1] for row in self.walker.matches(prover.standard("frame", [None], axes))
            ]
        if len(frames) > _MOST_FRAMES or any(str(value) in str(frame) for frame in frames):
            return True
        asked = (prover.standard("occurring", [value], axes | {"frame": each}) for each in frames)
        return super().occurs(value, goal) or not all(map(self.walker.fails, asked))


class WorldFailures(Failures):
    prover: WorldProver
    leads = WorldLeads
    remarks = dict.fromkeys((*_FATES, "other_context", "not_actual"), SAID_IN_VAIN)

    def near_misses(self, pattern: Atom, *, leaf: bool, asked: bool) -> Iterator[NearMiss]:
        pattern = self._represented(pattern)
        searches = ([self._fates] if leaf else []) + [self._frames, self._times, self._tellings]
        searches += [self._similar, self._rearranged, self._instead] if leaf else []
        for search in searches if leaf or asked else ():
            yield from islice(search(pattern), _MOST_OF_A_KIND)

    def _rows(self, pattern: Atom, most: int | None = 1) -> list[Atom]:
        """A search that meets those limits, or upsets a user's function, finds nothing."""
        self.walker.session.check()
        with suppress(QueryError, FunctionError):
            return [Atom(pattern.name, row) for row in islice(self.walker.matches(pattern), most)]
        return []

    def _miss(self, kind: str, lead: str, found: Atom) -> NearMiss:
        (proof,) = self.prover.finished([self.prover.proof(found)])
        note = f"  -- {proof.note}" if proof.kind == "standard" else ""
        return NearMiss.of(kind, f"{lead}: {proof.goal}{note}", proof.facts)

    def _shifted(self, pattern: Atom, **moved: Value) -> list[Atom]:
        """The pattern's first match in another perspective, where other ids may be merged."""
        if not moved.keys() <= set(self.walker.predicate(pattern.name).axes):
            return []
        return self._rows(self._represented(pattern, **moved))

    def _represented(self, pattern: Atom, **moved: Value) -> Atom:
        prover = self.prover
        axes, row = prover.perspective(pattern) | moved, list(prover.columns(pattern))
        for position, part in enumerate(row):
            if isinstance(part, str) and is_id(part) and pattern.name != f"{LIBRARY}fact":
                row[position] = self._rows(prover.standard("rep", [part, None], axes))[0].row[-1]
        return prover.atom(pattern.name, row, axes)

    def _column(self, name: str, pattern: Atom, *given: Value) -> list[Any]:
        asked = self.prover.standard(name, [*given, None], self.prover.perspective(pattern))
        return [found.row[-1] for found in self._rows(asked, None)]

    def _fates(self, pattern: Atom) -> Iterator[NearMiss]:
        view, wording = self.prover.view, self.prover.wording
        rows = {
            seq: (fate, by) for fate, seq, by in self.prover.companion("missed_", pattern, 3) or ()
        }
        for seq in sorted(rows, key=lambda seq: (view.records[seq][VALID_FROM], seq), reverse=True):
            fate, by = rows[seq]
            if not wording.may_cite(seq) or (fate in UNCONFINED and not view.confinement.is_open):
                continue
            facts = [view.fact(seq), *([view.fact(by)] if by and wording.may_cite(by) else [])]
            if fate == "other_context":
                why = f"but only in the contexts {', '.join(facts[0].details['contexts'])}"
            elif fate == "not_actual":
                why = f"but it is {facts[0].details['mode']}"
            elif not facts[1:]:
                why = "but that is over" if fate == "ended" else f"but it is {fate}"
            elif fate == "retracted":
                reason = facts[1].details.get("reason")
                why = _FATES[fate].format(facts[1].id) + (f" ({reason})" if reason else "")
            elif fate == "ended":
                why = _FATES[fate].format(f"{facts[1].id} at {wording.time(view.start_of(by))}")
            else:
                why = _FATES[fate].format(wording.row(by, subject=False))
            yield NearMiss.of(fate, f"{wording.row(seq, since='from')}, {why}", facts)

    def _frames(self, pattern: Atom) -> Iterator[NearMiss]:
        if self.prover.view.confinement.frame is None:
            frames = sorted(self._column("frame", pattern), key=lambda frame: frame != CANON)
            for frame in frames[:_MOST_FRAMES]:
                for found in self._shifted(pattern, frame=frame):
                    yield self._miss("other_frame", f"true in another frame, {frame}", found)

    def _times(self, pattern: Atom) -> Iterator[NearMiss]:
        now = self.prover.perspective(pattern)["as_of"]
        ids = [part for part in self.prover.columns(pattern) if isinstance(part, str)]
        own = {time for part in ids for time in self._column("change_time", pattern, part)}
        for lead, earlier in (("true earlier", True), ("true later", False)):
            for time in self._candidates(pattern, own, now, earlier=earlier):
                if found := self._shifted(pattern, as_of=time):
                    at = self.prover.wording.time(time)
                    yield self._miss("other_time", f"{lead}, at {at}", found[0])
                    break

    def _candidates(
        self, pattern: Atom, own: set[Time], now: Time, *, earlier: bool
    ) -> Iterator[Time]:
        def nearest(times: Iterable[Time]) -> list[Time]:
            side = (time for time in times if time != now and (time < now) == earlier)
            return sorted(side, reverse=earlier)

        name, columns = core.shown_name(pattern.name), self.prover.columns(pattern)
        if pattern.name == f"{LIBRARY}state" and None not in columns[:2]:
            asked = self.prover.standard(
                "during", [*columns, None, None], self.prover.perspective(pattern)
            )
            stretches = sorted(found.row[-2:] for found in self._rows(asked, None))
            changes = sorted(self._column("changed", pattern, *columns[:2]))
            yield from nearest(
                time
                for start, stop in stretches
                for time in changes[bisect_left(changes, start) : bisect_left(changes, stop)]
            )[:_MOST_TIMES]
        yield from nearest(own)[:_MOST_TIMES]
        if name != "state" or columns[0] is None:
            yield from nearest(set(self._column("moment", pattern)) - own)[:_MOST_TIMES]
        if earlier and own and min(own) <= now:
            yield min(own) - 1  # when only timeless rows held

    def _tellings(self, pattern: Atom) -> Iterator[NearMiss]:
        """Nothing is looked for beyond `asserted_as_of`, since a pinned read must never change."""
        confinement, axes = self.prover.view.confinement, self.prover.perspective(pattern)
        for kind, lead, axis, furthest in (
            ("told_later", "told later", "told_as_of", confinement.told_as_of),
            ("correlated", "true if each `aka` is taken as a merge", "correlated", TRUE),
        ):
            for found in (
                self._shifted(pattern, **{axis: furthest}) if axes[axis] != furthest else ()
            ):
                yield self._miss(kind, lead, self._earliest(found, axis, pattern))

    def _earliest(self, found: Atom, axis: str, pattern: Atom) -> Atom:
        """The same match, from the point at which its last row was told."""
        if axis != "correlated":
            (proof,) = self.prover.finished([self.prover.proof(found)])
            places = [fact.told_at for fact in proof.facts]
            if places := [place for place in places if place is not None]:
                return next(iter(self._shifted(pattern, **{axis: max(places)})), found)
        return found

    def _similar(self, pattern: Atom) -> Iterator[NearMiss]:
        columns = self.walker.predicate(pattern.name).columns
        with suppress(QueryError, FunctionError):
            for column, found in similar(self.walker, pattern):
                value = self.prover.columns(found)[column]
                what = "id" if isinstance(value, str) and is_id(value) else "value"
                what = "attribute" if columns[column : column + 1] == ("attribute",) else what
                yield self._miss(f"similar_{what}", f"under a similar {what}", found)

    def _rearranged(self, pattern: Atom) -> Iterator[NearMiss]:
        """A newcomer's slips: the wrong attribute, the wrong way round, or `state` for `inside`."""
        prover = self.prover
        axes, row = prover.perspective(pattern), prover.columns(pattern)
        if None in row or len(row) not in (2, 3):
            return
        for found in self._rows(prover.atom(pattern.name, row[::-1], axes)):
            yield self._miss("reversed", "true the other way round", found)
        if pattern.name != f"{LIBRARY}state":
            return
        for found in (
            self._rows(prover.standard("inside", row[::2], axes)) if row[1] == "in" else []
        ):
            yield self._miss("indirect", "true, but not directly", found)
        alike = [found for _, found in similar(self.walker, pattern)]
        for found in self._rows(prover.standard("state", [row[0], None, row[2]], axes)):
            if found not in alike and isinstance(row[2], str):
                yield self._miss("similar_attribute", "under another attribute", found)

    def _instead(self, pattern: Atom) -> Iterator[NearMiss]:
        if pattern.name in (f"{LIBRARY}state", f"{LIBRARY}inside"):
            axes, row = self.prover.perspective(pattern), self.prover.columns(pattern)
            key = [row[0], row[1] if len(row) == 3 else "in"]
            if None not in key and row[-1] is not None:
                for found in self._rows(self.prover.standard("state", [*key, None], axes), None):
                    yield self._miss("other_value", "what holds instead", found)
