"""People witness only the scenes that they are present in, and only what really happens."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.shorthand import at

SCENES = """Scene,Date,Location,Characters,Summary,Notes
1,2031-03-01,Mill,"Ada, Bo, Di (phone), Ed (hidden), Fay (mentioned), Gus (off)",They argue,knife
2,2031-09-05,Mill,"Ada, Cy (officer)",Ada confesses,
3,2031-09-06,,"Bo, Cy",A walk,foreshadow
"""
CAST = """Name,Hair,Secret,Motive,Location
Ada,red,poisoner,money,
Bo,dark,spy,love,
Cy,fair,,,
Ed,none,,,
Hal,grey,,,Mill
"""


@pytest.fixture(scope="module")
def novel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("novel")
    world = World(rules=".use witnessing.")
    for name, text in (("scenes.csv", SCENES), ("cast.csv", CAST)):
        (folder / name).write_text(text)
    import_files(world, [folder / "scenes.csv", folder / "cast.csv"])
    return world


def knowers(world, goal):
    found = world.query(f"observer(Who, Mind), {goal} @(frame=Mind)").rows
    return " ".join(sorted({who.removeprefix("person:") for who, *_ in found}))


@pytest.mark.parametrize(
    ("goal", "who"),
    [
        ('state(_, summary, "They argue")', "ada bo ed"),
        ('state(_, summary, "Ada confesses")', "ada cy"),
        ('state(_, summary, "A walk")', "bo cy"),
        ("state(_, notes, _)", ""),
        ("state(_, agent, person:ed)", "ed"),
        ("state(person:ed, hair, _)", "ed"),
        ("state(person:ada, hair, _)", "ada bo cy ed"),
        ("state(person:cy, hair, _)", "ada bo cy"),
        ("state(person:hal, hair, _)", "hal"),
        ("state(person:ada, secret, _)", "ada"),
        ("state(person:bo, motive, _)", "bo"),
        ("state(person:cy, in, place:mill)", "ada cy"),
        ("state(person:bo, in, place:mill)", "bo ed"),
    ],
)
def test_who_knows_what_from_a_list_of_scenes(novel, goal, who):
    assert knowers(novel, goal) == who


def witnessed(*items, rules=""):
    world = World(rules=f".use witnessing. {rules}")
    world.ingest_structured(list(items))
    return world


def scene(time, *cast):
    facts = "kind scene", "in place:mill", *(f"agent person:{who}" for who in cast)
    return [at(time, f"event:s{time} {each}") for each in facts]


def enters(time, *cast):
    return [*scene(time, *cast), *(at(time, f"person:{who} in place:mill") for who in cast)]


def test_whoever_has_left_takes_their_things_and_hears_nothing():
    world = witnessed(
        *enters(1, "ada", "bo"),
        at(1, "obj:knife in person:bo"),
        *enters(5, "ada", "cy"),
        at(5, "obj:key in place:well", source="person:ada"),
        at(5, "obj:knife stain blood"),
    )
    assert knowers(world, "state(obj:key, in, place:well)") == "cy"
    assert knowers(world, "state(obj:knife, in, person:bo)") == "ada bo"
    assert knowers(world, "state(obj:knife, stain, blood)") == "bo"


def test_a_cast_sees_the_place_of_its_scene_without_being_moved_there():
    world = witnessed(
        at(0, "obj:key in place:mill"), at(0, "person:bo hair red"), *scene(1, "ada", "bo")
    )
    assert knowers(world, "state(obj:key, in, place:mill)") == "ada bo"
    assert knowers(world, "state(person:bo, hair, red)") == "ada bo"


HALL = [at(1, f"person:{who} in place:hall") for who in ("ada", "bo")]


@pytest.mark.parametrize(
    ("attribute", "value"),
    [("status", "deceased"), ("died", 2), ("alive", False), ("condition", "unconscious")],
)
def test_the_dead_and_the_unconscious_witness_nothing(attribute, value):
    fate = at(2, f"person:bo {attribute} x") | {"value": value}
    world = witnessed(*HALL, fate, at(4, "obj:key in place:hall"))
    assert knowers(world, "state(obj:key, in, _)") == "ada"
    assert knowers(world, f"state(person:bo, {attribute}, _)") == "ada"


@pytest.mark.parametrize("mode", ["narrated", "dreamt", "supposed", "figurative", "remembered"])
def test_only_what_happens_is_witnessed(mode):
    world = witnessed(
        *HALL,
        at(2, "obj:key in place:hall", mode=mode),
        at(2, "obj:gem in place:well", mode=mode, source="person:bo"),
        at(3, "event:fall kind fall", mode=mode),
        at(3, "event:fall agent person:bo"),
    )
    goals = "state(obj:key, in, _)", "state(event:fall, agent, _)", "state(obj:gem, in, _)"
    expected = ["ada bo", "ada bo", "ada"] if mode == "narrated" else ["", "", ""]
    assert [knowers(world, goal) for goal in goals] == expected


@pytest.mark.parametrize(
    ("verb", "rules", "who"),
    [("suspect", "", "bo"), ("brood", "", "ada bo"), ("brood", "mental_verb(brood).", "bo")],
)
def test_a_thought_is_known_only_to_its_thinker(verb, rules, who):
    deed = [f"kind {verb}", "agent person:bo", "patient person:ada"]
    world = witnessed(*HALL, *(at(2, f"event:e {each}") for each in deed), rules=rules)
    assert knowers(world, "state(event:e, kind, _)") == who


def test_notes_on_a_place_are_not_in_sight():
    hall = [at(1, f"place:hall {each}") for each in ("floor oak", "notes clue", "secret tunnel")]
    keys = witnessed(*HALL, *hall).query("state(place:hall, A, _)", frame="knows:person:ada")
    assert keys.rows == [("floor",)]


@pytest.mark.parametrize(("who", "knows"), [("bo", False), ("cy", True)])
def test_asking_whether_someone_knows_about_a_scene(novel, who, knows):
    assert novel.ask(f"does {who} know about scene 2").values == [knows]
