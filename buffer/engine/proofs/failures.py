"""Finds, for each rule that could have derived a goal, the first of its goals that fails."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from ...errors import BudgetExceeded
from ...syntax.rules import is_variable
from ...text import NOWHERE
from .. import core
from ..lists import is_part
from ..rulebook import QUERY
from .attempts import Dead, furthest, in_written_order, is_shown
from .leads import Leads
from .likeness import similar
from .models import NearMiss, WhyNot
from .prover import NOTHING_SAYS_SO, Prover
from .spelling import best_column, filled, literal, within
from .trees import Rule
from .walk import Atom, Binding, atom_of, unify

MOST_GOALS_OPENED = 100
_OTHER_HEAD = "the rule's head does not match"
_GO_FURTHER = "ask why_not of this goal to go further"


def _stand_ins(goals: Iterable[core.Goal]) -> dict[core.Arg, core.Arg]:
    """The variables that a dialect put in place of the user's own."""
    implicit = (call for call, _ in core.lookups(goals) if call.implicit)
    named = (
        call for call in implicit if call.span.text.isidentifier() and is_variable(call.span.text)
    )
    return {call.args[-1]: call.span.text for call in named}


class Failures:
    """A host overrides `near_misses` to look further."""

    remarks: ClassVar[Mapping[str, str]] = {}  # on a goal, by kinds of near miss that do say it
    leads: ClassVar[type[Leads]] = Leads

    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self.walker = prover.walker
        self._seen: set[Atom] = set()
        self._stand_ins: dict[core.Arg, core.Arg] = {}  # of the rule that is being followed
        self._unopened: deque[tuple[WhyNot, Atom, Sequence[core.Arg], set[str]]] = deque()
        self._callers: set[str] = set()  # the predicates above the rule that is being followed

    def near_misses(self, pattern: Atom, *, leaf: bool, asked: bool) -> Iterable[NearMiss]:
        """A `leaf` has rows that no user's rule derives; `asked` is the first goal to fail."""
        if leaf:
            for _, found in similar(self.walker, pattern):
                text = f"{self.prover.speller.atom(found)} holds"
                yield NearMiss.of("similar", text, self.prover.stored_facts(found))

    def why_not(self, *, leads: bool = True) -> WhyNot:
        prover = self.prover
        (clause,) = self.walker.predicate(QUERY).clauses
        if proof := prover.why():
            return WhyNot.of(filled(clause.span.text, {}), holds=True, proof=proof)
        top = self._attempt(clause, prover.asked([None] * len(prover.query.columns)), (), None)
        opened = []
        while self._unopened:
            step, pattern, args, self._callers = self._unopened.popleft()
            for rule in self.prover.written_rules(pattern.name):
                step.children.append(self._attempt(rule, pattern, args, prover.rule_at(rule.span)))
            opened.append((step, pattern))
        self._add_near_misses(opened)
        if opened and leads:
            goal = opened[0][1]
            is_plain = len(list(top.steps())) <= 2 and not self.walker.predicate(goal.name).cycle
            top.nearest.extend(self.leads(prover, self._beyond).of(goal, is_plain=is_plain))
        return top

    def _beyond(self, pattern: Atom) -> Iterable[NearMiss]:
        """The near misses of a fact that lies deeper than the goals that were opened."""
        return () if pattern in self._seen else self.near_misses(pattern, leaf=True, asked=False)

    def _add_near_misses(self, opened: Sequence[tuple[WhyNot, Atom]]) -> None:
        """This comes last, deepest first, so that running out of budget loses the least."""
        for step, pattern in reversed(opened):
            written = self.prover.clauses(pattern.name)
            leaf = not step.children or len(step.children) < len(written)
            try:
                # A goal with matches fails only because one variable stands in two places.
                if not any(self.walker.matches(pattern)):
                    for miss in self.near_misses(pattern, leaf=leaf, asked=step is opened[0][0]):
                        step.own_near_misses.append(miss)
                        if step.note == NOTHING_SAYS_SO and miss.kind in self.remarks:
                            vars(step)["note"] = self.remarks[miss.kind]
            except BudgetExceeded:
                text = "the search for near misses ran out of rows or time"
                step.own_near_misses.append(NearMiss.of("unfinished", text))
                return

    def _attempt(
        self, clause: core.Clause, pattern: Atom, args: Sequence[core.Arg], rule: Rule | None
    ) -> WhyNot:
        """Follow one rule as far as it goes. `args` are those of the goal that called it."""
        called = self.prover.speller.atom(pattern, tuple(args))
        start = unify(clause.head, pattern.row, {})
        if start is None:
            return WhyNot.of(called, rule=rule, note=_OTHER_HEAD)
        repeated = [
            core.Test("=", (clause.head[args.index(arg)], clause.head[n]), NOWHERE)
            for n, arg in enumerate(args)
            if pattern.row[n] is None and args.index(arg) < n
        ]
        goals = in_written_order(self.walker, [*repeated, *clause.body], set(start))
        dead = furthest(self.walker, goals, start)
        if dead is None:
            predicate, note = self.walker.predicate(pattern.name), _OTHER_HEAD
            if predicate.best:
                note = f"the rule gives this, but only the {best_column(predicate)} is kept"
            return WhyNot.of(called, rule=rule, note=note)
        self._stand_ins = _stand_ins(goals)
        goal, fields = goals[dead.position], {"rule": rule, "held": self._held(goals, dead)}
        if is_shown(goal):
            return self._failed(goal, dead.binding, **fields)
        owner = next((g for g in goals if is_shown(g) and within(goal.span, g.span)), None)
        text = self.prover.speller.written(owner, dead.binding) if owner else called
        note = f"`{filled(goal.span.text, dead.binding)}` does not fit here"
        if isinstance(goal, core.Apply) and goal.result not in dead.binding and not is_part(goal):
            note = f"`{filled(goal.span.text, dead.binding)}` has no value"
        if isinstance(owner, core.Aggregate) and is_part(goal):  # a rank or the like
            note, fields["held"] = "it comes out otherwise", self._held(goals, dead)[:-1]
        return WhyNot.of(text, note=_OTHER_HEAD if goal.span is NOWHERE else note, **fields)

    def _as_written(self, args: Sequence[core.Arg]) -> Iterator[core.Arg]:
        return (self._stand_ins.get(arg, arg) for arg in args)

    def _held(self, goals: Sequence[core.Goal], dead: Dead) -> list[str]:
        before = (g for g in goals[: dead.position] if is_shown(g))
        return [self._spell(goal, dead.binding) for goal in before]

    def _spell(self, goal: core.Goal, binding: Binding) -> str:
        if isinstance(goal, core.Lookup) and not self.walker.predicate(goal.name).alternatives:
            return self.prover.speller.atom(atom_of(goal, binding), (*self._as_written(goal.args),))
        return self.prover.speller.written(goal, binding)

    def _failed(self, goal: core.Goal, binding: Binding, **fields: Any) -> WhyNot:
        text = self._spell(goal, binding)
        if isinstance(goal, core.Absent):
            found = next(self.walker.solutions(goal.body, binding))
            proof = self.prover.conjunction(goal.body, found)
            return WhyNot.of(text, note="because this holds:", proof=proof, **fields)
        if isinstance(goal, core.Aggregate):
            members, results = self.walker.aggregate(goal, binding)
            note = f"it comes to {', '.join(map(literal, results))}" if results else ""
            step = WhyNot.of(text, note=note or "it has no value to range over", **fields)
            inner = None if members else furthest(self.walker, goal.body, binding)
            if inner and goal.name != "shortest" and is_shown(goal.body[inner.position]):
                held = self._held(goal.body, inner)
                step.children.append(
                    self._failed(goal.body[inner.position], inner.binding, held=held)
                )
            return step
        if not isinstance(goal, core.Lookup):
            return WhyNot.of(text, **fields)
        pattern = atom_of(goal, binding)
        if (callee := self.prover.query.compiler.rulebook.predicates[goal.name]).alternatives:
            tried = [self._attempt(branch, pattern, goal.args, None) for branch in callee.clauses]
            return WhyNot.of(text, note="each alternative fails", children=tried, **fields)
        if kept := self._kept_instead(pattern):
            (proof,) = self.prover.finished([self.prover.proof(kept)])
            note = f"only the {best_column(self.walker.predicate(goal.name))} is kept, and that is:"
            return WhyNot.of(text, note=note, proof=proof, **fields)
        if pattern in self._seen:
            return WhyNot.of(text, note="explained elsewhere", **fields)
        if goal.name in self._callers:
            return WhyNot.of(text, note=f"the same recursion; {_GO_FURTHER}", **fields)
        if len(self._seen) >= MOST_GOALS_OPENED:
            return WhyNot.of(text, note=_GO_FURTHER, **fields)
        self._seen.add(pattern)
        step = WhyNot.of(
            text, note="" if self.prover.written_rules(goal.name) else NOTHING_SAYS_SO, **fields
        )
        args = tuple(self._as_written(goal.args))
        self._unopened.append((step, pattern, args, self._callers | {goal.name}))
        return step

    def _kept_instead(self, pattern: Atom) -> Atom | None:
        """The row that differs from a goal with no variables only in its `min` or `max` column."""
        predicate = self.walker.predicate(pattern.name)
        if predicate.best is None or None in pattern.row:
            return None
        any_value = pattern.with_value(len(predicate.axes) + predicate.best.column, None)
        return next((Atom(pattern.name, row) for row in self.walker.matches(any_value)), None)
