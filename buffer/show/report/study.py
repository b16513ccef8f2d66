"""The pinned view of a world, and the look-ups, that the report's sections share."""

from __future__ import annotations

import re
import string
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

from ...common.ids import CANON, frame_name, is_id
from ...common.results import show
from ...common.stays import Stay
from ...common.times import ALWAYS, NEVER, Time, is_real
from ...common.values import Compound
from ...text import clipped, printable
from ...verbs.continuity import check
from ...verbs.findings import Findings
from ...verbs.reads.history import read_histories
from ...verbs.reads.knowledge import Gap, gap_of, gap_order
from ...verbs.reads.space import Location, read_location
from ...verbs.rules import run_query
from ...verbs.why.clock import StoryClock
from ...verbs.why.wording import CONDITIONS, Wording
from ...world.access import Writable, limited, reading, view_of
from ...world.perspective import one_name_each
from ...world.reasoner import View
from .labels import words

T = TypeVar("T")
HUES = 10  # as many as page.css defines
_LONGEST_TEXT = 200
_COUNTED = re.compile(r"event:(.*_)?\d+")  # an id that a reader of files made up


class Study:
    def __init__(self, world: Writable, perspective: Mapping[str, Any]) -> None:
        self.world, perspective = limited(world, perspective), one_name_each(perspective)
        self.whole_world = world  # for the instruments, which read its watches and limit themselves
        axes = view_of(self.world, perspective).axes
        self.asked = {name: value for name, value in perspective.items() if value is not None}
        self.frame = frame_name(axes.frame)
        self.head = min(axes.asserted_as_of, world.head)
        if "asserted_as_of" in self.asked:
            self.asked["asserted_as_of"] = self.head
        # Both clocks are pinned, so that every section shows the same world while others write.
        self.when: dict[str, Any] = {**self.asked, "asserted_as_of": self.head}
        self.when.pop("frame", None)
        if is_real(axes.as_of):
            self.when["as_of"] = axes.as_of
        self.perspective: dict[str, Any] = {**self.when, "frame": self.frame}
        self.until: Time = axes.as_of
        self.notes: list[str] = []
        self._views: dict[tuple[Any, ...], View] = {}
        self._names: dict[str, str] = {}
        self._taken = Counter[str]()
        self._stays: dict[tuple[str, str], list[Stay]] = {}
        self.movers = cache(self._movers)
        self._hues: dict[str, int] = {}

    def rows(self, goals: str, **changes: Any) -> Sequence[Any]:
        """The answers of some goals by the standard rules, whatever names a user has taken."""
        with reading(self.world, self.perspective | changes) as view:
            return run_query(view, view.reasoner.rules.without_users().get(goals)).rows

    def rule(self, name: str, *args: Any, **changes: Any) -> Any:
        """The answers of one of the standard library's private predicates."""
        return self.view(**changes).call(name, *args)

    def view(self, **changes: Any) -> View:
        """Return the pinned view with some axes changed, and restart its budget."""
        key = tuple(changes.items())
        if key not in self._views:
            self._views[key] = view_of(self.world, self.perspective | changes)
        view = self._views[key]
        view.session.start(view.reasoner.budget)
        return view

    def representative(self, entity: str, **changes: Any) -> str:
        return str(next(iter(self.rule("rep", entity, **changes))))

    def gaps(self, a: str, b: str, entity: str, attribute: str, **axes: Time) -> list[Gap]:
        """What `frame_diff` gives for one key."""
        view = self.view(frame=a).at(None, **axes)
        found = view.call("key_gap", Compound((b,)), entity, attribute)
        rows = sorted(((entity, attribute, *row) for row in found), key=gap_order)
        return [gap_of(view, row) for row in rows]

    def first(self, ranked: Sequence[T], most: int, what: str) -> list[T]:
        """The head of a list. If anything is cut, the page says so under the section."""
        if len(ranked) > most:
            self.notes.append(f"Showing {most:,} of {len(ranked):,} {what}.")
        return list(ranked[:most])

    def name(self, entity: str) -> str:
        """The first name recorded, else the id's own words. Namesakes are numbered."""
        if entity not in self._names:
            names = (self.view(frame=f).one("display_name", entity) for f in (self.frame, CANON))
            recorded = " ".join(next(filter(None, names), "").split())
            name = clipped(printable(recorded or self._words(entity)), 80)
            self._taken[name] += 1
            is_namesake = self._taken[name] > 1 and (recorded or not _COUNTED.fullmatch(entity))
            self._names[entity] = f"{name} ({self._taken[name]})" if is_namesake else name
        return self._names[entity]

    def _words(self, entity: str) -> str:
        if _COUNTED.fullmatch(entity) and (described := self._described(entity)):
            return described
        if not is_id(entity):  # an event's agent may be plain text
            return entity
        own = words(entity.split(":", 1)[-1]).strip() or entity
        return string.capwords(own) if entity.startswith(("person:", "place:")) else own

    def _described(self, event: str) -> str:
        """An event whose id only counts is known by its kind and by who does it."""
        kind = self._kinds.get(event)
        agents = self._agents.get(event, [])
        by = f" by {' and '.join(map(self.name, agents[:2]))}" if agents else ""
        return f"{words(kind)}{by}" if kind else ""

    @cached_property
    def _kinds(self) -> dict[str, Any]:
        return dict(self.rows("event(Ev, Kind, _T)"))

    @cached_property
    def _agents(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for event, _, _, who in self.deeds:
            found.setdefault(event, []).extend([] if _COUNTED.fullmatch(who) else [who])
        return found

    def whereabouts(self, container: str) -> str:
        return f"{'with ' if container in self.characters else ''}{self.name(container)}"

    def say(self, value: Any) -> str:
        names_a_thing = isinstance(value, str) and is_id(value)
        return self.name(value) if names_a_thing else clipped(show(value), _LONGEST_TEXT)

    def claim(self, entity: str, attribute: str, value: Any) -> tuple[str, str, str]:
        if type(value) is bool:
            said = words(attribute)
            if attribute in CONDITIONS:
                return self.name(entity), "is" if value else "is not", said
            return self.name(entity), f"{said}:", "yes" if value else "no"
        carried = attribute == "in" and isinstance(value, str) and value in self.characters
        return self.name(entity), "with" if carried else words(attribute), self.say(value)

    def time(self, time: Time | None) -> str:
        if time is None or not is_real(time):
            return "the end" if time and time > 0 else "the start"
        return self._clock.time(time)

    def span(self, start: Time, end: Time, *, place: str = "") -> str:
        """A stretch of time. It is empty if it would only repeat the name of its `place`."""
        first, last = self.time(start), self.time(end)
        if first == place and (first == last or self._follows(start, end)):
            return ""
        return f"during {first}" if first == last else f"from {first} to {last}"

    def told(self, time: Time, place: Time) -> str:
        """A moment and where it is told, unless its place in the telling is what names it."""
        when, where = self.time(time), self.chapter(place)
        return when if self._clock.counted and when == where else f"{when}, told at {where}"

    def _follows(self, start: Time, end: Time) -> bool:
        """Whether a stretch ends just as the scene after its first one begins."""
        counted = self._clock.counted
        before = bisect_left(counted, (end, ALWAYS))
        return before > 0 and self.time(counted[before - 1][0]) == self.time(start)

    @property
    def limits(self) -> list[str]:
        """The perspective that was asked for, in words."""
        said: dict[str, Callable[[Any], str]] = {
            "frame": lambda _: f"showing {self.frame_title(self.frame).replace('What', 'what', 1)}",
            "as_of": lambda _: f"up to {self.time(self.until)} in the story's time",
            "told_as_of": lambda _: f"as told by the end of {self._last_chapter()}",
            "asserted_as_of": lambda row: f"as recorded up to entry {row}",
            "correlated": lambda on: f"with secret identities {'joined' if on else 'kept apart'}",
        }
        return [
            said[name](value) if name in said else f"with {words(name)} {show(value)}"
            for name, value in self.asked.items()
        ]

    def _last_chapter(self) -> str:
        return Wording(self.view()).chapter(self.view().axes.told_as_of)

    def chapter(self, place: Time) -> str:
        return self._clock.chapter(place)

    @cached_property
    def findings(self) -> Findings:
        # Unless `as_of` was asked for, the checks cover a tracking world's future too.
        return check(self.world, **self.perspective | {"as_of": self.asked.get("as_of")})

    @cached_property
    def _clock(self) -> StoryClock:
        return StoryClock(self.view())

    def aliases(self, entity: str) -> list[str]:
        return self._aliases.get(entity, [])

    def names_of(self, people: Sequence[str]) -> list[list[str]]:
        """Each id, followed by all that the search should know it by."""
        return [[who, *dict.fromkeys([self.name(who), *self.aliases(who)])] for who in people]

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for attribute in ("name", "alias"):
            for entity, text in self.rows(f"state(E, {attribute}, Text)"):
                found.setdefault(entity, []).append(clipped(printable(show(text)), 80))
        return found

    def frame_title(self, frame: str) -> str:
        minds = frame.split("/")
        if not all(mind.startswith("knows:") for mind in minds):
            return "What is true (canon)" if frame == CANON else words(frame).replace(":", ": ")
        names = [self.name(mind.removeprefix("knows:")) for mind in minds]
        return f"What {' believes '.join(names)} believes"

    def hue(self, entity: str) -> int:
        """An entity keeps its colour through the page."""
        return self._hues.setdefault(entity, len(self._hues) % HUES)

    @cached_property
    def observers(self) -> list[tuple[str, str]]:
        """Each observer and their frame, those who hold the most first."""
        found = self.rows("observer(Who, Mind)")
        return sorted(found, key=lambda row: -self.view(frame=row[1]).one("rows_held"))

    @cached_property
    def deeds(self) -> Sequence[tuple[str, Any, Time, str]]:
        """Each event with its kind and time, once for each of its agents."""
        found = self.rows("event(Ev, Kind, T), participant(Ev, agent, Who)")
        return [row for row in found if isinstance(row[3], str)]

    @cached_property
    def deaths(self) -> dict[str, Time]:
        """The time of each dated death."""
        deaths = sorted(self.rule("death"))
        return {who: time for who, seq in deaths for time in self.rule("died_at", seq)}

    @cached_property
    def characters(self) -> set[str]:
        return set(self.rule("character"))

    def is_place(self, entity: str) -> bool:
        return bool(self.rule("is_place", entity))

    def locate(self, thing: str, time: Time) -> Location:
        """Locate a thing. Unlike the verb, this accepts the time before everything."""
        return read_location(self.view().at(as_of=time), thing)

    def _movers(self, frame: str) -> Counter[str]:
        """Count the moves of each thing that is ever placed, other than events."""
        return Counter(dict(self.rule("move_count", frame=frame)))

    def stays(self, thing: str, frame: str) -> list[Stay]:
        if (thing, frame) not in self._stays:  # all that moves is read at once
            things = [e for e in {thing, *self.movers(frame)} if (e, frame) not in self._stays]
            for mover, history in read_histories(self.view(frame=frame), things, "in").items():
                self._stays[mover, frame] = [self._stay(mover, each, frame) for each in history]
        return self._stays[thing, frame]

    def _stay(self, thing: str, interval: Any, frame: str) -> Stay:
        container = interval.value and self.representative(interval.value, frame=frame)
        claims = interval.facts if interval.status == "conflicted" else ()
        rivals = {
            self.representative(f.value, frame=frame) for f in claims if f.value_type == "entity"
        }
        return Stay(
            thing,
            container or "",
            ALWAYS if interval.valid_from is None else interval.valid_from,
            NEVER if interval.valid_to is None else interval.valid_to,
            tuple(sorted(rivals - {container})),
        )
