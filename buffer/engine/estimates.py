"""Works out the size of each predicate, and the work of deriving it, from the sizes of tables."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from . import core
from .graphs import components
from .ordering import WIDTH, Estimate, Flow, Ordering
from .plan import plan, repeats_call
from .rewrites import inline
from .statistics import Size, measured

# The size of what a goal reads, or None if it is to be worked out from the rules.
Sizes = Callable[[core.Lookup], Size | None]

_ROUNDS = 3  # of a recursion, from which its size is guessed
_MOST_GROWTH = 30
_UNKNOWN_ROWS = 16
_MOST_GOALS = 40
# The arguments for some values of which a built-in function raises an error.
_RISKY = {"**": slice(1, 2), "matches": slice(1, 2), "range": slice(3), "$range": slice(3)}


class Estimates:
    """`foreign` names the user's functions. `below` estimates the rulebook that this extends."""

    def __init__(
        self,
        predicates: core.Predicates,
        sizes: Sizes,
        foreign: Collection[str] = (),
        below: Estimates | None = None,
    ) -> None:
        self.predicates, self.sizes, self.foreign, self.below = predicates, sizes, foreign, below
        self._found: dict[str, Estimate] = {}
        self._guarded: dict[str, bool] = {}

    def size(self, name: str) -> Size:
        return self.whole(name).size

    def work(self, name: str) -> float:
        """The rows handled in deriving a predicate and what it calls."""
        return self.whole(name).work

    def along(self, clause: core.Clause, inputs: core.Positions) -> list[float]:
        """The solutions after each goal of a planned clause, in one call."""
        flow = Flow.given(clause.head[position] for position in inputs)
        return [after.rows for after in self._ordering({}).along(clause.body, flow)]

    def work_of(self, plans: Iterable[core.Clause], inputs: core.Positions) -> float:
        """The rows handled in one call."""
        total = 0.0
        for clause in plans:
            flow = Flow.given(clause.head[position] for position in inputs)
            *_, last = flow, *self._ordering({}).along(clause.body, flow)
            total += last.work
        return total

    def of(self, goal: core.Lookup) -> Estimate:
        size = self.sizes(goal)
        return self.whole(goal.name) if size is None else Estimate(size)

    def whole(self, name: str) -> Estimate:
        if self.below and name in self.below.predicates:
            return self.below.whole(name)
        if name not in self._found:
            for group in components([name], self._unestimated):
                self._estimate([self.predicates[member] for member in group])
        return self._found[name]

    def guarded(self, name: str) -> bool:
        """Whether only the goals written before a call may keep it from failing or never ending.

        So it is with any that leads to a function that may raise, or a recursion that makes values.
        """
        if self.below and name in self.below.predicates:
            return self.below.guarded(name)
        if self.predicates[name].trusted:
            return False

        def callees(caller: str) -> list[str]:
            called = [] if caller in self._guarded else core.callees(self.predicates[caller])
            return [callee for callee in called if not self.predicates[callee].trusted]

        for group in () if name in self._guarded else components([name], callees):
            members = [self.predicates[member] for member in group if member not in self._guarded]
            bodies = [clause.body for member in members for clause in member.clauses]
            makes = (isinstance(goal, core.Apply) for body in bodies for goal in body)
            found = any(member.cycle for member in members) and any(makes)
            found = found or any(self._is_guarded(body, group) for body in bodies)
            self._guarded |= {member.name: found for member in members}
        return self._guarded[name]

    def _is_guarded(self, body: Iterable[core.Goal], but: Collection[str]) -> bool:
        return any(
            goal.name not in but and self.guarded(goal.name)
            if isinstance(goal, core.Lookup)
            else isinstance(goal, core.Apply) and self._may_raise(goal)
            for goal in core.goals(body)
        )

    def _may_raise(self, goal: core.Apply) -> bool:
        risky = goal.args[_RISKY.get(goal.name, slice(0))]
        return goal.name in self.foreign or bool(core.names(risky))

    def plan(
        self, clause: core.Clause, owner: core.Predicate, inputs: core.Positions
    ) -> core.Clause:
        """As `plan.plan`, in the cheapest order if the written one does not matter."""
        whole = len(inputs) == len(owner.axes)
        body = inline(clause.body, self.predicates)
        if owner.trusted or not self.may_reorder(body, owner.cycle if whole else ()):
            return plan(clause, owner, inputs, self.predicates)
        if len(body) > 1 or any(isinstance(g, core.Absent | core.Aggregate) for g in body):
            own = {name: self.size(name) for name in owner.cycle if whole}
            ordering = self._ordering(own, () if whole else owner.cycle)
            flow = Flow.given(clause.head[position] for position in inputs)
            # A recursion starts from its new rows, so that nothing has to wait for them.
            free = {name for name in own if "+" not in self.predicates[name].modes[0]}
            first = [
                at
                for at, goal in enumerate(body)
                if repeats_call(goal, owner, clause.head, inputs)
                or (isinstance(goal, core.Lookup) and goal.name in free)
            ]
            body, _ = ordering.best(body, flow, clause.head, first)
        return plan(clause._replace(body=body), owner, inputs, self.predicates, ordered=True)

    def may_reorder(self, body: Sequence[core.Goal], derived: Collection[str]) -> bool:
        """`derived` names predicates whose rows do not depend on the order."""
        goals = list(core.goals(body))
        walks = any(isinstance(goal, core.Aggregate) and goal.name == "shortest" for goal in goals)
        return len(goals) <= _MOST_GOALS and not walks and not self._is_guarded(body, derived)

    def _ordering(
        self, own: Mapping[str, Size], last: Collection[str] = (), width: int = WIDTH
    ) -> Ordering:
        def estimate(goal: core.Lookup) -> Estimate:
            return Estimate(own[goal.name]) if goal.name in own else self.of(goal)

        return Ordering(self.predicates, estimate, last, width)

    def _unestimated(self, name: str) -> list[str]:
        clauses = self.predicates[name].clauses
        calls = (call for clause in clauses for call, _ in core.lookups(clause.body))
        known = self.below.predicates if self.below else ()
        new = (call for call in calls if call.name not in self._found and call.name not in known)
        return [call.name for call in new if self.sizes(call) is None]

    def _estimate(self, group: list[core.Predicate]) -> None:
        first = group[0]
        if first.external is not None:
            self._found[first.name] = Estimate(self._stored(first))
            return
        sizes = {member.name: Size.even(0, len(member.modes[0])) for member in group}
        for _ in range(_ROUNDS if first.cycle else 0):
            before = sizes
            sizes = {member.name: self._round(member, before).size for member in group}
        if first.cycle:
            sizes = {name: _in_the_end(before[name], size) for name, size in sizes.items()}
        found = {member.name: self._round(member, sizes) for member in group}
        work = sum(estimate.work for estimate in found.values())
        for name, estimate in found.items():
            self._found[name] = Estimate(sizes[name] if first.cycle else estimate.size, work)

    def _stored(self, predicate: core.Predicate) -> Size:
        width, external = len(predicate.modes[0]), predicate.external
        if isinstance(external, core.Stored) and external.table is not None:
            return measured(external.table.listed, width)
        goal = core.Lookup(predicate.name, tuple(f"${n}" for n in range(width)), predicate.span)
        return self.sizes(goal) or Size.even(
            1 if "+" in predicate.modes[0] else _UNKNOWN_ROWS, width
        )

    def _round(self, predicate: core.Predicate, own: Mapping[str, Size]) -> Estimate:
        """What a predicate's rules give, if its recursion has reached these sizes."""
        ordering, mode = self._ordering(own, width=1), predicate.modes[0]
        rows, work, columns = [], [], [[(1.0, 0.0)] for _ in mode]
        for clause in predicate.clauses:
            flow = Flow.given(clause.head[position] for position in core.required(mode))
            _, flow = ordering.best(inline(clause.body, self.predicates), flow, clause.head)
            rows.append(flow.rows)
            work.append(flow.work)
            for column, arg in zip(columns, clause.head, strict=True):
                constants = len(predicate.clauses), 0
                column.append(
                    flow.values.get(arg, constants) if isinstance(arg, str) else constants
                )
        distinct = tuple(max(count for count, _ in column) for column in columns)
        skew = tuple(max(skew for _, skew in column) for column in columns)
        size = Size(min(math.fsum(rows), math.prod(distinct)), distinct, skew)
        return Estimate(size, math.fsum(work))


def _in_the_end(before: Size, last: Size) -> Size:
    """A recursion that is still growing is taken to reach every value, but not every row."""
    if last.rows < 1.1 * before.rows:
        return last
    possible = math.prod(last.distinct)
    guess = min(math.sqrt(last.rows * possible), _MOST_GROWTH * last.rows)
    return last._replace(rows=min(possible, max([guess, *last.distinct])))
