import pytest

from fabulog.search.words import sought, terms, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("place:Great_Hall", ["place", "great", "hall"]),
        ("Café STRAßE, 3 keys!", ["cafe", "strasse", "3", "keys"]),
        ("हिन्दी 한국어", ["हिन्दी", "한국어"]),
        ("東京都 鍵", ["東京", "京都", "鍵"]),
        ("?! _", []),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize(
    "forms",
    ["peanut Peanuts", "steal stole stolen steals", "goose geese", "live lives lived", "die dying",
     "rose roses", "knife knives", "Ada Ada's Ada’s", "leave leaves left", "child children"],
)  # fmt: skip
def test_the_forms_of_a_word_have_one_term(forms):
    assert len(set(terms(forms))) == 1


def test_common_words_are_sought_only_if_there_are_no_others():
    assert sought("Where didn't I put my keys?") == ["put", "key"]
    assert sought("The Who") == ["the", "who"]
