"""The readings in words, for a terminal, a notebook and the report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ...text import clipped, counted, printable

if TYPE_CHECKING:
    from .models import Diversity, Grounding, Readings, Spread, Supply, ViewSupply

MOST_LISTED, MOST_VIEWS = 5, 40
Pairs = Iterator[tuple[str, str] | tuple[str, str, float | None]]


class Line(NamedTuple):
    instrument: str
    of: str
    reading: str
    share: float | None = None  # for a bar

    @property
    def alarming(self) -> bool:
        return self.of.startswith(("echo", "unwritten"))


def figure(number: float | None) -> str:
    return "n/a" if number is None else f"{number:.2f}"


def percent(share: float | None) -> str:
    return "n/a" if share is None else "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _rest(items: Sequence[object], most: int, noun: str) -> Pairs:
    if len(items) > most:
        yield "…", f"and {counted(len(items) - most, f'more {noun}')}"


def _fed(view: ViewSupply) -> str:
    if view.answers is None or view.fed_by is None:
        return "n/a"
    said = f"{percent(view.share)}: {counted(view.answers, 'answer')} from "
    said += counted(view.fed_by, "fact") + (
        f" and {view.elsewhere:,} elsewhere" if view.elsewhere else ""
    )
    return ("at least " if view.bounded else "") + said


def _supply(supply: Supply) -> Pairs:
    if not supply:
        yield "", "No rule, query, watch or seed consumes this world."
        return
    for view in supply.views[:MOST_VIEWS]:
        yield f"{view.kind} {view.name}", _fed(view), view.share
    yield from _rest(supply.views, MOST_VIEWS, "view")
    for seed in supply.seeds:
        cosines = f"p50 {figure(seed.p50)}, p90 {figure(seed.p90)}, max {figure(seed.max)}"
        passing = f"{percent(seed.pass_rate)} pass {seed.threshold:g}"
        yield f"seed {seed.text}", f"{passing}; {cosines}", seed.pass_rate
    for each in supply.unwritten:
        near = f"; rows have {each.similar}" if each.similar else ""
        yield f"unwritten {each.attribute}", f"read by {listed(each.read_by)}{near}"
    yield "", supply.note


def _spread(spread: Spread) -> str:
    return f"mean {figure(spread.mean)}, p50 {figure(spread.p50)}, p90 {figure(spread.p90)}"


def _diversity(diversity: Diversity) -> Pairs:
    yield "pairwise cosine", _spread(diversity)
    yield "shuffled baseline", _spread(diversity.baseline)
    clusters, singletons = diversity.clusters or [], diversity.singletons or []
    for cluster in clusters[:MOST_LISTED]:
        yield f"cluster of {cluster.size}", f"around {clipped(cluster.example, 70)}"
    yield from _rest(clusters, MOST_LISTED, "cluster")
    for one in singletons[:MOST_LISTED]:
        near = f" (nearest view: {clipped(one.nearest_view or '', 40)}, {figure(one.cosine)})"
        yield f"singleton {one.id}", clipped(one.text, 70) + (near if one.nearest_view else "")
    yield from _rest(singletons, MOST_LISTED, "singleton")
    yield from (("", note) for note in diversity.notes)


def _tally(counts: Mapping[str, int]) -> str:
    return listed([f"{name} {count:,}" for name, count in counts.items()]) or "none"


def _grounding(grounding: Grounding) -> Pairs:
    direct = {"(direct)": grounding.direct} if grounding.direct else {}
    yield "by status", _tally(grounding.by_status)
    yield "by source", _tally(direct | grounding.by_source)
    if grounding.claims:
        roots = counted(len(grounding.roots), "independent root")
        each = f"{figure(grounding.claims_per_root)} a root"
        yield "claims", f"{grounding.claims:,} on {roots}: {each}"
    for root in grounding.echoes[:MOST_LISTED]:
        who = f"{len(root.sources)} sources ({listed(root.sources)})"
        said = clipped(root.example, 70)
        yield "echo", f"{root.claims:,} claims by {who} rest on {root.id}: {said}"
    yield from _rest(grounding.echoes, MOST_LISTED, "shared root")


def lines(readings: Readings) -> Iterator[Line]:
    for instrument, pairs in (
        ("Supply", _supply(readings.supply)),
        ("Diversity", _diversity(readings.diversity)),
        ("Grounding", _grounding(readings.grounding)),
        ("Warnings", (("", warning) for warning in readings.warnings)),
    ):
        for of, reading, *share in pairs:
            label = clipped(" ".join(of.split()), 40)
            yield Line(instrument, label, " ".join(reading.split()), *share)


def describe(readings: Readings, *, warnings: bool = True) -> str:
    left_out = f", leaving out {counted(readings.duplicates, 'duplicate')}"
    said = [
        f"Readings of {counted(readings.facts, 'fact')}{left_out if readings.duplicates else ''}"
    ]
    for instrument, group in groupby(lines(readings), lambda line: line.instrument):
        if warnings or instrument != "Warnings":
            rows = list(group)
            width = max(len(row.of) for row in rows) + 2
            said.append(instrument)
            said += [f"  {row.of.ljust(width) if row.of else ''}{row.reading}" for row in rows]
    return printable("\n".join(said))
