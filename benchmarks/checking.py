"""`check` and `report` beside importing the same facts, and `check` on ten times as many.

FABULOG_HAMLET names DraCor's TEI file of Hamlet, to add the report of a play.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fabulog import World
from fabulog.formats import open_world

from . import towns
from .harness import Measurement, agree, in_fresh_process, main, timed
from .worlds import build


def check(path: Path, town_count: int) -> float:
    """Each town gets one plot hole, and exactly those must be found."""
    subjects = [towns.thing(town, 0) for town in range(town_count)]
    with World(path) as world:
        world.ingest_structured(
            [
                {"entity": s, "attribute": "color", "value": "plaid", "valid_from": 0}
                for s in subjects
            ]
        )
    with World(path) as world:
        findings, seconds = timed(world.check)
    agree("check", sorted(violation.subject for violation in findings), sorted(subjects))
    return seconds


def report(path: Path) -> float:
    with World(path) as world:
        return timed(world.report, path.with_suffix(".html"))[1]


def report_of_play(path: str) -> tuple[float, float]:
    """The seconds to import it, and then to draw it."""
    World().close()  # loads the standard rules
    world, importing = timed(open_world, path)
    with world:
        return importing, timed(world.report)[1]


def run(quick: bool) -> Iterator[Measurement]:
    scale = 3 if quick else 10
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        importing = sum(build(small, 1))
        build(large, scale)
        seconds, _, megabytes = in_fresh_process(check, small, 1)
        row = Measurement("`check`, 20,000 facts", seconds, "ingesting them", importing)
        yield row._replace(peak_mb=megabytes).at_most(2)
        drawing, _, megabytes = in_fresh_process(report, small)
        row = Measurement("`report`, 20,000 facts", drawing, "ingesting them", importing)
        yield row._replace(peak_mb=megabytes).at_most(10)
        longer, _, megabytes = in_fresh_process(check, large, scale)
        row = Measurement(f"`check`, {scale * 20_000:,} facts", longer, "itself on 20,000", seconds)
        yield row._replace(peak_mb=megabytes).at_most(1.5 * scale)  # "about linear"
    if hamlet := os.environ.get("FABULOG_HAMLET"):
        (importing, drawing), _, megabytes = in_fresh_process(report_of_play, hamlet)
        row = Measurement("import and `report`, Hamlet", importing + drawing, "import", importing)
        yield row._replace(peak_mb=megabytes).at_most(5)


if __name__ == "__main__":
    main(run)
