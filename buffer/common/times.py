"""Story times: numbers, or dates held as POSIX seconds."""

from __future__ import annotations

import numbers
import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import TypeAlias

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

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OFFSET = re.compile(r"([+-])([01]\d|2[0-3]):?([0-5]\d)")
_DATE = re.compile(r"\d{4}-(\d\d-\d\d|W\d\d)|\d{8}T")


def read_number(given: object) -> Time:
    """A number that can be a time or a place in the telling."""
    if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal):
        raise BadArgument(f"{brief(given)} is not a number")
    if (isinstance(given, Decimal) and given.is_nan()) or not -LIMIT <= given <= LIMIT:  # type: ignore[operator]
        raise BadArgument(f"{brief(given)} is out of range; use a number from -1e18 to 1e18")
    return int(given) if isinstance(given, numbers.Integral) else plain_float(float(given))  # type: ignore[return-value]


def read_time(given: object, zone: tzinfo = UTC) -> Time:
    if type(given) is int and -LIMIT <= given <= LIMIT:
        return given
    if isinstance(given, str):
        given = _read_date(given.strip())
    if isinstance(given, date):
        moment = given if isinstance(given, datetime) else datetime(*given.timetuple()[:3])
        moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        return read_number((moment - _EPOCH) / timedelta(seconds=1))
    if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal):
        raise _not_a_time(given)
    return read_number(given)


def _read_date(text: str) -> datetime:
    try:
        if _DATE.match(text):
            return datetime.fromisoformat(text.upper())
    except ValueError:
        pass
    raise _not_a_time(text)


def _not_a_time(given: object) -> BadArgument:
    return BadArgument(
        f"{brief(given)} is not a time; use a number without quotes, or an ISO 8601 date such as "
        '"2031-05-02" or "2031-05-02T18:00:00Z"'
    )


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


def show_time(time: Time, zone: tzinfo = UTC) -> str:
    """A time for people. Stories count in small numbers, so a large one is shown as a date."""
    if abs(time) < 10**8:
        return str(time)
    try:
        moment = (_EPOCH + timedelta(seconds=time)).astimezone(zone)
    except (OverflowError, ValueError):
        return str(time)
    if not (moment.hour or moment.minute or moment.second):
        return moment.date().isoformat()
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
