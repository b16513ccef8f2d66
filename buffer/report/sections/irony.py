"""What the reader knows that each character lacks or has wrong, through the telling."""

from __future__ import annotations

from typing import Any

from ..study import Study

TITLE = "Dramatic irony"
NEEDS = (
    "Give facts a `told_at` (a chapter or scene number), and characters beliefs in frames such as "
    "`knows:person:ada`."
)
MOST_OBSERVERS, MOST_MISTAKES = 12, 3
FEWEST_POINTS, MOST_POINTS, ROWS_FOLDED = 5, 100, 100_000
LEFT, RIGHT = 30, 256
PLOTS = {"absent": (78, 62), "divergent": (124, 28)}  # each curve's baseline and height


def _steps(counts: list[int], most: int, base: int, height: int) -> str:
    step = (RIGHT - LEFT) / len(counts)
    return (
        f"M{LEFT} {base}"
        + "".join(
            f"V{base - height * count / most:.1f}H{LEFT + step * number:.1f}"
            for number, count in enumerate(counts, 1)
        )
        + f"V{base}"
    )


def _mistakes(study: Study, points: list[Any]) -> list[tuple[str, ...]]:
    """Each thing that the character has wrong, and where the telling first shows it."""
    first: dict[tuple[str, ...], str] = {}
    for point in points:
        for gap in point.gaps if point.divergent else ():
            if gap.gap == "divergent":
                claim = study.claim(gap.entity, gap.attribute, gap.b_value)
                first.setdefault((*claim, study.say(gap.value)), study.say(point.told_at))
    return [(*mistake, told) for mistake, told in first.items()]


def _points(study: Study) -> list[float]:
    """Each point folds the whole world again, so a large world gets fewer of them."""
    places = sorted(study.rule("telling_point"))
    most = max(FEWEST_POINTS, min(MOST_POINTS, ROWS_FOLDED // study.head))
    if len(places) <= most:
        return places
    study.notes.append(f"Showing {most} of {len(places):,} points of the telling, evenly spread.")
    return [places[n * (len(places) - 1) // (most - 1)] for n in range(most)]


def build(study: Study) -> dict[str, Any] | None:
    observers = study.first(study.observers, MOST_OBSERVERS, "observers: those who hold the most")
    places = _points(study) if observers else []
    if not places:
        return None
    curves = {who: study.world.irony(who, places, **study.perspective) for who, _ in observers}
    everyone = [point for points in curves.values() for point in points]
    most = {gap: max(1, *(getattr(point, gap) for point in everyone)) for gap in PLOTS}
    charts = [
        {
            "who": who,
            "points": points,
            "step": (RIGHT - LEFT) / len(points),
            "paths": {
                gap: _steps([getattr(point, gap) for point in points], most[gap], *plot)
                for gap, plot in PLOTS.items()
            },
            "mistakes": _mistakes(study, points),
        }
        for who, points in curves.items()
    ]
    layout = {"left": LEFT, "right": RIGHT, "plots": PLOTS, "most_mistakes": MOST_MISTAKES}
    return {"charts": charts, "most": most, **layout}
