"""Kept answers are those that a fresh world gives. FABULOG_SEEDS=100:200 plays other sessions."""

import os
from collections import Counter

import pytest

from fabulog.engine.keeping import Keeper
from fabulog.log import blocks, histories, index
from fabulog.world.concluding import saves
from fabulog.world.tracing import RowTopics
from support.sessions import Session

SEEDS = range(*map(int, os.environ.get("FABULOG_SEEDS", "0:4").split(":")))
TURNS = 30


@pytest.fixture(autouse=True)
def _small_worlds_count_as_large(monkeypatch):
    for module in (index, histories):
        monkeypatch.setattr(module, "FEW", 2)
    for module in (blocks, histories):
        monkeypatch.setattr(module, "SIZES", (4, 2))
    monkeypatch.setattr(saves, "_STEPS_WORTH_KEEPING", 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_answer_is_a_fresh_worlds(seed, tmp_path, monkeypatch):
    worked_out_in, seen = {}, Counter()
    run, answer = Keeper._run, Keeper.answer

    def noted(keeper, kept, key):
        worked_out_in[kept] = keeper._changes
        run(keeper, kept, key)

    def counted(keeper, key, rule):
        value, at = answer(keeper, key, rule), rule.clock_at
        kept = keeper.answers.get(key) or keeper.answers.get(key[:at] + key[at + 1 :])
        if kept and kept.value is value:
            seen["reused"] += worked_out_in[kept] < keeper._changes
        return value

    monkeypatch.setattr(Keeper, "_run", noted)
    monkeypatch.setattr(Keeper, "answer", counted)
    Session(seed, tmp_path).play(TURNS)
    assert seen["reused"] > TURNS


def _play_without_conclusions(folder):
    for seed in range(2, 20, 2):
        Session(seed, folder).play(TURNS)


def test_a_lost_topic_is_noticed(tmp_path, monkeypatch):
    touch = RowTopics.touch
    monkeypatch.setattr(
        RowTopics, "touch", lambda own, topics: touch(own, (t for t in topics if t[0] != "key"))
    )
    with pytest.raises(AssertionError, match="seed"):
        _play_without_conclusions(tmp_path)


def test_a_lost_deadline_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(Keeper, "holds_until", lambda *_: None)
    with pytest.raises(AssertionError, match="seed"):
        _play_without_conclusions(tmp_path)
