"""Gives a value to the variables that a user's rule leaves without one, in two ways.

An aggregate is grouped by its own goals:
    load(W, N) :- N = count { has(W, _) }.     becomes     … :- has(W, _), N = count { has(W, _) }.
A helper takes from its callers what it only tests:
    lt(A, B) :- A < B.                         is as if under     .decl lt(+a, +b).
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ..common.values import NUMBER_TYPES
from . import core
from .plan import missing
from .rewrites import substitute

Body = tuple[core.Goal, ...]

_MOST_MODES_TRIED = 300


def reach(
    body: Iterable[core.Goal], given: Iterable[str], known: core.Predicates
) -> tuple[set[str], list[core.Goal]]:
    """The variables that get a value, and the goals that can never run."""
    bound, waiting = set(given), list(body)
    while True:
        still = []
        for goal in waiting:
            if missing(goal, bound, known):
                still.append(goal)
            else:
                bound |= core.variables([goal])
        if len(still) == len(waiting):
            return bound, waiting
        waiting = still


def is_safe(clause: core.Clause, inputs: Iterable[int], known: core.Predicates) -> bool:
    bound, waiting = reach(clause.body, core.names(clause.head[n] for n in inputs), known)
    return not waiting and core.names(clause.head) <= bound


def infer_modes(predicate: core.Predicate, known: core.Predicates) -> bool:
    """Mark the fewest columns that a caller must bind. Returns whether that changed anything."""
    signs, skip = predicate.modes[0], len(predicate.axes)
    open_ = [n for n in range(skip, len(signs)) if signs[n] != "-"]

    def suffices(columns: Collection[int]) -> bool:
        return all(is_safe(c, [*range(skip), *columns], known) for c in predicate.clauses)

    found: list[set[int]] = [set()]
    if not suffices(()):
        needed = {n for n in open_ if not suffices([other for other in open_ if other != n])}
        others = [n for n in open_ if n not in needed]
        choices = (
            c for size in range(len(others) + 1) for c in itertools.combinations(others, size)
        )
        found = []
        for choice in itertools.islice(choices, _MOST_MODES_TRIED):
            columns = needed.union(choice)
            if not any(fewer <= columns for fewer in found) and suffices(columns):
                found.append(columns)
    modes = tuple(
        "".join(
            "+" if n < skip or n in columns else "?" if n in open_ else "-"
            for n in range(len(signs))
        )
        for columns in found or [set(open_)]
    )
    changed, predicate.modes = modes != predicate.modes, modes
    predicate.helper = "+" in modes[0][skip:]
    return changed


class Grouping:
    """Changes only a rule that could not run as it stands."""

    def __init__(self, known: core.Predicates) -> None:
        self.known = known
        self._serial = itertools.count(1)

    def apply(self, predicate: core.Predicate, inputs: Collection[int]) -> None:
        predicate.clauses = tuple(
            clause._replace(body=self.body(clause.body, core.names(clause.head[n] for n in inputs)))
            for clause in predicate.clauses
        )

    def body(self, body: Body, given: Collection[str]) -> Body:
        body = tuple(map(self.inside, body))
        while True:
            bound, waiting = reach(body, given, self.known)
            if any(self.branches(goal, bound) for goal in waiting):
                continue
            results = self.results(waiting) - bound
            copies = [
                copy
                for goal in waiting
                if isinstance(goal, core.Aggregate) and not goal.outer & results
                for copy in self.groups(goal, bound, body)
            ]
            if not copies:
                return body
            body = (*copies, *body)

    def results(self, waiting: Sequence[core.Goal]) -> set[str]:
        """What waiting aggregates would give, and what would be computed from that."""
        found = core.names(goal.result for goal in waiting if isinstance(goal, core.Aggregate))
        for _ in waiting:
            for goal in waiting:
                if isinstance(goal, core.Apply) and found & core.names(goal.args):
                    found |= core.names([goal.result])
                elif (
                    isinstance(goal, core.Test) and goal.op == "=" and found & core.names(goal.args)
                ):
                    found |= core.names(goal.args)
        return found

    def inside(self, goal: core.Goal) -> core.Goal:
        if isinstance(goal, core.Absent | core.Aggregate):
            start = (
                goal.args[2:3]
                if isinstance(goal, core.Aggregate) and goal.name == "shortest"
                else ()
            )
            return goal._replace(body=self.body(goal.body, goal.outer | core.names(start)))
        if isinstance(goal, core.Lookup) and (callee := self.known[goal.name]).alternatives:
            self.apply(callee, range(len(goal.args)))
            infer_modes(callee, self.known)
        return goal

    def branches(self, goal: core.Goal, bound: set[str]) -> bool:
        """Group within some alternatives, by what the goals around them leave open."""
        if not isinstance(goal, core.Lookup) or not (callee := self.known[goal.name]).alternatives:
            return False
        before = callee.clauses
        self.apply(callee, [n for n, arg in enumerate(goal.args) if core.names([arg]) <= bound])
        return callee.clauses != before and infer_modes(callee, self.known)

    def groups(self, goal: core.Aggregate, bound: set[str], around: Body) -> Body:
        """A copy of an aggregate's goals, if they can list what it is still waiting for."""
        keys, serial = goal.outer - bound, next(self._serial)
        listed, stuck = reach(goal.body, goal.outer & bound, self.known)
        if stuck or not keys <= listed or keys & _folded(goal) or passes_empty(goal, around):
            return ()

        def rename(arg: core.Arg) -> core.Arg:
            return f"${serial}{arg}" if isinstance(arg, str) and arg not in goal.outer else arg

        return tuple(substitute(inner, rename) for inner in goal.body)


def _folded(goal: core.Aggregate) -> set[str]:
    """The variables in an aggregate's arguments. Grouping by one would leave nothing to fold."""
    names = core.names(goal.args)
    for inner in reversed(goal.body):
        is_expression = isinstance(inner, core.Apply) and "$#" in str(inner.result)
        if is_expression and isinstance(inner, core.Apply) and inner.result in names:
            names |= core.names(inner.args)
    return names


def passes_empty(goal: core.Aggregate, around: Body) -> bool:
    """Whether a rule asks for small counts or sums, and so for groups that have no rows at all."""
    if goal.name not in ("count", "sum"):
        return False
    if isinstance(goal.result, core.Constant):
        return bool(goal.result.value == 0)
    verdicts = []
    for test in around:
        if isinstance(test, core.Test) and goal.result in test.args and test.op != "!=":
            sides: list[Any] = [
                0 if arg == goal.result else getattr(arg, "value", None) for arg in test.args
            ]
            if set(map(type, sides)) <= NUMBER_TYPES:
                verdicts.append(core.COMPARISONS[test.op](*sides))
    return bool(verdicts) and all(verdicts)
