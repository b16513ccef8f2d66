"""Every benchmark, in one table: `make bench`, or `make bench ARGS=--quick`."""

from __future__ import annotations

from collections.abc import Iterator

from . import (
    analytics,
    checking,
    closures,
    corpora,
    games,
    histories,
    minds,
    programs,
    recall,
    serving,
    shapes,
    spellings,
    starting,
    timelines,
    untuned,
    village,
    worlds,
)
from .harness import Measurement, main


def run(quick: bool) -> Iterator[Measurement]:
    parts = starting, programs, analytics, timelines, checking, histories, games, minds, worlds
    others = village, closures, spellings, shapes, untuned, recall, corpora, serving
    for workloads in (*parts, *others):
        yield from workloads.run(quick)


if __name__ == "__main__":
    main(run)
