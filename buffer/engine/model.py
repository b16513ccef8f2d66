"""What follows from a program and its facts."""

from __future__ import annotations

import os
import threading
from collections.abc import (
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
)
from functools import partial
from typing import TYPE_CHECKING, Any

from ..common.values import Value, to_python, with_nulls
from ..errors import (
    BadArgument,
    BadGoal,
    Diagnostic,
    RuleError,
    UnknownRelation,
    did_you_mean,
)
from ..syntax import tree
from ..text import counted
from . import core, undefined
from .bulk.choice import BulkSession
from .compiler import Compiler
from .parameters import Params
from .queries import Queries, Query, as_rows, call, in_order
from .rulebook import QUERY
from .session import Budget
from .sorting import OrderBy
from .table import Table, picker
from .typecheck import unmatched

if TYPE_CHECKING:
    from ..common.rows import Rows
    from .proofs.models import Proof, WhyNot
    from .proofs.prover import Prover

_BINDINGS_SHOWN = 10


def _rows(columns: Sequence[str], rows: Iterable[tuple[Value, ...]]) -> Rows:
    from ..common.rows import Rows  # pydantic is slow to import, and `model["p"]` does without it

    return Rows.of(columns, rows)


class Model(Mapping[str, "Relation"]):
    """What follows from a program and its facts. Nothing is derived until it is asked for."""

    def __init__(
        self,
        compiler: Compiler,
        tables: Mapping[str, Table],
        budget: Budget,
        lasting: dict[Any, Any] | None = None,
        missing: Mapping[str, Diagnostic] | None = None,
    ) -> None:
        """Models that are given the same `lasting` share the answers of such predicates."""
        self._compiler = compiler
        self._missing = missing or {}
        self._session = BulkSession(tables=tables)
        self._session.lasting = {} if lasting is None else lasting
        self._budget = budget
        self._queries = Queries(compiler)
        self._lock = threading.RLock()
        self._constraints: Sequence[tree.Rule] = ()

    def __getitem__(self, name: str) -> Relation:
        public = self._compiler.rulebook.listed
        if name not in public:
            hint = did_you_mean(str(name), public) or f"It has: {', '.join(public) or 'none'}."
            raise UnknownRelation(f"The program has no predicate `{name}`. {hint}")
        return Relation(self, self._compiler.predicates[public[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._compiler.rulebook.listed))

    def __len__(self) -> int:
        return len(self._compiler.rulebook.listed)

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self)}>"

    def query(
        self,
        goals: str,
        params: Params | None = None,
        *,
        order_by: OrderBy = None,
        limit: int | None = None,
        max_rows: float | None = None,
        max_seconds: float | None = None,
    ) -> Rows:
        """The values of the goals' named variables, in order of appearance, sorted.

        `params` give variables their values as data; those variables are not reported.
        `order_by` is such as "N desc, Who", and `limit` keeps only the first rows.
        """
        with self._lock:
            query = self._query(goals, params).ordered(order_by, limit)
            self._session.start(self._budget.adjusted(max_rows, max_seconds))
            rows = _rows(query.columns, query.run(self._session, {}))
            return rows.warned_by(partial(unmatched, query.compiler.rulebook.inference))

    def broken(self) -> list[Diagnostic]:
        """Each constraint that is broken, with the first bindings that break it as its `notes`."""
        return [problem for rule in self._constraints for problem in self._breaking(rule)]

    def _breaking(self, constraint: tree.Rule) -> Iterator[Diagnostic]:
        from .proofs.spelling import literal

        names = [var.name for var in tree.variables(constraint.head.args)]
        predicate = self._compiler.predicates[constraint.head.name]
        if predicate.helper:
            message = "this constraint tests a variable that no goal gives a value"
            raise RuleError(Diagnostic("unsafe_variable", message, constraint.span))
        if rows := in_order(self._call((predicate.name, ())), len(names)):
            notes = [
                ", ".join(f"{n} = {literal(value)}" for n, value in zip(names, row, strict=True))
                for row in (rows[:_BINDINGS_SHOWN] if names else ())
            ]
            notes += [f"and {more:,} more"] if (more := len(rows) - _BINDINGS_SHOWN) > 0 else []
            called = (n.name for n in tree.walk(constraint.body) if isinstance(n, tree.Atom))
            spaced = [f"`{name}`" for name in called if "::" in name]
            message = "this constraint" + (f" on {spaced[0]}" if spaced else "") + " is broken"
            message += f" by {counted(len(rows), 'binding')}" if names else ""
            yield Diagnostic("constraint", message, constraint.span, notes=tuple(notes))

    def why(self, goal: str) -> Proof | None:
        """A proof of the goal's first answer, or None if it has none."""
        with self._lock:
            return self._prover(goal).why()

    def why_not(self, goal: str) -> WhyNot:
        """For each rule that could derive the goal, the first of its goals that fails."""
        from .proofs.failures import Failures

        with self._lock:
            return Failures(self._prover(goal)).why_not()

    def _query(self, goals: str, params: Params | None = None) -> Query:
        query = self._queries.get(goals, params)
        if problems := undefined.reached(QUERY, query.compiler.rulebook.predicates, self._missing):
            raise BadGoal(*problems)
        return query

    def _prover(self, goal: str) -> Prover:
        from .proofs.prover import Prover

        self._session.start(self._budget)
        return Prover(self._query(goal), self._session, {})

    def _call(self, node: core.Node, *args: Value) -> Collection[Any]:
        if problems := undefined.reached(
            node[0], self._compiler.rulebook.predicates, self._missing
        ):
            raise RuleError(*problems)
        with self._lock:
            self._session.start(self._budget)
            return call(self._compiler, node, self._session, *args)

    def _derived(self, name: str) -> bool:
        return (self._compiler.planbook.ident((name, ())),) in self._session.memo


class Relation(Set[tuple[Any, ...]]):
    """A predicate's rows, as a read-only set of tuples."""

    def __init__(self, model: Model, predicate: core.Predicate) -> None:
        self._model = model
        self._predicate = predicate

    @classmethod
    def _from_iterable(cls, rows: Iterable[Any]) -> Any:
        return frozenset(rows)

    def _whole(self) -> Collection[Any]:
        predicate = self._predicate
        if all("+" in mode for mode in predicate.modes):
            name = core.shown_name(predicate.name)
            message = f"`{name}` cannot be listed, because a caller must bind a column"
            hint = "Ask for it with `query`, giving a value for each `+` column."
            if predicate.helper:
                hint = "Its rules only test that column. Give it a value in them, or in a `query`."
            raise RuleError(Diagnostic("unsafe_variable", message, predicate.span, hint))
        return self._model._call((predicate.name, ()))

    def __len__(self) -> int:
        return len(self._whole())

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return (tuple(map(to_python, row)) for row in as_rows(self._whole(), self._predicate.arity))

    def __contains__(self, row: object) -> bool:
        name, arity = self._predicate.name, self._predicate.arity
        if not isinstance(row, tuple | list) or len(row) != arity:
            return False
        try:
            values = tuple(map(with_nulls, row))
        except BadArgument:
            return False
        inputs = tuple(i for i, sign in enumerate(self._predicate.modes[0]) if sign != "-")
        inputs = () if self._model._derived(name) else inputs
        found = self._model._call((name, inputs), *(values[position] for position in inputs))
        return picker(core.outputs(arity, inputs))(values) in found

    def to_rows(self) -> Rows:
        """The rows in order, under the names of the declared columns."""
        arity = self._predicate.arity
        columns: Sequence[str] = self._predicate.columns or [f"{n + 1}" for n in range(arity)]
        return _rows(columns, in_order(self._whole(), arity))

    def to_pandas(self) -> Any:
        """Return the rows as a DataFrame."""
        return self.to_rows().to_pandas()

    def to_csv(self, path: str | os.PathLike[str] | None = None, *, force: bool = False) -> str:
        """Return the rows as CSV, which is also written to `path` if one is given."""
        return self.to_rows().to_csv(path, force=force)

    def to_networkx(self, *, directed: bool = True) -> Any:
        """Return the rows as a graph: see `Rows.to_networkx`."""
        return self.to_rows().to_networkx(directed=directed)

    def _repr_html_(self) -> str:
        return self.to_rows()._repr_html_()

    def __repr__(self) -> str:
        return f"<Relation {self._predicate.name}/{self._predicate.arity}>"
