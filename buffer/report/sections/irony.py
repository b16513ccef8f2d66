"""What the reader knows that each character lacks or has wrong, through the telling."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...times import Time
from ..study import Study

TITLE = "Dramatic irony"
NEEDS = (
    "Give characters beliefs in frames such as `knows:person:ada`, and facts a `told_at` (a "
    "chapter or scene number)."
)
MOST_OBSERVERS, MOST_POINTS, MOST_MISTAKES = 12, 100, 3
# Every point of every curve folds the whole world again, so a large world gets fewer of both.
FEWEST_OBSERVERS, FEWEST_POINTS, ROWS_FOLDED = 3, 5, 300_000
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


def _curve(study: Study, who: str, places: list[Time], *, told: bool) -> dict[str, Any]:
    """A character's points, and each thing that they have wrong with where it first shows."""
    topics = set(study.rule("on_a_mind"))
    points = []
    mistakes: dict[tuple[str, ...], str] = {}
    for place in places:
        if told:
            [found] = study.world.irony(who, [place], **study.perspective)
        else:
            then: dict[str, Any] = study.perspective | {"as_of": place}
            [found] = study.world.irony(who, **then)
        label = study.say(place) if told else study.time(place)
        topical = sum(g.gap == "absent" and (g.entity, g.attribute) in topics for g in found.gaps)
        points.append(Point(label, found.absent, topical, found.divergent))
        for gap in found.gaps:
            if gap.gap == "divergent":
                claim = study.claim(gap.entity, gap.attribute, gap.b_value)
                mistakes.setdefault((*claim, study.say(gap.value)), label)
    return {"who": who, "points": points, "mistakes": [(*m, at) for m, at in mistakes.items()]}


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
    folds = ROWS_FOLDED // study.head
    most_observers = min(MOST_OBSERVERS, max(FEWEST_OBSERVERS, folds // FEWEST_POINTS))
    observers = study.first(study.observers, most_observers, "observers: those who hold the most")
    places = _spread(study, places, min(MOST_POINTS, max(FEWEST_POINTS, folds // len(observers))))
    charts = [_curve(study, who, places, told=bool(told)) for who, _ in observers]
    everyone = [point for chart in charts for point in chart["points"]]
    most = {plot: max(1, *(getattr(point, plot) for point in everyone)) for plot in PLOTS}
    for chart in charts:
        chart["paths"] = {
            plot: _steps([getattr(point, plot) for point in chart["points"]], most[plot], *size)
            for plot, size in PLOTS.items()
        }
    layout = {"left": LEFT, "right": RIGHT, "step": (RIGHT - LEFT) / len(places), "plots": PLOTS}
    return {"charts": charts, "most": most, "told": told, "most_mistakes": MOST_MISTAKES, **layout}
