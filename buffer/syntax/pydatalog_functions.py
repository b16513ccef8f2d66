"""Gives `f[X]` the meaning that it has in pyDatalog, where a later definition overrides.

factorial[N] = N * factorial[N - 1]      .decl factorial(+n, value).
factorial[1] = 1                         factorial(N, N * F) :- not N = 1, factorial(N - 1, F).
                                         factorial(1, 1).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from . import tree


def as_functions(
    rules: Sequence[tree.Rule], functions: Sequence[tree.Rule]
) -> list[tree.Statement]:
    """`functions` are those of the rules that were written in function notation."""
    defined: dict[tuple[str, int], list[tree.Rule]] = defaultdict(list)
    for rule in functions:
        defined[rule.head.name, len(rule.head.args)].append(rule)
    calls: dict[str, set[str]] = defaultdict(set)
    for rule in rules if functions else ():
        calls[rule.head.name] |= _called(rule)
    replaced: dict[int, tree.Rule | None] = {}
    for (name, _), clauses in defined.items():
        facts = {_key(rule): rule for rule in clauses if _is_fact(rule)}
        general = [rule for rule in clauses if not _is_fact(rule)]
        # A rule that needs the function itself cannot say where the others stop.
        deciding = {id(rule) for rule in general if name not in _reached(_called(rule), calls)}
        for rule in clauses:
            if _is_fact(rule) and facts[_key(rule)] is not rule:
                replaced[id(rule)] = None
        for position, rule in enumerate(general):
            later = [other for other in general[position + 1 :] if id(other) in deciding]
            stronger = [*later, *facts.values()]
            guards = [_unless(other, rule.head, n) for n, other in enumerate(stronger)]
            replaced[id(rule)] = rule._replace(body=(*guards, *rule.body))
    kept = (replaced.get(id(rule), rule) for rule in rules)
    return [*_declarations(functions), *(rule for rule in kept if rule is not None)]


def _is_fact(rule: tree.Rule) -> bool:
    return not rule.body and not tree.variables([rule.head])


def _key(fact: tree.Rule) -> tuple[Any, ...]:
    return tuple(
        arg.value if isinstance(arg, tree.Const) else id(arg) for arg in fact.head.args[:-1]
    )


def _called(rule: tree.Rule) -> set[str]:
    return {node.name for node in tree.walk(rule.body) if isinstance(node, tree.Atom)}


def _reached(names: set[str], calls: Mapping[str, set[str]]) -> set[str]:
    found = set(names)
    while names := {callee for name in names for callee in calls.get(name, ())} - found:
        found |= names
    return found


def _unless(stronger: tree.Rule, head: tree.Atom, number: int) -> tree.Not:
    """Holds where the stronger rule gives no value for the head's key."""
    theirs, body = _renamed((stronger.head.args[:-1], stronger.body), number)
    same = [
        tree.Compare("=", their, our, stronger.head.span)
        for their, our in zip(theirs, head.args[:-1], strict=True)
    ]
    always = tree.Const(0, stronger.span)
    goals = (*same, *body) or (tree.Compare("=", always, always, stronger.span),)
    return tree.Not(goals, stronger.span, scoped=True)


def _renamed(node: Any, number: int) -> Any:
    if isinstance(node, tree.Var):
        return node if node.name == "_" else node._replace(name=f"_${number}{node.name}")
    if isinstance(node, tree.Goal | tree.Call | tree.Aggregate | tree.Setting):
        return tuple.__new__(type(node), _renamed(tuple(node), number))
    return tuple(_renamed(part, number) for part in node) if type(node) is tuple else node


def _declarations(functions: Sequence[tree.Rule]) -> list[tree.Declaration]:
    """A caller must give each key that some rule of the function cannot list."""
    needed: dict[str, set[int]] = defaultdict(set)
    changed = True
    while changed:
        changed = False
        for rule in functions:
            bound = _bound(rule.body, needed)
            for position, key in enumerate(rule.head.args[:-1]):
                unlisted = isinstance(key, tree.Var) and key.name not in bound
                if unlisted and position not in needed[rule.head.name]:
                    needed[rule.head.name].add(position)
                    changed = True
    heads = {rule.head.name: rule.head for rule in reversed(functions)}
    return [
        tree.Declaration(name, _columns(head, needed[name]), head.span)
        for name, head in heads.items()
        if needed[name]
    ]


def _columns(head: tree.Atom, needed: set[int]) -> tuple[tree.Column, ...]:
    keys = range(len(head.args) - 1)
    columns = [tree.Column(f"key{n + 1}", ("+" if n in needed else "")) for n in keys]
    return (*columns, tree.Column("value", "-"))


def _bound(body: Sequence[tree.Goal], needed: Mapping[str, set[int]]) -> set[str]:
    """The variables that the goals can give a value with no help from a caller."""
    ways: list[tuple[Sequence[tree.Term], Sequence[tree.Term]]] = []  # what it needs, and gives
    for goal in body:
        if isinstance(goal, tree.Atom):
            inputs = needed.get(goal.name, ())
            given = [a for n, a in enumerate(goal.args) if n in inputs or isinstance(a, tree.Call)]
            ways.append((given, goal.args))
        elif isinstance(goal, tree.Compare) and goal.op == "=":
            ways += [([goal.left], [goal.right]), ([goal.right], [goal.left])]
    bound: set[str] = set()
    for _ in ways:
        for inputs_, results in ways:
            if all(var.name in bound for var in tree.variables(inputs_, tree.has_own_scope)):
                bound.update(result.name for result in results if isinstance(result, tree.Var))
    return bound
