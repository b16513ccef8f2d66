"""Datalog on its own, with no world: `Program(text).solve(facts)`."""

from __future__ import annotations

import os
from collections.abc import (
    Callable,
    Hashable,
    Iterable,
    Mapping,
    Sequence,
)
from functools import partial
from operator import countOf
from typing import TYPE_CHECKING, Any

from ..common.values import LARGEST_INTEGER, Value, to_engine, with_nulls
from ..errors import (
    BadArgument,
    BrokenConstraint,
    Diagnostic,
    RuleError,
)
from ..syntax import tree
from ..syntax.constraints import is_constraint
from ..syntax.loading import Loader, read_source, text_source
from ..syntax.rules import is_predicate_name
from ..text import Source, brief
from . import core, statistics, undefined
from .bulk.choice import BulkCompiler
from .compiler import Compiler
from .domains import Types, first_misfit
from .engines import DEFAULT, engine_named
from .functions import BUILT_IN, from_python
from .model import Model
from .rulebook import Rulebook
from .session import Budget
from .table import Table, as_int64, cells_of

if TYPE_CHECKING:
    from .profiler.report import Profile

Facts = Mapping[str, Iterable[Any]]
_COMPILERS_KEPT = 64


class Program:
    """Rules, checked and ready to be solved over any facts.

    `text` is rule text, or the path of a rule file as a `Path`. `functions` are Python functions
    that the rules may call. A query that derives more than `max_rows` rows, or runs longer than
    `max_seconds`, raises BudgetExceeded. `syntax` is "datalog" or "pydatalog", and `engine` is
    "compiled" or "pydatalog". `queries` are what a text in pyDatalog's syntax prints or asks.
    """

    def __init__(
        self,
        text: str | os.PathLike[str] | Source | list[Source],
        *,
        syntax: str | None = None,
        engine: str = DEFAULT,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        max_rows: float | None = None,
        max_seconds: float | None = None,
    ) -> None:
        self._budget = Budget().adjusted(max_rows, max_seconds)
        self._engine = engine_named(engine, BulkCompiler)
        self._functions = from_python(functions)
        loader = Loader()
        text = read_source(text, syntax) if isinstance(text, os.PathLike) else text
        is_several = isinstance(text, list) and all(isinstance(each, Source) for each in text)
        given: list[Any] = list(text) if is_several else [text]
        for each in given:
            loader.add(each if isinstance(each, Source) else text_source("<rules>", each, syntax))
        self._statements = loader.above({}, self._functions)
        self._constraints = [
            rule for rule in self._statements if isinstance(rule, tree.Rule) and is_constraint(rule)
        ]
        self.queries: list[str] = list(loader.questions)
        self._convert = with_nulls if loader.has_pydatalog else to_engine
        self._is_script = loader.has_pydatalog
        self._undefined: dict[Hashable, dict[str, Diagnostic]] = {}
        self._rulebooks: dict[Hashable, Rulebook] = {}
        self._compilers: dict[Hashable, Compiler] = {}
        # A predicate that nothing defines may still be given as facts, so that check waits.
        try:
            checked = Rulebook().extend(self._statements, functions=self._functions, lenient=True)
        except RuleError as error:
            typos = [typo for typo in self._likely_typos() if typo not in error.problems]
            raise RuleError(*error.problems, *typos) from None
        self.warnings: list[Diagnostic] = list(checked.warnings)
        self.column_types: Mapping[str, Types] = (
            checked.inference.types if checked.inference else {}
        )
        self._columns = {name: each.columns for name, each in checked.predicates.items()}

    def warnings_given(self, names: Iterable[str]) -> list[Diagnostic]:
        """The `warnings` that still stand if facts will be given for these predicates."""
        given = dict.fromkeys(names)
        if not (given and self.warnings):
            return self.warnings
        rules, functions = self._statements, self._functions
        checked = Rulebook().extend(rules, given=given, functions=functions, lenient=True)
        return [warning for warning in self.warnings if warning in checked.warnings]

    def _likely_typos(self) -> list[Diagnostic]:
        """Rules that are refused anyway need not wait for their facts to hear of these."""
        try:
            Rulebook().extend(self._statements, functions=self._functions)
        except RuleError as error:
            unknown = (p for p in error.problems if p.kind == "unknown_predicate")
            return [problem for problem in unknown if problem.hint.startswith("Did you mean")]
        return []

    def solve(
        self,
        facts: Facts | None = None,
        *,
        check: bool = True,
        max_rows: float | None = None,
        max_seconds: float | None = None,
    ) -> Model:
        """The model of the rules over `facts`, a mapping from predicate names to rows.

        Raises BrokenConstraint if they break a constraint, unless `check` is false.
        """
        if not isinstance(facts, Mapping | None):
            raise BadArgument('Facts are a mapping, such as {"edge": [(1, 2), (2, 3)]}.')
        tables = {
            name: _table(name, _unframed(rows, self._columns.get(name, ())), self._convert)
            for name, rows in (facts or {}).items()
        }
        given = {  # an empty list does not say how many columns it has
            name: table.arity if table.listed or table.arity else None
            for name, table in tables.items()
        }
        key = frozenset(given.items())
        if key not in self._rulebooks:
            known = {*given, *BUILT_IN, *self._functions}
            script = self._statements if self._is_script else []
            empty, self._undefined[key] = undefined.stand_ins(script, known)
            statements = [*self._statements, *empty]
            rulebook = Rulebook().extend(statements, given=given, functions=self._functions)
            self._rulebooks[key] = rulebook
        for name, table in tables.items():
            table.arity = self._rulebooks[key].predicates[name].arity
            if misfit := first_misfit(self.column_types.get(name, ()), table.listed):
                raise BadArgument(f"Row {misfit[0]} of `{name}`: {misfit[1]}")
        compiler = self._compiler(key, statistics.of_tables(tables))
        budget = self._budget.adjusted(max_rows, max_seconds)
        model = Model(compiler, tables, budget, missing=self._undefined[key])
        model._constraints = self._constraints
        if check and (broken := model.broken()):
            raise BrokenConstraint(*broken)
        return model

    def profile(self, goals: str | None = None, facts: Facts | None = None) -> Profile:
        """The time and rows of each rule and goal, in answering `goals` over `facts`.

        With no goals, every predicate that can be listed is derived.
        """
        from .profiler.report import profile_of

        model = self.solve(facts)

        def derive_all() -> None:
            for relation in model.values():
                if any("+" not in mode for mode in relation._predicate.modes):
                    len(relation)

        return profile_of(model._compiler, partial(model.query, goals) if goals else derive_all)

    def _compiler(self, arities: Hashable, sizes: Mapping[str, statistics.Size]) -> Compiler:
        """Facts of the same sizes share their plans and generated code."""
        key, rulebook = (arities, frozenset(sizes.items())), self._rulebooks[arities]

        def size(goal: core.Lookup) -> statistics.Size | None:
            predicate = rulebook.rewritten.get(goal.name) or rulebook.predicates.get(goal.name)
            is_given = predicate is not None and predicate.external == core.Stored(None)
            return sizes[goal.name.partition("$")[0]] if is_given else None

        compiler = self._compilers.pop(key, None) or self._engine(rulebook, sizes=size)
        self._compilers[key] = compiler
        for oldest in list(self._compilers)[:-_COMPILERS_KEPT]:
            self._compilers.pop(oldest, None)
        return compiler


def _unframed(given: Any, columns: Sequence[str]) -> Any:
    """A data frame's rows. If it has all the declared columns, they are taken by name."""
    if not hasattr(given, "itertuples") and not hasattr(given, "iter_rows"):
        return given
    if columns and set(columns) <= set(given.columns):
        given = given[list(columns)]
    return given.iter_rows() if hasattr(given, "iter_rows") else given.itertuples(False, None)


def _table(name: str, given: Iterable[Any], convert: Callable[[Any], Value]) -> Table:
    if not isinstance(name, str) or not is_predicate_name(name):
        raise BadArgument(f"{brief(name)} cannot name a predicate; use a word, such as `edge`.")
    # Looping over a dict or a data frame would give only its keys.
    keyed = hasattr(given, "keys") and not hasattr(given, "tolist")
    if keyed or isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise BadArgument(f"The facts of `{name}` must be rows, such as [(1, 2), (2, 3)].")
    rows = given.tolist() if hasattr(given, "tolist") else list(given)
    if not _all_are(tuple, rows):
        rows = [tuple(row) if isinstance(row, tuple | list) else (row,) for row in rows]
    if len(set(map(len, rows))) > 1:
        odd = next(number for number, row in enumerate(rows) if len(row) != len(rows[0]))
        raise BadArgument(
            f"Row {odd} of `{name}` has {len(rows[odd])} values, but row 0 has {len(rows[0])}. "
            "Give every row the same length."
        )
    cells = cells_of(rows)
    integers = as_int64(cells) if _all_are(int, cells) else b""
    if not integers and not _already_values(cells):
        for number, row in enumerate(rows):
            try:
                rows[number] = tuple(map(convert, row))
            except BadArgument as error:
                raise BadArgument(f"Row {number} of `{name}`: {error}.") from None
    shape: Sequence[int] = getattr(given, "shape", ())  # an empty array still has its columns
    table = Table(rows, len(rows[0]) if rows else shape[1] if len(shape) == 2 else 0)
    table.integers = integers
    return table


def _all_are(kind: type, items: list[Any]) -> bool:
    return set(map(type, items[:64])) <= {kind} and countOf(map(type, items), kind) == len(items)


def _already_values(cells: list[Any]) -> bool:
    """Whether all is text and integers of a lawful size, which need no converting."""
    types = set(map(type, cells))
    if not types <= {int, str} or int not in types:
        return types <= {str}
    if str in types:
        cells = [cell for cell in cells if type(cell) is int]
    return bool(sum(map(abs, cells)) < LARGEST_INTEGER)  # quicker than `max`, and no smaller
