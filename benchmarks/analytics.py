"""Ordered joins, computed keys and aggregates in a `Program`, beside DuckDB.

Both start from Python tuples and end with sorted Python rows. They alternate in one process.
"""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

import numpy

from fabulog import Program

from .harness import Measurement, agree, main, timed

Rows = list[tuple[int, int, int]]


def readings(size: int) -> Rows:
    """A key, a time that no other row has, and a value."""
    random = Random(4)
    times = random.sample(range(3 * size), size)
    return [(random.randrange(20), time, random.randrange(1000)) for time in times]


def roads(size: int) -> Rows:
    random, places = Random(5), size // 5
    return [(n % places, random.randrange(places), random.randint(1, 99)) for n in range(size)]


class Workload(NamedTuple):
    name: str
    rules: str
    goal: str
    sql: str  # over `r(k, t, v)`
    rows: Callable[[int], Rows] = readings


WORKLOADS = (
    Workload(
        "top five of each key",
        "p(K, T) :- r(K, T, _), count { r(K, U, _), U > T } < 5.",
        "p(K, T)",
        "SELECT k, t FROM r QUALIFY rank() OVER (PARTITION BY k ORDER BY t DESC) <= 5",
    ),
    Workload(
        "previous value",
        "p(K, T, W) :- r(K, T, _), W = last(V, U) { r(K, U, V), U < T }.",
        "p(K, T, W)",
        "SELECT k, t, lag(v) OVER (PARTITION BY k ORDER BY t) AS w FROM r QUALIFY w IS NOT NULL",
    ),
    Workload(
        "band join",
        "p(T, U) :- r(_, T, _), r(_, U, _), T < U, U - T <= 5.",
        "p(T, U)",
        "SELECT a.t, b.t FROM r a JOIN r b ON a.t < b.t AND b.t <= a.t + 5",
    ),
    Workload(
        "computed key",
        "p(T, U) :- r(_, T, _), r(_, U, _), T // 4 = U // 4, T < U.",
        "p(T, U)",
        "SELECT a.t, b.t FROM r a JOIN r b ON a.t // 4 = b.t // 4 AND a.t < b.t",
    ),
    Workload(
        "linear equation",
        "p(T, U) :- r(_, T, _), r(_, U, _), U - T = 7.",
        "p(T, U)",
        "SELECT a.t, b.t FROM r a JOIN r b ON b.t = a.t + 7",
    ),
    Workload(
        "grouped sum",
        "p(V, S) :- r(_, _, V), S = sum(T) { r(_, T, V) }.",
        "p(V, S)",
        "SELECT v, sum(t)::BIGINT FROM r GROUP BY v",
    ),
    Workload(
        "weighted distance",
        ".decl p(place, min minutes). p(0, 0). p(Y, D + C) :- p(X, D), r(X, Y, C).",
        "p(X, D)",
        """WITH RECURSIVE p(x, d) USING KEY (x) AS (SELECT 0::BIGINT, 0::BIGINT UNION ALL
            SELECT t, min(p.d + v) FROM p JOIN r ON k = p.x LEFT JOIN recurring.p q ON q.x = t
            GROUP BY t HAVING min(p.d + v) < coalesce(min(q.d), 1e18))
        SELECT x, d FROM p""",
        roads,
    ),
)


def by_fabulog(workload: Workload, rows: Rows) -> list[Any]:
    return Program(workload.rules).solve({"r": rows}).query(workload.goal).rows


def by_duckdb(workload: Workload, rows: Rows) -> list[Any]:
    import duckdb

    with duckdb.connect() as database:
        database.register("given", dict(zip("ktv", numpy.array(rows).T.copy(), strict=True)))
        database.execute("CREATE TABLE r AS SELECT * FROM given")
        return database.execute(f"{workload.sql} ORDER BY ALL").fetchall()


def run(quick: bool) -> Iterator[Measurement]:
    size = 30_000 if quick else 100_000
    for workload in WORKLOADS:
        rows = workload.rows(size)
        runs = [[timed(by, workload, rows) for by in (by_fabulog, by_duckdb)] for _ in range(5)]
        agree(workload.name, runs[0][0][0], runs[0][1][0])
        ours, theirs = (statistics.median(s for _, s in own) for own in zip(*runs, strict=True))
        yield Measurement(f"{workload.name}, {size:,} rows", ours, "DuckDB", theirs).at_most(10)


if __name__ == "__main__":
    main(run)
