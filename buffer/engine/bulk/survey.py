"""What can be told of rules before they run: whether columns can do them, and what they read."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import core
from ..estimates import Estimates
from ..functions import BUILT_IN
from ..graphs import components
from ..rulebook import QUERY
from ..session import Session
from ..table import Table

if TYPE_CHECKING:
    from ..compiler import Compiler

Plans = Mapping[core.Node, Sequence[core.Clause]]


class Unsuited(Exception):
    """The way of evaluating that was tried has turned out to be the slower one."""


class Course(NamedTuple):
    """How columns can run a call."""

    in_columns: bool
    recursive: bool
    steady: core.Positions  # the inputs that keep one value all through the call
    weighed: core.Positions  # the axes that its own goals compare; all, if one is an aggregate

    @property
    def takes_spans(self) -> core.Positions:
        return self.steady if self.in_columns else ()


def course(compiler: Compiler, node: core.Node) -> Course:
    owner = compiler.owner(node[0])
    if node not in owner.surveys:
        predicate, group = owner.predicates[node[0]], owner.planbook.group(node)
        plans = group or {node: owner.plans(node)}
        goals = list(core.goals(g for clauses in plans.values() for c in clauses for g in c.body))
        members = [owner.predicates[name] for name, _ in plans]
        apart = any(member.external or member.best for member in members)
        walks = any(isinstance(goal, core.Aggregate) and goal.name == "shortest" for goal in goals)
        gathers = any(isinstance(goal, core.Aggregate) for goal in goals)
        compared = core.variables(goal for goal in goals if isinstance(goal, core.Test))
        owner.surveys[node] = Course(
            not apart and not walks,
            bool(group),
            _carried(predicate, members, plans) if group else node[1],
            tuple(i for i, axis in enumerate(predicate.axes) if gathers or f"@{axis}" in compared),
        )
    found: Course = owner.surveys[node]
    return found


def _carried(
    predicate: core.Predicate, members: list[core.Predicate], plans: Plans
) -> core.Positions:
    """The parts of the perspective that a recursion passes round unchanged."""
    if any(member.axes != predicate.axes for member in members):
        return ()
    names = {member.name for member in members}
    bodies = (clause.body for clauses in plans.values() for clause in clauses)
    calls = [call for body in bodies for call, _ in core.lookups(body) if call.name in names]
    axes = enumerate(predicate.axes)
    return tuple(i for i, axis in axes if all(call.args[i] == f"@{axis}" for call in calls))


def sweeps(compiler: Compiler, name: str, time_axes: Collection[str]) -> bool:
    """Whether a predicate, or one below it, reads at times that a variable ranges over."""

    def own(predicate: core.Predicate) -> bool:
        calls = (call for clause in predicate.clauses for call, _ in core.lookups(clause.body))
        shifts = (arg for call in calls for axis, arg in call.shift if axis in time_axes)
        return predicate.sweeping or (not predicate.trusted and bool(core.names(shifts)))

    def known(name: str) -> bool | None:
        found: bool | None = compiler.owner(name).surveys.get(name)
        return found

    def callees(name: str) -> list[str]:
        return core.callees(compiler.predicate(name)) if known(name) is None else []

    if time_axes and known(name) is None:
        for group in components([name], callees):
            below = [*group, *(callee for member in group for callee in callees(member))]
            found = any(map(known, below)) or any(own(compiler.predicate(m)) for m in group)
            for member in group:
                compiler.owner(member).surveys[member] = found
    return bool(known(name))


def times_in(
    goals: Sequence[core.Goal], compiler: Compiler, time_axes: Collection[str]
) -> set[str]:
    """The variables whose values some of the goals are read at."""
    times: set[str] = set()
    for goal in reversed(list(core.goals(goals))):
        if isinstance(goal, core.Test) and goal.op == "=" and times.intersection(goal.args):
            times |= core.names(goal.args)
        elif isinstance(goal, core.Lookup) and goal.implicit:
            times |= core.names(goal.args) if times.intersection(goal.args) else set()
        elif isinstance(goal, core.Lookup):
            callee = compiler.owner(goal.name).predicates.get(goal.name)
            axes = zip(callee.axes if callee else (), goal.args, strict=False)
            times |= core.names(arg for axis, arg in axes if axis in time_axes)
            if callee and not callee.trusted and sweeps(compiler, goal.name, time_axes):
                times |= core.names(goal.args[i] for i in _timed(compiler, goal, time_axes))
    return times


def _timed(compiler: Compiler, call: core.Lookup, time_axes: Collection[str]) -> list[int]:
    """The inputs that a user's predicate reads at."""
    if compiler.predicate(call.name).cycle:
        return []
    plans = compiler.plans((call.name, call.inputs))
    heads = [(plan.head, times_in(plan.body, compiler, time_axes)) for plan in plans]
    return [i for i in call.inputs if any(head[i] in times for head, times in heads)]


def may_gain(clause: core.Clause, name: str) -> bool:
    """A rule with no join does not if it calls a function on each row, nor a query's bound call."""
    calls = [call for call, _ in core.lookups(clause.body)]
    computes = any(isinstance(goal, core.Apply) for goal in clause.body)
    return len(calls) > 1 or (not computes and any(name != QUERY or not c.inputs for c in calls))


def scanned(name: str, compiler: Compiler) -> list[core.Predicate]:
    """The predicates whose every row is read first when this one is derived, lowest first."""

    def openers(caller: str) -> list[str]:
        plans = compiler.plans((caller, ()))
        calls = (call for plan in plans for call in plan.body[:1])
        return [call.name for call in calls if isinstance(call, core.Lookup) and not call.inputs]

    found = (member for group in components([name], openers) for member in group)
    return [compiler.owner(member).predicates[member] for member in found]


def calls_users_code(clauses: Sequence[core.Clause], compiler: Compiler) -> bool:
    """A user's function may fail on values that the planned order would never have passed it."""
    known = compiler.predicate
    called = [call.name for clause in clauses for call, _ in core.lookups(clause.body)]
    groups = components(called, lambda name: core.callees(known(name)))
    below = [clause for group in groups for name in group for clause in known(name).clauses]
    return any(
        isinstance(goal, core.Apply) and compiler.functions[goal.name] != BUILT_IN.get(goal.name)
        for clause in [*clauses, *below]
        for goal in core.goals(clause.body)
    )


def table_of(predicate: core.Predicate, session: Session) -> Table | None:
    if not isinstance(predicate.external, core.Stored):
        return None
    return predicate.external.table or session.tables[predicate.name.partition("$")[0]]


def estimates_of(compiler: Compiler, session: Session) -> Estimates:
    """Those that the rules were planned by, or new ones if the plans are shared between worlds."""
    known = compiler.predicates
    return compiler.planbook.estimates or Estimates(known, partial(session.source.size_of, known))
