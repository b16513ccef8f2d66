"""`params` act as if their values were written in the goal."""

import json
import re
from datetime import date

import pytest

from fabulog import BadArgument, Program, QueryError, World

MIND = "knows:person:ada"
GOALS = [
    "inside(X, P)",
    "state(P, in, X)",
    "fact(_, P, in, X)",
    "state(X, in, _), X != P",
    "state(X, in, _), not inside(X, P)",
    "N = count { inside(_, P) }",
    f"state(P, in, X) @(frame={MIND})",
    f"state(X, in, P) @(frame={MIND})",
    "state(P, in, X) @(asserted_as_of=2)",
    "X = P",
]
VALUES = ["obj:key", "obj:copy", "obj:brass", "place:hall", "place:lobby", 'x"), y(', 1, True]


def story(**options):
    world = World(**options)
    world.ingest_structured(
        {"entity": entity, "attribute": attribute, "value": value, "frame": frame}
        for entity, attribute, value, frame in [
            ("obj:copy", "in", "obj:box", None),
            ("obj:box", "in", "place:lobby", None),
            ("obj:copy", "same_as", "obj:key", None),
            ("place:lobby", "same_as", "place:hall", None),
            ("obj:key", "same_as", "obj:brass", MIND),
            ("obj:brass", "in", "place:lobby", MIND),
        ]
    )
    return world


@pytest.mark.parametrize("goal", GOALS)
def test_a_parameter_is_as_if_written(goal):
    world = story()
    given = [world.query(goal, params={"P": value}) for value in VALUES]
    written = [
        world.query(re.sub(r"\bP\b", json.dumps(v).replace("\\", r"\\"), goal)) for v in VALUES
    ]
    assert given == written
    assert any(answer.rows for answer in given)


@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
def test_an_attribute_may_be_a_parameter_in_any_spelling(engine):
    world, goal = story(engine=engine), "state(E, A, V)"
    assert world.query(goal, {"E": "obj:copy", "A": "Location"}).rows == [("obj:box",)]
    assert world.query(goal, {"E": "obj:box", "A": "contains"}).rows == [("obj:key",)]


def test_a_goal_is_compiled_once_for_all_values():
    queries = story()._view({}).queries()
    assert len({queries.get(GOALS[0], {"P": value}).compiler for value in VALUES}) == 1


def test_frames_and_dates_may_be_parameters_but_not_through_a_readers_wall():
    world, goal = story(), "state(obj:key, in, X) @(frame=F, as_of=T)"
    assert world.query(goal, {"F": MIND, "T": date(2024, 1, 1)}).rows == [("place:hall",)]
    reader = world.reader(frame=MIND, as_of=5)
    assert reader.query(goal, params={"F": MIND, "T": 5}).rows == [("place:hall",)]
    for beyond in ({"F": "canon", "T": 5}, {"F": MIND, "T": 6}):
        with pytest.raises(QueryError, match="confined"):
            reader.query(goal, params=beyond)


@pytest.mark.parametrize("engine", ["compiled", "pydatalog"])
def test_a_model_takes_parameters(engine):
    rules = "p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z)."
    model = Program(rules, engine=engine).solve({"e": [(1, 2), (2, 3), (True, 4)]})
    answers = [model.query("p(X, Y)", params={"X": x}).rows for x in (1, 2.0, True, "1")]
    assert answers == [[(2,), (3,)], [(3,)], [(4,)], []]
    assert model.query("p(X, Y)", {"X": 1, "Y": 3}).rows == [()]


@pytest.mark.parametrize(
    ("params", "message"),
    [({"Whoo": 1}, "Who"), ({"Who": None}, "`Who`"), ({"_": 1}, "no variable"), ([1], "mapping")],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(BadArgument, match=message):
        World().query("inside(_, Who)", params=params)
