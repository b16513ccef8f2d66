"""The functions that rules can call. One that returns None matches nothing."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, Literal, NamedTuple

from ..common.chronology import PLAIN, Chronology
from ..common.chronology.arithmetic import FUNCTIONS as OF_DATES
from ..common.ids import is_id
from ..common.values import (
    FALSE,
    MAX_DIGITS,
    MAX_PARTS,
    NUMBER_TYPES,
    TRUE,
    Compound,
    Value,
    exact,
    plain_number,
    sort_key,
    to_engine,
    to_python,
)
from ..errors import BadArgument, BudgetExceeded, FabulogError, FunctionError
from ..syntax import maths, tree
from ..text import brief
from . import arithmetic, core, lists, pythonic, texts

ANY = 1_000
_SMALL = 9 * 10**18  # no sum or product of two smaller integers is too large

# From the arguments, their Python names and the source of the call itself.
Quick = Callable[[Sequence[core.Arg], Sequence[str], str], str]


class Function(NamedTuple):
    """If `many`, `call` returns any number of results rather than one.

    If `grows`, it can make a long text or list, which counts against the budget.
    `quick` and `test` give Python source that spares the call: for its value, and for whether it
    is true.
    """

    call: Callable[..., Value]
    fewest: int
    most: int
    many: bool = False
    grows: bool = False
    quick: Quick | None = None
    test: str = ""


def _truth(holds: object) -> Value:
    return TRUE if holds else FALSE


def _numeric(compute: Callable[[Any], Any]) -> Function:
    def call(number: Value) -> Value:
        if type(number) not in NUMBER_TYPES:
            return None
        try:
            result = compute(number)
        except (ArithmeticError, ValueError):
            return None
        return arithmetic.finite(result) if type(result) is float else result

    return Function(call, 1, 1)


def _textual(compute: Callable[..., Value], arity: Literal[1, 2]) -> Function:
    def call(*texts: Value) -> Value:
        return compute(*texts) if type(texts[0]) is str is type(texts[-1]) else None

    return Function(call, arity, arity)


def _extreme(pick: Callable[[Iterable[Value]], Value]) -> Function:
    def call(*values: Value) -> Value:
        kinds = set(map(type, values))
        return pick(values) if kinds <= NUMBER_TYPES or kinds == {str} else None

    return Function(call, 1, ANY)


def _minus(left: Value, right: Value = None) -> Value:
    return arithmetic.negate(left) if right is None else arithmetic.subtract(left, right)


def _round(number: Value, places: Value = 0) -> Value:
    if type(number) not in NUMBER_TYPES or type(places) is not int or abs(places) > MAX_DIGITS:
        return None
    context = Context(prec=3 * MAX_DIGITS, rounding=ROUND_HALF_UP)
    return plain_number(context.quantize(exact(number), Decimal(1).scaleb(-places)))


def _join(items: Value, between: Value) -> Value:
    if type(items) is not Compound or type(between) is not str:
        return None
    return texts.concat(*[piece for item in items.parts for piece in (between, item)][1:])


def _length(value: Value) -> Value:
    if type(value) is Compound:
        return len(value.parts)
    return len(value) if type(value) is str else None


def _get(whole: Value, key: Value) -> Value:
    if type(whole) is not Compound:
        return None
    if isinstance(whole.parts, dict):
        return whole.parts.get(key)
    return whole.parts[key] if type(key) is int and 0 <= key < len(whole.parts) else None


def _each(whole: Value) -> Iterable[Value]:
    return whole.parts if type(whole) is Compound else ()


def _previous(ordered: Value, limit: Value) -> Value:
    if type(ordered) is not Compound or isinstance(ordered.parts, dict):
        return None
    position = bisect_left(ordered.parts, sort_key(limit), key=sort_key)
    return ordered.parts[position - 1] if position else None


def _positions(whole: Value) -> Iterable[Value]:
    return range(len(whole.parts)) if type(whole) is Compound else ()


def _before(text: str, mark: str) -> Value:
    return text.partition(mark)[0] if mark and mark in text else None


def _after(text: str, mark: str) -> Value:
    return text.partition(mark)[2] if mark and mark in text else None


def _has_parts(kind: type) -> Function:
    test = f"type({{0}}) is Compound and type({{0}}.parts) is {kind.__name__}"
    return Function(
        lambda v: _truth(type(v) is Compound and type(v.parts) is kind), 1, 1, test=test
    )


def _on_small_integers(call: Callable[..., Value], op: str, fewest: int = 2) -> Function:
    def is_small(arg: core.Arg) -> bool:
        return not isinstance(arg, str) and type(arg.value) is int and abs(arg.value) < _SMALL

    def quick(args: Sequence[core.Arg], names: Sequence[str], slow: str) -> str:
        tests = [
            f"type({name}) is int and {-_SMALL} < {name} < {_SMALL}"
            for arg, name in zip(args, names, strict=True)
            if not is_small(arg)
        ]
        tests += names[1:] if op in ("//", "%") else []  # the divisor is not 0
        return f"{f' {op} '.join(names)} if {' and '.join(tests) or True} else {slow}"

    return Function(call, fewest, 2, quick=quick)


def _text_test(holds: Callable[[str, str], bool], source: str) -> Function:
    function = _textual(lambda text, part: _truth(holds(text, part)), 2)
    return function._replace(test=f"type({{0}}) is str is type({{1}}) and {source}")


def date_functions(axis: Callable[[], Chronology]) -> dict[str, Function]:
    def bound(call: Callable[..., Value], arity: int) -> Function:
        return Function(lambda *args: call(axis(), *args), arity, arity)

    return {name: bound(*entry) for name, entry in OF_DATES.items()}


BUILT_IN: dict[str, Function] = {
    **date_functions(lambda: PLAIN),
    "+": _on_small_integers(arithmetic.add, "+"),
    "-": _on_small_integers(_minus, "-", fewest=1),
    "*": _on_small_integers(arithmetic.multiply, "*"),
    "/": Function(arithmetic.divide, 2, 2),
    "//": _on_small_integers(arithmetic.floor_divide, "//"),
    "%": _on_small_integers(arithmetic.modulo, "%"),
    "**": Function(arithmetic.power, 2, 2),
    "abs": _numeric(lambda number: arithmetic.negate(number) if number < 0 else number),
    "ln": _numeric(math.log),
    "exp": _numeric(math.exp),
    "sqrt": _numeric(math.sqrt),
    "floor": _numeric(math.floor),
    "ceil": _numeric(math.ceil),
    "round": Function(_round, 1, 2),
    "min": _extreme(min),
    "max": _extreme(max),
    "concat": Function(texts.concat, 1, ANY, grows=True),
    "join": Function(_join, 2, 2, grows=True),
    "lower": _textual(str.lower, 1),
    "upper": _textual(str.upper, 1),
    "starts_with": _text_test(str.startswith, "{0}.startswith({1})"),
    "ends_with": _text_test(str.endswith, "{0}.endswith({1})"),
    "has_text": _text_test(str.__contains__, "{1} in {0}"),
    "text_before": _textual(_before, 2),
    "text_after": _textual(_after, 2),
    "length": Function(_length, 1, 1),
    "get": Function(_get, 2, 2),
    "each": Function(_each, 1, 1, many=True),
    "previous": Function(_previous, 2, 2),
    "position": Function(_positions, 1, 1, many=True),
    "append": Function(lists.append, 2, 2, grows=True),
    "range": Function(lists.numbers, 1, 3, many=True),
    "substring": Function(texts.substring, 2, 3),
    "split": Function(texts.split, 1, 2, grows=True),
    "replace": Function(texts.replace, 3, 3, grows=True),
    "number": Function(texts.number, 1, 1),
    "matches": _textual(lambda text, pattern: _truth(texts.matcher(pattern)(text)), 2),
    "is_number": Function(lambda value: TRUE if type(value) in NUMBER_TYPES else FALSE, 1, 1),
    "is_text": Function(lambda value: _truth(type(value) is str), 1, 1, test="type({0}) is str"),
    "is_id": Function(lambda value: _truth(type(value) is str and is_id(value)), 1, 1),
    "is_list": _has_parts(tuple),
    "is_object": _has_parts(dict),
    tree.LIST: Function(lists.build, 0, MAX_PARTS, grows=True),
    tree.LIST_WITH_REST: Function(lists.prepend, 2, MAX_PARTS, grows=True),
    lists.ITEM: Function(lists.item, 4, 4),
    lists.REST: Function(lists.rest, 2, 2, grows=True),
    # Python's own operations, which only rules in pyDatalog's syntax can reach.
    tree.TUPLE: Function(pythonic.build, 0, MAX_PARTS, grows=True),
    "$plus": _on_small_integers(pythonic.plus, "+")._replace(grows=True),
    "$times": _on_small_integers(pythonic.times, "*")._replace(grows=True),
    "$item": Function(pythonic.item, 2, 2),
    "$slice": Function(pythonic.sliced, 4, 4, grows=True),
    "$range": Function(pythonic.numbers, 1, 3, grows=True),
    "$each": Function(pythonic.members, 1, 1, many=True),
    "$compare": Function(pythonic.compare, 2, 2),
    "$format": Function(pythonic.formatted, 1, ANY, grows=True),
    "$least": Function(pythonic.extreme(min), 1, 1),
    "$greatest": Function(pythonic.extreme(max), 1, 1),
    **{f"$math.{n}": Function(pythonic.of_math(n), *takes) for n, takes in maths.FUNCTIONS.items()},
}


def from_python(functions: Mapping[str, Callable[..., Any]] | None) -> dict[str, Function]:
    """The caller's own functions, wrapped to take and give Python values."""
    if not isinstance(functions, Mapping | None):
        raise BadArgument(f'functions is a mapping, such as {{"name": f}}; got {brief(functions)}.')
    return {name: _wrap(name, function) for name, function in (functions or {}).items()}


def _wrap(name: str, function: Callable[..., Any]) -> Function:
    import inspect

    if not (isinstance(name, str) and name.isidentifier() and name[0].islower()):
        raise BadArgument(f"A function's name must be a lower-case word; got {brief(name)}.")
    if not callable(function):
        raise BadArgument(f"The function `{name}` must be callable; got {brief(function)}.")

    def call(*args: Value) -> Value:
        given = [to_python(arg) for arg in args]
        try:
            result = function(*given)
            return None if result is None else to_engine(result)
        except BudgetExceeded:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, FabulogError) else repr(error)
            raise FunctionError(f"{name}({', '.join(map(brief, given))}): {cause}") from error

    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return Function(call, 0, ANY, grows=True)
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    open_ended = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    fewest = sum(p.default is p.empty for p in positional)
    return Function(call, fewest, ANY if open_ended else len(positional), grows=True)
