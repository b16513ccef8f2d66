"""All that a frame has: its things, and its rows."""

from __future__ import annotations

from typing import Any

from ...common.results import Listing
from ...world.access import Readable, reading
from ...world.items import checked_text
from ...world.models import Fact, Ids
from ..arguments import attribute_argument, entity_argument


def _prefix(given: str | None) -> str:
    return "" if given is None else checked_text(given, "prefix").lower()


def entities(
    world: Readable, frame: str | None = None, prefix: str | None = None, **perspective: Any
) -> Ids:
    """Each thing that a visible row speaks of, sorted. `prefix` is such as "place:"."""
    with reading(world, {"frame": frame, **perspective}) as view:
        return Ids(sorted(view.call("listed_entity", _prefix(prefix))))


def facts(
    world: Readable,
    frame: str | None = None,
    entity: str | None = None,
    attribute: str | None = None,
    prefix: str | None = None,
    **perspective: Any,
) -> Listing[Fact]:
    """List the visible rows in the log's order, including values that were later replaced."""
    about = "" if entity is None else entity_argument(entity)
    key = "" if attribute is None else attribute_argument(attribute)
    with reading(world, {"frame": frame, **perspective}) as view:
        return Listing(view.facts(view.call("listed_fact", about, key, _prefix(prefix))))
