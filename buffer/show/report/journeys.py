"""The places that a thing passes through, whatever carries it."""

from __future__ import annotations

from typing import NamedTuple

from ...common.times import NEVER, Time
from .study import Study


class Visit(NamedTuple):
    start: Time
    end: Time
    place: str
    holder: str | None  # what it is in or with there
    disputed: bool


def _turning_points(study: Study, thing: str) -> list[Time]:
    """The times at which the thing moves, or something moves with it inside."""
    times: set[Time] = set()
    waiting: list[tuple[str, Time, Time]] = [(thing, -NEVER, NEVER)]
    seen = set(waiting)
    while waiting:
        inner, start, end = waiting.pop()
        for stay in study.stays(inner, study.frame):
            shared = max(start, stay.start), min(end, stay.end)
            if shared[0] < shared[1]:
                times.update(shared)
                if stay.container and (outer := (stay.container, *shared)) not in seen:
                    seen.add(outer)
                    waiting.append(outer)
    return sorted(times - {NEVER})


def journey(study: Study, thing: str) -> list[Visit]:
    """A visit is to the nearest container that is a place, or else to the outermost."""
    visits: list[Visit] = []
    times = _turning_points(study, thing)
    for start, end in zip(times, [*times[1:], NEVER], strict=False):
        location = study.locate(thing, start)
        if not location:
            continue
        chain = [study.representative(container) for container in location]
        place = next(filter(study.is_place, chain), chain[-1])
        visit = Visit(
            start, end, place, chain[0] if chain[0] != place else None, location.conflicted
        )
        if visits and visits[-1].end == start and visits[-1][2:] == visit[2:]:
            visit = visit._replace(start=visits.pop().start)
        visits.append(visit)
    return visits


def describe(study: Study, thing: str, visit: Visit) -> str:
    holder = f" ({study.name(visit.holder)})" if visit.holder else ""
    place = study.name(visit.place)
    parts = [f"{study.name(thing)}: {place}{holder}", study.span(*visit[:2], place=place)]
    return ", ".join(filter(None, parts)) + " (disputed)" * visit.disputed
