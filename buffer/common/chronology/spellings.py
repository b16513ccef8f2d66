"""Takes a written time apart: `Tuesday 2 May 1887, evening`, `44 BC`, `Day 2 23:00`."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ...errors import BadArgument
from .calendars import GREGORIAN, Calendar

# The minutes of the day at which each part starts and stops.
PARTS_OF_DAY = {
    "small hours": (60, 300), "dawn": (300, 420), "daybreak": (300, 420), "sunrise": (330, 420),
    "early morning": (360, 540), "morning": (420, 720), "late morning": (600, 720),
    "noon": (720, 750), "midday": (720, 780), "early afternoon": (750, 900),
    "afternoon": (780, 1080), "late afternoon": (960, 1080), "sunset": (1020, 1140),
    "dusk": (1050, 1200), "early evening": (1065, 1200), "evening": (1080, 1320),
    "late evening": (1260, 1380), "night": (1320, 1440), "late night": (1380, 1440),
    "midnight": (1439, 1440),
}  # fmt: skip
_PART = "|".join(sorted(PARTS_OF_DAY, key=len, reverse=True))
_CLOCK = re.compile(
    r"(?P<day>.*?\S)(?:,? at |,? |(?<=\d)t)(?P<hour>\d\d?)(?=[:.]\d\d| ?[ap]\.?m)"
    r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{1,9})?))?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_PART_LAST = re.compile(rf"(?P<day>.*?\S)(?:, | - | \(| )(?:in the |at )?(?P<part>{_PART})\)?")
_PART_FIRST = re.compile(rf"(?:the )?(?P<part>{_PART})(?: of| on|,) (?P<day>.+)")
_COUNTED_DAY = re.compile(r"day ?(-?\d{1,9})")
_DAY = r"(?:the )?(?P<day>\d{1,4})(?:st|nd|rd|th|\.)?"
_BEFORE_YEAR_ONE = ("bc", "bce")
_LONGEST = 200


class Written(NamedTuple):
    """What is not said is None. With no year, `day` counts the days of the story."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    seconds: Decimal | None = None
    offset: int | None = None  # from UTC, in seconds
    part: str | None = None
    weekday: str | None = None


class _Grammar:
    def __init__(self, calendar: Calendar) -> None:
        self.is_gregorian = calendar == GREGORIAN
        self.months = self._spellings(calendar.month_names)
        self.weekdays = self._spellings(list(calendar.weekdays))
        self.eras = {name.lower().replace(".", ""): first for name, first in calendar.eras}
        if self.is_gregorian:
            self.eras = dict.fromkeys(("ad", "ce", *_BEFORE_YEAR_ONE), 1)
        era = any_of([r"\.?".join(map(re.escape, name)) + r"\.?" for name in self.eras])
        month = rf"(?P<month>{any_of(list(map(re.escape, self.months)))})\.?"
        year = (
            rf"(?:(?P<before>{era}) ?|(?P<word>(?:the )?year ))?"
            rf"(?P<year>[-+]?(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,11}}))"
            rf"(?:,? ?(?:of the |of )?(?P<after>{era}))?"
        )
        forms = (
            rf"{year}(?P<mark>[-/.])(?P<number>\d\d?)(?P=mark)(?P<day>\d{{1,4}})",
            rf"{_DAY}(?: day)?(?: of |[ /-]){month},?[ /-]{year}",
            rf"{month}[ /-]{_DAY},?[ /-]{year}",
            rf"{month}(?:,| of)?[ /-]{year}",
            rf"{year},?[ /-]{month}(?:[ /-]{_DAY})?",
            rf"{year}-(?P<number>\d\d)",
            year,
        )
        self.forms = [re.compile(form) for form in forms]
        names = any_of(list(map(re.escape, self.weekdays)))
        self.weekday = re.compile(rf"({names})\.?,? (.+)")

    def _spellings(self, names: list[str]) -> dict[str, int]:
        """English names may be cut short, as in Sept."""
        return {
            name[:length].lower(): number
            for number, name in enumerate(names, 1)
            for length in range(3 if self.is_gregorian else len(name), len(name) + 1)
        }

    def date(self, text: str) -> Written | None:
        found = next(filter(None, (form.fullmatch(text) for form in self.forms)), None)
        if found is None:
            return None
        parts = {name: part for name, part in found.groupdict().items() if part}
        month = self.months[parts["month"]] if "month" in parts else parts.get("number")
        era = parts.get("before", parts.get("after", "")).replace(".", "")
        year = int(parts["year"].replace(",", ""))
        if not (era or "word" in parts):
            if month is None:
                return None  # a number alone is a year only in a world of dates
            if self.is_gregorian and len(parts["year"]) < 3:
                if "day" not in parts:
                    return None
                raise BadArgument("it has no century; write the year in full, or as in AD 79")
        if era:
            backwards = self.is_gregorian and era in _BEFORE_YEAR_ONE
            year = 1 - year if backwards else self.eras[era] + year - 1
        day = int(parts["day"]) if "day" in parts else None
        return Written(year, None if month is None else int(month), day)


def any_of(patterns: list[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"


grammar_of = lru_cache(maxsize=16)(_Grammar)


def _clock(found: re.Match[str]) -> tuple[Decimal, int | None]:
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    second = Decimal(found["second"] or 0)
    if hour > (12 if found["half"] else 24 if not minute else 23) or minute > 59 or second >= 60:
        raise BadArgument("no clock shows that")
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    offset = 0 if found["utc"] else None
    if found["sign"]:
        offset = 3600 * int(found["hours"]) + 60 * int(found["minutes"] or 0)
        offset = -offset if found["sign"] == "-" else offset
    return 3600 * hour + 60 * minute + second, offset


def _day(text: str, calendar: Calendar) -> Written | None:
    grammar = grammar_of(calendar)
    if counted := _COUNTED_DAY.fullmatch(text):
        return Written(day=int(counted[1]))
    if (named := grammar.weekday.fullmatch(text)) and (date := _day(named[2], calendar)):
        return date._replace(weekday=calendar.weekdays[grammar.weekdays[named[1]] - 1])
    return grammar.date(text)


def taken_apart(text: str, calendar: Calendar) -> Written | None:
    """None for text that spells no time. Raises BadArgument for one that is nearly right."""
    if len(text) > _LONGEST:
        return None
    text = " ".join(text.lower().replace("−", "-").split())
    found = _CLOCK.fullmatch(text) or _PART_LAST.fullmatch(text) or _PART_FIRST.fullmatch(text)
    day = _day(found["day"], calendar) if found else None
    if not found or day is None or day.day is None:
        return _day(text, calendar)
    if found.re is not _CLOCK:
        return day._replace(part=found["part"])
    seconds, offset = _clock(found)
    return day._replace(seconds=seconds, offset=offset)
