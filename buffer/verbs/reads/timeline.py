"""Time and cause: events, what led to them, and the verbs that read through time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from ...common.ids import spelt_as_id
from ...common.results import Listing, Result, show
from ...common.times import ALWAYS, NEVER, Time, When
from ...common.values import Compound, Value, sort_key, to_python
from ...errors import BadArgument
from ...text import brief, printable
from ...world.access import Readable, reading, time_argument
from ...world.models import Fact, Ids
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import attribute_argument, entity_argument, entity_list
from .history import Interval, Timeline, read_history


class Event(Result):
    """An event: its kind, its time `t`, its place, its causes and who took part."""

    id: str
    kind: Any
    t: int | float | None
    agents: list[Any]
    patients: list[Any]
    caused_by: list[Any]
    place: str | None
    facts: list[Fact]

    def __str__(self) -> str:
        parts = [f"at {self.chronology.show(self.t)}:"] if self.t is not None else []
        parts += [self.id, *([f"({show(self.kind)})"] if self.kind is not None else [])]
        for word, value in (("by", self.agents), ("to", self.patients), ("in", self.place)):
            parts += [word, show(value)] if value else []
        return printable(" ".join(parts))


def read_event(view: View, event: str) -> Event:
    parts: dict[str, list[Value]] = defaultdict(list)
    for part, value in view.call("event_part", event):
        parts[part].append(value)

    def listed(part: str) -> list[Any]:
        return list(map(to_python, sorted(parts[part], key=sort_key)))

    return Event.of_fields(
        {
            "id": event,
            "kind": next(iter(listed("kind")), None),
            "t": next(iter(parts["t"]), None),
            "agents": listed("agent"),
            "patients": listed("patient"),
            "caused_by": listed("caused_by"),
            "place": next(iter(parts["place"]), None),
            "facts": view.facts(parts["row"]),
        },
        view.chronology,
    )


def in_time_order(view: View, ids: Iterable[str]) -> Listing[Event]:
    events = [read_event(view, event) for event in ids]
    return Timeline(sorted(events, key=lambda e: (ALWAYS if e.t is None else e.t, e.id)))


def read_events(
    view: View, participants: Sequence[str], kind: Value, since: Time | None, until: Time | None
) -> Listing[Event]:
    limits = ALWAYS if since is None else since, NEVER if until is None else until
    return in_time_order(
        view, view.call("sought_event", Compound(tuple(participants)), kind, *limits)
    )


def read_causes(view: View, effect: str) -> Ids:
    start = view.one("rep", effect)
    steps = defaultdict(list)
    for later, cause, seq in view.call("causal_step", start):
        steps[later].append((cause, seq))
    order, seen, rows = [start], {start}, []
    for later in order:
        for cause, seq in sorted(steps[later], key=lambda step: (sort_key(step[0]), step[1])):
            if cause not in seen:
                seen.add(cause)
                order.append(cause)
                rows.append(view.fact(seq))
    return Ids(map(to_python, order[1:]), rows)


def history(
    world: Readable, entity: str, attribute: str, **perspective: Unpack[Perspective]
) -> Listing[Interval]:
    """What a key held over time, up to `as_of`. Stretches that are unknown are left out."""
    with reading(world, perspective) as view:
        return read_history(view, entity_argument(entity), attribute_argument(attribute))


def events(
    world: Readable,
    participants: str | Iterable[str] | None = None,
    kind: str | None = None,
    since: When | None = None,
    until: When | None = None,
    **perspective: Unpack[Perspective],
) -> Listing[Event]:
    """Events in order of time, limits included, in which all the participants take part."""
    involved = [] if participants is None else entity_list(participants)
    if not isinstance(kind, str | None):
        raise BadArgument(f'kind is one text, such as "theft"; got {brief(kind)}.')
    wanted = spelt_as_id(kind or "")
    with reading(world, perspective) as view:
        limits = time_argument(world, "since", since), time_argument(world, "until", until)
        return read_events(view, involved, wanted, *limits)


def causes(world: Readable, x: str | Fact, **perspective: Unpack[Perspective]) -> Ids:
    """The events that led to an event or to a row, nearest first."""
    with reading(world, perspective) as view:
        return read_causes(view, x.id if isinstance(x, Fact) else entity_argument(x))
