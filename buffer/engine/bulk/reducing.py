"""A semi-join over a timeline: asks a standard rule only about what a later goal will keep.

In `state(A, in, P) @(as_of=T), state(B, in, P) @(as_of=T), person(B)`, no order of the goals spares
both the fold of everything in each place and the pairing of every two people.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import core
from ..plan import Stuck, plan
from .bindings import Bindings, Body
from .blocks import Block
from .survey import calls_users_code, estimates_of

if TYPE_CHECKING:
    from .joins import Joins

_LEAST_GAIN = 3
_LISTING = core.Predicate("#listing", ("",))


def reduced(
    joins: Joins, goal: core.Lookup, bindings: Bindings, body: Body, position: int
) -> tuple[Sequence[core.Arg], list[Block]] | None:
    """As `Calls.rows`, less rows that cannot pass a later test of the goal's first column."""
    predicate, sweep = joins.compiler.predicate(goal.name), bindings.sweep
    first, mode = len(predicate.axes), predicate.modes[0]
    if not (sweep and predicate.trusted and mode[first : first + 1] == "?"):
        return None
    subject, args = goal.args[first], bindings.resolved(goal.args)
    keys = [i for i in goal.inputs if args[i] in bindings.columns]
    if bindings.knows(subject) or any(mode[i] == "+" for i in keys) or sweep.names.isdisjoint(args):
        return None
    later = [each for at, each in enumerate(body.goals) if at > position and at not in body.reads]
    goals = _tests_of(joins, str(subject), later, bindings)
    if not goals:
        return None
    estimates = estimates_of(joins.compiler, joins.session)
    size = estimates.of(goal._replace(args=tuple(args))).size
    kept = estimates.of(goals[0]._replace(args=tuple(bindings.resolved(goals[0].args))))
    share = min([1, *(bindings.size / size.distinct[i] for i in keys)])
    if _LEAST_GAIN * max(kept.size.rows, kept.work / 2) > size.rows * share:
        return None
    given = (*bindings.fixed, *sweep.names)
    clause = core.Clause((*given, subject), tuple(goals), goal.span)
    try:
        clause = plan(clause, _LISTING, tuple(range(len(given))), joins.compiler.predicates)
    except Stuck:  # the test cannot list what passes it
        return None
    span = sweep.over(sweep.starts.min(keepdims=True), sweep.stops.max(keepdims=True))
    listing = Body(clause.body, {str(subject), *sweep.names}, body.functions)
    call = goal._replace(inputs=tuple(sorted({*goal.inputs, first}.difference(keys))))
    found: tuple[Sequence[core.Arg], list[Block]] = args, []
    for part in joins.solve(listing, Bindings({}, 1, bindings.fixed, span)):
        if subject not in part.columns or not part.swept >= sweep.names:
            return None
        asking = Bindings({str(subject): part.columns[subject]}, part.size, bindings.fixed)
        found = joins.calls.rows(call, asking._replace(sweep=part.sweep))  # with earlier parts'
    return found


def _tests_of(
    joins: Joins, subject: str, later: list[core.Goal], bindings: Bindings
) -> list[core.Lookup]:
    """A goal that tests only the subject, and then those that turn its ids into the subject's."""
    names, respelling = {subject}, []
    for goal in later:
        if not isinstance(goal, core.Lookup) or goal.name not in joins.compiler.predicates:
            continue
        free = core.names(bindings.resolved(goal.args)) - bindings.swept
        if names.isdisjoint(free) or not free.isdisjoint(bindings.columns):
            continue
        if goal.implicit and free <= set(goal.args[-2:]):
            names |= free
            respelling.append(goal)
        elif len(free) == 1 and bindings.swept.isdisjoint(goal.args):
            predicate, asked = (
                joins.compiler.predicate(goal.name),
                core.Clause((), (goal,), goal.span),
            )
            if not (
                predicate.cycle or predicate.helper or calls_users_code([asked], joins.compiler)
            ):
                return [goal, *respelling]
    return []
