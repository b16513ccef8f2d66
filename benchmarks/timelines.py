"""Rules over a whole timeline, beside hand-written SQL in DuckDB.

Both start from the same world file, in a fresh process that has done its imports on a tiny world,
and end with sorted Python rows. The SQL knows what the rules cannot assume: that no row has a
source, an end or a twin, and that no ids are merged. Set FABULOG_THRONES to the path of
`episodes.json` to add Game of Thrones.
"""

from __future__ import annotations

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from fabulog import World

from . import thrones
from .harness import Measurement, agree, in_fresh_process, main, peak_mb, timed
from .towns import FACTS_PER_TOWN, town_facts

RULES = """
person(X) :- state(X, kind, person).
met(A, B) :- moment(T), state(A, in, P) @(as_of=T), state(B, in, P) @(as_of=T), A < B,
    person(A), person(B).
ever(X, P) :- moment(T), inside(X, P) @(as_of=T).
wrong(Who, T, N) :-
    observer(Who, F), moment(T), N = count { frame_diff(F, _, in, _, divergent) @(as_of=T) }.
"""
MOST_MEGABYTES = 1024

_STAYS = """stay AS (
    SELECT frame, entity, value, since,
        lead(since, 1, 1e18) OVER (PARTITION BY frame, entity ORDER BY since) AS until
    FROM placed)"""
_PLACED = "SELECT frame, entity, value, valid_from FROM rows WHERE attribute = 'in'"
_IN_CANON = f"{_PLACED} AND frame = 'canon'"


class Workload(NamedTuple):
    goal: str
    rules: str
    tables: dict[str, str]  # each table with its columns, and how to fetch it from SQLite
    sql: str


_TABLE = "placed(frame, entity, value, since)"
WORKLOADS = {
    "met": Workload(
        "met(A, B)",
        RULES,
        {
            _TABLE: _IN_CANON,
            "person(id)": "SELECT entity FROM rows WHERE attribute = 'kind' AND value = 'person'",
        },
        f"""WITH {_STAYS}, visit AS (SELECT stay.* FROM stay JOIN person ON id = entity)
        SELECT DISTINCT a.entity, b.entity FROM visit a JOIN visit b ON a.value = b.value
            AND a.entity < b.entity AND a.since < b.until AND b.since < a.until""",
    ),
    "ever": Workload(
        "ever(X, P)",
        RULES,
        {_TABLE: _IN_CANON},
        f"""WITH RECURSIVE {_STAYS}, inside(thing, container, since, until) AS (
            SELECT entity, value, since, until FROM stay UNION ALL
            SELECT thing, value, greatest(i.since, s.since), least(i.until, s.until)
            FROM inside i JOIN stay s
            ON container = entity AND i.since < s.until AND s.since < i.until)
        SELECT DISTINCT thing, container FROM inside""",
    ),
    "wrong": Workload(
        "wrong(Who, T, N)",
        RULES,
        {
            _TABLE: _PLACED,
            "moment(t)": "SELECT DISTINCT valid_from FROM rows "
            "WHERE frame = 'canon' AND valid_from >= 0",
        },
        f"""WITH {_STAYS}, error AS (
            SELECT m.frame, greatest(m.since, c.since) AS since, least(m.until, c.until) AS until
            FROM stay m JOIN stay c ON m.entity = c.entity AND m.value <> c.value
                AND m.since < c.until AND c.since < m.until
            WHERE c.frame = 'canon' AND m.frame <> 'canon'),
        change AS (SELECT frame, t, sum(n) AS n FROM (
            SELECT frame, since AS t, 1 AS n FROM error UNION ALL SELECT frame, until, -1 FROM error
            UNION ALL SELECT frame, t, 0 FROM moment,
                (SELECT DISTINCT frame FROM placed WHERE frame <> 'canon')) GROUP BY ALL),
        total AS (SELECT frame, t, sum(n) OVER (PARTITION BY frame ORDER BY t) AS n FROM change)
        SELECT frame[7:], t::BIGINT, n::BIGINT FROM total SEMI JOIN moment USING (t)""",
    ),
    "first_met": Workload(
        "first_met(A, B, T)",
        thrones.FIRST_MET,
        {
            "stay(entity, value, since, until)": "SELECT entity, value, valid_from, "
            "more ->> 'valid_to' FROM rows WHERE attribute = 'in' AND frame = 'canon'"
        },
        """SELECT a.entity, b.entity, min(greatest(a.since, b.since))
        FROM stay a JOIN stay b ON a.value = b.value
            AND a.entity < b.entity AND a.since < b.until AND b.since < a.until GROUP BY ALL""",
    ),
}


def by_fabulog(workload: Workload, path: Path) -> list[Any]:
    with World(path, rules=workload.rules) as world:
        return world.query(workload.goal).rows


def by_duckdb(workload: Workload, path: Path) -> list[Any]:
    import duckdb

    with closing(sqlite3.connect(path)) as file, duckdb.connect() as database:
        for table, fetch in workload.tables.items():
            name, columns = table.rstrip(")").split("(")
            cells = zip(*file.execute(fetch).fetchall(), strict=True)
            arrays = (numpy.array(c, object if type(c[0]) is str else None) for c in cells)
            database.register("given", dict(zip(columns.split(", "), arrays, strict=True)))
            database.execute(f"CREATE TABLE {name} AS SELECT * FROM given")
        return database.execute(f"{workload.sql} ORDER BY ALL").fetchall()


def _measure(
    system: Callable[[Workload, Path], list[Any]], name: str, tiny: Path, path: Path
) -> tuple[float, float, tuple[int, str]]:
    system(WORKLOADS[name], tiny)
    rows, seconds = timed(system, WORKLOADS[name], path)
    return seconds, peak_mb(), (len(rows), hashlib.sha256(repr(rows).encode()).hexdigest())


def _compared(title: str, name: str, tiny: Path, path: Path, turns: int) -> Measurement:
    runs = [
        [in_fresh_process(_measure, by, name, tiny, path).result for by in (by_fabulog, by_duckdb)]
        for _ in range(turns)
    ]
    ours, theirs = (sorted(own)[turns // 2] for own in zip(*runs, strict=True))
    agree(title, ours[2], theirs[2])
    row = Measurement(f"{title}, {ours[2][0]:,} rows", ours[0], "DuckDB", theirs[0]).at_most(2.5)
    met = row.met and ours[1] < MOST_MEGABYTES
    return row._replace(target=f"{row.target}, under 1 GB", met=met, peak_mb=ours[1])


def _written(path: Path, facts: Any) -> Path:
    with World(path) as world:
        world.ingest_structured(list(facts))
    return path


def run(quick: bool) -> Iterator[Measurement]:
    turns = 1 if quick else 3
    with tempfile.TemporaryDirectory() as name:
        folder, some = Path(name), town_facts(0)
        tiny = _written(folder / "tiny", some[:9_000])
        for towns in (1,) if quick else (1, 10):
            for moments in (50, 2_000):
                facts = chain.from_iterable(town_facts(town, moments) for town in range(towns))
                path = _written(folder / f"{towns}-{moments}", facts)
                for rule in ("met", "ever", "wrong"):
                    title = f"`{rule}`, {towns * FACTS_PER_TOWN:,} facts at {moments:,} moments"
                    yield _compared(title, rule, tiny, path, turns)
        if episodes := os.environ.get("FABULOG_THRONES"):
            story = list(thrones.facts(Path(episodes)))
            tiny, path = _written(folder / "pilot", story[:3000]), _written(folder / "all", story)
            title = f"who first met whom in Game of Thrones, {len(story):,} facts"
            yield _compared(title, "first_met", tiny, path, turns)


if __name__ == "__main__":
    main(run)
