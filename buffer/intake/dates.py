"""Dates as people write them. A whole column decides whether the day or the month is first."""

from __future__ import annotations

import contextlib
import re
import warnings
from collections.abc import Iterable
from datetime import date, datetime, time

from ..errors import BadArgument
from ..text import brief

ORDERS = ("day-first", "month-first")
_CLOCK = r"(?:(?:,? +| at |T)\d\d?(?::\d\d|\s?[ap]\.?m)[\d:.\s+apmzutcg-]*)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FIGURES = re.compile(rf"(\d\d?)([/.-]) ?(\d\d?)\2 ?{_YEAR}{_CLOCK}", re.I)
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})([/.-])\d\d?\2\d\d?{_CLOCK}", re.I)
_WORDS = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:{_DAY}(?: of |[ /-]){_MONTH}|{_MONTH}[ /-]{_DAY}),?[ /-]{_YEAR}{_CLOCK}",
    re.I,
)


def iso(moment: date | time) -> str:
    """A spreadsheet keeps a date as its midnight."""
    if isinstance(moment, datetime) and not moment.tzinfo and moment.time() == time():
        return moment.date().isoformat()
    if isinstance(moment, time) and not (moment.second or moment.microsecond):
        return moment.isoformat("minutes")
    return moment.isoformat()


def orders_shown(cells: Iterable[str]) -> set[str]:
    orders = set()
    for found in filter(None, map(_FIGURES.fullmatch, cells)):
        first, second = int(found[1]), int(found[3])
        if len(found["year"]) == 4 and min(first, second) <= 12 < max(first, second) <= 31:
            orders.add(ORDERS[first < second])
    return orders


def read_date(text: str, orders: set[str], given: str | None, *, surely: bool) -> datetime | None:
    """None for text that is no date. Unless it is `surely` a time, 1.2.10 is only text."""
    if given and "%" in given:
        with contextlib.suppress(ValueError, re.error):
            return datetime.strptime(text, given)
    figures = _FIGURES.fullmatch(text)
    found = figures or _YEAR_FIRST.fullmatch(text) or _WORDS.fullmatch(text)
    if not found or (len(found["year"]) < 4 and not surely):
        return None
    if len(found["year"]) < 4:
        raise BadArgument(
            f"{brief(text)} has no century; write the year in full, or import it with its "
            "pattern, as in --dates %d/%m/%y (for the years 1969 to 2068)"
        )
    day_first = False
    if figures:
        first, second = int(figures[1]), int(figures[3])
        orders = {given} if given in ORDERS else orders
        orders = orders or ({"day-first"} if figures[2] == "." else set())
        if len(orders) != 1 and first != second and max(first, second) <= 12:
            raise BadArgument(
                f"{brief(text)} may have the day or the month first, and its column does not "
                "settle it; import it with --dates day-first or --dates month-first"
            )
        if len(orders) > 1:
            raise BadArgument(
                f"{brief(text)} is in a column where some dates have the day first and some the "
                "month; write them all alike, as in 2031-05-02"
            )
        day_first = "day-first" in orders
        if (second if day_first else first) > 12 and orders:
            if not surely:
                return None
            raise BadArgument(f"{brief(text)} is not a {min(orders)} date")
    return _parsed(text, day_first=day_first)


def _parsed(text: str, *, day_first: bool) -> datetime | None:
    from dateutil import parser

    # dateutil reads UTC+2 as POSIX does, two hours behind, and only warns of an unknown zone.
    text = re.sub(r"(?i)(?:UTC|GMT)(?=[+-])", "", text)
    with warnings.catch_warnings(), contextlib.suppress(ValueError, OverflowError, Warning):
        warnings.simplefilter("error")
        return parser.parse(text, dayfirst=day_first)
    return None
