"""Python's own operations, for rules in pyDatalog's syntax."""

from __future__ import annotations

import math
import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..common.values import MAX_DIGITS, MAX_PARTS, NULL, Compound, Value, to_engine, to_python
from ..errors import BudgetExceeded
from . import arithmetic, lists, texts


def build(*parts: Value) -> Value:
    return lists.build(*parts, as_tuple=True)


def plus(left: Value, right: Value) -> Value:
    if type(left) is str is type(right):
        return texts.concat(left, right)
    if lists.is_list(left) and lists.is_list(right):
        return build(*left.parts, *right.parts)
    return arithmetic.add(left, right)


def times(left: Value, right: Value) -> Value:
    whole, count = (left, right) if type(right) is int else (right, left)
    if type(count) is int and type(whole) is str:
        texts.check_length(len(whole) * count)
        return whole * max(count, 0) if whole else whole
    if type(count) is int and lists.is_list(whole):
        return build(*whole.parts * max(0, min(count, MAX_PARTS // (len(whole.parts) or 1) + 1)))
    return arithmetic.multiply(left, right)


def members(whole: Value) -> Iterable[Value]:
    return whole.parts if type(whole) is Compound else list(whole) if type(whole) is str else ()


def item(whole: Value, key: Value) -> Value:
    parts = whole.parts if type(whole) is Compound else whole if type(whole) is str else ()
    if isinstance(parts, dict):
        return parts.get(key)
    return parts[key] if type(key) is int and -len(parts) <= key < len(parts) else None


def sliced(whole: Value, *limits: Value) -> Value:
    if not all(limit is NULL or type(limit) is int for limit in limits) or limits[2] == 0:
        return None
    cut = slice(*map(to_python, limits))
    if lists.is_list(whole):
        return build(*whole.parts[cut])
    return whole[cut] if type(whole) is str else None


def numbers(*given: Value) -> Value:
    if set(map(type, given)) != {int}:
        return None
    found = lists.numbers(*given)
    if len(found) > MAX_PARTS:
        raise BudgetExceeded(f"A range may have at most {MAX_PARTS:,} members. Bound the rule.")
    return build(*found)


def compare(left: Value, right: Value) -> Value:
    """-1, 0 or 1. Unlike `<`, it orders tuples too."""
    ours, theirs = _nested(left), _nested(right)
    try:
        return (ours > theirs) - (ours < theirs)
    except TypeError:
        return None


def _nested(value: Value) -> Any:
    return tuple(map(_nested, value.parts)) if lists.is_list(value) else value


def extreme(pick: Callable[..., Value]) -> Callable[[Value], Value]:
    def call(whole: Value) -> Value:
        try:
            return pick(members(whole), key=_nested, default=None)
        except TypeError:
            return None

    return call


def of_math(name: str) -> Callable[..., Value]:
    compute = getattr(math, name)

    def call(*args: Value) -> Value:
        try:
            if name in ("factorial", "perm", "comb"):
                _check_product(name, *args)
            result = compute(*map(to_python, args))
        except (ArithmeticError, TypeError, ValueError):
            return None
        if type(result) is int:
            return arithmetic.multiply(result, 1)  # which refuses one that is too large
        return arithmetic.finite(result) if type(result) is float else to_engine(result)

    return call


def _check_product(name: str, total: Value, taken: Value = None) -> None:
    """Refuse a count that is sure to be too large before Python spends minutes on it."""
    taken = total if taken is None else taken
    if type(total) is int and type(taken) is int and 0 <= taken <= total:
        factors = min(taken, total - taken) if name == "comb" else taken
        if factors * total.bit_length() > 64 * MAX_DIGITS:
            raise BudgetExceeded(f"`math.{name}` would have over {MAX_DIGITS:,} digits.")


class _Formatter(string.Formatter):
    def get_field(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return args[int(name)], name  # `{0.__class__}` must reach no attribute

    def format_field(self, value: Any, spec: str) -> Any:
        for width in re.findall(r"\d+", spec):
            texts.check_length(int(width))
        return super().format_field(value, spec)


def formatted(template: Value, *args: Value) -> Value:
    if type(template) is not str:
        return None
    try:
        return texts.concat(_Formatter().format(template, *map(to_python, args)))
    except (ValueError, TypeError, IndexError, OverflowError):
        return None
