"""Every case in the shared folder's case files, run by that folder's own runner on both engines."""

import json
import runpy
from functools import partial
from pathlib import Path

import pytest

import fabulog
from fabulog.engine.engines import ENGINES

CASES = Path(__file__).parent.parent.parent / "shared" / "cases"
TOPICS = ["timelines", "input", "faults", "minds", "plays", "writers", "language", "reported"]


def all_cases():
    topics = [CASES / "topics" / f"{topic}.jsonl" for topic in TOPICS]
    paths = sorted([*CASES.glob("*.jsonl"), *filter(Path.exists, topics)])
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            for case in map(json.loads, filter(str.strip, lines)):
                yield pytest.param(case, id=f"{path.stem}: {case['name']}")


@pytest.fixture(scope="module")
def runner(shared):
    return runpy.run_path(str(shared / "cases" / "run.py"))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", list(all_cases()))
@pytest.mark.usefixtures("proving")
def test_case(runner, case, engine, monkeypatch):
    if "steps" in case:
        # The runner reopens a world with no options, so the engine is set on the class's name.
        monkeypatch.setattr(fabulog, "World", partial(fabulog.World, engine=engine))
        runner["run_world"](case)
    else:
        runner["run_rules"](case, engine=engine)
