"""Plain Datalog: what rules become once expressions, wildcards and perspective are spelt out."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..common.values import Value
from ..text import NOWHERE, Span
from .table import Table

LIBRARY = "std."  # no user can type a name with this prefix
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = {"=": operator.eq, "!=": operator.ne, **ORDERS}


class Constant(NamedTuple):
    value: Value


Arg: TypeAlias = str | Constant  # text is a variable's name; `@frame` is a perspective variable
Positions: TypeAlias = tuple[int, ...]
Node: TypeAlias = tuple[str, Positions]  # a predicate, and which of its arguments a caller binds


class Lookup(NamedTuple):
    """A predicate, called. The planner fills in `inputs`: the positions passed to it."""

    name: str
    args: tuple[Arg, ...]
    span: Span
    shift: tuple[tuple[str, Arg], ...] = ()
    implicit: bool = False
    inputs: Positions = ()


class Test(NamedTuple):
    """A comparison. With `=`, either side may be the one that gets its value."""

    op: str
    args: tuple[Arg, ...]
    span: Span


class Apply(NamedTuple):
    result: Arg
    name: str
    args: tuple[Arg, ...]
    span: Span


class Absent(NamedTuple):
    """Holds if `body` has no solution. The `outer` variables must be bound first."""

    body: tuple[Goal, ...]
    outer: frozenset[str]
    span: Span


class Aggregate(NamedTuple):
    """An aggregate over the distinct bindings of `own` that satisfy `body`."""

    result: Arg
    name: str
    args: tuple[Arg, ...]
    body: tuple[Goal, ...]
    outer: frozenset[str]
    own: tuple[str, ...]
    span: Span


Goal: TypeAlias = Lookup | Test | Apply | Absent | Aggregate


class Clause(NamedTuple):
    head: tuple[Arg, ...]
    body: tuple[Goal, ...]
    span: Span


class Stored(NamedTuple):
    """Rows held in a table: the program's own, or if None, one given when it is solved."""

    table: Table | None


class Field(NamedTuple):
    """`name(Key, X)`, where X is `source.records[Key][index]`.

    If it may change for keys below zero, `notice` names the source's method to tell of a read.
    """

    position: int
    notice: str = ""


class Provided(NamedTuple):
    """Rows that the host's source looks up; `methods` names one for each set of inputs.

    If the last input is a time that only narrows a search, `throughout` names the method that
    does without it.
    """

    methods: Mapping[Positions, str]
    throughout: str = ""


class Best(NamedTuple):
    """Of the rows that agree on every other column, only one holds: the least or greatest in
    `column`, or with `last`, that of the first clause that gives any.

    `column` does not count the perspective's arguments.
    """

    column: int
    order: Literal["min", "max", "last"]


@dataclass(slots=True)
class Predicate:
    """`modes` are the ways to call it, a character for each argument: `+` must be bound, `-` is
    never passed in, `?` either. Perspective arguments, one for each of `axes`, come first."""

    name: str
    modes: tuple[str, ...]
    clauses: tuple[Clause, ...] = ()
    external: Stored | Field | Provided | None = None
    axes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    span: Span = NOWHERE
    trusted: bool = False  # from a library, whose goals are written in the order to run them
    inline: bool = False
    unfolded: bool = False  # its rules are written out at each call, and nothing is remembered
    lasting: bool = False  # its answers are the same for any facts
    background: bool = False  # it is about words or attributes: few keys, and nothing to cite
    kept: bool = False  # its answers outlast changes, though it reads only one key
    hint: bool = False
    entry: bool = False  # a library's rule that Python calls by name
    sweeping: bool = False  # a library's rule that reads at many times, and so may need columns
    extensible: bool = False
    alternatives: bool = False  # its clauses are the branches of a `;` in another's rule
    helper: bool = False  # its `+` columns were worked out from its rules
    cycle: frozenset[str] = frozenset()  # the predicates it is mutually recursive with
    best: Best | None = None

    @property
    def is_function(self) -> bool:
        return self.best is not None and self.best.order == "last"

    @property
    def arity(self) -> int:
        return len(self.modes[0]) - len(self.axes)


Predicates: TypeAlias = Mapping[str, Predicate]


def names(args: Iterable[Arg]) -> set[str]:
    return {arg for arg in args if isinstance(arg, str)}


def variables(goals: Iterable[Goal]) -> set[str]:
    """The variables that the goals share with their surroundings."""
    found: set[str] = set()
    for goal in goals:
        if isinstance(goal, Absent | Aggregate):
            found |= goal.outer
        if isinstance(goal, Apply | Aggregate):
            found |= names([goal.result])
        if isinstance(goal, Lookup | Test | Apply):
            found |= names(goal.args)
    return found


def goals(body: Iterable[Goal]) -> Iterator[Goal]:
    """Every goal, with those inside negations and aggregates."""
    for goal in body:
        yield goal
        if isinstance(goal, Absent | Aggregate):
            yield from goals(goal.body)


def lookups(
    goals: Iterable[Goal], within: Goal | None = None
) -> Iterator[tuple[Lookup, Goal | None]]:
    """Every predicate call, with the negation or aggregate that it stands in, if any."""
    for goal in goals:
        if isinstance(goal, Lookup):
            yield goal, within
        elif isinstance(goal, Absent | Aggregate):
            yield from lookups(goal.body, within or goal)


def callees(predicate: Predicate) -> list[str]:
    called = (call.name for clause in predicate.clauses for call, _ in lookups(clause.body))
    return list(dict.fromkeys(called))


def required(mode: str) -> Positions:
    return tuple(position for position, sign in enumerate(mode) if sign == "+")


def outputs(arity: int, inputs: Positions) -> Positions:
    return tuple(position for position in range(arity) if position not in inputs)


def shown_name(name: str) -> str:
    """A predicate's name without its library's prefix or a rewrite's suffix."""
    return name.rpartition(".")[2].partition("$")[0]


def split_head(clause: Clause, inputs: Positions) -> tuple[list[Arg], list[Arg]]:
    """The head's arguments that are passed in, and those that are answered."""
    answered = [arg for position, arg in enumerate(clause.head) if position not in inputs]
    return [clause.head[position] for position in inputs], answered
