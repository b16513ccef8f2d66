"""Where things are over the stretch of time that a question is about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ...common.stays import Stay
from ...common.times import is_real
from ...verbs.reads.state import read_state
from ..answer import Answer
from .context import Context, literal

_MOST_CITED = 40


def span(c: Context, stay: Stay) -> str:
    """Return " from … until …", without an end that is unknown."""
    if c.clock.counted and c.say(stay.container) == c.when(stay.start):
        return ""  # a scene is its own time
    start = f" from {c.when(stay.start)}" if is_real(stay.start) else ""
    return start + (f" until {c.when(stay.end)}" if is_real(stay.end) else "")


def stays(
    c: Context, thing: str | None = None, container: str | None = None, *, directly: bool = False
) -> list[Stay]:
    """Return the stays that touch the question's window, or hold at its time, in story order."""
    ends = literal(thing) if thing else "Thing", literal(container) if container else "Container"
    goal = ("during({}, in, {}, From, To)" if directly else "stayed({}, {}, From, To)").format(
        *ends
    )
    start, last = (c.window or (c.view.axes.as_of,) * 2)[:2]
    found: list[Stay] = []
    for row in sorted(c.solve(goal)):
        cells = iter(row)
        stay = Stay(thing or next(cells), container or next(cells), *cells)
        if found and found[-1][:2] == stay[:2] and stay.start <= found[-1].end:
            stay = stay._replace(start=found[-1].start, end=max(stay.end, found.pop().end))
        found.append(stay)
    found = [
        s for s in found if s.start <= last and start < s.end and not s.thing.startswith("event:")
    ]
    return sorted(found, key=lambda stay: (stay.start, -stay.end, stay.thing))


def stays_said(
    c: Context, lines: Iterable[str], values: Iterable[Any], found: Sequence[Stay]
) -> Answer:
    times = (
        (s.thing, max(s.start, c.window.start) if c.window else c.view.axes.as_of)
        for s in found[:_MOST_CITED]
    )
    states = [read_state(c.view.at(as_of=time), thing, "in") for thing, time in times]
    return c.of_states(
        "\n".join(dict.fromkeys(lines) if c.clock.counted else lines), values, states
    )
