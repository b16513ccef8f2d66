"""Confidence and salience."""

from __future__ import annotations

from typing import Any, Unpack

from ...common.results import Result
from ...common.values import Compound
from ...world.access import Readable, reading
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import attribute_argument, entity_argument
from .knowledge import frame_list


class Confidence(Result):
    """How far a value can be trusted, with the factors of that score.

    `score` is None for a set, a total or an absent key. `corroboration` counts other witnesses.
    `last_observed_at` is a story time, and `last_confirmed_at_wallclock` is when it was recorded.
    """

    score: float | None
    provenance: float | None
    recency: float | None
    corroboration: int
    conflicted: bool
    last_observed_at: int | float | None
    last_confirmed_at_wallclock: float | None
    fact: Fact | None


def read_confidence(view: View, entity: str, attribute: str) -> Confidence:
    parts = dict(view.call("confidence_part", entity, attribute, view.reasoner.now()))
    fields: dict[str, Any] = {name: parts.get(name) for name in Confidence.model_fields}
    for name in ("score", "provenance", "recency"):
        fields[name] = float(parts[name]) if name in parts else None
    fields["corroboration"] = parts.get("corroboration", 0)
    fields["conflicted"] = "conflicted" in parts
    fields["fact"] = view.fact(parts["fact"]) if parts else None
    return Confidence.of_fields(fields)


def read_salience(view: View, entity: str) -> float:
    return float(view.one("salience", entity))


def confidence(world: Readable, entity: str, attribute: str, **perspective: Any) -> Confidence:
    """How far a held value can be trusted. `frame` may be a list, read as their union."""
    given = perspective.pop("frame", None)
    about = entity_argument(entity), attribute_argument(attribute)
    with reading(world, perspective) as view:
        frames = sorted(set(frame_list(view.axes.frame if given is None else given)))
        for frame in frames:
            view.confinement.check("frame", frame)
        union = frames[0] if len(frames) == 1 else Compound(tuple(frames))
        return read_confidence(view.at(frame=union), *about)


def salience(world: Readable, entity: str, **perspective: Unpack[Perspective]) -> float:
    """From 0 to 1: how lately a thing was mentioned, how much points at it, how often it
    changed. It is for ranking, and says nothing of truth."""
    with reading(world, perspective) as view:
        return read_salience(view, view.one("rep", entity_argument(entity)))
