"""Attempts at a goal that fails: how far one rule gets, and which attempt comes nearest of all.

An attempt leaves one goal of a rule open, its gap, and solves the others. A gap that has rules is
attempted in turn. Attempts are measured in the facts that they rest on, so the same one is nearest
however a recursion is written.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

from ...errors import BudgetExceeded, FunctionError, QueryError
from ...text import NOWHERE
from .. import core
from ..lists import is_part
from ..plan import Stuck, plan
from ..rulebook import QUERY
from .prover import Prover, stored_in
from .spelling import is_temporary
from .walk import Atom, Binding, Walker, atom_of, unify

_MOST_BINDINGS = 50_000  # tried in one rule; whichever is reported does fail where it says
_MOST_ATTEMPTS = 20_000
_CALLER = core.Predicate(QUERY, ("",))


class Dead(NamedTuple):
    """A binding, and the position of the goal that it cannot pass."""

    position: int
    binding: Binding


def is_shown(goal: core.Goal) -> bool:
    if isinstance(goal, core.Apply):
        return not is_temporary(goal.result) and not is_part(goal)
    return goal.span is not NOWHERE and not (isinstance(goal, core.Lookup) and goal.implicit)


def _planned(walker: Walker, goals: Sequence[core.Goal], bound: set[str]) -> Sequence[core.Goal]:
    clause = core.Clause(tuple(sorted(bound)), tuple(goals), NOWHERE)
    return plan(clause, _CALLER, tuple(range(len(bound))), walker.compiler.predicates).body


def in_written_order(walker: Walker, pending: list[core.Goal], bound: set[str]) -> list[core.Goal]:
    """Each goal as soon as its variables allow, planned for what is bound by then."""
    ordered: list[core.Goal] = []
    while pending:
        for position, goal in enumerate(pending):
            try:
                ordered += _planned(walker, [goal], bound)
            except Stuck:
                continue
            bound |= core.variables([pending.pop(position)])
            break
        else:
            raise AssertionError("a safe rule has an order")
    return ordered


def furthest(walker: Walker, goals: Sequence[core.Goal], start: Binding) -> Dead | None:
    best: Dead | None = None
    stack: list[Iterator[Binding]] = [iter([start])]
    tried = 0
    while stack and (tried < _MOST_BINDINGS or best is None):
        binding, position = next(stack[-1], None), len(stack) - 1
        if binding is None:
            stack.pop()
            continue
        if position == len(goals):
            return None
        tried += 1
        extended = walker.step(goals[position], binding)
        if (first := next(extended, None)) is not None:
            stack.append(chain([first], extended))
        elif best is None or position > best.position:
            best = Dead(position, binding)
            if position == len(goals) - 1:
                break
    return best


class Attempt(NamedTuple):
    """`gap` fails in `clause`, while the atoms `before` and `after` it hold."""

    clause: core.Clause
    gap: core.Goal
    binding: Binding
    before: list[Atom]
    after: list[Atom]
    caller: Attempt | None
    is_whole: bool  # nothing but the gap is lacking, here or in any caller
    size: int  # how many facts it rests on, with its callers'


class Nearest:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.walker = prover, prover.walker
        self.is_finished = True
        self._queue: list[tuple[bool, int, int, Attempt]] = []
        self._count = 0
        self._sizes: dict[Atom, int] = {}
        self._plans: dict[tuple[int, int, frozenset[str]], list[core.Goal]] = {}

    def attempt(self, goal: Atom) -> Attempt | None:
        """The best attempt. Each gap is reached by its shortest way, so a cycle adds nothing."""
        ends: list[Attempt] = []
        seen: set[object] = {goal}
        self._open(goal, None)
        while self._queue:
            attempt = heappop(self._queue)[-1]
            gap, key = attempt.gap, _gap_of(attempt.gap, attempt.binding)
            if key in seen:
                continue
            seen.add(key)
            if isinstance(gap, core.Lookup) and self.prover.written_rules(gap.name):
                self._open(atom_of(gap, attempt.binding), attempt)
            else:
                ends.append(attempt)
        return max(ends, key=_rank, default=None)

    def facts(self, attempt: Attempt) -> list[Atom]:
        """What the attempt rests on, from left to right."""
        callers = [attempt]
        while caller := callers[-1].caller:
            callers.append(caller)
        pending = [atom for each in reversed(callers) for atom in each.before]
        pending = [*pending, *(atom for each in callers for atom in each.after)][::-1]
        seen, facts = set(), []
        while pending:
            if (atom := pending.pop()) not in seen:
                seen.add(atom)
                if (premises := self._premises(atom)) is None:
                    facts.append(atom)
                pending += reversed(premises or ())
        return facts

    def _open(self, goal: Atom, caller: Attempt | None) -> None:
        for clause in self.prover.written_rules(goal.name) if self.is_finished else ():
            if (start := unify(clause.head, goal.row, {})) is None:
                continue
            # The `min` or `max` that a rule would give might yet be beaten.
            is_whole = not self.walker.predicate(goal.name).best and (not caller or caller.is_whole)
            try:
                for position in [*range(len(clause.body)), None]:
                    # A confined read's limits, or a user's function, may refuse an attempt.
                    with suppress(QueryError, FunctionError):
                        for gap, held, binding in self._gaps(clause, position, start):
                            whole = is_whole and position is not None
                            self._add(clause, gap, held, binding, caller, is_whole=whole)
            except BudgetExceeded:
                self.is_finished = False
                return

    def _gaps(
        self, clause: core.Clause, position: int | None, start: Binding
    ) -> Iterator[tuple[core.Goal, Sequence[core.Goal], Binding]]:
        """With no position, the first goal to fail, whatever comes after it."""
        if position is None:
            goals = in_written_order(self.walker, list(clause.body), set(start))
            if (dead := furthest(self.walker, goals, start)) and is_shown(goals[dead.position]):
                yield goals[dead.position], goals[: dead.position], dead.binding
            return
        gap, key = clause.body[position], (id(clause), position, frozenset(start))
        rest = [goal for goal in clause.body if goal is not gap]
        if key not in self._plans:
            self._plans[key] = self._plan(gap, rest, set(start)) if is_shown(gap) else []
        if planned := self._plans[key]:
            gap, *others = planned
            yield from ((gap, rest, found) for found in self.walker.solutions(others, start))

    def _plan(self, gap: core.Goal, rest: list[core.Goal], bound: set[str]) -> list[core.Goal]:
        """The gap and then the rest, ready to run; nothing if they cannot run without it."""
        with suppress(Stuck):
            is_call = isinstance(gap, core.Lookup)
            alone = [gap] if is_call else _planned(self.walker, [gap], core.variables([gap]))
            if len(alone) == 1:
                return [*alone, *_planned(self.walker, rest, bound)]
        return []

    def _add(
        self,
        clause: core.Clause,
        gap: core.Goal,
        held: Sequence[core.Goal],
        binding: Binding,
        caller: Attempt | None,
        *,
        is_whole: bool,
    ) -> None:
        self._count += 1
        if self._count > _MOST_ATTEMPTS:
            raise BudgetExceeded("There are too many attempts.")
        if isinstance(gap, core.Lookup):
            if not self.walker.fails(atom_of(gap, binding)):
                return
            free = [arg for arg in gap.args if isinstance(arg, str) and arg not in binding]
            is_whole = is_whole and len(set(free)) == len(free)
        elif not core.variables([gap]) <= binding.keys() or any(self.walker.step(gap, binding)):
            return
        calls = self._calls(held)
        before = [atom_of(call, binding) for call in calls if call.span.start < gap.span.start]
        after = [atom_of(call, binding) for call in calls if call.span.start >= gap.span.start]
        size = sum(map(self._size, before + after)) + (caller.size if caller else 0)
        attempt = Attempt(clause, gap, binding, before, after, caller, is_whole, size)
        heappush(self._queue, (not is_whole, size, self._count, attempt))

    def _calls(self, goals: Sequence[core.Goal]) -> list[core.Lookup]:
        calls = (goal for goal in goals if isinstance(goal, core.Lookup) and is_shown(goal))
        shown = (call for call in calls if not self.walker.predicate(call.name).hint)
        return sorted(shown, key=lambda call: call.span.start)

    def _premises(self, atom: Atom) -> list[Atom] | None:
        """None for a fact, or for what a library derives."""
        if not self.prover.written_rules(atom.name.removesuffix("$step")):
            return None
        clause, binding = self.prover.derivation(atom)
        if stored_in(clause) or self.prover.is_library(atom.name, clause):
            return None
        return [atom_of(call, binding) for call in self._calls(clause.body)]

    def _size(self, top: Atom) -> int:
        sizes, pending = self._sizes, [top]
        while top not in sizes:
            self.walker.session.charge(1, 1)
            premises = self._premises(pending[-1])
            if unsized := [atom for atom in premises or () if atom not in sizes]:
                pending += unsized
            else:
                sizes[pending.pop()] = 1 if premises is None else sum(sizes[p] for p in premises)
        return sizes[top]


def _gap_of(gap: core.Goal, binding: Binding) -> object:
    if isinstance(gap, core.Lookup):
        return atom_of(gap, binding)
    return gap.span, *(binding.get(name) for name in sorted(core.variables([gap])))


def _rank(attempt: Attempt) -> tuple[bool, bool, int, bool]:
    """One that has every fact and is only blocked is nearer than any that lacks a fact."""
    is_blocked = attempt.is_whole and isinstance(attempt.gap, core.Absent)
    return attempt.is_whole, is_blocked, attempt.size, not isinstance(attempt.gap, core.Lookup)
