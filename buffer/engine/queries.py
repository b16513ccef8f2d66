"""Runs goals, and shapes what comes back."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..common.values import Value, row_key
from ..errors import BadGoal, BudgetExceeded, RuleError
from ..syntax import tree
from ..syntax.rules import parse_ordered_query, parse_program, parse_query
from ..text import Source
from . import core, sorting
from .compiler import Compiler
from .parameters import Params, bind, read_params
from .rulebook import QUERY, Dialect
from .session import Session
from .table import Row

_QUERIES_KEPT = 256
_Parsed = tuple[tuple[tree.Goal, ...], frozenset[str], tree.Order]


class Query(NamedTuple):
    compiler: Compiler
    columns: list[str]
    params: Mapping[str, Value] | None = None
    goals: tuple[tree.Goal, ...] = ()
    order: tree.Order = tree.Order()

    def ordered(self, order_by: sorting.OrderBy, limit: int | None) -> Query:
        if order_by is None and limit is None:
            return self
        return self._replace(order=sorting.amended(self.order, order_by, limit))

    def run(self, session: Session, perspective: Mapping[str, Value]) -> list[Row]:
        return self.arranged(self.answer(session, perspective))

    def answer(self, session: Session, perspective: Mapping[str, Value]) -> Collection[Any]:
        axes = self.compiler.predicates[QUERY].axes
        node = QUERY, tuple(range(len(axes)))
        given = {**perspective, **self.params} if self.params else perspective
        return call(self.compiler, node, session, *(given[axis] for axis in axes))

    def arranged(self, found: Collection[Any]) -> list[Row]:
        rows = in_order(found, len(self.columns))
        is_plain = not self.order.keys and self.order.limit is None
        return rows if is_plain else sorting.arranged(rows, self.order, self.columns)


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
            goals, variables, _ = _parsed(text)
            values = read_params(params, variables)
            spelt = self.dialect.spelt_out(goals) if self.dialect else ()
            written = {name: values.pop(name) for name in spelt if name in values}
            return self._compiled(text, tuple(sorted(values)), written)._replace(params=values)
        except RuleError as error:
            raise BadGoal(*error.problems) from None

    def rule(self, source: Source, dialect: Dialect | None = None) -> Compiler:
        """Compile a declaration and its one rule as the goal, so that it can have `+` columns."""
        declaration, rule = parse_program(source)
        assert isinstance(declaration, tree.Declaration) and isinstance(rule, tree.Rule)
        named = declaration._replace(name=QUERY), rule._replace(head=rule.head._replace(name=QUERY))
        return self.compiler.above(self.compiler.rulebook.extend(named, dialect=dialect))

    def _compiled(self, text: str, passed: tuple[str, ...], written: Mapping[str, Value]) -> Query:
        key = text.span if isinstance(text, tree.Question) else text, passed, *written.items()
        query = self._kept.pop(key, None)
        if query is None:
            (goals, _, order), rulebook = _parsed(text), self.compiler.rulebook
            if passed or written:
                goals = bind(goals, passed, written)
                rulebook = dataclasses.replace(rulebook, axes=(*rulebook.axes, *passed))
            rulebook, columns = rulebook.with_query(goals, self.dialect)
            query = Query(self.compiler.above(rulebook), columns, goals=goals, order=order)
            if len(self._kept) >= _QUERIES_KEPT:
                del self._kept[next(iter(self._kept))]
        self._kept[key] = query
        return query


def _parsed(text: str) -> _Parsed:
    if isinstance(text, tree.Question):
        return text.goals, _named(text.goals), tree.Order()
    return _parsed_text(text)


@lru_cache(_QUERIES_KEPT)
def _parsed_text(text: str) -> _Parsed:
    goals, order = parse_ordered_query(Source("<query>", text))
    return goals, _named(goals), order


def _named(goals: tuple[tree.Goal, ...]) -> frozenset[str]:
    return frozenset(var.name for var in tree.variables(goals)) - {"_"}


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
