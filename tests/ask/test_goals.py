"""An answer is its goal's rows, and has a proof. conftest.py checks that of every question here."""

from pathlib import Path

import pytest

from fabulog.ask import answering
from fabulog.formats import open_world
from support.inn import inn

CARBUNCLE = Path(__file__).parents[2] / "examples" / "blue_carbuncle" / "facts.jsonl"


def test_an_answer_that_is_not_its_goals_is_caught(monkeypatch, proving):
    world, worded = inn(), answering.worded
    world.ask("where is the gem")
    assert proving == ["where is the gem"]
    monkeypatch.setattr(
        answering, "worded", lambda *given: worded(*given).model_copy(update={"values": ["x:y"]})
    )
    with pytest.raises(AssertionError):
        world.ask("where is the gem")


def test_the_outside_questions(shared, proving):
    lines = (shared / "cases" / "questions.tsv").read_text("utf-8").splitlines()[1:]
    with open_world(CARBUNCLE) as world:
        for line in lines:
            world.ask(line.partition("\t")[0])
    assert "Who has the gem?" in proving
