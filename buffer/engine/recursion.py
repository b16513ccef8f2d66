"""Generates the semi-naive loop for a group of mutually recursive calls, seeded by demand.

Each rule is cut at its recursive goals. A binding that reaches a cut waits there and demands the
call that it needs. Each round joins only what is new: new bindings with the answers so far, and
new answers with the bindings that wait. Python never recurses, so depth costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from . import core
from .core import split_head
from .generate import Compiled, recall
from .joins import Joins, Linker, Scope
from .writer import Writer, as_tuple, pack

Plans = Mapping[core.Node, Sequence[core.Clause]]

# Steps that walks may take, beyond those that their answers justify, before they share tables.
_WASTE_ALLOWED = 20_000


class _Cut(NamedTuple):
    """A recursive goal: which rule it is in, what is carried over it, and what it joins on."""

    number: int
    node: core.Node
    plan: core.Clause
    position: int
    call: core.Lookup
    carried: list[str]
    joined: core.Positions


def _target(goal: core.Goal) -> core.Node | None:
    return (goal.name, goal.inputs) if isinstance(goal, core.Lookup) else None


class _Loop:
    """What the two kinds of loop have in common."""

    def __init__(self, entry: core.Node, plans: Plans, linker: Linker) -> None:
        self.plans = plans
        self.numbers = {node: number for number, node in enumerate(plans)}
        self.out = Writer(metered=True)
        self.trusted = trusted = linker.predicates[entry[0]].trusted
        self.joins = Joins(self.out, linker, remember_aggregates=not trusted)
        self.parameters = [f"a{position}" for position in entry[1]]

    def begin_rounds(self, queues: Sequence[str]) -> None:
        self.out.line(f"while {' or '.join(queues)}:")
        self.out.indent += 1
        if not self.trusted:
            self.out.line("s.rounds += 1")

    def drain(self, queue: str, target: str) -> None:
        self.out.open_if(queue)
        self.out.line(f"batch, {queue} = {queue}, []", "s.rows += len(batch)")
        self.out.open_for(target, "batch")


class _Tabling(_Loop):
    def __init__(
        self, entry: core.Node, plans: Plans, idents: Mapping[core.Node, int], linker: Linker
    ):
        super().__init__(entry, plans, linker)
        self.entry = entry
        self.idents = idents
        self.cuts: list[_Cut] = []
        for node, clauses in plans.items():
            for plan in clauses:
                self.cut_up(node, plan)

    def cut_up(self, node: core.Node, plan: core.Clause) -> None:
        bound = core.names(split_head(plan, node[1])[0])
        for position, goal in enumerate(plan.body):
            if isinstance(goal, core.Lookup) and _target(goal) in self.plans:
                later = core.variables(plan.body[position:]) | core.names(plan.head)
                joined = tuple(
                    i for i, arg in enumerate(goal.args) if not isinstance(arg, str) or arg in bound
                )
                carried = sorted(bound & later)
                self.cuts.append(_Cut(len(self.cuts), node, plan, position, goal, carried, joined))
            bound |= core.variables([goal])

    def write(self) -> Compiled:
        out, queues = self.out, []
        for number in self.numbers.values():
            out.line(f"table{number} = {{}}; demands{number} = []; answers{number} = []")
            queues += [f"demands{number}", f"answers{number}"]
        for number in range(len(self.cuts)):
            out.line(f"seen{number} = set(); arrivals{number} = []")
            out.line(f"waiting{number} = {{}}; offered{number} = {{}}")
            queues.append(f"arrivals{number}")
        self.demand(self.entry, self.parameters)
        with out.block():
            self.begin_rounds(queues)
            for node in self.plans:
                self.meet_demands(node)
            for cut in self.cuts:
                self.admit_arrivals(cut)
            for node in self.plans:
                self.offer_answers(node)
        out.line("s.charge(n, 0)")
        for node, number in self.numbers.items():
            remember = f"s.memo[({self.idents[node]},) + call] = rows"
            out.line(f"for call, rows in table{number}.items(): {remember}")
        out.line("return s.memo[key]")
        return out.finish(self.parameters, recall(self.idents[self.entry], self.parameters))

    def demand(self, node: core.Node, values: Sequence[str]) -> None:
        number = self.numbers[node]
        call = self.out.assign("call", as_tuple(values))
        self.out.line(
            f"if {call} not in table{number}:",
            f"    table{number}[{call}] = set(); demands{number}.append({call})",
        )

    def answer(self, node: core.Node, head: Sequence[str]) -> None:
        number, inputs = self.numbers[node], node[1]
        rows = self.out.assign("rows", f"table{number}[{as_tuple([head[i] for i in inputs])}]")
        row = self.out.assign("row", pack([head[i] for i in core.outputs(len(head), inputs)]))
        self.out.line(
            f"if {row} not in {rows}:",
            f"    {rows}.add({row}); answers{number}.append({as_tuple(head)})",
        )

    def meet_demands(self, node: core.Node) -> None:
        out, inputs = self.out, node[1]
        head = [out.fresh("v") for _ in self.plans[node][0].head]
        passed = [head[position] for position in inputs]
        with out.block():
            self.drain(f"demands{self.numbers[node]}", as_tuple(passed))
            out.line(f"known = s.memo.get({as_tuple([str(self.idents[node]), *passed])})")
            with out.block():
                out.open_if("known is not None")
                with out.block():
                    out.open_for(pack([name for name in head if name not in passed]), "known")
                    self.answer(node, head)
                out.line("continue")
            for plan in self.plans[node]:
                with out.block():
                    scope: Scope = {}
                    self.joins.match(split_head(plan, inputs)[0], passed, scope)
                    self.run_from(node, plan, 0, scope)

    def run_from(self, node: core.Node, plan: core.Clause, start: int, scope: Scope) -> None:
        """Write a rule's goals from `start` up to its next cut, or to its end."""
        out, joins = self.out, self.joins
        cut = next((c for c in self.cuts if c.plan is plan and c.position >= start), None)
        if cut is None:
            joins.body(
                plan.body[start:],
                scope,
                core.names(plan.head),
                lambda inner: self.answer(node, joins.values(plan.head, inner)),
            )
            return

        def arrive(inner: Scope) -> None:
            binding = out.assign("binding", as_tuple(joins.values(cut.carried, inner)))
            out.line(
                f"if {binding} not in seen{cut.number}:",
                f"    seen{cut.number}.add({binding}); arrivals{cut.number}.append({binding})",
            )

        joins.body(plan.body[start : cut.position], scope, set(cut.carried), arrive)

    def resume(self, cut: _Cut, scope: Scope, answer: Sequence[str]) -> None:
        others = core.outputs(len(answer), cut.joined)
        self.joins.match([cut.call.args[i] for i in others], [answer[i] for i in others], scope)
        self.run_from(cut.node, cut.plan, cut.position + 1, scope)

    def admit_arrivals(self, cut: _Cut) -> None:
        out, args = self.out, cut.call.args
        scope = {name: out.fresh("v") for name in cut.carried}
        answer = [out.fresh("v") for _ in args]
        with out.block():
            self.drain(f"arrivals{cut.number}", "binding")
            out.line(f"{as_tuple(list(scope.values()))} = binding")
            on = out.assign("on", pack(self.joins.values((args[i] for i in cut.joined), scope)))
            out.line(f"waiting{cut.number}.setdefault({on}, []).append(binding)")
            passed = self.joins.values((args[i] for i in cut.call.inputs), scope)
            self.demand((cut.call.name, cut.call.inputs), passed)
            out.open_for(as_tuple(answer), f"offered{cut.number}.get({on}, ())")
            self.resume(cut, scope, answer)

    def offer_answers(self, node: core.Node) -> None:
        out = self.out
        answer = [out.fresh("v") for _ in self.plans[node][0].head]
        with out.block():
            self.drain(f"answers{self.numbers[node]}", "answer")
            out.line(f"{as_tuple(answer)} = answer")
            for cut in self.cuts:
                if _target(cut.call) != node:
                    continue
                on = out.assign("on", pack([answer[i] for i in cut.joined]))
                out.line(f"offered{cut.number}.setdefault({on}, []).append(answer)")
                scope = {name: out.fresh("v") for name in cut.carried}
                with out.block():
                    waiting = f"waiting{cut.number}.get({on}, ())"
                    out.open_for(as_tuple(list(scope.values())), waiting)
                    self.resume(cut, scope, answer)


def tabled(
    entry: core.Node, plans: Plans, idents: Mapping[core.Node, int], linker: Linker
) -> Compiled:
    return _Tabling(entry, plans, idents, linker).write()


def only_tail_calls(plans: Plans) -> bool:
    """Whether every recursive goal ends its rule, and hands its answers up unchanged."""
    for (_, inputs), clauses in plans.items():
        for plan in clauses:
            passed, answered = split_head(plan, inputs)
            if not answered or any(_target(goal) in plans for goal in plan.body[:-1]):
                return False
            if (
                plan.body
                and isinstance(last := plan.body[-1], core.Lookup)
                and _target(last) in plans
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
    loop = _Loop(entry, plans, linker)
    out, joins, parameters = loop.out, loop.joins, loop.parameters
    out.line(f"waste = s.waste.get({ident})")
    shared = f"{out.constant(sharing)}({', '.join(['s', *parameters])})"
    out.line(f"if waste is not None and waste > {_WASTE_ALLOWED}: return {shared}", "out = set()")
    for node, number in loop.numbers.items():
        first = as_tuple(parameters) if node == entry else ""
        out.line(f"calls{number} = [{first}]; seen{number} = set(calls{number})")
    out.growing = "len(out)"

    def follow(plan: core.Clause, answered: list[core.Arg], scope: Scope) -> None:
        last = plan.body[-1] if plan.body else None
        if not isinstance(last, core.Lookup) or _target(last) not in plans:
            add = lambda inner: out.line(f"out.add({pack(joins.values(answered, inner))})")  # noqa: E731
            joins.body(plan.body, scope, core.names(answered), add)
            return
        passed = [last.args[position] for position in last.inputs]
        number = loop.numbers[last.name, last.inputs]

        def call(inner: Scope) -> None:
            out.line(f"call = {as_tuple(joins.values(passed, inner))}")
            out.line(
                f"if call not in seen{number}: seen{number}.add(call); calls{number}.append(call)"
            )

        joins.body(plan.body[:-1], scope, core.names(passed), call)

    with out.block():
        loop.begin_rounds([f"calls{number}" for number in loop.numbers.values()])
        for node, number in loop.numbers.items():
            names = [out.fresh("v") for _ in node[1]]
            with out.block():
                loop.drain(f"calls{number}", as_tuple(names))
                for plan in plans[node]:
                    passed, answered = split_head(plan, node[1])
                    with out.block():
                        scope: Scope = {}
                        joins.match(passed, names, scope)
                        follow(plan, answered, scope)
    walked = " + ".join(f"len(seen{number})" for number in loop.numbers.values())
    out.line(
        f"s.waste[{ident}] = 0 if waste is None else waste + {walked} - 8 * len(out) - 16",
        "s.charge(n, len(out))",
        "s.memo[key] = out",
        "return out",
    )
    return out.finish(parameters, recall(ident, parameters))
