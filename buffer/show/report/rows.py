"""Lays out the storyline by character: a row each, with bars for places and marks for events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ...common.times import Time
from ...text import counted
from .axis import Axis, fitted, fitted_apart
from .journeys import Visit, describe
from .study import HUES, Study

TOP, ROW, SCENE_NAMES = 26, 20, 78
_MARK = 3  # events nearer than this share a mark
_MOST_IN_A_MARK = 40


def scenes(journeys: Mapping[str, list[Visit]]) -> list[tuple[Time, Time, str]]:
    """The places in order, if each is used in its turn and never again, as a play's scenes are."""
    visits = defaultdict(list)
    for visit in (visit for visits in journeys.values() for visit in visits):
        visits[visit.place].append(visit)
    spans = sorted(
        (min(v.start for v in there), max(v.end for v in there), place)
        for place, there in visits.items()
    )
    in_turn = len(spans) > 2 and len(journeys) > 2 and all(a[1] <= b[0] for a, b in pairwise(spans))
    return spans if in_turn else []


def _marks(
    study: Study, axis: Axis, deeds: list[tuple[Time, Any, str]]
) -> list[tuple[float, str, str]]:
    together = defaultdict(list)
    for time, kind, event in sorted(deeds, key=lambda deed: deed[0]):
        together[(axis.x(time) + axis.step / 2) // _MARK].append((time, study.say(kind), event))
    marks = []
    for column, near in together.items():
        kinds = ", ".join(list(dict.fromkeys(kind for _, kind, _ in near))[:3])
        many = f" ({counted(len(near), 'event')})" if len(near) > 1 else ""
        events = "\t".join(event for _, _, event in near[:_MOST_IN_A_MARK])
        marks.append((column * _MARK, f"{kinds} at {study.time(near[0][0])}{many}", events))
    return marks


def _names(columns: list[tuple[float, float, str]]) -> list[tuple[float, str]]:
    """Slanted names under the columns, for as many as have room."""
    names: list[tuple[float, str]] = []
    for x, width, name in columns:
        middle = max(x + width / 2, names[-1][0] + 17 if names else 0)
        if middle <= x + width + 14:
            names.append((middle, fitted(name, SCENE_NAMES * 1.2)))
    return names


def lay_out(
    study: Study, axis: Axis, cast: list[str], journeys: Mapping[str, list[Visit]]
) -> dict[str, Any]:
    deeds = defaultdict(list)
    for event, kind, time, who in study.deeds:
        deeds[who].append((time, kind, event))
    columns = [
        (axis.x(start), axis.x(end) - axis.x(start), study.name(place))
        for start, end, place in scenes(journeys)
    ]
    hues: dict[str, int] = {}
    rows, names = [], fitted_apart(map(study.name, cast), axis.left - 18)
    for number, thing in enumerate(cast):
        bars = []
        for visit in journeys.get(thing, ()):
            x, width = axis.x(visit.start), max(1.0, axis.x(visit.end) - axis.x(visit.start))
            hue = study.hue(thing) if columns else hues.setdefault(visit.place, len(hues) % HUES)
            label = "" if columns else fitted(study.whereabouts(visit.place), width - 8)
            bars.append((x, width, hue, label, describe(study, thing, visit), visit.disputed))
        rows.append(
            {
                "id": thing,
                "y": TOP + ROW * number,
                "name": names[study.name(thing)],
                "bars": bars,
                "marks": _marks(study, axis, deeds[thing]),
                "deeds": len(deeds[thing]),
            }
        )
    bottom = TOP + ROW * len(rows)
    height = bottom + (SCENE_NAMES if columns else 4)
    return {
        "rows": rows,
        "columns": columns,
        "column_names": _names(columns),
        "top": TOP,
        "bottom": bottom,
        "height": height,
    }
