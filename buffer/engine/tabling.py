"""Generates the semi-naive loop for a group of mutually recursive calls, seeded by demand.

Each rule is cut at its recursive goals. A binding that reaches a cut waits there and demands the
call that it needs. Each round joins only what is new: new bindings with the answers so far, and
new answers with the bindings that wait. Python never recurses, so depth costs nothing.

Both engines and the search for proofs run this loop. They differ in who solves the goals between
two cuts: generated joins, or a `Delegate`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import core
from .best import Frontier
from .choosing import Choices, Chooser
from .core import split_head
from .generate import Compiled, remembering
from .joins import Joins, Linker, Scope
from .table import Row
from .writer import Writer, as_tuple, pack

Plans = Mapping[core.Node, Sequence[core.Clause]]

# Given goals, the variables that are bound and those that are wanted, it makes a function from the
# session and the values of the former to the rows of the latter.
Delegate = Callable[
    [Sequence[core.Goal], list[str], list[str]], Callable[[Any, Row], Iterable[Row]]
]


class Handover(NamedTuple):
    """A whole recursion that one evaluator leaves to the other: its rows, and the `new` ones.

    `rows` are in the form of answers. `new` are tuples, which have yet to be joined.
    """

    rows: Mapping[core.Node, Collection[Any]]
    new: Mapping[core.Node, Collection[Row]]


class _DelegatedJoins(Joins):
    def __init__(
        self, writer: Writer, linker: Linker, owner: core.Predicate, delegate: Delegate
    ) -> None:
        super().__init__(writer, linker, owner)
        self.memo, self.clock = "s.memo", ""  # a search for a proof has no other
        self.delegate = delegate

    def body(
        self,
        goals: Sequence[core.Goal],
        scope: Scope,
        wanted: set[str],
        solved: Callable[[Scope], None],
        stop: str = "",
    ) -> None:
        out = self.out
        given = sorted(core.variables(goals) & scope.keys())
        new = {name: out.fresh("v") for name in sorted(wanted - scope.keys())}
        with out.block():
            if goals:
                solve = out.constant(self.delegate(goals, given, list(new)))
                rows = f"{solve}(s, {as_tuple(self.values(given, scope))})"
                out.open_for(as_tuple(list(new.values())), rows)
            solved(scope | new)


class _Cut(NamedTuple):
    """A recursive goal: which rule it is in, what is carried over it, and what it joins on."""

    number: int
    node: core.Node
    plan: core.Clause
    position: int
    call: core.Lookup
    carried: list[str]
    joined: core.Positions


def target(goal: core.Goal) -> core.Node | None:
    return (goal.name, goal.inputs) if isinstance(goal, core.Lookup) else None


class Loop:
    """Rounds that go on until their queues are empty."""

    def __init__(
        self, entry: core.Node, plans: Plans, linker: Linker, delegate: Delegate | None = None
    ) -> None:
        self.plans = plans
        self.numbers = {node: number for number, node in enumerate(plans)}
        self.out = Writer(metered=True)
        owner = linker.predicates[entry[0]]
        self.trusted = owner.trusted
        self.joins = (
            _DelegatedJoins(self.out, linker, owner, delegate)
            if delegate
            else Joins(self.out, linker, owner)
        )
        self.memo = self.joins.memo
        self.parameters = [f"a{position}" for position in entry[1]]

    def begin_rounds(self, queues: Sequence[str]) -> None:
        self.out.line(f"while {' or '.join(queues)}:")
        self.out.indent += 1
        if not self.trusted:
            self.out.line("s.rounds += 1")

    def drain(self, queue: str, names: str) -> None:
        self.out.open_if(queue)
        self.out.line(f"batch, {queue} = {queue}, []", "s.rows += len(batch)")
        self.out.open_for(names, "batch")


class _Tabling(Loop):
    def __init__(
        self,
        entry: core.Node,
        plans: Plans,
        idents: Mapping[core.Node, int],
        linker: Linker,
        delegate: Delegate | None,
        ranked: Sequence[core.Node],
        hands_over: bool = False,
    ):
        super().__init__(entry, plans, linker, delegate)
        self.hands_over = hands_over
        self.frontiers = {node: f"frontier{self.numbers[node]}" for node in ranked}
        self.functions = [node for node in ranked if linker.predicates[node[0]].is_function]
        self.entry = entry
        self.idents = idents
        self.cuts: list[_Cut] = []
        for node, clauses in plans.items():
            for plan in clauses:
                self.cut_up(node, plan)

    def cut_up(self, node: core.Node, plan: core.Clause) -> None:
        bound = core.names(split_head(plan, node[1])[0])
        for position, goal in enumerate(plan.body):
            if isinstance(goal, core.Lookup) and target(goal) in self.plans:
                later = core.variables(plan.body[position:]) | core.names(plan.head)
                joined = tuple(
                    i for i, arg in enumerate(goal.args) if not isinstance(arg, str) or arg in bound
                )
                carried = sorted(bound & later)
                self.cuts.append(_Cut(len(self.cuts), node, plan, position, goal, carried, joined))
            bound |= core.variables([goal])

    def write(self) -> Compiled:
        out = self.out
        with out.block():
            if self.functions:
                out.line(f"choices = {out.constant(Choices)}()", "while True:")
                out.indent += 1
            self.run()
            if self.functions:
                out.line("if choices.is_done(): break", "choices.begin()")
        for node in self.frontiers:
            self.keep_best(node)
        out.line("s.charge(n, 0)")
        for node, number in self.numbers.items():
            remember = f"{self.memo}[({self.idents[node]},) + call] = rows"
            out.line(f"for call, rows in table{number}.items(): {remember}")
        out.line(f"return {self.memo}[key]")
        ident = self.idents[self.entry]
        if self.hands_over:
            return out.finish(["taken", "most_rows", "most_new"], [f"key = ({ident},)"])
        return remembering(self.joins, self.entry, ident, self.parameters)

    def run(self) -> None:
        out, queues = self.out, []
        lists = f"{out.constant(defaultdict)}(list)"
        for number in self.numbers.values():
            out.line(f"table{number} = {{}}; demands{number} = []; answers{number} = []")
            queues += [f"demands{number}", f"answers{number}"]
        for number in range(len(self.cuts)):
            out.line(f"seen{number} = set(); arrivals{number} = []")
            out.line(f"waiting{number} = {lists}; offered{number} = {lists}")
            queues.append(f"arrivals{number}")
        for node, frontier in self.frontiers.items():
            out.line(f"{frontier} = {self.new_frontier(node)}")
        self.demand(self.entry, self.parameters)
        if self.hands_over:
            self.take_over()
        with out.block():
            self.begin_rounds([*queues, *self.frontiers.values()])
            if self.hands_over:
                self.hand_over(queues)
            self.advance_frontiers(queues)
            for node in self.plans:
                self.meet_demands(node)
            for node in self.functions:
                self.attempt_clauses(node)
            for cut in self.cuts:
                self.admit_arrivals(cut)
            for node in self.plans:
                self.offer_answers(node)

    def take_over(self) -> None:
        """With two recursive goals in a rule, old rows must wait for new ones, so all are new."""
        out, is_linear = self.out, len({id(cut.plan) for cut in self.cuts}) == len(self.cuts)
        with out.block():
            out.open_if("taken")
            for node, number in self.numbers.items():
                key, rows = out.constant(node), f"table{number}[()]"
                every = f"zip({rows})" if len(self.plans[node][0].head) == 1 else rows
                out.line(
                    f"{rows} = set(taken.rows[{key}]); demands{number} = [()]",
                    f"answers{number} = list({f'taken.new[{key}]' if is_linear else every})",
                    f"s.rows -= len(answers{number})",  # they are about to be counted again
                )

    def hand_over(self, queues: Sequence[str]) -> None:
        out, numbers = self.out, self.numbers.items()
        new = " + ".join(f"len({queue})" for queue in queues)
        rows = ", ".join(f"{out.constant(node)}: table{n}.get((), ())" for node, n in numbers)
        handover = f"{out.constant(Handover)}({{{rows}}}, {{}})"
        out.line(f"if s.rows > most_rows and {new} > most_new: return {handover}")

    def new_frontier(self, node: core.Node) -> str:
        out, predicate = self.out, self.joins.linker.predicates[node[0]]
        if node not in self.functions:
            return f"{out.constant(Frontier)}({out.constant(predicate)}, s)"
        keyed = len(node[1]) == len(predicate.modes[0]) - 1
        name, clauses = out.constant(node[0]), len(self.plans[node])
        return f"{out.constant(Chooser)}(choices, {name}, {clauses}, {keyed})"

    def demand(self, node: core.Node, values: Sequence[str]) -> None:
        number = self.numbers[node]
        call = self.out.assign("call", as_tuple(values))
        self.out.line(
            f"if {call} not in table{number}:",
            f"    table{number}[{call}] = set(); demands{number}.append({call})",
        )

    def advance_frontiers(self, queues: Sequence[str]) -> None:
        """The next best rows are followed only when nothing else is left that could beat them."""
        for node, frontier in self.frontiers.items():
            with self.out.block():
                self.out.open_if(f"not ({' or '.join(queues)}) and {frontier}")
                self.out.line(f"answers{self.numbers[node]} = {frontier}.take()")

    def keep_best(self, node: core.Node) -> None:
        head = [self.out.fresh("v") for _ in self.plans[node][0].head]
        with self.out.block():
            self.out.open_for(as_tuple(head), f"{self.frontiers[node]}.rows()")
            rows, row = self.table_entry(node, head)
            self.out.line(f"{rows}.add({row})")

    def table_entry(self, node: core.Node, head: Sequence[str]) -> tuple[str, str]:
        """The names of the call's answers, and of this one."""
        number, inputs = self.numbers[node], node[1]
        rows = self.out.assign("rows", f"table{number}[{as_tuple([head[i] for i in inputs])}]")
        row = self.out.assign("row", pack([head[i] for i in core.outputs(len(head), inputs)]))
        return rows, row

    def answer(self, node: core.Node, head: Sequence[str], by: core.Clause | None = None) -> None:
        if by:
            self.out.mark("found", by)
        if node in self.frontiers:
            clause = f", {self.plans[node].index(by)}" if by and node in self.functions else ""
            self.out.line(f"{self.frontiers[node]}.offer({as_tuple(head)}{clause})")
            return
        number = self.numbers[node]
        rows, row = self.table_entry(node, head)
        whole = as_tuple(head) if node[1] or len(head) == 1 else row
        self.out.line(
            f"if {row} not in {rows}:", f"    {rows}.add({row}); answers{number}.append({whole})"
        )

    def meet_demands(self, node: core.Node) -> None:
        out, inputs = self.out, node[1]
        head = [out.fresh("v") for _ in self.plans[node][0].head]
        passed = [head[position] for position in inputs]
        with out.block():
            self.drain(f"demands{self.numbers[node]}", as_tuple(passed))
            self.joins.recall("known", as_tuple([str(self.idents[node]), *passed]))
            with out.block():
                out.open_if("known is not None")
                with out.block():
                    out.open_for(pack([name for name in head if name not in passed]), "known")
                    self.answer(node, head)
                out.line("continue")
            if node in self.functions:
                out.line(f"{self.frontiers[node]}.demand({as_tuple(passed)})")
                return
            for plan in self.plans[node]:
                self.start(node, plan, passed)

    def attempt_clauses(self, node: core.Node) -> None:
        """A function's clauses are tried one at a time, as its chooser says."""
        passed = [self.out.fresh("v") for _ in node[1]]
        with self.out.block():
            self.drain(f"{self.frontiers[node]}.attempts", f"clause, {as_tuple(passed)}")
            for number, plan in enumerate(self.plans[node]):
                with self.out.block():
                    self.out.open_if(f"clause == {number}")
                    self.start(node, plan, passed)

    def start(self, node: core.Node, plan: core.Clause, passed: Sequence[str]) -> None:
        with self.out.block():
            scope: Scope = {}
            self.joins.enter(plan, node[1], passed, scope)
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
                lambda inner: self.answer(node, joins.values(plan.head, inner), plan),
            )
            return

        def arrive(inner: Scope) -> None:
            out.mark("given", cut.call)
            joins.watch_clock(cut.call, inner)
            binding = out.assign("binding", as_tuple(joins.values(cut.carried, inner)))
            out.line(
                f"if {binding} not in seen{cut.number}:",
                f"    seen{cut.number}.add({binding}); arrivals{cut.number}.append({binding})",
            )

        joins.body(plan.body[start : cut.position], scope, set(cut.carried), arrive)

    def resume(self, cut: _Cut, scope: Scope, answer: Sequence[str]) -> None:
        others = core.outputs(len(answer), cut.joined)
        self.joins.match([cut.call.args[i] for i in others], [answer[i] for i in others], scope)
        self.out.mark("found", cut.call)
        self.run_from(cut.node, cut.plan, cut.position + 1, scope)

    def admit_arrivals(self, cut: _Cut) -> None:
        out, args = self.out, cut.call.args
        scope = {name: out.fresh("v") for name in cut.carried}
        answer = [out.fresh("v") for _ in args]
        with out.block():
            self.drain(f"arrivals{cut.number}", "binding")
            out.line(f"{as_tuple(list(scope.values()))} = binding")
            on = out.assign("on", pack(self.joins.values((args[i] for i in cut.joined), scope)))
            out.line(f"waiting{cut.number}[{on}].append(binding)")
            passed = self.joins.values((args[i] for i in cut.call.inputs), scope)
            self.demand((cut.call.name, cut.call.inputs), passed)
            out.open_for(as_tuple(answer), f"offered{cut.number}.get({on}, ())")
            self.resume(cut, scope, answer)

    def always_waits(self, cut: _Cut) -> bool:
        """Whether it opens a rule of a call with no inputs, and so precedes all its answers."""
        return not (cut.position or cut.node[1] or cut.joined or cut.node in self.functions)

    def offer_answers(self, node: core.Node) -> None:
        out = self.out
        answer = [out.fresh("v") for _ in self.plans[node][0].head]
        with out.block():
            self.drain(f"answers{self.numbers[node]}", "answer")
            out.line(f"{as_tuple(answer)} = answer")
            for cut in self.cuts:
                if target(cut.call) != node:
                    continue
                if cut.node == node and self.always_waits(cut):
                    with out.block():
                        self.resume(cut, {}, answer)
                    continue
                on = out.assign("on", pack([answer[i] for i in cut.joined]))
                out.line(f"offered{cut.number}[{on}].append(answer)")
                scope = {name: out.fresh("v") for name in cut.carried}
                with out.block():
                    waiting = f"waiting{cut.number}.get({on}, ())"
                    out.open_for(as_tuple(list(scope.values())), waiting)
                    self.resume(cut, scope, answer)


def tabled(
    entry: core.Node,
    plans: Plans,
    idents: Mapping[core.Node, int],
    linker: Linker,
    delegate: Delegate | None = None,
    *,
    only_best: bool = True,
) -> Compiled:
    """Without `only_best`, a `min` or `max` column is treated like any other."""
    ranked = [node for node in plans if only_best and linker.predicates[node[0]].best]
    return _Tabling(entry, plans, idents, linker, delegate, ranked).write()


def relayed(
    entry: core.Node, plans: Plans, idents: Mapping[core.Node, int], linker: Linker
) -> Compiled:
    """For a whole recursion. It takes a Handover or None, `most_rows` and `most_new`.

    It gives a Handover once the session's rows and a round's new ones are both over those limits.
    """
    return _Tabling(entry, plans, idents, linker, None, (), hands_over=True).write()
