"""A book that is read as far as a chapter says the same as one that ends there."""

import pytest

from fabulog import QueryError, World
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


@pytest.mark.parametrize("question", ["dagger crypt of the", "why does Bo smile", "gem gem the"])
def test_no_later_text_changes_the_passages(twins, question):
    plain, full = (world.ask(question, told_as_of=1) for world in twins[:2])
    assert plain == full and plain.status == "unknown"
    assert twins.full.reader(told_as_of=1).ask(question) == twins.plain.reader().ask(question)
    assert twins.full.ask(f"{question} as told by 1").sources == plain.sources
    assert twins.full.ask(question).sources != plain.sources or "gem" in question


def test_passages_keep_within_story_time_and_the_log(twins):
    world, question = twins.full, "dagger dagger the"
    (taken,) = [f.valid_from for f in world.facts() if f.entity == "obj:dagger" and f.valid_from]
    assert "dagger" in world.ask(question, as_of=taken + 1).sources[0]
    assert not world.ask(question, as_of=taken - 3).sources
    with pytest.raises(QueryError):
        world.ask(question, asserted_as_of=0)


def test_a_character_is_shown_only_the_words_that_they_heard():
    world, ada = World(), "knows:person:ada"
    world.ingest('Bo hid the dagger in the well. "The dagger is lost," said Bo.')
    with pytest.raises(QueryError):
        world.reader(frame=ada).ask("dagger dagger the")
    (speech,) = (fact.entity for fact in world.facts() if fact.attribute == "text")
    world.perceive("person:ada", speech, "text")
    (source,) = world.reader(frame=ada).ask("dagger dagger the").sources
    assert "is lost" in source and "well" not in source and "Bo" not in source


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
