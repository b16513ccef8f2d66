"""Gives each moment of a text its story time, keeping those that an earlier reading gave."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from ....common.chronology import Chronology
from ....common.chronology.chapters import Chapters
from ....common.chronology.contents import chapter_at
from ....common.chronology.steps import SUBSTEP
from ....common.ids import slug
from ....common.times import Time, is_real
from .story import EVENT, SPEECH, Reading

_PLACES, _STEP_PLACES = 6, 2  # of decimals, for a moment that comes between two others
_EVENT = re.compile(rf"{EVENT}\d+")
When = dict[str, Any]  # the fields that give a fact its time
Earlier = Sequence[tuple[Time, str]]  # each moment's time and quotation, in order


def _times(quotes: list[str], earlier: Earlier, start: Time, places: int) -> list[Time]:
    """Time counts the moments. After an edit, the untouched ones stay where they were, unless more
    was put in before them than there is room for."""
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
        after = len(found) + len(group)
        high = times[after] if after < len(times) else None
        if high is None or (high - low) / (len(group) + 1) < 2 * 10**-places:
            return found + [math.floor(low) + n + 1 for n in range(len(times) - len(found))]
        between = (low + (high - low) * (n + 1) / (len(group) + 1) for n in range(len(group)))
        found += [int(time) if time % 1 == 0 else round(time, places) for time in between]
    return found


def _counts(
    readings: Sequence[Reading], earlier: Earlier, start: Time, places: int = _PLACES
) -> dict[int, Time]:
    """Return the number of each moment that the readings have."""
    quotes: dict[int, str] = {}
    for reading in readings:
        if reading.moment is not None:
            quotes.setdefault(reading.moment, reading.quote)
    return dict(zip(quotes, _times(list(quotes.values()), earlier, start, places), strict=True))


def _items(
    readings: Sequence[Reading], title: str, labels: Mapping[int, object], when: Mapping[int, When]
) -> list[dict[str, Any]]:
    """An event's id comes from the number of its moment, and so lasts as long as that does."""
    ids: dict[str, str] = {}
    speeches = {read.moment for read in readings if read.item["entity"] == SPEECH}
    for read in readings:
        entity, is_kind = read.item["entity"], read.item["attribute"] == "kind"
        if read.moment is not None and _EVENT.fullmatch(entity) and (is_kind or entity not in ids):
            untold = "speech" if read.moment in speeches else "event"
            kind = read.item["value"] if is_kind else untold
            ids[entity] = EVENT + slug(f"{title[:60]} {kind} {labels[read.moment]}")
    moments, items = sorted(when), []
    for read in readings:
        item: dict[str, Any] = read.item | {"status": "inferred", "told_at": read.chapter}
        if item["entity"] == SPEECH and read.moment is not None:
            item["entity"] = EVENT + slug(f"{title[:60]} speech {labels[read.moment]}")
        for field in ("entity", "value"):
            if isinstance(item[field], str) and item[field] in ids:
                item[field] = ids[item[field]]
        if "valid_to" in item:
            later = bisect_left(moments, max(item.pop("valid_to"), (read.moment or 0) + 1))
            if later < len(moments) and "step" not in when[moments[later]]:
                item["valid_to"] = when[moments[later]]["valid_from"]
        items.append(item if read.moment is None else item | when[read.moment])
    return items


def timed(
    readings: Sequence[Reading], title: str, start: Time, earlier: Earlier = ()
) -> list[dict[str, Any]]:
    """Return each reading as an item, in a world whose time counts the text's moments."""
    counts = _counts(readings, earlier, start)
    return _items(readings, title, counts, {n: {"valid_from": t} for n, t in counts.items()})


def anchored(
    readings: Sequence[Reading],
    title: str,
    earlier: Earlier,
    anchors: Sequence[tuple[Time, Time]],
    axis: Chronology,
) -> list[dict[str, Any]]:
    """Return each reading as an item, at a step that follows the first scene of its chapter.

    `anchors` are the times that the world has already, with their places in the telling.
    """
    told = {reading.chapter for reading in readings}
    scenes = {chapter: _anchor(chapter.place, anchors, axis.chapters) for chapter in told}
    chapters = {reading.moment: _spelt(reading.chapter.place) for reading in readings}
    labels: dict[int, str] = {}
    when: dict[int, When] = {}
    unit = SUBSTEP * axis.tick()
    for scene in set(scenes.values()):
        moment = axis.around(scene)
        moment = moment if moment.grain else moment._replace(start=axis.steps.moment_at(scene))
        own = [(round((time - scene) / unit, 2), quote) for time, quote in earlier]
        own = [(count, quote) for count, quote in own if 0 < count < 1 / SUBSTEP]
        together = [each for each in readings if scenes[each.chapter] == scene]
        for number, count in _counts(together, own, 0, _STEP_PLACES).items():
            step = round(axis.step_at(moment, scene) + round(count, 2) * SUBSTEP, 6)
            labels[number] = f"{chapters[number]} {round(count, 2):g}"
            when[number] = {"valid_from": moment, "step": step}
    return _items(readings, title, labels, when)


def _spelt(place: Time) -> str:
    """An id keeps no sign or point, and so the prologue, at -1, would share chapter 1's."""
    return str(place).replace("-", "minus ").replace(".", "p")


def _anchor(chapter: Time, anchors: Sequence[tuple[Time, Time]], chapters: Chapters) -> Time:
    """A chapter with no scenes of its own follows the last scene that is told before it."""
    own = [time for time, told in anchors if chapter in (told, chapter_at(chapters, told))]
    before = [(told, time) for time, told in anchors if is_real(told) and told < chapter]
    return min(own) if own else max(before)[1] if before else min(anchors)[0]


def details_of(reading: Reading) -> dict[str, Any]:
    because = {"because": reading.because} if reading.because else {}
    guess = {"guessed": True} if reading.is_guess else {}
    if reading.corrected:
        because = {"because": f"{reading.corrected} says so", "corrected": reading.corrected}
    return {"quote": reading.quote, "line": reading.line, **because, **guess}
