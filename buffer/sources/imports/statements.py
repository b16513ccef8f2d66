"""Compares what a file says with the rows that it, or another file, brought before."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...common.times import ALWAYS, Time
from ...log import record
from ...log.record import Record
from ...world.items import DETAIL_FIELDS, Draft

UNDATED, CORRECTION = "undated", "correction"
SHEET = "sheet"  # a cell whose place in the telling comes from the scenes, and not from its file


def _given_details(details: dict[str, Any]) -> tuple[Any, ...]:
    """Return the details that are part of what a row says."""
    if "line" in details:  # read from a manuscript, whose wording may change round the same fact
        mode = None if details.get("mode") in ("narrated", "said") else details.get("mode")
        return mode, *map(details.get, ("guessed", "remark", "corrected"))
    return tuple(map(details.get, (*DETAIL_FIELDS, "grain")))


@dataclass(slots=True, eq=False)
class Statement:
    """One thing said: a row of the log, or a draft that is to become one.

    `key` is its entity, attribute and frame, and `rest` all else but its start. It is `undated` if
    the cursor gave it that.
    """

    key: tuple[str, str, str]
    rest: tuple[Any, ...]
    start: Time
    undated: bool
    seq: int = 0
    draft: Draft | None = None
    given_with: Statement | None = None  # for an alias or a rider, the fact that it was given with

    @classmethod
    def of_row(cls, row: Record) -> Statement:
        seq, _, entity, name, value, kind, frame, start, *more = row[: record.RECORDED_AT]
        details = record.details(row)
        more[1] = ALWAYS if SHEET in details else more[1]
        rest = (kind, CORRECTION in details, value, _given_details(details), *more)
        return cls((entity, name, frame), rest, start, UNDATED in details, seq)

    @classmethod
    def of_draft(cls, d: Draft, cursor: Time, *, timeless: bool) -> Statement:
        told = ALWAYS if SHEET in (d.details or ()) else d.told_at
        more = (d.valid_to, told, d.status, d.source, d.confidence, d.caused_by)
        lasting = timeless and d.timeless is None
        undated = d.valid_from is None and (d.correction or not lasting)
        start = d.valid_from if d.valid_from is not None else cursor if undated else ALWAYS
        rest = (d.value_type, d.correction, d.value, _given_details(d.details or {}), *more)
        return cls((d.entity, d.attribute, d.frame), rest, start, undated, draft=d)

    @property
    def is_delta(self) -> bool:
        return bool(self.rest[0] == "delta")

    @property
    def is_correction(self) -> bool:
        return bool(self.rest[1])


def distinct(statements: list[Statement]) -> list[Statement]:
    """Saying a thing twice adds nothing, except on a key where deltas add up."""
    counted = {each.key for each in statements if each.is_delta}
    first: dict[Any, Statement] = {}
    for each in statements:
        said = each if each.key in counted else (each.key, each.rest, each.start)
        first.setdefault(said, each)
    return list(first.values())


def paired(
    said: list[Statement], held: Iterable[Statement], *, any_time: bool
) -> dict[Statement, Statement]:
    """What each statement repeats, one to one. With `any_time`, the cursor may have moved since."""
    pairs: dict[Statement, Statement] = {}
    left = list(held)

    def pair(statements: Iterator[Statement], among: Iterator[Statement], *, timed: bool) -> None:
        waiting = defaultdict(list)
        for old in among:
            waiting[old.key, old.rest, timed and old.start].append(old)
        for each in statements:
            if same := waiting.get((each.key, each.rest, timed and each.start)):
                pairs[each] = same.pop()

    pair(reversed(said), iter(left), timed=True)
    taken = set(pairs.values())
    loose = (c for c in said if c.undated and c not in pairs and (any_time or c.is_correction))
    pair(loose, (old for old in left if old.undated and old not in taken), timed=False)
    return pairs


def draft_of(row: Record) -> Draft:
    """Return a draft that says a row again. An undated correction is aimed afresh."""
    r, details = record.Row(*row[: record.DETAILS + 1]), record.details(row)
    start = None if CORRECTION in details and UNDATED in details else r.valid_from
    return Draft(
        0, r.entity, r.attribute, r.value, r.value_type, r.frame, start, r.valid_to,
        told_at=r.told_at, status=r.status, source=r.source, confidence=r.confidence,
        caused_by=r.caused_by, correction=CORRECTION in details, exact=r.exact, details=details,
    )  # fmt: skip
