"""One edge added to or removed from a world under a large closure, beside deriving it afresh."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from typing import Any

from fabulog import World

from .harness import Measurement, agree, main, timed

RULES = "path(X, Y) :- state(X, to, Y).  path(X, Z) :- path(X, Y), state(Y, to, Z)."
WHOLE, COUNT, BOUND = "path(X, Y)", "N = count { path(_, _) }", "path(n:0, Y)"
EDITS = 5


def _edge(start: int, end: int) -> dict[str, Any]:
    return {"entity": f"n:{start}", "attribute": "to", "value": f"n:{end}"}


def _chain(length: int) -> World:
    world = World()
    world.add_rules(RULES)
    world.ingest_structured([_edge(i, i + 1) for i in range(length)])
    return world


def _edit_seconds(goal: str, length: int, *, is_watched: bool) -> float:
    """Each edit lengthens the chain, or cuts that edge off. Its write is timed with the answer."""
    with _chain(length) as world:
        watch = world.watch(goal, lambda _: None) if is_watched else None

        def edit(ids: list[str]) -> list[str]:
            if ids:
                world.retract(ids[0])
            added = [] if ids else world.ingest_structured(_edge(length, length + 1)).ids
            if not watch:
                world.query(goal)
            return added

        ids, times = edit(edit([])), []
        for _ in range(2 * EDITS - 1):
            ids, seconds = timed(edit, ids)
            times.append(seconds)
        with world.branch() as fresh:
            agree(goal, (watch.rows if watch else world.query(goal)).rows, fresh.query(goal).rows)
    return statistics.median(times)


def run(quick: bool) -> Iterator[Measurement]:
    length = 300 if quick else 1414
    with _chain(length) as world:
        world.query(COUNT)  # so that compiling is not timed
        with world.branch() as fresh:
            ((rows,),), afresh = timed(lambda: fresh.query(COUNT).rows)
    for how, goal in (("a watch of", WHOLE), ("reading", COUNT), ("reading", BOUND)):
        seconds = _edit_seconds(goal, length, is_watched=goal == WHOLE)
        title = f"one edge under a closure of {rows:,} rows, {how} `{goal}`"
        found = Measurement(title, seconds, "counting the closure afresh", afresh)
        yield found if quick else found.at_least(50)


if __name__ == "__main__":
    main(run)
