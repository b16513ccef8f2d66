"""Flattens a rule: expressions become goals, and each wildcard a variable of its own.

p(X + 1) :- q(X, _).      becomes      p($1) :- q(X, _#2), $1 = X + 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..common.values import TRUE
from ..syntax import tree
from . import core


def flatten(rule: tree.Rule, resolve: Callable[[str], str | None]) -> core.Clause:
    """`resolve` gives a predicate's full name, or None if the name is a function's."""
    flattener = _Flattener(resolve)
    scope = _level([rule.head, *rule.body])
    goals = flattener.goals(rule.body, scope)
    head = tuple(flattener.term(arg, scope, goals) for arg in rule.head.args)
    return core.Clause(head, tuple(goals), rule.span)


def _level(nodes: Iterable[tree.Node]) -> frozenset[str]:
    """The variables that belong to this scope, rather than to an aggregate inside it."""
    nodes = tuple(nodes)
    hidden = [
        var.name
        for node in tree.walk(nodes, lambda node: isinstance(node, tree.Not | tree.Aggregate))
        if isinstance(var := node, tree.Var) and "$" in var.name
    ]
    written = (var.name for var in tree.variables(nodes, tree.has_own_scope))
    return frozenset([*hidden, *(name for name in written if name != "_" and "$" not in name)])


class _Flattener:
    def __init__(self, resolve: Callable[[str], str | None]) -> None:
        self.resolve = resolve
        self.count = 0

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}#{self.count}"

    def goals(self, body: Iterable[tree.Goal], scope: frozenset[str]) -> list[core.Goal]:
        out: list[core.Goal] = []
        for goal in body:
            if isinstance(goal, tree.Atom):
                self.atom(goal, scope, out)
            elif isinstance(goal, tree.Compare):
                self.comparison(goal, scope, out)
            else:
                inner = self.goals(goal.body, scope | _level(goal.body))
                out.append(core.Absent(tuple(inner), _shared(inner, scope), goal.span))
        return out

    def atom(self, atom: tree.Atom, scope: frozenset[str], out: list[core.Goal]) -> None:
        args = tuple(self.term(arg, scope, out) for arg in atom.args)
        name = self.resolve(atom.name)
        if name is None:
            out.append(core.Apply(core.Constant(TRUE), atom.name, args, atom.span))
        else:
            shift = tuple((part.axis, self.term(part.value, scope, out)) for part in atom.shift)
            out.append(core.Lookup(name, args, atom.span, shift, atom.implicit))

    def comparison(self, goal: tree.Compare, scope: frozenset[str], out: list[core.Goal]) -> None:
        for simple, computed in ((goal.left, goal.right), (goal.right, goal.left)):
            direct = isinstance(simple, tree.Var | tree.Const)
            if goal.op == "=" and direct and isinstance(computed, tree.Call | tree.Aggregate):
                self.term(
                    computed._replace(span=goal.span), scope, out, self.term(simple, scope, out)
                )
                return
        sides = self.term(goal.left, scope, out), self.term(goal.right, scope, out)
        out.append(core.Test(goal.op, sides, goal.span))

    def term(
        self,
        term: tree.Term,
        scope: frozenset[str],
        out: list[core.Goal],
        result: core.Arg | None = None,
    ) -> core.Arg:
        """The argument that stands for a term; the goals that compute it are added to `out`."""
        if isinstance(term, tree.Var):
            return self.fresh("_") if term.name == "_" else term.name
        if isinstance(term, tree.Const):
            return core.Constant(term.value)
        if isinstance(term, tree.Axis):
            return f"@{term.name}"
        result = self.fresh("$") if result is None else result
        if isinstance(term, tree.Call):
            args = tuple(self.term(arg, scope, out) for arg in term.args)
            out.append(core.Apply(result, term.name, args, term.span))
        else:
            out.append(self.aggregate(term, scope, result))
        return result

    def aggregate(
        self, term: tree.Aggregate, scope: frozenset[str], result: core.Arg
    ) -> core.Aggregate:
        inner_scope = scope | _level([*term.args, *term.body])
        body = self.goals(term.body, inner_scope)
        args = tuple(self.term(arg, inner_scope, body) for arg in term.args)
        outer = _shared(body, scope) | {
            name for name in core.names(args) if name in scope or name[0] == "@"
        }
        # An argument such as `each(L)` has several values for one binding, and each of them counts.
        written = {name for name in core.variables(body) if name[0] != "$"}
        own = sorted((written | core.names(args)) - outer)
        return core.Aggregate(result, term.name, args, tuple(body), outer, tuple(own), term.span)


def _shared(body: Iterable[core.Goal], scope: frozenset[str]) -> frozenset[str]:
    body = tuple(body)
    shifts = [arg for call, _ in core.lookups(body) for _, arg in call.shift]
    used = core.variables(body) | core.names(shifts)
    return frozenset(name for name in used if name in scope or name[0] == "@")
