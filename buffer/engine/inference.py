"""Works out what each column of the users' predicates can hold, through their rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..common.ids import spelt_as_id
from ..common.values import Value
from ..syntax import tree
from .core import LIBRARY
from .domains import ANYTHING, NUMBER, OTHER, Domain, TypedColumn, Types, kind_of
from .flatten import PER_ROW

if TYPE_CHECKING:
    from .layer import Layer

_MOST_ROUNDS = 12  # a recursion that has not settled by then may hold anything
Variables = dict[str, Domain]


class Meeting(NamedTuple):
    """A term that can be `ours` must agree with `theirs`, which `title` names."""

    term: tree.Term
    ours: Domain
    theirs: Domain
    title: str
    op: str = "="
    column: TypedColumn | None = None


class Inference:
    """One layer's columns. Whatever a library, a host or a caller supplies can be anything."""

    def __init__(self, layer: Layer) -> None:
        self.parent = layer.parent.inference
        self.in_world = layer.dialect is not None
        self.rules = layer.meant
        self.facts = layer.facts
        self.types: dict[str, Types] = dict(self.parent.types) if self.parent else {}
        for name, declarations in layer.declarations.items():
            columns = zip(*(each.columns for each in declarations), strict=True)
            typed = [
                next((TypedColumn(name, c.name, c.type) for c in same if c.type), None)
                for same in columns
            ]
            if any(typed):
                self.types[name] = typed
        self._signatures = layer.signatures
        self._groups = [(bool(g[0].cycle), [p.name for p in g]) for g in layer.groups]
        self._closed = {
            name
            for name in layer.sources
            if layer.rules.get(name) and not layer.is_given(name)
            if not layer.new[layer.full_names[name]].extensible
        }
        self._found: dict[str, Sequence[Domain]] = {}

    @cached_property
    def columns(self) -> dict[str, Sequence[Domain]]:
        self.__dict__["columns"] = self._found  # a recursion reads what is known so far
        for is_recursive, group in self._groups:
            names = [name for name in group if name in self._closed]
            self._found |= {name: self._of_facts(name) for name in names}
            for _ in range(_MOST_ROUNDS):
                if not sum(map(self._grow, names)) or not is_recursive:
                    break
            else:
                self._found |= {name: [ANYTHING] * len(self._found[name]) for name in names}
        return self._found

    def _of_facts(self, name: str) -> list[Domain]:
        rows = [fact.head.args for fact in self.facts.get(name, ())]
        return [
            self._domain(arg.value for row in rows if isinstance(arg := row[n], tree.Const))
            for n in range(self._signatures[name].arity)
        ]

    def _domain(self, values: Iterable[Value]) -> Domain:
        """In a world, any id may turn out to be the same thing as another."""
        constants = frozenset(values)
        ids = {v for v in constants if type(v) is str and ":" in v} if self.in_world else set()
        kinds = frozenset(kind_of(spelt_as_id(text)) for text in ids)
        return Domain(constants - ids, kinds)

    def _grow(self, name: str) -> bool:
        before = self._found[name]
        for rule in self.rules.get(name, ()):
            variables = self._goals(rule.body, {}, [])
            heads = (self._term(arg, variables) for arg in rule.head.args)
            self._found[name] = [a | b for a, b in zip(self._found[name], heads, strict=True)]
        return self._found[name] != before

    def column(self, name: str, position: int) -> Domain:
        """A declared list of constants stands, even if the facts so far use only some."""
        typed = self.typed(name, position)
        if name in self._closed and name in self.columns:
            found = self.columns[name][position]
        else:
            found = self.parent.column(name, position) if self.parent else ANYTHING
        if typed is None:
            return found
        if typed.allowed.kinds:
            return (found & typed.allowed).of(typed)
        return self._domain(typed.allowed.constants).of(typed) if self.in_world else typed.allowed

    def typed(self, name: str, position: int) -> TypedColumn | None:
        return self.types[name][position] if name in self.types else None

    def meetings(self, rule: tree.Rule) -> tuple[list[Meeting], list[Domain]]:
        """Where the values in a rule's body must agree, and what its head's arguments can be."""
        met: list[Meeting] = []
        variables = self._goals(rule.body, {}, met)
        self._inside(rule.head.args, variables, met)
        return met, [self._term(arg, variables) for arg in rule.head.args]

    def _term(self, term: tree.Term, variables: Variables) -> Domain:
        match term:
            case tree.Var():
                return variables.get(term.name, ANYTHING)
            case tree.Const():
                return Domain(frozenset([term.value]))
            case tree.Call() if term.name in tree.OPERATORS:
                return NUMBER
            case tree.Call(tree.LIST | tree.LIST_WITH_REST) | tree.Aggregate("list"):
                return OTHER
            case tree.Aggregate("count" | "sum" | "avg" | "rank" | "running_sum"):
                return NUMBER
        return ANYTHING

    def _goals(self, goals: Sequence[tree.Goal], outer: Variables, met: list[Meeting]) -> Variables:
        variables = dict(outer)
        atoms = [goal for goal in goals if isinstance(goal, tree.Atom)]
        for atom in sorted(atoms, key=lambda atom: not atom.implicit):
            self._atom(atom, variables, met)
        compared = [goal for goal in goals if isinstance(goal, tree.Compare)]
        # What a variable can be is known before a constant is held against it.
        for goal in sorted(compared, key=lambda goal: (goal.op != "=", _has_constant(goal))):
            self._compare(goal, variables, met)
        for either in (goal for goal in goals if isinstance(goal, tree.Either)):
            first, *others = (self._goals(branch, variables, met) for branch in either.branches)
            for other in others:
                first = {name: first[name] | other[name] for name in first.keys() & other.keys()}
            variables = first
        for negation in (goal for goal in goals if isinstance(goal, tree.Not)):
            self._goals(negation.body, variables, met)
        self._inside([*atoms, *compared], variables, met)
        return variables

    def _atom(self, atom: tree.Atom, variables: Variables, met: list[Meeting]) -> None:
        if atom.name == f"{LIBRARY}rep" and isinstance(atom.args[0], tree.Const):
            _narrow(atom.args[-1], self._domain([atom.args[0].value]), variables)
        for position, arg in enumerate(atom.args):
            theirs = self.column(atom.name, position)
            if theirs is not ANYTHING:
                named = self._signatures[atom.name].columns if atom.name in self._signatures else ()
                column = f"`{named[position]}`" if named else position + 1
                title = f"column {column} of `{atom.name.partition('$')[0]}`"
                typed = self.typed(atom.name, position)
                met.append(Meeting(arg, self._term(arg, variables), theirs, title, column=typed))
                _narrow(arg, theirs, variables)

    def _compare(self, goal: tree.Compare, variables: Variables, met: list[Meeting]) -> None:
        other, term = sorted((goal.left, goal.right), key=lambda side: isinstance(side, tree.Const))
        ours, theirs = self._term(term, variables), self._term(other, variables)
        if not isinstance(other, tree.Const):
            met.append(Meeting(term, ours, theirs, f"`{other.span.text}`", goal.op))
        if goal.op == "=":
            _narrow(term, theirs, variables)
            _narrow(other, ours, variables)

    def _inside(self, nodes: Iterable[tree.Node], variables: Variables, met: list[Meeting]) -> None:
        """The aggregates and the arithmetic within some goals or terms."""
        for node in tree.walk(nodes, tree.has_own_scope):
            if isinstance(node, tree.Aggregate):
                inner = self._goals(node.body, {} if node.name in PER_ROW else variables, met)
                if node.name in ("sum", "avg"):
                    met += [Meeting(a, self._term(a, inner), NUMBER, node.name) for a in node.args]
            elif isinstance(node, tree.Call) and node.name in tree.OPERATORS:
                operands = (arg for arg in node.args if isinstance(arg, tree.Var))
                met += [
                    Meeting(a, self._term(a, variables), NUMBER, "arithmetic") for a in operands
                ]


def _has_constant(goal: tree.Compare) -> bool:
    return isinstance(goal.left, tree.Const) or isinstance(goal.right, tree.Const)


def _narrow(term: tree.Term, domain: Domain, variables: Variables) -> None:
    if isinstance(term, tree.Var) and term.name != "_":
        variables[term.name] = variables.get(term.name, ANYTHING) & domain
