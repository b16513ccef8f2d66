"""Gives a constraint, `:- body.`, a head that holds the bindings which break it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import tree


def is_constraint(statement: tree.Statement) -> bool:
    return tree.defined_by(statement).startswith(tree.CONSTRAINT)


def with_heads(statements: Iterable[tree.Statement]) -> Iterator[tree.Statement]:
    """Each constraint becomes a predicate of its own, which is not listed."""
    for number, statement in enumerate(statements):
        if not isinstance(statement, tree.Rule) or not is_constraint(statement):
            yield statement
            continue
        for branch, rule in enumerate(tree.alternatives(statement)):
            bound = _bound(rule.body)
            shown = tuple(var for var in tree.named_variables(rule.body) if var.name in bound)
            name = f"{tree.CONSTRAINT}$c{number}_{branch}"
            yield rule._replace(head=rule.head._replace(name=name, args=shown))


def _bound(goals: Iterable[tree.Goal]) -> set[str]:
    """The variables that have a value whichever side of each `;` holds."""
    names: set[str] = set()
    for goal in goals:
        if isinstance(goal, tree.Either):
            names |= set.intersection(*map(_bound, goal.branches))
        elif not isinstance(goal, tree.Not):
            names |= {var.name for var in tree.outermost_variables([goal])}
    return names
