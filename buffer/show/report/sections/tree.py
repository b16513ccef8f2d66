"""What is inside what, for every frame and moment. tree.js looks up these intervals and draws."""

from __future__ import annotations

import functools
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from ....common.ids import CANON
from ....common.stays import Stay
from ....common.times import LIMIT, NEVER, Time, is_real
from ..study import Study

TITLE = "What is where"
NEEDS = "Put things in places or in each other, with `in`, `held_by`, `carried_by` or `worn_by`."
MOST_FRAMES, MOST_THINGS, MOST_BELIEVED = 40, 2_500, 300


def _things(study: Study, frame: str) -> list[str]:
    """Over the limit, characters and containers are kept before what they hold."""
    moves = study.movers(frame)
    holders = {thing for thing in moves if study.rule("holds_something", thing, frame=frame)}
    ranked = sorted(
        moves, key=lambda e: (e not in study.characters, e not in holders, -moves[e], e)
    )
    most = MOST_THINGS if frame in (CANON, study.frame) else MOST_BELIEVED
    return study.first(ranked, most, f"things in “{study.frame_title(frame)}”")


class _Judge:
    """Compares believed stays with canon's. Many minds make one mistake, so each is judged once."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._truths: dict[tuple[str, str], str | None] = {}
        self._is_plain = functools.cache(lambda id: bool(id and study.rule("never_merged", id)))
        self._timeline = functools.cache(self._true_stays)

    def _true_stays(self, thing: str) -> tuple[list[Time], dict[Time, Stay]]:
        stays = self.study.stays(thing, CANON)
        turns = {time for stay in stays for time in (stay.start, stay.end)}
        return sorted(turns), {stay.start: stay for stay in stays}

    def parts(self, frame: str, thing: str, stay: Stay) -> Iterator[tuple[Stay, str | None]]:
        """Split a believed stay wherever the truth changes, and add the truth where it differs."""
        if frame == CANON:
            yield stay, None
            return
        turns, true_from = self._timeline(thing)
        first = bisect_right(turns, stay.start)
        true = true_from.get(turns[first - 1]) if first else None
        for start, end in pairwise(
            [stay.start, *turns[first : bisect_left(turns, stay.end)], stay.end]
        ):
            part = stay._replace(start=start, end=end)
            yield part, self._truth(frame, thing, part, true)
            true = true_from.get(end)

    def _truth(self, frame: str, thing: str, stay: Stay, true: Stay | None) -> str | None:
        key = stay.container, true.container if true and not (true.rivals or stay.rivals) else ""
        is_shared = all(map(self._is_plain, (thing, *key)))
        if is_shared and key in self._truths:
            return self._truths[key]
        gaps = self.study.gaps(frame, CANON, thing, "in", as_of=max(stay.start, -LIMIT))
        truth: str | None = gaps[0].b_value if gaps else None
        if is_shared:
            self._truths[key] = truth
        return truth


def _fullest(intervals: list[list[Any]], moments: int) -> int:
    """The last moment at which the most is in place: a play ends on an empty stage."""
    change = Counter(row[1] for row in intervals)
    change.subtract(row[2] for row in intervals)
    placed = list(accumulate(change[moment] for moment in range(moments)))
    return max(range(moments), key=lambda moment: (placed[moment], moment))


def build(study: Study) -> dict[str, Any] | None:
    others = [frame for (frame,) in study.rows("frame(F)") if study.movers(frame)]
    frames = list(dict.fromkeys([study.frame, CANON, *others]))
    judge = _Judge(study)
    stays = {
        frame: [
            (thing, *judged)
            for thing in _things(study, frame)
            for stay in study.stays(thing, frame)
            for judged in judge.parts(frame, thing, stay)
        ]
        for frame in study.first(frames, MOST_FRAMES, "frames")
    }
    limits = {t for rows in stays.values() for _, stay, _ in rows for t in (stay.start, stay.end)}
    if not limits:
        return None
    times = sorted(limits - {NEVER})
    # Times and entities go to the page as positions, since JavaScript's numbers would round them.
    moment = {time: number for number, time in enumerate([*times, NEVER])}
    numbers: dict[str, int] = {}

    def number(entity: str | None) -> int | None:
        return None if entity is None else numbers.setdefault(entity, len(numbers))

    @functools.cache
    def arrivals(thing: str, frame: str) -> set[Time]:
        return {stay.start for stay in study.stays(thing, frame) if is_real(stay.start)}

    intervals = {
        frame: [
            [
                number(thing),
                moment[stay.start],
                moment[stay.end],
                number(stay.container or None),
                [number(rival) for rival in stay.rivals],
                number(truth),
                int(stay.start in arrivals(thing, frame)),
            ]
            for thing, stay, truth in rows
        ]
        for frame, rows in stays.items()
    }

    def kind(entity: str) -> str:
        return (
            "who" if entity in study.characters else "place" if study.is_place(entity) else "thing"
        )

    return {
        "frames": [(frame, study.frame_title(frame)) for frame in intervals],
        "start": _fullest(intervals[study.frame], len(times)),
        "lookup": {
            "times": list(map(study.time, times)),
            "entities": [[e, study.name(e), kind(e), study.aliases(e)] for e in numbers],
            "intervals": list(intervals.values()),
        },
    }
