"""How long something takes, as people write it: "4 days", "2 h 30 min", "half an hour"."""

from __future__ import annotations

import re

from ..times import Time, read_number
from .chapters import NUMBER_WORDS

_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}
_SECONDS |= {"w": 604800, "wk": 604800, "week": 604800, "fortnight": 1209600}
_SECONDS |= {"month": 28 * 86400, "year": 365 * 86400}  # the least that they can be
_PART = re.compile(
    r"[\s,]*(?:and )?(\d{1,9}(?:\.\d{1,9})?|half an?|[a-z]+ )(?: ?(?:-|–|to) ?\d+)? ?([a-z]+)\.?"
)
_ABOUT = re.compile(r"^(about|around|at least|approx\.?|~) ?|(?<=[a-z]) (by|on) .*$")


def seconds_in(text: str) -> Time | None:
    """Of a range such as "2-3 days", the least."""
    plain, at, total = _ABOUT.sub("", " ".join(text.lower().split())[:200]), 0, 0.0
    if clock := re.fullmatch(r"(\d{1,3}):(\d\d)(?::(\d\d))?", plain):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)
    while part := _PART.match(plain, at):
        word = part[1].strip()
        count = (
            float(word)
            if word[0].isdigit()
            else 0.5
            if word.startswith("half ")
            else 1
            if word in ("a", "an")
            else NUMBER_WORDS.get(word)
        )
        unit = _SECONDS.get(part[2]) or _SECONDS.get(part[2].removesuffix("s"))
        if count is None or unit is None:
            return None
        at, total = part.end(), total + count * unit
    return read_number(total) if plain and at == len(plain) else None
