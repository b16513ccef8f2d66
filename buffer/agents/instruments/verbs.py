"""`World.instruments`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Unpack

from ...search.arguments import Embed
from ...world.access import Writable
from ...world.perspective import Perspective

if TYPE_CHECKING:
    from .models import Readings

THRESHOLD, CLUSTER_THRESHOLD, MAX_STEPS = 0.3, 0.5, 100_000


def instruments(
    world: Writable,
    *,
    seeds: str | Iterable[str] | Mapping[str, float] | None = None,
    queries: str | Iterable[str] | None = None,
    threshold: float = THRESHOLD,
    cluster_threshold: float = CLUSTER_THRESHOLD,
    embed: Embed | None = None,
    since: int | None = None,
    max_steps: int = MAX_STEPS,
    **perspective: Unpack[Perspective],
) -> Readings:
    """The supply, diversity and grounding of the visible facts. Nothing is written.

    `seeds` are texts to look for, each at `threshold` or at its own in a mapping. `queries` are
    goals to measure beside the rules and watches. `embed(text)` gives a vector to use in place
    of token counts. `since`, a seq, reads what was added after it instead, less duplicates.
    `max_steps` bounds the goals that are followed in the proofs of each view.
    """
    from .reading import checked_request, take_readings

    request = checked_request(seeds, queries, threshold, cluster_threshold, embed, since, max_steps)
    return take_readings(world, request, perspective)
