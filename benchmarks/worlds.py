"""Reads and writes of a world file, beside pbuffer's.

Each read picks its things and `as_of` at random, follows an untimed write so that no old answer
serves, and is taken in turn with its peer's. Both worlds are opened afresh for each verb.
"""

from __future__ import annotations

import itertools
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fabulog import World

from . import towns
from .harness import Measurement, agree, in_fresh_process, main, peak_mb, timed
from .towns import CHAPTERS, MINDS, PEOPLE, ROOMS, THINGS, WARDS, person, room, thing, ward

BATCH = 1_000
MOST_MB = 300
LABELS = ("kind", "name")
_ticks = itertools.count()


class Read(NamedTuple):
    """`ours` and `theirs` reduce the two answers to what they must agree on."""

    arguments: Callable[[random.Random, int], tuple[Any, ...]]
    ours: Callable[[Any], Any]
    theirs: Callable[[Any], Any]
    samples: int
    note: str = ""
    target: int = 20


def _our_gaps(gaps: Any) -> set[tuple[Any, ...]]:
    return {(gap.entity, gap.attribute, gap.value, gap.b_value) for gap in gaps}


def _their_gaps(gaps: Any) -> set[tuple[Any, ...]]:
    fields = "entity", "attribute", "value", "b_value"
    return {tuple(map(gap.get, fields)) for gap in gaps if gap["attribute"] not in LABELS}


def _mind(chance: random.Random, town: int) -> str:
    return f"knows:{person(town, chance.randrange(MINDS))}"


READS = {
    "state": Read(
        lambda c, town: (thing(town, c.randrange(THINGS)), "color"),
        lambda state: state.value,
        lambda state: state["fact"]["value"],
        300,
        " of a key with 3 rows",
        target=5,
    ),
    "locate": Read(lambda c, town: (thing(town, c.randrange(THINGS)),), list, list, 300, target=8),
    "contents": Read(lambda c, town: (room(town, c.randrange(ROOMS)),), list, sorted, 100),
    # Equally short routes may differ.
    "path": Read(
        lambda c, town: tuple(room(town, n) for n in c.sample(range(ROOMS), 2)), len, len, 15
    ),
    "frame_diff": Read(
        lambda c, town: (
            "canon",
            _mind(c, town),
            [thing(town, n) for n in c.sample(range(THINGS), 5)],
        ),
        _our_gaps,
        _their_gaps,
        60,
    ),
    "neighborhood": Read(
        lambda c, town: (person(town, c.randrange(PEOPLE)),),
        lambda found: {near.entity for near in found.neighbors},
        lambda found: {near["entity"] for near in found["neighbors"]},
        30,
    ),
}
# pbuffer's time grows with a key's rows, and ours hardly does, so the ratio depends on them.
LONG_HISTORY = READS["state"]._replace(
    arguments=lambda c, town: (ward(town, c.randrange(WARDS)), "flag"),
    note=f" of a key with {CHAPTERS} rows",
)


def open_peer(path: Path) -> Any:
    from patternbuffer import World as Peer

    return Peer(path, world_id="w:b").porcelain


def build_peer(path: Path) -> float:
    """Returns the seconds that a batch took, on average."""
    peer, facts = open_peer(path), towns.town_facts(0)
    batches = [facts[start : start + BATCH] for start in range(0, len(facts), BATCH)]
    return statistics.mean(
        timed(lambda b: peer.ingest_structured(b, classify="rules"), batch)[1] for batch in batches
    )


def build(path: Path, town_count: int, mixed: bool = False) -> list[float]:
    """Returns the seconds that each batch took. `mixed` tells all the towns' stories at once."""
    stories = map(towns.town_facts, range(town_count))
    if mixed:
        stories = iter([[fact for moment in zip(*stories, strict=True) for fact in moment]])
    with World(path) as world:
        return [
            timed(world.ingest_structured, facts[start : start + BATCH])[1]
            for facts in stories
            for start in range(0, len(facts), BATCH)
        ]


def _tick() -> list[towns.Item]:
    number = next(_ticks)
    return [{"entity": "obj:clock", "attribute": "tick", "value": number, "valid_from": number}]


def _read_after_write(world: World, verb: str, arguments: tuple[Any, ...], as_of: int) -> Any:
    world.ingest_structured(_tick())
    return timed(lambda: getattr(world, verb)(*arguments, as_of=as_of))


def beside_peer(ours: Path, theirs: Path, verb: str, read: Read) -> Measurement:
    chance, peer = random.Random(verb), open_peer(theirs)
    our_times, their_times = [], []
    with World(ours) as world:
        for _ in range(read.samples):
            arguments, as_of = read.arguments(chance, 0), chance.randrange(CHAPTERS)
            answer, seconds = _read_after_write(world, verb, arguments, as_of)
            our_times.append(seconds)
            peer.ingest_structured(_tick(), classify="rules")
            expected, seconds = timed(lambda: getattr(peer, verb)(*arguments, as_of=as_of))  # noqa: B023
            their_times.append(seconds)
            agree(f"{verb}{arguments} at {as_of}", read.ours(answer), read.theirs(expected))
    medians = statistics.median(our_times), "pbuffer", statistics.median(their_times)
    return Measurement(f"`{verb}`{read.note}, 20,000 facts", *medians).at_least(read.target)


def at_scale(small: Path, large: Path, town_count: int) -> list[Measurement]:
    """Town 0 is in both files, so a read of it must give the same answer from each."""
    label, found = f"{town_count * towns.FACTS_PER_TOWN:,} facts", []
    for verb, read in READS.items():
        chance, times = random.Random(verb), ([], [])
        with World(large) as big, World(small) as little:
            for _ in range(300):
                for world, count, seconds in ((big, town_count, times[0]), (little, 1, times[1])):
                    arguments = read.arguments(chance, chance.randrange(count))
                    seconds.append(
                        _read_after_write(world, verb, arguments, chance.randrange(CHAPTERS))[1]
                    )
            arguments = read.arguments(chance, 0)
            agree(verb, *(read.ours(getattr(w, verb)(*arguments)) for w in (big, little)))
        ours, theirs = map(statistics.median, times)
        row = Measurement(f"`{verb}`, {label}", ours, "itself on 20,000", theirs).at_most(2)
        found.append(row._replace(peak_mb=peak_mb(), met=row.met and peak_mb() < MOST_MB))
    opened = [[timed(lambda p: World(p).close(), p)[1] for p in (large, small)] for _ in range(101)]
    ours, theirs = map(statistics.median, zip(*opened, strict=True))
    # A tenth is allowed for noise, since the two do the same work.
    return [*found, Measurement(f"opening, {label}", ours, "itself on 20,000", theirs).at_most(1.1)]


def irony_sweep(ours: Path, theirs: Path, samples: int) -> Measurement:
    """Every character's whole `frame_diff` at every chapter. pbuffer's time is from a sample."""
    calls = [(f"knows:{person(0, n)}", time) for time in range(CHAPTERS) for n in range(MINDS)]
    chosen, kept = random.Random(0).sample(calls, samples), {}

    def sweep(world: World) -> None:
        for call in calls:
            gaps = world.frame_diff("canon", call[0], as_of=call[1])
            if call in chosen:
                kept[call] = _our_gaps(gaps)

    with World(ours) as world:
        _, seconds = timed(sweep, world)
    peer, everything = open_peer(theirs), sorted({fact["entity"] for fact in towns.town_facts(0)})
    their_times = []
    for mind, time in chosen:
        gaps, taken = timed(
            lambda m, t: peer.frame_diff("canon", m, everything, as_of=t), mind, time
        )
        their_times.append(taken)
        agree(
            "frame_diff",
            {gap for gap in kept[mind, time] if gap[0] != "obj:clock"},
            _their_gaps(gaps),
        )
    workload = f"`frame_diff` of {MINDS} characters at {CHAPTERS} chapters"
    total = statistics.mean(their_times) * len(calls)
    return Measurement(workload, seconds, "pbuffer", total, peak_mb=peak_mb()).at_least(30)


def run(quick: bool) -> Iterator[Measurement]:
    town_count = 5 if quick else 50
    size = f"{town_count * towns.FACTS_PER_TOWN:,}"
    with tempfile.TemporaryDirectory() as folder:
        small, large, mixed, theirs = (Path(folder, name) for name in "abcd")
        peer_batch = in_fresh_process(build_peer, theirs).result
        for workload, arguments in (
            ("first 20,000", (small, 1)),
            (f"last 20,000 of {size}", (large, town_count)),
            (f"last 20,000 of {size}, all towns mixed", (mixed, town_count, True)),
        ):
            batches, _, megabytes = in_fresh_process(build, *arguments)
            ours, memory = statistics.mean(batches[-20:]), None if mixed in arguments else megabytes
            row = Measurement(f"ingest of 1,000, {workload}", ours, "pbuffer", peer_batch)
            yield row._replace(peak_mb=memory).at_least(100)
        for verb, read in [("state", LONG_HISTORY), *READS.items()]:
            yield beside_peer(small, theirs, verb, read)
        yield from in_fresh_process(at_scale, small, large, town_count).result
        yield in_fresh_process(irony_sweep, small, theirs, 1 if quick else 3).result


if __name__ == "__main__":
    main(run)
