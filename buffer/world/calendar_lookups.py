"""The look-ups of rules/log.dl that read times as people write them, in the world's calendar."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..common.chronology import Chronology, arithmetic
from ..common.chronology.axis import DATES, DAY, DAYS, TELLING
from ..common.chronology.contents import chapter_at
from ..common.chronology.durations import seconds_in
from ..common.chronology.phrases import read_phrase
from ..common.chronology.steps import just_before
from ..common.times import is_real
from ..common.values import NUMBER_TYPES, Value, plain_float
from ..errors import BadArgument

_MOST_DAYS = 10**9


class CalendarLookups:
    chronology: Chronology

    def time_meant(self, given: Value) -> Collection[Value]:
        time = arithmetic.time(self.chronology, given)
        return () if time is None else (time,)

    def place_meant(self, given: Value) -> Collection[Value]:
        try:
            return (self.chronology.chapters.label(given).place if type(given) is str else given,)
        except BadArgument:
            return ()

    def enclosing_chapter(self, place: Value) -> Collection[Value]:
        return (chapter_at(self.chronology.chapters, place),)

    def time_shown(self, time: Value) -> Collection[str]:
        return (self.chronology.show(time),)

    def chapter_shown(self, place: Value) -> Collection[str]:
        return (self.chronology.chapters.in_words(place),)

    def counts_dates(self) -> bool:
        return self.chronology.kind == DATES

    def follows_telling(self) -> bool:
        return self.chronology.kind == TELLING

    def moment_span(self, time: Value, grain: Value) -> Collection[tuple[Value, Value]]:
        axis = self.chronology
        period = axis.around(time, grain if type(grain) is str else "")
        if axis.kind == TELLING and is_real(time):  # a chapter lasts through its numbered scenes
            last = axis.chapters.limit(period.start)
            return ((period.start, last + axis.tick() / 2 if last > period.start else last),)
        return ((period.start, period.end),)

    def date_span(self, given: Value) -> Collection[tuple[Value, Value]]:
        is_year = type(given) is int and 100 <= given < 10_000
        text = str(given) if is_year else given
        found = (
            arithmetic.period(replace(self.chronology, kind=DATES), text)
            if type(text) is str
            else None
        )
        return ((found.start, found.end),) if found and found.kind == DATES else ()

    def day_span(self, given: Value) -> Collection[tuple[Value, Value]]:
        is_asked = type(given) is str and self.chronology.kind == DAYS
        found = arithmetic.period(self.chronology, given) if is_asked else None
        return ((found.start, found.end),) if found and found.kind == DAYS else ()

    def years_apart(self, first: Value, second: Value) -> Collection[int]:
        dates = map(self.chronology.calendar.date_of, (first, second))
        return (arithmetic.whole_years(*dates),)

    def phrase_part(self, given: Value) -> Collection[tuple[str, Value]]:
        phrase = read_phrase(given, self.chronology.calendar) if type(given) is str else None
        parts = phrase._asdict() | {"read": "whole"} if phrase else {}
        return [(name, part) for name, part in parts.items() if part is not None]

    def calendar_weekday(self) -> Collection[tuple[int, str]]:
        return list(enumerate(self.chronology.calendar.weekdays))

    def calendar_month(self) -> Collection[tuple[int, str, int, int]]:
        calendar = self.chronology.calendar
        return [
            (number, name, days, int(name == calendar.leap.month))
            for number, (name, days) in enumerate(calendar.months, 1)
        ]

    def day_number(self, year: Value, month: Value, day: Value) -> Collection[int]:
        if not type(year) is type(month) is type(day) is int:
            return ()
        try:
            return (self.chronology.calendar.day_of(year, month, day),)
        except BadArgument:
            return ()

    def day_parts(self, day: Value) -> Collection[tuple[int, int, int, str]]:
        calendar = self.chronology.calendar
        return ((*calendar.date_of(day), calendar.weekday_of(day) or ""),)

    def date_day(self, time: Value) -> Collection[int]:
        return (self.chronology.wall_clock(time)[0],)

    def day_bounds(self, day: Value) -> Collection[tuple[Value, Value]]:
        if type(day) is not int or abs(day) > _MOST_DAYS:
            return ()
        return ((self.chronology.midnight(day), just_before(self.chronology.midnight(day + 1))),)

    def day_at(self, time: Value) -> Collection[tuple[int, int]]:
        axis = self.chronology
        if axis.kind == DAYS:
            return (divmod(round(time * DAY) // 3600, 24),)
        day, seconds = axis.wall_clock(time)
        return ((day, int(seconds) // 3600),)

    def time_taken(self, given: Value) -> Collection[Value]:
        if type(given) in NUMBER_TYPES:
            return (given,)
        seconds, kind = seconds_in(given) if type(given) is str else None, self.chronology.kind
        if seconds is None:
            return ()
        return (plain_float(seconds / DAY),) if kind == DAYS else (seconds,)

    def measures_time(self) -> bool:
        return self.chronology.kind in (DATES, DAYS)
