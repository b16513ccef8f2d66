"""Many processes and threads on one file."""

import os
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from fabulog import Rejected, StorageError, World
from fabulog.log import opening
from support.children import child, forking, in_child, needs_fork, warm_up
from support.shorthand import at, fact

pytestmark = needs_fork
PROCESSES, THREADS, ROUNDS = 4, 8, 25


def in_processes(work):
    warm_up()
    with ExitStack() as stack:
        started = [stack.enter_context(child(work, number)) for number in range(PROCESSES)]
        return [result() for _, result in started]


def in_threads(path, work, *, shared):
    """Two threads in each of the processes. `work` takes a world and the thread's number."""

    def process(number):
        sys.setswitchinterval(1e-4)
        with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
            worlds = [stack.enter_context(World(path)) for _ in range(1 if shared else 2)]
            return list(pool.map(work, [worlds[0], worlds[-1]], [2 * number, 2 * number + 1]))

    return [result for results in in_processes(process) for result in results]


@pytest.mark.parametrize("shared", [True, False])
def test_no_row_is_lost_and_no_read_is_stale_or_torn(shared, tmp_path):
    acknowledged = forking().RawArray("i", THREADS)

    def work(world, me):
        ids = []
        for turn in range(ROUNDS):
            pair = [at(1, f"x:{side}{me}_{turn} in x:box{me}") for side in "ab"]
            ids += world.ingest_structured(pair).ids
            acknowledged[me] += 1
            other = (me + turn) % THREADS
            at_least = 2 * acknowledged[other]
            found = world.contents(f"x:box{other}")
            assert len(found) >= at_least
            assert set(found) == {f"x:{s}{other}_{n}" for s in "ab" for n in range(len(found) // 2)}
        return ids

    ids = [id for ids in in_threads(tmp_path / "w", work, shared=shared) for id in ids]
    assert sorted(int(id[2:]) for id in ids) == list(range(1, 2 * THREADS * ROUNDS + 1))
    with World(tmp_path / "w") as world:
        assert {id for (id,) in world.query("fact(Id, _, in, _)").rows} == set(ids)


@pytest.mark.parametrize("shared", [True, False])
def test_a_race_lets_no_cycle_through_and_uses_a_key_once(shared, tmp_path):
    together = forking().Barrier(THREADS, timeout=30)

    def work(world, me):
        refused = first = 0
        for ring in range(8):
            together.wait()
            try:
                world.ingest_structured(at(1, f"x:r{ring}_{me} in x:r{ring}_{(me + 1) % THREADS}"))
            except Rejected:
                refused += 1
            first += not world.ingest_structured(fact("x:a mood calm"), key=f"k{ring}").replayed
        return refused, first

    results = in_threads(tmp_path / "w", work, shared=shared)
    assert list(map(sum, zip(*results, strict=True))) == [8, 8]
    with World(tmp_path / "w") as world:
        assert (world.head, world.query("inside(X, X)").rows) == (8 * THREADS, [])


def test_racing_creators_get_one_world(tmp_path):
    together = forking().Barrier(PROCESSES, timeout=30)

    def work(me):
        names = []
        for number in range(20):
            together.wait()
            with World(tmp_path / f"w{number}") as world:
                world.ingest_structured(fact(f"x:p{me} in x:hall"))
                names.append(world.world_id)
        return names

    first, *others = in_processes(work)
    assert others == [first] * (PROCESSES - 1)
    for number in range(20):
        with World(tmp_path / f"w{number}") as world:
            assert len(world.contents("x:hall")) == PROCESSES


def test_a_held_lock_stops_no_read_and_ends_in_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "WAIT_SECONDS", 0.05)
    with World(tmp_path / "w") as world, closing(sqlite3.connect(tmp_path / "w")) as other:
        other.execute("BEGIN IMMEDIATE")
        with World(tmp_path / "w") as late:
            assert late.locate("x:a") == []
        with pytest.raises(StorageError, match="kept it locked"):
            world.ingest_structured(fact("x:a in x:b"))
        other.rollback()
        assert world.ingest_structured(fact("x:a in x:b")).ids == ["a:1"]


def test_ctrl_c_ends_the_wait_for_a_lock(tmp_path):
    """The lock outlasts the child's deadline, so a deaf wait fails as a hang."""

    def work():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with World(tmp_path / "w") as world, closing(sqlite3.connect(tmp_path / "w")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                world.ingest_structured(fact("x:a in x:lost"))
            other.rollback()
            return world.ingest_structured(fact("x:a in x:b")).ids

    warm_up()
    assert in_child(work) == ["a:1"]
