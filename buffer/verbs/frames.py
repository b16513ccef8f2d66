"""Says so when someone names a frame that has nothing in it. The verbs themselves do not."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..common.ids import CANON, MIND, frame_name
from ..errors import BadArgument, nearest
from ..text import clipped
from ..world.access import Readable, limited, reading
from ..world.perspective import TIME_AXES, one_name_each
from ..world.reasoner import View
from .reads.reference import read_reference

_MOST_LISTED = 8


def near_frames(view: View, given: str) -> list[str]:
    frames = sorted(view.call("frame"))
    words = given.rpartition(":")[2].replace("_", " ")
    found = read_reference(view, words, rule="questioned")
    theirs = [MIND + who for who in (found.entity_id, *found.candidates, *found.suggestions) if who]
    near = [frame for frame in theirs if frame in frames] or nearest(given, frames, cutoff=80)
    return near or frames[:_MOST_LISTED]


def missing_frame(world: Readable, given: str | None, perspective: Mapping[str, Any]) -> str:
    """Why a read of this frame would find nothing; empty if it would find something.

    It says the same of a frame whose rows are all beyond the perspective's limits.
    """
    if given is None or (frame := frame_name(given)) == CANON:
        return ""
    limits = {name: one_name_each(perspective).get(name) for name in TIME_AXES}
    with reading(limited(world, limits), limits) as view:
        if view.call("in_use", frame):
            return ""
        near = " or ".join(f"`{name}`" for name in near_frames(view, frame))
    yet = " so far" if any(limit is not None for limit in limits.values()) else ""
    return f"The frame {clipped(frame)} holds nothing{yet}. Did you mean {near}?"


def require_frame(world: Readable, given: str | None, perspective: Mapping[str, Any]) -> None:
    if fault := missing_frame(world, given, perspective):
        raise BadArgument(fault)
