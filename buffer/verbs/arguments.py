"""Checks the arguments that verbs are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ..common.ids import attribute_name, entity_id
from ..common.values import Compound, Value, to_engine
from ..errors import BadArgument
from ..text import brief
from ..world import standard

T = TypeVar("T")


def entity_argument(given: object) -> str:
    try:
        return entity_id(given)
    except BadArgument as error:
        raise BadArgument(f"{error}. To find a thing by its name, use refer(…).") from None


def one_or_several(given: object) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if several else [given]  # type: ignore[call-overload]


def entity_list(given: object) -> list[str]:
    """One id, or several."""
    return list(map(entity_argument, one_or_several(given)))


def scope_argument(given: object) -> Value:
    return "all" if given is None else Compound(tuple(entity_list(given)))


def attribute_argument(given: object) -> str:
    name = attribute_name(given)
    attribute, swapped = standard.spelling(name)
    if swapped:
        raise BadArgument(
            f"`{name}` is stored the other way round, as `{attribute}` on the thing held. Use "
            f"`{attribute}` on that thing, or contents(…) on its holder."
        )
    return attribute


def checked(name: str, read: Callable[[Any], T], given: object) -> T:
    """Return `read(given)`, naming the argument in any error."""
    try:
        return read(given)
    except BadArgument as error:
        raise BadArgument(f"{name}: {error}.") from None


def value_argument(given: object) -> Value:
    return checked("value", to_engine, given)


def count_argument(name: str, given: object, least: int = 0) -> int:
    if isinstance(given, bool) or not isinstance(given, int) or given < least:
        raise BadArgument(f"{name} must be a whole number, {least} or more; got {brief(given)}.")
    return given
