"""Ordinary programs of unlike shapes, beside clingo: `python -m benchmarks.shapes [NAME...]`.

Both go from rule text and lists of tuples to the number of rows in `out`. clingo gets the facts as
text, and only grounds. Afterwards, untimed, the two sets of rows must agree.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from fabulog import Program

from . import harness
from .harness import Measurement
from .shaped import SHAPES, Facts, Shape

Solved = tuple[int, Callable[[], Iterable[Iterable[int]]]]  # a count, and a way to list the rows
QUICK_SCALE = 0.25


class Run(NamedTuple):
    seconds: float
    rows: int
    digest: str


def facts_of(shape: Shape, scale: float = 1) -> Facts:
    return shape.facts(Random(1), round(shape.size * scale))


def _fabulog(shape: Shape, facts: Facts) -> Solved:
    relation = Program(shape.rules).solve(facts)["out"]
    return len(relation), lambda: relation


def _clingo(shape: Shape, facts: Facts) -> Solved:
    import clingo

    text = "".join(f"{name}({','.join(map(str, row))})." for name in facts for row in facts[name])
    control = clingo.Control(["--warn=none"])
    control.add("base", [], text + shape.clingo_rules)
    control.ground([("base", [])])

    def rows() -> Iterator[Iterable[int]]:
        atoms = control.symbolic_atoms
        (arity,) = (arity for name, arity, _ in atoms.signatures if name == "out")
        for atom in atoms.by_signature("out", arity):
            yield map(int, str(atom.symbol)[4:-1].split(","))

    return len(control.symbolic_atoms), rows


class Timer(NamedTuple):
    """`kept` is a folder for clingo's runs, which are then made only once."""

    repeats: int
    clock: Callable[[], float] = time.perf_counter
    kept: Path | None = None

    def run(self, solve: Callable[[Shape, Facts], Solved], shape: Shape, facts: Facts) -> Run:
        times = []
        for _ in range(self.repeats):
            solved = None  # frees the last run's answer, outside the timing
            start = self.clock()
            solved = solve(shape, facts)
            times.append(self.clock() - start)
        assert solved is not None
        rows = sorted(map(tuple, solved[1]()))
        return Run(statistics.median(times), len(rows), _digest(rows))

    def peer(self, shape: Shape, facts: Facts) -> Run:
        if self.kept is None:
            return self.run(_clingo, shape, facts)
        file = self.kept / f"{_digest([shape.clingo_rules, facts, self.clock.__name__])}.json"
        if not file.exists():
            self.kept.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(self.run(_clingo, shape, facts)))
        return Run(*json.loads(file.read_text()))


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def measure(
    names: Iterable[str], scale: float, timer: Timer, among: dict[str, Shape] = SHAPES
) -> Iterator[Measurement]:
    _fabulog(SHAPES["kinship"], facts_of(SHAPES["kinship"], 0.25))  # for its imports
    rows = []
    for name in names:
        shape = among[name]
        facts = facts_of(shape, scale)
        ours, theirs = timer.run(_fabulog, shape, facts), timer.peer(shape, facts)
        harness.agree(name, ours[1:], theirs[1:])
        title = f"`{name}`: {shape.title}, {ours.rows:,} rows"
        rows.append(Measurement(title, ours.seconds, "clingo", theirs.seconds))
        yield rows[-1].at_least(2)
    if len(rows) == len(among):
        yield Measurement(
            "geometric mean of the shapes",
            statistics.geometric_mean(row.ours_seconds for row in rows),
            "clingo",
            statistics.geometric_mean(row.peer_seconds for row in rows),
        ).at_least(8)


def run(quick: bool) -> Iterator[Measurement]:
    return measure(SHAPES, QUICK_SCALE if quick else 1, Timer(1 if quick else 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SHAPES))
    parser.add_argument("--quick", action="store_true", help="a quarter of the size, run once")
    parser.add_argument("--busy", action="store_true", help="the processor's time, of one run")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="reuse clingo's runs from here")
    given = parser.parse_args()
    if unknown := set(given.names) - SHAPES.keys():
        parser.error(f"there is no shape {min(unknown)}. Choose from {', '.join(SHAPES)}")
    clock = time.process_time if given.busy else time.perf_counter
    timer = Timer(1 if given.quick or given.busy else 3, clock, given.keep)
    rows = measure(given.names or SHAPES, QUICK_SCALE if given.quick else 1, timer)
    raise SystemExit(0 if harness.print_table(rows) else 1)


if __name__ == "__main__":
    main()
