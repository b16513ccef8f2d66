"""Finds a rule and a binding that derive an atom.

A recursion is searched breadth first, from the atom down. A derivation is recorded only once all
its premises have theirs, so none is circular and the first found is a short one.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from .. import core
from ..table import Row
from .walk import Atom, Binding, Walker, atom_of, unify, values


class Derivation(NamedTuple):
    clause: core.Clause
    binding: Binding


class _Task(NamedTuple):
    """A rule that has been followed up to `position`, to answer `call`."""

    call: Atom
    clause: core.Clause
    position: int
    binding: Binding


class _Call:
    """The answers to one recursive call and the tasks that wait on it, by what they join on."""

    def __init__(self) -> None:
        self.answers: dict[Row, None] = {}
        self.joins: dict[core.Positions, dict[Row, tuple[list[Row], list[_Task]]]] = {}

    def meeting(self, joined: core.Positions, row: Row) -> tuple[list[Row], list[_Task]]:
        if joined not in self.joins:
            self.joins[joined] = defaultdict(lambda: ([], []))
            for answer in self.answers:
                self.meeting(joined, answer)[0].append(answer)
        return self.joins[joined][tuple(row[position] for position in joined)]


class Search:
    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self.found: dict[Atom, Derivation] = {}
        self._calls: dict[Atom, _Call] = {}
        self._tasks: deque[_Task] = deque()

    def derivation(self, atom: Atom) -> Derivation:
        """The atom must hold, and not be stored."""
        if atom not in self.found:
            self._calls, self._tasks = {}, deque()
            self._demand(atom)
            while atom not in self.found:
                assert self._tasks, f"no rule derives {atom}"
                self._follow(self._tasks.popleft())
        return self.found[atom]

    def _demand(self, pattern: Atom) -> _Call:
        if pattern not in self._calls:
            call = self._calls[pattern] = _Call()
            if pattern in self.found:
                call.answers[pattern.row] = None
                return call
            for clause in self.walker.compiler.plans((pattern.name, pattern.bound)):
                if (binding := unify(clause.head, pattern.row, {})) is not None:
                    self._tasks.append(_Task(pattern, clause, 0, binding))
        return self._calls[pattern]

    def _follow(self, task: _Task) -> None:
        """Run a rule up to its next recursive goal, or to its end."""
        body, cycle = task.clause.body, self.walker.predicate(task.call.name).cycle
        cuts = (n for n, g in enumerate(body) if isinstance(g, core.Lookup) and g.name in cycle)
        cut = next((n for n in cuts if n >= task.position), len(body))
        if task.call in self.found:
            return
        for binding in self.walker.solutions(body[task.position : cut], task.binding):
            self.walker.session.charge(1, 0)
            if cut < len(body):
                self._wait(task._replace(position=cut, binding=binding))
                continue
            self._answer(task, binding)
            if task.call in self.found:
                return

    def _wait(self, task: _Task) -> None:
        goal = task.clause.body[task.position]
        assert isinstance(goal, core.Lookup)
        # What the caller gave is handed on even to a `-` column: that keeps the search narrow.
        given = core.names(task.clause.head[position] for position in task.call.bound)
        wanted = atom_of(goal, task.binding)
        passed = tuple(
            part if position in goal.inputs or goal.args[position] in given else None
            for position, part in enumerate(wanted.row)
        )
        answers, waiting = self._demand(Atom(goal.name, passed)).meeting(wanted.bound, wanted.row)
        waiting.append(task)
        for row in answers:
            self._tasks.extend(_resumed(task, row))

    def _answer(self, task: _Task, binding: Binding) -> None:
        row, call = values(task.clause.head, binding), self._calls[task.call]
        if row in call.answers:
            return
        self.walker.session.charge(0, 1)
        call.answers[row] = None
        self.found.setdefault(Atom(task.call.name, row), Derivation(task.clause, binding))
        for joined in call.joins:
            answers, waiting = call.meeting(joined, row)
            answers.append(row)
            for waiter in waiting:
                self._tasks.extend(_resumed(waiter, row))


def _resumed(task: _Task, row: Row) -> Iterator[_Task]:
    goal = task.clause.body[task.position]
    assert isinstance(goal, core.Lookup)
    if (binding := unify(goal.args, row, task.binding)) is not None:
        yield task._replace(position=task.position + 1, binding=binding)
