"""The clauses that a script has in force, as it adds and retracts them and asks between times.

A query sees what stood when it was asked. If a predicate changes afterwards, the query is given a
copy of its earlier form, such as `p$at2`. A name with several arities becomes `p$1`, `p$2`, …
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...text import Span
from .. import tree
from .clauses import Clause

Name = tuple[str, int]  # with its arity
State = Mapping[Name, Sequence[Clause]]


class _Asked(NamedTuple):
    goals: tuple[tree.Goal, ...]
    span: Span
    state: int


def _name(atom: tree.Atom) -> Name:
    return atom.name, len(atom.args)


def _called(goals: Iterable[tree.Goal]) -> set[Name]:
    return {_name(node) for node in tree.walk(goals) if isinstance(node, tree.Atom)}


def _is_fact(rule: tree.Rule) -> bool:
    return not rule.body and not tree.variables([rule.head])


def _shape(nodes: Iterable[tree.Node]) -> tuple[Any, ...]:
    """The same for goals that differ only in their places and the names of their variables."""
    numbers: dict[str, int] = {}

    def own(node: Any) -> Hashable:
        if isinstance(node, tree.Var):
            return numbers.setdefault(node.name, len(numbers))
        return () if isinstance(node, tree.Not) else node[0]

    return tuple((type(n), own(n), len(tree.children(n))) for n in tree.walk(nodes))


def _slot(clause: Clause) -> Hashable:
    """Where a clause is kept. A function's fact takes the place of an earlier one for its key."""
    rule = clause.rule
    if clause.is_function and _is_fact(rule):
        return _shape(rule.head.args[:-1])
    return clause.is_function, _shape([rule.head, *rule.body])


class Database:
    def __init__(self) -> None:
        self._clauses: dict[Name, dict[Hashable, Clause]] = defaultdict(dict)
        self._spans: dict[Name, Span] = {}
        self._changed: set[Name] = set()  # since the last state was kept
        self._states: list[State] = []
        self._asked: list[_Asked] = []

    def _of(self, head: tree.Atom) -> dict[Hashable, Clause]:
        self._changed.add(_name(head))
        self._spans.setdefault(_name(head), head.span)
        return self._clauses[_name(head)]

    def add(self, clause: Clause) -> None:
        clauses, slot = self._of(clause.rule.head), _slot(clause)
        clauses.pop(slot, None)
        clauses[slot] = clause

    def retract(self, clause: Clause) -> None:
        clauses, slot = self._of(clause.rule.head), _slot(clause)
        if slot in clauses and _shape([clauses[slot].rule.head]) == _shape([clause.rule.head]):
            del clauses[slot]

    def empty(self, clause: Clause) -> None:
        self._of(clause.rule.head).clear()

    def delete(self, key: tree.Atom) -> None:
        """`del f['a']` drops a fact, and `del f[X]` the function's rules."""
        clauses = self._of(key)
        if tree.variables(key.args[:-1]):
            for slot in [slot for slot, clause in clauses.items() if not _is_fact(clause.rule)]:
                del clauses[slot]
        else:
            clauses.pop(_shape(key.args[:-1]), None)

    def clear(self) -> None:
        self._changed.update(self._clauses)
        self._clauses.clear()

    def ask(self, goals: tuple[tree.Goal, ...], span: Span) -> None:
        self._keep_state()
        self._asked.append(_Asked(goals, span, len(self._states) - 1))

    def _keep_state(self) -> None:
        if self._changed or not self._states:
            last = self._states[-1] if self._states else {}
            new = {name: [*self._clauses[name].values()] for name in self._changed}
            self._states.append({**last, **new})
            self._changed = set()

    def finished(self) -> tuple[list[tree.Statement], list[tree.Question]]:
        self._keep_state()
        *earlier, final = self._states
        arities = defaultdict(set)
        for name in self._spans:
            arities[name[0]].add(name[1])
        for rule in (clause.rule for clauses in final.values() for clause in clauses):
            for word, arity in _called(rule.body):
                arities[word].add(arity)
        names = {(w, n): f"{w}${n}" if len(arities[w]) > 1 else w for w, n in self._spans}
        statements = list(self._statements(final, self._spans, names))
        naming = []
        for number, state in enumerate(earlier):
            asked = [each.goals for each in self._asked if each.state == number]
            stale = _stale(state, final, {name for goals in asked for name in _called(goals)})
            naming.append(names | {(w, n): f"{w}${n}at{number}" for w, n in stale})
            statements += self._statements(state, sorted(stale), naming[-1])
        naming.append(names)
        return statements, [
            tree.Question(_renamed(goals, naming[state]), span)
            for goals, span, state in self._asked
        ]

    def _statements(
        self, state: State, wanted: Iterable[Name], names: Mapping[Name, str]
    ) -> Iterator[tree.Statement]:
        for name in wanted:
            own, span = names[name], self._spans[name]
            clauses = [
                clause._replace(rule=tree.rule_renamed(clause.rule, lambda a: _new(a, names)))
                for clause in state.get(name, ())
            ]
            keys = tuple(tree.Column(f"{n + 1}", "") for n in range(name[1]))
            if not clauses:
                yield tree.Declaration(own, keys, span, implied=True)
            yield from (clause.rule for clause in clauses if not clause.is_function)
            of_function = [clause for clause in clauses if clause.is_function]
            if 0 < len(of_function) < len(clauses):  # the plain clauses may give any values
                args = tuple(tree.Var(f"_${n}", span) for n in range(name[1]))
                goal = tree.Atom(f"{own}$function", args, span)
                yield tree.Rule(goal._replace(name=own), (goal,), span)
                own = goal.name
            yield from _function(own, keys, of_function, span)


def _function(
    name: str, columns: tuple[tree.Column, ...], clauses: list[Clause], span: Span
) -> Iterator[tree.Statement]:
    """Facts go last, so that they override the rules."""
    is_table = all(_is_fact(clause.rule) for clause in clauses)
    if not is_table and not (len(clauses) == 1 and clauses[0].is_single):
        value = tree.Column(columns[-1].name, "-", "last")
        yield tree.Declaration(name, (*columns[:-1], value), span, implied=True)
    for rule in sorted((clause.rule for clause in clauses), key=_is_fact):
        yield rule._replace(head=rule.head._replace(name=name))


def _new(atom: tree.Atom, names: Mapping[Name, str]) -> str:
    return names.get(_name(atom), atom.name)


def _renamed(goals: tuple[tree.Goal, ...], names: Mapping[Name, str]) -> tuple[tree.Goal, ...]:
    return tree.renamed(goals, lambda atom: _new(atom, names))


def _stale(state: State, final: State, asked: set[Name]) -> set[Name]:
    """Of the predicates that some queries reach, those whose answers may change afterwards."""
    calls: dict[Name, set[Name]] = {}
    while asked:
        calls |= {
            n: {c for each in state.get(n, ()) for c in _called(each.rule.body)} for n in asked
        }
        asked = set().union(*calls.values()) - calls.keys()
    stale = {name for name in calls if state.get(name) is not final.get(name)}
    while more := {name for name in calls if calls[name] & stale} - stale:
        stale |= more
    return stale
