"""Generates the loop for a recursion that needs no table for each call."""

from __future__ import annotations

from . import core
from .core import split_head
from .generate import Compiled, remembering
from .joins import Linker, Scope
from .tabling import Loop, Plans, target
from .writer import pack

# Steps that walks may take, beyond those that their answers justify, before they share tables.
_WASTE_ALLOWED = 20_000


def only_tail_calls(plans: Plans) -> bool:
    """Whether every recursive goal ends its rule, and hands its answers up unchanged."""
    for (_, inputs), clauses in plans.items():
        for plan in clauses:
            passed, answered = split_head(plan, inputs)
            if not answered or any(target(goal) in plans for goal in plan.body[:-1]):
                return False
            if (
                plan.body
                and isinstance(last := plan.body[-1], core.Lookup)
                and target(last) in plans
            ):
                bound = core.names(passed) | core.variables(plan.body[:-1])
                results = [arg for i, arg in enumerate(last.args) if i not in last.inputs]
                if results != answered or len(core.names(results) - bound) != len(results):
                    return False
    return True


def walking(
    entry: core.Node, plans: Plans, ident: int, linker: Linker, sharing: Compiled
) -> Compiled:
    """For tail calls: walk from call to call and pour every answer into one set.

    `p(X, Z) :- e(X, Y), p(Y, Z).` then costs the length of a chain, where a table for each Y
    would cost its square. Many long walks with few answers are better off `sharing` tables.
    """
    loop = Loop(entry, plans, linker)
    out, joins, parameters = loop.out, loop.joins, loop.parameters
    out.line(f"waste = s.waste.get({ident})")
    shared = f"{out.constant(sharing)}({', '.join(['s', *parameters])})"
    out.if_thorough(f"return {shared}")  # a walk cannot tell which rules led to an answer
    out.line(f"if waste is not None and waste > {_WASTE_ALLOWED}: return {shared}", "out = set()")
    for node, number in loop.numbers.items():
        first = pack(parameters) if node == entry else ""
        out.line(f"calls{number} = [{first}]; seen{number} = set(calls{number})")
    out.growing = "len(out)"

    def follow(plan: core.Clause, inputs: core.Positions, given: list[str]) -> None:
        last = plan.body[-1] if plan.body else None
        if not isinstance(last, core.Lookup) or target(last) not in plans:
            joins.rule(plan, inputs, given, lambda row: out.line(f"out.add({row})"))
            return
        number = loop.numbers[last.name, last.inputs]

        passed = [last.args[i] for i in last.inputs]

        def call(scope: Scope) -> None:
            out.mark("given", last)
            joins.watch_clock(last, scope)
            out.line(
                f"if (call := {pack(joins.values(passed, scope))}) not in seen{number}:",
                f"    seen{number}.add(call); calls{number}.append(call)",
            )

        with out.block():
            scope: Scope = {}
            joins.enter(plan, inputs, given, scope)
            joins.body(plan.body[:-1], scope, core.names(passed), call)

    with out.block():
        loop.begin_rounds([f"calls{number}" for number in loop.numbers.values()])
        for node, number in loop.numbers.items():
            names = [out.fresh("v") for _ in node[1]]
            with out.block():
                loop.drain(f"calls{number}", pack(names))
                for plan in plans[node]:
                    follow(plan, node[1], names)
    walked = " + ".join(f"len(seen{number})" for number in loop.numbers.values())
    out.line(
        f"s.waste[{ident}] = 0 if waste is None else waste + {walked} - 8 * len(out) - 16",
        "s.charge(n, len(out))",
        f"{joins.memo}[key] = out",
        "return out",
    )
    out.lends = True
    return remembering(joins, entry, ident, parameters)
