"""Child processes, forked so that they start warm. Open no world file before forking."""

import multiprocessing
import traceback
from contextlib import contextmanager

import pytest

from fabulog import World
from support.shorthand import fact

needs_fork = pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork"
)


def warm_up():
    """Compile the rules that a write and a read use."""
    with World() as world:
        for _ in range(2):
            world.ingest_structured([fact("x:a in x:b"), fact("x:a mood calm")], at=1, key="k")
        world.contents("x:b"), world.locate("x:a"), world.state("x:a", "mood"), list(world.dump())


def forking():
    return multiprocessing.get_context("fork")


def _report(pipe, work, args):
    try:
        pipe.send((work(*args), None))
    except BaseException:
        pipe.send((None, traceback.format_exc()))


@contextmanager
def child(work, *args):
    """Gives the process, and a function that waits for its result."""
    ours, theirs = forking().Pipe(duplex=False)
    process = forking().Process(target=_report, args=(theirs, work, args))
    process.start()
    theirs.close()

    def result():
        assert ours.poll(60), "the child hangs"
        value, failure = ours.recv()
        assert failure is None, failure
        return value

    try:
        yield process, result
    finally:
        process.kill()
        process.join()
        ours.close()


def in_child(work, *args):
    with child(work, *args) as (_, result):
        return result()
