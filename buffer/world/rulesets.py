"""The rules that users add to a world, compiled on top of the standard ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from ..common.chronology import Chronology
from ..engine.compiler import Compiler
from ..engine.estimates import Sizes
from ..engine.functions import ANY, Function, date_functions
from ..engine.queries import Queries
from ..errors import FunctionError
from ..log.record import SEQ, VALUE, Record, details
from . import heads
from .census import Census
from .compiling import compiled
from .dialect import WorldDialect
from .ruletext import RuleText
from .sizes import size_of
from .time_columns import TimeColumns

_FEWEST_ROWS_PLANNED_FOR = 512  # smaller worlds share their plans and generated code


def _not_given(name: str) -> Function:
    def call(*_: Any) -> NoReturn:
        raise FunctionError(
            f"Rules saved in this world call `{name}`. Python code is never saved, so pass it "
            f'again: World(path, functions={{"{name}": …}}), or --functions FILE.py.'
        )

    return Function(call, 0, ANY)


def _sized(compiler: Compiler, sizes: Sizes) -> Compiler:
    """A copy of the layers above the standard rules, with no plans yet."""
    assert compiler.parent is not None
    if compiler.parent.parent is None:
        return type(compiler)(compiler.rulebook, compiler.parent, sizes)
    return _sized(compiler.parent, sizes).above(compiler.rulebook)


class Rulesets:
    def __init__(self, standard: Compiler, axis: Callable[[], Chronology]) -> None:
        self._axis, self._of_dates = axis, date_functions(axis)
        self.standard = self.plain = standard  # `plain` knows nothing of concluded rows
        self.added: list[RuleText] = []
        self.functions: dict[str, Function] = {}
        self._own: dict[str, Queries] = {}
        self._compiled: dict[tuple[Any, ...], Queries] = {}
        self._planned: tuple[Queries, object, Queries] | None = None

    def compile(
        self, saved: Sequence[Record], added: Iterable[RuleText], functions: Mapping[str, Function]
    ) -> Queries:
        texts = [*map(RuleText.saved_in, saved), *added]
        wanted = [name for record in saved for name in details(record).get("functions", ())]
        callable_ = {**self._of_dates, **{name: _not_given(name) for name in wanted}, **functions}
        return compiled(self.standard, tuple(texts), callable_, self._axis)

    def without_users(self, pack: str = "") -> Queries:
        """The standard rules and a pack, whatever names a user has taken."""
        if pack not in self._own:
            texts = [RuleText.read(f".use {pack}.")] if pack else []
            self._own[pack] = self.compile([], texts, {})
        return self._own[pack]

    def may_conclude(self, saved: Iterable[Record]) -> bool:
        texts = [*map(RuleText.saved_in, saved), *self.added]
        return any(map(heads.concludes, texts))

    def stand_on(self, standard: Compiler) -> None:
        self.standard, self._compiled, self._own = standard, {}, {}

    def time_columns(self, saved: Sequence[Record]) -> TimeColumns:
        dialect = self.queries(saved).dialect
        assert isinstance(dialect, WorldDialect)
        return dialect.times

    def queries(self, saved: Sequence[Record]) -> Queries:
        key = tuple((record[SEQ], record[VALUE]) for record in saved)
        if key not in self._compiled:
            self._compiled[key] = self.compile(saved, self.added, self.functions)
        return self._compiled[key]

    def planned(self, queries: Queries, census: Census) -> Queries:
        """The same rules, planned again only when the census has a new edition."""
        if census.head < _FEWEST_ROWS_PLANNED_FOR:
            return queries
        if self._planned is None or self._planned[:2] != (queries, census.edition):
            sizes = partial(size_of, census, queries.compiler.predicates)
            planned = Queries(_sized(queries.compiler, sizes), queries.dialect)
            self._planned = queries, census.edition, planned
        return self._planned[2]

    def replace(
        self, saved: Sequence[Record], added: list[RuleText], functions: dict[str, Function]
    ) -> Queries:
        """Put other rules in force. If they are faulty, the old ones stay."""
        queries = self.compile(saved, added, functions)
        self.added, self.functions = added, functions
        self._compiled = {tuple((record[SEQ], record[VALUE]) for record in saved): queries}
        return queries
