"""What one key has held, as intervals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ...common.results import Listing, Result, T, show
from ...common.stretches import MaybeLazy, changes, gathered
from ...common.times import Time, real
from ...common.values import Compound, to_engine
from ...engine.compiler import Lasting
from ...log.record import EXACT
from ...text import printable
from ...world.models import Fact, Status
from ...world.reasoner import View
from .state import state_of


class Interval(Result):
    """A stretch of time over which an attribute does not change. A limit of None is open."""

    valid_from: int | float | None
    valid_to: int | float | None
    status: Status
    value: Any
    values: list[Any]
    facts: MaybeLazy[Fact]

    def sentence(self, say: Callable[[Any], str] = show) -> str:
        when = self.chronology.show
        start = "always" if self.valid_from is None else f"from {when(self.valid_from)}"
        end = "" if self.valid_to is None else f" until {when(self.valid_to)}"
        status = f" ({self.status})" if self.status != "known" else ""
        status += " (a guess)" * (bool(self.facts) and all(fact.guessed for fact in self.facts))
        held = ", ".join(map(say, self.values)) + status if self.values else self.status
        return printable(f"{start}{end}: {held}")

    def __str__(self) -> str:
        return self.sentence()


class Timeline(Listing[T]):
    """Intervals or events, printed one to a line."""

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "nothing known"


def read_history(view: View, entity: str, attribute: str) -> Listing[Interval]:
    return read_histories(view, [entity], attribute)[entity]


def read_histories(view: View, ids: Iterable[str], attribute: str) -> dict[str, Listing[Interval]]:
    parts: dict[str, list[Lasting]] = {entity: [] for entity in ids}
    asked = Compound(tuple(parts)), attribute
    times = sorted(view.call("any_turning", *asked))
    for (entity, *part), start, stop in view.sweep("as_of", times, "brief_reading", *asked):
        parts[entity].append((tuple(part), start, stop))
    return {entity: _history(view, times, own) for entity, own in parts.items()}


def _history(view: View, times: list[Time], parts: list[Lasting]) -> Listing[Interval]:
    # Each of a total's intervals cites every row so far, so those are listed only on demand.
    counted = [(view.fact(row[2]), a, b) for row, a, b in parts if row[0] == "counted"]
    counted.sort(key=lambda entry: entry[0].seq)
    needed = [part for part in parts if part[0][0] != "counted" or view.records[part[0][2]][EXACT]]
    places = {place for _, *span in parts for place in span}
    intervals: list[dict[str, Any]] = []
    previous = None
    for place, holding in changes(needed, sorted(places - {len(times)})):
        view.session.check()
        state = state_of(view, holding)
        now = state.status, to_engine(state.values)
        if now != previous:
            previous = now
            if intervals:
                intervals[-1]["valid_to"] = times[place]
            fields = {"status": state.status, "value": state.value, "values": state.values}
            intervals.append({"valid_from": real(times[place]), "valid_to": None, **fields})
        is_total = counted and state.values and not state.conflicting
        intervals[-1].setdefault("facts", []).append(
            place if is_total else state.conflicting or state.facts
        )
    for fields in intervals:
        cited = partial(_cited, fields["facts"], counted)
        fields["facts"] = gathered(cited, len(counted) * len(intervals))
    return Timeline(
        Interval.of_fields(one, view.chronology) for one in intervals if one["status"] != "unknown"
    )


def _cited(turns: list[int | list[Fact]], counted: list[Lasting]) -> Iterator[Fact]:
    """The facts of each turn, each once. A total's turn is given by its place."""
    facts: dict[int, Fact] = {}
    for turn in turns:
        if isinstance(turn, int):
            turn = [fact for fact, start, stop in counted if start <= turn < stop]
        facts.update((fact.seq, fact) for fact in turn)
    return iter(facts.values())
