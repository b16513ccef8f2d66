"""Numbers as people write them, with a decimal point or a decimal comma."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from ...common.values import Number, plain_number
from ...errors import BadArgument
from ...text import brief

MARKS = {"point": ".", "comma": ","}
FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}'’\xa0\u202f\u2009]\d{{3}}){{1,20}}"
    spaced = rf"[1-9]\d{{0,2}}(?: \d{{3}}){{1,20}}(?=[{mark}])"
    whole = rf"0|[1-9]\d{{0,300}}|{grouped}|{spaced}"
    rest = rf"(?:[{mark}](\d{{1,300}}))?((?:e[+-]?|E[+-])\d{{1,2}})?"
    return re.compile(rf"([-−]|\+(?!\d{{8}})|)({whole}){rest}", re.ASCII)


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def readings(text: str) -> dict[str, Number]:
    """Return the number that text spells under each decimal mark. `007` spells none."""
    found = {}
    for mark, pattern in _PATTERNS.items():
        if parts := pattern.fullmatch(text.translate(FULL_WIDTH)):
            sign, whole, fraction, exponent = parts.groups("")
            digits = "".join(filter(str.isdigit, whole))
            found[mark] = plain_number(
                Decimal(f"{sign.strip('+') and '-'}{digits}.{fraction}{exponent}")
            )
    return found


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way."""
    marked = (readings(cell) for cell in cells if "," in cell or "." in cell)
    return {mark for found in marked if len(found) == 1 for mark in found}


def read_numeral(text: str, marks: set[str], *, chosen: bool = False) -> Number | None:
    """None for text that is no number. `marks` are those of its column, or the `chosen` one."""
    found = readings(text)
    if len(set(found.values())) > 1:
        if len(marks) == 1:
            return found[next(iter(marks))]
        raise BadArgument(
            f"{brief(text)} is {found['point']} with a decimal point and {found['comma']} with a "
            "decimal comma; import it with --decimal point or --decimal comma"
        )
    if found.keys() == {"comma"} and "point" in marks:
        if chosen:
            return None
        raise BadArgument(
            f"{brief(text)} has a decimal comma, and others in its column a point; import it with "
            "--decimal comma if it is a number, or --decimal point if it is text"
        )
    return next(iter(found.values()), None)
