import shutil
from pathlib import Path

import pytest

PLAYS = Path(__file__).parents[2] / "examples" / "plays"


@pytest.fixture(autouse=True)
def plays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FABULOG_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(PLAYS, "plays"))
