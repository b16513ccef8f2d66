"""A world's goals are planned from the log's statistics, and from nothing else."""

from itertools import permutations

import pytest

from fabulog import QueryError, World
from fabulog.engine.bulk import evaluation, joins
from fabulog.engine.rulebook import QUERY
from fabulog.world.access import reading
from support.paths import forced

MET = """
person(X) :- state(X, kind, person).
met(A, B) :- moment(T), state(A, in, P) @(as_of=T), state(B, in, P) @(as_of=T), A < B,
    person(A), person(B).
"""


def fact(entity, attribute, value, time=0):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": time}


def story(turns):
    facts = [fact(f"person:p{n}", "kind", "person") for n in range(10)]
    facts += [fact(f"person:p{n}", "wants", f"obj:i{n}") for n in range(3)]
    for turn in range(1, turns):
        event, who, thing = f"event:t{turn}", f"person:p{turn % 10}", f"obj:i{turn % 150}"
        facts += [
            fact(event, "kind", "gift" if turn % 20 else "theft", turn),
            fact(event, "agent", who, turn),
            fact(event, "item", thing, turn),
            fact(who, "in", f"place:r{turn * turn % 23}", turn),
            fact(thing, "in", f"place:r{turn % 23}", turn),
        ]
    return facts


def world_of(turns):
    world = World(rules=MET)
    world.ingest_structured(story(turns))
    return world


@pytest.fixture(scope="module")
def world():
    with world_of(400) as world:
        yield world


@pytest.fixture
def in_columns(monkeypatch):
    calls, answer = [], evaluation.answer
    monkeypatch.setattr(evaluation, "answer", lambda *args: calls.append(args[0]) or answer(*args))
    return calls


def compiler_of(world, goal):
    with reading(world, {}) as view:
        return view.planned().get(goal).compiler


def first_goal(world, goal):
    compiler = compiler_of(world, goal)
    (plan,) = compiler.plans((QUERY, tuple(range(len(compiler.predicates[QUERY].axes)))))
    first = next(each for each in plan.body if not each.implicit)
    return first.span.text


@pytest.mark.parametrize(
    ("goals", "first"),
    [
        (["participant(Ev, agent, X)", "event(Ev, theft, _)"], "event(Ev, theft, _)"),
        (["state(Ev, item, T)", "state(X, wants, T)"], "state(X, wants, T)"),
        (
            ["state(Ev, kind, gift)", "state(Ev, item, T)", "state(X, wants, T)"],
            "state(X, wants, T)",
        ),
    ],
)
def test_the_rarest_goal_runs_first_in_any_spelling(world, goals, first):
    assert {first_goal(world, ", ".join(order)) for order in permutations(goals)} == {first}


def test_events_are_found_by_kind_and_by_having_none():
    with World() as world:
        world.ingest_structured([*story(41), fact("event:odd", "agent", "person:p1", 3)])
        assert world.query("event(Ev, theft, T)").rows == [("event:t20", 20), ("event:t40", 40)]
        assert world.query("event(Ev, event, T)").rows == [("event:odd", 3)]
        assert world.query("event(Ev, person, _)").rows == []


def test_a_write_every_turn_seldom_plans_again():
    goal, compilers = "state(Ev, item, T), state(X, wants, T)", set()
    with world_of(130) as world:
        for turn in range(200):
            world.ingest_structured([fact(f"event:n{turn}", "item", "obj:i1")])
            compilers.add(compiler_of(world, goal))
            assert len(world.query(goal).rows) == 3 + turn
    assert len(compilers) == 2  # `item` has doubled once


def test_plans_follow_the_log_and_not_what_was_read_before():
    goal = "state(Ev, item, T), state(X, wants, T)"
    crowd = [fact(f"person:q{n}", "wants", f"obj:i{n % 150}") for n in range(600)]
    with world_of(210) as watched, world_of(210) as fresh:
        assert first_goal(watched, goal) == "state(X, wants, T)"
        for each in (watched, fresh):
            each.ingest_structured(crowd)
            assert first_goal(each, goal) == "state(Ev, item, T)"


@pytest.mark.parametrize(
    "goal",
    [
        "state(person:p1, in, P), state(X, in, P)",
        "participant(Ev, agent, X), event(Ev, theft, _)",
        "during(person:p1, in, P, From, To)",
        "moment(T), state(person:p1, in, P) @(as_of=T)",
    ],
)
def test_narrow_goals_stay_in_rows(world, in_columns, goal):
    assert world.query(goal).rows
    assert not in_columns


def test_a_timeline_takes_columns_unless_the_world_is_small(world, in_columns):
    with world_of(12) as small:
        assert small.query("moment(T), state(X, in, P) @(as_of=T)").rows
    assert not in_columns
    assert world.query("moment(T), T > 390, state(X, in, P) @(as_of=T)").rows
    assert len(in_columns) == 1


def test_only_those_that_a_later_goal_keeps_are_folded(monkeypatch):
    found, reduced = [], joins.reduced
    monkeypatch.setattr(joins, "reduced", lambda *args: found.append(reduced(*args)) or found[-1])
    crowd = [fact(f"obj:c{n}", "in", f"place:r{n % 23}") for n in range(300)]
    answers = []
    for way in ("python", "columns"):
        with forced(way), world_of(30) as world:
            world.ingest_structured(crowd)
            answers.append(world.query("met(A, B)").rows)
    assert answers[0] == answers[1] != []
    assert any(found)


@pytest.mark.parametrize("way", ["python", "columns"])
def test_a_reader_is_refused_only_the_times_that_it_asks_about(way):
    goal = "T = each([1, 2, 3, 9]), T < {}, state(person:p2, in, P) @(as_of=T)"
    with forced(way), world_of(12) as world:
        reader = world.reader(as_of=5)
        assert reader.query(goal.format(4)).rows == [(2, "place:r4"), (3, "place:r4")]
        with pytest.raises(QueryError):
            reader.query(goal.format(10))


def test_a_readers_plans_owe_nothing_to_the_rows_that_it_cannot_see(world):
    goal = "participant(Ev, agent, X), event(Ev, theft, _)"
    assert first_goal(world.reader(as_of=5), goal) == "participant(Ev, agent, X)"


@pytest.mark.parametrize("way", ["python", "columns"])
@pytest.mark.parametrize(
    ("goal", "times"),
    [
        ("T = range(2, 9), T < 4, state(person:p2, in, _) @(as_of=T)", [2, 3]),
        ("T = range(9), (T > 5 ; state(person:p4, in, _) @(as_of=T))", [4, 5, 6, 7, 8]),
    ],
)
def test_an_earlier_goal_keeps_a_reader_within_its_limits(world, way, goal, times):
    with forced(way):
        assert world.reader(as_of=5).query(goal).rows == [(time,) for time in times]


@pytest.mark.parametrize("way", ["python", "columns"])
def test_an_earlier_rule_keeps_a_value_from_a_function(way):
    rules = "weak(X) :- state(X, hp, 0). weak(X) :- state(X, hp, H), inverse(H) > 0.4."
    with forced(way), World(rules=rules, functions={"inverse": lambda n: 1 / n}) as world:
        world.ingest_structured([fact("obj:a", "hp", time % 4, time) for time in range(8)])
        rows = world.query("moment(T), state(_X, hp, _) @(as_of=T), weak(_X) @(as_of=T)").rows
        assert rows == [(0,), (1,), (2,), (4,), (5,), (6,)]


def test_only_a_function_that_rows_may_not_reach_keeps_a_timeline_from_columns(in_columns):
    with forced("columns"), World(functions={"inverse": lambda n: 1 / n}) as world:
        world.ingest_structured([fact("obj:a", "hp", time + 1, time) for time in range(3)])
        assert world.query("moment(_T), state(_, hp, _H) @(as_of=_T), inverse(_H) > 0.4").rows
        assert not in_columns
        goal = "moment(T), state(_, hp, H) @(as_of=T), not inverse(H) > 0.4"
        assert world.query(goal).rows == [(2, 3)]
        assert in_columns


def test_a_long_chain_of_rules_is_read_over_a_timeline():
    chain = "".join(f"d{n + 1}(X, P) :- d{n}(X, P), X != {n}. " for n in range(120))
    with forced("columns"), World(rules="d0(X, P) :- state(X, hp, P). " + chain) as world:
        world.ingest_structured([fact("obj:a", "hp", time, time) for time in range(2)])
        assert world.query("moment(T), d120(_, P) @(as_of=T)").rows == [(0, 0), (1, 1)]


@pytest.mark.parametrize(
    "times", ["range(390)", f"each({list(range(390))})"], ids=["range", "each"]
)
def test_times_that_a_function_lists_take_columns(world, in_columns, times):
    assert world.query(f"T = {times}, state(_, in, P) @(as_of=T)").rows
    assert in_columns


def test_an_attribute_that_is_only_concluded_is_not_taken_for_a_rare_one():
    rules = "state(X, near, P) @(frame=canon) :- state(X, owner, O), state(O, in, P)."
    with World(rules=rules) as world:
        world.ingest_structured([fact(f"obj:i{n}", "owner", "person:ada") for n in range(600)])
        world.ingest_structured([fact(f"obj:i{n}", "colour", "red") for n in range(40)])
        goal = "state(X, near, P), state(X, colour, C)"
        assert first_goal(world, goal) == "state(X, colour, C)"
