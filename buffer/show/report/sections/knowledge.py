"""Who knows what, who has it wrong, and who has not heard."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from ....verbs.reads.knowledge import frame_diff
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
    labels = set(study.rule("label"))
    held: Counter[tuple[str, str]] = Counter()
    mistaken: Counter[tuple[str, str]] = Counter()
    for _, mind in minds:
        keys = {(e, a) for e, a, _ in study.rows("state(E, A, V)", frame=mind)}
        held.update((study.representative(e), a) for e, a in keys if a not in labels)
        gaps = frame_diff(study.world, mind, study.frame, **study.when)
        mistaken.update((gap.entity, gap.attribute) for gap in gaps if gap.gap == "divergent")
    return sorted(held, key=lambda key: (-mistaken[key], -held[key], key))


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
        found = frame_diff(world, a, b, entity, **study.when)
        return {repr(gap.value): gap for gap in found if (gap.entity, gap.attribute) == key}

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
