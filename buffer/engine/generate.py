"""Generates the function for a predicate that is not recursive.

It takes the session and the bound arguments, and returns the set of the others.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from . import core
from .joins import Joins, Linker
from .keeping import keepable
from .writer import Code, Writer, as_tuple

Compiled = Callable[..., Any]


def remembering(
    joins: Joins, node: core.Node, ident: int, parameters: Sequence[str], code: Code | None = None
) -> Compiled:
    """Finish a function, so that it first returns any answer that it gave before."""
    out, predicate = joins.out, joins.linker.predicates[node[0]]
    opening = [f"key = {as_tuple([str(ident), *parameters])}"]
    if not (joins.clock and _is_worth_keeping(predicate, node[1])):
        opening += [f"out = {joins.memo}.get(key)", "if out is not None: return out"]
        return out.finish(parameters, opening, code)
    unknown = "s.unknown" if predicate.kept or predicate.background else "s.unknown_unmarked"
    opening += [
        f"out = s.memo.get(key, {unknown})",
        "if out is not None: return s.keeper.answer(key, rule) if out is ASK_KEEPER else out",
    ]
    at = predicate.axes.index(joins.clock) + 1 if joins.clock in predicate.axes else 0
    return keepable(out.finish(parameters, opening, code), at, lends=out.lends)


def _is_worth_keeping(predicate: core.Predicate, inputs: core.Positions) -> bool:
    """A library's steps for one row, or for a pair of things, are too small and too many."""
    if not predicate.trusted or predicate.kept or predicate.background:
        return True
    columns, axes = dict(enumerate(predicate.columns)), len(predicate.axes)
    given = [columns.get(place - axes) for place in inputs[axes:]]
    return "row" not in given and (len(given) < 2 or bool(predicate.cycle))


def _is_test(clause: core.Clause, linker: Linker) -> bool:
    """Whether a clause only reads fields and tables, so that remembering it would cost more."""
    return not any(isinstance(goal, core.Aggregate) for goal in clause.body) and all(
        isinstance(linker.predicates[call.name].external, core.Field | core.Stored)
        for call, _ in core.lookups(clause.body)
    )


def plain(
    node: core.Node,
    plans: Sequence[core.Clause],
    ident: int,
    linker: Linker,
    *,
    metered: bool = True,
    code: Code | None = None,
) -> Compiled:
    name, inputs = node
    predicate = linker.predicates[name]
    sweeps = any(call.shift for plan in plans for call, _ in core.lookups(plan.body))
    out = Writer(metered=metered and (not predicate.trusted or sweeps))
    joins = Joins(out, linker, predicate)
    parameters = [f"a{position}" for position in inputs]
    joins.fixed.update(parameters)
    is_cheap = predicate.trusted and all(_is_test(plan, linker) for plan in plans)
    remembered = predicate.lasting or predicate.background or not is_cheap
    memo = joins.memo

    def leaving(result: str, size: str) -> str:
        charge = f"s.charge(n, {size}); " if out.metered else ""
        remember = f"{memo}[key] = {result}; " if remembered else ""
        return f"{charge}{remember}return {result}"

    if len(inputs) == len(predicate.modes[0]):
        holds = leaving("HOLDS", "1")
        out.if_thorough("holds = False")
        for plan in plans:
            joins.rule(plan, inputs, parameters, lambda _: out.if_thorough("holds = True", holds))
        out.if_thorough(f"if holds: {holds}")
        out.line(leaving("NOTHING", "0"))
    else:
        out.line("out = set()")
        out.growing = "len(out)"
        for plan in plans:
            joins.rule(plan, inputs, parameters, lambda row: out.line(f"out.add({row})"))
        if predicate.trusted:
            # Most answers are tiny, and the garbage collector need not follow a tuple of values.
            out.line("if len(out) < 2: out = (*out,)")
        out.line(leaving("out", "len(out)"))
    if remembered:
        return remembering(joins, node, ident, parameters, code)
    return out.finish(parameters, [], code)
