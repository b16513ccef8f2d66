"""Who knows what, who has it wrong, and who has not heard."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any, NamedTuple

from ....verbs.reads.state import state
from ....verbs.reads.timeline import history
from ....verbs.reads.truth import who_knows
from ..moments import Teller, ranked
from ..script import speeches
from ..study import Study

TITLE = "Who knows what"
NEEDS = "Give characters beliefs: facts whose `frame` is theirs, such as `knows:person:ada`."
MOST_OBSERVERS, MOST_ROWS, MOST_TRIED, LONGEST_QUOTATION = 14, 40, 120, 90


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
    counted: list[tuple[str, str]] = []
    while waiting and len(counted) < MOST_ROWS:
        wrong, _, key, is_counted = heappop(waiting)
        if is_counted:
            counted.append(key)
        else:
            heappush(waiting, (wrong, -sum(holders(key)), key, True))
    return counted + [key for _, _, key, _ in waiting]


def _weightiest(study: Study, minds: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """What is mistaken, then deaths, what irony turns on, other views, and lines in confidence."""
    topics = _topics(study, minds)
    wrong = {key for _, mind in minds for key in study.rule("mistaken_about", mind)}
    first = [key for key in topics if key in wrong or key[1] == "alive"]
    ironic = [
        max(facts, key=lambda fact: study.view().one("event_weight", fact[0]))[:2]
        for *_, kind, _, _, facts in ranked(study)[:MOST_ROWS]
        if kind != "listener"
    ]
    confided = sorted(study.rule("confided"), key=lambda row: (-row[2], row[0]))
    lines = [(line, "text") for line, *_ in confided]
    return list(dict.fromkeys((e, key) for e, key in (*first, *ironic, *topics, *lines)))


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
    topics, teller = _weightiest(study, minds), Teller(study, speeches(study))
    differing, agreed, tried = list[Any](), list[Any](), 0
    while tried < min(len(topics), MOST_TRIED) and len(differing) < MOST_ROWS:
        entity, key = topics[tried]
        tried += 1
        for row in _rows(study, minds, entity, key):
            if key == "text" and study.rule("utterance", entity):
                who, where, text, _ = teller.quote(entity, LONGEST_QUOTATION)
                row["claim"] = who, f"({where})", f"“{text}”"
            elif key == "alive" and row["claim"][2] == "false":
                row["claim"] = row["claim"][0], "is", "dead"
            kinds = {cell.kind for cell in row["cells"]}
            if kinds == {"knows"}:
                agreed.append(row)
            elif kinds != {"lacks"}:
                differing.append(row)
    study.first(topics, tried, "topics: the mistaken first, then those that irony turns on")
    if differing and agreed:
        study.notes.append(f"Left out: {len(agreed):,} that everyone here knows.")
    rows = differing or agreed
    if not rows:
        return None
    return {
        "headline": (len(study.observers), "observer"),
        "is_staged": bool(teller.script),
        "observers": [who for who, _ in minds],
        "rows": study.first(rows, 2 * MOST_ROWS, "values of those topics"),
    }
