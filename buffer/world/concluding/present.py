"""Carries the fold's answers from one moment to the next, so that a step costs what changed in it.

The rules still give every answer. One is kept until a row of its key starts or stops.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from ...common.values import Value
from ...engine import core
from ...engine.compiler import Compiler
from ...engine.generate import Compiled
from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...log.record import ATTRIBUTE, ENTITY, VALUE, Record

STATE = LIBRARY + "state"
_TRIPLES = (STATE, LIBRARY + "actual")
_TRAITS = (LIBRARY + "is_person", LIBRARY + "is_place")
_YES: Collection[Any] = ((),)
Ask = Callable[..., Collection[Any]]


class Triples:
    """The answers of `state` or `actual` in one frame."""

    __slots__ = ("by_entity", "by_key", "by_value", "keys", "stale")

    def __init__(self) -> None:
        self.keys: dict[Value, Collection[Value]] = {}  # at least those that have rows
        self.by_key: dict[tuple[Value, Value], Collection[Value]] = {}
        self.by_entity: dict[Value, Collection[tuple[Value, Value]]] = {}
        self.by_value: dict[Value, dict[Value, set[Value]]] = {}  # by key, then value
        self.stale: dict[Value, set[Value]] = defaultdict(set)  # missing from `by_value`

    def drop(self, entity: Value, key: Value) -> None:
        self.by_entity.pop(entity, None)
        if key not in self.keys.get(entity, (key,)):
            del self.keys[entity]
        old = self.by_key.pop((entity, key), ())
        if (holders := self.by_value.get(key)) is not None:
            self.stale[key].add(entity)
            for value in old:
                if value in holders:
                    holders[value].discard(entity)


class Standing:
    """One frame as it stands. `until` is the last time whose rows it has caught up with."""

    __slots__ = ("is_merged", "pending", "traits", "triples", "until")

    def __init__(self, until: Any) -> None:
        self.until = until
        self.reset()

    def reset(self) -> None:
        # What was taken back since `until`: some rows, and whether any was a merge.
        self.pending: list[Record] = []
        self.is_merged = False
        self.triples = {name: Triples() for name in _TRIPLES}
        self.traits: dict[str, dict[Value, Collection[Any]]] = {name: {} for name in _TRAITS}

    def drop(self, rows: Iterable[Record], key_of: Ask, rep: Ask) -> None:
        for row in rows:
            (key,) = key_of(row[ATTRIBUTE])
            # The end of a passage may name it the other way round.
            for written in (row[ENTITY],) if key == "in" else (row[ENTITY], row[VALUE]):
                for entity in rep(written):
                    for triples in self.triples.values():
                        triples.drop(entity, key)
                    for trait in () if key == "in" else self.traits.values():
                        trait.pop(entity, None)


def between(times: list[Any], start: Any, end: Any) -> list[Any]:
    return times[bisect_left(times, start) : bisect_right(times, end)]


def carried(compiler: Compiler, node: core.Node, plain: Compiled) -> Compiled:
    """The same function, which looks first at what a step's source has kept.

    `source.standing[axes]` gives that, or None if the read is not of the present.
    """
    name, inputs = node
    if name not in (*_TRIPLES, *_TRAITS):
        return plain
    width = len(compiler.predicates[name].axes)
    given = tuple(place - width for place in inputs[width:])
    if name in _TRAITS:
        return _trait(name, plain, width)
    if 0 not in given and given != (1, 2):
        return plain
    fold = plain if given == (0, 1) else compiler.build((name, tuple(range(width + 2))))
    keys = compiler.function((LIBRARY + "has_key", _leading(compiler, "has_key")))
    pick = [
        compiler.predicates[name].axes.index(a)
        for a in compiler.predicates[LIBRARY + "has_key"].axes
    ]

    def keys_of(s: Session, kept: Triples, axes: Any, entity: Value) -> Any:
        found = kept.keys.get(entity)
        if found is None:
            found = kept.keys[entity] = keys(s, *[axes[place] for place in pick], entity)
        return found

    def values(s: Session, kept: Triples, axes: Any, entity: Value, key: Value) -> Any:
        found = kept.by_key.get((entity, key))
        if found is None:
            has_rows = key in keys_of(s, kept, axes, entity)
            found = kept.by_key[entity, key] = fold(s, *axes, entity, key) if has_rows else ()
        return found

    def pairs(s: Session, kept: Triples, axes: Any, entity: Value) -> Any:
        found = kept.by_entity.get(entity)
        if found is None:
            names = keys_of(s, kept, axes, entity)
            found = {(k, v) for k in names for v in values(s, kept, axes, entity, k)}
            kept.by_entity[entity] = found
        return found

    def holders(s: Session, kept: Triples, axes: Any, key: Value, value: Value) -> Any:
        known = kept.by_value.setdefault(key, {})
        for entity in kept.stale.pop(key, ()):
            for held in values(s, kept, axes, entity, key):
                if held in known:
                    known[held].add(entity)
        if value not in known:
            found = set(plain(s, *axes, key, value))
            for entity in found:  # `drop` must know what each one held
                values(s, kept, axes, entity, key)
            known[value] = found
        return known[value]

    shapes: dict[tuple[int, ...], Callable[..., Any]] = {
        (0,): pairs,
        (0, 1): values,
        (1, 2): holders,
        (0, 2): lambda s, kept, axes, e, v: {k for k, held in pairs(s, kept, axes, e) if held == v},
        (0, 1, 2): lambda s, kept, axes, e, k, v: _YES if v in values(s, kept, axes, e, k) else (),
    }
    answer = shapes[given]

    def function(s: Session, *args: Value) -> Any:
        axes = args[:width]
        standing = s.source.standing[axes]
        if standing is None:
            return plain(s, *args)
        return answer(s, standing.triples[name], axes, *args[width:])

    return function


def _leading(compiler: Compiler, name: str) -> core.Positions:
    return core.required(compiler.predicates[LIBRARY + name].modes[0])


def _trait(name: str, plain: Compiled, width: int) -> Compiled:
    def function(s: Session, *args: Value) -> Any:
        standing = s.source.standing[args[:width]]
        if standing is None:
            return plain(s, *args)
        known = standing.traits[name]
        found = known.get(args[width])
        if found is None:
            found = known[args[width]] = plain(s, *args)
        return found

    return function
