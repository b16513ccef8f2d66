"""A pyDatalog program calls a world's predicates."""

import pytest
from pyDatalog import pyDatalog

from fabulog import BadArgument, BadGoal, QueryError, World


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, **more}


def ask(question):
    answer = pyDatalog.ask(question)
    return sorted(answer.answers) if answer else []


@pytest.fixture(params=["compiled", "pydatalog"])
def world(request):
    pyDatalog.clear()
    world = World(engine=request.param)
    items = [fact(who, "in", "place:hall") for who in ("person:ada", "person:bo")]
    world.ingest_structured([*items, fact("person:bo", "mood", "sad")], at=1)
    yield world
    pyDatalog.clear()


def test_clauses_join_and_negate_the_live_world(world):
    world.to_pydatalog()
    pyDatalog.load("glad(X) <= inside(X, 'place:hall') & ~state(X, 'mood', 'sad')")
    assert ask("glad(X)") == [("person:ada",)]
    world.ingest_structured(fact("person:bo", "mood", "calm"), at=2)
    assert ask("glad(X)") == [("person:ada",), ("person:bo",)]


def test_arguments_are_read_as_in_a_query(world):
    world.ingest_structured(fact("person:lady", "same_as", "person:ada"))
    values = {"height": 1.7, "tall": True, "tags": ["a", 1], "age": {"gt": 3}}
    world.ingest_structured([fact("person:ada", name, value) for name, value in values.items()])
    w, X = world.to_pydatalog(), pyDatalog.Variable("X")
    assert w.state("person:lady", "location", X).data == [("place:hall",)]
    assert ask("state(E, A, 1.7)") == [("person:ada", "height")]
    assert ask("state(E, A, ('a', 1))") == [("person:ada", "tags")]
    assert ask("state(E, 'age', V)") == [("person:ada", {"gt": 3})]
    assert ask("state(E, 'tall', True)") == [("person:ada",)]
    assert ask("state(E, A, None)") == ask("inside(X, X)") == ask("""state(E, 'a"). %', V)""") == []


def test_bound_arguments_are_passed_down(world):
    seen = []
    rules = "tall(X) :- inside(X, _), see(X) = 1. .decl twice(+n, m). twice(N, N * 2)."
    world.add_rules(rules, functions={"see": lambda x: seen.append(x) or 1})
    world.to_pydatalog(["tall", "twice"])
    assert (ask("tall('person:bo')"), seen) == ([()], ["person:bo"])
    assert ask("twice(0.25, M)") == [(0.5,)]
    with pytest.raises(BadGoal, match="needs a value"):
        ask("twice(N, M)")


def test_perspectives_prefixes_and_closing(world):
    world.ingest_structured(fact("person:bo", "in", "place:yard"), at=2)
    pyDatalog.load("+inside('person:bo', 'dream')")
    with world.to_pydatalog(), world.to_pydatalog(prefix="old_", as_of=1):
        assert ask("old_inside('person:bo', P)") == [("place:hall",)]
        assert ask("inside('person:bo', P)") == [("dream",), ("place:yard",)]
    assert ask("inside(X, P)") == [("person:bo", "dream")]


def test_a_reader_stays_confined(world):
    reader = world.reader(frame="knows:person:ada")
    reader.to_pydatalog()
    assert ask("state(E, A, V)") == []
    with pytest.raises(QueryError):
        ask("frame_diff('canon', E, A, V, G)")
    with pytest.raises(QueryError):
        reader.to_pydatalog(frame="canon")
    with pytest.raises(BadArgument, match="Did you mean `state`"):
        reader.to_pydatalog("stat")
