"""A writer killed at any moment loses nothing that it acknowledged, and half writes nothing."""

import itertools
import os
import random
import sqlite3
import time
from contextlib import closing

from fabulog import World
from support.children import child, needs_fork, warm_up
from support.shorthand import fact

pytestmark = needs_fork
SIZE = 12


def batch(number):
    return [fact(f"x:b{number}_{n} note {'long' * 100}") for n in range(SIZE)]


def write(world, number):
    return world.ingest_structured(batch(number), at=number, key=f"k{number}")


def write_forever(path, first, pipe, *, creating):
    if creating:
        os.write(pipe, b"!")
    with World(path) as world:
        for number in itertools.count(first):
            write(world, number)
            os.write(pipe, b".")


def kill_a_writer(path, first, delay, creating):
    """Kill it `delay` after its first sign of life. Returns how many batches it acknowledged."""
    ours, theirs = os.pipe()
    with open(ours, "rb", buffering=0) as pipe:
        with child(lambda: write_forever(path, first, theirs, creating=creating)) as (process, end):
            os.close(theirs)
            signs = pipe.read(1) or end()
            time.sleep(delay)
            assert process.is_alive(), end()
        return (signs + pipe.read()).count(b".")


def check_and_retry(path, acknowledged):
    """Returns the number of batches in the world afterwards."""
    with World(path) as world:
        whole, part = divmod(world.head, SIZE)
        assert part == 0
        assert whole in (acknowledged, acknowledged + 1)
        assert world.cursor == max(whole - 1, 0)
        for number in range(max(acknowledged - 1, 0), acknowledged + 1):
            assert write(world, number).replayed == (number < whole)
        assert world.head == (acknowledged + 1) * SIZE
    return acknowledged + 1


def check_file(path, batches):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        rows = connection.execute("SELECT seq, entity FROM rows ORDER BY seq").fetchall()
    expected = [item["entity"] for number in range(batches) for item in batch(number)]
    assert rows == list(enumerate(expected, 1))


def seconds_to_create_and_write(path):
    warm_up()
    start = time.perf_counter()
    with World(path) as world:
        write(world, 0)
    return min(time.perf_counter() - start, 0.02)


def test_a_writer_killed_while_writing(tmp_path):
    chance, path, batches = random.Random(1), tmp_path / "w", 0
    span = seconds_to_create_and_write(tmp_path / "trial") / 2
    for _ in range(120):
        acknowledged = batches + kill_a_writer(path, batches, chance.uniform(0, span), False)
        batches = check_and_retry(path, acknowledged)
    check_file(path, batches)


def test_a_writer_killed_while_creating_the_file(tmp_path):
    chance, span = random.Random(2), seconds_to_create_and_write(tmp_path / "trial")
    for number in range(80):
        path = tmp_path / f"w{number}"
        acknowledged = kill_a_writer(path, 0, chance.uniform(0, span * 1.5), True)
        check_file(path, check_and_retry(path, acknowledged))
