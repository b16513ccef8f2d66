"""Whole timelines: a real story, the verbs on both paths, and results that are long."""

import copy
import pickle
from random import Random

import pytest

from benchmarks import thrones, timelines
from fabulog import BudgetExceeded, Program, World
from fabulog.common import stretches
from support.paths import forced
from support.random_worlds import IDS, Story

ADA = "person:ada"


def fact(entity, attribute, value, time, **more):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": time, **more}


def test_who_first_met_whom_in_game_of_thrones(shared, tmp_path):
    path, workload = tmp_path / "thrones.world", timelines.WORKLOADS["first_met"]
    with World(path) as world:
        world.ingest_structured(list(thrones.facts(shared / "data/game-of-thrones-episodes.json")))
    rows = timelines.by_fabulog(workload, path)
    assert rows == timelines.by_duckdb(workload, path)
    first = {(a, b): scene for a, b, scene in rows}
    assert first["person:gared", "person:will"] == 1
    assert first["person:daenerys_targaryen", "person:jon_snow"] == 2933  # Dragonstone, in 7x03
    assert ("person:khal_drogo", "person:sansa_stark") not in first


def verbs(world, story):
    return [
        world.check().to_dict(),
        world.secrets().to_dict(),
        world.company().to_dict(),
        world.telling_order().to_dict(),
        world.irony("x:a").to_dict(),
        [world.history(e, a).to_dict() for e in IDS for a in sorted(set(story.attributes))],
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_verbs_agree_on_both_paths(seed, tmp_path):
    story, found = Story(Random(seed)), []
    with World(tmp_path / "w") as world:
        for _ in range(35):
            story.write(world)
    for way in ("python", "columns"):
        with forced(way), World(tmp_path / "w") as world:
            found.append(verbs(world, story))
    assert found[0] == found[1]


def test_a_long_ledger_cites_its_rows_on_demand(monkeypatch):
    with World() as world:
        world.declare("gold", fold_policy="accrue")
        world.ingest_structured([fact(ADA, "gold", 2, t, value_type="delta") for t in range(9)])
        eager = world.history(ADA, "gold")
        monkeypatch.setattr(stretches, "MOST_LISTED_AT_ONCE", 0)
        lazy = world.history(ADA, "gold")
    assert isinstance(lazy[4].facts, stretches.Lazy)
    assert [len(step.facts) for step in lazy] == list(range(1, 10))
    assert lazy == eager == pickle.loads(pickle.dumps(lazy)) == copy.deepcopy(lazy)
    assert lazy.to_json() == eager.to_json()
    assert lazy[4].model_dump() == eager[4].model_dump()
    assert lazy[4].facts[1:3] == eager[4].facts[1:3]


def test_during_stops_at_a_readers_horizon():
    with World() as world:
        world.ingest_structured([fact(ADA, "in", "place:a", 1), fact(ADA, "in", "place:b", 5)])
        rows = world.reader(as_of=3).query("during(person:ada, in, P, From, To)").rows
    assert rows == [("place:a", 1, 4 * 10**18)]


def test_events_since_a_time_follow_later_writes_and_merges():
    with World() as world:
        world.ingest_structured([fact(f"event:e{t}", "agent", ADA, t) for t in range(4)])
        assert [event.id for event in world.events(since=2)] == ["event:e2", "event:e3"]
        late = [fact("event:e1b", "agent", ADA, 2.5), fact("note:x", "agent", ADA, 9)]
        merge = {"entity": "note:x", "attribute": "same_as", "value": "event:x"}
        world.ingest_structured([*late, merge])
        assert [event.t for event in world.events(ADA, since=2.5)] == [2.5, 3, 9]


def test_running_out_of_memory_is_a_budget_error(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    with World() as world:
        world.ingest_structured([fact(ADA, "in", "place:a", 1)])
        monkeypatch.setattr("fabulog.engine.session.Session.charge", exhausted)
        for read in (lambda: world.query("state(X, in, P)"), world.check):
            with pytest.raises(BudgetExceeded, match="memory"):
                read()
        with pytest.raises(BudgetExceeded, match="memory"):
            Program("p(X) :- q(X). q(1).").solve().query("p(X)")
        monkeypatch.undo()
        assert world.query("state(X, in, P)").rows == [(ADA, "place:a")]
