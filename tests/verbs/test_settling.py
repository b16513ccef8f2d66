"""Each finding and hint prints a line for corrections.txt, and a stet excuses one finding."""

import json
import re
import shutil

import pytest

from fabulog import World
from fabulog.formats import open_world
from support.spacy_pipeline import needs_spacy

SCENES = """Scene,Date,Place,Characters,Deaths
1,2031-03-01,Mill,"Jo, Mary Jo, Katherine Vane, Tom","Jo, Mary Jo, Tom"
2,2031-03-05,Inn,"Jo, Mary Jo, Jon Ash, John Birch",
3,2031-03-09,Inn,"Jo, Katharine Vane, Tom Reed",
"""
GREEN = "Dot drove her little green Morris to the hall."
BLUE = "Leaving the blue Morris under the yews, she switched on her torch."


def checked(path, *lines, **limits):
    (path.parent / "corrections.txt").write_text("\n".join(lines), encoding="utf-8")
    with open_world(path, warn=[].append) as world:
        return world.check(**limits)


def messages(findings):
    return sorted(each.message for each in [*findings, *findings.hints])


def assert_each_line_settles_its_own(path):
    before = checked(path)
    for each in [*before, *before.hints]:
        assert each.settle, each
        for line in each.settle:
            assert not re.search(r"\w:\w", line + each.message)
            after = checked(path, line)
            assert each.message not in messages(after), line
            if line.startswith("stet") or " is not " in line:  # a merge may bring faults to light
                assert sorted([*messages(after), each.message]) == messages(before), line
                assert not after.notes
            if each in before:
                assert [(d.message, d.reason) for d in after.deliberate] == [
                    (each.message, "it is meant")
                ]
    return before


@pytest.fixture
def scenes(tmp_path):
    (tmp_path / "scenes.csv").write_text(SCENES)
    return tmp_path / "scenes.csv"


def passages(tmp_path, *rows):
    """A book as its reader would give it: each row is an entity, attribute, value and quotation."""
    items = [
        {"entity": e, "attribute": a, "value": v, "quote": quote, "mode": "narrated"}
        | {"valid_from": n, "told_at": n}
        for n, (e, a, v, quote) in enumerate(rows, 1)
    ]
    (tmp_path / "book.jsonl").write_text("\n".join(map(json.dumps, items)))
    return tmp_path / "book.jsonl"


def car(colour, quote):
    return "obj:morris", "colour", colour, quote


def torch(colour, quote):
    return "obj:torch", "colour", colour, quote


def test_each_line_settles_its_own_in_a_sheet(scenes):
    found = assert_each_line_settles_its_own(scenes)
    assert (len(found), len(found.hints)) == (2, 3)
    assert all(line in str(found) for each in [*found, *found.hints] for line in each.settle)
    assert "Katharine Vane" in found.hints[0].message and "sound alike" in found.hints[-1].message
    assert all("scenes.csv:" in source for source in found.hints[0].sources)


@needs_spacy
def test_each_line_settles_its_own_in_a_story(shared, tmp_path):
    story = tmp_path / "a1.md"
    shutil.copy(shared / "data" / "planted" / "a1.md", story)
    found = checked(story)
    assert len(found) > 5
    for part in (found[::2], found[1::2]):  # a reading for each line would be slow
        after = checked(story, *(each.settle[0] for each in part))
        assert sorted(d.message for d in after.deliberate) == sorted(v.message for v in part)
        assert len(after) == len(found) - len(part)


def test_a_stet_takes_the_repeats_or_one_of_them(scenes):
    found = checked(scenes, 'stet "Jo acts in Scene 2, but is dead by then": a ghost')
    assert [(d.subject, d.reason, len(d.repeats)) for d in found.deliberate] == [
        ("person:jo", "a ghost", 1)
    ]
    found = checked(scenes, 'stet "Jo acts in Scene 3": a flashback')
    assert [len(each.repeats) for each in [*found, *found.deliberate]] == [0, 0, 0]


def test_an_ambiguous_stet_excuses_none(scenes):
    found = checked(scenes, 'stet "Scene 2": a dream')
    assert (len(found), found.deliberate) == (2, [])
    assert "fits 2 findings" in found.notes[0] and found[0].settle[0] in found.notes[0]


def test_a_stet_keeps_to_its_own_finding_in_a_shared_passage(tmp_path):
    both = "By the blue Morris she lit the red torch."
    rest = torch("black", "Her torch was black."), car("blue", both), torch("red", both)
    book = passages(tmp_path, car("green", GREEN), *rest)
    assert len(assert_each_line_settles_its_own(book)) == 2
    stet = "stet “The Blue Morris”: she has two cars"
    assert [each.subject for each in checked(book, stet)] == ["obj:torch"]
    mended = checked(passages(tmp_path, *rest), stet)
    assert ([each.subject for each in mended], mended.deliberate) == (["obj:torch"], [])
    assert "corrections.txt:1: " in mended.notes[0] and "no longer matches" in str(mended)


def test_a_new_value_is_not_excused(tmp_path):
    rows = car("green", GREEN), car("blue", BLUE), car("red", "The red Morris would not start.")
    (left,) = checked(passages(tmp_path, *rows), 'stet "the blue Morris": two cars')
    assert "blue to red" in left.message


@pytest.mark.parametrize(
    ("colour", "sentence", "is_excused"),
    [
        ("blue", "She parked the blue old Morris by the yews.", True),
        ("red", "Leaving the red Morris under the yews, she went in.", False),
    ],
)
def test_a_stet_follows_a_rewording_of_the_same_fault(tmp_path, colour, sentence, is_excused):
    book = passages(tmp_path, car("green", GREEN), car(colour, sentence))
    found = checked(book, 'stet "Leaving the blue Morris": two cars')
    assert (len(found.deliberate), len(found)) == (is_excused, not is_excused)
    assert ("is reworded" if is_excused else "no longer matches") in found.notes[0]


def test_a_stet_tells_nothing_of_a_later_chapter(tmp_path):
    book = passages(tmp_path, car("green", GREEN), car("blue", BLUE))
    found = checked(book, 'stet "the blue Morris": two cars', told_as_of=1)
    assert "blue" not in str(found) + found.to_json()


def test_a_world_with_no_files_is_told_which_facts_to_write():
    world = World()
    people = "person:katharine", "person:katherine"
    world.ingest_structured([{"entity": p, "attribute": "kind", "value": "person"} for p in people])
    (hint,) = world.check().hints
    assert hint.settle == [] and "`person:katharine same_as person:katherine`" in hint.message


@needs_spacy
def test_what_a_text_never_names_is_compared_only_with_a_sheet():
    world = World()
    world.ingest("Ada picked up a barrel. Ada sold the barrels. Ada picked up another barrel.")
    assert len(world.entities(prefix="obj:barrel")) > 1 and world.check().hints == []
    world.ingest_structured([{"entity": "thing:keg", "attribute": "name", "value": "Barrel"}])
    assert ["obj:barrel", "thing:keg"] in [hint.subjects for hint in world.check().hints]
