"""How long it takes to get a first answer."""

from __future__ import annotations

import compileall
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import fabulog
from fabulog import Fact, World
from fabulog.log.schema import TABLES

from . import towns
from .harness import Measurement, agree, main, median_seconds, timed


def in_turn(ours: Callable[[], object], theirs: Callable[[], object], count: int) -> list[float]:
    """The two medians, after one call of each to warm the caches."""
    times = [(timed(ours)[1], timed(theirs)[1]) for _ in range(count + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def python(*arguments: str) -> str:
    return subprocess.check_output([sys.executable, *arguments], text=True)


def showing_help(count: int) -> Measurement:
    ours, theirs = in_turn(
        lambda: python("-m", "fabulog", "--help"), lambda: python("-c", "import typer"), count
    )
    return Measurement("`fabulog --help`", ours, "importing typer", theirs).at_most(2)


def whole_process(count: int) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "town.world"))
        with World(path) as world:
            world.ingest_structured(towns.town_facts(0))
            expected = str(world.ask("where is thing 7 of town 0"))
        command = "-m", "fabulog", "ask", path, "where is thing 7 of town 0"
        agree("fabulog ask", python(*command).split(), expected.split())
        ours, theirs = in_turn(
            lambda: python(*command), lambda: python("-c", "import lark, pydantic.main"), count
        )
    peer = "importing lark and pydantic"
    return Measurement("`fabulog ask` as a process, 20,000 facts", ours, peer, theirs).at_most(4)


def small_world(count: int) -> Measurement:
    facts = [
        {"entity": f"obj:box{n}", "attribute": "in", "value": f"obj:box{n + 1}"} for n in range(10)
    ]

    def ours() -> None:
        with World() as world:
            world.ingest_structured(facts)
            agree("a small world", world.state("obj:box3", "in").value, "obj:box4")

    def theirs() -> None:
        connection = sqlite3.connect(":memory:")
        for statement in TABLES:
            connection.execute(statement)
        connection.close()

    seconds, peer_seconds = in_turn(ours, theirs, count)
    workload = "`World()`, ten facts and one read"
    return Measurement(workload, seconds, "the same tables in SQLite", peer_seconds).at_most(20)


def building_results() -> Measurement:
    """Why `Result.of_fields` sets pydantic's slots itself: a read may make thousands of results."""
    with World() as world:
        world.ingest_structured({"entity": "obj:key", "attribute": "color", "value": "red"})
        fields = dict(world.state("obj:key", "color").fact)
    ours = median_seconds(lambda: [Fact.of_fields(dict(fields)) for _ in range(1000)])
    theirs = median_seconds(lambda: [Fact.model_construct(**fields) for _ in range(1000)])
    return Measurement(
        "making 1,000 `Fact`s", ours, "pydantic's `model_construct`", theirs
    ).at_least(2)


def run(quick: bool) -> Iterator[Measurement]:
    # pip compiles what it installs, the peers included, but not a checkout.
    compileall.compile_dir(Path(fabulog.__file__).parent, quiet=1)
    yield building_results()
    yield showing_help(3 if quick else 11)
    yield whole_process(3 if quick else 11)
    yield small_world(50 if quick else 500)


if __name__ == "__main__":
    main(run)
