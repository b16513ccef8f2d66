"""The rows that a view's answers rest on.

`why` shows one derivation of one answer. This follows every derivation by users' rules, of every
answer, down to the standard predicates, and takes the rows that `why` would cite for those.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ...engine import core
from ...engine.proofs.walk import Atom, Binding, atom_of, unify, values
from ...engine.rulebook import LIBRARY
from ...errors import BudgetExceeded
from ...verbs.why.folding import WorldProver
from ...world.reasoner import View
from .views import Consumer

Grounds = dict[Atom, tuple[list[int], list[Atom]]]  # what views have in common is worked out once


class Feed(NamedTuple):
    """`limit` says what stopped the search, if anything did."""

    answers: int
    seqs: set[int]
    limit: str | None


def feed(view: View, consumer: Consumer, grounds: Grounds, max_steps: int) -> Feed:
    assert consumer.goal is not None
    prover = WorldProver(view, consumer.goal)
    answers = prover.query.run(view.session, prover.home)
    name = prover.query.compiler.rulebook.public.get(consumer.name, "")
    if consumer.kind == "rule" and name.startswith(LIBRARY):  # a hook has standard rules too
        atoms = ((answer, prover.atom(name, answer, prover.home)) for answer in answers)
        answers = [answer for answer, atom in atoms if prover._is_users(atom)]
    trace, limit = _Trace(prover, grounds, max_steps), None
    try:
        for answer in answers:
            trace.follow(prover.asked(answer))
    except BudgetExceeded as error:
        limit = str(error)
    return Feed(len(answers), {seq for seq in trace.seqs if seq > 0}, limit)


class _Trace:
    def __init__(self, prover: WorldProver, grounds: Grounds, max_steps: int) -> None:
        self.prover, self.walker, self.grounds = prover, prover.walker, grounds
        self.max_steps = max_steps
        self.seqs: set[int] = set()
        self._seen: set[Atom] = set()
        self._gathered: set[Hashable] = set()
        self._steps = 0

    def follow(self, top: Atom) -> None:
        pending = deque([top])
        while pending:
            for clause, binding in self._derivations(pending.popleft()):
                for goal, atom in self._premises(clause.body, binding):
                    pending += self._visit(atom, implicit=goal.implicit)

    def _step(self) -> None:
        self._steps += 1
        if self._steps > self.max_steps:
            raise BudgetExceeded(
                f"Its proofs were followed for {self.max_steps:,} steps; raise max_steps for more."
            )

    def _visit(self, atom: Atom, *, implicit: bool) -> list[Atom]:
        """Note the rows under a standard predicate. Gives the users' goals still to be followed."""
        if not implicit:
            self._step()
        if atom in self._seen:
            return []
        self._seen.add(atom)
        if implicit:
            self.seqs.update(
                fact.seq for step in self.prover.implicit(atom) for fact in step.own_facts
            )
            return []
        if not atom.name.startswith(LIBRARY) or self.walker.predicate(atom.name).extensible:
            return [atom]
        if atom not in self.grounds:
            self.grounds[atom] = self.prover.rested_on(atom)
        seqs, users = self.grounds[atom]
        self.seqs.update(seqs)
        return [further for user in users for further in self._visit(user, implicit=False)]

    def _derivations(self, atom: Atom) -> Iterator[tuple[core.Clause, Binding]]:
        if self.walker.predicate(atom.name).external is None:
            for clause in self.walker.compiler.plans((atom.name, atom.bound)):
                if (start := unify(clause.head, atom.row, {})) is not None:
                    yield from ((clause, b) for b in self.walker.solutions(clause.body, start))

    def _premises(
        self, goals: Sequence[core.Goal], binding: Binding
    ) -> Iterator[tuple[core.Lookup, Atom]]:
        for goal in goals:
            if isinstance(goal, core.Lookup):
                if not self.walker.predicate(goal.name).hint:
                    yield goal, atom_of(goal, binding)
            elif isinstance(goal, core.Aggregate):
                group = id(goal), values([goal.result, *sorted(goal.outer)], binding)
                if group not in self._gathered:
                    self._gathered.add(group)
                    for member in self.walker.contributors(goal, binding):
                        yield from self._premises(goal.body, member)
