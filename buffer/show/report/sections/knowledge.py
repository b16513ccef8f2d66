"""Who knows what, who has it wrong, and who has not heard."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any, NamedTuple

from ....verbs.reads.state import state
from ....verbs.reads.timeline import history
from ....verbs.reads.truth import who_knows
from ..study import Study

TITLE = "Who knows what"
NEEDS = "Give characters beliefs: facts whose `frame` is theirs, such as `knows:person:ada`."
MOST_OBSERVERS, MOST_ROWS = 14, 40


class Cell(NamedTuple):
    kind: str  # knows, wrong, believes or lacks
    detail: str = ""


def _topics(study: Study, minds: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The keys that anyone has a view on: the most mistaken first, then the most widely held."""
    written = defaultdict(list)
    mistaken: Counter[tuple[str, str]] = Counter()
    for _, mind in minds:
        view = study.view(frame=mind)
        for own_id, attribute, entity in study.rule("mind_key", mind):
            written[entity, attribute].append((view, own_id, attribute))
        mistaken.update(study.rule("mistaken_about", mind))

    def holders(key: tuple[str, str]) -> Iterator[bool]:
        return (bool(view.call("holding", *own_key)) for view, *own_key in written[key])

    # No more minds hold a key than have rows on it, so only keys that may be shown are counted.
    waiting = sorted(
        (-mistaken[key], -len(written[key]), key, False) for key in written if any(holders(key))
    )
    ranked: list[tuple[str, str]] = []
    while waiting and len(ranked) < MOST_ROWS:
        wrong, _, key, is_counted = heappop(waiting)
        if is_counted:
            ranked.append(key)
        else:
            heappush(waiting, (wrong, -sum(holders(key)), key, True))
    return ranked + [key for _, _, key, _ in waiting]


def _since(study: Study, entity: str, attribute: str, value: Any, mind: str) -> str:
    start = None
    for interval in reversed(history(study.world, entity, attribute, frame=mind, **study.when)):
        if value not in interval.values or start not in (None, interval.valid_to):
            break
        start = interval.valid_from
    return "" if start is None else f"since {study.time(start)}"


def _rows(study: Study, minds: list[tuple[str, str]], entity: str, attribute: str) -> list[Any]:
    """A row for each value that is held, and for each belief on which this frame is silent."""
    world, key = study.world, (entity, attribute)

    def gaps(a: str, b: str) -> dict[str, Any]:
        return {repr(gap.value): gap for gap in study.gaps(a, b, *key)}

    missed = [gaps(study.frame, mind) for _, mind in minds]
    values = {repr(v): (v, True) for v in state(world, *key, **study.perspective).values}
    for _, mind in minds:
        for text, gap in gaps(mind, study.frame).items():
            if gap.gap == "absent":
                values.setdefault(text, (gap.value, False))
    rows = []
    for text, (value, true) in values.items():
        knowers = who_knows(world, *key, value, **study.perspective)
        cells = []
        for (who, mind), theirs in zip(minds, missed, strict=True):
            if text in theirs and theirs[text].gap == "divergent":
                cells.append(Cell("wrong", study.say(theirs[text].b_value)))
            elif who in knowers:
                cells.append(
                    Cell("knows" if true else "believes", _since(study, *key, value, mind))
                )
            else:
                cells.append(Cell("lacks"))
        rows.append({"claim": study.claim(*key, value), "true": true, "cells": cells})
    return rows


def build(study: Study) -> dict[str, Any] | None:
    minds = study.first(study.observers, MOST_OBSERVERS, "observers: those who hold the most")
    what = "topics: the most mistaken, then the most widely held"
    topics = study.first(_topics(study, minds), MOST_ROWS, what)
    rows = [row for topic in topics for row in _rows(study, minds, *topic)]
    if not rows:
        return None
    return {
        "headline": (len(study.observers), "observer"),
        "observers": [who for who, _ in minds],
        "rows": study.first(rows, 2 * MOST_ROWS, "values of those topics"),
    }
