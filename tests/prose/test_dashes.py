"""Dialogue that a dash opens."""

import pytest

from fabulog.sources.books.reader.program import listed_words
from fabulog.sources.books.reader.quotations import cut_up


def spoken(*texts):
    parts = cut_up(texts, listed_words("speech_verb"))
    return [part.text for _, part in parts if part.is_quoted]


@pytest.mark.parametrize(
    ("text", "speeches"),
    [
        ("—Is that you?", ["Is that you?"]),
        ("—Come in, said Ada.", ["Come in,"]),
        ("―Come in, Mr. Grey said gently. It is cold.", ["Come in,", "It is cold."]),
        ("--Who is it? asked Mrs. Ash. She rose.", ["Who is it?"]),
        ("—If you go, he said, I go too.", ["If you go,", "I go too."]),
        ("—No, she replied, turning away.", ["No,"]),
        ("—Come in —said Ada—. It is cold.", ["Come in", "It is cold."]),
        ("– Come in, – Ada said. – It is cold.", ["Come in,", "It is cold."]),
        ("- Come in, said the old man.", ["Come in,"]),
        ("—Wait. —She shut the door—. Now speak.", ["Wait.", "Now speak."]),
        ("—I was — well — afraid.", ["I was — well — afraid."]),
        ("—Yes, he said it was late.", ["Yes, he said it was late."]),
        ("—When I came, Tom went home.", ["When I came, Tom went home."]),
        ("—She wrote “never” on it.", ["She wrote “never” on it."]),
    ],
)
def test_a_speech_is_parted_from_its_tag(text, speeches):
    assert spoken(text) == speeches


@pytest.mark.parametrize("text", ["—William Blake", "- Buy eggs.", "—and then she fell.", "———"])
def test_other_dashes_open_no_speech(text):
    assert spoken(text) == []


def test_a_book_of_quotation_marks_keeps_its_dashes_for_narration():
    assert spoken('"Go," said Ada.', "—So the night passed.") == ["Go,"]
