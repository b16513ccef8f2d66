"""Places, and the passages between them."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

from ..graphs import Node, place
from ..study import Study

TITLE = "Map"
NEEDS = "Join places with `connects_to`, `adjacent_to` or, for one way only, `leads_to`."
MOST_PLACES = 120
_RADIUS = 6


def _outwards(neighbours: dict[str, list[str]]) -> list[str]:
    """Places from the best connected outwards, so that a map that is cut short hangs together."""
    order: dict[str, None] = {}
    for start in sorted(neighbours, key=lambda name: -len(neighbours[name])):
        waiting = [start]
        for here in waiting:
            if here not in order:
                order[here] = None
                waiting += neighbours[here]
    return list(order)


def _arrow(start: Node, end: Node) -> tuple[float, float, float]:
    """Where a one-way passage's arrow lies, and its angle."""
    angle = math.degrees(math.atan2(end.y - start.y, end.x - start.x))
    return (start.x + end.x) / 2, (start.y + end.y) / 2, angle


def build(study: Study) -> dict[str, Any] | None:
    passages = dict.fromkeys(study.rows("passage(A, B)"), 1.0)
    if not passages:
        return None
    neighbours = defaultdict(list)
    for a, b in passages:
        neighbours[a].append(b)
        neighbours[b].append(a)
    shown = study.first(_outwards(neighbours), MOST_PLACES, "places, from the best connected out")
    kept = {(a, b): 1.0 for a, b in passages if a in shown and b in shown}
    nodes, height = place([Node(name, study.name(name), _RADIUS) for name in shown], kept)
    edges = [
        (nodes[a], nodes[b], None if (b, a) in kept else _arrow(nodes[a], nodes[b]))
        for a, b in kept
        if a < b or (b, a) not in kept
    ]
    headline = len(neighbours), "mapped place"
    return {"headline": headline, "nodes": nodes.values(), "edges": edges, "height": height}
