"""Long histories, each beside itself at a tenth of the length. Every answer is known beforehand.

A shape writes its history to an empty world, and gives the work to be measured with its answer.
"""

from __future__ import annotations

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from fabulog import World

from .harness import Measurement, agree, in_fresh_process, main, timed

MOST_GROWTH = 15
ADA, BOB, GEM = "person:ada", "person:bob", "obj:gem"
Work = tuple[Callable[[World], Any], Any]
Shape = Callable[[World, int], Work]


def _fact(entity: str, attribute: str, value: Any, time: int, **more: Any) -> dict[str, Any]:
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": time, **more}


def _room(number: int) -> str:
    return f"place:room{number % 7}"


def _findings(world: World) -> list[tuple[str, Any]]:
    return [(found.check, found.t) for found in world.check()]


def _ledger(world: World, length: int) -> list[int]:
    """Returns the total at each time."""
    deltas = [1 + time % 5 for time in range(length)]
    world.declare("gold", fold_policy="accrue")
    world.ingest_structured(
        [_fact(ADA, "gold", delta, time, value_type="delta") for time, delta in enumerate(deltas)]
    )
    return list(accumulate(deltas))


def ledger_history(world: World, length: int) -> Work:
    def work(world: World) -> Any:
        history = world.history(ADA, "gold")
        return [step.value for step in history], len(history[-1].facts)

    return work, (_ledger(world, length), length)


def ledger_why_not(world: World, length: int) -> Work:
    """The total that is asked for was reached at time 3."""
    goal = f"state({ADA}, gold, {_ledger(world, length)[3]})"
    return lambda world: "true earlier, at 3" in str(world.why_not(goal)), True


def ends(_: World, length: int) -> Work:
    def work(world: World) -> Any:
        warnings = []
        for turn in range(length):
            world.ingest_structured([_fact(ADA, "mood", f"mood {turn}", 2 * turn)])
            warnings += world.end(ADA, "mood", at=2 * turn + 1).warnings
        last_two = (2 * length - 2, 2 * length - 1)
        return warnings, [world.state(ADA, "mood", as_of=time).value for time in last_two]

    return work, ([], [f"mood {length - 1}", None])


def _testimony(world: World, length: int) -> None:
    """Three witnesses report each move of a gem. At every tenth, one of them is wrong."""
    world.ingest_structured(
        [
            _fact(GEM, "in", _room(time + 3 if lies else time), time, source=f"person:w{witness}")
            for time in range(length // 3)
            for witness in range(3)
            for lies in [witness == 2 and time % 10 == 9]
        ]
    )


def sourced_check(world: World, length: int) -> Work:
    _testimony(world, length)
    return _findings, [("conflict", time) for time in range(9, length // 3, 10)]


def sourced_history(world: World, length: int) -> Work:
    _testimony(world, length)
    statuses = ["conflicted" if time % 10 == 9 else "known" for time in range(length // 3)]
    expected = [(status, _room(time)) for time, status in enumerate(statuses)]
    return lambda world: [(s.status, s.value) for s in world.history(GEM, "in")], expected


def bounded_stays(world: World, length: int) -> Work:
    """One stay in the middle lasts into the next."""
    late = length // 2
    stays = [
        _fact(ADA, "in", _room(n), 2 * n, valid_to=2 * n + (3 if n == late else 2))
        for n in range(length)
    ]
    world.ingest_structured(stays)
    return _findings, [("overlap", 2 * late + 2)]


def long_secret(world: World, length: int) -> Work:
    """Bob hears of each move of the gem a step late."""
    world.ingest_structured([_fact(GEM, "in", _room(n), 2 * n) for n in range(length)])
    heard = [_fact(GEM, "in", _room(n), 2 * n + 1) for n in range(length)]
    world.ingest_structured(heard, frame=f"knows:{BOB}")
    expected = [(2 * n, 2 * n + 1, True) for n in range(length)]
    return lambda world: [(s.since, s.until, s.learned) for s in world.secrets()], expected


def _merges(length: int, original: Callable[[int], int]) -> Work:
    ids = [f"person:p{number:05}" for number in range(length)]

    def work(world: World) -> Any:
        world.ingest_structured([_fact(id, "in", _room(n), n) for n, id in enumerate(ids)])
        merges = [(ids[n], ids[original(n)]) for n in range(1, length)]
        world.ingest_structured(
            [{"entity": a, "attribute": "same_as", "value": b} for a, b in merges]
        )
        places = world.query("state(Who, in, Place)").rows
        return list(world.identity(ids[-1])), list(places), len(world.history(ids[1], "in"))

    return work, (ids, [(ids[0], _room(length - 1))], length)


def merged_into_one(_: World, length: int) -> Work:
    return _merges(length, lambda _: 0)


def merged_in_a_chain(_: World, length: int) -> Work:
    return _merges(length, lambda number: number - 1)


SHAPES: dict[str, tuple[Shape, int]] = {
    "`history` of a ledger of {:,} deltas": (ledger_history, 2_000),
    "`why_not` of a ledger of {:,} deltas": (ledger_why_not, 2_000),
    "{:,} writes and `end`s on one key": (ends, 400),
    "`check` of a key with {:,} sourced rows": (sourced_check, 1_500),
    "`history` of a key with {:,} sourced rows": (sourced_history, 1_500),
    "`check` of {:,} back-to-back bounded stays": (bounded_stays, 1_000),
    "`secrets` of a key with {:,} rows": (long_secret, 1_000),
    "merging {:,} ids into one, and reading them": (merged_into_one, 250),
    "merging {:,} ids in a chain, and reading them": (merged_in_a_chain, 250),
}


def _once(shape: Shape, length: int, *, traced: bool = False) -> tuple[float, int]:
    """The seconds that the work takes on a file just opened, and the most bytes that it holds."""
    with tempfile.TemporaryDirectory() as folder:
        with World(Path(folder, "world")) as world:
            work, expected = shape(world, length)
        with World(Path(folder, "world")) as world:
            if traced:
                tracemalloc.start()
            answer, seconds = timed(work, world)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    agree(shape.__name__, answer, expected)
    return seconds, peak


def _cost(shape: Shape, length: int) -> tuple[float, int]:
    """The first run also compiles rules, and tracing slows the last, so neither is timed."""
    _once(shape, length)
    return _once(shape, length)[0], _once(shape, length, traced=True)[1]


def run(quick: bool) -> Iterator[Measurement]:
    for title, (shape, length) in SHAPES.items():
        short = length // 4 if quick else length
        before, few_bytes = in_fresh_process(_cost, shape, short).result
        (seconds, many_bytes), _, megabytes = in_fresh_process(_cost, shape, 10 * short)
        growth = many_bytes / few_bytes
        yield Measurement(
            title.format(10 * short),
            seconds,
            f"itself on {short:,}",
            before,
            f"at most {MOST_GROWTH}× the time, and the memory ({growth:.1f}×)",
            met=max(seconds / before, growth) <= MOST_GROWTH,
            peak_mb=megabytes,
        )


if __name__ == "__main__":
    main(run)
