"""Witnessing against a plain model, and conclusions that are kept against those made afresh."""

import random

import pytest

from fabulog import World
from support.witness_model import PEOPLE, beliefs, random_story

DOG = """
.use witnessing.
state(obj:dog, in, P) @(frame=canon) :- state(person:ada, in, P).
state(person:cy, mood, sly) @(frame=canon) :- state(obj:key, in, obj:box) @(frame=knows:person:bo).
not state(person:cy, mood, _) @(frame=canon) :- state(obj:key, in, person:bo).
"""
FRAMES = ["canon", "knows:person:ada", "knows:person:bo/knows:person:cy"]


def world_of(story, rules=".use witnessing."):
    world = World(rules=rules)
    world.ingest_structured(story)
    return world


def chains(rng):
    for order in (1, 1, 1, 2, 2, 3, 4):
        chain = [rng.choice(PEOPLE)]
        while len(chain) < order:
            chain.append(rng.choice([who for who in PEOPLE if who != chain[-1]]))
        yield chain


def history(world, **limits):
    return [world.query("during(E, A, V, From, To)", frame=f, **limits).rows for f in FRAMES]


@pytest.mark.parametrize("seed", range(12))
def test_minds_agree_with_the_model_to_the_fourth_order(seed):
    rng = random.Random(seed)
    story = random_story(rng, 30)
    world = world_of(story)
    for chain in chains(rng):
        frame = "/".join(f"knows:{who}" for who in chain)
        for time, expected in beliefs(story, chain):
            rows = world.query("state(E, A, V)", frame=frame, as_of=time).rows
            heard = world.query("heard_from(E, A, _, Who)", frame=frame, as_of=time).rows
            tellers = {(e, a): who for e, a, who in heard}
            assert {(e, a): (v, tellers.get((e, a))) for e, a, v in rows} == expected, (frame, time)


@pytest.mark.parametrize("seed", range(6))
def test_writes_in_any_order_conclude_what_a_fresh_world_does(seed):
    rng = random.Random(seed)
    story, world = random_story(rng, 20), World(rules=DOG)
    story.sort(key=lambda item: item["valid_from"] + rng.choice([0, 0, 0, 6]))
    story.insert(15, {"entity": "obj:gem", "attribute": "same_as", "value": "obj:key"})
    story[15]["valid_from"] = 9
    for item in story:
        world.ingest_structured(item)
        if rng.random() < 0.15:
            world.retract(f"a:{world.head}")
        elif rng.random() < 0.15:
            world.end(item["entity"], item["attribute"], at=item["valid_from"] + 2)
        world.locate("obj:key", frame=rng.choice(FRAMES))
    fresh = World(rules=DOG)
    fresh.restore(world.dump())
    assert history(world) == history(fresh)


@pytest.mark.parametrize("seed", range(4))
def test_a_limit_concludes_as_if_the_rest_were_unwritten(seed):
    rng = random.Random(seed)
    story = random_story(rng, 20)
    for item in story:
        item["told_at"] = item["valid_from"] // 5 + rng.choice([0, 0, 0, 2])
    world = world_of(story, DOG)
    history(world)
    for told in (3, 1, 2):
        told_so_far = world_of([item for item in story if item["told_at"] <= told], DOG)
        assert history(world, told_as_of=told) == history(told_so_far)
        shifted = f"during(E, A, V, From, To) @(told_as_of={told})"
        assert world.query(shifted, frame=FRAMES[1]).rows == history(told_so_far)[1]
    assert history(world, asserted_as_of=15) == history(world_of(story[:15], DOG))


@pytest.mark.parametrize("seed", range(3))
def test_every_conclusion_is_proved_down_to_the_log(seed):
    world = world_of(random_story(random.Random(seed), 20), DOG)
    for frame in FRAMES:
        for fact in world.facts(frame):
            goal = f"state({fact.entity}, {fact.attribute}, _)"
            proof = world.why(goal, frame=frame, as_of=fact.valid_from)
            assert any(not each.concluded for each in proof.facts), proof
