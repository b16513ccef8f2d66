"""Python's own operations, for rules in pyDatalog's syntax."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..common.values import MAX_PARTS, NULL, Compound, Value, to_python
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
