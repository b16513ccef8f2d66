"""Others see only a person's looks."""

import pytest

from fabulog import World
from support.shorthand import at, fact

ROOM = [at(1, f"person:{who} in place:hall") for who in ("ada", "bo")]
BO = ["hair_colour red", "secret poisoner", "status undercover", "mood sly", "notes villain"]
TIES = ["loves person:cy", "tied_to obj:chair", "part_of group:plot"]


def known_of_bo(who, *items, rules=""):
    world = World(rules=f".use witnessing. {rules}")
    world.ingest_structured([*ROOM, *items])
    frame = "/".join(f"knows:person:{name}" for name in who.split())
    return {key for (key,) in world.query("state(person:bo, A, _)", frame=frame).rows} - {"in"}


@pytest.mark.parametrize(
    ("who", "rules", "keys"),
    [
        ("ada", "", "hair_colour"),
        ("bo ada", "", "hair_colour"),
        ("ada bo", "", "hair_colour"),
        ("bo", "", "hair_colour secret status mood part_of"),
        ("ada", "outward(mood). unseen(hair_colour). plain_relation(tied_to).", "mood tied_to"),
    ],
)
def test_who_knows_what_of_a_person(who, rules, keys):
    items = [fact(f"person:bo {each}") for each in (*BO, *TIES)]
    assert known_of_bo(who, *items, rules=rules) == set(keys.split())


def test_a_death_shows_only_once_it_has_happened():
    died = fact("person:bo died x") | {"value": 5}
    assert known_of_bo("ada", died) == known_of_bo("bo", died) == set()
    assert known_of_bo("ada", died, at(6, "person:ada in place:hall")) == {"died"}


def test_only_its_owner_notices_that_a_private_state_has_ended():
    plan = at(1, "person:bo plan flee", valid_to=3)
    confided = at(2, "person:bo plan flee", source="person:bo", valid_to=3)
    assert known_of_bo("ada", plan, confided) == {"plan"}
    assert known_of_bo("bo", plan, confided) == set()
