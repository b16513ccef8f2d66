"""The paragraphs of plain text, however its lines were broken."""

import textwrap

import pytest

from fabulog.sources.books.documents.model import LeftOut, Text
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of

PARAGRAPHS = [
    "The tide had gone out so far that Nora could see the ribs of the old ferry, and the gulls "
    "that stood along them, waiting for whatever the mud might give up before the evening came.",
    "“Is that you, Felix?”",
    "“It is.”",
    "de Vries came down the steps with a lantern in one hand and the harbour book in the other, "
    "and he looked at neither of them until he had found the page, which was the last one of "
    "Chapter 3.",
    "Nobody spoke.",
]


def texts(text):
    return [block.text for block in blocks_of(text) if isinstance(block, Text)]


@pytest.mark.parametrize("width", [45, 60, 72, 90, 1000])
@pytest.mark.parametrize(("gap", "indent"), [(2, ""), (1, "    "), (1, "\t"), (1, "")])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_every_wrapping_gives_the_same_paragraphs(width, gap, indent, end):
    wrapped = (textwrap.fill(each, width, initial_indent=indent) for each in PARAGRAPHS)
    assert texts(("\n" * gap).join(wrapped).replace("\n", end)) == PARAGRAPHS


def test_a_line_in_lower_case_fuses_nothing():
    lines = ["The Tide", "by A. Writer", "Chapter 1", *PARAGRAPHS[3:], *PARAGRAPHS]
    assert texts("\n".join(lines)) == lines


def test_a_heading_needs_no_blank_line_in_wrapped_text():
    body = textwrap.fill(PARAGRAPHS[0], 60)
    book = book_of(blocks_of(f"Chapter 1\n{body}\nChapter 2\n{body}\n\nIII\n{body}"))
    assert [chapter.told_at for chapter in book.chapters()] == [1, 2, 3]
    assert [text.text for text in book.paragraphs()] == PARAGRAPHS[:1] * 3


def test_each_character_is_traced_to_the_text_as_given():
    given = "\ufeff  Ada  _never_ went[1] to the\r\n   kit\u00adchen. [Illustration: A pot] No.\r\n"
    (found,) = (block for block in blocks_of(given) if isinstance(block, Text))
    assert found.text == "Ada never went to the kitchen. No."
    assert all(given[found.offset(n)] == c for n, c in enumerate(found.text) if c != " ")


def test_gutenbergs_notices_and_notes_are_named_and_not_read():
    blocks = list(
        blocks_of(
            "The licence.\n*** START OF THE PROJECT GUTENBERG EBOOK A\nLONG TITLE ***\n\n"
            "Ada[1] walked the whole way down to the\n\n[Illustration: Ada [left] falls.]\n\n"
            "harbour. “[T]here,” she said.\n\n[Footnote 1: Ada died.\n\nIn 1902.]\n\nShe ran.\n"
            "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nMore licence."
        )
    )
    assert [(b.text, b.line) for b in blocks if isinstance(b, Text)] == [
        ("Ada walked the whole way down to the harbour. “[T]here,” she said.", 5),
        ("She ran.", 15),
    ]
    assert [(b.kind, b.line) for b in blocks if isinstance(b, LeftOut)] == [
        ("Project Gutenberg notice", 1),
        ("illustration", 7),
        ("footnote", 11),
        ("Project Gutenberg notice", 16),
    ]


def test_a_note_that_is_never_closed_takes_no_story_with_it():
    assert "Ada ran." in texts("[Illustration: A pot\n\nAda ran.\n\n[Footnote 1: Fast.]")
