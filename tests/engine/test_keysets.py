"""Each way of finding rows gives what a Python set does."""

import random

import numpy as np
import pytest

from fabulog import Program
from fabulog.engine.bulk import joins, keys
from fabulog.engine.bulk.blocks import Block, Shape, pairs
from fabulog.engine.bulk.growing import Growing
from support.paths import forced

BITS = 17
# How many values each column has: for raw marks, codes, hashing, and rows too wide for an integer.
DOMAINS = [(900,), (40, 30), (9, 5, 7), (5000, 5000, 5000), (3, 4, 3, 5, 2), (9000,) * 5]


def batches(domains, count):
    """Values are scattered, and new ones keep turning up."""
    dice = random.Random(1)
    pools = [dice.sample(range(1 << BITS), size) for size in domains]
    for turn in range(1, count + 1):
        known = [pool[: 1 + len(pool) * turn // count] for pool in pools]
        yield [tuple(map(dice.choice, known)) for _ in range(600)]


def columns(rows):
    return [np.array(column, np.int32) for column in zip(*rows, strict=True)]


def listed(block):
    return sorted(zip(*(column.tolist() for column in block.columns), strict=True))


@pytest.mark.parametrize("domains", DOMAINS)
def test_a_round_holds_only_its_new_rows(domains):
    growing, seen, last = Growing(len(domains)), set(), []
    for rows in batches(domains, 25):
        growing.add(columns(rows + last), len(rows + last), BITS)
        growing.look_over(BITS)
        growing.end_round()
        assert listed(growing.latest) == sorted(set(rows) - seen)
        seen.update(rows)
        last = rows[:50]
    assert listed(growing.whole()) == sorted(seen)


@pytest.mark.parametrize("domains", DOMAINS)
def test_an_index_finds_the_same_rows_however_often_it_is_asked(domains):
    every = list(batches(domains, 25))
    held = sorted({row for rows in every[:12:2] for row in rows})
    places = {row: place for place, row in enumerate(held, 1)}
    index = Block(columns(held), len(held)).index(Shape(tuple(range(len(domains)))), BITS)
    for rows in every * 2:
        found = index.groups(columns(rows), len(rows))
        assert found.tolist() == [places.get(row, 0) for row in rows]


def test_keys_sort_on_two_cores():
    given = np.random.default_rng(1).integers(0, 900, 2001)
    with forced("columns", SORTED_ON_TWO_CORES=2):
        assert keys.distinct(given).tolist() == sorted(set(given.tolist()))


def test_triangles_round_a_hub_take_no_quadratic_work(monkeypatch):
    spokes, paired = range(1, 1001), []
    edges = {*((0, n) for n in spokes), *((n, 0) for n in spokes), *((n, n + 1) for n in spokes)}

    def counted(starts, counts, real=joins.pairs):
        paired.append(int(counts.sum()))
        return real(starts, counts)

    monkeypatch.setattr(joins, "pairs", counted)
    with forced("automatic", LARGE=0):
        found = set(Program("t(A, B, C) :- e(A, B), e(B, C), e(A, C).").solve({"e": edges})["t"])
    steps = [(n, n + 1) for n in spokes[:-1]]
    assert found == {row for a, b in steps for row in [(0, a, b), (a, 0, b), (a, b, 0)]}
    assert 0 < sum(paired) < 10 * len(edges)


@pytest.mark.parametrize("chunk", [500, 1 << 16])
@pytest.mark.parametrize("most", [1, 3, 30])
def test_pairs_spell_out_short_and_long_runs(most, chunk):
    dice = np.random.default_rng(1)
    starts, counts = dice.integers(0, 99, 2000), dice.integers(0, most + 1, 2000)
    counts[:3] = counts[-3:] = 0
    with forced("columns", CHUNK=chunk):
        found = [pair for both in pairs(starts, counts) for pair in zip(*both, strict=True)]
    assert found == [(i, starts[i] + n) for i in range(2000) for n in range(counts[i])]


@pytest.mark.parametrize("width", [2, 6])
def test_one_repeat_among_many_rows_is_noticed(width):
    rows = sorted({row for batch in batches((9000,) * width, 3) for row in batch})
    assert keys.surely_differ(columns(rows), len(rows), BITS)
    assert not keys.surely_differ(columns([*rows, rows[7]]), len(rows) + 1, BITS)
