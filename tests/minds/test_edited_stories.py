"""However a witnessed world is edited and read, it answers as a restored copy of it does."""

import contextlib
import random

import pytest

from fabulog import Rejected, World
from fabulog.world.access import reasoner_of
from fabulog.world.concluding.story import WHOLE
from support.paths import forced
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
    ("hair", {"arity": "set_valued"}),
    ("color", {"arity": "set_valued"}),
]
EVERYONE = [*PEOPLE, "person:di", "person:ed"]  # the last two are nowhere
MINDS = [f"knows:{who}" for who in PEOPLE]
FRAMES = ["canon", *MINDS, "knows:person:bo/knows:person:cy"]


@pytest.fixture(autouse=True)
def _in_python():
    """Setting up columns for worlds this small would take most of the time."""
    with forced("python"):
        yield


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
    for who in EVERYONE:  # it is seen only while they are in sight, or merged with one who is
        story.insert(0, {"entity": who, "attribute": "hair", "value": "red", "valid_from": 0})
    for item in story:
        item["told_at"] = item["valid_from"] // 3
    world = World(rules=".use witnessing.")
    world.ingest_structured([story.pop(0) for _ in story[: len(story) // 2]])
    for step in range(20):
        with contextlib.suppress(Rejected):
            edit(world, rng, story, unusual)
        limits = rng.choice([{}, {}, {"told_as_of": 1}, {"asserted_as_of": world.head - 2}])
        if step % 5 == 4:
            assert answers(world, **limits) == answers(restored(world), **limits), step
        elif rng.random() < 0.7:
            world.locate("obj:key", frame=rng.choice(FRAMES), **limits)


def secrets(world):
    return [str(secret) for secret in world.secrets()]


@pytest.mark.parametrize("seed", range(3))
def test_a_retracted_merge_leaves_no_secret_behind(seed):
    rng = random.Random(seed)
    world = World(rules=".use witnessing.")
    hair = [{"entity": who, "attribute": "hair", "value": "red"} for who in EVERYONE[:4]]
    world.ingest_structured([*hair, *random_story(rng, 3)])
    never_merged = secrets(world)
    for pair in [("person:ada", "person:di"), *(rng.sample(EVERYONE, 2) for _ in range(3))]:
        [merge] = world.merge(*pair).ids
        world.locate("obj:key", frame=rng.choice(MINDS))
        world.retract(merge)
        assert secrets(world) == secrets(restored(world)), pair
        assert secrets(world) == never_merged, pair


def test_a_mind_forgets_what_it_saw_only_through_a_retracted_merge():
    world = World(rules=".use witnessing.")
    world.ingest_structured(
        [
            {"entity": "person:ada", "attribute": "in", "value": "place:hall"},
            {"entity": "person:bo", "attribute": "in", "value": "place:hall"},
            {"entity": "person:di", "attribute": "hair", "value": "red"},
            {"entity": "person:ada", "attribute": "hair", "value": "red", "valid_from": 2},
        ]
    )
    [merge] = world.merge("person:ada", "person:di").ids
    assert world.state("person:di", "hair", frame="knows:person:bo").value == "red"
    world.retract(merge)
    assert secrets(world) == secrets(restored(world)) == []
    with forced("columns"):
        assert secrets(restored(world)) == []
    rows = reasoner_of(world).story.edition(*WHOLE).layer(MINDS[1]).rows(MINDS[1])
    assert set(rows.keys) == {"person:ada", "person:bo"}
