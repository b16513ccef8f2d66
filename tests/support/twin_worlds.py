"""Pairs of random worlds: one holds rows beyond a limit, and the other never held them.

A new kind of input joins the property in tests/spoilers by an entry in `SOURCES`.
"""

import csv
from typing import NamedTuple

from fabulog import Rejected, World
from fabulog.formats import import_files

NOW, TOLD = 4.5, 2
PEOPLE = ["person:ada", "person:bo", "person:cy"]
PLACES = ["place:hall", "place:yard"]
THINGS = ["obj:gem", "obj:box"]
EVENTS = ["event:theft", "event:ball"]
LATE_PEOPLE = ["person:vexmoor", "person:adah"]
MIND = "knows:person:ada"
RULES = """
blocked(Place, Why) :- state(Place, mood, Why).
violation(odd, E, T, "odd") :- changed(E, mood, T), conflicted(E, mood) @(as_of=T).
"""


class Twins(NamedTuple):
    """`limit` is the keywords of a read that should not tell `full` from `plain`."""

    plain: World
    full: World
    limit: dict
    unchecked: tuple = ()  # verbs and tools that may tell them apart


def _statement(rng, is_late):
    pick = rng.choice
    people = PEOPLE + LATE_PEOPLE * is_late
    places, things = PLACES + ["place:crypt"] * is_late, THINGS + ["obj:dagger"] * is_late
    events = EVENTS + ["event:murder"] * is_late
    who, other = rng.sample(people, 2)
    names = ["Lord Vexmoor", "Ada Vexmoor", "Bo"] if is_late else ["Ada Lane", "Bo", "the Stranger"]
    return pick([
        *[(who, "in", pick(places))] * 4,
        *[(pick(things), "in", pick(places)), (pick(things), "held_by", who)] * 2,
        (who, "aka", other), (who, "aka", other), (who, "same_as", other),
        (who, "maybe_same_as", other), (who, "distinct_from", other),
        (who, "name", pick(names)), (who, "alias", pick(names)), (who, "kind", "person"),
        (pick(things), "kind", "relic" if is_late else "jewel"),
        (who, "mood", pick(["calm", "sad"])), (who, "moods" if is_late else "mood", "grim"),
        (who, "alive", pick([True, False])), (who, "sister", other), (who, "friend", other),
        (who, "age", pick([20, 30])), (pick(things), "owned_by", who),
        (pick(things), "colour", pick(["red", "blue"])), (pick(things), "weight", pick([1, 2])),
        (places[0], pick(["connects_to", "leads_to"]), pick(places[1:])),
        (pick(events), "kind", pick(["theft", "speech", "murder" if is_late else "dance"])),
        *[(pick(events), "agent", who)] * 2, (pick(events), "patient", who),
        (pick(events), "in", pick(places)), (events[0], "caused_by", pick(events[1:])),
        (pick(events), "text", "I did it" if is_late else "Good evening"),
    ])  # fmt: skip


def _step(rng, axis, is_late):
    """One write, as (verb, fields). If it is late, it lies beyond the limit on this axis."""
    pick, people = rng.choice, PEOPLE + LATE_PEOPLE * is_late
    item = dict(zip(("entity", "attribute", "value"), _statement(rng, is_late), strict=True))
    times, chapters = [1, 2, 3, 4, 7, 9], [None, 1, "Chapter 2", 3, "Chapter 9: The Crypt"]
    if axis == "as_of":
        times, chapters = times[4:] if is_late else times[:4], chapters[:4]
    elif axis == "told_as_of":
        chapters = chapters[3:] if is_late else chapters[:3]
    elif not is_late:
        chapters = chapters[:4]
    item |= {"valid_from": pick(times), "told_at": pick(chapters)}
    if rng.random() < 0.3:
        item["frame"] = "knows:" + pick(people)
    verb = rng.choices(["state", "end", "retract", "correct", "declare"], [20, 2, 2, 1, 1])[0]
    # To withdraw a row or declare an attribute is no event in the story, so no time hides it.
    if verb == "state" or (axis == "as_of" and is_late and verb != "end"):
        return "state", item | ({"source": pick(people)} if rng.random() < 0.2 else {})
    if verb == "declare":
        return "state", {
            "entity": "attr:" + pick(["friend", "mood"]), "attribute": "arity",
            "value": "set_valued", "told_at": item["told_at"],
        }  # fmt: skip
    return verb, item | {"aim": rng.random()}


def _write(world, verb, item, written):
    """`written` is the earlier rows that both worlds hold, each with its id in this one."""
    if verb == "state" or not written:
        return world.ingest_structured([{k: v for k, v in item.items() if k != "aim"}])
    id, aim = written[int(item["aim"] * len(written))]
    if verb == "retract":
        return world.retract(id, "it was Vexmoor", told_at=item["told_at"])
    when = {"valid_from": item["valid_from"], "told_at": item["told_at"]}
    if verb == "correct":
        return world.ingest_structured([aim | when | {"correction": True}])
    ending = {"at": item["valid_from"], "told_at": item["told_at"], "frame": aim.get("frame")}
    return world.end(aim["entity"], aim["attribute"], **ending)


def _played(steps, rules):
    """The two worlds, or None after dropping a step that either refuses."""
    worlds = [World(clock=lambda: 0, rules=rules, world_id="w:twin") for _ in "ab"]
    for world, has_late in zip(worlds, (False, True), strict=True):
        written = []
        for number, (is_late, verb, item) in enumerate(steps):
            try:
                ids = _write(world, verb, item, written).ids if has_late or not is_late else ()
            except Rejected:
                del steps[number]
                return None
            if verb == "state" and not is_late and "valid_from" in item:
                written += [(id, item) for id in ids[:1]]
    return worlds


def facts(rng, axis, folder, rules=RULES):
    lateness = [False] * 4 + [rng.random() < 0.5 for _ in range(60)]
    lateness = sorted(lateness) if axis == "asserted_as_of" else lateness
    steps = [(is_late, *_step(rng, axis, is_late)) for is_late in lateness]
    # Each chapter's label is first written by a row that both worlds hold.
    opening = {"entity": "obj:box", "attribute": "colour", "value": "red", "valid_from": 1}
    steps.insert(0, (False, "state", opening | {"told_at": "Chapter 2"}))
    while not (worlds := _played(steps, rules)):
        pass
    limit = {"as_of": NOW, "told_as_of": TOLD, "asserted_as_of": worlds[0].head}[axis]
    return Twins(*worlds, {axis: limit})


def witnessed_facts(rng, axis, folder):
    return facts(rng, axis, folder, ".use witnessing.")


# A name is a timeless row, so no story time hides it from those who ask for the rows themselves.
_READS_OF_ROWS = (
    "facts", "state", "history", "confidence", "salience", "neighborhood", "query", "why",
    "why_not", "to_pydatalog", "instruments",
)  # fmt: skip


def _scene(rng, number, is_late):
    pick, cast = rng.choice, ["Ada", "Bo", "Cy"] + ["Lord Vexmoor", "Adah"] * is_late
    present = rng.sample(cast, rng.randint(1, 3))
    return {
        "Chapter": (number + 1) // 2,
        "Title": f"The {'murder' if is_late else 'ball'} {number}",
        "Date": f"1920-06-{number:02}",
        "Location": pick(["Hall", "Yard", *["Crypt"] * is_late]),
        "POV": present[0],
        "Characters": ", ".join(present),
        "Items": pick(["", "Gem", "Box", *["Dagger"] * is_late]),
        "Dies": pick(["", "", "", present[-1]]),
    }


def scene_list(rng, axis, folder):
    scenes = [_scene(rng, number, number > 2 * TOLD) for number in range(1, 9)]
    worlds, path = [World(clock=lambda: 0, world_id="w:twin") for _ in "ab"], folder / "scenes.csv"

    def read(world, rows, **options):
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        import_files(world, path, **options)

    read(worlds[0], scenes[: 2 * TOLD])
    if axis == "asserted_as_of":
        read(worlds[1], scenes[: 2 * TOLD])
    read(worlds[1], scenes, sync=axis == "asserted_as_of")
    limit = {"as_of": "1920-06-04", "told_as_of": TOLD, "asserted_as_of": worlds[0].head}[axis]
    return Twins(*worlds, {axis: limit}, _READS_OF_ROWS if axis == "as_of" else ())


def cast_sheet(rng, folder):
    """Two sheets beside one list of scenes, which differ only in what is told after the limit."""
    scenes = [_scene(rng, number, number > 2 * TOLD) | {"Dies": ""} for number in range(1, 9)]
    header = "Name,Eyes,Secret,Died,Mother,Nicknames,Type\n"
    plain = header + "Ada,grey,,,,,maid\nBo,blue,,,,,\nCy,green,,,,,\n"
    full = header + (
        "Ada,grey,poisoner,,Adah,the Viper,murderer\nBo,blue,,1920-06-07,,,\nCy,green,,,,,\n"
        "Lord Vexmoor,black,heir,,,,\nNever Seen,red,,1900,,,\n"
    )
    worlds = [World(clock=lambda: 0, world_id="w:twin") for _ in "ab"]
    with (folder / "scenes.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(scenes[0]))
        writer.writeheader()
        writer.writerows(scenes)
    for world, sheet in zip(worlds, (plain, full), strict=True):
        (folder / "cast.csv").write_text(sheet)
        import_files(world, [folder / "scenes.csv", folder / "cast.csv"])
    return Twins(*worlds, {"told_as_of": TOLD})


SOURCES = {"facts": facts, "witnessed facts": witnessed_facts, "scene list": scene_list}


def with_a_spy(rng, rules=""):
    """Ada's room holds someone hidden, and what they carry, in one world and not in the other."""
    worlds = [World(clock=lambda: 0, rules=rules, world_id="w:twin") for _ in "ab"]
    room, spy = rng.choice(PLACES), "person:vexmoor"
    seen = [(who, "in", room) for who in (*PEOPLE[:2], "obj:gem")]
    hidden = [(spy, "in", room), (spy, "hidden", True), (spy, "name", "Lord Vexmoor")]
    hidden += [("obj:dagger", "held_by", spy), (spy, "kind", "spy")]
    hidden += [("person:adah", "in", room), ("person:adah", "hidden", True)]
    for world, rows in zip(worlds, (seen, seen + hidden), strict=True):
        fields = ("entity", "attribute", "value")
        world.ingest_structured([dict(zip(fields, row, strict=True)) for row in rows], at=1)
    return Twins(*worlds, {"frame": MIND, "as_of": NOW})
