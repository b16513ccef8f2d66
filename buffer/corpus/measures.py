"""The tables that a corpus can give by name. Each is a function of a world."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..api import World
from ..common.results import TIME
from ..common.rows import Rows
from ..common.values import to_python
from ..verbs.packs import Pack
from ..world.access import reading

_OF_A_NETWORK = {
    "size": "network_size",
    "density": "density",
    "average_degree": "average_degree",
    "max_degree": "max_degree",
}
_OF_A_SPEAKER = {
    "segments": "segment_count",
    "speeches": "speech_count",
    "words": "word_count",
    "degree": "degree",
    "weighted_degree": "weighted_degree",
}


def network(world: World, **perspective: Any) -> dict[str, Any]:
    with reading(world, perspective) as view:
        pack = Pack(view, "network")
        return {column: to_python(pack.one(name)) for column, name in _OF_A_NETWORK.items()}


def characters(world: World, **perspective: Any) -> list[dict[str, Any]]:
    with reading(world, perspective) as view:
        pack = Pack(view, "network")
        counts = {column: dict(pack.call(name)) for column, name in _OF_A_SPEAKER.items()}
        return [
            {
                "who": who,
                "name": view.one("display_name", who),
                "sex": next((to_python(sex) for sex, _ in view.call("holding", who, "sex")), None),
                **{column: of_each[who] for column, of_each in counts.items()},
            }
            for who in sorted(pack.call("voice"))
        ]


def findings(world: World, **perspective: Any) -> Rows:
    """Row ids mean nothing outside their world, so a finding is given with its sources."""
    found = world.check(**perspective)
    rows = ((v.check, v.subject, v.t, v.message, "; ".join(v.sources)) for v in found)
    return Rows.of(
        ["check", "subject", "t", "message", "sources"], rows, found.chronology, {"t": TIME}
    )


MEASURES: dict[str, Callable[..., Any]] = {
    "network": network,
    "characters": characters,
    "company": World.company,
    "secrets": World.secrets,
    "telling_order": World.telling_order,
}
