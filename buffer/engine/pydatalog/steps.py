"""Turns planned goals into steps for pyDatalog. Order, arithmetic and aggregates stay outside."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...common.values import Value
from .. import core
from ..aggregates import AGGREGATES, Walk
from ..compiler import Compiler
from ..functions import BUILT_IN
from ..session import rows_in
from ..table import Row
from .clauses import Body, Fetch, Negation, Run, Step, using


def packed(row: Row) -> Any:
    return row[0] if len(row) == 1 else row


def fed(slot: int, args: Sequence[core.Arg]) -> Fetch:
    """A goal that ranges over the rows passed to `Body.solve` in this place."""
    return Fetch(tuple(args), (), lambda run: [packed(row) for row in run.feeds[slot]])


def steps(goals: Iterable[core.Goal], compiler: Compiler) -> list[Step]:
    return [_step(goal, compiler) for goal in goals]


def _step(goal: core.Goal, compiler: Compiler) -> Step:
    if isinstance(goal, core.Lookup):
        return Fetch(goal.args, goal.inputs, _rows(goal, compiler))
    if isinstance(goal, core.Absent):
        return Negation(tuple(sorted(goal.outer)), steps(goal.body, compiler))
    if isinstance(goal, core.Apply):
        return _computed(goal.args, goal.result, _apply(goal.name, compiler))
    if isinstance(goal, core.Aggregate):
        outer = sorted(goal.outer)
        if goal.name == "shortest":
            return _computed((*goal.args[:2], *outer), goal.result, _walk(goal, outer, compiler))
        return _computed(outer, goal.result, _gather(goal, outer, compiler))
    return Fetch(goal.args, (0, 1), _ordered(goal.op)) if goal.op in core.ORDERS else goal


def _computed(args: Sequence[core.Arg], result: core.Arg, rows: Callable[..., Any]) -> Fetch:
    return Fetch((*args, result), tuple(range(len(args))), rows)


def _rows(call: core.Lookup, compiler: Compiler) -> Callable[..., Any]:
    external, inputs = compiler.predicates[call.name].external, call.inputs
    if isinstance(external, core.Field):
        position = external.position

        def field(run: Run, key: Value, *expected: Value) -> Any:
            value = run.session.source.records[key][position]
            return expected == (value,) if expected else (value,)

        return field
    if isinstance(external, core.Provided):
        method = external.methods[inputs]
        return lambda run, *given: getattr(run.session.source, method)(*given)
    if isinstance(external, core.Stored):
        table, name = external.table, call.name.partition("$")[0]
        return lambda run, *given: (
            (table or run.session.tables[name]).index(inputs).get(packed(given), ())
        )
    return lambda run, *given: compiler.function((call.name, inputs))(run.session, *given)


def _ordered(op: str) -> Callable[..., bool]:
    def holds(_: Run, left: Value, right: Value) -> bool:
        try:
            return bool(core.ORDERS[op](left, right))
        except TypeError:
            return False

    return holds


def _apply(name: str, compiler: Compiler) -> Callable[..., Any]:
    function = compiler.functions[name]

    def results(run: Run, *args: Value) -> Any:
        if function is BUILT_IN.get(name):
            result = function.call(*args)
        else:
            with using(run.users_logic):  # a user's function may ask pyDatalog something itself
                result = function.call(*args)
        if function.grows:
            run.session.charge(0, rows_in(result))
        return result if function.many else () if result is None else (result,)

    return results


def _gather(goal: core.Aggregate, outer: list[str], compiler: Compiler) -> Callable[..., Any]:
    aggregator = AGGREGATES[goal.name]
    head = [*goal.args, *(goal.own if aggregator.counts else ())]
    body = Body(head, [fed(0, outer), *steps(goal.body, compiler)])

    def results(run: Run, *group: Value) -> Any:
        rows = body.solve(run.session, [group])
        return aggregator.fold([packed(row[: len(goal.args)]) for row in rows])

    return results


def _walk(goal: core.Aggregate, outer: list[str], compiler: Compiler) -> Callable[..., Any]:
    body = Body(goal.args[3:], [fed(0, [*outer, goal.args[2]]), *steps(goal.body, compiler)])

    def results(run: Run, start: Value, end: Value, *group: Value) -> Any:
        walk = Walk(start, end)
        for node in walk:
            run.session.charge(1, 0)
            walk.found += map(packed, body.solve(run.session, [(*group, node)]))
        return walk.routes()

    return results
