"""Asking goals, and adding rules."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import date
from typing import Any, Unpack

from ..common.ids import WORLD
from ..common.rows import Rows
from ..common.times import ALWAYS
from ..engine.functions import Function, from_python
from ..engine.parameters import Params
from ..errors import Diagnostic
from ..log.record import RULES, VALUE
from ..world.access import (
    Readable,
    Writable,
    changing_rules,
    locked,
    reading,
    reasoner_of,
    view_of,
    writing,
)
from ..world.functions import Functions, guarded
from ..world.items import Draft, checked_text
from ..world.perspective import Perspective
from ..world.reasoner import View
from ..world.rulesets import RuleText


def run_query(view: View, goals: str, params: Params | None = None) -> Rows:
    if isinstance(params, Mapping):
        params = {
            name: view.chronology.read(value) if isinstance(value, date) else value
            for name, value in params.items()
        }
    query = view.queries().get(goals, params)
    found = query.run(view.session, view.axes._asdict())
    sorts = view.time_columns().variables(query.goals)
    return Rows.of(query.columns, found, view.chronology, sorts)


def query(
    world: Readable,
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
    with reading(world, perspective) as view:
        view.session.start(reasoner_of(world).budget.adjusted(max_rows, max_seconds))
        return run_query(view, goals, params)


def add_rules(
    world: Writable,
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
    rules = reasoner_of(world).rules
    with locked(world), changing_rules(world):
        given = guarded(reasoner_of(world), from_python(functions))
        known = rules.functions | given
        saved = view_of(world).saved_rules()
        warnings = rules.compile(saved, [*rules.added, new], known).compiler.rulebook.warnings
        if save:
            _save(world, new, known)
        added = rules.added if save or new in rules.added else [*rules.added, new]
        rules.replace(view_of(world).saved_rules(), added, known)
    return [warning for warning in warnings if warning.span.source in new.sources]


def _save(world: Writable, new: RuleText, functions: Mapping[str, Function]) -> None:
    with writing(world) as write:
        saved = write.view().saved_rules()
        # Saved rules must stand without this object's own, which the next opener lacks.
        reasoner_of(world).rules.compile(saved, [new], functions)
        text = checked_text("\n".join(source.text for source in new.sources), "The rule text")
        if all(row[VALUE] != text for row in saved):
            called = sorted(name for name in functions if name in text)
            draft = Draft(0, WORLD, "rules", text, "literal", valid_from=ALWAYS, op=RULES)
            more: dict[str, Any] = {"functions": called} if called else {}
            if new.sources[0].syntax != "datalog":
                more["syntax"] = new.sources[0].syntax
            draft.details = more or None
            write.admit([draft])
