"""The example world answers as Conan Doyle's story does."""

import json
from importlib import resources

import pytest

from fabulog import World

FOLDER = resources.files("fabulog.examples") / "blue_carbuncle"


def read_lines(name):
    return [json.loads(line) for line in (FOLDER / name).read_text("utf-8").splitlines()]


def people(names):
    return [f"person:{name}" for name in names.split()]


def places(names):
    return [f"place:{name}" for name in names.split()]


@pytest.fixture(scope="module")
def world():
    with World() as world:
        receipt = world.ingest_structured(read_lines("facts.jsonl"))
        assert not receipt.warnings
        world.add_rules((FOLDER / "rules.dl").read_text("utf-8"))
        yield world


@pytest.mark.parametrize(
    ("perspective", "containers"),
    [
        ({"as_of": "1889-12-22 10:00"}, ["obj:casket", *places("dressing_room hotel")]),
        (
            {"as_of": "1889-12-22 19:20"},
            ["obj:waistcoat", "person:ryder", *places("yard brixton_road")],
        ),
        (
            {"as_of": "1889-12-22 21:00"},
            ["obj:goose", "person:breckinridge", "place:covent_garden"],
        ),
        ({"as_of": "1889-12-23"}, ["obj:goose", "person:windigate", "place:alpha_inn"]),
        (
            {"as_of": "1889-12-25 04:00"},
            ["obj:goose", "person:baker", "place:tottenham_court_road"],
        ),
        ({"as_of": "1889-12-26"}, ["obj:goose", "person:holmes", "place:sitting_room"]),
        ({"as_of": "1889-12-27 15:00"}, ["obj:strong_box", "place:sitting_room"]),
        ({}, ["person:holmes", "place:sitting_room"]),
        ({"as_of": "1889-12-22 17:00", "told_as_of": 4}, ["person:horner", "place:hotel"]),
        ({"as_of": "1889-12-23", "told_as_of": 10}, []),
        (
            {"as_of": "1889-12-22 21:00", "frame": "knows:person:ryder"},
            ["obj:wrong_goose", "person:ryder", "place:kilburn"],
        ),
    ],
)
def test_the_gem_travels(world, perspective, containers):
    assert world.locate("obj:gem", **perspective) == containers


@pytest.mark.parametrize(
    ("goal", "perspective", "rows"),
    [
        (
            "had_unawares(Who, obj:gem)",
            {},
            [(who,) for who in people("baker breckinridge holmes mrs_peterson peterson windigate")],
        ),
        (
            "rightly_deduced(person:holmes, person:baker, Attribute, Value)",
            {},
            [
                ("fortunes", "fallen"),
                ("habit", "drink"),
                ("hair", "grizzled"),
                ("knew_of_gem", False),
            ],
        ),
        (
            "mistaken(Who, Thing, Attribute, Belief, Truth)",
            {"as_of": "1889-12-22 21:00"},
            [
                ("group:police", "obj:gem", "stolen_by", "person:horner", "person:ryder"),
                ("person:ryder", "obj:gem", "in", "obj:wrong_goose", "obj:goose"),
            ],
        ),
        (
            "false_witness(Who, Thing, Attribute, Claim)",
            {},
            [("person:ryder", "obj:gem", "stolen_by", "person:horner")],
        ),
        ("false_witness(Who, _, _, _)", {"told_as_of": 9}, []),
        (
            "traced_to(person:baker, Seller)",
            {"frame": "knows:person:holmes", "as_of": "1889-12-27 19:20"},
            [(who,) for who in people("breckinridge windigate")],
        ),
    ],
)
def test_the_rules(world, goal, perspective, rows):
    assert world.query(goal, **perspective).rows == rows


def test_the_false_name_merges_nothing_unless_asked(world):
    assert world.identity("person:john_robinson") == ["person:john_robinson"]
    assert "person:ryder" in world.identity("person:john_robinson", correlated=True)


def test_only_the_case_against_horner_is_disputed(world):
    disputes = world.query("moment(_T), conflicted(Thing, Attribute) @(as_of=_T)")
    assert disputes.rows == [("obj:gem", "in"), ("obj:gem", "stolen_by")]


def test_everyone_is_where_their_events_happen(world):
    takes_part = "fact(_Row, Event, _Role, Who), _Role = {}, valid_from(_Row, _T)"
    present = "state(Event, in, _Place), inside(Who, _Place) @(as_of=_T)"
    for role in ("agent", "patient"):
        everyone = world.query(takes_part.format(role)).rows
        assert len(everyone) > 10
        assert world.query(f"{takes_part.format(role)}, {present}").rows == everyone


def test_every_place_is_on_the_map(world):
    named = world.query('state(Place, kind, _), starts_with(Place, "place:")').rows
    assert world.query("reachable(place:sitting_room, Place)").rows == named


def test_the_walk_to_covent_garden(world):
    assert world.path("place:sitting_room", "place:covent_garden") == places(
        "sitting_room baker_street wimpole_street harley_street wigmore_street oxford_street "
        "alpha_inn holborn endell_street covent_garden"
    )


def test_the_charge_clashes_with_the_truth(world):
    state = world.state("obj:gem", "in", as_of="1889-12-22 17:00")
    assert (state.status, state.value) == ("conflicted", "obj:waistcoat")
    assert {fact.source for fact in state.conflicting} == {"doc:charge", None}


def test_the_police_never_learn_who_stole_it(world):
    gaps = world.frame_diff("canon", "knows:group:police")
    wrong = [(gap.attribute, gap.value, gap.b_value) for gap in gaps if gap.gap == "divergent"]
    assert wrong == [("stolen_by", "person:ryder", "person:horner")]


def test_who_is_left_at_baker_street(world):
    present = world.query("inside(Who, place:sitting_room), state(Who, kind, person)")
    assert present.rows == [("person:holmes",), ("person:watson",)]


def test_the_demo_questions(world):
    answers = [world.ask(line["ask"]) for line in read_lines("questions.jsonl")]
    gem, belief, charge, clash, unawares, alias, deductions, walk, police = answers
    assert gem.values == ["obj:goose", "person:breckinridge", "place:covent_garden"]
    assert belief.values == ["obj:wrong_goose", "person:ryder", "place:kilburn"]
    assert charge.values == ["person:horner", "place:hotel"]
    assert clash.status == "conflicted"
    assert {"obj:waistcoat", "person:horner"} <= {fact.value for fact in clash.facts}
    assert (len(unawares.values), len(deductions.values)) == (6, 4)
    assert "person:ryder" in alias.values
    assert walk.values == world.path("place:sitting_room", "place:covent_garden")
    assert len(police.values) == 1
    assert "horner" in police.text.lower()
