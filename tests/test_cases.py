"""Every case in the shared folder's case files, run by that folder's own runner."""

import json
import runpy
from pathlib import Path

import pytest

CASES = Path(__file__).parent.parent.parent / "shared" / "cases"


def all_cases():
    paths = sorted(CASES.glob("*.jsonl"))
    for path in paths:
        with path.open(encoding="utf-8") as lines:
            for case in map(json.loads, filter(str.strip, lines)):
                yield pytest.param(case, id=f"{path.stem}: {case['name']}")


@pytest.fixture(scope="module")
def runner(shared):
    return runpy.run_path(str(shared / "cases" / "run.py"))


@pytest.mark.parametrize("case", list(all_cases()))
def test_case(runner, case):
    runner["run_world" if "steps" in case else "run_rules"](case)
