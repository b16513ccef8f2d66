"""The sizes of the standard predicates, from the census and the names of their columns."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..common.values import Compound
from ..engine import core
from ..engine.statistics import Size
from . import heads
from .census import ENTITIES, FRAMES, TIMES, VALUES, Census, Tally

# The field of the log's rows that a declared column of this name ranges over.
_FIELDS = (
    dict.fromkeys(("entity", "event", "thing", "ids"), ENTITIES)
    | dict.fromkeys(("value", "kind", "container", "who"), VALUES)
    | dict.fromkeys(("time", "from", "to"), TIMES)
    | {"frame": FRAMES}
)
_NAMING_ATTRIBUTE = ("attribute", "key", "role")
_OF_ONE_ATTRIBUTE = {"kind": "kind", "container": "in"}
_FEW = 8  # the attributes of a thing, and the frames of a world whose minds are concluded


def _named_args(predicate: core.Predicate, goal: core.Lookup) -> dict[str, core.Arg]:
    return dict(zip(predicate.columns, goal.args[len(predicate.axes) :], strict=False))


def _attribute(named: dict[str, core.Arg]) -> core.Arg | None:
    """What says which attribute a goal reads, if it reads one."""
    for column, arg in named.items():
        if column in _NAMING_ATTRIBUTE:
            return arg
        if column in _OF_ONE_ATTRIBUTE:
            return core.Constant(_OF_ONE_ATTRIBUTE[column])
    return None


def _tally(census: Census, attribute: core.Arg | None) -> Tally:
    if isinstance(attribute, core.Constant) and type(attribute.value) is str:
        return census.tally(attribute.value)
    return census.whole()


def size_of(census: Census, known: core.Predicates, goal: core.Lookup) -> Size | None:
    """As `estimates.Sizes`. The goal's constants are allowed for, and so have one value."""
    predicate = known.get(goal.name)
    if predicate is None or isinstance(predicate.external, core.Stored):
        return None
    if not predicate.trusted and predicate.external is None:
        return None
    named, mode = _named_args(predicate, goal), predicate.modes[0]
    attribute = _attribute(named)
    if len(named) != predicate.arity or "+" in mode[len(predicate.axes) :]:
        rows, columns = 1.0, [(math.inf, 0.0)] * predicate.arity  # a test, or a function
    elif attribute is None:
        rows, columns = _of_any_rows(census.whole().size, named)
    else:
        rows, columns = _of_keys(census, known, attribute, named)
    columns = [(1, 0)] * len(predicate.axes) + columns
    for position, arg in enumerate(goal.args):
        columns[position] = columns[position] if isinstance(arg, str) else (1, 0)
    distinct = tuple(min(max(count, 1), 1e9) for count, _ in columns)
    return Size(rows, distinct, tuple(skew for _, skew in columns))


def _of_any_rows(log: Size, named: dict[str, core.Arg]) -> tuple[float, list[tuple[float, float]]]:
    """A row for each frame, or else each time, or else each entity."""
    fields = {_FIELDS.get(column) for column in named}
    field = FRAMES if FRAMES in fields else TIMES if fields == {TIMES} else ENTITIES
    rows = max(log.distinct[field], _FEW)
    is_picked = any(isinstance(arg, core.Constant) for arg in named.values())
    return min(rows, _FEW) if is_picked else rows, [(rows, 0)] * len(named)


def _of_keys(
    census: Census, known: core.Predicates, attribute: core.Arg, named: dict[str, core.Arg]
) -> tuple[float, list[tuple[float, float]]]:
    """A row for each key; or for each of the log's rows, if it tells the keys' history."""
    fields = {_FIELDS.get(column): arg for column, arg in named.items()}
    is_history, keys = TIMES in fields or "id" in named, _FEW if isinstance(attribute, str) else 1
    if isinstance(fields.get(ENTITIES), core.Constant) and not is_history:
        return keys, [(keys, 0)] * len(named)  # a point read should not wait for a count
    size, common = tally = _tally(census, attribute)
    unwritten = attribute.value if isinstance(attribute, core.Constant) else None
    if tally == Tally() and unwritten is not None and unwritten in heads.attributes(known):
        size = census.whole().size  # to count its concluded rows would work them all out
    rows = size.rows if is_history else min(size.rows, size.distinct[ENTITIES] * keys)
    if isinstance(fields.get(ENTITIES), core.Constant):
        rows /= size.distinct[ENTITIES]
    if isinstance(value := fields.get(VALUES), core.Constant):
        others = max(size.distinct[VALUES] - len(common), 1)
        rows *= common.get(value.value, max(1 - sum(common.values()), 0.005) / others)

    def spread(column: str) -> tuple[float, float]:
        if (field := _FIELDS.get(column)) is None:
            return rows if column == "id" else keys, 0
        return min(size.distinct[field], rows), size.skew[field] if field == VALUES else 0

    return rows, list(map(spread, named))


def folds_of(
    census: Census, predicate: core.Predicate, goal: core.Lookup, times: Sequence[object] = ()
) -> float:
    """About how many keys a standard rule folds, if it reads at these times or at its own."""
    named = _named_args(predicate, goal)
    attribute = _attribute(named)
    given = [arg for column, arg in named.items() if _FIELDS.get(column) == ENTITIES]
    size = _tally(census, attribute).size
    if not given or isinstance(given[0], str):
        if times:
            return len(times) * size.distinct[ENTITIES]
        return size.rows * (1 if attribute else math.sqrt(size.distinct[TIMES]))
    entities = given[0].value
    # A row's key is likelier than others to be a long one, and each of its folds reads its past.
    turns = len(times) or size.rows * (1 / size.distinct[ENTITIES] + size.skew[ENTITIES] ** 2)
    return (len(entities.parts) if isinstance(entities, Compound) else 1) * turns * (1 + turns / 64)
