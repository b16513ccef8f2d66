"""One question in several spellings: the slowest, beside the quickest.

The world is a game's log, with many gifts and few thefts. Each query follows a write, so no earlier
answer serves it.
"""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from fabulog import World

from .harness import Measurement, agree, main

PEOPLE, ROOMS, THINGS = 30, 40, 300
# Each spelling is also run with its goals in every other order.
QUESTIONS = {
    "who stole": [
        ["participant(Ev, agent, X)", "event(Ev, theft, _)"],
        ["state(Ev, agent, X)", "state(Ev, kind, theft)"],
    ],
    "what one person stole": [
        ["participant(Ev, agent, person:p1)", "event(Ev, theft, _)", "state(Ev, item, X)"],
        ["state(Ev, agent, person:p1)", "state(Ev, kind, theft)", "state(Ev, item, X)"],
    ],
    "who wants what was given": [["state(X, wants, T)", "state(Ev, item, T)"]],
    "where the wanted things are": [["state(X, wants, T)", "inside(T, P)"]],
    "whose things the king holds": [
        ["state(K, title, king)", "state(T, in, K)", "state(T, owner, X)"],
    ],
    "what the king did": [["state(K, title, king)", "participant(Ev, _, K)", "event(Ev, X, _)"]],
}


def _facts(turns: int) -> Iterator[dict[str, Any]]:
    chance = random.Random(1)

    def any_of(prefix: str, count: int) -> str:
        return f"{prefix}{chance.randrange(count)}"

    def facts(entity: str, turn: int, **values: str) -> Iterator[dict[str, Any]]:
        for attribute, value in values.items():
            yield {"entity": entity, "attribute": attribute, "value": value, "valid_from": turn}

    yield from facts("person:p0", 0, title="king")
    for number in range(PEOPLE):
        yield from facts(f"person:p{number}", 0, wants=any_of("obj:i", THINGS))
    for number in range(THINGS):
        yield from facts(f"obj:i{number}", 0, owner=any_of("person:p", PEOPLE))
    for turn in range(1, turns):
        agent, patient = any_of("person:p", PEOPLE), any_of("person:p", PEOPLE)
        thing, kind = any_of("obj:i", THINGS), "theft" if chance.random() < 0.1 else "gift"
        yield from facts(
            f"event:t{turn}", turn, kind=kind, agent=agent, patient=patient, item=thing
        )
        yield from facts(thing, turn, **{"in": patient})
        yield from facts(agent, turn, **{"in": any_of("place:r", ROOMS)})


def _least_time(world: World, goal: str) -> tuple[float, set[Any]]:
    times = []
    for turn in range(4):
        world.ingest_structured(
            [{"entity": "obj:clock", "attribute": "shows", "value": turn}], at=0
        )
        start = time.process_time()
        found = world.query(goal)
        times.append(time.process_time() - start)
    return min(times), {frozenset(zip(found.columns, row, strict=True)) for row in found.rows}


def run(quick: bool) -> Iterator[Measurement]:
    with World() as world:
        world.ingest_structured(list(_facts(1_000 if quick else 5_000)))
        for title, spellings in QUESTIONS.items():
            goals = [", ".join(order) for goals in spellings for order in permutations(goals)]
            times, answers = zip(*(_least_time(world, goal) for goal in goals), strict=True)
            for answer in answers:
                agree(title, answer, answers[0])
            title = f"{title}, the slowest of {len(goals)} spellings"
            yield Measurement(title, max(times), "the quickest", min(times)).at_most(2)


if __name__ == "__main__":
    main(run)
