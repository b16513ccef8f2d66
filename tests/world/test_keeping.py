"""What is kept across writes, for how long, and at what cost."""

import pytest

from fabulog import World
from fabulog.engine import keeping
from fabulog.world import reasoner


def fact(entity, attribute, value, at=1, **fields):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": at, **fields}


def kept(world, *goals, **perspective):
    """Ask before and after a write, which is what has an answer kept."""
    for _ in range(2):
        world.ingest_structured([fact("x:other", "aside", world.head)])
        for goal in goals:
            world.query(goal, **perspective)


def session(world):
    return world._reasoner.session()


@pytest.fixture
def runs(monkeypatch):
    """The answers that are worked out."""
    seen, run = [], keeping.Keeper._run
    monkeypatch.setattr(keeping.Keeper, "_run", lambda *args: (seen.append(args[1]), run(*args)))
    return seen


def test_work_stops_where_a_result_is_unchanged(runs):
    world = World(rules="rich(X) :- state(X, gold, N), N > 5.")
    world.ingest_structured([fact("x:a", "gold", 6), fact("x:b", "gold", 1)])
    kept(world, "rich(X)")
    found = world.query("rich(X)").rows
    goal = next(a for a in runs if a.value == {"x:a"} and not a.readers)
    assert found == [("x:a",)]
    for gold, is_redone in (2, False), (9, True):
        world.ingest_structured([fact("x:b", "gold", gold, gold)])
        runs.clear()
        assert world.query("rich(X)").rows == [("x:a",), ("x:b",)][: 1 + is_redone]
        assert runs
        assert (goal in runs) == is_redone


def test_an_answer_follows_the_clock_until_a_row_starts_or_stops(runs):
    world = World()
    world.ingest_structured([fact("x:a", "mood", "calm", 5, valid_to=8)])
    kept(world, "state(x:a, mood, M)", as_of=1)
    for time in range(2, 10):
        runs.clear()
        assert bool(world.query("state(x:a, mood, M)", as_of=time).rows) == (5 <= time < 8)
        assert bool(runs) == (time in (5, 8))
    assert world.query("state(x:a, mood, M)", as_of=6).rows == [("calm",)]


def test_an_aggregate_that_ends_at_the_clock_moves_with_it():
    world = World(rules="bell(1). bell(3). rung(Y) :- Y = max(T) { bell(T), T <= @as_of }.")
    kept(world, "rung(Y)", as_of=2)
    assert world.query("rung(Y)", as_of=4).rows == [(3,)]


def test_an_answer_comes_to_need_what_is_concluded_in_a_mind():
    world = World(
        rules="""
        state(X, mood, M) @(frame=knows:x:a) :- state(X, mood, M).
        worried :- state(x:a, awake, true), state(x:b, mood, sad) @(frame=knows:x:a).
        alarm :- worried.
        """
    )
    world.ingest_structured([fact("x:b", "mood", "calm")])
    kept(world, "alarm", "worried")
    world.ingest_structured([fact("x:a", "awake", True, 2)])
    assert not world.query("worried").rows
    world.ingest_structured([fact("x:b", "mood", "sad", 3)])
    assert world.query("alarm").rows


def test_memory_is_bounded_by_rows_as_well_as_by_answers(monkeypatch):
    monkeypatch.setattr(reasoner, "MOST_KEPT", 200)
    world = World()
    for turn in range(30):
        world.ingest_structured([fact("x:a", "mood", turn, turn)])
        assert len(world.query("X = range(N, N + 999)", {"N": turn}).rows) >= 999
        answers = session(world).keeper.answers.values()
        assert sum(len(answer.value) for answer in answers) < 6000


@pytest.fixture
def disputed():
    """Each `leads(Id)` folds the same long key."""
    world = World(rules=".decl leads(+id). leads(Id) :- leading(x:a, mood, _, Id).")
    world.ingest_structured([fact("x:a", "mood", n, n, source=f"x:s{n % 40}") for n in range(120)])
    for n in range(0, 120, 8):
        world.end("x:a", "mood", n, at=n + 1)
    return world, "fact(Id, x:a, _, _), leads(Id)"


def test_keeping_costs_at_most_a_few_cold_reads(disputed, monkeypatch, runs):
    monkeypatch.setattr(keeping, "_SPARE_WORK", 0)
    world, goal = disputed
    for time in range(120, 124):
        world.ingest_structured([fact("x:a", "mood", time, time, source="x:s0")])
        runs.clear()
        assert len(world.query(goal).rows) == 36
        assert sum(str(answer.name[-1]).startswith("a:") for answer in runs) < 60


def test_keeping_breaks_no_budget_that_a_cold_read_meets(disputed):
    world, goal = disputed
    kept(world, goal, max_rows=300)
    assert len(world.query(goal, max_rows=300).rows) == 35


def test_a_watch_outlives_the_concluded_rows_that_it_was_joining():
    world = World(rules="state(x:dog, in, P) @(frame=canon) :- state(x:a, in, P).")
    world.ingest_structured([fact("x:a", "in", f"place:p{n}", n) for n in (2, 4)])
    watch = world.watch("fact(Id, x:dog, in, P), valid_from(Id, T), changed(X, in, T)", print)
    world.retract(world.state("x:a", "in").fact)
    world.ingest_structured([fact("x:a", "in", "place:p1", 1)])
    with world.branch() as fresh:
        assert (watch.error, watch.rows.rows) == (None, fresh.query(watch.goal).rows)
