"""However a witnessed world is edited and read, it answers as a restored copy of it does."""

import contextlib
import random

import pytest

from fabulog import Rejected, World
from support.witness_model import PEOPLE, random_story

RULES = [
    "state(obj:dog, in, P) @(frame=canon) :- state(person:ada, in, P).",
    "unseen(open).",
    "senseless(Who) :- state(obj:key, in, Who).",
    "state(obj:gem, same_as, obj:key) @(frame=canon) :- state(obj:key, in, obj:box).",
    "state(obj:key, feared, true) @(frame=knows:person:eve) :- state(obj:key, in, person:bo).",
]
DECLARATIONS = [
    ("open", {"arity": "set_valued"}),
    ("open", {"durability": "fixed"}),
    ("mood", {"arity": "set_valued"}),
    ("near", {"relation_family": "containment"}),
]
EVERYONE = [*PEOPLE, "person:di", "person:ed"]  # the last two are nowhere
MINDS = [f"knows:{who}" for who in PEOPLE]
FRAMES = ["canon", *MINDS, "knows:person:bo/knows:person:cy"]


def answers(world, **limits):
    histories = {
        frame: world.query("during(E, A, V, From, To)", frame=frame, **limits).rows
        for frame in FRAMES
    }
    secrets = [str(secret) for secret in world.secrets(**limits)]
    return histories, secrets, world.query("frame(F)", **limits).rows


def restored(world):
    copy = World(rules=".use witnessing.")
    copy.restore(world.dump())
    return copy


def edit(world, rng, story, unusual):
    """One write. `unusual` gathers the merges, declarations and rules."""
    before, roll = world.head, rng.random()
    if roll < 0.4 and story:
        world.ingest_structured([story.pop(0) for _ in story[:3]])
    elif roll < 0.55:
        world.merge(*rng.sample(EVERYONE, 2), frame=rng.choice(["canon", "canon", *MINDS[:1]]))
    elif roll < 0.6:
        one, other = rng.sample(EVERYONE, 2)
        item = {"entity": one, "attribute": "same_as", "value": other}
        world.ingest_structured(item | {"valid_from": rng.randrange(12)})
    elif roll < 0.65:
        attribute, properties = rng.choice(DECLARATIONS)
        world.declare(attribute, **properties)
    elif roll < 0.72:
        world.add_rules(rng.choice(RULES), save=True)
    elif roll < 0.9 and unusual:
        return world.retract(f"a:{unusual.pop(rng.randrange(len(unusual)))}")
    else:
        return world.retract(f"a:{rng.randint(1, world.head)}")
    if roll >= 0.4:
        unusual.extend(range(before + 1, world.head + 1))


@pytest.mark.parametrize("seed", range(6))
def test_edits_and_reads_in_any_order_leave_nothing_stale(seed):
    rng = random.Random(seed)
    story, unusual = random_story(rng, 8), []
    for attribute in ("mood", "hair", "near", "age"):  # seen only while their owner is in sight
        value = rng.choice(PEOPLE) if attribute == "near" else "grey"
        item = {"entity": rng.choice(EVERYONE), "attribute": attribute, "value": value}
        story.insert(rng.randrange(5), item | {"valid_from": rng.randrange(4)})
    for item in story:
        item["told_at"] = item["valid_from"] // 3
    world = World(rules=".use witnessing.")
    world.ingest_structured([story.pop(0) for _ in story[: len(story) // 2]])
    for step in range(20):
        with contextlib.suppress(Rejected):
            edit(world, rng, story, unusual)
        limits = rng.choice([{}, {}, {"told_as_of": 1}, {"asserted_as_of": world.head - 2}])
        if step % 4 == 3:
            assert answers(world, **limits) == answers(restored(world), **limits), step
        elif rng.random() < 0.7:
            world.locate("obj:key", frame=rng.choice(FRAMES), **limits)


def placed(entity, place, time, **more):
    return {"entity": entity, "attribute": "in", "value": place, "valid_from": time, **more}


def test_a_retracted_merge_leaves_no_secret_behind():
    world = World(rules=".use witnessing.")
    world.ingest_structured(
        [
            placed("person:ada", "place:hall", 1),
            placed("obj:key", "place:hall", 1),
            placed("person:cy", "place:yard", 1),
            {"entity": "person:bo", "attribute": "hair", "value": "red", "valid_from": 1},
        ]
    )
    before = answers(restored(world))
    [merge] = world.merge("person:bo", "person:ada").ids
    world.locate("obj:key", frame="knows:person:ada")
    world.retract(merge)
    assert answers(world) == before
