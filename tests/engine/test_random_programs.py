"""Random programs: the engine, a naive evaluator and clingo must agree.

Set FABULOG_SEEDS to run more of them.
"""

import os

import pytest

from support.differential import check_engine, clingo_model, expected_model
from support.paths import PATHS, forced
from support.printers import to_clingo
from support.random_programs import INTEGERS, MIXED, random_case

SEEDS = range(int(os.environ.get("FABULOG_SEEDS", "40")))
OPTIONS = [pytest.param({}, id="default")]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("values", [INTEGERS, MIXED], ids=["integers", "mixed"])
@pytest.mark.parametrize("seed", SEEDS)
def test_engine_agrees_with_naive_evaluator(seed, values, options):
    case = random_case(seed, values)
    check_engine(case, expected_model(case), seed, **options)


@pytest.mark.parametrize("values", [INTEGERS, MIXED], ids=["integers", "mixed"])
@pytest.mark.parametrize("seed", SEEDS)
def test_columns_agree_with_naive_evaluator(seed, values):
    """These programs are small, so the test above runs them as generated Python."""
    paths = [path for path in PATHS if path.startswith("columns")]
    case = random_case(seed, values)
    with forced(paths[seed % len(paths)]):
        check_engine(case, expected_model(case), seed)


@pytest.mark.parametrize("values", [INTEGERS, MIXED], ids=["integers", "mixed"])
@pytest.mark.parametrize("seed", SEEDS[::5])
def test_pydatalog_agrees_with_naive_evaluator(seed, values):
    case = random_case(seed, values)
    check_engine(case, expected_model(case), seed, engine="pydatalog")


def test_naive_evaluator_agrees_with_clingo():
    pytest.importorskip("clingo")
    compared = 0
    for seed in SEEDS:
        case = random_case(seed)
        if text := to_clingo(case):
            expected, found = expected_model(case), clingo_model(text)
            assert all(expected[name] == found[name] for name in case.arities), text
            compared += 1
    assert compared > len(SEEDS) / 2
