"""What can be told of rules before they run: whether columns can do them, and what they read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from .. import core
from ..functions import BUILT_IN
from ..graphs import components
from ..session import Session
from ..table import Table

if TYPE_CHECKING:
    from ..compiler import Compiler

Plans = Mapping[core.Node, Sequence[core.Clause]]


class Unsuited(Exception):
    """The way of evaluating that was tried has turned out to be the slower one."""


def _goals(body: Iterable[core.Goal]) -> Iterator[core.Goal]:
    for goal in body:
        yield goal
        if isinstance(goal, core.Absent | core.Gather):
            yield from _goals(goal.body)


def supported(plans: Plans, compiler: Compiler) -> bool:
    """Columns have no aggregates, no functions with many results and no demand in a recursion."""
    for (name, inputs), clauses in plans.items():
        predicate = compiler.predicates[name]
        if inputs or predicate.external is not None or predicate.best:
            return False
        for goal in _goals(goal for clause in clauses for goal in clause.body):
            if (
                isinstance(goal, core.Gather)
                or (isinstance(goal, core.Apply) and compiler.functions[goal.name].many)
                or (
                    isinstance(goal, core.Lookup)
                    and goal.name in predicate.cycle
                    and (goal.name, goal.inputs) not in plans
                )
            ):
                return False
    return True


def may_gain(clause: core.Clause) -> bool:
    """A rule with no join does not, if it hands on a bound call or calls a function on each row."""
    calls = [call for call, _ in core.lookups(clause.body)]
    computes = any(isinstance(goal, core.Apply) for goal in clause.body)
    return len(calls) > 1 or (not computes and any(not call.inputs for call in calls))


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
    known = compiler.predicates
    called = [call.name for clause in clauses for call, _ in core.lookups(clause.body)]
    groups = components(called, lambda name: core.callees(known[name]))
    below = [clause for group in groups for name in group for clause in known[name].clauses]
    return any(
        isinstance(goal, core.Apply) and compiler.functions[goal.name] != BUILT_IN.get(goal.name)
        for clause in [*clauses, *below]
        for goal in _goals(clause.body)
    )


def table_of(predicate: core.Predicate, session: Session) -> Table | None:
    if not isinstance(predicate.external, core.Stored):
        return None
    return predicate.external.table or session.tables[predicate.name.partition("$")[0]]
