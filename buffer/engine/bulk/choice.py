"""Chooses between generated Python and columns for a program's whole predicate.

Work that is estimated to be large starts in columns. A recursion then passes from one evaluator
to the other, with the rows that it has, as its rounds grow wide or thin.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any

from .. import core
from ..compiler import Compiler
from ..generate import Compiled
from ..profiler.meter import is_thorough
from ..rulebook import QUERY
from ..session import Session, collector_paused
from ..table import Table
from ..tabling import Handover, relayed
from . import tuning
from .survey import Unsuited, course, may_gain, scanned

if TYPE_CHECKING:
    from .numbering import Numbering


class BulkSession(Session):
    """Holds the columns.

    `time_axes` are the parts of a host's perspective that may be swept.
    """

    __slots__ = ("chosen", "depth", "numbering", "time_axes")

    def __init__(
        self,
        source: Any = None,
        tables: Mapping[str, Table] | None = None,
        time_axes: Collection[str] = (),
    ) -> None:
        super().__init__(source, tables)
        self.time_axes = time_axes
        self.numbering: Numbering | None = None
        self.depth = 0  # of a program's derivations in columns, one inside another
        self.chosen = False  # a world's goal is running in columns


class BulkCompiler(Compiler):
    """A program's compiler, whose functions must be given a BulkSession."""

    def starts_in_columns(self, node: core.Node, grown: float = 1) -> bool:
        """`grown` is how many times larger than estimated the rows that it scans have proved."""
        estimates = self.planbook.estimates
        if estimates is None or not self._may_use_columns(node):
            return False
        if self.planbook.group(node):
            return grown * estimates.work(node[0]) >= tuning.LARGE / 4
        plans = self.planbook.plans(node)
        work = estimates.work_of(plans, ())
        if node[0] != QUERY:  # the next query may use the indexes that Python makes for this one
            called = {call.name for plan in plans for call, _ in core.lookups(plan.body)}
            work += math.fsum(estimates.work(n) or estimates.size(n).rows for n in called)
        return grown * work >= tuning.LARGE / 4

    def _may_use_columns(self, node: core.Node) -> bool:
        name, inputs = node
        predicate = self.predicates[name]
        # Python answers a question of yes or no at its first solution.
        if inputs or not (predicate.arity or predicate.cycle):
            return False
        plans = self.planbook.group(node) or {node: self.planbook.plans(node)}
        if any(inputs for _, inputs in plans) or not course(self, node).in_columns:
            return False
        return any(may_gain(clause, name) for clauses in plans.values() for clause in clauses)

    def build(self, node: core.Node) -> Compiled:
        estimates = self.planbook.estimates
        if estimates is None or not self._may_use_columns(node):
            return super().build(node)
        group, key = self.planbook.group(node), (self.planbook.ident(node),)
        idents = {member: self.planbook.ident(member) for member in group}
        plain = super().build
        in_python = cache(lambda: relayed(node, group, idents, self) if group else plain(node))
        only_python = cache(lambda: plain(node))
        opening = (
            p.name for member in group or [node] for p in scanned(member[0], self) if p.clauses
        )
        below = [name for name in dict.fromkeys(opening) if (name, ()) not in {node, *group}]
        direct = {
            name for member in group or [node] for name in core.callees(self.predicates[member[0]])
        }

        def whole(session: BulkSession) -> Any:
            if (known := session.memo.get(key)) is not None:
                return known
            if is_thorough():
                return only_python()(session)
            # Only a user's function can leave garbage that the collector has to find.
            with nullcontext() if estimates.foreign else collector_paused():
                return derived(session)

        def derived(session: BulkSession) -> Any:
            # They are needed in any case. Taken from the bottom up, they nest no Python calls.
            sizes = {name: len(self.function((name, ()))(session)) for name in below}
            errors = (sizes[n] / max(estimates.size(n).rows, 1) for n in direct & sizes.keys())
            in_columns = self.starts_in_columns(node, max([1, *errors]))
            rows, taken, most_new = session.rows, None, tuning.WIDE_ROUND
            while key not in session.memo:
                held = sum(map(len, taken.rows.values())) if taken else 0
                if in_columns:
                    from .evaluation import derive  # imports NumPy

                    session.rows = rows  # columns count the rows that they take over
                    try:
                        taken = derive(node, self, session, taken)
                    except Unsuited:  # they would have to keep too many computed values
                        session.rows, taken, most_new = rows, None, math.inf
                elif group:
                    # It does as much again before it hands back, so that handing over is cheap.
                    most_rows = session.rows + held + tuning.LARGE / 16
                    found = in_python()(session, taken, most_rows, most_new)
                    taken = found if isinstance(found, Handover) else None
                else:
                    return in_python()(session)
                in_columns = not in_columns
            return session.memo[key]

        return whole
