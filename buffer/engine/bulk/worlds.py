"""Chooses between generated Python and columns for a world's goal, from the log's statistics.

Rows pay for each key that they fold, at each time. Columns pay for each rule that the goal reaches.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from ...common.values import Value
from .. import core
from ..compiler import Compiler, Lasting
from ..following import Followed, follow
from ..generate import Compiled
from ..graphs import components
from ..keeping import ASK_KEEPER, MOST_KEPT, keepable
from ..profiler.meter import is_thorough
from ..rulebook import QUERY
from ..session import Session
from ..statistics import Size
from ..wiring import recurs
from . import tuning
from .choice import BulkSession
from .survey import calls_users_code, course, estimates_of, sweeps

T = TypeVar("T")
_STEPS_PER_FOLD = 30
_RULES_PER_SET_UP = 100
_MOST_STEPS_KEPT = 2 * MOST_KEPT


class Source(Protocol):
    """What a host tells of its rows."""

    def edition(self) -> object:
        """Stays the same for as long as the sizes do."""

    def size_of(self, known: core.Predicates, goal: core.Lookup) -> Size | None: ...

    def folds_of(
        self, predicate: core.Predicate, goal: core.Lookup, times: Sequence[Value]
    ) -> float: ...


class WorldCompiler(Compiler):
    """A host's compiler. Given a BulkSession, a query or a sweeping rule may run in columns."""

    clock = "as_of"

    def build(self, node: core.Node) -> Compiled:
        in_python = super().build(node)
        predicate = self.predicates[node[0]]
        if not (predicate.name == QUERY or predicate.sweeping):
            return in_python
        ident = self.planbook.ident(node)
        is_goal = node[0] == QUERY and len(node[1]) == len(predicate.axes)  # it has no `+` column

        def run(session: Session, *args: Any) -> Any:
            known = session.memo.get((ident, *args), session.unknown_unmarked)
            if known is ASK_KEEPER and session.keeper:
                if is_goal and (followed := self.followed(session, args)):
                    rows = followed.rows
                    copy = {row[0] for row in rows} if predicate.arity == 1 else set(rows)
                    return session.memo.setdefault((ident, *args), copy)
                return session.keeper.answer((ident, *args), run)
            if known is not None:
                return known
            if is_thorough() or not self.suits_columns(node, session, args):
                return in_python(session, *args)
            from .evaluation import answer  # imports NumPy

            found = _in_columns(session, partial(answer, node, args, self))
            session.memo[ident, *args] = found
            return found

        at = predicate.axes.index(self.clock) + 1 if self.clock in predicate.axes else 0
        return keepable(run, at, lends=True)

    def followed(
        self, session: Session, args: Sequence[Value], watch: object = None, at_once: bool = False
    ) -> Followed | None:
        """A query, worked out from what has changed, if it is watched or leads to a recursion."""
        if not isinstance(session, BulkSession) or not session.keeper or session.keeper.is_stepped:
            return None
        if (kinds := self.surveys.get("followed")) is None:
            clauses = self.predicates[QUERY].clauses
            may = not calls_users_code(clauses, self) and not sweeps(self, QUERY, session.time_axes)
            kinds = self.surveys["followed"] = may and recurs(self, clauses[0].body), may
        if not kinds[watch is not None]:
            return None
        return follow(self, session.keeper, args, watch, at_once)

    def sweep(
        self, node: core.Node, session: Session, args: Sequence[Value], at: int, times: list[Value]
    ) -> list[Lasting]:
        if len(times) < 2 or not self.suits_columns(node, session, args, times):
            return super().sweep(node, session, args, at, times)
        from .evaluation import swept

        return _in_columns(session, partial(swept, node, args, at, times, self))

    def suits_columns(
        self,
        node: core.Node,
        session: Session,
        args: Sequence[Value] = (),
        times: Sequence[Value] = (),
    ) -> bool:
        """Whether columns should be quicker for a query, or for this call of a standard rule."""
        if not isinstance(session, BulkSession) or session.chosen:
            return False
        source: Source = session.source
        (name, inputs), predicate = node, self.predicates[node[0]]
        if name != QUERY:
            given = dict(zip(inputs, map(core.Constant, args), strict=False))
            spelt = tuple(given.get(i, f"#{i}") for i in range(len(predicate.modes[0])))
            folds = source.folds_of(predicate, core.Lookup(name, spelt, predicate.span), times)
            return self._repays(node, folds * _STEPS_PER_FOLD)
        edition, steps = self.surveys.get((node, "steps"), (None, 0))
        if edition is not source.edition():
            edition, steps = source.edition(), self._steps(node, session)
            self.surveys[node, "steps"] = edition, steps
        if steps is None or not self._repays(node, steps):
            return False
        # Rows cost more now, but then only what changes.
        can_be_kept = steps < _MOST_STEPS_KEPT and not sweeps(self, QUERY, session.time_axes)
        return not (session.tracing and can_be_kept)

    def _steps(self, node: core.Node, session: BulkSession) -> float | None:
        """What a query would take in rows, or None if only rows will do."""
        timed = sweeps(self, QUERY, session.time_axes)
        # Python stops at the first solution, and so calls a user's function on fewer values.
        query = self.predicates[QUERY]
        if not query.arity and (not timed or calls_users_code(query.clauses, self)):
            return None
        if calls_users_code(self._negated(), self):
            return None
        steps = estimates_of(self, session).work_of(self.plans(node), node[1]) * _STEPS_PER_FOLD
        return steps if timed else steps / 2  # at one time, columns save only about half

    def _negated(self) -> list[core.Clause]:
        """The negations that may have several solutions, in a query and the users' rules below."""

        def own(name: str) -> list[str]:
            callees = core.callees(self.predicate(name))
            return [callee for callee in callees if not self.predicate(callee).trusted]

        def branches(goal: core.Goal) -> bool:
            if isinstance(goal, core.Apply):
                return self.functions[goal.name].many
            return not isinstance(goal, core.Test)

        below = (name for group in components([QUERY], own) for name in group)
        clauses = (clause for name in below for clause in self.predicate(name).clauses)
        goals = core.goals(goal for clause in clauses for goal in clause.body)
        negations = (goal for goal in goals if isinstance(goal, core.Absent))
        return [core.Clause((), g.body, g.span) for g in negations if any(map(branches, g.body))]

    def _repays(self, node: core.Node, steps: float) -> bool:
        if steps < 2 * tuning.LARGE:
            return False
        if (node[0], "reach") not in self.surveys:
            groups = components([node[0]], lambda name: core.callees(self.predicate(name)))
            self.surveys[node[0], "reach"] = sum(map(len, groups))
        set_up = tuning.LARGE * (2 + self.surveys[node[0], "reach"] / _RULES_PER_SET_UP)
        return bool(steps >= set_up) and course(self, node).in_columns


def _in_columns(session: Session, run: Callable[[BulkSession], T]) -> T:
    """What columns ask of Python, key by key, stays in Python."""
    assert isinstance(session, BulkSession)
    session.chosen = True
    try:
        with session.unkept():
            return run(session)
    finally:
        session.chosen = False
