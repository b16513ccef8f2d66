"""Programs that the engine was not tuned on, beside clingo: `python -m benchmarks.untuned`.

Whoever tunes the engine on one of them moves it to `shaped.py`, and writes another.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from random import Random

from . import harness, shapes
from .harness import Measurement
from .shaped import Facts, Shape, drawn, shape, tree

UNTUNED: dict[str, Shape] = {}
_shape = partial(shape, among=UNTUNED)


@_shape(
    "live variables",
    30000,
    """out(V, P) :- use(V, P).
    out(V, P) :- out(V, Q), flow(P, Q), not def(V, P).""",
)
def liveness(random: Random, size: int) -> Facts:
    def local(count: int) -> list[tuple[int, ...]]:
        return [(p - p % 100 + v, p) for p, v in drawn(random, count, size, 30)]

    flow = [(p, p + 1) for p in range(size) if (p + 1) % 100]
    return {"use": local(size), "def": local(size), "flow": flow + local(size // 20)}


@_shape(
    "methods, inherited unless overridden",
    20000,
    """has(C, M) :- method(C, M).
    out(C, M, C) :- method(C, M).
    out(C, M, D) :- extends(C, P), out(P, M, D), not has(C, M).""",
)
def dispatch(random: Random, size: int) -> Facts:
    return {"extends": tree(random, size), "method": drawn(random, size * 3, size, 60)}


@_shape(
    "friends of friends who share a taste",
    2000,
    """knows(A, B) :- friend(A, B).
    knows(A, B) :- friend(B, A).
    out(A, C) :- knows(A, B), knows(B, C), A != C, not knows(A, C), likes(A, T), likes(C, T).""",
)
def suggestions(random: Random, size: int) -> Facts:
    friends = drawn(random, size * 4, size, size)
    return {"friend": friends, "likes": drawn(random, size * 3, size, 40)}


@_shape(
    "a circuit of two-input gates",
    100000,
    """out(W, V) :- pin(W, V).
    out(W, V) :- gate(W, K, A, B), out(A, X), out(B, Y), truth(K, X, Y, V).""",
)
def circuit(random: Random, size: int) -> Facts:
    inputs = [(x, y) for x in (0, 1) for y in (0, 1)]
    return {
        "pin": [(w, random.randrange(2)) for w in range(500)],
        "truth": [(k, x, y, (x & y, x | y, x ^ y)[k]) for k in range(3) for x, y in inputs],
        "gate": [
            (w, random.randrange(3), w - random.randint(1, 500), w - random.randint(1, 500))
            for w in range(500, size)
        ],
    }


@_shape(
    "bookings of one room that overlap",
    60000,
    "out(A, B) :- booked(A, R, S, E), booked(B, R, T, F), A < B, S < F, T < E.",
)
def bookings(random: Random, size: int) -> Facts:
    starts = drawn(random, size, size // 60, 5000)
    return {"booked": [(n, r, s, s + random.randint(1, 90)) for n, (r, s) in enumerate(starts)]}


@_shape(
    "strongly connected pairs",
    12000,
    """reach(A, B) :- edge(A, B).
    reach(A, C) :- reach(A, B), reach(B, C).
    out(A, B) :- reach(A, B), reach(B, A), A < B.""",
)
def cycles(random: Random, size: int) -> Facts:
    return {"edge": [(a, a - a % 30 + b) for a, b in drawn(random, size * 3 // 2, size, 30)]}


@_shape(
    "words within three edits",
    500,
    """near(A, B, 0, 0, 0) :- pair(A, B).
    near(A, B, I + 1, J + 1, D) :- near(A, B, I, J, D), letter(A, I, C), letter(B, J, C).
    near(A, B, I + 1, J, D + 1) :- near(A, B, I, J, D), letter(A, I, _), D < 3.
    near(A, B, I, J + 1, D + 1) :- near(A, B, I, J, D), letter(B, J, _), D < 3.
    out(A, B) :- near(A, B, 9, 9, _).""",
)
def edits(random: Random, size: int) -> Facts:
    letters = [(word, at, random.randrange(3)) for word in range(size) for at in range(9)]
    return {"letter": letters, "pair": drawn(random, size * 12, size, size)}


@_shape(
    "customers who bought all of a bundle",
    6000,
    """tried(C, B) :- bought(C, P), bundle(B, P).
    lacks(C, B) :- tried(C, B), bundle(B, P), not bought(C, P).
    out(C, B) :- tried(C, B), not lacks(C, B).""",
)
def bundles(random: Random, size: int) -> Facts:
    return {"bought": drawn(random, size * 20, size, 200), "bundle": drawn(random, 400, 130, 200)}


def run(quick: bool) -> Iterator[Measurement]:
    scale = shapes.QUICK_SCALE if quick else 1
    return shapes.measure(UNTUNED, scale, shapes.Timer(1), UNTUNED)


if __name__ == "__main__":
    harness.main(run)
