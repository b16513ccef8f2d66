"""Kept answers are those that a fresh world gives. FABULOG_SEEDS=100:200 plays other sessions."""

import os

import pytest

from fabulog.log import index
from support.sessions import Session

SEEDS = range(*map(int, os.environ.get("FABULOG_SEEDS", "0:8").split(":")))
TURNS = 30


@pytest.fixture(autouse=True)
def _short_keys_count_as_long(monkeypatch):
    monkeypatch.setattr(index, "FEW", 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_answer_is_a_fresh_worlds(seed, tmp_path):
    Session(seed, tmp_path).play(TURNS)
