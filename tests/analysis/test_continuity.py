# ruff: noqa: E501  (each case reads best as one line)
import json

import pytest

from fabulog import BadArgument, World
from fabulog.formats import open_world
from support.shorthand import at, fact

MAP = [fact("place:hall connects_to place:yard"), fact("place:isle connects_to place:dock")]


def world_of(*items):
    world = World()
    world.ingest_structured(items)
    return world


def found(*items, **perspective):
    return [(v.check, v.subject, v.t) for v in world_of(*items).check(**perspective)]


def deed(time, who, *more):
    return [at(time, f"event:x {text}") for text in ("kind deed", f"agent {who}", *more)]


def dead(time, who):
    return {"entity": who, "attribute": "alive", "value": False, "valid_from": time}


FAULTS = {
    "a conflict that is later settled": (
        [at(3, "person:a mood calm"), at(3, "person:a mood wary"), at(6, "person:a mood glad")],
        [("conflict", "person:a", 3)],
    ),
    "a dispute that a source repeats": (
        [at(1, "obj:a size big"), *(at(t, "obj:a size small", source="doc:x") for t in (2, 4))],
        [("conflict", "obj:a", 2)],
    ),
    "the same dispute twice": (
        [at(t, f"obj:a size {size}") for t in (1, 5) for size in "xy"] + [at(3, "obj:a size z")],
        [("conflict", "obj:a", 1), ("conflict", "obj:a", 5)],
    ),
    "a conflict that shows when a row ends": (
        [at(1, "obj:a size x", source="doc:a"), at(0, "obj:a size y"), at(1, "obj:a size x", valid_to=4)],
        [("conflict", "obj:a", 4)],
    ),
    "a timeless conflict": (
        [fact("obj:a kind cat"), fact("obj:a kind dog")],
        [("conflict", "obj:a", None)],
    ),
    "a conflict made by a later merge": (
        [at(1, "obj:a size x"), at(1, "obj:b size y"), at(7, "obj:b same_as obj:a")],
        [("conflict", "obj:a", 7)],
    ),
    "overlap": (
        [at(1, "person:a in place:x", valid_to=5), at(3, "person:a in place:y", valid_to=7)],
        [("overlap", "person:a", 3)],
    ),
    "overlap with a coach that is elsewhere": (
        [at(0, "obj:coach in place:y"), at(1, "person:a in place:x", valid_to=5), at(3, "person:a in obj:coach", valid_to=7)],
        [("overlap", "person:a", 3)],
    ),
    "overlap of two holders": (
        [at(1, "obj:k held_by person:a", valid_to=5), at(3, "obj:k held_by person:b", valid_to=7)],
        [("overlap", "obj:k", 3)],
    ),
    "overlap of two parts of one house": (
        [*(fact(f"place:{p} part_of place:house") for p in "xy"),
         at(1, "person:a in place:x", valid_to=5), at(3, "person:a in place:y", valid_to=7)],
        [("overlap", "person:a", 3)],
    ),
    "stays that start together are one fault": (
        [at(1, "person:a in place:x", valid_to=5), at(1, "person:a in place:y", valid_to=7)],
        [("conflict", "person:a", 1)],
    ),
    "an impossible move": (
        [*MAP, at(1, "person:a in place:hall"), at(4, "person:a in place:isle")],
        [("impossible_move", "person:a", 4)],
    ),
    "what is carried is not blamed too": (
        [*MAP, at(1, "person:a in place:hall"), at(4, "person:a in place:isle"),
         at(1, "obj:k held_by person:a"), at(4, "obj:k in place:isle")],
        [("impossible_move", "person:a", 4)],
    ),
    "handed across the sea": (
        [*MAP, at(0, "person:a in place:hall"), at(0, "person:b in place:isle"),
         at(1, "obj:k held_by person:a"), at(4, "obj:k held_by person:b")],
        [("impossible_move", "obj:k", 4), ("remote_handover", "obj:k", 4)],
    ),
    "the only bridge is down": (
        [fact("place:x connects_to place:y", valid_to=3), at(1, "person:a in place:x"),
         at(2, "person:a in place:y"), at(6, "person:a in place:x")],
        [("impossible_move", "person:a", 6)],
    ),
    "back up a one-way chute": (
        [fact("place:x leads_to place:y"), *(at(t, f"person:a in place:{p}") for t, p in enumerate("xyx"))],
        [("impossible_move", "person:a", 2)],
    ),
    "an absent agent": (
        [at(1, "person:a in place:x"), at(9, "person:a in place:y"), *deed(4, "person:a", "in place:y")],
        [("absent_agent", "person:a", 4)],
    ),
    "acting after death": (
        [dead(2, "person:a"), *deed(4, "person:a")],
        [("acts_after_death", "person:a", 4)],
    ),
    "an event that has ended still counts": (
        [dead(2, "person:a"), at(4, "event:x agent person:a", valid_to=5)],
        [("acts_after_death", "person:a", 4)],
    ),
    "knowing too early": (
        [at(1, "obj:k in place:x"), at(6, "obj:k in place:x", frame="knows:person:a"),
         *deed(4, "person:a", "relies_on a:1")],
        [("knows_too_early", "person:a", 4)],
    ),
}  # fmt: skip

INNOCENT = {
    "moving on": [at(1, "person:a in place:x"), at(3, "person:a in place:y", valid_to=7)],
    "stays that touch": [at(1, "person:a in place:x", valid_to=3), at(3, "person:a in place:y", valid_to=7)],
    "a room in the house": [
        at(0, "place:y in place:x"), at(1, "person:a in place:x", valid_to=9), at(3, "person:a in place:y", valid_to=7),
    ],
    "a room that is part of the house": [
        fact("place:y part_of place:x"), at(1, "person:a in place:x", valid_to=9), at(3, "person:a in place:y", valid_to=7),
    ],
    "a coach that may be in town": [at(1, "person:a in place:x", valid_to=9), at(3, "person:a in obj:coach", valid_to=7)],
    "an agent in a part of the place": [fact("place:x part_of place:y"), at(1, "person:a in place:x"), *deed(4, "person:a", "in place:y")],
    "an event in a part of the place": [fact("place:y part_of place:x"), at(1, "person:a in place:x"), *deed(4, "person:a", "in place:y")],
    "out of a part by the door of the whole": [
        *MAP, fact("place:hall part_of place:house"), fact("place:house connects_to place:dock"),
        at(1, "person:a in place:hall"), at(4, "person:a in place:isle"),
    ],
    "an unmapped place": [*MAP, at(1, "person:a in place:hall"), at(4, "person:a in place:moon")],
    "time unaccounted for": [*MAP, at(1, "person:a in place:hall", valid_to=2), at(4, "person:a in place:isle")],
    "out by the door of the house": [
        *MAP, at(0, "place:hall in place:house"), fact("place:house connects_to place:dock"),
        at(1, "person:a in place:hall"), at(4, "person:a in place:isle"),
    ],
    "an agent who is nowhere": deed(4, "person:a", "in place:y"),
    "an agent in the house": [at(0, "place:y in place:x"), at(1, "person:a in place:x"), *deed(4, "person:a", "in place:y")],
    "an agent in a coach": [at(1, "person:a in obj:coach"), *deed(4, "person:a", "in place:y")],
    "dying in the act": [dead(4, "person:a"), *deed(4, "person:a")],
    "a dead patient": [dead(2, "person:b"), *deed(4, "person:a", "patient person:b")],
    "knowing in time": [
        at(1, "obj:k in place:x"), at(1, "obj:j in place:x"), *deed(4, "person:a", "relies_on a:1", "relies_on a:2"),
        *(at(2, f"obj:{k} in place:x", frame="knows:person:a") for k in "kj"),
    ],
    "a mind that is not modelled": [at(1, "obj:k in place:x"), *deed(4, "person:a", "relies_on a:1")],
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_reported_once_with_its_rows(name):
    items, expected = FAULTS[name]
    world = world_of(*items)
    findings = world.check()
    assert [(v.check, v.subject, v.t) for v in findings] == expected
    assert all(len(v.facts) >= 2 and v.message.endswith(".") for v in findings)
    assert len(world.query("violation(C, S, T, M)")) == len(expected)


@pytest.mark.parametrize("name", INNOCENT)
def test_what_is_innocent_or_missing_is_no_fault(name):
    assert found(*INNOCENT[name]) == []


def test_a_merge_can_make_a_cycle_and_a_clash():
    world = world_of(at(1, "obj:a in obj:b"), at(2, "obj:b in obj:c"))
    world.ingest_structured([fact("obj:c same_as obj:a")])
    world.ingest_structured(
        [at(5, "obj:a distinct_from obj:c"), at(6, "obj:c distinct_from obj:a")]
    )
    assert [(v.check, v.t, [f.id for f in v.facts]) for v in world.check()] == [
        ("containment_cycle", 2, ["a:1", "a:2"]),
        ("identity_clash", 5, ["a:3", "a:4"]),
    ]


def test_the_perspective_limits_the_check():
    items = at(3, "obj:a size x"), at(3, "obj:a size y", told_at=8)
    assert len(found(*items)) == 1
    assert found(*items, as_of=2) == found(*items, told_as_of=7) == found(*items, frame="x") == []


def test_a_users_rule_is_reported_with_the_rows_of_its_proof():
    world = world_of(at(1, "obj:gun in place:bank"), at(2, "obj:gun in place:home"))
    world.add_rules(
        'violation(armed, X, T, "In the bank.") :- '
        "changed(X, in, T), state(X, in, place:bank) @(as_of=T)."
    )
    (violation,) = world.check()
    assert (violation.check, violation.subject, violation.t) == ("armed", "obj:gun", 1)
    assert [row.id for row in violation.facts] == ["a:1"]


def test_a_deliberate_fault_is_set_aside():
    world = world_of(*FAULTS["the same dispute twice"][0])
    mark = world.mark_deliberate(world.check()[0], "a dream")
    findings = world.check()
    assert ([v.t for v in findings], [v.t for v in findings.deliberate]) == ([5], [1])
    assert json.loads(findings.to_json())["deliberate"][0]["t"] == 1
    world.retract(mark.ids[0])
    assert len(world.check()) == 2
    world.ingest_structured([fact("obj:a deliberate conflict")])
    assert world.check() == []
    with pytest.raises(BadArgument, match="findings"):
        world.mark_deliberate("conflict")


def test_hints_name_likely_duplicates():
    world = world_of(
        *(fact(f"{who} kind person") for who in ("person:katherine", "person:katharine")),
        *(fact(f"place:room_{number} color red") for number in (1, 2)),
        fact("place:room_1 wall_color red"),
    )
    assert [hint.subjects for hint in world.check().hints] == [
        ["color", "wall_color"],
        ["person:katharine", "person:katherine"],
    ]
    world.ingest_structured([fact("person:katherine distinct_from person:katharine")])
    assert (world.check(), len(world.check().hints)) == ([], 1)


def test_the_memory_core_is_in_two_places_at_3(shared):
    with open_world(shared / "data" / "anchor_dump.jsonl", warn=[].append) as world:
        (core,) = [v for v in world.check() if (v.subject, v.t) == ("obj:memory_core", 3)]
    assert {row.value for row in core.facts} == {"obj:steel_document_case", "place:seed_vault"}


def test_a_long_life_is_checked_to_its_end():
    steps = [at(t, f"person:a in place:{'hall' if t % 2 else 'yard'}") for t in range(3000)]
    world = World()
    world.ingest_structured([*MAP, *steps, at(3000, "person:a in place:isle")])
    assert [(v.check, v.t) for v in world.check()] == [("impossible_move", 3000)]
    assert len(world.history("person:a", "in")) == 3001


def named(**names):
    return [{"entity": id.replace("_", ":", 1), "attribute": "name", "value": name} for id, name in names.items()]  # fmt: skip


@pytest.mark.parametrize(
    ("attribute", "values", "words"),
    [
        ("stolen_by", ["person:a", "person:b"], "“stolen by” for the gem: Ada or Bo"),
        ("held_by", ["person:a", "person:b", "obj:c"], "the location of the gem: Ada, Bo or obj:c"),
        ("was_last_seen", ["1", 1], "“was last seen” for the gem: 1 or “1”"),
        ("real", [True, False], "“real” for the gem: false or true"),
        ("owner", ["person:a", "person:other"], "“owner” for the gem: person:a or person:other"),
    ],
)
def test_a_conflict_reads_as_a_sentence_for_any_attribute(attribute, values, words):
    names = named(obj_gem="the gem", person_a="Ada", person_b="Bo", person_other="Ada")
    rows = [{"entity": "obj:gem", "attribute": attribute, "value": value} for value in values]
    assert [v.message for v in world_of(*names, *rows).check()] == [f"Accounts differ on {words}."]


def test_a_message_calls_an_event_by_its_name():
    rows = at(1, "obj:k held_by person:b"), at(6, "obj:k held_by person:b", frame="knows:person:a")
    world = world_of(
        *rows, dead(2, "person:a"), at(1, "person:a in place:x"),
        *deed(4, "person:a", "in place:y", "relies_on a:1", "name Toast"),
        *named(person_a="Ada", person_b="Bo", obj_k="the key"),
    )  # fmt: skip
    assert [v.message for v in world.check()] == [
        "Ada acts in Toast in place:y, but is in place:x then.",
        "Ada acts in Toast, but is dead by then.",
        "Ada relies on “the key held by Bo” in Toast, but does not know it yet.",
    ]


def test_a_denial_is_worded_as_one():
    world = world_of(at(1, "obj:k in place:x"), *named(place_x="the hall"), fact("person:a age 9"))
    world.execute(
        'ASSERT (obj:k, "in", place:x) {by: person:a, mode: "stated", stance: "reject", valid: {from: 3}}'
    )
    assert [v.message for v in world.check()] == [
        "Accounts differ on the location of obj:k: not the hall or the hall."
    ]
