"""The folded facts of a scene, as data and as text for a prompt."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Unpack

from ...common.results import Grid, Result
from ...common.times import Time, When
from ...common.values import Compound, Value, row_key, sort_key, to_python
from ...errors import choose
from ...world import standard
from ...world.access import Readable, reading, time_argument
from ...world.models import Fact
from ...world.perspective import Perspective
from ...world.reasoner import View
from ..arguments import count_argument, entity_list
from .scores import read_salience
from .state import read_state
from .timeline import Event, in_time_order

LENSES = ("current_state", "character_sheet", "establishing_set", "what_happened", "situation")


class Key(NamedTuple):
    entity: str
    attribute: str


class Line(NamedTuple):
    entity: str
    attribute: str
    value: Any


class Snapshot(Result):
    """All that holds of some things at one time.

    `facts` are reported by representative and key. `disputed` has the rows behind `conflicted`.
    `unresolved` includes the `unknowable`. `truncated` counts what the budget dropped.
    """

    lens: str
    facts: list[Fact]
    quantities: list[Line]
    conflicted: list[Key]
    unresolved: list[Key]
    unknowable: list[Key]
    uncertain: list[Key]
    defaults: list[Line]
    events: list[Event]
    disputed: list[Fact]
    salience: dict[str, float]
    truncated: int

    def render(self, max_chars: int | None = None) -> str:
        """Compact text, a line for each thing. To fit `max_chars`, the least salient goes first."""
        from .rendering import render

        return render(self, None if max_chars is None else count_argument("max_chars", max_chars))

    def grid(self) -> Grid:
        held = [Line(fact.entity, fact.attribute, fact.value) for fact in self.facts]
        rows = [(*entry, ("conflicted" if entry[:2] in self.conflicted else "")) for entry in held]
        rows += [(*entry, "total") for entry in self.quantities]
        rows += [(*entry, "default") for entry in self.defaults]
        for key in self.unresolved:
            rows.append((*key, None, "unknowable" if key in self.unknowable else "unresolved"))
        return ["entity", "attribute", "value", "note"], sorted(rows, key=lambda row: row[:2])

    def __str__(self) -> str:
        return self.render()


def folded(view: View, entity: str, key: str, value: Value, seq: int) -> Fact:
    if key == "same_as":  # by representative, it would say that a thing is itself
        return view.fact(seq)
    fact = view.fact(seq)  # made just now, so nothing else has seen it
    fields = vars(fact)
    if fields["attribute"] != key:
        fields["details"]["written_as"] = fields["attribute"]
    fields.update(entity=entity, attribute=key, value=view.value(value, seq))
    return fact


def _within_budget(
    rows: list[Any], salience: dict[str, float], budget: int | None, view: View
) -> list[Any]:
    """`rows` are (entity, part, key, value, seq). Only facts and totals count, or are dropped."""
    counted = [row for row in rows if row[1] in ("fact", "quantity")]
    if budget is None or len(counted) <= budget:
        return rows
    optional = [row for row in counted if (row[2],) not in standard.table("essential")]
    optional.sort(key=lambda row: (salience[row[0]], view.start_of(row[4])))
    dropped = set(optional[: len(counted) - budget])
    return [row for row in rows if row not in dropped]


def read_snapshot(
    view: View, ids: Sequence[str], lens: str, budget: int | None, since: Time | None = None
) -> Snapshot:
    things = sorted(view.call("pictured", lens, Compound(tuple(ids))))
    things = [each for each in things if since is None or not view.call("too_early", each, since)]
    every = [(thing, *row) for thing in things for row in view.call("picture", lens, thing)]
    every.sort(key=lambda row: (row[:3], sort_key(row[3]), row[4]))
    salience = {thing: read_salience(view, thing) for thing in things}
    rows = _within_budget(every, salience, budget, view)

    def keys(*parts: str) -> list[Key]:
        return sorted({Key(row[0], row[2]) for row in rows if row[1] in parts})

    def facts(part: str) -> list[Fact]:
        return [folded(view, e, key, value, seq) for e, p, key, value, seq in rows if p == part]

    def total(entity: str, key: str, seq: int) -> Any:
        then = view.at(as_of=view.start_of(seq)) if lens == "establishing_set" else view
        return read_state(then, entity, key).value

    fallbacks = [(thing, *row) for thing in things for row in view.call_hooked("fallback", thing)]
    shown = {row[0] for row in rows}
    return Snapshot.of_fields(
        {
            "lens": lens,
            "facts": facts("fact"),
            "quantities": [
                Line(r[0], r[2], total(r[0], r[2], r[4])) for r in rows if r[1] == "quantity"
            ],
            "conflicted": keys("conflicted"),
            "unresolved": keys("unresolved", "unknowable"),
            "unknowable": keys("unknowable"),
            "uncertain": keys("uncertain"),
            "defaults": [Line(*map(to_python, row)) for row in sorted(fallbacks, key=row_key)],
            "events": list(in_time_order(view, (t for t in shown if view.call("happened", t)))),
            "disputed": facts("conflicted"),
            "salience": salience,
            "truncated": len(every) - len(rows),
        }
    )


def snapshot(
    world: Readable,
    ids: str | Iterable[str],
    lens: str = "current_state",
    budget: int | None = None,
    *,
    since: When | None = None,
    **perspective: Unpack[Perspective],
) -> Snapshot:
    """The folded facts of some things and all that is inside them.

    `budget` is a number of facts. The least salient go first, but never kinds or containment.
    `since` leaves out earlier events.
    """
    limit = None if budget is None else count_argument("budget", budget)
    with reading(world, perspective) as view:
        start = time_argument(world, "since", since)
        return read_snapshot(view, entity_list(ids), choose("lens", lens, LENSES), limit, start)
