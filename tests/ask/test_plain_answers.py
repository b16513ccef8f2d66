"""Answers that would be true to their rows, and yet mislead."""

import pytest

from fabulog import World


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
