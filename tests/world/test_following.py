"""Watches and repeated reads, beside a world that has kept nothing. FABULOG_SEEDS runs more."""

import os
import random

import pytest

from fabulog import World
from fabulog.engine import flows

SEEDS = range(int(os.environ.get("FABULOG_SEEDS", "3")))
NODES = [f"n:{i}" for i in range(6)]
STEPS = [
    "path(X, Y), edge(Y, Z)", "edge(X, Y), path(Y, Z)", "path(X, Y), path(Y, Z)",
    "path(X, Y), not shut(Y), edge(Y, Z), X != Z", "path(Y, X), path(Y, Z)",
    "hop(X, Y), edge(Y, Z)", "path(X, Y), state(Y, link, Z) @(frame=knows:n:0)",
    "edge(X, n:1), path(n:1, Z)", "path(X, Y), (edge(Y, Z) ; edge(Z, Y), shut(Z))",
]  # fmt: skip
RULES = """
edge(X, Y) :- state(X, link, Y).
edge(X, Y) :- state(X, next, Y).
shut(X) :- state(X, cost, N), N > 2.
path(X, Y) :- edge(X, Y).
hop(X, Z) :- path(X, Y), edge(Y, Z).
far(X, Y, 1) :- edge(X, Y).
far(X, Z, N + 1) :- far(X, Y, N), N < 3, edge(Y, Z).
fan(X, N) :- edge(X, _), N = count { path(X, _) }.
"""
GOALS = [
    "path(X, Y)", "path(n:0, Y)", "path(X, n:2)", "path(X, X)", "path(n:0, n:3)", "fan(X, N)",
    "N = count { path(_, _) }", "edge(X, Y), not path(Y, X)", "fan(X, 2)", "far(X, Y, 2)",
    "S = sum(C) { path(n:1, Y), state(Y, cost, C) }", "M = max(N) { fan(_, N) }",
    "path(X, Y) @(frame=knows:n:0)", "path(X, Y), not path(X, Y) @(as_of=2)", "hop(X, _)",
    "edge(X, _), L = list(Y) { path(X, Y), not { path(Y, Z), shut(Z) } }", "path(X, _), T = @as_of",
    "path(X, Y) order by Y desc, X limit 3",
]  # fmt: skip


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


def edit(world, rng, turn):
    a, b = rng.choices(NODES, k=2)
    kind = rng.choice(["link"] * 4 + ["next"] * 3 + ["cost", "retract", "retract", "same_as"])
    if kind == "retract" and (ids := world.query("fact(Id, _, _, _)").rows):
        world.retract(rng.choice(ids)[0])
    elif kind != "retract" and (kind != "same_as" or (a != b and turn > 12)):
        item = fact(a, kind, rng.randrange(5) if kind == "cost" else b)
        frame = rng.choice(["canon"] * 3 + ["knows:n:0"])
        world.ingest_structured([item], at=turn + rng.randrange(-2, 3), frame=frame)


@pytest.mark.parametrize("seed", SEEDS)
def test_followed_answers_are_those_of_a_fresh_world(seed):
    rng, now = random.Random(seed), [0]
    world = World(mode="tracking" if seed % 3 == 2 else "fiction", clock=lambda: now[0])
    world.declare("link", arity="set_valued")
    steps = rng.sample(STEPS, rng.choice([1, 1, 2]))
    world.add_rules(RULES + "".join(f"path(X, Z) :- {step}.\n" for step in steps))
    held = {}
    for goal in rng.sample(GOALS, 6):

        def apply(added, removed, goal=goal):
            added, removed, rows = set(map(repr, added)), set(map(repr, removed)), held[goal][1]
            assert removed <= rows and not added & rows
            rows ^= added | removed

        watch = world.watch(goal, apply)
        held[goal] = watch, set(map(repr, watch.rows.rows))
    for now[0] in range(20):
        edit(world, rng, now[0])
        world.poll()
        with world.branch() as fresh:
            for goal, (watch, rows) in held.items():
                expected = fresh.query(goal).rows
                assert watch.error is None
                assert watch.rows.rows == world.query(goal).rows == expected, (goal, steps)
                assert rows == set(map(repr, expected))
    followed = world._reasoner.session().keeper.queries
    assert sum(found is not None for found in followed.values()) >= len(held)


def chain(length):
    world = World()
    world.add_rules("path(X, Y) :- state(X, to, Y). path(X, Z) :- path(X, Y), state(Y, to, Z).")
    world.ingest_structured([fact(f"n:{i}", "to", f"n:{i + 1}") for i in range(length)])
    return world


def test_an_edge_costs_only_the_rows_that_it_changes():
    world, heard = chain(40), []
    world.watch("N = count { path(_, _) }", heard.append)
    world.ingest_structured([fact("m:0", "to", "n:39")])
    assert tuple(heard[0]) == ([(822,)], [(820,)])
    assert world._reasoner.session().rows < 50


def test_a_query_too_wide_to_follow_is_run_instead(monkeypatch):
    world, heard = chain(10), []
    world.watch("path(X, n:0)", heard.append)
    monkeypatch.setattr(flows, "MOST_HELD", 1)
    for start in ("m:0", "m:1"):
        world.ingest_structured([fact(start, "to", "n:0")])
    assert [change.added for change in heard] == [[("m:0",)], [("m:1",)]]
    assert not world._reasoner.session().keeper.queries


def test_a_cancelled_watch_holds_nothing():
    world = chain(5)
    with world.watch("path(X, Y)", print) as watch:
        assert watch in world._reasoner.session().keeper.queries
    assert not world._reasoner.session().keeper.queries
    assert len(watch.rows) == 15
