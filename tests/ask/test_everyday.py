"""Questions as people type them, against what the story in voyage/ says."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from fabulog import QueryError
from fabulog.formats import open_world

VOYAGE = Path(__file__).parent / "voyage"
FILES = ("questions.txt", "nested.txt")
LINES = [line for name in FILES for line in (VOYAGE / name).read_text("utf-8").splitlines()]
CASES = [line.split(" = ") for line in LINES if not line.startswith("#")]


@pytest.fixture(scope="module")
def world():
    with open_world(VOYAGE / "facts.csv") as opened:
        yield opened


def plain(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and value < -1e6:
        return f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M}"
    return str(value).partition(":")[2] or str(value)


@pytest.mark.parametrize(("question", "expected"), CASES, ids=[case[0] for case in CASES])
def test_the_answer_is_the_storys(world, question, expected):
    answer = world.ask(question)
    found = [plain(value) for value in answer.values]
    assert sorted(found or "?") == sorted(expected.split(", ")), answer.text
    assert not any(prefix in answer.text for prefix in ("person:", "obj:", "place:", "event:"))


def test_a_past_tense_says_when(world):
    assert world.ask("Was the compass in the chest?").text == (
        "Yes. The brass compass was in the chest from 1920-06-01 08:00 until 1920-06-02 22:15."
    )


def test_what_happened_to_a_thing_includes_its_moves(world):
    text = world.ask("What happened to the compass?").text
    assert "theft" in text
    assert "At 1920-06-03 13:00: the brass compass is held by Inés Roca" in text


def test_nobody_is_ignorant_of_where_they_are(world):
    gaps = world.ask("What does the reader know that Tom doesn't?").values
    keys = {(gap.entity, gap.attribute) for gap in gaps}
    assert ("person:ines", "in") in keys
    assert ("person:tom", "in") not in keys


def test_a_question_that_is_not_understood_suggests_some_that_are(world):
    with pytest.raises(QueryError) as caught:
        world.ask("Compose a sonnet")
    suggested = str(caught.value).split("you could ask:")[1].strip().splitlines()
    assert len(suggested) >= 3
    assert all(world.ask(question).status == "answered" for question in suggested)
