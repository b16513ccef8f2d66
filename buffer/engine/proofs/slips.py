"""Slips in a goal that fails: a constant that cannot match, and arguments in the wrong order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ...common.values import Compound, Value
from .. import core
from ..queries import as_rows, call
from ..rulebook import LIBRARY
from .prover import Prover
from .walk import Atom, Walker, values


def swapped(walker: Walker, goal: Atom) -> Iterator[Atom]:
    """The rows that match once two of the goal's values change places."""
    for one, other in combinations(goal.bound[len(walker.predicate(goal.name).axes) :], 2):
        turned = goal.with_value(one, goal.row[other]).with_value(other, goal.row[one])
        if row := next(walker.matches(turned), None):
            yield Atom(goal.name, row)


def sources(prover: Prover, goal: Atom, position: int) -> list[tuple[Atom, int]] | None:
    """The columns of facts that the goal's value could come from, each as a pattern that is open
    there. None if a rule could give it in another way, or from another perspective."""
    walker, axes = prover.walker, prover.speller.axes(goal)
    found: dict[tuple[Atom, int], None] = {}
    blank = Atom(goal.name, (*axes.values(), *[None] * (len(goal.row) - len(axes))))
    pending = [(blank, position)]
    for pattern, column in pending:
        rules = prover.written_rules(pattern.name)
        if not rules or len(rules) < len(prover.clauses(pattern.name)):
            own = len(walker.predicate(pattern.name).axes)
            if None in pattern.row[:own] or walker.inputs(pattern) is None:
                return None
            found[pattern, column] = None
        for clause in rules:
            if isinstance(head := clause.head[column], core.Constant):
                if head.value == goal.row[position]:
                    return None
                continue
            given = zip(clause.head, pattern.row, strict=True)
            binding = {
                arg: part for arg, part in given if str(arg).startswith("@") and part is not None
            }
            if not (columns := list(_columns(clause, head, binding))):
                return None
            pending += [each for each in dict.fromkeys(columns) if each not in pending]
    return list(found)


def _columns(
    clause: core.Clause, variable: str, axes: dict[core.Arg, Value]
) -> Iterator[tuple[Atom, int]]:
    """Where a rule reads a variable, or one that a dialect put in its place."""
    calls = [goal for goal in clause.body if isinstance(goal, core.Lookup)]
    pairs = (core.names(goal.args[-2:]) for goal in calls if goal.implicit)
    names = {variable}.union(*(pair for pair in pairs if variable in pair))
    binding = {str(name): part for name, part in axes.items()}
    for goal in calls:
        for column, arg in enumerate(() if goal.implicit else goal.args):
            if arg in names:
                yield Atom(goal.name, values(goal.args, binding)), column


def is_stored(walker: Walker, wanted: Value) -> bool:
    """Whether any of the program's own facts has the value, even inside a list."""
    for name, predicate in list(walker.compiler.predicates.items()):
        is_own = not name.startswith(LIBRARY) or predicate.name.endswith("$facts")
        if isinstance(predicate.external, core.Stored) and is_own and predicate.arity:
            rows = call(walker.compiler, (name, ()), walker.session)
            if any(_has(part, wanted) for row in as_rows(rows, predicate.arity) for part in row):
                return True
            walker.session.check()
    return False


def _has(value: Value, wanted: Value) -> bool:
    if type(value) is not Compound:
        return bool(value == wanted)
    parts = [*value.parts, *value.parts.values()] if isinstance(value.parts, dict) else value.parts
    return value == wanted or any(_has(part, wanted) for part in parts)
