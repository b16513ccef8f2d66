"""What the world rests on: its supply, diversity and grounding."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from ....agents.instruments.verbs import instruments
from ....agents.instruments.wording import lines
from ..study import Study

TITLE = "Instruments"
NEEDS = "The instruments read the facts that are visible in this frame."
MAX_STEPS = 10_000  # fewer than `fabulog instruments` takes, since this is one section of many


def build(study: Study) -> dict[str, Any] | None:
    readings = instruments(study.whole_world, max_steps=MAX_STEPS, **study.perspective)
    if not readings.facts:
        return None
    if any(view.bounded for view in readings.supply.views):
        study.notes.append("`fabulog instruments` follows each view further.")
    groups = groupby(lines(readings), lambda line: line.instrument)
    return {"facts": readings.facts, "groups": [(title, list(rows)) for title, rows in groups]}
