"""Walks a planned body one binding at a time, asking the compiled predicates for their rows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...common.values import Value, sort_key
from .. import core
from ..aggregates import AGGREGATES, Walk
from ..compiler import Compiler
from ..queries import call, in_order
from ..session import Session
from ..table import Row, picker

Binding = dict[str, Value]

_CHOOSING = frozenset({"min", "max", "first", "last", "highest", "winner", "$top"})


class Atom(NamedTuple):
    """A predicate with its values, the perspective's first. None stands for any value."""

    name: str
    row: Row

    @property
    def bound(self) -> core.Positions:
        return tuple(position for position, value in enumerate(self.row) if value is not None)

    def with_value(self, position: int, value: Value) -> Atom:
        return Atom(self.name, (*self.row[:position], value, *self.row[position + 1 :]))


def value(arg: core.Arg, binding: Binding) -> Value:
    return binding.get(arg) if isinstance(arg, str) else arg.value


def values(args: Iterable[core.Arg], binding: Binding) -> Row:
    return tuple(binding.get(arg) if isinstance(arg, str) else arg.value for arg in args)


def atom_of(goal: core.Lookup, binding: Binding) -> Atom:
    return Atom(goal.name, values(goal.args, binding))


def unify(args: Iterable[core.Arg], row: Iterable[Value], binding: Binding) -> Binding | None:
    extended = dict(binding)
    for arg, given in zip(args, row, strict=True):
        if given is not None:
            known = extended.setdefault(arg, given) if isinstance(arg, str) else arg.value
            if known != given:
                return None
    return extended


def _each(
    args: Sequence[core.Arg], rows: Iterable[Iterable[Value]], binding: Binding
) -> Iterator[Binding]:
    return (found for row in rows if (found := unify(args, row, binding)) is not None)


class Walker:
    """Solutions come in sorted order, so one world always gives one proof."""

    def __init__(self, compiler: Compiler, session: Session) -> None:
        self.compiler = compiler
        self.session = session
        self._sorted: dict[tuple[core.Node, Row], list[Row]] = {}
        self._gathered: dict[
            tuple[int, Row], tuple[core.Aggregate, list[Binding], list[Value]]
        ] = {}

    def predicate(self, name: str) -> core.Predicate:
        return self.compiler.owner(name).predicates[name]

    def inputs(self, pattern: Atom) -> core.Positions | None:
        """What to pass to the predicate, or None if it needs more than the pattern has."""
        bound = pattern.bound
        for mode in self.predicate(pattern.name).modes:
            if set(core.required(mode)) <= set(bound):
                return tuple(position for position in bound if mode[position] != "-")
        return None

    def matches(self, pattern: Atom, inputs: core.Positions | None = None) -> Iterator[Row]:
        """The predicate's rows that fit the pattern."""
        name, wanted = pattern
        if self.predicate(name).external is not None:
            inputs = pattern.bound
        elif inputs is None and (inputs := self.inputs(pattern)) is None:
            return
        others = core.outputs(len(wanted), inputs)
        node, given = (name, inputs), tuple(wanted[position] for position in inputs)
        if None not in wanted:
            if picker(others)(wanted) in call(self.compiler, node, self.session, *given):
                yield wanted
            return
        if (node, given) not in self._sorted:
            found = call(self.compiler, node, self.session, *given)
            self._sorted[node, given] = in_order(found, len(others))
        for answer in self._sorted[node, given]:
            row = list(wanted)
            for position, part in zip(others, answer, strict=True):
                if row[position] is not None and row[position] != part:
                    break
                row[position] = part
            else:
                yield tuple(row)

    def fails(self, pattern: Atom) -> bool:
        """Whether it can be asked, and has no match."""
        return self.inputs(pattern) is not None and next(self.matches(pattern), None) is None

    def is_beaten(self, atom: Atom) -> bool:
        """Whether a row that the rules derive is not its predicate's least or greatest."""
        return self.predicate(atom.name).best is not None and not any(self.matches(atom))

    def solutions(self, goals: Sequence[core.Goal], binding: Binding) -> Iterator[Binding]:
        stack = [iter([binding])]
        while stack:
            found = next(stack[-1], None)
            if found is None:
                stack.pop()
            elif len(stack) > len(goals):
                yield found
            else:
                stack.append(self.step(goals[len(stack) - 1], found))

    def step(self, goal: core.Goal, binding: Binding) -> Iterator[Binding]:
        """The ways in which one goal extends a binding."""
        self.session.charge(1, 0)
        if isinstance(goal, core.Lookup):
            return _each(goal.args, self.matches(atom_of(goal, binding), goal.inputs), binding)
        if isinstance(goal, core.Absent):
            holds = next(self.solutions(goal.body, binding), None) is None
            return iter([binding] if holds else [])
        if isinstance(goal, core.Aggregate):
            return _each([goal.result], zip(self.aggregate(goal, binding)[1]), binding)
        given = values(goal.args, binding)
        if isinstance(goal, core.Apply):
            function = self.compiler.functions[goal.name]
            result = function.call(*given)
            results = sorted(result, key=sort_key) if function.many else [result]
            return _each([goal.result], ([r] for r in results if r is not None), binding)
        if None in given:
            return _each(goal.args, [given[::-1]], binding)
        try:
            return iter([binding] if core.COMPARISONS[goal.op](*given) else [])
        except TypeError:
            return iter(())

    def aggregate(
        self, goal: core.Aggregate, binding: Binding
    ) -> tuple[list[Binding], list[Value]]:
        """The bindings that an aggregate ranges over, and its results."""
        key = id(goal), values(sorted(goal.outer), binding)
        if key not in self._gathered:
            outer = {name: binding[name] for name in goal.outer}
            fold = self._route if goal.name == "shortest" else self._fold
            members, results = fold(goal, outer)
            self._gathered[key] = goal, members, sorted(results, key=sort_key)  # `goal` pins its id
        return self._gathered[key][1:]

    def _fold(
        self, goal: core.Aggregate, outer: Binding
    ) -> tuple[list[Binding], Collection[Value]]:
        distinct: dict[Row, Binding] = {}
        for found in self.solutions(goal.body, outer):
            distinct.setdefault(values([*goal.own, *goal.args], found), found)
        rows: list[Any] = [values(goal.args, found) for found in distinct.values()]
        rows = [row[0] for row in rows] if len(goal.args) == 1 else rows
        return list(distinct.values()), AGGREGATES[goal.name].fold(rows)

    def _route(
        self, goal: core.Aggregate, outer: Binding
    ) -> tuple[list[Binding], Collection[Value]]:
        walk = Walk(*values(goal.args[:2], outer))
        steps: dict[tuple[Value, Value], Binding] = {}
        for node in walk:
            for start in _each(goal.args[2:3], [[node]], outer):
                for found in self.solutions(goal.body, start):
                    walk.found.append(value(goal.args[3], found))
                    steps.setdefault((node, walk.found[-1]), found)
        routes = walk.routes()
        pairs = (pair for r in routes for pair in zip(r.parts, r.parts[1:], strict=False))
        return [steps[pair] for pair in pairs], routes

    def contributors(self, goal: core.Aggregate, binding: Binding) -> list[Binding]:
        """The bindings behind an aggregate's result: all of them, or those that it chose."""
        members, _ = self.aggregate(goal, binding)
        if goal.name not in _CHOOSING:
            return members
        result = value(goal.result, binding)
        result = result.parts[0] if goal.name == "$top" else result
        return [member for member in members if value(goal.args[0], member) == result]
