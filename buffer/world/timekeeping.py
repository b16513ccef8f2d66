"""What a world learns of its own times as they are written, and keeps among its settings."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..common.chronology import Chronology, Period, chronology_of
from ..common.chronology.axis import (
    COUNTING,
    DATES,
    DAYS,
    MIXED,
    NUMBERS,
    SURELY_SECONDS,
    UNDECIDED,
)
from ..common.chronology.calendars import GREGORIAN, Calendar
from ..common.chronology.chapters import Label
from ..common.chronology.steps import Run, Steps
from ..common.times import ALWAYS, LIMIT, Time, is_real, read_number
from ..errors import BadArgument
from ..log.searches import furthest_start, starts_among
from ..log.store import UNDATED_UNTIL, Log
from .items import Draft

_SURELY_A_COUNT = 100_000  # as seconds, it would be the first day of 1970
_TOO_MANY_SECONDS = 10**11  # as seconds, after the year 5000; as milliseconds, after 1973
_FINER_UNITS = ("milliseconds", 10**3), ("microseconds", 10**6), ("nanoseconds", 10**9)


def kept_settings(log: Log) -> dict[str, Any]:
    """Where the kind of time was never kept, it is told from the size of the times."""
    settings = log.settings()
    if "times" not in settings:
        size = furthest_start(log)
        kind = DATES if size >= SURELY_SECONDS else MIXED if size >= _SURELY_A_COUNT else NUMBERS
        settings["times"] = kind if size else UNDECIDED
    return settings


def _table(entries: Mapping[Time, str]) -> str:
    return json.dumps(sorted(entries.items()), ensure_ascii=False)


class Timekeeper:
    """Changes the settings, inside a write. The reasoner must then read them again."""

    def __init__(self, log: Log, *, tracking: bool) -> None:
        self.log, self.tracking = log, tracking
        self._starts: set[Time] | None = None  # of the rows that count, if not all do

    def _set(self, **settings: Any) -> None:
        stored = self.log.settings()
        for name, value in settings.items():
            if stored.get(name) != value:
                self.log.set(name, value)

    def count_in(self, kind: str) -> None:
        """Once times are dates, what has none holds from the start, and not from 1970."""
        settings = kept_settings(self.log)
        self._set(times=kind)
        if kind == DATES and settings["times"] == UNDECIDED and not self.tracking:
            self._set(**{UNDATED_UNTIL: head} if (head := self.log.head()) else {})
        if settings["cursor"] in (0, ALWAYS) and not self.tracking:
            self._set(cursor=ALWAYS if kind == DATES else 0)

    def use_calendar(self, calendar: Calendar, *, anew: bool = False) -> None:
        """With `anew`, every dated row is about to be written again."""
        now = chronology_of(kept_settings(self.log))
        if calendar == now.calendar:
            return
        same_days = (now.calendar.months, now.calendar.leap) == (calendar.months, calendar.leap)
        if not (anew or (same_days and now.calendar is not GREGORIAN)) and furthest_start(self.log):
            raise BadArgument(
                "This world already has times, which another calendar would turn into other "
                "dates. Import all its files again with --sync, or start a new world."
            )
        self._set(calendar=json.dumps(calendar.described(), ensure_ascii=False))
        self.count_in(DATES)

    def learn(self, drafts: Sequence[Draft], at: Period | None, now: Time) -> list[tuple[int, str]]:
        """Keep what these times say of the world's. Gives a warning for the first that clashes."""
        stored = self.log.settings()
        axis = chronology_of(stored if "times" in stored else kept_settings(self.log))
        spelt = [(d.number, each) for d in drafts if d.spelt for each in d.spelt]
        periods = [(number, each) for number, each in spelt if isinstance(each, Period)]
        periods += [(drafts[0].number, at)] if at and drafts else []
        kinds = {each.kind: (number, each.start) for number, each in reversed(periods)}
        kinds.pop(NUMBERS, None)
        if axis.kind != NUMBERS and (count := _first_count(drafts, at, axis)):
            kinds[NUMBERS] = count
        kind = axis.kind
        if DATES in kinds or (self.tracking and now >= SURELY_SECONDS):
            kind = kind or DATES
        kind = kind or min(kinds, key=lambda each: each == NUMBERS, default=UNDECIDED)
        kind = DAYS if kind == NUMBERS and DAYS in kinds else kind
        odd = [other for other in kinds if (other == DATES) != (kind == DATES) and kind != MIXED]
        warnings = [(kinds[other][0], _mixed(kinds[other][1], other)) for other in odd[:1]]
        if kind not in COUNTING and axis.calendar is GREGORIAN:
            warnings += self._check_unit(drafts, at, now, axis)
        kind = MIXED if odd and kind != DATES else kind
        if kind != stored.get("times") or (
            kind == DATES and stored["cursor"] == 0 and not self.tracking
        ):
            self.count_in(kind)
        if periods:
            self._keep_grains(axis, [each for _, each in periods])
        if not self.tracking and (runs := [each for _, each in spelt if isinstance(each, Run)]):
            self._set(steps=json.dumps(axis.steps.joined(runs, axis.tick(kind))))
        labels = {each.place: each.text for _, each in reversed(spelt) if isinstance(each, Label)}
        self.keep_labels(
            {at: text for at, text in labels.items() if at not in axis.chapters.labels}
        )
        return warnings

    def _check_unit(
        self, drafts: Sequence[Draft], at: Period | None, now: Time, axis: Chronology
    ) -> list[tuple[int, str]]:
        """A time that the world already has is not doubted again: its story may be set then."""
        cursor = at.start if at and at.kind == NUMBERS else 0
        found = _huge_numbers(drafts, cursor, now if self.tracking else 0)
        if found and axis.kind == DATES and not self.tracking:
            known = starts_among(self.log, {time for _, time in found})
            found = [(number, time) for number, time in found if time not in known]
        return [_not_seconds(found, axis)] if found else []

    def keep_only(self, places: set[Time], starts: set[Time]) -> None:
        """Forget how all other chapters and times were written, so that they are learnt again."""
        axis, self._starts = chronology_of(self.log.settings()), starts
        labels = {at: text for at, text in axis.chapters.labels.items() if at in places}
        moments = {start: axis.steps.moment_at(start) for start in starts}
        kept = starts | set(moments.values())
        grains = {t: grain for t, grain in axis.grains.items() if t in kept}
        if axis.steps.runs:
            runs = (Run(start, start, at) for start, at in moments.items() if start != at)
            self._set(steps=json.dumps(Steps().joined(runs, axis.tick())))
        if labels != axis.chapters.labels:
            self._set(chapters=_table(labels))
        if grains != axis.grains:
            self._set(grains=_table(grains))

    def keep_labels(self, labels: Mapping[Time, str]) -> None:
        if labels:
            old, texts = chronology_of(self.log.settings()).chapters.labels, set(labels.values())
            kept = {place: text for place, text in old.items() if text not in texts}
            self.replace_labels(kept | dict(labels))

    def replace_labels(self, labels: Mapping[Time, str]) -> None:
        self._set(chapters=_table(labels))

    def _keep_grains(self, axis: Chronology, periods: Iterable[Period]) -> None:
        """A time prints as the most exact of the ways in which it was written."""
        finest: dict[Time, Period] = {}
        for each in sorted(periods, key=lambda each: each.start - each.end):
            finest[each.start] = each
        vague = {t: each.grain for t, each in finest.items() if each.is_vague}
        new = vague.keys() - axis.grains.keys()
        taken = self._starts
        if taken is None:
            taken = starts_among(self.log, new) if new else set()
        grains = {t: grain for t, grain in axis.grains.items() if t not in finest or t in vague}
        grains |= {t: g for t, g in vague.items() if t not in taken and (t in new or g != "year")}
        if grains != axis.grains:
            self._set(grains=_table(grains))


def _first_count(
    drafts: Sequence[Draft], at: Period | None, axis: Chronology
) -> tuple[int, Time] | None:
    """The first time that is given as a number too small to be seconds since 1970."""
    most = _SURELY_A_COUNT if axis.kind == DATES else SURELY_SECONDS
    if at and drafts and at.kind == NUMBERS and 0 < abs(at.start) < most:
        return drafts[0].number, at.start
    for draft in drafts:
        start = draft.valid_from
        if start and is_real(start) and abs(start) < most and not _is_spelt(start, draft):
            return draft.number, start
    return None


def _huge_numbers(drafts: Sequence[Draft], *defaults: Time) -> list[tuple[int, Time]]:
    """The bare numbers that look like timestamps in a unit finer than seconds, with their items."""
    found = [
        (draft.number, time)
        for draft in drafts
        for time in (draft.valid_from, draft.valid_to)
        if time and _TOO_MANY_SECONDS <= abs(time) <= LIMIT and not _is_spelt(time, draft)
    ]
    others = [(drafts[0].number if drafts else 0, time) for time in defaults]
    others += [  # such as when a claim was made
        (draft.number, each.start)
        for draft in drafts
        for each in draft.spelt
        if isinstance(each, Period) and each.kind == NUMBERS
    ]
    return found + [each for each in others if _TOO_MANY_SECONDS <= abs(each[1]) <= LIMIT]


def _not_seconds(found: Sequence[tuple[int, Time]], axis: Chronology) -> tuple[int, str]:
    number, time = found[0]
    unit, per_second = next(u for u in _FINER_UNITS if abs(time) < _TOO_MANY_SECONDS * u[1])
    year = axis.calendar.date_of(axis.wall_clock(time)[0]).year
    meant = replace(axis, kind=DATES).show(read_number(time / per_second))
    others = len({each for _, each in found}) - 1
    text = (
        f"the time {time} counts as seconds, which is the year {year}; if it is {meant} in "
        f"{unit}, divide it by {per_second:,} or write it as a date"
    )
    return number, text + f" (and {others:,} more like it)" * bool(others)


def _is_spelt(time: Time, draft: Draft) -> bool:
    """Whether the time was written as a date or a day, and not as a bare number."""
    time = next((e.moment for e in draft.spelt if isinstance(e, Run) and e.first == time), time)
    return any(isinstance(e, Period) and e.kind != NUMBERS and e.start == time for e in draft.spelt)


def _mixed(time: Time, kind: str) -> str:
    if kind == DATES:
        return "this is a date, but the world's other times are numbers; write them all in one way"
    return f"the time {time} is a number among dates, and so counts as seconds; write it as a date"
