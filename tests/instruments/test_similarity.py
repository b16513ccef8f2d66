import pytest

from fabulog.common.similarity import cosine, tokens, vector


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


def test_cosine():
    assert cosine(vector("red key red"), vector("RED red key")) == 1
    assert cosine(vector("red key"), vector("red door")) == 0.5
    assert cosine(vector("red"), vector("door")) == 0
    assert cosine({"a": 3, "b": 4}, {"a": 2}) == 0.6
    assert cosine(vector("..."), vector("door")) is None
