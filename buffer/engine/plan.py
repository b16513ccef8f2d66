"""Orders a rule's goals by what is bound, and decides what to pass to each predicate it calls."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence

from . import core, lists
from .aggregates import AGGREGATES
from .rewrites import inline


class Stuck(Exception):
    """No order of the goals gives these variables a value. `goal` needs them; None is the head."""

    def __init__(self, unbound: list[str], goal: core.Goal | None, bound: set[str]) -> None:
        self.unbound = unbound
        self.goal = goal
        self.bound = bound


def missing(goal: core.Goal, bound: set[str], known: core.Predicates) -> list[str]:
    """The variables that must be bound before the goal can run."""
    if isinstance(goal, core.Absent | core.Aggregate):
        return sorted(goal.outer - bound)
    if isinstance(goal, core.Lookup):
        return min(
            (
                [
                    arg
                    for arg, sign in zip(goal.args, mode, strict=True)
                    if sign == "+" and isinstance(arg, str) and arg not in bound
                ]
                for mode in known[goal.name].modes
            ),
            key=len,
        )
    unbound = [arg for arg in goal.args if isinstance(arg, str) and arg not in bound]
    if isinstance(goal, core.Apply):
        return [] if lists.is_pattern(goal) and core.names([goal.result]) <= bound else unbound
    return [] if goal.op == "=" and len(unbound) == 1 else unbound


@dataclasses.dataclass(slots=True)
class _Bindings:
    bound: set[str]
    constant: set[str]  # stand for constants, so sharing one does not make two goals a join
    computed: set[str]  # come from arithmetic, so passing one into a recursion might never end

    def copy(self) -> _Bindings:
        return _Bindings(set(self.bound), set(self.constant), set(self.computed))

    def knows(self, arg: core.Arg) -> bool:
        return not isinstance(arg, str) or arg in self.bound


def plan(
    clause: core.Clause,
    owner: core.Predicate,
    inputs: core.Positions,
    known: core.Predicates,
    *,
    ordered: bool = False,
) -> core.Clause:
    """The clause with its goals in running order, given which head arguments are bound.

    Goals that are already `ordered` keep their places, and only learn what to pass.
    """
    bound = core.names(clause.head[position] for position in inputs)
    bindings = _Bindings(bound, core.names(clause.head[: len(owner.axes)]), set())
    planner = _Planner(owner, known, clause.head, inputs, ordered=ordered)
    return clause._replace(body=planner.order(inline(clause.body, known), bindings, clause.head))


def repeats_call(
    goal: core.Goal, owner: core.Predicate, head: Sequence[core.Arg], inputs: core.Positions
) -> bool:
    """Whether a goal's rows are among those of the call that its rule is answering."""
    if not isinstance(goal, core.Lookup) or goal.name != owner.name or owner.trusted or owner.best:
        return False
    return all(goal.args[position] == head[position] for position in inputs)


class _Planner:
    def __init__(
        self,
        owner: core.Predicate,
        known: core.Predicates,
        head: Sequence[core.Arg],
        passed: core.Positions,
        *,
        ordered: bool,
    ) -> None:
        self.owner, self.known, self.head, self.passed = owner, known, head, passed
        self.whole = len(passed) == len(owner.axes)
        self.ordered = ordered

    def order(
        self, body: Iterable[core.Goal], bindings: _Bindings, wanted: Sequence[core.Arg]
    ) -> tuple[core.Goal, ...]:
        pending: list[core.Goal] = []
        hints: list[core.Goal] = []
        for goal in body:
            is_hint = isinstance(goal, core.Lookup) and self.known[goal.name].hint
            (hints if is_hint else pending).append(goal)
        ordered = []
        if not pending:  # nothing implies them
            pending, hints = hints, []
        while pending or (hints and not all(map(bindings.knows, wanted))):
            # A hint is implied by the other goals, so it runs only to get them going.
            for goals in (pending, hints):
                position = self.pick(goals, bindings)
                if position is not None:
                    runs = _as_it_runs(goals.pop(position), bindings)
                    ordered += [self.place(goal, bindings) for goal in runs]
                    break
            else:
                raise self.stuck(pending or hints, bindings)
        if unbound := [str(arg) for arg in wanted if not bindings.knows(arg)]:
            raise Stuck(unbound, None, bindings.bound)
        return tuple(ordered)

    def pick(self, goals: list[core.Goal], bindings: _Bindings) -> int | None:
        best: tuple[tuple[int, ...], int] | None = None
        for position, goal in enumerate(goals):
            if not missing(goal, bindings.bound, self.known):
                cost = (0,) if self.ordered else self.cost(goal, bindings)
                if cost == (0,):
                    return position
                if cost >= (5,) and _awaits_argument(goal, goals, bindings):
                    cost = (7, *cost)
                if best is None or cost < best[0]:
                    best = cost, position
        return None if best is None else best[1]

    def cost(self, goal: core.Goal, bindings: _Bindings) -> tuple[int, ...]:
        """Lower goes first: tests, then joins, then selections by constants, then whole scans."""
        trusted = self.owner.trusted
        if isinstance(goal, core.Absent | core.Aggregate):
            return (0,) if trusted else (1,) if isinstance(goal, core.Absent) else (2,)
        if not isinstance(goal, core.Lookup) or goal.implicit:
            return (0,)
        args = goal.args[len(self.known[goal.name].axes) :]
        free = sum(not bindings.knows(arg) for arg in args)
        joins = bool(core.names(args) & bindings.bound - bindings.constant)
        if trusted:
            return (0,) if joins or not free or not bindings.bound - bindings.constant else (1,)
        if joins or not free:
            recursive = goal.name in self.owner.cycle
            return (4 if recursive else 3, free) if free or recursive else (1,)
        return (5, free, not bindings.knows(args[0])) if free < len(args) else (6,)

    def place(self, goal: core.Goal, bindings: _Bindings) -> core.Goal:
        """The goal as it will run, with `bindings` brought up to date."""
        used = core.variables([goal])
        new = used - bindings.bound
        if isinstance(goal, core.Absent):
            return goal._replace(body=self.order(goal.body, bindings.copy(), ()))
        if isinstance(goal, core.Aggregate):
            inner = bindings.copy()
            if goal.name == "shortest":
                if ends := [str(arg) for arg in goal.args[:2] if not bindings.knows(arg)]:
                    raise Stuck(ends, goal, bindings.bound)
                inner.bound |= core.names(goal.args[2:3])
            counted = goal.own if AGGREGATES[goal.name].counts else ()
            goal = goal._replace(body=self.order(goal.body, inner, (*goal.args, *counted)))
        elif isinstance(goal, core.Lookup):
            goal = goal._replace(inputs=self.inputs(goal, bindings))
        cheap = not isinstance(goal, core.Lookup) or goal.implicit
        if cheap and not isinstance(goal, core.Aggregate) and used - new <= bindings.constant:
            bindings.constant |= new
        if isinstance(goal, core.Apply | core.Aggregate) or (cheap and used & bindings.computed):
            bindings.computed |= new
        bindings.bound |= new
        return goal

    def inputs(self, call: core.Lookup, bindings: _Bindings) -> core.Positions:
        callee = self.known[call.name]
        given = {position for position, arg in enumerate(call.args) if bindings.knows(arg)}
        if isinstance(callee.external, core.Provided):
            return max((key for key in callee.external.methods if given.issuperset(key)), key=len)
        if self.ordered and repeats_call(call, self.owner, self.head, self.passed):
            return self.passed
        mode = next(mode for mode in callee.modes if given.issuperset(core.required(mode)))
        if call.name in self.owner.cycle:
            # A recursion that is wanted whole joins with itself; demand would only repeat work.
            given -= {i for i in given if self.whole or call.args[i] in bindings.computed}
        if not callee.cycle and not callee.trusted:
            given -= _computed_columns(callee)
        return tuple(
            i for i, sign in enumerate(mode) if sign == "+" or (sign == "?" and i in given)
        )

    def stuck(self, pending: list[core.Goal], bindings: _Bindings) -> Stuck:
        """Blame a variable that the user wrote and that no waiting goal could have bound."""
        results = core.names(
            g.result for g in pending if isinstance(g, core.Apply | core.Aggregate)
        )
        blamed = min(
            (
                (name, goal)
                for goal in pending
                for name in missing(goal, bindings.bound, self.known)
            ),
            key=lambda pair: (pair[0][0] == "$", pair[0] in results),
        )
        return Stuck([blamed[0]], blamed[1], bindings.bound)


def _awaits_argument(goal: core.Goal, goals: list[core.Goal], bindings: _Bindings) -> bool:
    """Whether it is like `p(X + 1)`, which if run before X is known is paired with every X."""
    free = core.variables([goal]) - bindings.bound
    return any(
        isinstance(other, core.Apply)
        and not lists.is_pattern(other)
        and other.result in free
        and str(other.result).startswith("$")
        and not core.names(other.args) <= free | bindings.bound
        for other in goals
    )


def _as_it_runs(goal: core.Goal, bindings: _Bindings) -> list[core.Goal]:
    """A list whose parts are not all known yet is taken apart, and not built."""
    if isinstance(goal, core.Apply) and not all(map(bindings.knows, goal.args)):
        return lists.taken_apart(goal)
    return [goal]


def _computed_columns(predicate: core.Predicate) -> set[int]:
    """Columns that every rule computes. Passing one in would only repeat the work."""
    columns = set(range(len(predicate.modes[0]))) if predicate.clauses else set()
    for clause in predicate.clauses:
        results = core.names(
            g.result for g in clause.body if isinstance(g, core.Apply | core.Aggregate)
        )
        looked_up = core.variables(g for g in clause.body if isinstance(g, core.Lookup))
        columns = {i for i in columns if clause.head[i] in results - looked_up}
    return columns
