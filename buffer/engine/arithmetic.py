"""Arithmetic on engine values. None means no match: text, a division by zero, an overflow.

Numbers as people write them are exact, so 0.1 + 0.2 is 0.3. A float that needs 16 or more digits
is taken to be a rounded result already, and what is computed from it is rounded to a float too.
"""

from __future__ import annotations

import decimal
import math
import operator
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from functools import lru_cache, reduce

from ..common.values import (
    LARGEST_INTEGER,
    MAX_DIGITS,
    NUMBER_TYPES,
    Number,
    Value,
    exact,
    plain_float,
    plain_number,
)
from ..errors import BudgetExceeded

EXACT = decimal.Context(prec=3 * MAX_DIGITS)
_ROUNDED = decimal.Context(prec=34)
_remembered = lru_cache(
    1024, typed=True
)  # decimals are slow, and the same few come again and again
Operation = Callable[[Value, Value], Number | None]


def _too_large() -> BudgetExceeded:
    return BudgetExceeded(
        f"A number grew past {MAX_DIGITS:,} digits. Bound the rule that computes it."
    )


def is_rounded(number: Number) -> bool:
    return type(number) is float and float(f"{number:.15g}") != number


def finite(number: float) -> Number | None:
    return plain_float(number) if math.isfinite(number) else None


def _settle(result: Decimal, operands: Collection[Number]) -> Number | None:
    return settled(result, any(map(is_rounded, operands)))


def settled(result: Decimal, rounded: bool) -> Number | None:
    """An exact result as a value. It is `rounded` if any of its operands was."""
    if not result.is_finite():
        return None
    if rounded:
        return finite(float(result))
    if abs(result.adjusted()) >= MAX_DIGITS or len(result.as_tuple().digits) > MAX_DIGITS:
        raise _too_large()
    return plain_number(result)


def _exactly(
    on_integers: Callable[[int, int], int], on_decimals: Callable[[Decimal, Decimal], Decimal]
) -> Operation:
    @_remembered
    def of_decimals(left: Number, right: Number) -> Number | None:
        return _settle(on_decimals(exact(left), exact(right)), (left, right))

    def apply(left: Value, right: Value) -> Number | None:
        try:
            if type(left) is int and type(right) is int:
                whole = on_integers(left, right)
                if whole.bit_length() > 64 and abs(whole) >= LARGEST_INTEGER:
                    raise _too_large()
                return whole
            if type(left) in NUMBER_TYPES and type(right) in NUMBER_TYPES:
                return of_decimals(left, right)
        except ArithmeticError:
            pass
        return None

    return apply


def _floor_quotient(left: Decimal, right: Decimal) -> Decimal:
    quotient, rest = EXACT.divmod(left, right)
    return EXACT.subtract(quotient, 1) if rest and (rest < 0) != (right < 0) else quotient


def _remainder(left: Decimal, right: Decimal) -> Decimal:
    return EXACT.subtract(left, EXACT.multiply(right, _floor_quotient(left, right)))


add = _exactly(operator.add, EXACT.add)
subtract = _exactly(operator.sub, EXACT.subtract)
multiply = _exactly(operator.mul, EXACT.multiply)
floor_divide = _exactly(operator.floordiv, _floor_quotient)
modulo = _exactly(operator.mod, _remainder)


def negate(number: Value) -> Number | None:
    if isinstance(number, Decimal):
        return plain_number(number.copy_negate())
    return -number if type(number) in NUMBER_TYPES else None


def divide(left: Value, right: Value) -> Number | None:
    if type(left) not in NUMBER_TYPES or type(right) not in NUMBER_TYPES or right == 0:
        return None
    if type(left) is int and type(right) is int and left % right == 0:
        return left // right
    return _quotient(left, right)


@_remembered
def _quotient(left: Number, right: Number) -> Number | None:
    top, bottom = exact(left), exact(right)
    # A quotient that ends gains fewer than four digits for each digit of the divisor.
    digits = len(top.as_tuple().digits) + 4 * len(bottom.as_tuple().digits)
    context = decimal.Context(prec=max(digits, _ROUNDED.prec), flags=[])
    quotient = context.divide(top, bottom)
    if context.flags[decimal.Inexact]:
        return finite(float(quotient))
    return _settle(quotient, (left, right))


def power(base: Value, exponent: Value) -> Number | None:
    if type(base) not in NUMBER_TYPES or type(exponent) not in NUMBER_TYPES:
        return None
    if type(base) is int and type(exponent) is int and exponent >= 0:
        if (abs(base).bit_length() - 1) * exponent > 4 * MAX_DIGITS:
            raise _too_large()
        return multiply(base**exponent, 1)
    try:
        if type(exponent) is int and abs(exponent) <= 64:
            return finite(float(_ROUNDED.power(exact(base), exponent)))
        return finite(math.pow(base, exponent))
    except (ArithmeticError, ValueError):
        return None


def numbers_among(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if type(value) in NUMBER_TYPES]


_exact_term, _is_rounded_term = _remembered(exact), _remembered(is_rounded)


def total(numbers: Collection[Number]) -> Number | None:
    """The exact sum, whatever the order."""
    if set(map(type, numbers)) <= {int}:
        return sum(numbers)
    return settled(
        reduce(EXACT.add, map(_exact_term, numbers)), any(map(_is_rounded_term, numbers))
    )


def mean(values: Iterable[Value]) -> Number | None:
    """Values that are not numbers are left out."""
    numbers = numbers_among(values)
    return divide(total(numbers), len(numbers))
