"""Story order against telling order."""

from __future__ import annotations

from typing import Any

from ....verbs.measures import telling_order
from ..axis import WIDTH, Axis
from ..study import Study

TITLE = "Order of telling"
NEEDS = "Give facts both a `valid_from` (when it happens) and a `told_at` (where it is told)."
MOST_BEATS = 600
LEFT, TOP, HEIGHT, MOST_LABELS = 150, 28, 220, 8


def build(study: Study) -> dict[str, Any] | None:
    beats = telling_order(study.world, **study.perspective)
    if not beats:
        return None
    axis = Axis((beat.told_at for beat in beats), LEFT, WIDTH - 20)
    times = sorted({beat.t for beat in beats})
    rise = HEIGHT / max(1, len(times) - 1)
    heights = {time: TOP + HEIGHT - rise * number for number, time in enumerate(times)}
    # Over the limit, flashbacks come first, and then beats from all along the telling.
    stride = len(beats) // MOST_BEATS + 1
    order = sorted(range(len(beats)), key=lambda n: (not beats[n].flashback, n % stride))
    shown = [beats[n] for n in study.first(order, MOST_BEATS, "points: flashbacks, then a spread")]
    return {
        "points": [(axis.x(beat.told_at) + axis.step / 2, heights[beat.t], beat) for beat in shown],
        "flashbacks": sum(beat.flashback for beat in beats),
        "radius": min(4.5, max(2.0, axis.step / 2)),
        "axis": axis,
        "ticks": axis.ticks(study.chapter),
        "levels": [(heights[t], study.time(t)) for t in times[:: len(times) // MOST_LABELS + 1]],
        "height": TOP + HEIGHT + 12,
    }
