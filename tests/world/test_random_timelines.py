"""Random rules over time: spans and columns must agree with single reads and with the oracle."""

import math
import os
import random
from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from fabulog import World
from fabulog.engine.bulk import evaluation
from support.oracle import Oracle
from support.paths import forced
from support.random_worlds import FRAMES, IDS, Story
from support.standard_rows import literal, relations, shifted, tokens

SEEDS = range(int(os.environ.get("FABULOG_SEEDS", "16")))
COLUMNS = ["columns", "columns, sorted", "columns, wide"]
TICKS = [-1, *(n / 2 for n in range(14))]
RULES = (
    "".join(f"tick({t})." for t in TICKS)
    + """
.decl at(thing, place, +time).
at(X, P, T) :- state(X, in, P) @(as_of=T).
near(A, B) :- inside(A, B).
near(A, C) :- near(A, B), passage(B, C).
late(X) :- state(X, in, _), @as_of > 2.
stamped(X, @as_of + 1) :- state(X, in, _).
spread(x:a, 0).
spread(B, T) :- spread(A, U), tick(T), T > U, inside(B, A) @(as_of=T).
"""
)
BINARY = ["inside({}, {})", "reachable({}, {})", "same({}, {})", "near({}, {})", "stamped({}, {})"]


@pytest.fixture
def in_columns(monkeypatch):
    """The calls that columns have answered."""
    calls, answer = [], evaluation.answer

    def watched(*args):
        found = answer(*args)
        calls.append(args[0])
        return found

    monkeypatch.setattr(evaluation, "answer", watched)
    return calls


def grown(seed, folder):
    story, path = Story(random.Random(seed)), folder / "random.world"
    with World(path) as world:
        for _ in range(story.rng.randint(10, 40)):
            story.write(world)
    return story, path


def random_goal(story, axis):
    rng = story.rng
    times = rng.choice(["tick(T)", "moment(T)", "changed(_, _, T)", "tick(T), T != 2, T >= 1"])

    def atom(a, b, time="T"):
        key = rng.choice([*story.attributes, "in"])
        forms = [f"state({{}}, {key}, {{}})"] * 4 + BINARY + ["conflicted({}, {})"]
        forms += [f"frame_diff({FRAMES[1]}, {{}}, _, {{}}, _)", "fact(_, {}, _, {})"]
        frame = f", frame={rng.choice(FRAMES)}" * (rng.random() < 0.15)
        return f"{rng.choice(forms).format(a, b)} @({axis}={time}{frame})"

    fold = rng.choice(["count", "sum(C)", "min(C)", "max(C)", "list(C)", "last(C, D)", "avg(C)"])
    rest = rng.choice(
        [
            f"{atom('A', 'B')}, {atom('C', 'B')}, A < C",
            f"{atom('A', 'B')}, not {atom('B', '_')}",
            f"{atom('A', 'B')}, not {{ {atom('C', 'B')}, not {atom('C', 'A')} }}",
            f"N = {fold} {{ {atom('D', 'C')} }}",
            f"{atom('A', '_')}, N = {fold} {{ {atom('A', 'C')}, {atom('D', '_')} }}",
            f"{atom('A', 'B')}, U = T - 1, not {atom('A', 'B', 'U')}",
            f"{atom('A', 'B')}, tick(U), U > T, U < 3, {atom('A', 'C', 'U')}",
            f"{atom('A', 'B')}, not {{ tick(U), U < T, {atom('A', 'B', 'U')} }}",
            f"{atom('A', 'B')}, N = count {{ tick(U), U <= T, {atom('A', 'B', 'U')} }}",
            f"{atom('A', 'B')}, changed(A, _, T)",
            f"{atom('A', 'T')}",
            f"{atom(rng.choice(IDS), 'B')}, {atom('A', rng.choice(IDS))}",
            f"at(A, B, T), at(C, B, T), late(A) @({axis}=T)",
            "spread(A, T)",
        ]
    )
    return f"{times}, {rest}"


@pytest.mark.parametrize("seed", SEEDS)
def test_spans_agree_with_single_reads(seed, tmp_path, in_columns):
    story, path = grown(seed, tmp_path)
    for _ in range(10):
        axis = story.rng.choice(["as_of", "as_of", "told_as_of"])
        goal, seen, found = random_goal(story, axis), story.perspective(), []
        for way in ("python", story.rng.choice(COLUMNS)):
            # Each chunk calls the standard rules anew, so chunks of 7 rows can take minutes.
            chunk = {"CHUNK": 61} if way == "columns, sorted" else {}
            with forced(way, **chunk), World(path, rules=RULES, max_seconds=math.inf) as world:
                found.append(tokens(world.query(goal, **seen).rows))
        assert found[0] == found[1], "\n".join(map(str, [goal, seen, *story.log]))
    assert len(in_columns) == 10


@pytest.mark.parametrize("seed", SEEDS)
def test_spans_agree_with_the_oracle(seed, tmp_path):
    story, path = grown(seed, tmp_path)
    seen = story.perspective()
    oracle = replace(Oracle(story.log, False), **seen)
    with forced("columns"), World(path, rules=RULES) as world:
        for axis in ("as_of", "told_as_of"):
            views = {t: replace(oracle, **{axis: t}) for t in TICKS}
            tables = {t: relations(view) for t, view in views.items()}
            for goal in ("state(A, K, B)", "inside(A, B)", "reachable(A, B)", "conflicted(A, K)"):
                name = goal.partition("(")[0]
                want = [(t, *r) for t in TICKS for r in shifted(tables[t][name], oracle, views[t])]
                got = world.query(f"tick(T), {goal} @({axis}=T)", **seen).rows
                assert tokens(got) == tokens(want), (goal, axis, seen, *story.log)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("way", ["python", "columns"])
def test_during_is_the_fold_at_every_time(seed, way, tmp_path):
    story, path = grown(seed, tmp_path)
    seen = story.perspective()
    oracle = replace(Oracle(story.log, False), **seen)
    views = [replace(oracle, as_of=t) for t in TICKS]
    held = [tokens(shifted(relations(view)["state"], oracle, view)) for view in views]
    pieces, want = list(pairwise([-4 * 10**18, *TICKS[1:], 4 * 10**18])), set()
    for row in set().union(*held):
        for holds, run in groupby(range(len(TICKS)), lambda n: row in held[n]):  # noqa: B023
            places = list(run)
            (ends,) = tokens([(pieces[places[0]][0], pieces[places[-1]][1])])
            want |= {row + ends} if holds else set()
    with forced(way), World(path) as world:
        assert tokens(world.query("during(E, K, V, From, To)", **seen).rows) == want, story.log
        thing = story.rng.choice(IDS)
        mine = world.query(f"during({literal(thing)}, K, V, From, To)", **seen).rows
        assert tokens((oracle.rep(thing), *row) for row in mine) == {
            row for row in want if row[:1] in tokens([(oracle.rep(thing),)])
        }
