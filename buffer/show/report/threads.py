"""Lays out the storyline by place: a band for each place, and a line for each thing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ...common.times import NEVER
from .axis import WIDTH, Axis, fitted_apart, text_width
from .journeys import Visit, describe
from .study import Study

MOST_PLACES = 22
TOP, TRACK, PADDING, BEND = 26, 13, 5, 9
ELSEWHERE = ""
Journeys = Mapping[str, list[Visit]]


def _ordered(places: list[str], journeys: Journeys) -> list[str]:
    """Each place goes where it adds least to the distance that the lines travel."""
    trips = Counter(
        (a.place, b.place) for visits in journeys.values() for a, b in pairwise(visits)
    ).items()

    def travel(order: list[str]) -> int:
        at = {place: number for number, place in enumerate(order)}
        return sum(n * abs(at[a] - at[b]) for (a, b), n in trips if a in at and b in at)

    order: list[str] = []
    for place in places * 2:  # the second round moves each, now that all are there
        rest = [other for other in order if other != place]
        order = min(([*rest[:n], place, *rest[n:]] for n in range(len(rest), -1, -1)), key=travel)
    return order


def _tracks(journeys: Journeys, bands: list[str]) -> dict[tuple[str, Visit], tuple[str, int]]:
    """The band of each visit, and the first track in it that is free."""
    busy: dict[str, list[tuple[float, str]]] = defaultdict(list)
    tracks = {}
    visits = [(thing, visit) for thing, visits in journeys.items() for visit in visits]
    for thing, visit in sorted(visits, key=lambda pair: pair[1].start):
        band = visit.place if visit.place in bands else ELSEWHERE
        row = busy[band]
        own = [n for n, last in enumerate(row) if last == (visit.start, thing)]
        free = [n for n, (until, _) in enumerate(row) if until < visit.start]
        track = [*own, *free, len(row)][0]
        row[track : track + 1] = [(visit.end, thing)]
        tracks[thing, visit] = band, track
    return tracks


def _level_until(stops: list[tuple[Visit, float]], number: int) -> float:
    """When the line next bends or breaks: a thing may change hands and stay in its track."""
    visit, y = stops[number]
    for later, height in stops[number + 1 :]:
        if (later.start, height) != (visit.end, y):
            break
        visit = later
    return visit.end


def _line(
    study: Study, axis: Axis, thing: str, name: str, stops: list[tuple[Visit, float]]
) -> dict[str, Any]:
    bend = min(BEND, axis.step * 0.45)
    pieces, starts, labels = [], [], []
    free = 0.0
    for number, (visit, y) in enumerate(stops):
        left, right = axis.x(visit.start), axis.x(visit.end)
        goes_on = number + 1 < len(stops) and stops[number + 1][0].start == visit.end
        if number and stops[number - 1][0].end == visit.start:
            was = stops[number - 1][1]
            path = f"M{left - bend:.1f} {was}C{left:.1f} {was} {left:.1f} {y} {left + bend:.1f} {y}"
        else:
            path = f"M{left:.1f} {y}"
            starts.append((left, y))
        path += f"H{right - bend * goes_on:.1f}"
        pieces.append((path, describe(study, thing, visit), visit.disputed))
        if left >= free and axis.x(_level_until(stops, number)) - left > text_width(name) + 24:
            labels.append((left + BEND + 3, y, name))
            free = left + 220
    if stops[-1][0].end == NEVER:
        labels = [label for label in labels if label[0] < axis.right - 260]
        labels.append((axis.right + 6, stops[-1][1], name))
    death = study.deaths.get(thing, NEVER)
    crosses = [(axis.x(death), y) for visit, y in stops if visit.start <= death < NEVER][-1:]
    return {"id": thing, "pieces": pieces, "starts": starts, "labels": labels, "deaths": crosses}


def lay_out(study: Study, axis: Axis, journeys: Journeys) -> dict[str, Any]:
    traffic = Counter(visit.place for visits in journeys.values() for visit in visits)
    busiest = [place for place, _ in traffic.most_common()]
    what = "places as bands: the most visited. The rest share the band “elsewhere”"
    order = _ordered(study.first(busiest, MOST_PLACES, what), journeys)
    tracks = _tracks(journeys, order)
    bands, tops, y = [], {}, TOP
    labels = fitted_apart(["elsewhere", *map(study.whereabouts, order)], axis.left - 18)
    for place in order + ([ELSEWHERE] if len(busiest) > MOST_PLACES else []):
        height = TRACK * (1 + max(n for band, n in tracks.values() if band == place)) + 2 * PADDING
        name = study.whereabouts(place) if place else "elsewhere"
        bands.append({"y": y, "height": height, "name": name, "label": labels[name]})
        tops[place] = y + PADDING + TRACK / 2
        y += height + 3
    lines, names = [], fitted_apart(map(study.name, journeys), WIDTH - axis.right - 14)
    for thing, visits in journeys.items():
        places = [tracks[thing, visit] for visit in visits]
        heights = [tops[band] + TRACK * track for band, track in places]
        stops = list(zip(visits, heights, strict=True))
        lines.append(_line(study, axis, thing, names[study.name(thing)], stops))
    return {"bands": bands, "lines": lines, "height": y}
