"""Asking goals, and adding rules."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from typing import Any, Unpack

from ..engine.functions import Function, from_python
from ..engine.parameters import Params
from ..errors import Diagnostic
from ..ids import WORLD
from ..log.record import RULES, VALUE
from ..rows import Rows
from ..times import ALWAYS, read_time
from .base import Base
from .gate import Gate
from .items import Draft, checked_text
from .perspective import Perspective
from .reasoner import Reasoner, View
from .rulesets import RuleText

Functions = Mapping[str, Callable[..., Any]]


def run_query(view: View, goals: str, params: Params | None = None) -> Rows:
    if isinstance(params, Mapping):
        params = {
            name: read_time(value, view.reasoner.zone) if isinstance(value, date) else value
            for name, value in params.items()
        }
    query = view.queries().get(goals, params)
    return Rows.of(query.columns, query.run(view.session, view.axes._asdict()))


class QueryReads(Base):
    def query(
        self,
        goals: str,
        params: Params | None = None,
        *,
        max_rows: float | None = None,
        max_seconds: float | None = None,
        **perspective: Unpack[Perspective],
    ) -> Rows:
        """The values of the goals' named variables, in order of appearance, sorted.

        `params` give variables their values as data, as if they were written in the goals; those
        variables are not reported.
        """
        with self._lock:
            view = self._view(perspective)
            view.session.start(self._reasoner.budget.adjusted(max_rows, max_seconds))
            return run_query(view, goals, params)


def guarded(reasoner: Reasoner, functions: Mapping[str, Function]) -> dict[str, Function]:
    """The functions, for use in this world, whichever they were used in before."""
    return {name: _guarded(reasoner, function) for name, function in functions.items()}


def _guarded(reasoner: Reasoner, function: Function) -> Function:
    """A function may read the world, so long as that does not move it under the running rule."""

    unguarded = getattr(function.call, "unguarded", function.call)

    def call(*args: Any) -> Any:
        session = reasoner.session()
        before = reasoner.busy, session.budget, session.deadline, session.rows
        try:
            reasoner.busy = True
            return unguarded(*args)
        finally:
            reasoner.busy, session.budget, session.deadline, session.rows = before

    vars(call)["unguarded"] = unguarded
    return function._replace(call=call)


class RuleWrites(Base):
    _gate: Gate

    def add_rules(
        self,
        text: str | os.PathLike[str],
        *,
        syntax: str | None = None,
        save: bool = False,
        functions: Functions | None = None,
    ) -> list[Diagnostic]:
        """Add rules, given as text or as a file, and return any warnings about them.

        They last as long as this object. `save=True` keeps them in the world as a row, which
        `retract` withdraws. `functions` are Python functions that they may call; those are never
        saved. Faulty rules raise RuleError, and change nothing. `syntax="pydatalog"` reads rules
        in pyDatalog's Python syntax, without executing them.
        """
        new = RuleText.read(text, syntax=syntax)
        rules = self._reasoner.rules
        with self._lock, self._changing_rules():
            given = guarded(self._reasoner, from_python(functions))
            known = rules.functions | given
            saved = self._view({}).saved_rules()
            warnings = rules.compile(saved, [*rules.added, new], known).compiler.rulebook.warnings
            if save:
                self._save(new, known)
            added = rules.added if save or new in rules.added else [*rules.added, new]
            rules.replace(self._view({}).saved_rules(), added, known)
        return [warning for warning in warnings if warning.span.source in new.sources]

    def _changing_rules(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _save(self, new: RuleText, functions: Mapping[str, Function]) -> None:
        with self._gate.writing() as write:
            saved = write.view().saved_rules()
            # Saved rules must stand without this object's own, which the next opener lacks.
            self._reasoner.rules.compile(saved, [new], functions)
            text = checked_text("\n".join(source.text for source in new.sources), "The rule text")
            if all(row[VALUE] != text for row in saved):
                called = sorted(name for name in functions if name in text)
                draft = Draft(0, WORLD, "rules", text, "literal", valid_from=ALWAYS, op=RULES)
                more: dict[str, Any] = {"functions": called} if called else {}
                if new.sources[0].syntax != "datalog":
                    more["syntax"] = new.sources[0].syntax
                draft.details = more or None
                write.admit([draft])
