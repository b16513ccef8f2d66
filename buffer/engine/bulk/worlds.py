"""Chooses between generated Python and columns for a world's goal."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from ...common.values import Value
from ...errors import BudgetExceeded, FabulogError
from .. import core
from ..compiler import Compiler, Lasting
from ..generate import Compiled
from ..rulebook import QUERY
from ..session import Session
from . import tuning
from .choice import BulkSession
from .survey import Unsuited, course, sweeps

T = TypeVar("T")


def _trial_seconds(rows: int) -> float:
    """In a small world columns seldom gain, since they pay for each rule whatever its rows."""
    steps = 32 * tuning.LARGE if rows < tuning.LARGE / 16 else tuning.LARGE
    return steps * 1e-6


class WorldCompiler(Compiler):
    """A host's compiler. Given a BulkSession, a query or a sweeping rule may run in columns.

    The host's source gives its `size()` in rows.
    """

    def build(self, node: core.Node) -> Compiled:
        in_python = super().build(node)
        predicate = self.predicates[node[0]]
        if not (predicate.name == QUERY or predicate.sweeping) or not course(self, node).in_columns:
            return in_python
        ident, whole = self.planbook.ident(node), len(node[1]) == len(predicate.axes)

        def run(session: Session, *args: Any) -> Any:
            if (known := session.memo.get((ident, *args))) is not None:
                return known
            if not isinstance(session, BulkSession):
                return in_python(session, *args)
            timed = sweeps(self, node[0], session.time_axes)
            if not timed and not predicate.arity:  # Python stops at the first solution
                return in_python(session, *args)

            def in_columns() -> Any:
                from .evaluation import answer  # imports NumPy

                found = session.memo[ident, *args] = answer(node, args, self, session)
                return found

            is_large = timed and whole and session.source.size() >= tuning.LARGE / 16
            return _chosen(session, lambda: in_python(session, *args), in_columns, is_large)

        return run

    def sweep(
        self, node: core.Node, session: Session, args: Sequence[Value], at: int, times: list[Value]
    ) -> list[Lasting]:
        in_python = partial(super().sweep, node, session, args, at, times)
        if not isinstance(session, BulkSession) or len(times) < 2:
            return in_python()

        # A call that was large from one perspective is not tried again from the next.
        key, large = (node, *args[len(self.predicates[node[0]].axes) :]), session.large_sweeps

        def in_columns() -> list[Lasting]:
            from .evaluation import swept

            large.add(key)
            return swept(node, args, at, times, self, session)

        return _chosen(session, in_python, in_columns, is_large=key in large)


def without_columns(session: Session, run: Callable[[], T]) -> T:
    """Run a query in Python, however long it takes."""
    if not isinstance(session, BulkSession):
        return run()
    outer, session.chosen = session.chosen, True
    try:
        return run()
    finally:
        session.chosen = outer


def _chosen(
    session: BulkSession, in_python: Callable[[], T], in_columns: Callable[[], T], is_large: bool
) -> T:
    """Python has about as long as columns take to set up, unless the work is known to be large."""
    if session.chosen:
        return in_python()
    rows, session.chosen = session.rows, True
    try:
        if not is_large:
            with suppress(Unsuited):
                session.trial_ends = monotonic() + _trial_seconds(session.source.size())
                session.check()
                return in_python()
        session.trial_ends, session.rows = math.inf, rows
        try:
            return in_columns()
        except BudgetExceeded:
            raise
        except (Unsuited, FabulogError, RecursionError):
            # Columns ask more than they need to, so only Python can say if an error is real.
            session.rows = rows
        return in_python()
    finally:
        session.trial_ends, session.chosen = math.inf, False
