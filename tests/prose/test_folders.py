"""A folder is a book, and a folder of books is a series."""

import os
import random
from pathlib import Path

import pytest

from fabulog import BadArgument, World
from fabulog.common.files import write_file
from fabulog.errors import BadFile
from fabulog.formats import import_files
from fabulog.sources.books.documents.folder import books_of
from fabulog.sources.files import FactsFile
from fabulog.sources.imports.gathering import gather
from support.commands import fabulog
from support.spacy_pipeline import needs_spacy

WORDS = ["mill", "boat", "lamp", "road", "barn", "door", "hill", "gate", "well", "coat", "bell",
         "moor", "yard", "cart", "loft", "reed"]  # fmt: skip


def prose(seed, sentences=12):
    chance = random.Random(seed)
    lines = ("“The {} is by the {} {},” said Ada, at the {} {}." for _ in range(sentences))
    return "\n\n".join(line.format(*chance.sample(WORDS, 5)) for line in lines) + "\n"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(files):
    """A text that is empty, or ends in a heading, gets prose of its own."""
    files = files if isinstance(files, dict) else dict.fromkeys(files, "")
    for name, text in files.items():
        path = Path("book", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        is_open = not text or text.splitlines()[-1].startswith("#")
        path.write_text(f"{text}\n\n{prose(name)}" if is_open else text, "utf-8")


def read(*paths):
    """Return each chapter's label by its first file, and the files that were left out."""
    found = gather(paths or ["book"], FactsFile(""))
    chapters = [chapter for book in books_of(found.documents) for chapter in book.chapters()]
    places = [chapter.told_at for chapter in chapters]
    assert places == sorted(set(places))
    labels = [
        (
            Path(c.file).relative_to("book").as_posix(),
            f"Chapter {c.told_at}" if c.label == c.title else c.label,
        )
        for c in chapters
    ]
    return labels, {Path(name).relative_to("book").as_posix() for name in found.left_out}


@pytest.mark.parametrize(
    "labels",
    [
        {"ch1.md": "Chapter 1", "ch2.txt": "Chapter 2", "ch10.md": "Chapter 10"},
        {"Prologue.md": "Prologue", "1.md": "Chapter 1", "2.md": "Chapter 2",
         "Epilogue.md": "Epilogue"},
        {"01 Prologue.md": "Prologue", "02 The Barn.md": "Chapter 1", "03 Inn.md": "Chapter 2"},
        {"00-prologue.md": "Prologue", "01-old-mill.md": "Chapter 1", "02-one.md": "Chapter 2"},
        {"010 Ford.md": "Chapter 1", "020 Inn.md": "Chapter 2"},
        {"Chapter One.md": "Chapter 1", "Chapter Four.md": "Chapter 4",
         "Chapter Twenty-One.md": "Chapter 21"},
        {"IV. Ford.md": "Chapter 4", "V. Inn.md": "Chapter 5", "IX. Barn.md": "Chapter 9"},
        {"tide_2.md": "Chapter 2", "tide_3.md": "Chapter 3", "tide_11.md": "Chapter 11"},
        {"prologue.md": "Prologue", "chapters/1.md": "Chapter 1", "chapters/2.md": "Chapter 2"},
        {"book1/ch1.md": "Book 1, Chapter 1", "book2/prologue.md": "Book 2, Prologue",
         "book2/ch4.md": "Book 2, Chapter 4", "book10/ch1.md": "Book 10, Chapter 1"},
        {"1 Tide/ch1.md": "Book 1, Chapter 1", "1 Tide/ch2.md": "Book 1, Chapter 2",
         "2 Ebb/ch1.md": "Book 2, Chapter 1"},
        {"Book 1 Chapter 2.md": "Book 1, Chapter 2", "Book 2 Chapter 1.md": "Book 2, Chapter 1"},
        {"Part 1/ch1.md": "Chapter 1", "Part 2/ch2.md": "Chapter 2"},
        {"Part 1/1.md": "Part 1, Chapter 1", "Part 1/2.md": "Part 1, Chapter 2",
         "Part 2/1.md": "Part 2, Chapter 1"},
        {"1.1.md": "Part 1, Chapter 1", "1.10.md": "Part 1, Chapter 10",
         "2.1.md": "Part 2, Chapter 1"},
    ],
    ids=lambda labels: next(iter(labels)),
)  # fmt: skip
def test_names_give_the_order_and_the_labels(labels):
    save(list(labels))
    assert read() == (list(labels.items()), set())


def test_a_heading_outranks_a_name_and_lesser_headings_are_scenes():
    scenes = f"## Morning\n\n{prose(1)}\n## Night"
    save({"barn.md": "# Chapter 2: The Barn", "inn.md": "# Chapter 1", "ch3.md": scenes})
    assert read()[0] == [("inn.md", "Chapter 1"), ("barn.md", "Chapter 2"), ("ch3.md", "Chapter 3")]


def test_several_files_may_make_one_chapter():
    save(["ch1/scene 1.md", "ch1/scene 2.md", "ch2a.md", "ch2b.md"])
    assert read() == ([("ch1/scene 1.md", "Chapter 1"), ("ch2a.md", "Chapter 2")], set())
    assert len(list(books_of(gather(["book"], FactsFile("")).documents)[0].paragraphs())) == 48


def chapters(*numbers, seed=""):
    return "\n".join(f"# Chapter {n}\n\n{prose(f'{seed}ch{n}.md')}" for n in numbers)


def test_whole_files_are_books_only_if_their_chapters_start_again():
    save({"a.md": chapters(1, 2), "b.md": chapters(3, 4)})
    assert read()[0][-1] == ("b.md", "Chapter 4")
    save({"b.md": chapters(1, 2, seed="b")})
    assert read()[0][-1] == ("b.md", "Book 2, Chapter 2")


def test_files_named_one_by_one():
    save(["ch1.md", "ch10.md", "ch2.md", "README.md", "inn.md", "barn.md"])
    labels, left = read("book/README.md", "book/ch1.md", "book/ch10.md", "book/ch2.md")
    assert [label for _, label in labels] == ["Chapter 1", "Chapter 2", "Chapter 10"]
    assert left == {"README.md"}
    assert read("book/inn.md", "book/barn.md")[0] == [
        ("inn.md", "Chapter 1"),
        ("barn.md", "Chapter 2"),
    ]
    assert read("book/ch10.md")[0] == [("ch10.md", "Chapter 10")]


@pytest.mark.parametrize(
    "strays",
    [
        {"README.md": "", "LICENSE.txt": "", "00 synopsis.txt": "", "research/tides.txt": ""},
        {"ada.txt": "Name: Ada Finch\nEyes: brown, and always tired\n", "thoughts.txt": ""},
        {"Ada.md": "---\ntype: character\neyes: brown\n---\n"},
        {"The Tide.md": chapters(1, 2, 3).replace("mill", "mull")},
        {"The Tide 2019.md": chapters(1, 2, 3, seed="rewritten")},
        {"export.txt": "\n".join(prose(f"ch{n}.md") for n in (1, 2, 3))},
        {"ch2 (old).md": "", "ch1 copy.md": prose("ch1.md"), "old/broken.docx": "?"},
    ],
    ids=lambda strays: next(iter(strays)),
)
def test_what_is_no_chapter_is_left_out_and_named(strays):
    save(["ch1.md", "ch2.md", "ch3.md"])
    save(strays)
    assert read() == ([(f"ch{n}.md", f"Chapter {n}") for n in (1, 2, 3)], set(strays))


def test_the_latest_draft_is_read_and_not_its_extracts():
    whole = chapters(*range(1, 9))
    save({"tide v10.md": whole, "tide v9.md": whole + "Cut.", "sample.md": prose("ch1.md")})
    os.utime("book/tide v10.md", (1, 1))
    assert read()[1] == {"tide v9.md", "sample.md"}


def test_our_own_output_is_not_read_back():
    save(["ch1.md"])
    write_file("book/facts.csv", [b"entity,attribute,value\nperson:ada,alive,false\n"], ".csv")
    assert gather(["book"], FactsFile("")).facts == [] and read()[1] == {"facts.csv"}


def test_the_author_overrules():
    save(["ch1.md", "ch2.md", "ch3.md", "dream.md"])
    assert read()[1] == {"dream.md"} and read("book", "book/dream.md")[1] == set()
    save({"fabulog.txt": "# mine\nchapter: ch1.md\nChapter: dream.md\nskip: *3.md\n"})
    labels, left = read()
    assert [name for name, _ in labels] == ["ch1.md", "dream.md", "ch2.md"] and left == {"ch3.md"}
    for line, message in (("chapter: dreem.md", "dream.md"), ("dream.md", "write chapter:")):
        save({"fabulog.txt": line})
        with pytest.raises(BadFile, match=f"fabulog.txt:1: .*{message}"):
            read()


def test_longform_gives_the_order():
    index = (
        "---\nlongform:\n  format: scenes\n  scenes:\n    - Inn\n    - - Yard\n    - Barn\n---\n"
    )
    save({"Index.md": index, "Inn.md": "", "Yard.md": "", "Barn.md": "", "Loft.md": ""})
    assert read() == ([("Inn.md", "Chapter 1"), ("Barn.md", "Chapter 2")], {"Index.md", "Loft.md"})


STORY = {
    "ch1.md": "Ada Finch went to the kitchen. Her green eyes were tired.\n",
    "ch2.md": "“Good morning,” said Tom. Tom went to the barn.\n",
    "ch10.md": "Ada went to the harbour. Tom died that night.\n",
}


@needs_spacy
def test_check_reads_a_folder_and_says_so():
    save(STORY | {"README.md": "Tom died long ago.\n", "ch11.md": "Ada's eyes were brown. %%hm%%"})
    ran = fabulog("check", "book")
    assert "1 violation" in ran.out and "book/ch1.md:1" in ran.out and "book/ch11.md:1" in ran.out
    assert (
        "book: read as a manuscript: 4 files, 4 chapters (Chapter 1 to Chapter 11), 33 words"
        in ran.err
    )
    assert "book/README.md" in ran.err and "comment at book/ch11.md:1" in ran.err
    early = fabulog("ask", "book", "where is Ada", "--told-as-of", "2")
    assert "kitchen" in early.out and early.err == "book: read as a manuscript\n"


@needs_spacy
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"README.md": ""}, "no chapter"),
        ({"ch1.md": "It was all very quiet, and it rained.\n"}, "nothing to check"),
        (STORY | {"ch3.md": "Elle regarde la mer depuis le quai, sans rien dire. " * 9}, "ch3.md"),
    ],
)
def test_check_fails_on_what_it_did_not_read(files, message):
    save(files)
    ran = fabulog("check", "book")
    assert ran.status == 2 and message in ran.err and "No violations" not in ran.out


@needs_spacy
def test_one_cast_serves_a_series():
    save({"book1/ch9.md": "Tom Reed went to the barn. Tom died that night.\n"})
    save({"book2/ch1.md": "“Good morning,” said Tom. Tom went to the harbour.\n"})
    world = World()
    import_files(world, "book")
    assert world.ask('who says "good morning"').values == ["person:tom_reed"]
    assert "acts_after_death" in {finding.check for finding in world.check()}
    assert not world.check(told_as_of="Book 1, Chapter 9")


@needs_spacy
def test_a_synced_folder_equals_a_fresh_import():
    def told(world):
        facts = (f for f in world.facts() if not f.entity.startswith("event:"))
        order = sorted(facts, key=lambda f: (f.valid_from or 0, f.entity, f.attribute, f.told_at))
        return [(f.entity, f.attribute, f.value, f.told_at) for f in order]

    def sync():
        result, fresh = import_files(world, "book", sync=True), World()
        import_files(fresh, "book")
        assert told(world) == told(fresh) != [] and not result.warnings
        return result.files[-1]

    save(STORY)
    world = World()
    sync()
    Path("book/ch1.md").rename("book/ch01 Kitchen.md")
    assert sync().repeated and sync().repeated
    save({"ch3.md": "Ada went to the mill. Ada's eyes were brown.\n"})
    assert sync().added and "ch01 Kitchen.md:1" in str(world.check())
    Path("book/ch2.md").unlink()
    assert sync().withdrawn
    save({"ch10.md": "Ada went to the chapel.\n"})
    Path("book/ch3.md").rename("book/ch12.md")
    sync()
    assert world.locate("person:ada_finch") == ["place:mill"]
    with pytest.raises(BadArgument, match="part of the folder book"):
        import_files(world, "book/ch10.md", sync=True)


def test_a_numbered_file_with_a_prologue_is_a_book():
    whole = "# Prologue\n\n{}\n# I. The Ford\n\n{}"
    save({f"tide{n}.md": whole.format(prose(n), prose(-n - 9)) for n in (1, 2)})
    assert read()[0][-1] == ("tide2.md", "Book 2, Chapter 1")


def test_a_project_without_its_binder_is_no_folder_of_chapters():
    save(["Tide.scriv/Files/Docs/1.txt"])
    with pytest.raises(BadFile, match="scrivx"):
        read()


def test_a_title_and_an_author_make_no_table_of_a_chapter():
    front = "Title: The Ford\n\nAuthor: A. Writer"
    save({"1.txt": f"{front}\n\n{prose(1)}\n\nIt rained.\n\nShe left.\n"})
    assert read() == ([("1.txt", "Chapter 1")], set())


def test_a_line_with_a_header_s_words_makes_no_table_of_a_chapter():
    save({"1.txt": f"{prose(1)}\nIt has value. Who took the key?\n"})
    assert read() == ([("1.txt", "Chapter 1")], set())
