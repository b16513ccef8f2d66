"""Answers depend on what was said, and on nothing else."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from fabulog import Rejected, World
from support import every_read as reads
from support.shorthand import at

ROWS = {
    "sources",
    "fact",
    "facts",
    "conflicting",
    "corroborated_by",
    "outranked",
    "disputed",
    "state",
    "text",
}


def open_world(path=None):
    return World(path, clock=lambda: 0, rules=reads.RULES)


def grow(world, rng, attributes, count):
    """Write rows that never tie in time, and give those that the gate took."""
    items = []
    world.declare("gold", fold_policy="accrue")
    for time in rng.sample(range(40), count):
        frame = rng.choice(["canon", *reads.FRAMES])
        item = reads.random_item(rng, attributes, valid_from=time / 8, frame=frame)
        with suppress(Rejected):
            world.ingest_structured([item])
            items.append(item)
    return items


def without_rows(data):
    if isinstance(data, dict):
        return {name: without_rows(part) for name, part in data.items() if name not in ROWS}
    return list(map(without_rows, data)) if isinstance(data, list) else data


@pytest.mark.parametrize("seed", [0, 1, 2, 29])
def test_arrival_order_changes_no_undisputed_answer(seed):
    rng, first, second = random.Random(seed), open_world(), open_world()
    attributes = [a for a in reads.some_attributes(rng) if a != "kind"]  # two kinds are a dispute
    items = grow(open_world(), rng, attributes, 25)
    for world in (first, second):
        world.declare("gold", fold_policy="accrue")
    while first.head == 1:
        try:
            first.ingest_structured(items)
        except Rejected as refusal:  # a merge that came late has made a cycle of an earlier row
            del items[refusal.problems[0].item]
    second.ingest_structured(rng.sample(items, len(items)))
    view = rng.choice([{}, {"as_of": 3}])
    for call in reads.calls(rng, attributes, 0):
        # Row ids follow arrival, and so does which of a thing's names a message uses.
        if not any(word in str(call) for word in ("Id", "why", "facts", "violation")):
            ours, theirs = (reads.outcome(world, *call, **view)[0] for world in (first, second))
            assert without_rows(ours) == without_rows(theirs), call


@pytest.mark.parametrize("seed", range(3))
def test_reads_write_nothing_and_survive_reopening(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "a.world"
    attributes = reads.some_attributes(rng)
    with open_world(path) as world, closing(sqlite3.connect(path)) as onlooker:
        grow(world, rng, attributes, 20)
        version = onlooker.execute("PRAGMA data_version").fetchall()
        calls = list(reads.calls(rng, attributes, world.head))
        before = [reads.outcome(world, *call) for call in calls]
        assert onlooker.execute("PRAGMA data_version").fetchall() == version
    with open_world(path) as world:
        for call, expected in reversed(list(zip(calls, before, strict=True))):
            assert reads.outcome(world, *call) == expected, call


@pytest.mark.parametrize("seed", [0, 1, 2, 21])
def test_a_pinned_read_never_changes(seed):
    rng, world = random.Random(seed), open_world()
    attributes = reads.some_attributes(rng)
    items = grow(world, rng, attributes, 18)
    pin = {"asserted_as_of": world.head, "as_of": 4, "frame": ["canon", "knows:x:a"][seed % 2]}
    calls = list(reads.calls(rng, attributes, world.head + 5))
    before = [reads.outcome(world, *call, **pin) for call in calls]

    grow(world, rng, [*attributes, "same_as", "name"], 18)
    world.ingest_structured([at(1, "x:a mood calm", frame="knows:x:c")])
    for item in rng.sample(items, 4):
        with suppress(Rejected):
            world.end(item["entity"], item["attribute"], at=3.9, frame=item["frame"])
        with suppress(Rejected):
            world.retract(f"a:{rng.randint(1, len(items))}", "no")
    world.declare("friend", arity="set_valued")
    world.declare("aboard", relation_family="containment")
    world.declare("score", fold_policy="accrue")
    for call, expected in zip(calls, before, strict=True):
        assert reads.outcome(world, *call, **pin) == expected, call
