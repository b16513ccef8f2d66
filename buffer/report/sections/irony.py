"""What the reader knows that each character lacks or has wrong, through the telling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from ...common.times import Time
from ...common.values import Compound
from ...verbs.reads.knowledge import gap_of, gap_order
from ..study import Study

TITLE = "Dramatic irony"
NEEDS = (
    "Give characters beliefs in frames such as `knows:person:ada`, and facts a `told_at` (a "
    "chapter or scene number)."
)
MOST_OBSERVERS, MOST_POINTS, MOST_MISTAKES = 12, 100, 3
# Each observer is compared with the whole world, so a large world gets fewer of them.
FEWEST_OBSERVERS, ROWS_COMPARED = 3, 60_000
LEFT, RIGHT = 34, 256
PLOTS = {"absent": (44, 30), "topical": (100, 42), "divergent": (138, 24)}  # baseline and height


class Point(NamedTuple):
    label: str
    absent: int
    topical: int  # those of the absent on which some character has a view
    divergent: int


def _spread(study: Study, places: list[Time], most: int) -> list[Time]:
    if len(places) <= most:
        return places
    study.notes.append(f"Showing {most} of {len(places):,} points, evenly spread.")
    return [places[n * (len(places) - 1) // (most - 1)] for n in range(most)]


def _curves(
    study: Study, people: list[str], places: list[Time], *, told: bool
) -> Iterator[dict[str, Any]]:
    """Each character's points, and each thing that they have wrong with where it first shows."""
    view, topics = study.view(), set(study.rule("on_a_mind"))
    labels = [study.chapter(place) if told else study.time(place) for place in places]
    axis = "told_as_of" if told else "as_of"
    steps = {(who, plot): [0] * (len(places) + 1) for who in people for plot in PLOTS}
    wrong = defaultdict(list)
    for (who, *row), start, stop in view.sweep(axis, places, "unknown_to", Compound((*people,))):
        entity, key, _, _, kind, *_ = row
        for plot in [kind, *(["topical"] if kind == "absent" and (entity, key) in topics else [])]:
            steps[who, plot][start] += 1
            steps[who, plot][stop] -= 1
        if kind == "divergent":
            wrong[who].append((start, gap_order(row), gap_of(view, row)))
    for who in people:
        mistakes: dict[tuple[str, ...], str] = {}
        for start, _, gap in sorted(wrong[who], key=lambda entry: entry[:2]):
            claim = study.claim(gap.entity, gap.attribute, gap.b_value)
            mistakes.setdefault((*claim, study.say(gap.value)), labels[start])
        points = list(map(Point, labels, *(accumulate(steps[who, plot]) for plot in PLOTS)))
        yield {"who": who, "points": points, "mistakes": [(*m, at) for m, at in mistakes.items()]}


def _steps(counts: list[int], most: int, base: int, height: int) -> str:
    step = (RIGHT - LEFT) / len(counts)
    steps = (
        f"V{base - height * count / most:.1f}H{LEFT + step * number:.1f}"
        for number, count in enumerate(counts, 1)
    )
    return f"M{LEFT} {base}{''.join(steps)}V{base}"


def build(study: Study) -> dict[str, Any] | None:
    if not study.observers:
        return None
    told = sorted(study.rule("telling_point"))
    frames = [study.frame, *(mind for _, mind in study.observers[:MOST_OBSERVERS])]
    places = told or sorted(
        {t for frame in frames for (t,) in study.rows("moment(T)", frame=frame) if t <= study.until}
    )
    if not places:
        return None
    most_observers = min(MOST_OBSERVERS, max(FEWEST_OBSERVERS, ROWS_COMPARED // study.head))
    observers = study.first(study.observers, most_observers, "observers: those who hold the most")
    places = _spread(study, places, MOST_POINTS)
    charts = list(_curves(study, [who for who, _ in observers], places, told=bool(told)))
    everyone = [point for chart in charts for point in chart["points"]]
    most = {plot: max(1, *(getattr(point, plot) for point in everyone)) for plot in PLOTS}
    for chart in charts:
        chart["paths"] = {
            plot: _steps([getattr(point, plot) for point in chart["points"]], most[plot], *size)
            for plot, size in PLOTS.items()
        }
    layout = {"left": LEFT, "right": RIGHT, "step": (RIGHT - LEFT) / len(places), "plots": PLOTS}
    return {"charts": charts, "most": most, "told": told, "most_mistakes": MOST_MISTAKES, **layout}
