"""Witnessing: every mind of a town beside importing it, and a turn late in a game."""

from __future__ import annotations

import math
import random
import statistics
from collections.abc import Iterator

from fabulog import World

from . import towns
from .harness import Measurement, agree, main, timed

PLAYERS, ROOMS, THINGS, TURNS_TIMED = 5, 10, 20, 200


def _all_minds(town_count: int) -> tuple[float, float]:
    facts = [item for town in range(town_count) for item in towns.town_facts(town)]
    with World(rules=".use witnessing.") as warm:  # so that neither side pays for compiling
        warm.ingest_structured(facts[-100:])
        warm.query("observer(Who, _)")
    with World(max_seconds=math.inf) as world:
        _, importing = timed(world.ingest_structured, facts)
        world.add_rules(".use witnessing.")
        minds, concluding = timed(world.query, "observer(Who, _)")
        agree("minds", len(minds.rows), town_count * towns.PEOPLE)
        return concluding, importing


def _turn(chance: random.Random, turn: int) -> dict[str, object]:
    who, thing = f"person:p{turn % PLAYERS}", f"obj:thing{chance.randrange(THINGS)}"
    mover, place = chance.choice((who, thing)), f"place:room{chance.randrange(ROOMS)}"
    return {"entity": mover, "attribute": "in", "value": place, "valid_from": turn}


def _late_turn(length: int) -> float:
    chance, times = random.Random(0), []
    with World(rules=".use witnessing.", max_seconds=math.inf) as world:

        def play(turn: int) -> object:
            world.ingest_structured(_turn(chance, turn))
            return world.locate("person:p0", frame="knows:person:p0")

        world.ingest_structured([_turn(chance, turn) for turn in range(length)])
        for turn in range(length, length + TURNS_TIMED):
            answer, seconds = timed(play, turn)
            agree("the player's own place", answer, world.locate("person:p0"))
            times.append(seconds)
    return statistics.median(times)


def run(quick: bool) -> Iterator[Measurement]:
    one, importing = _all_minds(1)
    title = "witnessing: 100 minds over 20,000 facts"
    yield Measurement(title, one, "ingesting them", importing).at_most(6)
    if not quick:
        title = "witnessing: 400 minds over 80,000 facts"
        yield Measurement(title, _all_minds(4)[0], "itself on 20,000", one).at_most(6)
    short = 200 if quick else 1000
    title = f"witnessing: a write and a read at turn {10 * short:,}"
    late, early = _late_turn(10 * short), _late_turn(short)
    yield Measurement(title, late, f"itself at turn {short:,}", early).at_most(2)


if __name__ == "__main__":
    main(run)
