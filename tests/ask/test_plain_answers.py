"""Answers that would be true to their rows, and yet mislead."""

import pytest

from fabulog import World
from fabulog.world.concluding.layers import MINDS, Layer


@pytest.fixture(scope="module")
def world():
    facts = [
        ("group:police", "in", "place:inn", 1),
        ("person:ada", "in", "place:inn", 1),
        ("person:bo", "in", "place:inn", 1),
        ("obj:hat", "owned_by", "person:bo", 1),
        ("obj:hat", "held_by", "person:ada", 1),
        ("obj:hat", "held_by", "person:bo", 2),
    ]
    keys = ("entity", "attribute", "value", "valid_from")
    with World() as opened:
        opened.ingest_structured([dict(zip(keys, fact, strict=True)) for fact in facts])
        yield opened


def test_a_group_is_not_counted_as_one_person(world):
    assert world.ask("how many people are there").values == [2]
    assert "group:police" in world.ask("who is in the inn").values


def test_the_answer_comes_before_whoever_it_is_compared_with(world):
    assert world.ask("who had the hat before Bo").text.startswith("Ada")


def test_a_thing_is_not_said_to_be_itself(world):
    assert world.ask("where is Bo's hat").text == "The hat is held by Bo, in the inn."


def test_a_world_with_no_facts_is_not_cleared_of_plot_holes(world):
    assert world.ask("are there any plot holes").values == [False]
    assert World().ask("are there any plot holes").values == []


def _world(*facts):
    made, keys = World(), ("entity", "attribute", "value", "valid_from")
    made.ingest_structured([dict(zip(keys, fact, strict=True)) for fact in facts])
    return made


def test_things_are_not_people_or_places(world):
    assert world.ask("list the things").values == ["obj:hat"]
    assert world.ask("how many things are there").values == [1]


def test_nobody_is_a_kind_of_themselves(world):
    assert world.ask("what kind of person is Ada").values == []


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("what kind of person was Ada", []),
        ("what sort of a woman is Ada", []),
        ("what kind of animal is Rex", ["dog"]),
        ("what kind of dog is Rex", []),
        ("what did the sheep look like", []),
        ("what is the sheep like", []),
        ("what does Rex look like", ["brown"]),
        ("what is Rex like", ["brown", "gentle"]),
    ],
)
def test_a_thing_is_described_only_by_what_the_question_does_not_say(question, values):
    farm = _world(
        ("person:ada", "kind", "person", 1),
        ("obj:sheep", "kind", "sheep", 1),
        ("obj:sheep", "in", "place:field", 1),
        ("obj:rex", "kind", "dog", 1),
        ("obj:rex", "colour", "brown", 1),
        ("obj:rex", "temper", "gentle", 1),
    )
    assert farm.ask(question).values == values


@pytest.mark.parametrize(
    ("time", "is_known"), [("1887-03-02", True), (1887, True), ("Day 3", False)]
)
def test_a_year_is_given_only_where_time_can_be_one(time, is_known):
    dead = _world(("person:ada", "alive", False, time))
    assert dead.ask("when did Ada die").values
    assert bool(dead.ask("what year did Ada die").values) == is_known


def test_two_who_are_not_family_are_related_by_their_other_ties():
    tied = _world(("person:ada", "employs", "person:bo", 1))
    assert tied.ask("how is Bo related to Ada").values == ["employs"]
    assert tied.ask("is Bo related to Ada").values == []


def test_a_flag_is_no_child():
    flagged = _world(("person:ada", "has_child", True, 1))
    assert flagged.ask("how many children did Ada have").values == []
    assert flagged.ask("who was Ada's child").values == []


def test_a_killing_is_a_death_to_the_checks_and_its_repeats_are_one_plot_hole():
    songs = [
        (f"event:song{t}", key, value, t)
        for t in (3, 4, 5)
        for key, value in (("kind", "song"), ("agent", "person:ada"))
    ]
    haunted = _world(("person:ada", "killed_by", "person:bo", 2), *songs)
    (fault,) = haunted.check()
    assert fault.repeats
    assert haunted.ask("list the plot holes").values == [fault.headline()]


def test_an_unknown_name_works_out_no_mind(monkeypatch):
    seen = _world(("person:ada", "in", "place:inn", 1), ("obj:gem", "in", "place:inn", 1))
    seen.add_rules(".use witnessing.")
    stepped, take = [], Layer._take
    monkeypatch.setattr(Layer, "_take", lambda own, *a: stepped.append(own.name) or take(own, *a))
    assert seen.ask("where is Zork").status == "underdetermined"
    assert MINDS not in stepped
    assert seen.ask("where is the gem according to Ada").values == ["place:inn"]
    assert MINDS in stepped
