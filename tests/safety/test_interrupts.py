"""Ctrl-C at any point leaves a world usable and right."""

import dis
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from fabulog import Rejected, World
from support.shorthand import at

# One that lands in a finaliser is reported and dropped, by Python itself.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")

START = [at(1, "x:a in x:b"), at(1, "x:b in x:c"), at(2, "x:a in x:wrong")]
GOAL = "inside(X, Y)"


def interrupted(work, point):
    """Raise KeyboardInterrupt at one of the places where Python listens for signals.

    Returns the files of the places passed, and the error: a notebook keeps it and its frames alive.
    """
    passed = []

    def listen(frame, event, _):
        resuming = event == "call" and frame.f_code.co_code[frame.f_lasti] == dis.opmap["RESUME"]
        if resuming or event == "c_return":
            passed.append(frame.f_code.co_filename)
            if len(passed) == point:
                raise KeyboardInterrupt

    try:
        sys.setprofile(listen)
        work()
    except KeyboardInterrupt as error:
        return passed, error
    finally:
        sys.setprofile(None)
    return passed, None


def refused(world):
    with suppress(Rejected):
        world.ingest_structured([at(3, "x:c in x:a")])


WORK = {
    "query": lambda world: world.query(GOAL),
    "dump": lambda world: world.dump(),
    "write": lambda world: world.ingest_structured([at(3, "x:c in x:d"), at(3, "x:e in x:a")]),
    "refused write": refused,
    "skipping write": lambda world: world.ingest_structured(
        [at(3, "x:c in x:a"), at(3, "x:e in x:a")], on_error="skip"
    ),
}
_DELICATE = ("interrupts.py", "contextlib.py", "store.py", "reasoner.py")


def prepared():
    world = World(clock=lambda: 0)
    world.ingest_structured(START)
    world.retract("a:3")
    world.contents("x:b")
    return world


@pytest.mark.parametrize("name", WORK)
def test_ctrl_c_anywhere(name):
    with prepared() as world:
        before = world.head, world.query(GOAL).rows
        WORK[name](world)
        after = world.head, world.query(GOAL).rows
    with prepared() as world:
        places, _ = interrupted(lambda: WORK[name](world), None)
    stride, stops = len(places) // 40 + 1, 0
    points = [n for n, file in enumerate(places, 1) if file.endswith(_DELICATE) or n % stride == 0]
    with ThreadPoolExecutor(1) as other_thread:
        for point in points:
            with prepared() as world:
                _, error = interrupted(lambda: WORK[name](world), point)
                stops += error is not None
                assert not world._reasoner.log.connection.in_transaction, error
                head = other_thread.submit(lambda: world.head).result(timeout=30)
                inside = world.query(GOAL).rows if point % 4 == 0 else None
                assert head in (before[0], after[0])
                expected = (before if head == before[0] else after)[1]
                assert inside in (None, expected)
                assert world.locate("x:a") == [y for x, y in expected if x == "x:a"]
                assert world.ingest_structured(at(4, "x:f in x:a")).head == head + 1
    assert stops > len(points) / 2
