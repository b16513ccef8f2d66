"""What rules can ask of a time or a date. Each gives None for what is neither."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal

from ...errors import BadArgument
from ..times import Time, is_real
from ..values import NUMBER_TYPES, Value, exact, plain_float, plain_number
from .axis import COUNTING, DATES, DAY, DAYS, Chronology, Period
from .calendars import Date

_YEARS = range(100, 3000)  # as times, these would be the first hour of 1970


def period(axis: Chronology, given: Value) -> Period | None:
    try:
        if type(given) is str:
            return axis.period(given)
        if type(given) not in NUMBER_TYPES or not is_real(given):
            return None
        is_year = axis.kind == DATES and type(given) is int and given in _YEARS
        return axis.period(str(given)) if is_year else axis.around(given)._replace(start=given)
    except BadArgument:
        return None


def time(axis: Chronology, given: Value) -> Time | None:
    if type(given) in NUMBER_TYPES and not (axis.kind == DATES and given in _YEARS):
        return given  # type: ignore[no-any-return]
    found = period(axis, given)
    return found.start if found and not axis.clash(found.kind) else None


def _wall_clock(axis: Chronology, given: Value) -> tuple[int, Decimal] | None:
    found = period(axis, given)
    if found is None or found.kind == DAYS or (found.kind != DATES and axis.kind in COUNTING):
        return None
    return axis.wall_clock(found.start)


def _date(axis: Chronology, given: Value, *too_vague: str) -> Date | None:
    wall, found = _wall_clock(axis, given), period(axis, given)
    if wall is None or found is None or found.grain in too_vague:
        return None
    return axis.calendar.date_of(wall[0])


def date(axis: Chronology, given: Value) -> str | None:
    on, found = _date(axis, given), period(axis, given)
    if on and found:
        return axis.show_date(on, found.grain)
    return f"Day {found.start // 1:.0f}" if found and found.kind == DAYS else None


def year(axis: Chronology, given: Value) -> int | None:
    on = _date(axis, given)
    return on.year if on else None


def month(axis: Chronology, given: Value) -> int | None:
    on = _date(axis, given, "year")
    return on.month if on else None


def day(axis: Chronology, given: Value) -> int | None:
    on, found = _date(axis, given, "year", "month"), period(axis, given)
    return on.day if on else int(found.start // 1) if found and found.kind == DAYS else None


def weekday(axis: Chronology, given: Value) -> str | None:
    on = _date(axis, given, "year", "month")
    return axis.calendar.weekday_of(axis.calendar.day_of(*on)) if on else None


def days_between(axis: Chronology, first: Value, second: Value) -> Value:
    """By the clock on the wall, so that a change to summer time leaves a day a day."""
    walls = _wall_clock(axis, first), _wall_clock(axis, second)
    if walls[0] and walls[1]:
        return plain_float(float(walls[1][0] - walls[0][0] + (walls[1][1] - walls[0][1]) / DAY))
    ends = period(axis, first), period(axis, second)
    if ends[0] and ends[1] and ends[0].kind == ends[1].kind == DAYS:
        return plain_number(exact(ends[1].start) - exact(ends[0].start))
    return None


def whole_years(first: Date, second: Date) -> int:
    if second < first:
        return -whole_years(second, first)
    return second.year - first.year - (second[1:] < first[1:])


def years_between(axis: Chronology, first: Value, second: Value) -> int | None:
    """Whole years, as an age is counted."""
    ends = _date(axis, first), _date(axis, second)
    return whole_years(ends[0], ends[1]) if ends[0] and ends[1] else None


FUNCTIONS: dict[str, tuple[Callable[..., Value], int]] = {
    **{call.__name__: (call, 1) for call in (time, date, year, month, day, weekday)},
    **{call.__name__: (call, 2) for call in (days_between, years_between)},
}
