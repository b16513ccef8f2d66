"""Dates in figures, such as 2/5/2031. A whole column decides in which order they are written."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from datetime import date, datetime, time

from ...errors import BadArgument
from ...text import brief

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day-first", "month-first", "year-first")
_REST = r"(?P<rest>(?:[ ,]|T\d).*)?"
_FIGURES = re.compile(rf"(\d\d?)([/.-]) ?(\d\d?)\2 ?(?P<year>\d{{4}}|\d\d){_REST}")
_EARLY = re.compile(rf"(?:(?:BCE?|AD|CE) \d+|\d{{3}}|0\d{{3}})-\d\d-\d\d{_REST}")


def iso(moment: date | time) -> str:
    """Return a date or a time in ISO 8601. A spreadsheet's midnight is taken for a plain date."""
    if isinstance(moment, datetime) and not moment.tzinfo and moment.time() == time():
        return moment.date().isoformat()
    if isinstance(moment, time) and not (moment.second or moment.microsecond):
        return moment.isoformat("minutes")
    return moment.isoformat()


def orders_shown(cells: Iterable[str]) -> set[str]:
    """Beside a date of the first thousand years, 99-10-18 is of the year 99."""
    orders = set()
    for cell in cells:
        if _EARLY.fullmatch(cell):
            orders.add(YEAR_FIRST)
        elif (found := _FIGURES.fullmatch(cell)) and len(found["year"]) == 4:
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add(MONTH_FIRST if first < second else DAY_FIRST)
    return orders


def year_first(text: str, orders: set[str], given: str | None, *, surely: bool) -> str:
    """A date in figures, put in ISO's order. Unless it is `surely` a time, 1.2.10 is only text."""
    if given and "%" in given:
        with contextlib.suppress(ValueError, re.error):
            return iso(datetime.strptime(text, given))
    figures = _FIGURES.fullmatch(text)
    if not figures:
        return text
    first, second, rest = int(figures[1]), int(figures[3]), figures["rest"] or ""
    orders = {given} if given in ORDERS else orders
    if len(figures["year"]) < 4:
        if not surely:
            return text
        if YEAR_FIRST in orders:
            return f"{first:04}-{second:02}-{figures['year']}{rest}"
        raise BadArgument(
            f"{brief(text)} has no century; write the year in full, or import it with its "
            "pattern, as in --dates %d/%m/%y (for the years 1969 to 2068), or with --dates "
            "year-first if it is of the first century"
        )
    orders = orders - {YEAR_FIRST} or ({DAY_FIRST} if figures[2] == "." else set())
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
    day, month = (first, second) if DAY_FIRST in orders else (second, first)
    if month > 12:
        if surely and orders:
            raise BadArgument(f"{brief(text)} is not a {min(orders)} date")
        return text
    return f"{figures['year']}-{month:02}-{day:02}{rest}"
