"""Calendars: between a date and the number of its day. Year 0 is the year before year 1."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import BadArgument, choose
from ...text import brief


class Date(NamedTuple):
    year: int
    month: int
    day: int


class Leap(NamedTuple):
    """`month` gains a day in each year that `every` divides, as in "4, not 100, but 400"."""

    month: str = ""
    every: int = 0
    except_every: int = 0
    unless_every: int = 0

    def before(self, year: int) -> int:
        """The leap days from the start of year 1 to the start of this one."""
        every, but, yet = ((year - 1) // step if step else 0 for step in self[1:])
        return every - but + yet


@dataclass(frozen=True)
class Calendar:
    """`eras` give the year in which each begins. Day 0 is the first of year 1, less `epoch`."""

    months: tuple[tuple[str, int], ...]
    weekdays: tuple[str, ...] = ()
    eras: tuple[tuple[str, int], ...] = ()
    leap: Leap = field(default_factory=Leap)
    epoch: int = 0

    @cached_property
    def month_names(self) -> list[str]:
        return [name for name, _ in self.months]

    @cached_property
    def _common_year(self) -> int:
        return sum(days for _, days in self.months)

    def _year_start(self, year: int) -> int:
        return (year - 1) * self._common_year + self.leap.before(year) - self.epoch

    def lengths(self, year: int) -> list[int]:
        extra = self.leap.before(year + 1) - self.leap.before(year)
        return [days + extra if name == self.leap.month else days for name, days in self.months]

    def day_of(self, year: int, month: int = 1, day: int = 1) -> int:
        lengths = self.lengths(year)
        if not 1 <= month <= len(lengths):
            raise BadArgument(f"the year has {len(lengths)} months")
        if not 1 <= day <= lengths[month - 1]:
            raise BadArgument(f"{self.month_names[month - 1]} has {lengths[month - 1]} days then")
        return self._year_start(year) + sum(lengths[: month - 1]) + day - 1

    def date_of(self, day: int) -> Date:
        reach = abs(day + self.epoch) // self._common_year + 2
        years = range(-reach, reach + 1)
        year = years[bisect_right(years, day, key=self._year_start) - 1]
        starts = list(itertools.accumulate(self.lengths(year), initial=self._year_start(year)))
        month = bisect_right(starts, day)
        return Date(year, month, day - starts[month - 1] + 1)

    def weekday_of(self, day: int) -> str | None:
        return self.weekdays[(day + self.epoch) % len(self.weekdays)] if self.weekdays else None

    def described(self) -> dict[str, Any]:
        """As `read_calendar` takes it."""
        leap = {name: part for name, part in self.leap._asdict().items() if part}
        parts = {"months": dict(self.months), "weekdays": list(self.weekdays)}
        return {k: v for k, v in (parts | {"eras": dict(self.eras), "leap": leap}).items() if v}


_MONTHS = "January February March April May June July August September October November December"
GREGORIAN = Calendar(
    tuple(zip(_MONTHS.split(), (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), strict=True)),
    ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    leap=Leap("February", 4, 100, 400),
    epoch=date(1970, 1, 1).toordinal() - 1,
)
_EXAMPLE = "{months: {Frostfall: 40, Thaw: 20}, weekdays: [Oneday, Restday]}"


def _names(part: str, given: Any) -> tuple[str, ...]:
    if not isinstance(given, list | tuple) or not all(
        isinstance(name, str) and name.strip()[:1].isalpha() and len(name) < 100 for name in given
    ):
        raise BadArgument(f"A calendar's {part} are named in words, as in {_EXAMPLE}.")
    names = tuple(" ".join(name.split()) for name in given)
    if len({name.lower() for name in names}) < len(names) or len(names) > 1000:
        raise BadArgument(f"A calendar's {part} need a name each, and may number 1,000.")
    return names


def _numbered(part: str, given: Any, least: int) -> tuple[tuple[str, int], ...]:
    if isinstance(given, list | tuple) and all(isinstance(each, Mapping) for each in given):
        pairs = [(e["name"], *(e[k] for k in e if k != "name")) if "name" in e else
                 tuple(itertools.chain(*e.items())) for e in given]  # fmt: skip
        given = dict(pairs) if set(map(len, pairs)) <= {2} else None
    if not isinstance(given, Mapping) or not all(
        type(number) is int and least <= number < 10**9 for number in given.values()
    ):
        what = "its days" if part == "months" else "its first year"
        raise BadArgument(f"Give each of a calendar's {part} with {what}; got {brief(given)}.")
    return tuple(zip(_names(part, list(given)), given.values(), strict=True))


def _leap(given: Any, months: list[str]) -> Leap:
    if not isinstance(given, Mapping):
        raise BadArgument("Give a leap rule as {month: Thaw, every: 4, except_every: 100}.")
    for name in given:
        choose("A part of a leap rule", name, Leap._fields)
    leap = Leap(**{"month": months[-1], **given})
    choose("The leap month", leap.month, months)
    steps = [step for step in leap[1:] if step]
    if not (
        steps
        and list(leap[1 : len(steps) + 1]) == steps
        and all(type(step) is int and step > 0 for step in steps)
        and all(longer % shorter == 0 for shorter, longer in itertools.pairwise(steps))
    ):
        raise BadArgument(
            "A leap rule needs `every`, in whole years. `except_every` must be a multiple of "
            "that, and `unless_every` of `except_every`."
        )
    return leap


def read_calendar(given: object) -> Calendar:
    if not isinstance(given, Mapping) or not given.get("months"):
        raise BadArgument(f"A calendar needs its months, as in {_EXAMPLE}; got {brief(given)}.")
    for name in given:
        choose("A part of a calendar", name, ("months", "weekdays", "eras", "leap", "name"))
    months = _numbered("months", given["months"], 1)
    eras = _numbered("eras", given.get("eras") or {}, -(10**9))
    return Calendar(
        months,
        _names("weekdays", given.get("weekdays") or ()),
        tuple(sorted(eras, key=lambda era: era[1])),
        _leap(given["leap"], [name for name, _ in months]) if given.get("leap") else Leap(),
    )
