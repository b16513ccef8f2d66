"""A book that is read as far as a chapter says the same as one that ends there."""

import pytest

from fabulog import World
from fabulog.formats import import_files
from support.every_output import OUTPUTS, differences
from support.twin_worlds import Twins

pytest.importorskip("en_core_web_sm")

FIRST = """# Chapter 1: The Ball

Mr. Bo went to the hall. Mr. Bo picked up the gem. Ada went to the hall.

—Good evening, said Mr. Bo.

—Good evening, said Ada.

Dr. Cy went to the yard.
"""
SECOND = """
# Chapter 2: The Crypt

Vexmoor Bo went to the crypt. Vexmoor Bo picked up the dagger.

—I did it, said Vexmoor Bo.

Ada Quill smiled. Dr. Cy shook her head. Ada Quill died that night.
"""


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "book.md"
    worlds = [World(clock=lambda: 0, world_id="w:twin") for _ in "ab"]
    for world, text in zip(worlds, (FIRST, FIRST + SECOND), strict=True):
        path.write_text(text, encoding="utf-8")
        import_files(world, path)
    return Twins(*worlds, {"told_as_of": 1})


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_later_name_or_title_shows(twins, output):
    for asked, plain, full in differences(twins, 0, [output]):
        assert full == plain, asked


def test_the_whole_book_has_one_man_under_his_full_name(twins):
    world = twins.full
    assert world.ask("who has the gem").text == "Vexmoor Bo has the gem."
    assert world.ask("who has the gem").values == ["person:vexmoor_bo"]
    assert world.ask("who has the gem", told_as_of="The Ball").values == ["person:mr_bo"]
    assert world.ask('who says "I did it"').values == ["person:vexmoor_bo"]
    assert "Chapter 2: The Crypt" in world.ask("when did Ada die").text
    assert list(world.check()) == []


def test_a_series_in_folders_keeps_a_later_book_and_its_scenes_back(tmp_path):
    files = {
        "book1/01.md": "Mr. Grey went to the barn.",
        "book1/02.md": '"Hello," said Mr. Grey.',
        "book2/01.md": "Silas Grey went to the inn.",
        "book2/02.md": "Silas Grey died that night.",
        "book2/scenes.csv": "Chapter,Location,Characters\n1,Inn,Quill\n2,Dock,Quill",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    world = World()
    import_files(world, tmp_path)
    assert world.ask("is Grey alive in book 2").text.startswith("No. Silas Grey died")
    assert world.ask("where is Quill", told_as_of="Book 2, Chapter 1").values == ["place:inn"]
    page = world.report(told_as_of="book 1").lower()
    assert "mr. grey" in page and "silas" not in page and "quill" not in page
    head = world.head
    import_files(world, tmp_path, sync=True)
    assert world.head == head
