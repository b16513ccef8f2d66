"""A model's details, deeds, scenes and withdrawals, as the checks see them."""

import pytest

from fabulog import World
from support.scripted import text_of, thing

TEXT = """# Chapter 1

On Tuesday Ada sat in the mill with Bo. Her eyes were green. "I am thirty," she said.
She could not swim. She lost the torch. Bo went out. "Hush," said Bo.

# Chapter 2

Two days later, on the Friday, Ada stood by the mill at dusk. Her eyes were brown.
She swam across.
She lit the torch. She was fifty now. "I lied about my age," she said.
"""
ADA, BO, TORCH, MILL = "person:ada", "person:bo", "obj:torch", "place:mill"
THINGS = [thing(ADA, "Ada"), thing(BO, "Bo"), thing(TORCH, "torch"), thing(MILL, "mill")]


def detail(quote, part, dimension, value, **more):
    fields = {"entity": ADA, "part": part, "dimension": dimension, "value": value}
    return {"quote": quote, "mode": "narrated", "source": ""} | fields | more


def deed(quote, verb, kind, agent=ADA, **more):
    return {"quote": quote, "verb": verb, "class": kind, "agent": agent, "in": MILL} | more


def scene(quote, *phrases, **more):
    times = [{"quote": quote, "phrase": phrase} for phrase in phrases]
    return {"quote": quote, "place": MILL, "present": [ADA], "time_phrases": times} | more


def read(**lists):
    def model(prompt, schema):
        if "entities" in schema["properties"]:
            return {"entities": THINGS}
        here = text_of(prompt)
        return {"facts": []} | {
            name: [item for item in items if item["quote"] in here] for name, items in lists.items()
        }

    world = World(model=model)
    world.ingest(TEXT)
    return world


def checks(world):
    return [finding.check for finding in world.check()]


GREEN = detail("Her eyes were green", "eye", "colour", "green")
BROWN = detail("Her eyes were brown", "eye", "colour", "brown")
AGES = [detail("I am thirty", "", "age", "30", source=ADA), detail("was fifty", "", "age", 50)]
SCENES = [scene("On Tuesday", "Tuesday"), scene("Two days later, on the Friday", "Two days later")]
LIT = deed("lit the torch", "light", "use", patient=TORCH)
SLIPS = {
    "changed_trait": {"details": [GREEN, BROWN]},
    "age_mismatch": {"details": AGES, "scenes": SCENES},
    "lacks_ability": {
        "details": [detail("could not swim", "swim", "ability", "false")],
        "deeds": [deed("swam across", "swim", "other")],
    },
    "used_after_lost": {
        "deeds": [deed("lost the torch", "lose", "lose", patient=TORCH), LIT],
        "facts": [{"quote": LIT["quote"], "entity": TORCH, "attribute": "held_by", "value": ADA}],
    },
    "acts_after_leaving": {
        "scenes": [scene("On Tuesday", present=[ADA, BO])],
        "deeds": [deed("said Bo", "say", "speak", BO), deed("Bo went out", "go", "leave", BO)],
    },
    "wrong_weekday": {
        "scenes": [SCENES[0], scene("Two days later, on the Friday", "Two days later", "Friday")]
    },
}


@pytest.mark.parametrize("check", SLIPS)
def test_rules_find_the_slip(check):
    world = read(**SLIPS[check])
    assert (checks(world), world.refusals()) == ([check], [])


def test_what_is_dreamt_is_not_compared():
    assert checks(read(details=[GREEN, BROWN | {"mode": "dreamt"}])) == []


def test_whoever_leaves_is_no_longer_there():
    world = read(**SLIPS["acts_after_leaving"])
    assert world.state(BO, "in").value is None
    assert world.state(ADA, "in").value == MILL


def test_a_lie_is_withdrawn_where_it_is_admitted_and_narration_never():
    lie = {"quote": "I lied about my age", "speaker": "Ada", "entity": ADA, "attribute": "age"}
    narration = lie | {"attribute": "eye_colour"}
    world = read(details=[*AGES, GREEN], scenes=SCENES, withdrawn=[lie, narration])
    assert checks(world) == []
    assert world.state(ADA, "age", told_as_of=1).value == 30
    assert world.state(ADA, "eye_colour").value == "green"
    assert [refusal.item for refusal in world.refusals()] == [narration]


def test_a_time_phrase_must_be_as_written():
    world = read(scenes=[scene("On Tuesday", "Wednesday")])
    assert [refusal.field for refusal in world.refusals()] == ["phrase"]


def test_no_odd_field_escapes():
    odd = [None, [], {"a": 1}, "", ":", 10**30, True]
    lie = {"quote": "I am thirty", "speaker": ADA, "entity": ADA, "attribute": "age"}
    items = {"details": GREEN, "deeds": deed("went out", "go", "leave", BO, to="", part="")}
    items |= {"scenes": SCENES[0] | {"starts": ""}, "withdrawn": lie}
    lists = {
        name: [item | {field: value} for field in item if field != "quote" for value in odd]
        for name, item in items.items()
    }
    world = read(**lists)
    assert world.refusals() and world.state(ADA, "eye_colour").status != "unknown"


def test_where_a_thing_is_as_it_is_used_does_not_bring_it_back():
    held = {"quote": "She lit the", "entity": TORCH, "attribute": "held_by", "value": ADA}
    assert checks(read(**SLIPS["used_after_lost"] | {"facts": [held]})) == ["used_after_lost"]


def test_one_can_leave_a_place_that_has_no_name():
    deeds = [each | {"in": ""} for each in SLIPS["acts_after_leaving"]["deeds"]]
    world = read(scenes=[scene("On Tuesday", present=[ADA, BO], place="")], deeds=deeds)
    assert checks(world) == ["acts_after_leaving"]
    assert "has left scene of line 3" in str(world.check())


def test_a_skill_may_be_two_words():
    unable = detail("could not swim", "play_piano", "ability", False)
    world = read(details=[unable], deeds=[deed("swam across", "play piano", "other")])
    assert checks(world) == ["lacks_ability"]


def test_a_claim_is_withdrawn_by_one_of_its_words():
    lie = {"quote": "I lied about my age", "speaker": ADA, "entity": ADA, "attribute": "thirty"}
    assert checks(read(details=AGES, scenes=SCENES, withdrawn=[lie])) == []


@pytest.mark.parametrize(("phrase", "found"), [("by the mill", []), ("at dusk", ["age_mismatch"])])
def test_only_an_unclear_phrase_that_may_hide_years_excuses_an_age(phrase, found):
    quote = "Ada stood by the mill at dusk"
    assert checks(read(details=AGES, scenes=[SCENES[0], scene(quote, phrase)])) == found


@pytest.mark.parametrize(
    ("first", "second", "found"),
    [
        ("Ann Ashcroft", "Dr Ashcraft", ["two_spellings"]),
        ("Mr Fairweather", "Mr Fairlow", ["two_spellings"]),
        ("Leon", "the lean man", []),
    ],
)
def test_one_person_under_two_names(first, second, found):
    listed = {"id": BO, "name": first, "aliases": [second]}
    world = World(model=lambda prompt, schema: {"entities": [listed], "facts": []})
    world.ingest(f"{first} came in. Then {second} sat down.")
    assert checks(world) == found
