"""Where things were last seen, and what is left in each purse, in real time."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from fabulog import World

HOME = "place:home"
ZONE = ZoneInfo("Europe/London")
HALF_LIFE = timedelta(days=7)
STALE_BELOW = 0.5  # of recency: a sighting is stale once it is a half-life old


def open_world(
    path: str | os.PathLike[str] | None = None, clock: Callable[[], float] = time.time
) -> World:
    world = World(path, mode="tracking", timezone=ZONE.key, clock=clock)
    if not world.head:
        world.declare("balance", fold_policy="accrue")
        world.declare("in", decay_halflife_seconds=HALF_LIFE.total_seconds())
    return world


def _fact(entity: str, attribute: str, value: Any, **fields: Any) -> dict[str, Any]:
    return {"entity": entity, "attribute": attribute, "value": value, **fields}


class Household:
    def __init__(self, world: World) -> None:
        self.world = world

    def add(self, thing: str, name: str, kind: str, place: str) -> None:
        self.world.ingest_structured(
            [_fact(thing, "name", name), _fact(thing, "kind", kind), _fact(thing, "in", place)]
        )

    def saw(self, who: str, thing: str, place: str) -> None:
        self.world.ingest_structured([_fact(thing, "in", place, status="observed", source=who)])

    def count(self, purse: str, amount: str) -> None:
        """A count replaces the running total. Amounts are text, so no float ever rounds them."""
        self.world.ingest_structured([_fact(purse, "balance", {"$decimal": amount})])

    def book(self, purse: str, amount: str, date: str, receipt: str) -> str:
        """Enter a payment on the day that it was made. A receipt entered twice counts once."""
        payment = _fact(purse, "balance", {"$decimal": amount}, value_type="delta", valid_from=date)
        return self.world.ingest_structured([payment], key=receipt).ids[0]

    def balance(self, purse: str, date: str | None = None) -> Decimal | None:
        held: Decimal | None = self.world.state(purse, "balance", as_of=date).value
        return held

    def cash(self) -> Decimal | None:
        total: Decimal | None = self.world.aggregate(HOME, "balance", recursive=True).value
        return total

    def name(self, thing: str) -> str:
        return str(self.world.state(thing, "name").value or thing)

    def find(self, words: str) -> str:
        found = self.world.refer(words)
        if found.entity_id is None:
            return f"{words}: {found}"
        thing, trust = found.entity_id, self.world.confidence(found.entity_id, "in")
        if trust.fact is None or trust.last_observed_at is None:
            return f"{self.name(thing)}: never seen"
        day = datetime.fromtimestamp(trust.last_observed_at, ZONE).date()
        notes = f"confidence {trust.score:.2f}" + (", disputed" if trust.conflicted else "")
        notes += ", stale" if trust.recency is not None and trust.recency < STALE_BELOW else ""
        return f"{self.name(thing)}: {self.name(trust.fact.value)}, seen {day} ({notes})"
