"""The clauses that a script has in force, as it adds and retracts them and asks between times.

A query sees what stood when it was asked. If a predicate changes afterwards, the query is given a
copy of its earlier form, such as `p$at2`. A name with several arities becomes `p$1`, `p$2`, …
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import Diagnostic, RuleError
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


def _is_computed(term: tree.Term) -> bool:
    return any(isinstance(n, tree.Call) and n.name != tree.TUPLE for n in tree.walk([term]))


def _may_be_equal(ours: Sequence[tree.Term], theirs: Sequence[tree.Term]) -> bool:
    return all(
        _is_computed(a) or _is_computed(b) or _shape([a]) == _shape([b])
        for a, b in zip(ours, theirs, strict=True)
    )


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
        self._supplied: dict[Name, set[int]] = defaultdict(set)  # columns that queries fill in
        self._forms: set[tuple[Name, bool]] = set()  # with whether it was written as `f[X]`

    def _of(self, head: tree.Atom) -> dict[Hashable, Clause]:
        self._changed.add(_name(head))
        self._spans.setdefault(_name(head), head.span)
        return self._clauses[_name(head)]

    def add(self, clause: Clause) -> None:
        clauses, slot = self._of(clause.rule.head), _slot(clause)
        clauses.pop(slot, None)
        clauses[slot] = clause
        self._forms.add((_name(clause.rule.head), clause.is_function))

    def two_faced(self) -> set[Name]:
        """The names that are defined both as `f[X]` and as `f(X, Y)`."""
        return {name for name, is_function in self._forms if (name, not is_function) in self._forms}

    def unite(self, name: Name) -> None:
        """From outside the text, a two-faced name has the rows of both its forms."""
        for form in (f"{name[0]}$plain", f"{name[0]}$function"):
            span = self._spans[form, name[1]]
            goal = tree.Atom(form, tuple(tree.Var(f"_${n}", span) for n in range(name[1])), span)
            self.add(Clause(tree.Rule(goal._replace(name=name[0]), (goal,), span)))

    def retract(self, clause: Clause) -> None:
        clauses, slot = self._of(clause.rule.head), _slot(clause)
        if slot in clauses and _shape([clauses[slot].rule.head]) == _shape([clause.rule.head]):
            del clauses[slot]
            return
        rule = clause.rule
        if _is_fact(rule):
            self._check_absent(rule.head, len(rule.head.args))
        elif not rule.body and not clause.is_function:
            hint = "Retract each fact, or all of them with `p(X) <= None`."
            raise RuleError(Diagnostic("syntax", "a fact cannot hold a variable", rule.span, hint))

    def _check_absent(self, fact: tree.Atom, width: int) -> None:
        """Only how facts are written is known here, so `p(1 + 1)` may yet be `p(2)`."""
        rules = (clause.rule for clause in self._clauses[_name(fact)].values())
        heads = [rule.head for rule in rules if _is_fact(rule)]
        if any(_may_be_equal(fact.args[:width], head.args[:width]) for head in heads):
            message = "this may be a fact that was written as another expression"
            hint = "Retract a fact as it was written, or write both as plain values."
            raise RuleError(Diagnostic("syntax", message, fact.span, hint))

    def empty(self, clause: Clause) -> None:
        self._of(clause.rule.head).clear()

    def delete(self, key: tree.Atom) -> None:
        """`del f['a']` drops a fact, and `del f[X]` the function's rules."""
        clauses = self._of(key)
        if tree.variables(key.args[:-1]):
            for slot in [slot for slot, clause in clauses.items() if not _is_fact(clause.rule)]:
                del clauses[slot]
        elif not clauses.pop(_shape(key.args[:-1]), None):
            self._check_absent(key, len(key.args) - 1)

    def clear(self) -> None:
        self._changed.update(self._clauses)
        self._clauses.clear()

    def ask(self, goals: tuple[tree.Goal, ...], span: Span) -> None:
        self._keep_state()
        self._asked.append(_Asked(goals, span, len(self._states) - 1))
        for goal in tree.walk(goals):
            if isinstance(goal, tree.Atom):
                given = (n for n, arg in enumerate(goal.args) if not tree.variables([arg]))
                self._supplied[_name(goal)].update(given)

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
            elif clauses[0].is_function:
                yield from _function(own, keys, clauses, span)
            else:
                yield from (_opened(clause.rule, self._supplied[name]) for clause in clauses)


def _opened(rule: tree.Rule, supplied: set[int]) -> tree.Rule:
    """A variable that only the head has is no slip if a query gives its column a value."""
    if not (rule.body and supplied):
        return rule
    uses = Counter(var.name for var in tree.variables([rule.head, *rule.body]))
    args = (
        arg._replace(name=f"_${arg.name}")
        if column in supplied and isinstance(arg, tree.Var) and uses[arg.name] == 1
        else arg
        for column, arg in enumerate(rule.head.args)
    )
    return rule._replace(head=rule.head._replace(args=tuple(args)))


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
