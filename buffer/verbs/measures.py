"""Measures of a narrative."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from typing import Any, Unpack

from ..common.ids import MIND
from ..common.results import Grid, Listing, Result
from ..common.stretches import MaybeLazy, gathered
from ..common.times import Time, real
from ..common.values import Compound
from ..engine.arithmetic import subtract
from ..world.access import Readable, limited, reading
from ..world.models import Fact
from ..world.perspective import Perspective, with_keywords
from ..world.reasoner import View
from .arguments import entity_argument, one_or_several
from .reads.knowledge import Gap, gap_of, gap_order


class IronyPoint(Result):
    """What the reader knows by one point of the telling, and a character lacks or has wrong.

    `t` is the story time at which they are compared, if the comparison follows the story.
    """

    told_at: int | float | None
    absent: int
    divergent: int
    gaps: MaybeLazy[Gap]
    t: int | float | None = None


class Irony(Listing[IronyPoint]):
    def grid(self) -> Grid:
        columns = ["told_at", *["t"] * any(p.t is not None for p in self), "absent", "divergent"]
        return columns, [[getattr(point, column) for column in columns] for point in self]


class Secret(Result):
    """A fact that was kept from someone, from `since` until they `learned` it or it lapsed.

    `until` is None if it is kept still. `duration` is in story time. `told_at` is where the reader
    learns it, `learned_at` where the character is shown to, and `told_duration` lies between.
    """

    entity: str
    attribute: str
    value: Any
    kept_from: str
    since: int | float | None
    until: int | float | None
    duration: int | float | None
    learned: bool
    told_at: int | float | None
    learned_at: int | float | None
    told_duration: int | float | None
    fact: Fact


class Beat(Result):
    """A story time, told at one place. `reach` is how far it lies before what was already told."""

    told_at: int | float
    t: int | float
    flashback: bool
    reach: int | float
    events: list[str]
    rows: list[str]


class Company(Result):
    """How often two people come to share a place, and how many events they share."""

    a: str
    b: str
    meetings: int
    events: int
    weight: int


def _between(start: Time | None, end: Time | None) -> Any:
    return None if start is None or end is None else subtract(end, start)


def secret_of(view: View, seq: int, who: str, until: Time, learned: int) -> Secret:
    fact = view.fact(seq)
    learned_at = view.fact(learned).told_at if learned else None
    return Secret.of_fields(
        {
            "entity": view.one("rep", fact.entity),
            "attribute": view.one("key_of", fact.attribute),
            "value": view.value(view.one("value_of", seq), seq),
            "kept_from": who,
            "since": fact.valid_from,
            "until": real(until),
            "duration": _between(fact.valid_from, real(until)),
            "learned": bool(learned),
            "told_at": fact.told_at,
            "learned_at": learned_at,
            "told_duration": _between(fact.told_at, learned_at),
            "fact": fact,
        },
        view.chronology,
    )


def secret_rows(view: View) -> list[tuple[int, str, Time, int]]:
    """Each secret's row, whom it is kept from, until when, and the row by which they learn it."""
    return sorted(view.call("secret"), key=lambda row: (view.start_of(row[0]), row))


def _beat(view: View, told_at: Time, time: Time, reach: Time, seqs: Compound) -> Beat:
    facts = view.facts(map(int, seqs.parts))
    events = sorted({fact.entity for fact in facts if view.call("happened", fact.entity)})
    fields = {"told_at": told_at, "t": time, "flashback": reach > 0, "reach": reach}
    return Beat.of_fields(
        fields | {"events": events, "rows": [fact.id for fact in facts]}, view.chronology
    )


def times_reached(view: View) -> dict[Time, list[Time]]:
    """For each point of the telling, the story times that it passes through, in order."""
    times: dict[Time, list[Time]] = {}
    for place, time in sorted(view.call("reached")):
        times.setdefault(place, []).append(time)
    return times


def _irony(view: View, who: str, axis: str, places: list[Time]) -> Irony:
    """Along one axis, while the other stays as the view has it."""
    for frames, _, _ in view.sweep(axis, places, "minds", who):
        for frame in frames.parts:
            view.confinement.check("frame", frame)
    found = view.sweep(axis, places, "unknown_to", Compound((who,)))
    found.sort(key=lambda entry: gap_order(entry[0][1:]))
    gaps = [(gap_of(view, row[1:]), start, stop) for row, start, stop in found]
    steps = {kind: [0] * (len(places) + 1) for kind in ("absent", "divergent")}
    for gap, start, stop in gaps:
        steps[gap.gap][start] += 1
        steps[gap.gap][stop] -= 1

    def gaps_at(number: int) -> list[Gap]:
        return [gap for gap, start, stop in gaps if start <= number < stop]

    counts = zip(places, accumulate(steps["absent"]), accumulate(steps["divergent"]), strict=False)
    return Irony(
        IronyPoint.of_fields(
            {
                "told_at": real(view.axes.told_as_of if axis == "as_of" else place),
                "t": real(place) if axis == "as_of" else None,
                "absent": absent,
                "divergent": divergent,
                "gaps": gathered(partial(gaps_at, number), len(gaps) * len(places)),
            },
            view.chronology,
        )
        for number, (place, absent, divergent) in enumerate(counts)
    )


def irony(
    world: Readable,
    observer: str,
    points: Iterable[float | str] | None = None,
    *,
    follow_story: bool = False,
    **perspective: Unpack[Perspective],
) -> Irony:
    """For each point of the telling, or each of `points`: what the reader knows that a
    character lacks or has wrong. They are compared at the story's end or, with `follow_story`,
    at each story time that the point passes through."""
    who = entity_argument(observer).removeprefix(MIND)
    with reading(limited(world, perspective), perspective) as view:
        places = sorted(view.call("telling_point")) or [view.axes.told_as_of]
        if points is not None:
            chosen = (
                with_keywords(view.axes, {"told_as_of": n}, view.chronology)
                for n in one_or_several(points)
            )
            places = sorted({axes.told_as_of for axes in chosen})
        for place in places:
            view.confinement.check("told_as_of", place)
        if not follow_story:
            return _irony(view, who, "told_as_of", places)
        reached, points_found = times_reached(view), Irony()
        for place in places:
            told = view.at(told_as_of=place)
            before = [times[-1] for earlier, times in reached.items() if earlier <= place]
            untold = [time for time in sorted(told.call("moment")) if time <= view.axes.as_of]
            times = reached.get(place) or before[-1:] or untold or [view.axes.as_of]
            points_found += _irony(told, who, "as_of", times)
        return points_found


def secrets(world: Readable, **perspective: Unpack[Perspective]) -> Listing[Secret]:
    """How long each secret is kept, and from whom, in order of when each became true."""
    with reading(limited(world, perspective), perspective) as view:
        return Listing(secret_of(view, *row) for row in secret_rows(view))


def telling_order(world: Readable, **perspective: Unpack[Perspective]) -> Listing[Beat]:
    """Story order against telling order: each story time, at the place where it is told."""
    with reading(limited(world, perspective), perspective) as view:
        beats = sorted(view.call("beat"), key=lambda row: row[:2])
        return Listing(_beat(view, *row) for row in beats)


def company(world: Readable, **perspective: Unpack[Perspective]) -> Listing[Company]:
    """Who is with whom, closest first."""
    with reading(limited(world, perspective), perspective) as view:
        pairs = [(*row, row[2] + row[3]) for row in view.call("company")]
    pairs.sort(key=lambda row: (-row[4], row))
    return Listing(
        Company.of_fields(dict(zip(Company.model_fields, row, strict=True))) for row in pairs
    )
