"""Reads that keep an answer for each block of a history, beside plain sums and fresh worlds."""

import random
from decimal import Decimal

import pytest

from fabulog import World
from fabulog.log import blocks, histories

ADA = "person:ada"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for module in (blocks, histories):
        monkeypatch.setattr(module, "SIZES", (8, 2))
    monkeypatch.setattr(histories, "FEW", 1)


def fact(entity, attribute, value, time, **more):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": time, **more}


def reads(world, **limits):
    near = world.neighborhood(ADA, depth=2, max_fanout=4, **limits)
    return (
        world.state(ADA, "gold", **limits).to_dict(),
        [(n.entity, n.kind, n.fact.id) for n in near.neighbors],
        near.truncated,
        list(world.contents("place:r1", **limits)),
    )


@pytest.mark.parametrize("seed", range(3))
def test_kept_blocks_follow_every_kind_of_write(seed):
    rng, world, ids = random.Random(seed), World(), []
    world.declare("gold", fold_policy="accrue")
    for turn in range(40):
        time = rng.choice([turn, turn, rng.randrange(40)])
        stop = {"valid_to": time + 3} if rng.random() < 0.2 else {}
        kind = {"value_type": "delta"} if rng.random() < 0.9 else {}
        amount = 0.5 if turn == 35 else rng.randrange(9)
        ids += world.ingest_structured([
            fact(ADA, "gold", amount, time, **kind, **stop),
            fact(f"event:e{turn % 25}", rng.choice(["agent", "patient"]), ADA, time),
            fact(f"obj:o{turn % 5}", "in", f"place:r{turn % 2}", time, **stop),
        ]).ids  # fmt: skip
        if rng.random() < 0.3:
            world.retract(ids.pop(rng.randrange(len(ids))))
        kept = reads(world)
        assert kept[0] == world.state(ADA, "gold", as_of=1000).to_dict()  # by the whole fold
        if turn % 4 == 3:
            with world.branch() as fresh:
                assert kept == reads(fresh)


def test_a_long_total_cites_its_rows_as_they_were_when_it_was_read():
    with World() as world:
        world.declare("gold", fold_policy="accrue")
        gains = [fact(ADA, "gold", Decimal("2.00"), t, value_type="delta") for t in range(300)]
        ids = world.ingest_structured(gains).ids
        total = world.state(ADA, "gold")
        world.retract(ids[0])
    assert str(total.value) == "600.00"
    assert [row.id for row in total.facts] == ids
    assert len(total.model_dump()["facts"]) == len(total.to_dict()["facts"]) == 300
