"""Gives each moment of a text its story time, keeping those that an earlier reading gave."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from ....common.ids import slug
from ....common.times import Time
from .story import EVENT, Reading

_ANCHORED_STEP = 1e-4
_PLACES = 6  # of decimals, for a moment that comes between two others
Earlier = Sequence[tuple[Time, str]]  # each moment's time and quotation, in order


def _times(quotes: list[str], earlier: Earlier, start: Time, step: float) -> list[Time]:
    """Time counts the moments. After an edit, the untouched ones stay where they were."""
    times: list[Time | None] = [None] * len(quotes)
    matcher = SequenceMatcher(None, [quote for _, quote in earlier], quotes, autojunk=False)
    for old, new, length in matcher.get_matching_blocks():
        times[new : new + length] = [time for time, _ in earlier[old : old + length]]
    found: list[Time] = []
    for is_new, run in groupby(times, lambda time: time is None):
        group = list(run)
        if not is_new:
            found += [time for time in group if time is not None]
            continue
        low = found[-1] if found else start
        high = next(iter(times[len(found) + len(group) :]), None) or low + step * (len(group) + 1)
        between = (low + (high - low) * (n + 1) / (len(group) + 1) for n in range(len(group)))
        found += [int(time) if time % 1 == 0 else round(time, _PLACES) for time in between]
    return found


def timed(
    readings: Sequence[Reading],
    title: str,
    start: Time,
    earlier: Earlier = (),
    anchors: Iterable[tuple[Time, Time]] = (),
) -> list[dict[str, Any]]:
    """Each reading as an item. A speech's id comes from its time, and so lasts as well.

    `anchors` are times that the world has already, with their chapters. If there are any, a
    chapter's moments come just after its first.
    """
    firsts = {told: time for time, told in sorted(anchors, reverse=True)}

    def anchor(chapter: int) -> Time:
        return firsts[max((told for told in firsts if told <= chapter), default=min(firsts))]

    by_start: dict[Time, dict[int, str]] = {}
    for reading in readings:
        if reading.moment is not None:
            base = anchor(reading.chapter) if firsts else start
            by_start.setdefault(base, {}).setdefault(reading.moment, reading.quote)
    times: dict[int, Time] = {}
    for base, quotes in by_start.items():
        own = [each for each in earlier if not firsts or base <= each[0] < base + 1]
        found = _times(list(quotes.values()), own, base, _ANCHORED_STEP if firsts else 1)
        times |= zip(quotes, found, strict=True)
    items = []
    for reading in readings:
        item = reading.item | {"status": "inferred", "told_at": reading.chapter}
        if reading.moment is not None:
            item["valid_from"] = time = times[reading.moment]
            if item["entity"] == EVENT:
                item["entity"] = EVENT + slug(f"{title[:60]} speech {time}")
        items.append(item)
    return items


def details_of(reading: Reading) -> dict[str, Any]:
    because = {"because": reading.because} if reading.because else {}
    return {"quote": reading.quote, "line": reading.line, **because}
