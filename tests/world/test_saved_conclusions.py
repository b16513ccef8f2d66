"""Conclusions that are taken from the cache, or from a parent, are those of a fresh world."""

import random
import shutil
import stat

import pytest

from fabulog import World
from fabulog.world.concluding import packing, saves
from fabulog.world.concluding.layers import Layer

PEOPLE = [f"person:p{n}" for n in range(4)]
ROOMS = ["place:hall", "place:yard", "place:loft"]
THINGS = ["obj:key", "obj:cup"]
FRAMES = ["canon", *(f"knows:{who}" for who in PEOPLE), "knows:person:p0/knows:person:p1"]
WITNESSING = ".use witnessing."
RULES = f"""{WITNESSING}
state(Room, visitor, Who) @(frame=canon) :- changes(Who, in), is_person(Who), state(Who, in, Room).
"""
VALUES = ["red", 3, 2.5, True, [1, "two"], {"a": [False]}, "é\n"]


def fact(entity, attribute, value, **fields):
    return {"entity": entity, "attribute": attribute, "value": value, **fields}


def happening(rng):
    thing = rng.choice(THINGS)
    return rng.choice(
        [
            fact(rng.choice(PEOPLE), "in", rng.choice(ROOMS)),
            fact(rng.choice(PEOPLE), "in", rng.choice(ROOMS)),
            fact(thing, "in", rng.choice(ROOMS + PEOPLE)),
            fact(thing, "in", rng.choice(ROOMS), source=rng.choice(PEOPLE)),
            fact(thing, "colour", rng.choice(VALUES)),
        ]
    )


def play(world, turns, seed=0):
    rng = random.Random(seed)
    for _ in range(turns):
        world.ingest_structured([happening(rng)], at=max(world.cursor, 0) + 1)


def beliefs(world, frames=FRAMES, **limits):
    found = []
    for frame in frames:
        facts = world.facts(frame=frame, **limits)
        found.append(sorted(repr(fact.to_dict()) for fact in facts))
        found.append(sorted(map(repr, world.query("state(E, A, V)", frame=frame, **limits).rows)))
    return found


@pytest.fixture
def afresh(monkeypatch):
    """What the same log gives with nothing to start from."""

    def read(world, *frames, **limits):
        with monkeypatch.context() as patch, world.suppose([]) as other:
            patch.setattr(saves.Saves, "found", lambda *_: None)
            other._reasoner.start_afresh()
            return beliefs(other, *frames, **limits)

    return read


@pytest.fixture
def steps(monkeypatch):
    taken, take = [], Layer._take

    def counted(layer, time, budget):
        taken.append(time)
        return take(layer, time, budget)

    monkeypatch.setattr(Layer, "_take", counted)
    return taken


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("fabulog.log.conclusions._folder", lambda: tmp_path / "kept")
    monkeypatch.setattr(packing, "CHUNK_ROWS", 5)
    return tmp_path / "kept"


@pytest.fixture
def save(tmp_path, cache):
    with World(tmp_path / "a.world") as world:
        world.add_rules(RULES, save=True)
        play(world, 20)
        beliefs(world)
    return tmp_path / "a.world"


@pytest.mark.parametrize("read_only", [False, True])
def test_reopening_takes_no_step(save, cache, steps, afresh, read_only):
    with World(save, read_only=read_only) as world:
        found = beliefs(world)
        assert steps == []
        assert found == afresh(world)
    [file] = cache.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_copy_steps_on_from_the_rows_that_it_shares(save, steps, afresh):
    with World(shutil.copy(save, save.with_name("b.world"))) as world:
        play(world, 2)
        found = beliefs(world)
        assert set(steps) == {21, 22}
        assert found == afresh(world)


def test_a_log_that_went_another_way_is_not_believed(save, afresh):
    other = shutil.copy(save, save.with_name("b.world"))
    for seed, path in enumerate([save, other]):
        with World(path) as world:
            play(world, 10, seed)
            beliefs(world)
    shutil.copy(other, save)
    with World(save) as world:
        assert beliefs(world) == afresh(world)


def test_a_world_that_is_never_closed_is_saved(tmp_path, cache, steps):
    with World(tmp_path / "a.world") as world:
        world.add_rules(WITNESSING, save=True)
        play(world, 30)
        found = beliefs(world, FRAMES[:3])
        steps.clear()
        with World(tmp_path / "a.world") as other:
            assert (beliefs(other, FRAMES[:3]), steps) == (found, [])


@pytest.mark.parametrize(
    "harm", [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:]]
)
def test_a_damaged_cache_is_ignored(save, cache, steps, afresh, harm):
    [file] = cache.iterdir()
    file.write_bytes(harm(file.read_bytes()))
    with World(save) as world:
        found = beliefs(world, FRAMES[:2])
        assert 1 in steps
        assert found == afresh(world, FRAMES[:2])


def test_a_cache_that_cannot_be_written_does_no_harm(save, cache, afresh):
    shutil.rmtree(cache)
    cache.write_text("not a folder")
    with World(save) as world:
        assert beliefs(world) == afresh(world)


def test_other_rules_and_other_releases_start_afresh(save, steps, monkeypatch):
    with World(save) as world:
        world.add_rules("senseless(Who) :- is_person(Who).")
        assert world.query("state(E, A, V)", frame=FRAMES[1]).rows == []
    steps.clear()
    monkeypatch.setattr(saves, "release_stamp", lambda: "later")
    with World(save) as world:
        beliefs(world, FRAMES[:1])
    assert 1 in steps


def test_what_a_function_concluded_is_not_cached(tmp_path, cache):
    rule = "state(W, mood, M) @(frame=canon) :- changes(W, in), M = mood_of(W)."
    for mood in ("glad", "sad"):
        with World(tmp_path / "a.world") as world:
            world.add_rules(rule, functions={"mood_of": lambda _, mood=mood: mood})
            play(world, 30)
            assert set(world.query("state(_, mood, M)").rows) == {(mood,)}
    assert not cache.exists()


def test_erasure_reaches_the_cache_and_the_forks(save, cache):
    with World(save) as world:
        assert "obj:key" in repr(beliefs(world))
        with world.suppose([]) as fork:
            world.erase("obj:key")
            assert list(cache.iterdir()) == []
            assert "obj:key" not in repr(beliefs(fork) + beliefs(world))


def test_suppositions_share_their_parents_steps(steps):
    with World() as world:
        world.add_rules(RULES)
        play(world, 10)
        for _ in range(3):  # though the parent is never read
            steps.clear()
            with world.suppose([fact("person:p0", "in", "place:loft")], at=11) as fork:
                beliefs(fork)
        assert set(steps) == {11}


@pytest.mark.parametrize("reopen", [False, True])
def test_a_new_name_disturbs_no_step(save, steps, afresh, reopen):
    with World(save) as world:
        for n in range(2):
            if not reopen:
                beliefs(world)
            world.ingest_structured([fact("obj:new", "alias" if n else "name", "Excalibur")])
        found = beliefs(world)
        assert steps == []
        assert found == afresh(world)


def test_a_name_disturbs_the_steps_from_the_first_that_saw_its_bearer(save, steps, afresh):
    with World(save) as world:
        room = world.state("person:p0", "in").value
        world.ingest_structured([fact("obj:new", "in", room)], at=21)
        play(world, 6)
        beliefs(world)
        steps.clear()
        world.ingest_structured([fact("obj:new", "name", "Excalibur")])
        assert world.state("obj:new", "name", frame="knows:person:p0").value == "Excalibur"
        assert min(steps) == 21
        assert beliefs(world) == afresh(world)


@pytest.mark.parametrize(
    "body",
    [
        "just_before(_)",
        "just_before(T), changes(obj:new, _) @(as_of=T)",
        "state(_, name, _)",
        "state(obj:new, _, _)",
        "state(_, _, 'Excalibur')",
    ],
)
@pytest.mark.parametrize("first_name", ["obj:old", "obj:new"])
def test_each_way_to_read_a_timeless_row(afresh, body, first_name):
    with World() as world:
        world.add_rules(
            f"state(obj:bell, rung, Now) @(frame=canon) :- now(Now), {body}.".replace("'", '"'),
        )
        play(world, 8)
        rung = []
        for entity in (first_name, "obj:new"):
            rung.append(world.query("state(obj:bell, rung, T)", as_of=1).rows)
            world.ingest_structured([fact(entity, "name", "Excalibur")])
            assert beliefs(world, ["canon"]) == afresh(world, ["canon"])
        assert (rung[0], world.query("state(obj:bell, rung, T)", as_of=1).rows) == ([], [(1,)])
        for row in world.facts(attribute="name"):
            world.retract(row.id)
        assert world.query("state(obj:bell, rung, T)", as_of=1).rows == []


def test_a_function_may_read_a_timeless_row():
    with World() as world:
        world.add_rules(
            "state(obj:bell, rung, N) @(frame=knows:person:p0) :- now(N), N < 3, names(N) > 0.",
            functions={"names": lambda _: len(world.facts(attribute="name"))},
        )
        play(world, 8)
        assert world.state("obj:bell", "rung", frame=FRAMES[1]).value is None
        world.ingest_structured([fact("obj:new", "name", "Excalibur")])
        assert world.state("obj:bell", "rung", frame=FRAMES[1]).value == 2


def timeless(rng):
    someone, thing = rng.choice(PEOPLE), rng.choice([*THINGS, "obj:new"])
    return rng.choice(
        [
            fact(rng.choice([someone, thing, "place:new"]), "name", f"N{rng.randrange(99)}"),
            fact(thing, "open", True, timeless=True),
            fact(thing, "in", rng.choice(ROOMS), timeless=True),
            fact(someone, "hidden", True, timeless=True),
            fact("obj:new", "same_as", "obj:key"),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_stories(tmp_path, cache, afresh, monkeypatch, seed):
    monkeypatch.setattr(saves, "_STEPS_BETWEEN_SAVES", 3)
    rng, path = random.Random(seed), tmp_path / "a.world" if seed % 4 else None
    worlds = [World(path)]
    worlds[0].add_rules(RULES if seed % 2 else WITNESSING, save=True)
    play(worlds[0], 6, seed)
    for _ in range(45):
        world, act = rng.choice(worlds), rng.random()
        if act < 0.25:
            play(world, 2, rng.random())
        elif act < 0.33:
            world.ingest_structured([happening(rng) | {"valid_from": rng.randint(1, world.cursor)}])
        elif act < 0.45:
            world.ingest_structured([timeless(rng)])
        elif act < 0.5:
            world.retract(rng.choice([f for f in world.facts() if f.id.startswith("a:")]).id)
        elif act < 0.6:
            worlds.append(world.suppose([happening(rng)], at=world.cursor + 1))
        elif act < 0.7 and path:
            worlds.append(World(path))
        elif act < 0.75 and len(worlds) > 1:
            worlds.remove(world)
            world.close()
        else:
            frames = rng.sample(FRAMES, 2)
            limits = {"asserted_as_of": rng.randint(1, world.head)} if act > 0.96 else {}
            assert beliefs(world, frames, **limits) == afresh(world, frames, **limits)
    for world in worlds:
        with world:
            assert beliefs(world) == afresh(world)
