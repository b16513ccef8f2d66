"""Asking goals, and adding rules."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, Unpack

from ..common.ids import WORLD
from ..common.rows import Rows
from ..common.times import ALWAYS
from ..engine.functions import Function, from_python
from ..engine.parameters import Params
from ..engine.queries import Query
from ..engine.sorting import OrderBy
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
from ..world.perspective import Axes, Perspective
from ..world.reasoner import View
from ..world.ruletext import RuleText
from .warnings import about_query, about_rules


def prepared(view: View, goals: str, params: Params | None = None) -> Query:
    if isinstance(params, Mapping):
        params = {
            name: view.chronology.read(value) if isinstance(value, date) else value
            for name, value in params.items()
        }
    return view.planned().get(goals, params)


def run_query(view: View, query: Query) -> Rows:
    found = query.run(view.session, view.axes._asdict())
    sorts = view.time_columns().variables(query.goals)
    return Rows.of(query.columns, found, view.chronology, sorts)


def _warnings(world: Readable, asked: Query, axes: Axes, head: int) -> list[Diagnostic]:
    """As things stood when the query ran."""
    with reading(world, {}) as view:
        if view.reasoner.index.head != head:
            axes = axes._replace(asserted_as_of=min(head, axes.asserted_as_of))
        return about_query(view.at(**axes._asdict()), asked)


def query(
    world: Readable,
    goals: str,
    params: Params | None = None,
    *,
    order_by: OrderBy = None,
    limit: int | None = None,
    max_rows: float | None = None,
    max_seconds: float | None = None,
    **perspective: Unpack[Perspective],
) -> Rows:
    """The values of the goals' named variables, in order of appearance, sorted.

    `params` give variables their values as data, as if they were written in the goals; those
    variables are not reported. `order_by` is such as "N desc, Who", and `limit` keeps only the
    first rows. The result's `warnings` tell of misspelt attributes and disputed keys.
    """
    with reading(world, perspective) as view:
        view.session.start(reasoner_of(world).budget.adjusted(max_rows, max_seconds))
        asked = prepared(view, goals, params).ordered(order_by, limit)
        later = partial(_warnings, world, asked, view.axes, view.reasoner.index.head)
        return run_query(view, asked).warned_by(later)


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
        rulebook = rules.compile(saved, [*rules.added, new], known).compiler.rulebook
        warnings = about_rules(view_of(world), rulebook)
        if save:
            _save(world, new, known)
        added = rules.added if save or new in rules.added else [*rules.added, new]
        rules.replace(view_of(world).saved_rules(), added, known)
    return [warning for warning in warnings if warning.span.source in new.sources]


def use_rules(world: Writable, texts: Sequence[RuleText]) -> list[Diagnostic]:
    """Put these in place of all the rules added so far, which stay if these are faulty."""
    with locked(world):
        rulesets = reasoner_of(world).rules
        queries = rulesets.replace(view_of(world).saved_rules(), list(texts), rulesets.functions)
        return list(dict.fromkeys(about_rules(view_of(world), queries.compiler.rulebook)))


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
            more |= new.layout()
            if new.sources[0].syntax != "datalog":
                more["syntax"] = new.sources[0].syntax
            draft.details = more or None
            write.admit([draft])
