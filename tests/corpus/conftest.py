import shutil
from pathlib import Path

import pytest

from fabulog.common.diskcache import cache_folder
from fabulog.world.standard import rulebook

PLAYS = Path(__file__).parents[2] / "examples" / "plays"


@pytest.fixture(autouse=True)
def plays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rulebook()
    rulebook(concluding=True)  # a play has minds
    # Workers find the rules compiled already, but no work that another test has read.
    (tmp_path / "cache").mkdir()
    for compiled in cache_folder().glob("*.pickle"):
        shutil.copy(compiled, tmp_path / "cache")
    monkeypatch.setenv("FABULOG_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(PLAYS, "plays"))
