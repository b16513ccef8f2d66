"""Story times as the log holds them: numbers, or dates as seconds. `chronology` spells them."""

from __future__ import annotations

import numbers
import re
from datetime import UTC, date, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any, TypeAlias

from ..errors import BadArgument
from ..text import brief
from .values import plain_float

Time: TypeAlias = int | float
When: TypeAlias = int | float | Decimal | str | date

# Stand-ins beyond every real time, so that rules need no special case for a missing one.
LIMIT = 10**18
ALWAYS = -4 * LIMIT  # the start of a timeless row, and the place in the telling of an untold one
AFTER_ALL = 2 * LIMIT  # "now" in fiction
NEVER = 4 * LIMIT  # the end of an open row, and a limit that lets everything pass

_OFFSET = re.compile(r"([+-])([01]\d|2[0-3]):?([0-5]\d)")
_NUMBER = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d{1,2})?")


class Typed(str):
    """A time or a chapter typed without quotes, so that 1885 may be a number or a year."""

    __slots__ = ()

    @property
    def number(self) -> Time | None:
        if not _NUMBER.fullmatch(self):
            return None
        return int(self) if self.lstrip("+-").isdigit() else float(self)


def typed(given: str | float | None) -> Any:
    return None if given is None else Typed(str(given).strip())


def read_number(given: object) -> Time:
    """A number that can be a time or a place in the telling."""
    if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal):
        raise BadArgument(f"{brief(given)} is not a number")
    if (isinstance(given, Decimal) and given.is_nan()) or not -LIMIT <= given <= LIMIT:  # type: ignore[operator]
        raise BadArgument(
            f"{brief(given)} is out of range; use a number from -1e18 to 1e18, "
            "and give a timestamp in seconds, not nanoseconds"
        )
    return int(given) if isinstance(given, numbers.Integral) else plain_float(float(given))  # type: ignore[return-value]


def read_zone(name: object) -> tzinfo:
    if name == "UTC":
        return UTC
    if isinstance(name, str) and (offset := _OFFSET.fullmatch(name)):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(-shift if offset[1] == "-" else shift)
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise BadArgument(
            f"{brief(name)} is not a time zone; use a name such as Europe/London, or +09:00."
        ) from None


def is_real(time: Time) -> bool:
    return -LIMIT <= time <= LIMIT


def real(time: Time) -> Time | None:
    """A time, or None for a stand-in."""
    return time if -LIMIT <= time <= LIMIT else None
