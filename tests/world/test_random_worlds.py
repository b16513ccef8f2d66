"""Random worlds: every read must agree with the oracle. Set FABULOG_SEEDS to run more of them."""

import os
import random
from dataclasses import replace
from functools import partial

import pytest

from fabulog import World
from fabulog.log import cache, index
from support.oracle import Oracle, token
from support.paths import forced
from support.random_worlds import FRAMES, IDS, TIMES, Story
from support.standard_rows import literal, relations, shifted, tokens

SEEDS = range(int(os.environ.get("FABULOG_SEEDS", "24")))
NOW = 3.5


def seqs(rows):
    return sorted(row.seq for row in rows)


def check_verbs(world, oracle, story, seen):
    rng = story.rng
    for entity in IDS:
        assert world.identity(entity, **seen) == oracle.identity(entity)
        for attribute in sorted(set(story.attributes)):
            got, want = world.state(entity, attribute, **seen), oracle.state(entity, attribute)
            assert got.status == want.status, (entity, attribute)
            assert len(got.values) == len(want.values), (entity, attribute)
            assert tokens([v] for v in got.values) == tokens([v] for v in want.values)
            assert seqs(got.conflicting) == seqs(want.conflicting), (entity, attribute)
            assert seqs(got.outranked) == seqs(want.outranked), (entity, attribute)
            assert want.row is None or got.fact.seq == want.row.seq, (entity, attribute)
        location, chain = world.locate(entity, **seen), oracle.locate(entity)
        assert location == chain, entity
        assert location.conflicted == any(
            oracle.state(e, "in").conflicting for e in [entity, *chain]
        )
        for recursive in (False, True):
            assert world.contents(entity, recursive, **seen) == oracle.contents(entity, recursive)
        goal = rng.choice(IDS)
        assert world.path(entity, goal, **seen) == oracle.path(entity, goal), (entity, goal)
    others, scope = rng.sample(FRAMES, rng.randint(1, 2)), rng.choice([None, rng.sample(IDS, 2)])
    labels = rng.random() < 0.5
    gaps = world.frame_diff(oracle.frame, others, scope, labels=labels, **seen | {"frame": None})
    got = [(g.entity, g.attribute, g.value, g.gap, g.b_value) for g in gaps]
    want = oracle.frame_diff(others, scope, labels)
    assert (tokens(got), len(got)) == (tokens(want), len(want)), (others, scope)


def check_patterns(world, oracle, story, seen):
    """Each predicate, with a random choice of its arguments bound."""
    rng, tables = story.rng, relations(oracle)
    tables["frame_diff"] = [(FRAMES[1], *gap[:4]) for gap in oracle.frame_diff(FRAMES[1:2])]
    for name, rows in tables.items():
        if name == "fact" or rows:
            sample = rng.choice(sorted(rows, key=repr) or [("a:1", "x:a", "in", "x:b")])
            args, fixed = [f"V{n}" for n in range(len(sample))], {}
            for n, value in enumerate(sample):
                if (name, n) == ("frame_diff", 0) or (
                    type(value) is not dict and rng.random() < 0.4
                ):
                    value = rng.choice(IDS) if value in IDS and rng.random() < 0.5 else value
                    args[n], fixed[n] = (
                        literal(value),
                        value if name == "fact" else oracle.rep(value),
                    )
            goal = f"{name}({', '.join(args)})"
            want = [
                [value for n, value in enumerate(row) if n not in fixed]
                for row in rows
                if all(token(row[n]) == token(value) for n, value in fixed.items())
            ]
            assert tokens(world.query(goal, **seen).rows) == tokens(want), goal


def check_joins(world, oracle, story, seen):
    """Two goals, one of them shifted, joined, negated and counted in any order."""
    rng = story.rng
    shift = rng.choice([{"frame": rng.choice(FRAMES)}, {"as_of": rng.choice(TIMES)}])
    there = replace(oracle, **shift)
    at = "@({}={})".format(*next(iter(shift.items())))

    def binary(view):
        tables, name = relations(view), rng.choice(["inside", "passage", "reachable", "state"])
        if name != "state":
            return name + "({}, {})", set(tables[name])
        key = rng.choice(["in", "friend", "leads_to"])
        return f"state({{}}, {key}, {{}})", {(e, v) for e, a, v in tables[name] if a == key}

    (first, ours), (second, theirs) = binary(oracle), binary(there)
    theirs, base = set(shifted(theirs, oracle, there)), first.format("A", "B")
    cases = [
        ([f"{second.format('A', 'B')} {at}"], [{"A": a, "B": b} for a, b in theirs]),
        (
            [base, f"{second.format('B', 'C')} {at}"],
            [{"A": a, "B": b, "C": c} for a, b in ours for via, c in theirs if via == b],
        ),
        (
            [base, f"not {second.format('A', 'B')} {at}"],
            [{"A": a, "B": b} for a, b in ours - theirs],
        ),
        (
            [base, f"not {second.format('B', '_')} {at}"],
            [{"A": a, "B": b} for a, b in ours if all(via != b for via, _ in theirs)],
        ),
        (
            [base, f"N = count {{ {second.format('C', 'B')} {at} }}"],
            [{"A": a, "B": b, "N": sum(to == b for _, to in theirs)} for a, b in ours],
        ),
    ]
    for goals, want in cases:
        text = ", ".join(rng.sample(goals, len(goals)))
        got = world.query(text, **seen)
        assert set(got.rows) == {tuple(row[name] for name in got.columns) for row in want}, text


def check_user_rules(world, oracle, story, seen):
    """An id in a rule stands for its representative in the perspective of its goal."""
    frame = story.rng.choice(FRAMES)
    there = replace(oracle, frame=frame)

    def near(view):
        inside = relations(view)["inside"]
        rows = {(a, view.rep("x:c")) for a, b in inside if b == view.rep("x:a")}
        return (
            rows
            | {(a, b) for a, b in inside if a != view.rep("x:b")}
            | {(view.rep("x:d"), view.rep("x:e"))}
        )

    for at, rows in [
        ("", near(oracle)),
        (f"@(frame={frame})", set(shifted(near(there), oracle, there))),
    ]:
        assert set(world.query(f"near(A, B) {at}", **seen).rows) == rows
        for thing in IDS:
            goals = story.rng.sample([f"near(A, B) {at}", f"B = {thing}"], 2)
            got = world.query(", ".join(goals), **seen)
            found = {row[got.columns.index("A")] for row in got.rows}
            assert found == {a for a, b in rows if b == oracle.rep(thing)}, goals


def check_cycles(story, tracking):
    """The gate refused just the containment that would have held as part of a cycle."""
    for row in [*story.log, *story.refused]:
        if row.op != "assert" or row.attribute not in ("in", "held_by") or row.value not in IDS:
            continue
        log, cycle, rivalled = [*(r for r in story.log if r.seq < row.seq), row], False, False
        for time in [-1, *(n / 2 for n in range(14))]:
            view = Oracle(log, tracking, row.frame, time)
            held = view.state(row.entity, "in").row is row
            cycle |= held and view.rep(row.entity) in view.around(row.entity)
            rivalled |= any(view.state(e, "in").conflicting for e in IDS)
            rivalled |= any(
                r is not row
                for r in view.keys.get((view.rep(row.entity), "in"), ())
                if view.rep(r.value) == view.rep(row.value)
            )
        refused = row in story.refused
        assert refused == cycle or (refused and rivalled), (row, *log)


RULES = """
near(A, x:c) :- inside(A, x:a).
near(A, B) :- inside(A, B), A != x:b.
near(x:d, x:e).
"""
CHECKS = [check_verbs, check_patterns, check_joins, check_user_rules]


def play(seed, folder, checks=CHECKS):
    rng = random.Random(seed)
    story, tracking, path = Story(rng), seed % 5 == 4, folder / f"{seed}.world"
    options = {"mode": "tracking" if tracking else "fiction", "clock": lambda: NOW}
    options["rules"] = RULES
    with World(path, **options) as first, World(path, **options) as second:
        for _ in range(4):
            for _ in range(rng.randint(1, 9)):
                story.write(rng.choice([first, first, second]))
            with World(path, **options) as cold, first._fork() as fork:
                for check in checks:
                    seen = story.perspective()
                    oracle = Oracle(story.log, tracking, **{"as_of": NOW} if tracking else {})
                    world = rng.choice([first, first, second, cold, fork])
                    try:
                        check(world, replace(oracle, **seen), story, seen)
                    except AssertionError as error:
                        error.add_note("\n".join([str(seen), *map(str, story.log)]))
                        raise
    check_cycles(story, tracking)


@pytest.mark.parametrize("seed", SEEDS)
def test_reads_agree_with_the_oracle(seed, tmp_path, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(cache, "MOST_KEPT", 8)
    if seed % 2 == 0:
        monkeypatch.setattr(index, "SMALL", 1)
        monkeypatch.setattr(index, "FEW", 0)
    play(seed, tmp_path)


@pytest.mark.parametrize("seed", SEEDS[1::12])
def test_reads_on_pydatalog_agree_with_the_oracle(seed, tmp_path, monkeypatch):
    monkeypatch.setitem(globals(), "World", partial(World, engine="pydatalog"))
    play(seed, tmp_path)


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_queries_in_columns_agree_with_the_oracle(seed, tmp_path):
    with forced("columns"):
        play(seed, tmp_path, [check_patterns, check_joins, check_user_rules])
