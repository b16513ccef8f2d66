"""Builds lists and takes them apart.

[A, B | Rest] = L      with L bound, runs as
A = $nth(L, 0, 2, true), B = $nth(L, 1, 2, true), Rest = $rest(L, 2)
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ..common.values import FALSE, NUMBER_TYPES, TRUE, Compound, Value, exact, list_of
from ..errors import BadArgument, BudgetExceeded
from ..syntax import tree
from . import arithmetic, core

ITEM, REST = "$nth", "$rest"
MAX_RANGE = 10_000_000
_PATTERNS = frozenset({tree.LIST, tree.TUPLE, tree.LIST_WITH_REST})


def is_list(value: Value) -> bool:
    return type(value) is Compound and type(value.parts) is tuple


def build(*parts: Value, as_tuple: bool = False) -> Compound:
    try:
        return list_of(parts, as_tuple=as_tuple)
    except BadArgument as error:
        raise BudgetExceeded(f"A list grew too large: {error}. Bound the rule.") from None


def prepend(*parts: Value) -> Value:
    return build(*parts[:-1], *parts[-1].parts) if is_list(parts[-1]) else None


def append(first: Value, second: Value) -> Value:
    return prepend(*first.parts, second) if is_list(first) else None


def item(whole: Value, position: int, size: int, or_longer: Value) -> Value:
    if not is_list(whole):
        return None
    fits = len(whole.parts) >= size if or_longer is TRUE else len(whole.parts) == size
    return whole.parts[position] if fits else None


def rest(whole: Value, start: int) -> Value:
    return Compound(whole.parts[start:]) if is_list(whole) and len(whole.parts) >= start else None


def numbers(*given: Value) -> Sequence[Value]:
    """`range(Stop)`, `range(Start, Stop)` or `range(Start, Stop, Step)`."""
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if not set(map(type, given)) <= NUMBER_TYPES or step == 0:
        return ()
    low, high, stride = (n if type(n) is int else Fraction(exact(n)) for n in (start, stop, step))
    size = -((low - high) // stride)
    if size > MAX_RANGE:
        raise BudgetExceeded(f"A range may have at most {MAX_RANGE:,} members. Narrow it.")
    if type(start) is int is type(step):
        return range(start, start + size * step, step)
    return [arithmetic.add(start, arithmetic.multiply(n, step)) for n in range(size)]


def is_pattern(goal: core.Goal) -> bool:
    return isinstance(goal, core.Apply) and goal.name in _PATTERNS and bool(goal.args)


def is_part(goal: core.Goal) -> bool:
    return isinstance(goal, core.Apply) and goal.name in (ITEM, REST)


def taken_apart(pattern: core.Apply) -> list[core.Goal]:
    """The goals that find a pattern's parts in its whole."""
    has_rest = pattern.name == tree.LIST_WITH_REST
    items, whole, span = pattern.args[: -1 if has_rest else None], pattern.result, pattern.span
    size, or_longer = core.Constant(len(items)), core.Constant(TRUE if has_rest else FALSE)
    goals: list[core.Goal] = [
        core.Apply(part, ITEM, (whole, core.Constant(position), size, or_longer), span)
        for position, part in enumerate(items)
    ]
    return goals + [core.Apply(pattern.args[-1], REST, (whole, size), span)] * has_rest
