"""`check` and `report` beside importing the same facts, and `check` on ten times as many.

FABULOG_HAMLET names DraCor's TEI file of Hamlet, to add the report of a play.
FABULOG_NOVEL names a novel as plain text, to add `check --watch` of a manuscript.
"""

from __future__ import annotations

import csv
import os
import random
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from fabulog import World
from fabulog.formats import open_world
from fabulog.formats.following import FollowedFiles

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


def scene_list(path: Path, scenes: int) -> None:
    """Four of 40 people meet each day, in one of 30 places."""
    rng = random.Random(1)
    people = [f"{a}{b} {a}{b}son" for a in "BDFHJKLM" for b in ("ana", "eri", "ilo", "osa", "uke")]
    places = [
        f"The {which} {what}"
        for which in ("Red", "Old", "North", "Low", "High", "Stone")
        for what in ("Inn", "Mill", "Quay", "Barn", "Hall")
    ]
    with path.open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Chapter", "Scene", "Date", "Location", "Characters", "Items", "Summary"])
        for n in range(scenes):
            day, cast = date(1911, 1, 1) + timedelta(n), ", ".join(rng.sample(people, 4))
            item = rng.choice(["", "", "Brass Key", "Letter", "Knife"])
            sheet.writerow(
                [n // 5 + 1, n % 5 + 1, day, rng.choice(places), cast, item, f"Day {n}."]
            )


def report_of_scenes(path: Path, rules: str) -> float:
    with World(rules=rules) as empty:
        empty.report()  # loads the standard rules
    with open_world(path, rules=rules) as world:
        return timed(world.report)[1]


def recheck(path: Path, old: str, new: str) -> tuple[float, float]:
    """The seconds to read and check a file, and to do so again after an edit half way through."""
    files, text = FollowedFiles([path]), path.read_text("utf-8")

    def findings() -> str:
        with open_world(path) as world:
            return str(world.check())

    with files.rereading():
        _, first = timed(findings)
    half = len(text) // 2
    path.write_text(text[:half] + text[half:].replace(old, new, 1), "utf-8")
    with files.rereading():
        found, again = timed(findings)
    agree("check --watch", found, findings())
    return first, again


def edited(folder: Path, quick: bool) -> Iterator[Measurement]:
    sheet, scenes = folder / "scenes.csv", 50 if quick else 300
    scene_list(sheet, scenes)
    plain, _, _ = in_fresh_process(report_of_scenes, sheet, "")
    seconds, _, megabytes = in_fresh_process(report_of_scenes, sheet, ".use witnessing.")
    row = Measurement(f"`report --witnessing`, {scenes} scenes", seconds, "the plain report", plain)
    yield row._replace(peak_mb=megabytes).at_most(3)
    edits = [(f"one row of {scenes}", sheet, "Inn", "Hall")]
    if novel := os.environ.get("FABULOG_NOVEL"):
        (book := folder / "novel.txt").write_bytes(Path(novel).read_bytes())
        added = f"\n\nShe took {random.randrange(10**6)} steps.\n\n"  # in no earlier run's cache
        edits.append(("one paragraph of a novel", book, "\n\n", added))
    for what, *edit in edits:
        (first, again), _, megabytes = in_fresh_process(recheck, *edit)
        row = Measurement(f"`check --watch`, {what}", again, "its first check", first)
        yield row._replace(peak_mb=megabytes)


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
        yield from edited(Path(folder), quick)
    if hamlet := os.environ.get("FABULOG_HAMLET"):
        (importing, drawing), _, megabytes = in_fresh_process(report_of_play, hamlet)
        row = Measurement("import and `report`, Hamlet", importing + drawing, "import", importing)
        yield row._replace(peak_mb=megabytes).at_most(5)


if __name__ == "__main__":
    main(run)
