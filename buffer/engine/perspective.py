"""Passes the perspective as ordinary arguments, to only those predicates that can depend on it.

late(X) :- due(X, T), T < @as_of.     becomes     late(@as_of, X) :- due(X, T), T < @as_of.
was(X) :- late(X) @(as_of=3).         becomes     was(X) :- late(3, X).
"""

from __future__ import annotations

from collections.abc import Sequence

from . import core


def thread(
    groups: Sequence[list[core.Predicate]], known: core.Predicates, axes: Sequence[str]
) -> None:
    """Rewrite new predicates in place. `groups` are their components, callees first."""
    for group in groups:
        if group[0].external is not None:  # a host has said which axes it needs
            continue
        changed = True
        while changed:
            changed = False
            for predicate in group:
                used = {f"@{axis}" for axis in axes} if predicate.extensible else set()
                for clause in predicate.clauses:
                    used |= core.variables(_pass_down(clause.body, known)) | core.names(clause.head)
                needs = tuple(axis for axis in axes if f"@{axis}" in used)
                changed |= needs != predicate.axes and bool(predicate.cycle)
                predicate.axes = needs
        for predicate in group:
            leading = tuple(f"@{axis}" for axis in predicate.axes)
            predicate.modes = tuple("+" * len(leading) + mode for mode in predicate.modes)
            predicate.clauses = tuple(
                core.Clause(leading + clause.head, _pass_down(clause.body, known), clause.span)
                for clause in predicate.clauses
            )


def _pass_down(body: tuple[core.Goal, ...], known: core.Predicates) -> tuple[core.Goal, ...]:
    goals: list[core.Goal] = []
    for goal in body:
        if isinstance(goal, core.Lookup):
            shift = dict(goal.shift)
            leading = tuple(shift.get(axis, f"@{axis}") for axis in known[goal.name].axes)
            goal = goal._replace(args=leading + goal.args)
        elif isinstance(goal, core.Absent | core.Aggregate):
            inner = _pass_down(goal.body, known)
            passed = {name for name in core.variables(inner) if name[0] == "@"}
            goal = goal._replace(body=inner, outer=goal.outer | passed)
        goals.append(goal)
    return tuple(goals)
