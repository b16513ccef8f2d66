"""Parts, chapters and scenes, and their places in the telling."""

import random
from itertools import pairwise

import pytest

from fabulog.common.chronology.chapters import Chapters
from fabulog.sources.books.documents.headings import name_of
from fabulog.sources.books.documents.model import Heading, Text
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of

PROSE = "Ada went home, and slept."
LAST = 999_997


def book(outline, **options):
    """`outline` has its paragraphs between bars, and a dot for a paragraph of prose."""
    text = "\n\n".join(PROSE if each == "." else each for each in outline.split("|"))
    return book_of(blocks_of(text), **options)


def chapters(outline, **options):
    return [(c.told_at, c.label, c.title) for c in book(outline, **options).chapters()]


def places(outline, **options):
    return [place for place, _, _ in chapters(outline, **options)]


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("CHAPTER XIV. The Inn", ("chapter", 14, "The Inn")),
        ("Chapter Twenty-One — Rain", ("chapter", 21, "Rain")),
        ("Chapter the Twenty-First", ("chapter", 21, "")),
        ("Chapter One Hundred and Two", ("chapter", 102, "")),
        ("Chapter 1024", ("chapter", 1024, "")),
        ("Chapter 3: 12 Angry Men", ("chapter", 3, "12 Angry Men")),
        ("ch03_rain", ("chapter", 3, "rain")),
        ("The Second Book", ("book", 2, "")),
        ("Epilogue: Ten Years On", ("epilogue", None, "Ten Years On")),
        ("— 7 —", ("", 7, "")),
        ("iv", ("", 4, "")),
        *(
            (title, ("", None, title))
            for title in (
                "Liv", "I Am Born", "One Fine Day", "1984", "3 May", "C. S. Lewis", "Chapel",
                "Partial", "Acti", "Introduction to Poisons", "10:30", "Twenty-One Guns",
            )
        ),
    ],
)  # fmt: skip
def test_what_a_heading_says(heading, name):
    assert name_of(heading)[:3] == name


@pytest.mark.parametrize("mark", ["", "# ", "## "])
def test_a_prologue_shifts_no_chapter(mark):
    headings = ("Prologue", "The Barn", "The Inn", "Epilogue")
    assert chapters("|".join(f"{mark}{heading}|." for heading in headings)) == [
        (-1, "Prologue", ""),
        (1, "Chapter 1", "The Barn"),
        (2, "Chapter 2", "The Inn"),
        (LAST, "Epilogue", ""),
    ]  # fmt: skip
    assert places(f"{mark}Prologue|.|{mark}I. The Ford|.|{mark}II. The Bell|.") == [-1, 1, 2]


@pytest.mark.parametrize(
    ("outline", "expected"),
    [
        (".|.", [1]),
        ("Chapter 7|.", [7]),
        ("Chapter 1|.|Chapter 2|.|Chapter 10|.", [1, 2, 10]),
        (".|Chapter 2|.", [1, 2]),
        ("Chapter 1|.|Interlude|.|Chapter 2|.", [1, 1.5, 2]),
        ("Chapter 1|.|Chapter 1a|.|Chapter 1.5|.|Chapter 2|.", [1, 1.1, 1.5, 2]),
        ("Chapter 1|.|Chapter 20|.|Chapter 3|.|Chapter 4|.", [1, 2, 3, 4]),
        ("Chapter 1|.|Chapter 2|.|Chapter 2|.|Chapter 3|.", [1, 2, 2.5, 3]),
        ("Letter 1|.|Letter 2|.|Chapter 1|.|Chapter 2|.", [-1, 0, 1, 2]),
        ("1|.|2. The Inn|.|3|.", [1, 2, 3]),
        ("One|.|Two|.|Three|.", [1, 2, 3]),
        ("Part One|.|Part Two|.", [1, 2]),
        ("Part One|Chapter 1|.|Chapter 2|.|Part Two|Chapter 3|.", [1, 2, 3]),
        ("Prologue|.|Book I|Chapter 1|.|Book II|Chapter 1|.|Epilogue|.", [-1, 1.1, 2.1, LAST]),
        ("Book 1, Chapter 1|.|Book 1, Chapter 2|.|Book 2, Chapter 1|.", [1.1, 1.2, 2.1]),
        ("Chapter 1|.|Chapter 2|.|Chapter 1|.|Chapter 2|.", [1.1, 1.2, 2.1, 2.2]),
        ("Chapter 1|I|.|II|.|Chapter 2|I|.|II|.", [1, 2]),
        ("ADVENTURE I. A KEY|I.|.|II.|.|III.|.|ADVENTURE II. A HAT|.|III. A BAND|.", [1, 2, 3]),
        ("I. A KEY|I.|.|II.|.|III.|.|II. A HAT|.", [1, 2]),
        ("# Tide|## by A. Writer|## The Barn|.|## The Inn|.", [1, 2]),
        ("# The Barn|## Dawn|.|## Dusk|.|# The Inn|## Noon|.", [1, 2]),
        ("# Spring|## 1|.|## 2|.|# Summer|## 3|.", [1, 2, 3]),
        ("# Part One|## The Barn|.|## The Inn|.|# Part Two|## The Mill|.", [1, 2, 3]),
        ("# Part 1|## Scene 1|.|# Part 2|## Scene 1|.", [1, 2]),
        ("# Chapter 1|## Part 1|.|## Conclusion|.|# Chapter 2|.", [1, 2]),
        ("# Chapter 1|.|Chapter 2|.|# Chapter 3|.", [1, 2, 3]),
        ("# The Barn|.|# Seven|.|# 7 Dials|.|# Liv|.", [1, 2, 3, 4]),
        ("# The Barn|.|1|.|2|.|The Mill|.|# The Inn|.", [1, 2]),
        ("# The Barn|.|# The Mill|# The Inn|.", [1, 2, 3]),
    ],
)
def test_chapters_are_told_at_their_authors_numbers(outline, expected):
    assert places(outline) == expected


@pytest.mark.parametrize(
    "outline",
    [
        ".|Chapter 3 was the hardest to write.|.",
        ".|Part of the roof fell in.|One.|Two.|Three.|.",
        ".|1. Eggs|2. Milk|.",
        ".|I—|.|I.|.",
        ".|The sign said:|NO ENTRY|.|Yours,|Tom Reed|.",
        "Chapter 1. Ada went home.|Chapter 2. Tom did not.",
    ],
)
def test_prose_that_looks_like_a_heading_is_read(outline):
    assert places(outline) == [1]
    assert len(list(book(outline).paragraphs())) == outline.count("|") + 1


@pytest.mark.parametrize(
    "heading",
    ["CHAPTER I\nThe Barn", "CHAPTER I|The Barn", "# Chapter 1|## The Barn", "# 1|# The Barn"],
)
def test_a_title_may_stand_under_its_number(heading):
    assert chapters(f"{heading}|.") == [(1, "Chapter 1", "The Barn")]


def test_a_number_typed_under_a_binders_title_is_the_same_chapter():
    blocks = [
        Heading("The Inn", "a", 1, 2, "chapter"),
        Text("Chapter 4", "a", 1),
        Text(PROSE, "a", 2),
    ]
    assert [c[:3] for c in book_of(blocks).chapters()] == [("Chapter 4", "The Inn", 4)]


def test_a_book_of_a_series_names_itself():
    assert chapters("Prologue|.|Chapter 4|.|Chapter 10|.|Epilogue|.", number=2) == [
        (2, "Book 2, Prologue", ""),
        (2.4, "Book 2, Chapter 4", ""),
        (2.9001, "Book 2, Chapter 10", ""),
        (2.9988, "Book 2, Epilogue", ""),
    ]


def test_scenes_end_at_ornaments_and_subheadings():
    (chapter,) = book("# Chapter 1|.|* * *|.|.|# # #|.|## Dusk|.|THE END").chapters()
    assert [(len(s.paragraphs), s.label) for s in chapter.scenes] == [
        (1, ""), (2, ""), (1, ""), (1, "Dusk")
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("front", "kinds"),
    [
        ("TIDE|by A. Writer", {"title page"}),
        ("Copyright © 2031 Jo Bloggs.|For Tom, who died.", {"title page"}),
        ("Chapter I|Chapter II", {"contents"}),
        ("CONTENTS|I. The Barn ..... 1\nII. The Inn ..... 9", {"contents"}),
        ("Contents|The Barn|The Inn", {"contents", "title page"}),
        ("Dedication|For Tom, who died.", {"dedication"}),
    ],
)
def test_what_stands_around_the_story_is_named_and_not_read(front, kinds):
    found = book(f"{front}|Chapter I|.|Chapter II|.|About the Author|Jo lives in Leeds.")
    assert [chapter.told_at for chapter in found.chapters()] == [1, 2]
    assert [text.text for text in found.paragraphs()] == [PROSE, PROSE]
    assert {each.kind for each in found.left_out} == {*kinds, "about the author"}


def test_the_contents_say_which_lines_are_titles():
    found = chapters("Contents|A night out|What Tom saw|A night out|.|What Tom saw|.")
    assert found == [(1, "Chapter 1", "A night out"), (2, "Chapter 2", "What Tom saw")]


def test_a_chapter_within_the_story_may_be_called_anything():
    assert places("# The Barn|.|# Dedication|.|# The Inn|.") == [1, 2, 3]


def test_any_headings_give_an_order_that_loses_and_gives_away_nothing():
    pool = [
        "Prologue", "Preface", "Epilogue", "Appendix", "Interlude", "The Barn", "Day 1", "Part 1",
        "Book 2", "Chapter 0", "Chapter 1", "Chapter 2", "Chapter 2a", "Chapter 12", "1", "2.5",
        "III. Rain", "Scene 2", "Letter 1", "One Night", "Book 2, Chapter 1",
    ]  # fmt: skip
    chance = random.Random(27)
    for _ in range(600):
        heads = [chance.choice(["", "# ", "## "]) + h for h in chance.choices(pool, k=7)]
        outline, number = (
            "|.|".join([*heads[: chance.randint(1, 7)], "."]),
            chance.choice([None, 3]),
        )
        found = book(outline, number=number)
        told = {chapter.told_at: chapter.label for chapter in found.chapters()}
        assert len(set(told.values())) == len(list(found.chapters())), outline
        assert all(a < b for a, b in pairwise(told)), outline
        assert number is None or all(place // 1 == number for place in told), outline
        assert sum(text.text == PROSE for text in found.paragraphs()) == outline.count("|.")
        for place in told:
            assert number or Chapters(told).limit(place) < place // 1 + 1, outline
