"""The story bible, which the live page shows beside the report's own sections."""

from __future__ import annotations

from typing import Any, cast

from ....world.perspective import Perspective
from ...bible.gathering import gather
from ...bible.layout import blocks_of
from ..study import Study

TITLE = "Bible"
NEEDS = "No person, place or thing has been read yet."


def build(study: Study) -> dict[str, Any] | None:
    found = gather(study.whole_world, TITLE, cast(Perspective, study.asked))
    return {"blocks": blocks_of(found), "top": 3} if found.entries else None
