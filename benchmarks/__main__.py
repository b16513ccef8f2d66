"""Every benchmark, in one table: `make bench`, or `make bench ARGS=--quick`."""

from __future__ import annotations

from collections.abc import Iterator

from . import checking, programs, starting, worlds
from .harness import Measurement, main


def run(quick: bool) -> Iterator[Measurement]:
    for workloads in (starting, programs, checking, worlds):
        yield from workloads.run(quick)


if __name__ == "__main__":
    main(run)
