"""A thing, and what lies around it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Unpack

from ...common.results import Grid, Result
from ...common.values import sort_key
from ...errors import choose
from ...text import printable
from ...world.access import Readable, reading
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import count_argument, entity_argument, one_or_several
from .scores import read_salience
from .snapshot import Key, folded

EDGE_KINDS = ("containment", "lateral", "relations", "events")


class Neighbor(Result):
    """A thing near another. The row `fact` links it to `via`, a step nearer the centre."""

    entity: str
    kind: str
    via: str
    depth: int
    salience: float
    fact: Fact


class Neighborhood(Result):
    """A thing's state, and the things around it.

    `truncated` counts the neighbours that `max_fanout` and `budget` dropped. `frontier` are those
    at the limit of `depth`, whose own neighbours were not looked at.
    """

    entity: str
    state: list[Fact]
    conflicted: list[Key]
    unresolved: list[Key]
    neighbors: list[Neighbor]
    frontier: list[str]
    truncated: int

    def grid(self) -> Grid:
        columns = ["entity", "kind", "via", "depth", "salience"]
        return columns, [[getattr(near, name) for name in columns] for near in self.neighbors]

    def __str__(self) -> str:
        lines = [self.entity]
        for fact in self.state:
            disputed = (fact.entity, fact.attribute) in self.conflicted
            lines.append(f"  {fact}{' CONFLICTED' if disputed else ''}")
        lines += [f"  {key.attribute} is unresolved" for key in self.unresolved]
        lines += [f"  near {near.entity} ({near.kind})" for near in self.neighbors]
        lines += [f"  and {self.truncated} more"] if self.truncated else []
        return printable("\n".join(lines))


def _most_salient(near: Neighbor) -> tuple[float, int, str]:
    return -near.salience, near.depth, near.entity


def _spread(
    view: View, centre: str, depth: int, kinds: Sequence[str], max_fanout: int
) -> tuple[list[Neighbor], set[str]]:
    """The neighbours found breadth first, and those that the fan-out left behind."""
    found: dict[str, Neighbor] = {}
    passed_over: set[str] = set()
    ring = [centre]
    for distance in range(1, depth + 1):
        next_ring = []
        for via in ring:
            edges: dict[str, tuple[str, int]] = {}
            for kind in kinds:
                for other, seq in sorted(view.call("neighbor", via, kind)):
                    if other != centre and other not in found:
                        edges.setdefault(other, (kind, seq))
            ranked = sorted((-read_salience(view, other), other) for other in edges)
            passed_over.update(other for _, other in ranked[max_fanout:])
            for score, other in ranked[:max_fanout]:
                kind, seq = edges[other]
                fields = {"entity": other, "kind": kind, "via": via, "depth": distance}
                found[other] = Neighbor.of_fields(
                    fields | {"salience": -score, "fact": view.fact(seq)}
                )
                next_ring.append(other)
        if not (ring := next_ring):
            break
    return sorted(found.values(), key=_most_salient), passed_over - found.keys()


def read_neighborhood(
    view: View,
    entity: str,
    depth: int = 1,
    kinds: Sequence[str] = EDGE_KINDS,
    max_fanout: int = 64,
    budget: int | None = None,
) -> Neighborhood:
    centre = view.one("rep", entity)
    rows = sorted(
        view.call("picture", "current_state", centre), key=lambda r: (r[1], sort_key(r[2]))
    )
    neighbors, passed_over = _spread(view, centre, depth, kinds, max_fanout)
    kept = neighbors[:budget]

    def keys(*parts: str) -> list[Key]:
        return sorted({Key(centre, row[1]) for row in rows if row[0] in parts})

    return Neighborhood.of_fields(
        {
            "entity": centre,
            "state": [folded(view, centre, *r[1:]) for r in rows if r[0] in ("fact", "quantity")],
            "conflicted": keys("conflicted"),
            "unresolved": keys("unresolved", "unknowable"),
            "neighbors": kept,
            "frontier": sorted(near.entity for near in kept if near.depth == depth),
            "truncated": len(passed_over) + len(neighbors) - len(kept),
        }
    )


def neighborhood(
    world: Readable,
    entity: str,
    depth: int = 1,
    edge_kinds: str | Iterable[str] | None = None,
    max_fanout: int = 64,
    budget: int | None = None,
    **perspective: Unpack[Perspective],
) -> Neighborhood:
    """A thing's state, and its neighbours to some depth, most salient first.

    `max_fanout` limits those taken from each thing, and `budget` their number in all.
    """
    asked = EDGE_KINDS if edge_kinds is None else one_or_several(edge_kinds)
    chosen = {choose("An edge kind", kind, EDGE_KINDS) for kind in asked}
    with reading(world, perspective) as view:
        return read_neighborhood(
            view,
            entity_argument(entity),
            count_argument("depth", depth),
            [kind for kind in EDGE_KINDS if kind in chosen],
            count_argument("max_fanout", max_fanout),
            None if budget is None else count_argument("budget", budget),
        )
