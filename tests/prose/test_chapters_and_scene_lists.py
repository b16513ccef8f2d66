"""A manuscript and its scene list agree on where each chapter is told."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.spacy_pipeline import needs_spacy

pytestmark = needs_spacy
ROOMS = {"Prologue": "cellar", "The Barn": "garden", "The Mill": "attic", "The Inn": "kitchen"}
BOOK = "".join(
    f"# {title}\n\nAda went to the {room}.\n\n“To the {room},” said Ada.\n\n"
    for title, room in ROOMS.items()
)


def told(world, attribute):
    return {str(fact.value): fact.told_at for fact in world.facts(attribute=attribute)}


@pytest.mark.parametrize(
    "cells",
    [["Prologue", "1", "3"], ["Prologue", "The Barn", "The Inn"]],
    ids=["numbers", "titles"],
)
def test_a_prologue_shifts_nothing_against_a_scene_list(tmp_path, cells):
    rows = (
        f"{cell},{scene},Bo\n" for cell, scene in zip(cells, ["Fog", "Hay", "Ale"], strict=True)
    )
    (tmp_path / "scenes.csv").write_text(
        "Chapter,Scene title,Characters\n" + "".join(rows), "utf-8"
    )
    (tmp_path / "book.md").write_text(BOOK, "utf-8")
    world = World()
    import_files(world, [tmp_path / "book.md", tmp_path / "scenes.csv"])
    names, said = told(world, "name"), told(world, "text")
    assert [names[scene] for scene in ("Fog", "Hay", "Ale")] == [-1, 1, 3]
    assert [said[f"To the {room},"] for room in ROOMS.values()] == [-1, 1, 2, 3]
    assert len({fact.entity for fact in world.facts() if fact.attribute == "text"}) == len(ROOMS)

    longer = BOOK.replace("# The Inn", "# The Ford\n\nAda ran.\n\n# The Inn")
    (tmp_path / "book.md").write_text(longer, "utf-8")
    import_files(world, [tmp_path / "book.md", tmp_path / "scenes.csv"], sync=True)
    assert told(world, "text")["To the kitchen,"] == 4
    assert told(world, "name")["Ale"] == (4 if "The Inn" in cells else 3)


def test_texts_read_one_by_one_keep_their_numbers_or_follow_on():
    world = World()
    for heading, word in [
        ("Prologue", "Once"),
        ("Chapter 1", "Then"),
        ("Chapter 5", "Later"),
        ("", "Last"),
    ]:
        world.ingest(f"{heading}\n\n“{word},” said Ada.")
    assert told(world, "text") == {"Once,": -1, "Then,": 1, "Later,": 5, "Last,": 6}
