"""Every benchmark, in one table: `make bench`, or `make bench ARGS=--quick`."""

from __future__ import annotations

from collections.abc import Iterator

from . import analytics, checking, games, histories, programs, starting, timelines, worlds
from .harness import Measurement, main


def run(quick: bool) -> Iterator[Measurement]:
    for workloads in (starting, programs, analytics, timelines, checking, histories, games, worlds):
        yield from workloads.run(quick)


if __name__ == "__main__":
    main(run)
