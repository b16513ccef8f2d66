"""The author's scene list and sheets against the manuscript."""

from __future__ import annotations

from typing import Any

from ..study import Study

TITLE = "Plan against draft"
NEEDS = "This needs a manuscript, with a scene list or a cast sheet beside it."
MOST_CELLS = 600


def build(study: Study) -> dict[str, Any] | None:
    if not study.head or not (plan := study.findings.plan):
        return None
    cells = study.first(plan.cells, MOST_CELLS, "cells; `fabulog check` lists them all")
    return {"chapters": plan.chapters, "cells": cells}
