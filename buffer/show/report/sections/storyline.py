"""Who and what is where, through the story."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .. import rows, threads
from ..axis import WIDTH, Axis
from ..journeys import journey
from ..study import Study

TITLE = "Storyline"
NEEDS = (
    "Say where people and things are, with `in` or `held_by` and a `valid_from`, or give events "
    "an `agent`."
)
MOST_CHARACTERS, MOST_THINGS, MOST_LINES = 42, 10, 24
MOST_VISITS = 400  # of one thing; more are thinner than a hair
_TANGLED = 160  # visits, beyond which rows read better than lines
LEFT, RIGHT = 150, WIDTH - 140


def _cast(study: Study) -> list[str]:
    moves = study.movers(study.frame)
    activity = moves + Counter(who for *_, who in study.deeds)
    ranked = sorted(activity, key=lambda thing: (-activity[thing], thing))
    people = [thing for thing in ranked if thing in study.characters]
    things = [e for e in ranked if e not in study.characters and not study.is_place(e)]
    cast = study.first(people, MOST_CHARACTERS, "characters: those who move and act most")
    room = max(MOST_THINGS, MOST_LINES - len(cast))
    return cast + study.first(things, room, "things: those that move most")


def build(study: Study) -> dict[str, Any] | None:
    cast = _cast(study)
    journeys = {
        thing: study.first(visits, MOST_VISITS, f"stays of {study.name(thing)}: the earliest")
        for thing in cast
        if thing in study.movers(study.frame) and (visits := journey(study, thing))
    }
    acts = [(time, who) for _, _, time, who in study.deeds if who in cast]
    actors = {who for _, who in acts}
    cast = [thing for thing in cast if thing in journeys or thing in actors]
    if not cast:
        return None
    for thing in cast:
        study.hue(thing)
    visits = [visit for visits in journeys.values() for visit in visits]
    times = [time for visit in visits for time in (visit.start, visit.end)]
    times += [time for who, time in study.deaths.items() if who in cast]
    axis = Axis([*times, *(time for time, _ in acts)], LEFT, RIGHT)
    by_place = None
    if journeys and not rows.scenes(journeys):
        busiest = sorted(journeys, key=lambda thing: -len(journeys[thing]))
        lines = study.first(busiest, MOST_LINES, "as lines by place: those that travel most")
        by_place = threads.lay_out(study, axis, {e: journeys[e] for e in cast if e in lines})
    return {
        "headline": (len(study.characters), "character"),
        "axis": axis,
        "ticks": axis.ticks(study.time),
        "cast": cast,
        "by_place": by_place,
        "by_character": rows.lay_out(study, axis, cast, journeys),
        "tangled": len(visits) > _TANGLED,
        "disputed": any(visit.disputed for visit in visits),
    }
