"""The syntax tree of the rule language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from ..common.ids import is_id
from ..common.values import Compound, Value
from ..text import Span

OPERATORS = frozenset({"+", "-", "*", "/", "//", "**", "%"})
LIST, TUPLE, LIST_WITH_REST = "$list", "$tuple", "$cons"  # `[A, B]`, `(A, B)` and `[A | Rest]`
CONSTRAINT = ":-"  # the name of the head that `:- body.` is given
COLUMN_TYPES = ("number", "text", "id")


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


class Either(NamedTuple):
    """`goals ; goals`."""

    branches: tuple[tuple[Goal, ...], ...]
    span: Span


class Rule(NamedTuple):
    head: Atom
    body: tuple[Goal, ...]
    span: Span
    negated: bool = False  # only a host gives this, or a shift on the head, a meaning


class ColumnType(NamedTuple):
    """`name` is one of COLUMN_TYPES, or empty if the column holds one of some `constants`."""

    name: str
    span: Span
    constants: tuple[Const, ...] = ()


class Column(NamedTuple):
    """`mode` is `+` if a caller must bind the column, `-` if it is always computed, else empty.

    With an `order`, the predicate keeps one value of the column: the least, the greatest, or
    that of the last rule that gives any.
    """

    name: str
    mode: str
    order: Literal["min", "max", "last"] | None = None
    type: ColumnType | None = None


class Declaration(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    span: Span
    implied: bool = False  # nobody wrote it, so it does not say what a caller must bind


class Directive(NamedTuple):
    name: str
    args: tuple[str, ...]
    span: Span
    alias: str = ""  # the name after `as`


class SortKey(NamedTuple):
    column: str
    descending: bool = False


class Order(NamedTuple):
    """How a query's rows are sorted, and how many are kept."""

    keys: tuple[SortKey, ...] = ()
    limit: int | None = None


class Question(str):
    """A query that a program holds: its text, and the goals that the text stands for."""

    goals: tuple[Goal, ...]
    span: Span

    def __new__(cls, goals: tuple[Goal, ...], span: Span) -> Question:
        made = super().__new__(cls, " ".join(span.text.split()))
        made.goals, made.span = goals, span
        return made


Term: TypeAlias = Var | Const | Axis | Call | Aggregate
Goal: TypeAlias = Atom | Compare | Not | Either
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
        case Either():
            return tuple(goal for branch in node.branches for goal in branch)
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


def outermost_variables(nodes: Iterable[Node]) -> list[Var]:
    """Those that are not some aggregate's own. What is ranked or summed up to is seen outside."""
    found: list[Var] = []
    for node in walk(nodes, has_own_scope):
        if isinstance(node, Aggregate) and node.name in ("rank", "running_sum"):
            found += variables(node.args, has_own_scope)
        elif isinstance(node, Var):
            found.append(node)
    return found


def named_variables(goals: Iterable[Goal]) -> list[Var]:
    """The variables that a query reports, in order of first appearance."""
    goals = tuple(goals)
    shown = {var.name for var in outermost_variables(goals) if _is_reported(var)}
    first: dict[str, Var] = {}
    for var in variables(goals):
        if var.name in shown:
            first.setdefault(var.name, var)
    return list(first.values())


def _is_reported(var: Var) -> bool:
    """In pyDatalog's syntax, `_X` is a variable like any other."""
    if var.span.source.syntax == "pydatalog":
        return var.name != "_" and "$" not in var.name
    return var.name[0] not in "_$"


def listed(parts: Sequence[Term], span: Span) -> Const | Call:
    """A list. Its ids are left unquoted, so that in a world each stands for its representative."""
    parts = [
        part._replace(quoted=False) if isinstance(part, Const) and _holds_id(part) else part
        for part in parts
    ]
    values = [part.value for part in parts if isinstance(part, Const) and not _holds_id(part)]
    whole = len(values) == len(parts)
    return Const(Compound(tuple(values)), span) if whole else Call(LIST, tuple(parts), span)


def _holds_id(constant: Const) -> bool:
    return type(constant.value) is str and (
        is_id(constant.value) if constant.quoted else ":" in constant.value
    )


def renamed(goals: Iterable[Goal], name_of: Callable[[Atom], str]) -> tuple[Goal, ...]:
    """The goals, with the predicates that they call changed for others."""

    def term(given: Term) -> Term:
        if isinstance(given, Aggregate):
            return given._replace(body=renamed(given.body, name_of))
        return (
            given._replace(args=tuple(map(term, given.args))) if isinstance(given, Call) else given
        )

    def goal(given: Goal) -> Goal:
        if isinstance(given, Atom):
            return given._replace(name=name_of(given), args=tuple(map(term, given.args)))
        if isinstance(given, Compare):
            return given._replace(left=term(given.left), right=term(given.right))
        if isinstance(given, Either):
            return given._replace(branches=tuple(renamed(b, name_of) for b in given.branches))
        return given._replace(body=renamed(given.body, name_of))

    return tuple(map(goal, goals))


def alternatives(rule: Rule) -> list[Rule]:
    """`p :- a ; b.` is `p :- a.` and `p :- b.`"""
    match rule.body:
        case [Either(branches)]:
            return [rule._replace(body=branch) for branch in branches]
    return [rule]


def defined_by(statement: Statement) -> str:
    if isinstance(statement, Rule):
        return statement.head.name
    return statement.name if isinstance(statement, Declaration) else ""


def with_names(statement: Statement, names: Mapping[str, str]) -> Statement:
    if isinstance(statement, Rule):
        return rule_renamed(statement, lambda atom: names.get(atom.name, atom.name))
    return statement._replace(name=names.get(statement.name, statement.name))


def rule_renamed(rule: Rule, name_of: Callable[[Atom], str]) -> Rule:
    head, *body = renamed((rule.head, *rule.body), name_of)
    assert isinstance(head, Atom)
    return rule._replace(head=head, body=tuple(body))
