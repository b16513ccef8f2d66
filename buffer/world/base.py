"""What every family of verbs can count on, in a World and in a Reader."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from ..errors import BadArgument
from ..ids import attribute_name, entity_id
from ..text import brief
from ..times import Time, When, read_time
from ..values import Compound, Value, to_engine
from . import standard
from .reasoner import Reasoner, View


class Base:
    _reasoner: Reasoner
    _lock: AbstractContextManager[Any]

    def _view(self, perspective: Mapping[str, Any]) -> View:
        """Hold `_lock` from before this call until the view is no longer used."""
        return self._reasoner.view(perspective)

    def _time(self, name: str, given: When | None) -> Time | None:
        try:
            return None if given is None else read_time(given, self._reasoner.zone)
        except BadArgument as error:
            raise BadArgument(f"{name}: {error}.") from None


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


def value_argument(given: object) -> Value:
    try:
        return to_engine(given)
    except BadArgument as error:
        raise BadArgument(f"value: {error}.") from None


def count_argument(name: str, given: object, least: int = 0) -> int:
    if isinstance(given, bool) or not isinstance(given, int) or given < least:
        raise BadArgument(f"{name} must be a whole number, {least} or more; got {brief(given)}.")
    return given
