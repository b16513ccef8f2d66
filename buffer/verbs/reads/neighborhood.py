"""A thing, and what lies around it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from typing import Any, Unpack

from ...common.results import Grid, Result
from ...common.values import sort_key
from ...errors import choose
from ...text import printable
from ...world.access import Readable, reading
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import count_argument, entity_argument, one_or_several
from .snapshot import Key, folded

EDGE_KINDS = ("containment", "lateral", "relations", "events")
Edge = tuple[float, str, int]  # the salience negated, the neighbour and the row
_FEW, _MANY = 8, 100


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


def _in_order(scored: Collection[tuple[Any, str, int]]) -> tuple[list[Edge], set[str]]:
    edges = sorted([(-float(score), other, seq) for score, other, seq in scored])
    return edges, {other for _, other, _ in edges}


def _edges(view: View, via: str, kind: str) -> list[tuple[list[Edge], set[str]]]:
    """In parts, each with its edges in order and the things that they lead to."""
    parts = [view.call("scored_neighbor", via, kind)]
    if kind in ("relations", "events"):
        parts += [view.call("scored_pointer", via, kind, b) for b in view.call("pointers", via)]
    return [view.digest(_in_order, p) if len(p) > _FEW else _in_order(p) for p in parts if p]


def _spread(
    view: View, centre: str, depth: int, kinds: Sequence[str], max_fanout: int
) -> tuple[list[Neighbor], int]:
    """The neighbours found breadth first, and how many the fan-out left behind."""
    found: dict[str, Neighbor] = {}
    met = [{centre}]
    ring = [centre]
    for distance in range(1, depth + 1):
        next_ring = []
        for via in ring:
            streams = []
            for place, kind in enumerate(kinds):
                for edges, others in _edges(view, via, kind):
                    met.append(others)
                    streams.append(_of_kind(edges, place))
            taken = 0
            for score, other, place, seq in merge(*streams):
                if taken == max_fanout:
                    break
                if other != centre and other not in found:
                    fields = {"entity": other, "kind": kinds[place], "via": via, "depth": distance}
                    found[other] = Neighbor.of_fields(
                        fields | {"salience": -score, "fact": view.fact(seq)}
                    )
                    next_ring.append(other)
                    taken += 1
        if not (ring := next_ring):
            break
    return sorted(found.values(), key=_most_salient), _count(view, met) - 1 - len(found)


def _union(*sets: set[str]) -> set[str]:
    return set().union(*sets)


def _count(view: View, sets: list[set[str]]) -> int:
    """How many things are in any of them. The large ones seldom change."""
    large = view.digest(_union, *sorted((each for each in sets if len(each) > _MANY), key=id))
    return len(large) + len(_union(*(each for each in sets if len(each) <= _MANY)) - large)


def _of_kind(edges: list[Edge], place: int) -> Iterator[tuple[float, str, int, int]]:
    return ((score, other, place, seq) for score, other, seq in edges)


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
            "truncated": passed_over + len(neighbors) - len(kept),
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
