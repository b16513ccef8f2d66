"""The two verbs that read and then write: resolve and perceive."""

import subprocess
import sys

import pytest

from fabulog import ModelError, Rejected, World
from support.inn import ADA, NESTED, inn, say, thunk, world_of
from support.shorthand import at, fact


def answering(*answers):
    def model(prompt, schema):
        model.prompts.append(prompt)
        return answers[len(model.prompts) - 1]

    model.prompts = []
    return model


@pytest.mark.parametrize(
    ("mode", "policy", "status", "value"),
    [
        ("fiction", None, "resolved", "oak"),
        ("tracking", None, "unknown", None),
        ("tracking", "invent_under_canon", "resolved", "oak"),
        ("fiction", "observe_or_unknown", "unknown", None),
        ("fiction", "deny", "denied", None),
    ],
)
def test_policies(mode, policy, status, value):
    model = answering({"value": "oak"})
    row = thunk("obj:box", "wood", value=policy and {"policy": policy})
    world = world_of(row, mode=mode, model=model)
    for _ in range(2):
        found = world.resolve("obj:box", "wood")
        assert (found.status, found.value) == (status, value)
    assert len(model.prompts) == world.head - 1 == (status == "resolved")


def test_what_needs_no_model():
    world = inn()
    assert world.resolve("obj:chest", "maker").reason == "the mark is worn off"
    assert world.resolve("obj:gem", "color").value == "Blue"
    assert world.resolve("obj:gem", "price").status == "unknown"
    with pytest.raises(ModelError, match="model="):
        world.resolve("obj:chest", "contents")


@pytest.mark.parametrize(("given", "told"), [(None, 7), (9, 9), (0, 0)])
def test_an_invention_stands_where_its_thunk_stood(given, told):
    model = answering({"value": "oak"})
    row = thunk("obj:box", "wood", 3, {"constraints": ["not pine"]}, told_at=7)
    world = world_of(row, at(1, "obj:box in place:den"), at(1, "place:den air damp"), model=model)
    (made,) = world.resolve("obj:box", "wood", told_at=given).facts
    assert (made.status, made.valid_from, made.told_at) == ("generated", 3, told)
    assert "not pine" in model.prompts[0] and "damp" in model.prompts[0]
    assert world.resolve("obj:box", "wood", asserted_as_of=3).status == "unknown"
    assert len(model.prompts) == 1


def test_contents_become_new_things():
    things = [{"name": "Coin", "kind": "money"}, {"name": "Coin", "kind": "money"}, "a map"]
    rows = thunk("obj:box", "contents", told_at=2), at(1, "obj:coin in place:den")
    world = world_of(*rows, model=answering({"value": things}))
    made = world.resolve("obj:box", "contents").value
    inside = world.contents("obj:box")
    assert (inside, len(inside), inside.unresolved) == (sorted(made), 3, False)
    assert world.locate("obj:coin") == ["place:den"]
    assert world.refer("map", told_as_of=1).status == "underdetermined"
    assert world.resolve("obj:box", "contents").value == made


def test_a_box_may_turn_out_empty():
    world = world_of(thunk("obj:box", "contents"), model=answering({"value": []}))
    assert world.resolve("obj:box", "contents").status == "resolved"
    assert not world.contents("obj:box").unresolved


@pytest.mark.parametrize(
    ("aspect", "answers"),
    [
        *(("wood", [bad]) for bad in (None, "oak", {}, {"value": None}, {"value": " "})),
        ("wood", []),  # the model raises
        ("wood", [{"value": float("nan")}]),
        ("wood", [{"value": object()}]),
        ("gold", [{"value": "plenty"}] * 3),
        ("in", [{"value": "somewhere dark"}]),
        ("in", [{"value": "obj:key"}]),  # a cycle
        ("contents", [{"value": "coins"}]),
        ("contents", [{"value": ["coin", {"kind": "nameless"}]}]),
    ],
)
def test_a_failed_or_malformed_answer_writes_nothing(aspect, answers):
    rows = thunk("obj:box", aspect), at(1, "obj:key in obj:box")
    world = world_of(*rows, model=answering(*answers))
    world.declare("gold", fold_policy="accrue")
    with pytest.raises((ModelError, Rejected)):
        world.resolve("obj:box", aspect)
    assert (world.head, world.state("obj:box", aspect).status) == (3, "unresolved")


RACER = """
import sys
from fabulog import World

def model(prompt, schema):
    print("thinking", flush=True)
    return {"value": input()}

print(World(sys.argv[1], model=model).resolve("obj:box", "wood").value)
"""


def test_racing_processes_get_one_value(tmp_path):
    path = tmp_path / "race.world"
    with World(path) as world:
        world.ingest_structured([thunk("obj:box", "wood")])
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        racers = [subprocess.Popen([sys.executable, "-c", RACER, path], **pipes) for _ in "ab"]
        assert [racer.stdout.readline() for racer in racers] == ["thinking\n"] * 2
        for racer, wood in zip(racers, ["oak", "elm"], strict=True):
            print(wood, file=racer.stdin, flush=True)
        seen = {racer.communicate(timeout=60)[0].strip() for racer in racers}
        assert (seen, world.head) == ({world.state("obj:box", "wood").value}, 2)


@pytest.mark.parametrize(
    ("observer", "frame"), [("person:ada", ADA), (["person:ada", "person:bo"], NESTED)]
)
def test_a_perception_is_frozen(observer, frame):
    world = world_of(at(1, "obj:gem in obj:box", told_at=2), at(5, "obj:gem in obj:bag"))
    world.perceive(observer, "obj:gem", "location", at=3)
    seen = world.state("obj:gem", "in", frame=frame).fact
    assert (seen.value, seen.valid_from, seen.told_at) == ("obj:box", 3, 2)
    world.perceive(observer, "obj:gem", "in", at=6, told_at=4)
    assert world.locate("obj:gem", frame=frame, told_as_of=3) == ["obj:box"]
    assert world.locate("obj:gem", frame=frame) == ["obj:bag"]


def test_perceiving_sets_totals_and_nothing():
    world = world_of(fact("x:a name Ann"), fact("x:a name Nan"), thunk("x:a", "mood"))
    world.declare("gold", fold_policy="accrue")
    world.ingest_structured([say("x:a", "gold", n, 1, value_type="delta") for n in (0.1, 0.2)])
    for attribute, values in {"name": ["Ann", "Nan"], "gold": [0.3], "mood": [], "age": []}.items():
        for time in (2, 3):
            assert len(world.perceive("person:ada", "x:a", attribute, at=time).ids) == len(values)
        assert world.state("x:a", attribute, frame=ADA).values == values
