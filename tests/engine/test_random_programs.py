"""Random programs: the engine, a naive evaluator and clingo must agree.

Set FABULOG_SEEDS to run more of them.
"""

import os
from random import Random

import pytest

from fabulog import Program
from support.differential import check_engine, clingo_model, expected_model
from support.naive import Atom
from support.paths import PATHS, forced
from support.printers import spell, to_clingo, to_fabulog
from support.random_programs import INTEGERS, MIXED, random_case
from support.rich_programs import WORDS, rich_case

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


@pytest.mark.parametrize("way", ["python", "columns", "columns, sorted", "pydatalog"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_whole_language_agrees_with_naive_evaluator(seed, way):
    case = rich_case(seed, WORDS if seed % 2 else INTEGERS)
    with forced(way if way in PATHS else "automatic"):
        options = {} if way in PATHS else {"engine": way}
        check_engine(case, expected_model(case), seed, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_row_of_the_whole_language_has_a_proof_and_each_other_a_reason(seed):
    case = rich_case(seed, WORDS if seed % 2 else INTEGERS)
    model = Program(to_fabulog(case, Random(seed))).solve(case.given)
    for name in {rule.head.name for rules in case.strata for rule in rules}:
        absent = tuple(case.values[:1] * case.arities[name])
        for row in [*sorted(model[name], key=repr)[:3], absent]:
            goal = spell(Atom(name, row))
            told = model.why_not(goal)
            assert told.holds == (row in model[name]), goal
            assert "$" not in str(told).replace("\\d$", "")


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
