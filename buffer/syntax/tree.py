"""The syntax tree of the rule language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from ..common.values import Value
from ..text import Span

OPERATORS = frozenset({"+", "-", "*", "/", "//", "**", "%"})


class Var(NamedTuple):
    """A variable. Names with a `$` cannot be typed: rewrites use them for their own."""

    name: str
    span: Span


class Const(NamedTuple):
    value: Value
    span: Span
    quoted: bool = False


class Axis(NamedTuple):
    """`@frame`: one part of the current perspective, as a value."""

    name: str
    span: Span


class Call(NamedTuple):
    """A function or an operator, applied."""

    name: str
    args: tuple[Term, ...]
    span: Span


class Aggregate(NamedTuple):
    name: str
    args: tuple[Term, ...]
    body: tuple[Goal, ...]
    span: Span


class Setting(NamedTuple):
    """`frame=F` inside `@(…)`."""

    axis: str
    value: Term
    span: Span


class Atom(NamedTuple):
    """A predicate with arguments. An `implicit` atom was added by a rewrite, and is cheap."""

    name: str
    args: tuple[Term, ...]
    span: Span
    shift: tuple[Setting, ...] = ()
    implicit: bool = False


class Compare(NamedTuple):
    op: str
    left: Term
    right: Term
    span: Span


class Not(NamedTuple):
    """`not goal`, or if `scoped`, `not { goals }`, which may have variables of its own."""

    body: tuple[Goal, ...]
    span: Span
    scoped: bool = False


class Rule(NamedTuple):
    head: Atom
    body: tuple[Goal, ...]
    span: Span
    negated: bool = False  # only a host gives this, or a shift on the head, a meaning


class Column(NamedTuple):
    """`mode` is `+` if a caller must bind the column, `-` if it is always computed, else empty.

    With an `order`, the predicate keeps only the column's least or greatest value.
    """

    name: str
    mode: str
    order: Literal["min", "max"] | None = None


class Declaration(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    span: Span


class Directive(NamedTuple):
    name: str
    args: tuple[str, ...]
    span: Span


Term: TypeAlias = Var | Const | Axis | Call | Aggregate
Goal: TypeAlias = Atom | Compare | Not
Statement: TypeAlias = Rule | Declaration | Directive
Node: TypeAlias = Term | Goal


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Atom():
            return (*node.args, *(setting.value for setting in node.shift))
        case Call():
            return node.args
        case Aggregate():
            return (*node.args, *node.body)
        case Compare():
            return node.left, node.right
        case Not():
            return node.body
    return ()


def walk(nodes: Iterable[Node], skip: Callable[[Node], bool] | None = None) -> Iterator[Node]:
    """Every node in written order, without entering those that `skip` picks."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if skip is None or not skip(node):
            pending.extend(children(node)[::-1])


def variables(nodes: Iterable[Node], skip: Callable[[Node], bool] | None = None) -> list[Var]:
    return [node for node in walk(nodes, skip) if isinstance(node, Var)]


def has_own_scope(node: Node) -> bool:
    return isinstance(node, Aggregate) or (isinstance(node, Not) and node.scoped)


def named_variables(goals: Iterable[Goal]) -> list[Var]:
    """The variables that a query reports, in order of first appearance."""
    goals = tuple(goals)
    shown = {var.name for var in variables(goals, has_own_scope) if var.name[0] not in "_$"}
    first: dict[str, Var] = {}
    for var in variables(goals):
        if var.name in shown:
            first.setdefault(var.name, var)
    return list(first.values())


def renamed(goals: Iterable[Goal], names: Mapping[str, str]) -> tuple[Goal, ...]:
    """The goals, with some of the predicates that they call changed for others."""

    def term(given: Term) -> Term:
        if isinstance(given, Aggregate):
            return given._replace(body=renamed(given.body, names))
        return (
            given._replace(args=tuple(map(term, given.args))) if isinstance(given, Call) else given
        )

    def goal(given: Goal) -> Goal:
        if isinstance(given, Atom):
            return given._replace(name=names.get(given.name, given.name))
        if isinstance(given, Compare):
            return given._replace(left=term(given.left), right=term(given.right))
        return given._replace(body=renamed(given.body, names))

    return tuple(map(goal, goals))


def defined_by(statement: Statement) -> str:
    if isinstance(statement, Rule):
        return statement.head.name
    return statement.name if isinstance(statement, Declaration) else ""


def with_names(statement: Statement, names: Mapping[str, str]) -> Statement:
    if isinstance(statement, Rule):
        head = statement.head._replace(name=names.get(statement.head.name, statement.head.name))
        return statement._replace(head=head, body=renamed(statement.body, names))
    return statement._replace(name=names.get(statement.name, statement.name))
