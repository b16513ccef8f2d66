"""Finds, for each rule that could have derived a goal, the first of its goals that fails."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from ...errors import BudgetExceeded
from ...syntax.rules import is_variable
from ...text import NOWHERE
from .. import core
from ..lists import is_part
from ..plan import Stuck, plan
from ..rulebook import QUERY
from .likeness import similar
from .models import NearMiss, WhyNot
from .prover import NOTHING_SAYS_SO, Prover, stored_in
from .spelling import best_column, filled, is_temporary, literal, within
from .trees import Rule
from .walk import Atom, Binding, atom_of, unify

MOST_GOALS_OPENED = 100
_MOST_BINDINGS = 50_000  # tried in one rule; whichever is reported does fail where it says
_OTHER_HEAD = "the rule's head does not match"
_CALLER = core.Predicate(QUERY, ("",))


class _Dead(NamedTuple):
    """A binding, and the position of the goal that it cannot pass."""

    position: int
    binding: Binding


def _is_shown(goal: core.Goal) -> bool:
    if isinstance(goal, core.Apply):
        return not is_temporary(goal.result) and not is_part(goal)
    return goal.span is not NOWHERE and not (isinstance(goal, core.Lookup) and goal.implicit)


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

    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self.walker = prover.walker
        self._seen: set[Atom] = set()
        self._stand_ins: dict[core.Arg, core.Arg] = {}  # of the rule that is being followed
        self._unopened: deque[tuple[WhyNot, Atom, Sequence[core.Arg]]] = deque()

    def near_misses(self, pattern: Atom, *, leaf: bool, asked: bool) -> Iterable[NearMiss]:
        """A `leaf` has rows that no user's rule derives; `asked` is the first goal to fail."""
        if leaf:
            for _, found in similar(self.walker, pattern):
                text = f"{self.prover.speller.atom(found)} holds"
                yield NearMiss.of("similar", text, self.prover.stored_facts(found))

    def why_not(self) -> WhyNot:
        prover = self.prover
        (clause,) = self.walker.predicate(QUERY).clauses
        if proof := prover.why():
            return WhyNot.of(filled(clause.span.text, {}), holds=True, proof=proof)
        top = self._attempt(clause, prover.asked([None] * len(prover.query.columns)), (), None)
        opened = []
        while self._unopened:
            step, pattern, args = self._unopened.popleft()
            for rule in self._rules(pattern.name):
                step.children.append(self._attempt(rule, pattern, args, prover.rule_at(rule.span)))
            opened.append((step, pattern))
        self._add_near_misses(opened)
        return top

    def _rules(self, name: str) -> list[core.Clause]:
        """As the user wrote them, before any rewrite."""
        return [
            clause
            for clause in self.prover.query.compiler.rulebook.predicates[name].clauses
            if not stored_in(clause) and not self.prover.is_library(name, clause)
        ]

    def _add_near_misses(self, opened: Sequence[tuple[WhyNot, Atom]]) -> None:
        """This comes last, deepest first, so that running out of budget loses the least."""
        for step, pattern in reversed(opened):
            written = self.prover.query.compiler.rulebook.predicates[pattern.name].clauses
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
        goals = self._in_written_order([*repeated, *clause.body], set(start))
        dead = self._furthest(goals, start)
        if dead is None:
            predicate, note = self.walker.predicate(pattern.name), _OTHER_HEAD
            if predicate.best:
                note = f"the rule gives this, but only the {best_column(predicate)} is kept"
            return WhyNot.of(called, rule=rule, note=note)
        self._stand_ins = _stand_ins(goals)
        goal, fields = goals[dead.position], {"rule": rule, "held": self._held(goals, dead)}
        if _is_shown(goal):
            return self._failed(goal, dead.binding, **fields)
        owner = next((g for g in goals if _is_shown(g) and within(goal.span, g.span)), None)
        text = self.prover.speller.written(owner, dead.binding) if owner else called
        note = f"`{filled(goal.span.text, dead.binding)}` does not fit here"
        if isinstance(goal, core.Apply) and goal.result not in dead.binding and not is_part(goal):
            note = f"`{filled(goal.span.text, dead.binding)}` has no value"
        if isinstance(owner, core.Aggregate) and is_part(goal):  # a rank or the like
            note, fields["held"] = "it comes out otherwise", self._held(goals, dead)[:-1]
        return WhyNot.of(text, note=_OTHER_HEAD if goal.span is NOWHERE else note, **fields)

    def _as_written(self, args: Sequence[core.Arg]) -> Iterator[core.Arg]:
        return (self._stand_ins.get(arg, arg) for arg in args)

    def _held(self, goals: Sequence[core.Goal], dead: _Dead) -> list[str]:
        before = (g for g in goals[: dead.position] if _is_shown(g))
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
            inner = None if members else self._furthest(goal.body, binding)
            if inner and goal.name != "shortest" and _is_shown(goal.body[inner.position]):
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
        if len(self._seen) >= MOST_GOALS_OPENED:
            return WhyNot.of(text, note="ask why_not of this goal to go further", **fields)
        self._seen.add(pattern)
        step = WhyNot.of(text, note="" if self._rules(goal.name) else NOTHING_SAYS_SO, **fields)
        self._unopened.append((step, pattern, tuple(self._as_written(goal.args))))
        return step

    def _kept_instead(self, pattern: Atom) -> Atom | None:
        """The row that differs from a goal with no variables only in its `min` or `max` column."""
        predicate = self.walker.predicate(pattern.name)
        if predicate.best is None or None in pattern.row:
            return None
        any_value = pattern.with_value(len(predicate.axes) + predicate.best.column, None)
        return next((Atom(pattern.name, row) for row in self.walker.matches(any_value)), None)

    def _in_written_order(self, pending: list[core.Goal], bound: set[str]) -> list[core.Goal]:
        """Each goal as soon as its variables allow, planned for what is bound by then."""
        ordered: list[core.Goal] = []
        while pending:
            head = tuple(bound)
            for position, goal in enumerate(pending):
                alone, inputs = core.Clause(head, (goal,), NOWHERE), tuple(range(len(head)))
                try:
                    ordered += plan(alone, _CALLER, inputs, self.walker.compiler.predicates).body
                except Stuck:
                    continue
                bound |= core.variables([pending.pop(position)])
                break
            else:
                raise AssertionError("a safe rule has an order")
        return ordered

    def _furthest(self, goals: Sequence[core.Goal], start: Binding) -> _Dead | None:
        best: _Dead | None = None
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
            extended = self.walker.step(goals[position], binding)
            if (first := next(extended, None)) is not None:
                stack.append(chain([first], extended))
            elif best is None or position > best.position:
                best = _Dead(position, binding)
                if position == len(goals) - 1:
                    break
        return best
