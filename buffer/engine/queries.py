"""Runs goals, and shapes what comes back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..errors import BadGoal, BudgetExceeded, RuleError
from ..syntax.rules import parse_query
from ..text import Source
from ..values import Value, row_key
from . import core
from .compiler import Compiler
from .rulebook import QUERY, Dialect
from .session import Session
from .table import Row

_QUERIES_KEPT = 256


class Query(NamedTuple):
    compiler: Compiler
    columns: list[str]

    def run(self, session: Session, perspective: Mapping[str, Value]) -> list[Row]:
        axes = self.compiler.predicates[QUERY].axes
        node = QUERY, tuple(range(len(axes)))
        found = call(self.compiler, node, session, *(perspective[axis] for axis in axes))
        return in_order(as_rows(found, len(self.columns)))


class Queries:
    """Compiles goals against one rulebook, and keeps the latest."""

    def __init__(self, compiler: Compiler, dialect: Dialect | None = None) -> None:
        self.compiler = compiler
        self.dialect = dialect
        self._kept: dict[str, Query] = {}

    def get(self, text: str) -> Query:
        query = self._kept.pop(text, None) if isinstance(text, str) else None
        if query is None:
            try:
                goals = parse_query(Source("<query>", text))
                rulebook, columns = self.compiler.rulebook.with_query(goals, self.dialect)
            except RuleError as error:
                raise BadGoal(*error.problems) from None
            query = Query(self.compiler.above(rulebook), columns)
            if len(self._kept) >= _QUERIES_KEPT:
                del self._kept[next(iter(self._kept))]
        self._kept[text] = query
        return query


def call(compiler: Compiler, node: core.Node, session: Session, *args: Value) -> Collection[Any]:
    try:
        found: Collection[Any] = compiler.function(node)(session, *args)
    except RecursionError:
        raise BudgetExceeded(
            "Too many predicates are defined one on top of another. Shorten that chain; "
            "a recursive rule can go to any depth."
        ) from None
    return found


def as_rows(found: Iterable[Any], width: int) -> Iterator[Row]:
    return zip(found) if width == 1 else iter(found)


def in_order(rows: Iterable[Row]) -> list[Row]:
    listed = list(rows)
    try:
        return sorted(listed)
    except TypeError:
        return sorted(listed, key=row_key)
