"""`Program` beside clingo and DuckDB, and a bound query on a long chain.

Each system runs in a fresh process, with its imports done. The time is a median, from lists of
Python tuples and rule text to the number of rows in `p`, with nothing kept between runs.

- DuckDB gets NumPy columns made from the tuples, which is far quicker than INSERT, and may use
  every core. It uses UNION ALL on the trees, where no row can repeat.
- clingo gets the facts as text, which is quicker than its symbol API. It only grounds, and its
  atoms are counted without being fetched.

Afterwards, untimed, each lists its rows, and digests of those must agree. Peak memory is
fabulog's whole process, before that listing.
"""

from __future__ import annotations

import hashlib
import statistics
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from random import Random
from typing import Any, NamedTuple

import numpy

from . import harness
from .harness import Measurement

Facts = dict[str, list[tuple[int, int]]]
Solved = tuple[int, Callable[[], Iterable[Any]]]  # the number of rows, and a way to list them


def random_graph(nodes: int) -> Facts:
    random, edges = Random(1), set()
    while len(edges) < 5 * nodes:
        edges.add((random.randrange(nodes), random.randrange(nodes)))
    return {"e": list(edges)}


def random_tree(nodes: int) -> Facts:
    """Pairs of a child and its parent, which is any earlier node."""
    random = Random(2)
    return {"e": [(child, random.randrange(child)) for child in range(1, nodes)]}


def pointer_statements(variables: int) -> Facts:
    """`x = &y`, `x = y`, `x = *y` and `*x = y`, mostly between variables that are close."""
    random = Random(3)

    def statements(share: float) -> list[tuple[int, int]]:
        lefts = [random.randrange(variables) for _ in range(int(share * variables))]
        return sorted({(x, (x + round(random.gauss(0, 20))) % variables) for x in lefts})

    shares = {"address": 0.4, "copy": 0.7, "load": 0.15, "store": 0.15}
    return {name: statements(share) for name, share in shares.items()}


class Workload(NamedTuple):
    name: str
    facts: Callable[[int], Facts]
    size: int
    quick_size: int
    rules: str
    sql: str | None = None  # the body of a recursive `p(a, b)`, over tables with columns a and b


WORKLOADS = (
    Workload(
        "closure of a random graph",
        random_graph,
        1000,
        400,
        "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z).",
        "SELECT a, b FROM e UNION SELECT p.a, e.b FROM p JOIN e ON p.b = e.a",
    ),
    Workload(
        "ancestors in a tree",
        random_tree,
        100_000,
        20_000,
        "p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z).",
        "SELECT a, b FROM e UNION ALL SELECT e.a, p.b FROM e JOIN p ON e.b = p.a",
    ),
    Workload(
        "same generation",
        random_tree,
        3000,
        1200,
        "p(X, Y) :- e(X, A), e(Y, A), X != Y. p(X, Y) :- e(X, A), p(A, B), e(Y, B).",
        "SELECT x.a, y.a FROM e x JOIN e y ON x.b = y.b WHERE x.a <> y.a "
        "UNION ALL SELECT x.a, y.a FROM e x JOIN p ON x.b = p.a JOIN e y ON y.b = p.b",
    ),
    Workload(
        "points-to analysis",
        pointer_statements,
        4000,
        1000,
        """p(X, Y) :- address(X, Y).
        p(X, Z) :- copy(X, Y), p(Y, Z).
        p(X, W) :- load(X, Y), p(Y, Z), p(Z, W).
        p(Z, W) :- store(X, Y), p(X, Z), p(Y, W).""",
    ),
)

RECURSIONS = {
    "left": "p(X, Z) :- p(X, Y), e(Y, Z).",
    "right": "p(X, Z) :- e(X, Y), p(Y, Z).",
    "doubly": "p(X, Z) :- p(X, Y), p(Y, Z).",
}


def _fabulog(workload: Workload, facts: Facts) -> Solved:
    from fabulog import Program

    relation = Program(workload.rules).solve(facts)["p"]
    return len(relation), lambda: relation


def _clingo(workload: Workload, facts: Facts) -> Solved:
    import clingo

    text = "".join(f"{name}({a},{b})." for name, rows in facts.items() for a, b in rows)
    control = clingo.Control(["--warn=none"])
    control.add("base", [], text + workload.rules)
    control.ground([("base", [])])

    def rows() -> Iterator[Any]:
        for atom in control.symbolic_atoms.by_signature("p", 2):
            yield map(int, str(atom.symbol)[2:-1].split(","))

    return len(control.symbolic_atoms) - sum(map(len, facts.values())), rows


def _duckdb(workload: Workload, facts: Facts) -> Solved:
    import duckdb

    database = duckdb.connect()
    for name, rows in facts.items():
        flat = numpy.fromiter(chain.from_iterable(rows), numpy.int32, 2 * len(rows))
        database.register("given", {"a": flat[0::2].copy(), "b": flat[1::2].copy()})
        database.execute(f"CREATE TABLE {name} AS SELECT * FROM given")
    query = f"WITH RECURSIVE p(a, b) AS ({workload.sql}) SELECT {{}} FROM p"
    ((count,),) = database.execute(query.format("count(*)")).fetchall()
    return count, lambda: database.execute(query.format("a, b")).fetchall()


SYSTEMS = {"fabulog": _fabulog, "clingo": _clingo, "DuckDB": _duckdb}


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    answer: tuple[int, str]


def _measure(system: str, workload: Workload, size: int, repeats: int) -> Run:
    solve, facts, times = SYSTEMS[system], workload.facts(size), []
    solve(workload, workload.facts(50))  # for its imports
    for _ in range(repeats):
        rows = None  # frees the last run's answer, outside the timing
        (count, rows), seconds = harness.timed(solve, workload, facts)
        times.append(seconds)
    peak = harness.peak_mb()
    assert rows is not None
    keys = numpy.sort(numpy.fromiter((a * size + b for a, b in rows()), numpy.int64))
    return Run(statistics.median(times), peak, (count, hashlib.sha256(keys.tobytes()).hexdigest()))


def _in_turn(systems: list[str], workload: Workload, size: int, turns: int) -> list[Run]:
    """Each system's middle run. They alternate, since a shared machine changes speed."""
    runs = [
        [harness.in_fresh_process(_measure, name, workload, size, 5).result for name in systems]
        for _ in range(turns)
    ]
    return [sorted(own)[turns // 2] for own in zip(*runs, strict=True)]


def whole_predicates(quick: bool) -> Iterator[Measurement]:
    beside_duckdb = []
    for workload in WORKLOADS:
        size = workload.quick_size if quick else workload.size
        systems = ["fabulog", "DuckDB"] if workload.sql else ["fabulog"]
        ours, *others = _in_turn(systems, workload, size, 1 if quick else 5)
        slow = harness.in_fresh_process(_measure, "clingo", workload, size, 1 if quick else 3)
        name = f"{workload.name}, {ours.answer[0]:,} rows"
        for peer, theirs in zip(["clingo", *systems[1:]], [slow.result, *others], strict=True):
            harness.agree(f"{name}, beside {peer}", ours.answer, theirs.answer)
            row = Measurement(name, ours.seconds, peer, theirs.seconds, peak_mb=ours.peak_mb)
            if peer == "DuckDB":
                beside_duckdb.append(row)
            yield row.at_least(5) if peer == "clingo" else row
    yield Measurement(
        "geometric mean of the first three",
        statistics.geometric_mean(row.ours_seconds for row in beside_duckdb),
        "DuckDB",
        statistics.geometric_mean(row.peer_seconds for row in beside_duckdb),
    ).at_least(1)


def _walk_chain(recursion: str, from_start: bool, length: int) -> tuple[float, float, float]:
    """The median time of one query, the memory that it added, and the process's peak."""
    from fabulog import Program

    program = Program(f"p(X, Y) :- e(X, Y). {recursion}")
    goal = "p(0, Y)" if from_start else f"p(X, {length})"
    program.solve({"e": [(0, 1)]}).query(goal)
    before, facts = harness.peak_mb(), {"e": [(n, n + 1) for n in range(length)]}
    rows, seconds = harness.timed(lambda: program.solve(facts).query(goal).rows)
    peak = harness.peak_mb()
    harness.agree(goal, rows, [(n + from_start,) for n in range(length)])
    again = [harness.timed(lambda: program.solve(facts).query(goal))[1] for _ in range(2)]
    return statistics.median([seconds, *again]), peak - before, peak


def bound_chains(quick: bool) -> Iterator[Measurement]:
    """On 4 times the length, linear growth costs 4 times as much, and quadratic 16 times."""
    length = 40_000 if quick else 100_000
    for shape, recursion in RECURSIONS.items():
        for from_start in (True, False):
            short, long = (
                harness.in_fresh_process(_walk_chain, recursion, from_start, steps).result
                for steps in (length // 4, length)
            )
            end = "start" if from_start else "end"
            yield Measurement(
                f"{length:,}-step chain, {shape} recursive, bound at its {end}",
                long[0],
                "a quarter of the chain",
                short[0],
                f"at most 8× the time and memory (memory {long[1] / short[1]:.1f}×)",
                long[0] <= 8 * short[0] and long[1] <= 8 * short[1],
                long[2],
            )


def run(quick: bool) -> Iterator[Measurement]:
    yield from whole_predicates(quick)
    yield from bound_chains(quick)


if __name__ == "__main__":
    harness.main(run)
