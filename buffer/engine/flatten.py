"""Flattens a rule: expressions become goals, each wildcard a variable of its own, and each set of
alternatives a predicate of its own.

p(X + 1) :- q(X, _).            becomes      p($1) :- q(X, _#2), $1 = X + 1.
p(X) :- q(X), (r(X) ; s(X)).    becomes      p(X) :- q(X), or(X).  or(X) :- r(X).  or(X) :- s(X).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from ..common.values import FALSE, NULL, TRUE, Compound
from ..syntax import tree
from ..text import Span
from . import core, lists
from .aggregates import AGGREGATES
from .rewrites import substitute

Scope = Mapping[str, int]  # each variable in sight, and how often it is written where it belongs

# These give a result for each row, and with it the values of the variables in their arguments.
PER_ROW = frozenset({"top", "rank", "running_sum", "$running_sum_of_distinct"})
PER_ROW_LOWERED = frozenset("$" + name.lstrip("$") for name in PER_ROW)
DIRECTIONS = {"asc": FALSE, "desc": TRUE}


class Names(Protocol):
    def resolve(self, name: str) -> str | None:
        """A predicate's full name, or None if the name is a function's."""
        ...

    def has_function(self, name: str) -> bool: ...


# Defines a predicate by its clauses, and gives its name.
Define = Callable[[Sequence[core.Clause], Span], str]


def flatten(rule: tree.Rule, names: Names, define: Define) -> core.Clause:
    flattener = _Flattener(names, define)
    scope = _entered({}, [rule.head, *rule.body])
    goals = flattener.goals(rule.body, scope)
    head = tuple(flattener.term(arg, scope, goals) for arg in rule.head.args)
    return core.Clause(head, tuple(goals), rule.span)


def sorts(aggregate: tree.Aggregate) -> bool:
    return aggregate.name in PER_ROW or (aggregate.name == "list" and len(aggregate.args) > 1)


def _uses(nodes: Iterable[tree.Node]) -> Counter[str]:
    return Counter(var.name for var in tree.variables(nodes))


def _entered(outer: Scope, nodes: Sequence[tree.Node]) -> Scope:
    """Adds the variables that belong to these nodes, rather than to an aggregate inside them."""
    hidden = [
        var.name
        for node in tree.walk(nodes, lambda node: isinstance(node, tree.Not | tree.Aggregate))
        if isinstance(var := node, tree.Var) and "$" in var.name
    ]
    written = (var.name for var in tree.outermost_variables(nodes))
    uses = _uses(nodes)
    own = [*hidden, *(name for name in written if name != "_" and "$" not in name)]
    return {**{name: uses[name] for name in own}, **outer}


class _Flattener:
    def __init__(self, names: Names, define: Define) -> None:
        self.names = names
        self.define = define
        self.count = 0
        self.is_counting = False  # within an aggregate to which each distinct binding matters

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}#{self.count}"

    def goals(self, body: Iterable[tree.Goal], scope: Scope) -> list[core.Goal]:
        out: list[core.Goal] = []
        for goal in body:
            if isinstance(goal, tree.Atom):
                self.atom(goal, scope, out)
            elif isinstance(goal, tree.Compare):
                self.comparison(goal, scope, out)
            elif isinstance(goal, tree.Either):
                out.append(self.either(goal, scope))
            else:
                inner = self.goals(goal.body, _entered(scope, goal.body))
                out.append(core.Absent(tuple(inner), _shared(inner, scope), goal.span))
        return out

    def either(self, goal: tree.Either, scope: Scope) -> core.Lookup:
        """Under a count, a branch's own variables are columns too, and NULL in the others."""
        uses = _uses([goal])
        outer = {name: times for name, times in scope.items() if times > uses[name]}
        bodies = [tuple(self.goals(branch, _entered(outer, branch))) for branch in goal.branches]
        used = [{n for n in core.variables(body) if n[0] != "@"} for body in bodies]
        shared = [name for name in outer if name in uses]
        own = sorted(name for name in set().union(*used) - set(shared) if name[0] != "$")
        own = own if self.is_counting else []
        clauses = [
            core.Clause(
                (*shared, *(name if name in names else core.Constant(NULL) for name in own)),
                body,
                branch[0].span.through(branch[-1].span),
            )
            for branch, body, names in zip(goal.branches, bodies, used, strict=True)
        ]
        return core.Lookup(self.define(clauses, goal.span), (*shared, *own), goal.span)

    def atom(self, atom: tree.Atom, scope: Scope, out: list[core.Goal]) -> None:
        args = tuple(self.term(arg, scope, out) for arg in atom.args)
        name = self.names.resolve(atom.name)
        if name is None:
            out.append(core.Apply(core.Constant(TRUE), atom.name, args, atom.span))
        else:
            shift = tuple((part.axis, self.term(part.value, scope, out)) for part in atom.shift)
            out.append(core.Lookup(name, args, atom.span, shift, atom.implicit))

    def comparison(self, goal: tree.Compare, scope: Scope, out: list[core.Goal]) -> None:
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
        self, term: tree.Term, scope: Scope, out: list[core.Goal], result: core.Arg | None = None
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
        elif sorts(term):
            self.sorting(term, scope, out, result)
        else:
            out.append(self.aggregate(term, scope, result))
        return result

    def aggregate(self, term: tree.Aggregate, scope: Scope, result: core.Arg) -> core.Aggregate:
        inner_scope = _entered(scope, [*term.args, *term.body])
        was_counting, self.is_counting = self.is_counting, AGGREGATES[term.name].counts
        body = self.goals(term.body, inner_scope)
        args = tuple(self.term(arg, inner_scope, body) for arg in term.args)
        self.is_counting = was_counting
        outer = _shared(body, scope) | {
            name for name in core.names(args) if name in scope or name[0] == "@"
        }
        # An argument such as `each(L)` has several values for one binding, and each of them counts.
        written = {name for name in core.variables(body) if name[0] != "$"}
        own = sorted((written | core.names(args)) - outer)
        return core.Aggregate(result, term.name, args, tuple(body), outer, tuple(own), term.span)

    def sorting(
        self, term: tree.Aggregate, scope: Scope, out: list[core.Goal], result: core.Arg
    ) -> None:
        """`R = rank(X, desc(S)) { p(X, S) }` is `[R, X, S] = $rank(X', …, S', X', S') { … }`."""
        is_top, span = term.name == "top", term.span
        item, *keys = term.args[is_top:]
        directed = [self.directed(key, TRUE if is_top else FALSE) for key in keys or [item]]
        options = tree.Const(Compound(("", *(direction for _, direction in directed))), span)
        sorted_by = [item, *(key for key, _ in directed)]
        named = {var.name: var for var in tree.variables(sorted_by) if var.name[0] != "$"}
        ranged = _uses(term.body) if term.name in PER_ROW else ()
        shown = [name for name in named if name in scope and name in ranged]
        args = item, options, *sorted_by[1:], *map(named.__getitem__, shown), *term.args[:is_top]
        lowered = term._replace(name="$" + term.name.lstrip("$"), args=args)
        if term.name not in PER_ROW:
            out.append(self.aggregate(lowered, scope, result))
            return
        row = self.fresh("$")
        goal = self.aggregate(lowered, {n: scope[n] for n in scope if n not in shown}, row)
        out.append(substitute(goal, lambda arg: f"{arg}'" if arg in shown else arg))
        out += lists.taken_apart(core.Apply(row, tree.LIST, (result, *shown), span))

    def directed(self, key: tree.Term, usual: object) -> tuple[tree.Term, object]:
        marked = isinstance(key, tree.Call) and key.name in DIRECTIONS and len(key.args) == 1
        if marked and isinstance(key, tree.Call) and not self.names.has_function(key.name):
            return key.args[0], DIRECTIONS[key.name]
        return key, usual


def _shared(body: Iterable[core.Goal], scope: Scope) -> frozenset[str]:
    body = tuple(body)
    shifts = [arg for call, _ in core.lookups(body) for _, arg in call.shift]
    used = core.variables(body) | core.names(shifts)
    return frozenset(name for name in used if name in scope or name[0] == "@")
