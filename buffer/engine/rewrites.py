"""Rewrites that change how fast a program runs, and never what it means."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator

from . import core
from .graphs import components


def inline(body: tuple[core.Goal, ...], known: core.Predicates) -> tuple[core.Goal, ...]:
    """Replace each call of an `.inline` predicate with the goals of its one rule.

    With `adult(P) :- age(P, N), N > 17.`, `adult(X)` becomes `age(X, $1N), $1N > 17`.
    """
    return tuple(_expand(body, known, itertools.count(1)))


def _expand(
    body: tuple[core.Goal, ...], known: core.Predicates, serial: Iterator[int]
) -> Iterator[core.Goal]:
    for goal in body:
        if isinstance(goal, core.Absent | core.Aggregate):
            yield goal._replace(body=tuple(_expand(goal.body, known, serial)))
        elif isinstance(goal, core.Lookup) and known[goal.name].inline:
            (clause,) = known[goal.name].clauses  # alternatives would be lost
            yield from _expand(_instance(clause, goal, next(serial)), known, serial)
        else:
            yield goal


def _instance(clause: core.Clause, call: core.Lookup, serial: int) -> tuple[core.Goal, ...]:
    passed: dict[str, core.Arg] = {}

    def rename(arg: core.Arg) -> core.Arg:
        return passed.get(arg, f"${serial}{arg}") if isinstance(arg, str) else arg

    equalities = []
    for formal, actual in zip(clause.head, call.args, strict=True):
        if isinstance(formal, str) and formal not in passed:
            passed[formal] = actual
        else:
            equalities.append(core.Test("=", (rename(formal), actual), call.span))
    return (*equalities, *(substitute(goal, rename) for goal in clause.body))


def substitute(goal: core.Goal, rename: Callable[[core.Arg], core.Arg]) -> core.Goal:
    if isinstance(goal, core.Absent | core.Aggregate):
        body = tuple(substitute(inner, rename) for inner in goal.body)
        goal = goal._replace(body=body, outer=frozenset(core.names(map(rename, goal.outer))))
    if isinstance(goal, core.Aggregate):
        goal = goal._replace(own=tuple(sorted(core.names(map(rename, goal.own)))))
    if isinstance(goal, core.Apply | core.Aggregate):
        goal = goal._replace(result=rename(goal.result))
    if isinstance(goal, core.Absent):
        return goal
    return goal._replace(args=tuple(map(rename, goal.args)))


def linearise(predicate: core.Predicate) -> list[core.Predicate]:
    """Make a transitive closure take one step at a time, which is linear from a given start.

    `p(X, Z) :- p(X, Y), p(Y, Z).` becomes `p(X, Z) :- p(X, Y), p$step(Y, Z).`, where `p$step`
    has the other rules of `p`. Returns the new `p` and `p$step`, or nothing for other shapes.
    """
    name, skip = predicate.name, len(predicate.axes)
    recursive = [
        clause
        for clause in predicate.clauses
        if any(call.name == name for call, _ in core.lookups(clause.body))
    ]
    plain = predicate.cycle == {name} and predicate.modes == ("+" * skip + "??",)
    if not plain or len(recursive) != 1 or len(recursive[0].body) != 2:
        return []
    (clause,) = recursive
    leading, (x, z) = clause.head[:skip], clause.head[skip:]
    for first, second in itertools.permutations(clause.body):
        if not (isinstance(first, core.Lookup) and isinstance(second, core.Lookup)):
            break
        y = first.args[-1] if first.name == second.name else x
        chained = (first.args, second.args) == ((*leading, x, y), (*leading, y, z))
        if chained and len(core.names([x, y, z])) == 3:
            others = tuple(other for other in predicate.clauses if other is not clause)
            step = dataclasses.replace(
                predicate, name=f"{name}$step", clauses=others, cycle=frozenset()
            )
            clauses = (
                clause._replace(body=(core.Lookup(step.name, clause.head, clause.span),)),
                clause._replace(body=(first, second._replace(name=step.name))),
            )
            return [dataclasses.replace(predicate, clauses=clauses), step]
    return []


def separate(group: list[core.Predicate]) -> list[core.Predicate]:
    """Let only a recursion's own rules see the passing values of its `min` and `max` columns.

    With `cost(Y, D) :- offer(Y, D).` and `offer(Y, D + C) :- cost(X, D), road(X, Y, C).`, `cost`
    now recurses through a copy, `offer$tentative`, and `offer` follows from the finished `cost`.
    """
    plain = {predicate.name: predicate for predicate in group if not predicate.best}
    if len(plain) in (0, len(group)):
        return []
    copies = {name: f"{name}$tentative" for name in plain}
    cycle = frozenset(copies.get(predicate.name, predicate.name) for predicate in group)

    def redirect(goal: core.Goal) -> core.Goal:
        if isinstance(goal, core.Lookup) and goal.name in copies:
            return goal._replace(name=copies[goal.name])
        return goal

    rewritten = [
        dataclasses.replace(
            predicate,
            name=copies.get(predicate.name, predicate.name),
            clauses=tuple(c._replace(body=tuple(map(redirect, c.body))) for c in predicate.clauses),
            cycle=cycle,
        )
        for predicate in group
    ]
    calls = {name: [c for c in core.callees(plain[name]) if c in plain] for name in plain}
    for names in components(calls, calls.__getitem__):
        cycle = frozenset(names if len(names) > 1 or names[0] in calls[names[0]] else ())
        rewritten += [dataclasses.replace(plain[name], cycle=cycle) for name in names]
    return rewritten
