"""Books, parts and chapters, as a reader names them in a question or a limit."""

import pytest

from fabulog import BadArgument, World

SERIES = {
    "Book 1, Prologue": "ford",
    "Book 1, Chapter 1: The Barn": "barn",
    "Book 1, Chapter 2: One Fine Day": "mill",
    "Book 1, Chapter 10": "inn",
    "Book 2, Prologue": "dock",
    "Book 2, Chapter 1, scene 1": "ship",
    "Book 2, Chapter 1, scene 2": "isle",
    "Book 2, Chapter 4: Grey Unmasked": "cave",
    "Book 2, Epilogue": "grave",
}
NOVEL = {"Prologue": "ford", "Chapter 1": "barn", "Chapter 2: Winter": "mill"}


def told(chapters):
    world = World()
    for time, (label, place) in enumerate(chapters.items(), 1):
        when = {"valid_from": time, "told_at": label}
        world.ingest_structured(
            [
                {"entity": "person:tom", "attribute": "in", "value": f"place:{place}", **when},
                {"entity": "person:tom", "attribute": "alive", "value": time < 8, **when},
            ]
        )
    return world


@pytest.fixture(scope="module")
def series():
    return told(SERIES)


@pytest.mark.parametrize(
    ("words", "places"),
    [
        ("book 1", "ford barn mill inn"),
        ("the second book", "dock ship isle cave grave"),
        ("volume II", "dock ship isle cave grave"),
        ("Book 2, Chapter 4", "cave"),
        ("book two chapter one", "ship isle"),
        ("chapter 1 of book 1", "barn"),
        ("the prologue of book 2", "dock"),
        ("chapter 10", "inn"),
        ("the epilogue", "grave"),
        ("One Fine Day", "mill"),
        ('"Grey Unmasked"', "cave"),
        ("the chapter called The Barn", "barn"),
    ],
)
def test_a_stretch_is_found_by_name(series, words, places):
    places = [f"place:{place}" for place in places.split()]
    assert series.ask(f"where was Tom in {words}").values == places
    assert series.state("person:tom", "in", told_as_of=words).value == places[-1]


def test_the_dead_man_of_book_two_is_dead(series):
    assert series.ask("is Tom alive in book 1").text.startswith("Yes")
    assert series.ask("is Tom alive in Book 2, Chapter 2").text.startswith("Yes")
    for ending in ("in book 2", "after book 2", "in Book 2, Chapter 4"):
        assert series.ask(f"is Tom alive {ending}").text.startswith("No"), ending


@pytest.mark.parametrize("words", ["chapter 1", "the prologue"])
def test_a_chapter_that_two_books_have_is_asked_about(series, words):
    answer = series.ask(f"where was Tom in {words}")
    assert answer.status == "underdetermined" and "or 'Book 2, " in answer.text
    assert series.ask(f"where was Tom in {words}", told_as_of="book 1").status == "answered"
    with pytest.raises(BadArgument, match="say which"):
        series.facts(told_as_of=words)


def test_a_book_is_never_taken_for_a_chapter(series):
    novel = told(NOVEL)
    assert "not told in books" in novel.ask("where was Tom in book 2").text
    with pytest.raises(BadArgument, match="not told in books"):
        novel.facts(told_as_of="book 2")
    assert "give its book too" in series.ask("where was Tom in chapter 3").text
    assert novel.ask("where was Tom in the prologue").values == ["place:ford"]


def test_a_place_comes_before_a_chapter_of_its_name(series):
    assert series.ask("was Tom ever in the barn").text.startswith("Yes")
    assert "Mill" not in series.ask("who died in the barn").text


def test_a_later_title_is_not_known_under_a_limit(series):
    first = told(dict(list(SERIES.items())[:4]))
    question = "where was Tom in Grey Unmasked"
    assert series.ask(question, told_as_of="book 1").text == first.ask(question).text
