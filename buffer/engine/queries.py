"""Runs goals, and shapes what comes back."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..common.values import Value, row_key
from ..errors import BadGoal, BudgetExceeded, RuleError
from ..syntax import tree
from ..syntax.rules import parse_query
from ..text import Source
from . import core
from .compiler import Compiler
from .parameters import Params, bind, read_params
from .rulebook import QUERY, Dialect
from .session import Session
from .table import Row

_QUERIES_KEPT = 256


class Query(NamedTuple):
    compiler: Compiler
    columns: list[str]
    params: Mapping[str, Value] | None = None
    goals: tuple[tree.Goal, ...] = ()

    def run(self, session: Session, perspective: Mapping[str, Value]) -> list[Row]:
        axes = self.compiler.predicates[QUERY].axes
        node = QUERY, tuple(range(len(axes)))
        given = {**perspective, **self.params} if self.params else perspective
        found = call(self.compiler, node, session, *(given[axis] for axis in axes))
        return in_order(found, len(self.columns))


class Queries:
    """Compiles goals against one rulebook, and keeps the latest."""

    def __init__(self, compiler: Compiler, dialect: Dialect | None = None) -> None:
        self.compiler = compiler
        self.dialect = dialect
        self._kept: dict[Hashable, Query] = {}

    def get(self, text: str, params: Params | None = None) -> Query:
        """`params` give some variables their values, as if they were written there."""
        try:
            if not isinstance(text, str):
                parse_query(Source("<query>", text))  # says what a query is
            if params is None:
                return self._compiled(text, (), {})
            goals, variables = _parsed(text)
            values = read_params(params, variables)
            spelt = self.dialect.spelt_out(goals) if self.dialect else ()
            written = {name: values.pop(name) for name in spelt if name in values}
            return self._compiled(text, tuple(sorted(values)), written)._replace(params=values)
        except RuleError as error:
            raise BadGoal(*error.problems) from None

    def _compiled(self, text: str, passed: tuple[str, ...], written: Mapping[str, Value]) -> Query:
        key = text, passed, *written.items()
        query = self._kept.pop(key, None)
        if query is None:
            goals, rulebook = _parsed(text)[0], self.compiler.rulebook
            if passed or written:
                goals = bind(goals, passed, written)
                rulebook = dataclasses.replace(rulebook, axes=(*rulebook.axes, *passed))
            rulebook, columns = rulebook.with_query(goals, self.dialect)
            query = Query(self.compiler.above(rulebook), columns, goals=goals)
            if len(self._kept) >= _QUERIES_KEPT:
                del self._kept[next(iter(self._kept))]
        self._kept[key] = query
        return query


@lru_cache(_QUERIES_KEPT)
def _parsed(text: str) -> tuple[tuple[tree.Goal, ...], frozenset[str]]:
    goals = parse_query(Source("<query>", text))
    return goals, frozenset(var.name for var in tree.variables(goals)) - {"_"}


def call(compiler: Compiler, node: core.Node, session: Session, *args: Value) -> Collection[Any]:
    try:
        found: Collection[Any] = compiler.function(node)(session, *args)
    except RecursionError:
        raise BudgetExceeded(
            "Too many predicates are defined one on top of another. Shorten that chain; "
            "a recursive rule can go to any depth."
        ) from None
    except MemoryError:
        raise session.out_of_memory() from None
    return found


def as_rows(found: Iterable[Any], width: int) -> Iterator[Row]:
    return zip(found) if width == 1 else iter(found)


def in_order(found: Iterable[Any], width: int) -> list[Row]:
    if sort := getattr(found, "in_order", None):  # columns sort themselves
        return list(sort())
    listed = list(as_rows(found, width))
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=row_key)
