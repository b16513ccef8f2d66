"""A turn late in a long game, beside one in a game a tenth as long."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator
from typing import Any

from fabulog import World

from .harness import Measurement, agree, main, timed

HERO, ROOMS, TURNS_TIMED = "person:hero", 30, 15
Read = Callable[[World, int], Any]

READS: dict[str, tuple[Read, Callable[[int], Any]]] = {
    "`events(since=…)`": (
        lambda world, turn: [event.t for event in world.events(HERO, since=turn - 2)],
        lambda turn: [turn - 2, turn - 1, turn],
    ),
    "`neighborhood(budget=5)`": (
        lambda world, _: len(world.neighborhood(HERO, budget=5).neighbors),
        lambda _: 5,
    ),
    "a total": (lambda world, _: world.state(HERO, "gold").value, lambda turn: 2 * (turn + 1)),
}


def _turn(turn: int) -> list[dict[str, Any]]:
    event, room = f"event:turn{turn}", f"place:room{turn % ROOMS}"
    facts = [(HERO, "in", room), (event, "kind", "step"), (event, "agent", HERO)]
    items = [{"entity": e, "attribute": a, "value": v, "valid_from": turn} for e, a, v in facts]
    gain = {"attribute": "gold", "value": 2, "value_type": "delta"}
    return [*items, {"entity": HERO, **gain, "valid_from": turn}]


def _seconds(name: str, length: int) -> float:
    (read, expected), times = READS[name], []
    with World() as world:
        world.declare("gold", fold_policy="accrue")
        world.ingest_structured([item for turn in range(length) for item in _turn(turn)])
        for turn in range(length, length + TURNS_TIMED):
            world.ingest_structured(_turn(turn))
            answer, seconds = timed(read, world, turn)
            agree(name, answer, expected(turn))
            times.append(seconds)
    return statistics.median(times)


def run(quick: bool) -> Iterator[Measurement]:
    short = 200 if quick else 500
    for name in READS:
        late, early = _seconds(name, 10 * short), _seconds(name, short)
        title = f"{name} at turn {10 * short:,}"
        yield Measurement(title, late, f"itself at turn {short:,}", early).at_most(2)


if __name__ == "__main__":
    main(run)
