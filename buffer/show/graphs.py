"""A world as networkx graphs, and as GEXF for Gephi."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import Any, Unpack

from ..common.extras import optional
from ..common.files import check_output, write_file
from ..common.results import show
from ..common.values import to_python
from ..errors import choose
from ..verbs.measures import company
from ..verbs.packs import Pack
from ..world.access import Readable, limited, locked, view_of
from ..world.perspective import Perspective
from ..world.reasoner import View

Edge = tuple[str, str, dict[str, Any]]
GRAPH_TYPES = {
    "characters": "Graph",
    "speakers": "Graph",
    "containment": "DiGraph",
    "map": "DiGraph",
    "relations": "MultiDiGraph",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _containment(view: View) -> Iterator[Edge]:
    for thing, container in view.call("directly_in"):
        if not view.call("is_event", thing):
            [(_, seq)] = view.call("placed", thing)
            yield thing, container, {"label": view.fact(seq).attribute}


def _speakers(view: View) -> Iterator[Edge]:
    pairs = Pack(view, "network").call("speaks_with")
    return ((a, b, {"weight": segments}) for a, b, segments in pairs if a < b)


def _map(view: View) -> Iterator[Edge]:
    return ((a, b, {}) for a, b in view.call("passage"))


def _relations(view: View) -> Iterator[Edge]:
    for entity, attribute, value in view.call("state"):
        if isinstance(value, str) and ":" in value and view.call("relation", attribute):
            rows = [seq for held, seq in view.call("holding", entity, attribute) if held == value]
            if any(fact.value_type == "entity" for fact in view.facts(rows)):
                yield entity, value, {"label": attribute}


_EDGES: dict[str, Callable[[View], Iterator[Edge]]] = {
    "speakers": _speakers,
    "containment": _containment,
    "map": _map,
    "relations": _relations,
}


def _described(view: View, entity: str) -> dict[str, str]:
    kinds = [show(to_python(kind)) for kind, _ in view.call("holding", entity, "kind")]
    label = view.one("display_name", entity) or entity
    described = {"label": label, "kind": min(kinds, default=entity.partition(":")[0])}
    if view.call("holding", entity, "name"):
        described["name"] = label
    for sex, _ in view.call("holding", entity, "sex"):
        described["sex"] = show(to_python(sex))
    return described


def gexf_bytes(graph: Any) -> bytes:
    text = "\n".join(optional("networkx", "networkx").generate_gexf(graph))
    legal = _NOT_XML.sub("\ufffd", text)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{legal}\n'.encode()


def to_networkx(
    world: Readable, kind: str = "characters", **perspective: Unpack[Perspective]
) -> Any:
    """A graph whose nodes are ids, each with a `label` and a `kind`, and any `name` and `sex`.

    `speakers`: those who speak in the same segment, with their number as the `weight`.
    `characters`: who is with whom, with `weight`, `meetings` and `events`. `containment`: from
    each thing to its container. `map`: the passages. `relations`: every other fact whose
    value is an entity, keyed by its attribute.
    """
    kind = choose("kind", kind, tuple(GRAPH_TYPES))
    graph = getattr(optional("networkx", "networkx"), GRAPH_TYPES[kind])()
    with locked(world):
        if kind == "characters":
            for pair in company(world, **perspective):
                counts = {"meetings": pair.meetings, "events": pair.events}
                graph.add_edge(pair.a, pair.b, weight=pair.weight, **counts)
        view = view_of(limited(world, perspective), perspective)
        edges = _EDGES[kind](view) if kind in _EDGES else ()
        if kind == "speakers":  # some speak with nobody
            graph.add_nodes_from(sorted(Pack(view, "network").call("voice")))
        for a, b, data in sorted(edges, key=repr):
            graph.add_edge(a, b, *[data["label"]] if kind == "relations" else (), **data)
        for entity, data in graph.nodes(data=True):
            data.update(_described(view, entity))
    return graph


def to_gexf(
    world: Readable,
    path: str | os.PathLike[str],
    kind: str = "characters",
    *,
    force: bool = False,
    **perspective: Unpack[Perspective],
) -> None:
    """Write one of the graphs of `to_networkx` as a GEXF file."""
    check_output(path, ".gexf", force=force)
    write_file(path, [gexf_bytes(to_networkx(world, kind, **perspective))], ".gexf", force=force)
