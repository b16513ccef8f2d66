"""Whose claims have held up."""

from __future__ import annotations

from typing import Any

from ....agents.council.grading import due, outcomes, reputations
from ..study import Study

TITLE = "Whom to trust"
NEEDS = "A claim is a fact with a `source`. It is graded by the facts that have none."
MOST_ACTORS, MOST_MISSES = 30, 40


def build(study: Study) -> dict[str, Any] | None:
    # The page shows one frame's truth, so that frame is the judge.
    asked = {**study.perspective, "judge": study.frame}
    ranked = reputations(study.world, **asked)
    if not ranked:
        return None
    misses = [found for found in outcomes(study.world, **asked) if found.grade == "incorrect"]
    misses.sort(key=lambda miss: miss.falsehood != "lie")
    busiest = sorted(ranked, key=lambda one: -(one.correct + one.partial + one.incorrect))
    what = "sources: those most often graded. `fabulog reputation` has them all"
    shown = {one.actor for one in study.first(busiest, MOST_ACTORS, what)}
    return {
        "judge": study.frame,
        "actors": [one for one in ranked if one.actor in shown],
        "misses": study.first(misses, MOST_MISSES, "false claims, lies first"),
        "due": len({review.claim for review in due(study.world, **asked)}),
    }
