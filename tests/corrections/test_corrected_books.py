"""What corrections do to the reading of a manuscript, and to sheets."""

import re

import pytest

from fabulog import World
from fabulog.errors import BadFile
from fabulog.formats import import_files
from fabulog.sources.books.reader.deriving import Derivation
from fabulog.world.access import reading
from support.commands import fabulog
from support.spacy_pipeline import needs_spacy

BOOK = """# Chapter 1

Bunty drove the green Morris to Harker. Her eyes were grey. The vicar smiled. She took the key.

"Was the door locked?" said Bunty.

"Not forced, and I have the only key."

"Yes."

Tom laughed. Tom went to the garden.

# Chapter 2

Dorothea Lacey drove the blue Morris. Her eyes were brown. Tom Reed frowned. Simon Peake sat down.

"Are you cold?" said Tom Reed.

"Yes."

Dorothea Lacey took the key. Mabel Orr laughed.
"""
SHEET = "Scene,Chapter,Characters\nOne,1,Katharine Vane; Pinchin Lane\nTwo,2,Katherine Vane; Dot\n"


@pytest.fixture
def read(tmp_path):
    def read(lines, text=BOOK, world=None, name="book.md"):
        (tmp_path / name).write_text(text, "utf-8")
        (tmp_path / "corrections.txt").write_text(lines, "utf-8")
        world = world or World()
        return world, import_files(world, tmp_path / name, sync=True)

    return read


def speakers(world, words):
    goal = f'state(_S, text, _T), starts_with(_T, "{words}"), state(_S, agent, Who)'
    return sorted(who for (who,) in world.query(goal))


def shown(world, id, **limit):
    with reading(world, limit) as view:
        (name,) = view.call("display_name", id)
    return name


def why(world, words):
    return str(world.why(f'state(S, text, T), starts_with(T, "{words}"), state(S, agent, Who)'))


def checks(world):
    return sorted(str(finding.subject) for finding in world.check())


@needs_spacy
def test_two_names_become_one_person_once_both_are_told(read, tmp_path):
    world, done = read(
        "Bunty is Dorothea Lacey\nSimon Peake is the vicar\nHarker is a person\n"
        '"Not forced" is said by Mabel Orr'
    )
    assert not done.warnings
    assert "person:dorothea_lacey" in checks(world)
    assert shown(world, "person:bunty") == "Dorothea Lacey"
    assert shown(world, "person:vicar") == "Simon Peake"
    assert world.mentions("person:harker")
    page = tmp_path / "1.html"
    early = fabulog("report", tmp_path / "book.md", "--told-as-of", 1, "-o", page)
    told = (page.read_text("utf-8") + early.err).lower()
    assert "bunty" in told and "unnamed speaker" in told
    assert not re.findall(r"dorothea|simon|mabel", told)


@needs_spacy
def test_people_and_things_are_parted(read):
    world, _ = read("")
    assert checks(world) == ["obj:morris"]
    assert shown(world, "person:tom") == "Tom Reed"
    world, done = read(
        "Tom is not Tom Reed\nthe green Morris is not the blue Morris\nHarker is a place\n"
        "the key in chapter 1 is not the key in chapter 2"
    )
    assert not done.warnings and not checks(world) and not world.check().hints
    assert sorted(world.query("state(A, distinct_from, B)").rows) == [
        ("obj:green_morris", "obj:blue_morris"),
        ("obj:key", "obj:key_2"),
        ("person:tom", "person:tom_reed"),
    ]


@needs_spacy
def test_two_things_become_one_and_an_erasure_reaches_the_lines(read):
    world, done = read('the key is the green Morris\n"Are you cold" is said by Mabel Orr')
    assert shown(world, "obj:key") == "the green Morris" and not done.warnings
    assert "said by Mabel" in "".join(world.dump())
    world.erase("person:mabel_orr")
    assert "said by Mabel" not in "".join(world.dump())


@needs_spacy
def test_a_new_speaker_rereads_only_its_chapter(read, monkeypatch):
    read("")
    read_chapters, original = [], Derivation._read
    monkeypatch.setattr(
        Derivation,
        "_read",
        lambda self, n, given: read_chapters.append(n) or original(self, n, given),
    )
    world, _ = read('"Are you cold" is said by Simon Peake')
    assert speakers(world, "Are you") == ["person:simon_peake"] and 0 not in read_chapters


@needs_spacy
def test_a_speaker_is_no_guess_and_follows_a_rewrite(read):
    line = '"Not forced, and I have the only key" is said by the vicar'
    world, _ = read("")
    _, done = read(f"\n{line}", world=world)
    assert speakers(world, "Not forced") == ["person:vicar"] and not done.warnings
    proof = why(world, "Not forced")
    assert "corrections.txt:2 says so" in proof and "guess" not in proof
    _, done = read(line, BOOK.replace("the only key", "the one key"), world)
    assert speakers(world, "Not forced") == ["person:vicar"] and "reworded" in done.warnings[0]
    assert "corrections.txt:1 says so" in why(world, "Not forced")
    _, done = read(line, BOOK.replace("and I have the only key", "as far as one can see"), world)
    assert "no longer matches" in done.warnings[0] and "book.md:7" in done.warnings[0]


@needs_spacy
def test_equal_speeches_are_not_guessed_between(read, tmp_path):
    world, done = read('"Yes" is said by Simon Peake\n"Are you cold" is said by Simon Peak')
    assert "could mean 2 speeches" in done.warnings[0] and "is Simon Peake" in done.warnings[1]
    assert "corrections" not in fabulog("check", tmp_path / "book.md", "--told-as-of", 1).err
    for which in ("in chapter 2", 'after "are you cold"'):
        world, done = read(f'"Yes" {which} is said by Dorothea Lacey')
        assert "person:dorothea_lacey" in speakers(world, "Yes") and not done.warnings
    with pytest.raises(BadFile, match=r"txt:2: .* contradicts"):
        read('"Not forced" is said by Tom\n"the only key" is said by Bunty')


def test_sheets_are_corrected_and_put_back(read):
    lines = "Katharine Vane is Katherine Vane\nPinchin Lane is a place\nDot is not Kathy Vane"
    world, done = read(lines, SHEET, name="scenes.csv")
    assert shown(world, "person:katharine_vane") == "Katherine Vane"
    assert shown(world, "person:katharine_vane", told_as_of=1) == "Katharine Vane"
    assert sorted(world.query("character(Who), is_person(Who)").rows) == [
        ("person:dot",),
        ("person:katherine_vane",),
    ]
    assert "txt:3" in done.warnings[0] and "nearest name is Kath" in done.warnings[0]
    head = world.head
    read(lines, SHEET, world, "scenes.csv")
    assert world.head == head
    read("Katharine Vane is not Katherine Vane", SHEET, world, "scenes.csv")
    assert len(world.query("character(Who)")) == 4
    assert not checks(world) and not world.check().hints
