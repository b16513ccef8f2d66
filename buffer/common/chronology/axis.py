"""Reads and prints one world's story times."""

from __future__ import annotations

import contextlib
import json
import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import BadArgument
from ...text import brief
from ..times import LIMIT, Time, Typed, is_real, read_number, read_zone
from ..values import exact
from .calendars import GREGORIAN, Calendar, Date, read_calendar
from .chapters import Chapters
from .spellings import PARTS_OF_DAY, Written, taken_apart
from .steps import Run, Steps, just_before

# What a world's times count. It is undecided until one is written.
UNDECIDED, NUMBERS, DAYS, TELLING, DATES, MIXED = "", "numbers", "days", "telling", "dates", "mixed"
COUNTING = (NUMBERS, DAYS, TELLING)
DAY = 86_400
SURELY_SECONDS = 10**8  # stories count in smaller numbers than this
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ISO = re.compile(r"\d{4}-(\d\d-\d\d|W\d\d)|\d{8}T")
_CYCLE = 146_097 * DAY  # 400 years, after which the Gregorian calendar repeats
_NO_CLOCK = ("year", "month", "day", "same day")  # grains; the last is only in older worlds


class Period(NamedTuple):
    """A time as it was written. It stands for its `start`, and lasts until just before `end`.

    `grain` is "year", "month", "day" or a part of the day, and empty for an instant.
    """

    start: Time
    end: Time
    kind: str
    grain: str = ""
    weekday: str | None = None

    @property
    def is_vague(self) -> bool:
        """Whether its start alone does not tell how long it lasts."""
        return self.grain not in ("", "day")


@dataclass(frozen=True, eq=False)
class Chronology:
    """`grains` has the times that were written more vaguely than a day, or as a part of one."""

    kind: str = UNDECIDED
    zone: tzinfo = UTC
    calendar: Calendar = GREGORIAN
    grains: Mapping[Time, str] = field(default_factory=dict)
    chapters: Chapters = field(default_factory=lambda: Chapters({}))
    steps: Steps = field(default_factory=Steps)

    def read(self, given: object) -> Time:
        if type(given) is int and -LIMIT <= given <= LIMIT:
            return given
        return self.period(given).start

    def read_through(self, given: object) -> Time:
        """Return the time at which a read stands. A moment in words includes all its steps."""
        time = self.read(given)
        return self.steps.last_of(time) if isinstance(given, str | date) else time

    def tick(self, kind: str = NUMBERS) -> float:
        """Return the distance between two steps of a moment that is written in this kind."""
        kind = self.kind if kind == NUMBERS else kind
        return 1 if kind == DATES else 1 / DAY if kind == DAYS else 0.001

    def position(self, moment: Period, step: Time) -> Time:
        """Return the number by which the log sorts a step of a moment. Step 1 is at its start."""
        return read_number(round(moment.start + (step - 1) * self.tick(moment.kind), 12))

    def step_at(self, moment: Period, position: Time) -> Time:
        """Return the whole step of a moment that is nearest to a position."""
        return 1 + round((position - moment.start) / self.tick(moment.kind))

    def period(self, given: object) -> Period:
        """A number is itself. Typed by a person in a world of dates, it is a year."""
        if type(given) is Period:
            return given
        if isinstance(given, date):
            return self._of_datetime(given)
        if isinstance(given, str):
            found = self._of_text(given.strip(), typed=type(given) is Typed)
            if type(given) is Typed and (clash := self.clash(found.kind)) and found.kind != NUMBERS:
                raise BadArgument(f"{brief(given)} {clash}")
            return found
        if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal):
            raise self._not_a_time(given)
        number = read_number(given)
        return Period(number, number, NUMBERS)

    def clash(self, kind: str) -> str:
        """Why a time of this kind does not belong in this world, if it does not."""
        if kind == DATES and self.kind in COUNTING:
            return "is a date, but this world's times are numbers; write them all in one way"
        if kind in COUNTING and self.kind == DATES:
            return "is a number among dates; write the whole date, or a year as in AD 79"
        return ""

    def _of_text(self, text: str, *, typed: bool) -> Period:
        if self.calendar == GREGORIAN and _ISO.match(text):
            with contextlib.suppress(ValueError):
                whole_day = len(text) == len("2031-05-02")
                moment = datetime.fromisoformat(text.upper())
                return self._of_datetime(moment.date() if whole_day else moment)
        number = Typed(text).number
        if number is not None and self.kind == DATES and abs(number) < SURELY_SECONDS:
            if not re.fullmatch(r"-?\d+", text):
                raise BadArgument(f"{text} {self.clash(NUMBERS)}")
            return self._of_written(Written(int(text)))
        if self.kind == TELLING and (typed or number is None):
            with contextlib.suppress(BadArgument):
                place = self.chapters.label(text).place
                return Period(place, place, TELLING)
        if number is not None and typed:
            return self.period(number)
        try:
            written = taken_apart(text, self.calendar)
            if written:
                return self._of_written(written)
        except BadArgument as error:
            raise BadArgument(f"{brief(text)} is not a time: {error}") from None
        raise self._not_a_time(text)

    def _not_a_time(self, given: object) -> BadArgument:
        example = '"2031-05-02", "2031-05-02 18:00", "March 1887", "44 BC" or "Day 3 morning"'
        if self.calendar != GREGORIAN:
            months = ", ".join(self.calendar.month_names[:20])
            example = f'"3 {self.calendar.month_names[0]} 1024", with one of the months {months}'
        return BadArgument(
            f"{brief(given)} is not a time; use a number without quotes, or one like {example}"
        )

    def _of_datetime(self, given: date) -> Period:
        if self.calendar != GREGORIAN:
            raise BadArgument(f"{given} is a date of our own calendar, and this world has another")
        if not isinstance(given, datetime):
            return self._of_written(Written(given.year, given.month, given.day))
        moment = given if given.tzinfo else given.replace(tzinfo=self.zone)
        time = read_number((moment - _EPOCH) / timedelta(seconds=1))
        return Period(time, time, DATES)

    def _of_written(self, written: Written) -> Period:
        year, month, day, seconds, offset, part, weekday = written
        if year is None:
            first, days = day or 0, 1
        else:
            first = self.calendar.day_of(year, *(n for n in (month, day) if n is not None))
            lengths = self.calendar.lengths(year)
            days = 1 if day else lengths[month - 1] if month else sum(lengths)
        grain = part or ("day" if day is not None else "month" if month else "year")
        limits: Any = (60 * minute for minute in PARTS_OF_DAY[part]) if part else (0, days * DAY)
        if seconds is not None:
            limits, grain = (seconds, seconds), ""
        walls = [first * DAY + limit for limit in limits]
        if year is None:
            start, end = (read_number(round(Decimal(wall) / DAY, 7)) for wall in walls)
            return Period(start, end, DAYS, grain)
        start, end = (
            read_number(wall - (self._offset(wall, is_wall=True) if offset is None else offset))
            for wall in walls
        )
        return Period(start, end, DATES, grain, weekday)

    def _offset(self, seconds: Any, *, is_wall: bool) -> int:
        """A year that Python lacks takes the zone's rules from a like year at that end of time."""
        if self.zone is UTC or self.calendar != GREGORIAN:
            return 0
        cycle, rest = divmod(int(seconds), _CYCLE)
        moment = _EPOCH + timedelta(seconds=min(max(cycle, -4), 18) * _CYCLE + rest)
        moment = moment.replace(tzinfo=self.zone) if is_wall else moment.astimezone(self.zone)
        return int((moment.utcoffset() or timedelta()).total_seconds())

    def wall_clock(self, time: Time) -> tuple[int, Decimal]:
        """The number of the day, and the seconds since its midnight."""
        wall = exact(time) + self._offset(time, is_wall=False)
        day = int(wall.__floor__()) // DAY
        return day, wall - day * DAY

    def midnight(self, day: int) -> Time:
        """The time at which the day of that number starts."""
        return day if self.kind == DAYS else int(day * DAY - self._offset(day * DAY, is_wall=True))

    def is_date(self, time: Time) -> bool:
        return is_real(time) and (self.kind == DATES or abs(time) >= SURELY_SECONDS)

    def around(self, time: Time, grain: str = "") -> Period:
        """Return the moment that a stored time stands for: a date with no clock is a whole day."""
        if is_real(time) and (self.is_date(time) or self.kind == DAYS):
            with contextlib.suppress(BadArgument):
                return self.period(self.show(time, grain))
        moment = self.steps.moment_at(time)
        return Period(moment, moment, TELLING if self.kind == TELLING else NUMBERS)

    def show(self, time: Time, grain: str = "") -> str:
        """Spell the moment of a time as it was written. `grain` is its row's own, if it has one."""
        if type(time) is float and is_real(time):
            edge = read_number(round(time, 0 if self.is_date(time) else 7))
            if time == just_before(edge) != edge:
                return f"just before {self.show(edge)}"
        time = self._moment_shown(time)
        grain = grain or self.grains.get(time, "")
        if self.kind == DAYS and abs(time) < SURELY_SECONDS:
            day, seconds = divmod(round(time * DAY), DAY)
            return f"Day {day}{_time_of_day(Decimal(seconds), grain)}"
        if not self.is_date(time):
            return self.chapters.show(time) if self.kind == TELLING else str(time)
        day, clock = self.wall_clock(time)
        text = self.show_date(self.calendar.date_of(day), grain) + _time_of_day(clock, grain)
        offset = self._offset(time, is_wall=False)
        if offset != self._offset(day * DAY + clock, is_wall=True):  # the clocks went back
            hours, minutes = divmod(abs(offset) // 60, 60)
            text += (
                f"{'' if clock else ' 00:00'}{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"
            )
        return text

    def _moment_shown(self, time: Time) -> Time:
        """Older worlds kept no steps, and put a text a fraction of a second after its scene."""
        if self.kind == DATES and type(time) is float and time % 1 < 0.1 and not self.steps.runs:
            whole = int(time // 1)
            return whole if whole % 60 == 0 or whole in self.grains else time
        return self.steps.moment_at(time)

    def show_date(self, on: Date, grain: str = "") -> str:
        is_ours, year = self.calendar == GREGORIAN, str(on.year)
        if is_ours and on.year > 0 and grain not in ("year", "month"):
            return f"{on.year:04}-{on.month:02}-{on.day:02}"
        if is_ours and on.year < 100:
            year = f"AD {on.year}" if on.year > 0 else f"{1 - on.year} BC"
        for era, first in self.calendar.eras:
            year = f"{on.year - first + 1} {era}" if first <= on.year else year
        month = f"{self.calendar.month_names[on.month - 1]} {year}"
        return year if grain == "year" else month if grain == "month" else f"{on.day} {month}"


def _time_of_day(seconds: Decimal, grain: str) -> str:
    if grain in PARTS_OF_DAY:
        return f" {grain}"
    if grain in _NO_CLOCK:
        return ""
    minutes, second = divmod(seconds, 60)
    clock = f" {int(minutes) // 60:02}:{int(minutes) % 60:02}"
    finer = f":{'0' if second < 10 else ''}{second.normalize():f}" if second else ""
    return clock + finer if seconds else ""


PLAIN = Chronology()
SETTINGS = ("times", "zone", "calendar", "grains", "chapters", "steps")


def chronology_of(settings: Mapping[str, Any]) -> Chronology:
    """Equal settings give the same object. Raises ValueError if they are damaged."""
    return _of_settings(*(settings.get(name) or "" for name in SETTINGS))


@lru_cache(maxsize=32)
def _of_settings(
    kind: str, zone: str, calendar: str, grains: str, chapters: str, steps: str
) -> Chronology:
    try:
        tables = [
            {read_number(time): str(text) for time, text in json.loads(table or "[]")}
            for table in (grains, chapters)
        ]
        runs = Steps(Run(*map(read_number, run)) for run in json.loads(steps or "[]"))
        invented = read_calendar(json.loads(calendar)) if calendar else GREGORIAN
    except TypeError:
        raise BadArgument("a calendar or a table of times is of the wrong type") from None
    if kind not in (UNDECIDED, *COUNTING, DATES, MIXED):
        raise BadArgument(f"{brief(kind)} is no kind of time")
    return Chronology(
        kind, read_zone(zone or "UTC"), invented, tables[0], Chapters(tables[1]), runs
    )
