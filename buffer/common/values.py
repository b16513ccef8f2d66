"""The one equality: Python values to engine values and back.

Engine values are equal exactly when Python's `==` and `hash` say so. For that, booleans get
their own objects (Python holds `True == 1`), each number has one form, and lists and objects
are frozen.
"""

from __future__ import annotations

import copy
import enum
import json
import math
import numbers
from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

from ..errors import BadArgument
from ..text import brief, count_parts

Value: TypeAlias = Any
Number: TypeAlias = int | float | Decimal

MAX_NESTING = 32
MAX_PARTS = 1_000_000
MAX_DIGITS = 4000
LARGEST_INTEGER = 10**MAX_DIGITS


def _by_spelling(compare: Callable[[Decimal, Any], bool]) -> Any:
    return lambda left, right: compare(left, exact(right) if type(right) is float else right)


class LongDecimal(Decimal):
    """A decimal that no float spells. Python would compare it with a float's binary value."""

    __slots__ = ()
    __hash__ = Decimal.__hash__
    __eq__ = _by_spelling(Decimal.__eq__)
    __ne__ = _by_spelling(Decimal.__ne__)
    __lt__ = _by_spelling(Decimal.__lt__)
    __le__ = _by_spelling(Decimal.__le__)
    __gt__ = _by_spelling(Decimal.__gt__)
    __ge__ = _by_spelling(Decimal.__ge__)


NUMBER_TYPES = frozenset({int, float, Decimal, LongDecimal})


class Boolean(enum.Enum):
    FALSE = False
    TRUE = True

    __hash__ = object.__hash__


TRUE, FALSE = Boolean.TRUE, Boolean.FALSE


class Null(enum.Enum):
    """Python's None, which only rules in pyDatalog's syntax can name."""

    NULL = None

    __hash__ = object.__hash__


NULL = Null.NULL


class Compound:
    """A frozen list or object. `parts` holds engine values; `original` is what was given."""

    __slots__ = ("key", "original", "parts")

    def __init__(self, parts: tuple[Value, ...] | dict[str, Value], original: Any = None) -> None:
        self.parts = parts
        self.key = frozenset(parts.items()) if isinstance(parts, dict) else parts
        self.original = original

    def __eq__(self, other: object) -> bool:
        return type(other) is Compound and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return spell(self)


def exact(number: Number) -> Decimal:
    """A number as a decimal; a float is the decimal of its shortest spelling."""
    return Decimal(repr(number)) if type(number) is float else Decimal(number)


def plain_number(number: Decimal) -> Number:
    """The one form of a number: an int if whole, a float if one spells it, else a decimal."""
    if number == number.to_integral_value():
        return int(number)
    nearest = float(number)
    return nearest if Decimal(repr(nearest)) == number else LongDecimal(number)


def plain_float(number: float) -> Number:
    return int(exact(number)) if number.is_integer() else number


def read_decimal(spelling: object) -> Decimal:
    """A finite decimal of a workable size, from a decimal or its spelling."""
    try:
        if isinstance(spelling, bool) or not isinstance(spelling, str | int | Decimal):
            raise InvalidOperation
        if isinstance(spelling, int):
            to_engine(spelling)  # converting a huge one takes quadratic time
        number = Decimal(spelling)
    except InvalidOperation:
        raise BadArgument(
            f'{brief(spelling)} is not a decimal; write it like {{"$decimal": "19.99"}}'
        ) from None
    if not number.is_finite():
        raise BadArgument(f"{number} is not a finite number")
    if abs(number.adjusted()) >= MAX_DIGITS or len(number.as_tuple().digits) > MAX_DIGITS:
        raise BadArgument(f"a number may have at most {MAX_DIGITS} digits")
    return number


def to_engine(value: Any, depth: int = 0) -> Value:
    """The engine's form of a Python value. Raises BadArgument for what is not a value."""
    if isinstance(value, str):
        return value if type(value) is str else str.__str__(value)
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, int):
        if abs(value) >= LARGEST_INTEGER:
            raise BadArgument(f"a number may have at most {MAX_DIGITS} digits")
        return int(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise BadArgument(f"{value} is not a finite number")
        return plain_float(float(value))
    if isinstance(value, Decimal):
        return plain_number(read_decimal(value))
    if isinstance(value, Mapping | list | tuple):
        return _compound(value, depth)
    if isinstance(value, numbers.Integral):
        return int(value)
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return to_engine(value.item(), depth)
    if value is None:
        raise BadArgument("null is not a value; leave an unknown fact out")
    raise BadArgument(
        f"{brief(value)} is not a value; use text, a number, a boolean, a list or an object"
    )


def _compound(value: Mapping[Any, Any] | list[Any] | tuple[Any, ...], depth: int) -> Value:
    if depth >= MAX_NESTING:
        raise BadArgument(f"a value may be nested at most {MAX_NESTING} deep")
    if not depth and count_parts(value) > MAX_PARTS:
        raise BadArgument(f"a list or an object may have at most {MAX_PARTS:,} parts")
    if not isinstance(value, Mapping):
        parts: Any = tuple(to_engine(part, depth + 1) for part in value)
    elif len(value) == 1 and "$decimal" in value:
        return plain_number(read_decimal(value["$decimal"]))
    elif all(isinstance(name, str) for name in value):
        parts = {name: to_engine(part, depth + 1) for name, part in value.items()}
    else:
        raise BadArgument("an object's keys must be text")
    return Compound(parts, tuple(map(to_python, parts)) if isinstance(value, tuple) else None)


def list_of(parts: tuple[Value, ...], *, as_tuple: bool = False) -> Compound:
    """A list that a rule builds. Raises BadArgument if it is larger than a value may be."""
    size, level = 0, parts
    for _ in range(MAX_NESTING):
        size += len(level)
        inner = [part.parts for part in level if type(part) is Compound]
        if size + sum(map(len, inner)) > MAX_PARTS:
            raise BadArgument(f"a list or an object may have at most {MAX_PARTS:,} parts")
        if not inner:
            return Compound(parts, tuple(map(to_python, parts)) if as_tuple else None)
        level = tuple(x for each in inner for x in (each.values() if type(each) is dict else each))
    raise BadArgument(f"a value may be nested at most {MAX_NESTING} deep")


def with_nulls(value: Any) -> Value:
    """As `to_engine`, for pyDatalog's values: None is one, alone or in a tuple."""
    if isinstance(value, tuple) and count_parts(value) <= MAX_PARTS:
        return list_of(tuple(map(with_nulls, value)), as_tuple=True)
    return NULL if value is None else to_engine(value)


def to_python(value: Value) -> Any:
    kind = type(value)
    if kind is Boolean:
        return value is TRUE
    if kind is Null:
        return None
    if kind is not Compound:
        return Decimal(value) if kind is LongDecimal else value
    if value.original is not None:
        return copy.deepcopy(value.original)
    if isinstance(value.parts, dict):
        return {name: to_python(part) for name, part in value.parts.items()}
    return [to_python(part) for part in value.parts]


def sort_key(value: Value) -> tuple[int, Any]:
    """A total order for showing mixed values: numbers, text, booleans, then lists and objects."""
    kind = type(value)
    if kind is str:
        return 1, value
    if kind is Boolean:
        return 2, value is TRUE
    if kind is Null:
        return 5, 0
    if kind is not Compound:
        return 0, value
    if isinstance(value.parts, dict):
        return 4, sorted((name, sort_key(part)) for name, part in value.parts.items())
    return 3, row_key(value.parts)


def row_key(row: tuple[Value, ...]) -> list[tuple[int, Any]]:
    return [sort_key(value) for value in row]


def _json_form(value: Any) -> Any:
    if isinstance(value, Decimal):
        return {"$decimal": str(value)}
    if isinstance(value, Mapping):
        return dict(value)
    return to_python(to_engine(value))


def to_json(value: Any, *, sort_keys: bool = False) -> str:
    """A Python value as JSON, with decimals as `{"$decimal": "…"}`."""
    return json.dumps(value, ensure_ascii=False, default=_json_form, sort_keys=sort_keys)


def _revive(fields: dict[str, Any]) -> Any:
    return read_decimal(fields["$decimal"]) if fields.keys() == {"$decimal"} else fields


def from_json(text: str) -> Any:
    return json.loads(text, object_hook=_revive)


def spell(value: Value) -> str:
    """An engine value as plain words: text as it is, the rest as in JSON."""
    if type(value) is str:
        return value
    return str(value) if type(value) in NUMBER_TYPES else to_json(to_python(value))


def number_or_text(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text
