"""The spellings and verbs that a host brings from pattern-buffer."""

import pytest

from fabulog import BadArgument, Rejected, World
from support.shorthand import at, fact


def world_of(*items):
    world = World()
    world.ingest_structured(items)
    return world


def test_the_opening_scene_holds_what_later_left_at_any_depth():
    world = world_of(
        at(1, "obj:box in place:hall"), at(1, "obj:key in obj:box"), at(2, "obj:box in place:yard")
    )
    seen = world.snapshot("place:hall", lens="establishing_set")
    assert {(each.entity, each.value) for each in seen.facts} == {
        ("obj:box", "place:hall"),
        ("obj:key", "obj:box"),
    }


def test_an_item_may_declare_its_attribute_and_name_its_double():
    world = world_of(
        fact("person:ada title Countess") | {"arity": "set_valued", "same_as": "person:byron"},
        fact("person:ada title Lady") | {"arity": "set_valued"},
    )
    assert sorted(world.state("person:ada", "title").values) == ["Countess", "Lady"]
    assert world.state("person:ada", "maybe_same_as").values == ["person:byron"]
    assert world.state("person:byron", "title").values == []


def test_valid_as_of_is_as_of():
    world = world_of(at(1, "obj:key in place:hall"), at(3, "obj:key in place:yard"))
    assert world.locate("obj:key", valid_as_of=2) == ["place:hall"]
    with pytest.raises(BadArgument):
        world.locate("obj:key", valid_as_of=2, as_of=4)


def test_a_row_about_a_row_takes_effect_or_is_refused():
    world = world_of(at(1, "obj:key in place:hall"), at(1, "event:drop kind drop"))
    with pytest.raises(Rejected, match="a later row cannot give it `source`"):
        world.ingest_structured(fact("a:1 source doc:x"))
    world.ingest_structured(fact("a:1 caused_by event:drop"))
    assert world.query("caused_by(Id, Ev)").rows == [("a:1", "event:drop")]


def test_constraints_narrow_a_reference_and_never_overrule_it():
    world = world_of(
        *(fact(f"obj:{color} kind box") for color in ("one", "two")),
        fact("obj:one color red"),
        fact("obj:cup color blue"),
    )
    assert world.refer("the box", constraints={"color": "red"}).entity_id == "obj:one"
    assert world.refer("the box", constraints={"color": "blue"}).entity_id is None


def test_a_snapshot_leaves_out_events_before_since():
    world = world_of(*(at(n, f"event:e{n} agent person:ada") for n in (1, 5)))
    seen = world.snapshot("person:ada", lens="what_happened", since=3)
    assert {each.entity for each in seen.facts} == {"event:e5"}


def test_a_merge_is_a_row_that_can_be_withdrawn():
    world = world_of(fact("obj:key in obj:desk"), fact("obj:bureau color red"))
    [merge] = world.merge("obj:bureau", "obj:desk").ids
    assert list(world.entities()) == ["obj:desk", "obj:key"]
    world.retract(merge)
    assert list(world.entities()) == ["obj:bureau", "obj:desk", "obj:key"]
    assert [each.assertion_id for each in world.facts(attribute="color")] == ["a:2"]
    assert not world.state("obj:key", "in").conflicted
