"""Rules reach what the verbs do, and their mistakes are not silent."""

import itertools
import random

import pytest

from fabulog import RuleError, World
from support.paths import forced
from support.random_worlds import IDS, Story


def fact(entity, attribute, value, **more):
    return {"entity": entity, "attribute": attribute, "value": value, "valid_from": 1} | more


@pytest.fixture(params=["compiled", "pydatalog"])
def world(request):
    world = World(engine=request.param)
    roads = ["ab", "bd", "ac", "ce", "ed"]
    world.ingest_structured(
        [
            *(fact(f"place:{a}", "connects_to", f"place:{b}") for a, b in roads),
            fact("obj:gem", "in", "place:a"),
            fact("obj:gem", "in", "place:b", valid_from=2, status="inferred"),
            fact("obj:gem", "in", "place:a", frame="knows:person:ada"),
            fact("obj:gem", "in", "place:c", frame="knows:person:bo"),
            fact("person:ada", "parent_of", "person:bo"),
            fact("person:ada", "parent_of", "person:cy"),
            fact("person:di", "parent_of", "person:ed"),
        ]
    )
    return world


def test_routes(world):
    world.add_rules("blocked(place:b, flood).")
    for name in ("path", "route"):
        places = list(getattr(world, name)("place:a", "place:d"))
        assert world.query(f"{name}(place:a, place:d, P)").rows == [(places,)]
    assert world.query("route(place:a, place:d, [_, Next | _])").rows == [("place:c",)]
    assert world.query("route(place:a, place:b, P)").rows == [(["place:a", "place:b"],)]
    assert len(world.why("route(place:a, place:d, _)").facts) >= 3


def test_what_is_blocked_cannot_rest_on_a_route(world):
    with pytest.raises(RuleError, match="`blocked` cannot use `route`"):
        world.add_rules("blocked(B, far) :- passage(A, B), route(A, B, _).")
    assert world.add_rules("blocked(B, far) :- passage(A, B), path(A, B, _).") == []


def test_knowers_scores_and_the_folds_rows(world):
    assert world.query("who_knows(X, location, Who)").rows == [("obj:gem", "person:ada")]
    score = world.confidence("obj:gem", "in").score
    assert world.query("confidence(obj:gem, in, S)").rows == [(score,)]
    assert world.query("outranked(E, A, V, Id)").rows == [("obj:gem", "in", "place:b", "a:7")]
    leading = world.query("leading(person:ada, A, V, _Id), fact(_Id, _, _, V)")
    assert leading.rows == [("parent_of", "person:bo"), ("parent_of", "person:cy")]
    for goal in ("who_knows(_, _, _)", "confidence(_, _, _)", "leading(_, _, _, _)"):
        assert world.why(goal).facts
    assert [row.id for row in world.why("outranked(_, _, _, _)").facts if row.id == "a:7"]


@pytest.mark.parametrize("way", ["python", "columns", "pydatalog"])
@pytest.mark.parametrize("seed", range(8))
def test_the_predicates_agree_with_the_verbs_on_random_worlds(seed, way, tmp_path):
    story = Story(random.Random(seed))
    with World(tmp_path / "random.world") as world:
        for _ in range(30):
            story.write(world)
        keys = world.query("state(E, A, _)").rows
        knowers = [(*key, who) for key in keys for who in world.who_knows(*key)]
        scores = [(*key, s) for key in keys if (s := world.confidence(*key).score) is not None]
        losers = [(*key, row.id) for key in keys for row in world.state(*key).outranked]
        routes = {ends: world.route(*ends) for ends in itertools.permutations(IDS[:3], 2)}
    engine = "pydatalog" if way == "pydatalog" else "compiled"
    with (
        forced("automatic" if way == "pydatalog" else way),
        World(tmp_path / "random.world", engine=engine) as world,
    ):
        assert world.query("who_knows(E, A, Who)").rows == knowers
        assert world.query("confidence(E, A, S)").rows == scores
        assert world.query("outranked(E, A, _, Id)").rows == sorted(losers)
        for (start, end), route in routes.items():
            found = world.query("route(A, B, Places)", {"A": start, "B": end}).rows
            assert found == ([] if route is None else [(list(route),)])


def test_confidence_follows_the_clock():
    now = [1000.0]
    world = World(mode="tracking", clock=lambda: now[0])
    world.declare("mood", decay_halflife_seconds=10)
    world.ingest_structured({"entity": "person:ada", "attribute": "mood", "value": "calm"})
    scores = []
    for now[0] in (1000.0, 1050.0):
        scores += world.query("confidence(person:ada, mood, S)", as_of=2000).rows[0]
        assert scores[-1] == world.confidence("person:ada", "mood", as_of=2000).score
    assert scores[0] > scores[1]


def test_a_users_own_names_still_win(world):
    world.add_rules(
        "route(a). confidence(x, location, 1). short(X) :- route(X), path(X).",
        functions={"path": lambda text: len(text) == 1},
    )
    assert world.query("short(X), confidence(_, A, _)").rows == [("a", "location")]
    assert world.route("place:a", "place:d") == ["place:a", "place:b", "place:d"]


def test_alternatives_and_lists_follow_merges_shifts_and_parameters(world):
    world.merge("place:hall", "place:a")
    goal = "(state(X, in, P) @(frame=knows:person:bo) ; state(X, in, P), P = each([place:hall, Q]))"
    assert world.query(goal, {"Q": "place:e"}, order_by="-P").rows == [
        ("obj:gem", "place:c"),
        ("obj:gem", "place:a"),
    ]


def messages(warnings):
    return "\n".join(f"{warning.message} {warning.hint}" for warning in warnings)


def test_a_misspelt_attribute_is_warned_of(world):
    said = "no row has the attribute `parnet_of` Did you mean `parent_of`?"
    assert messages(world.add_rules("kid(C) :- state(_, parnet_of, C).")) == said
    for goal in ("kid(C)", "fact(_, _, parnet_of, C)"):
        assert messages(world.query(goal).warnings) == said
    assert world.query("state(X, colour, C) ; state(X, held_by, C)").warnings == []
    concluding = (
        "state(X, parents_of, 1) @(frame=canon) :- inside(X, _). p :- state(_, parents_of, 1)."
    )
    assert world.add_rules(concluding) == []


def test_a_disputed_key_is_warned_of_with_its_mend(world):
    world.add_rules("kid(P, C) :- state(P, parent_of, C).")
    earlier = world.query("kid(person:ada, C)")
    assert world.query("kid(person:di, C)").warnings == []
    assert world.query("kid(P, C), not conflicted(P, parent_of)").warnings == []
    assert world.query("kid(P, person:cy)").warnings
    assert "set_valued" in world.ask("?- kid(P, C)").warnings[0]
    world.declare("parent_of", arity="set_valued")
    assert world.query("kid(P, C)").warnings == []
    said = messages(earlier.warnings)
    assert "(person:bo, person:cy), and this query sees only person:bo" in said
    assert 'declare("parent_of", arity="set_valued")' in said


def test_a_disputed_place_is_warned_of_through_inside(world):
    world.ingest_structured([fact("obj:box", "in", place) for place in ("place:d", "place:e")])
    world.ingest_structured(fact("obj:pin", "in", "obj:box"))
    for goal in ("inside(obj:pin, P)", "inside(X, place:e)"):
        said = messages(world.query(goal).warnings)
        assert "`in` of obj:box is disputed" in said and "declare" not in said
    assert world.query("inside(obj:gem, P)").warnings == []


def test_a_reader_is_warned_only_of_its_own_frame(world):
    reader = world.reader(frame="knows:person:ada")
    assert reader.query("state(X, parnet_of, Y) ; state(X, parent_of, Y)").warnings == []


def test_adding_to_a_private_name_of_the_fold_is_warned_of(world):
    assert "does not change the fold" in messages(world.add_rules("strength(inferred, 9)."))
    assert "`declare`" in messages(world.add_rules("set_valued(parent_of)."))
    assert world.add_rules("leader(ada). member(a, b). mine(X) :- member(X, _).") == []


def test_a_disputed_row_does_say_so(world):
    goal = "state(person:ada, parent_of, person:cy)"
    for told in (world.why_not(goal), world.why(f"not {goal}")):
        assert "nothing says so" not in str(told) and "it is said" in str(told)
    assert "nothing says so" in str(world.why_not("state(person:ada, parent_of, person:zed)"))


def test_a_warning_names_no_attribute_from_beyond_a_readers_time(world):
    world.ingest_structured(fact("person:bo", "poisoned_by", "person:ada", valid_from=9))
    early, late = (world.reader(frame="canon", as_of=time) for time in (3, 9))
    assert early.query("state(X, poisened_by, Y)").warnings == []
    assert "poisoned_by" in messages(late.query("state(X, poisened_by, Y)").warnings)
