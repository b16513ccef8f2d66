"""Chooses between generated Python and columns: for a whole predicate, or a world's query.

Rules that scan a large table start in columns. Others start in Python, and start again in columns
if they prove large. A recursion with few rows in a round stays in Python, or goes back to it.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from .. import core
from ..compiler import Compiler
from ..generate import Compiled
from ..session import STEPS_BETWEEN_CHECKS, Session
from ..table import Table
from . import tuning
from .survey import Unsuited, course, may_gain, scanned, table_of

if TYPE_CHECKING:
    from .numbering import Numbering

_OPERATIONS_PER_ROUND = 6


def _large() -> float:
    """Most of the set-up is importing NumPy."""
    return tuning.LARGE / 4 if "numpy" in sys.modules else tuning.LARGE


def _longest_trial() -> float:
    """A trial is wasted if it fails, and it has shown that the rounds are not thin."""
    return tuning.LARGE / 16 if "numpy" in sys.modules else tuning.LARGE


class BulkSession(Session):
    """Holds the columns, and stops generated Python that is on trial once it proves large.

    `time_axes` are the parts of a host's perspective that may be swept.
    """

    __slots__ = ("chosen", "large_sweeps", "numbering", "time_axes", "trial", "trial_ends")

    def __init__(
        self,
        source: Any = None,
        tables: Mapping[str, Table] | None = None,
        time_axes: Collection[str] = (),
    ) -> None:
        super().__init__(source, tables)
        self.time_axes = time_axes
        self.numbering: Numbering | None = None
        self.trial: tuple[int, int] | None = None  # steps taken, and the round they started in
        self.trial_ends = math.inf
        self.chosen = False  # a world's query is under way, and makes the choice for all below it
        self.large_sweeps: set[tuple[Any, ...]] = set()  # calls that have outgrown a trial

    def forget(self) -> None:
        super().forget()
        self.large_sweeps = set()

    def check(self, unfinished_rows: int = 0) -> int:
        if self.trial_ends < math.inf and monotonic() >= self.trial_ends:
            raise Unsuited
        if self.trial is not None:
            steps, first_round = self.trial
            self.trial = steps + STEPS_BETWEEN_CHECKS, first_round
            if steps > _longest_trial():
                operations = (self.rounds - first_round) * _OPERATIONS_PER_ROUND
                if steps > operations * tuning.STEPS_PER_OPERATION:
                    raise Unsuited
                self.trial = 0, self.rounds
        return super().check(unfinished_rows)


class BulkCompiler(Compiler):
    """A program's compiler, whose functions must be given a BulkSession."""

    def build(self, node: core.Node) -> Compiled:
        name, inputs = node
        predicate = self.predicates[name]
        # Python answers a question of yes or no at its first solution.
        if inputs or not (predicate.arity or predicate.cycle):
            return super().build(node)
        plans = self.planbook.group(node) or {node: self.planbook.plans(node)}
        clauses = [clause for clauses in plans.values() for clause in clauses]
        whole_rules = not any(inputs for _, inputs in plans) and course(self, node).in_columns
        if not whole_rules or not any(map(may_gain, clauses)):
            return super().build(node)
        build = super().build
        in_python = cache(lambda: build(node))
        key, opening = (self.planbook.ident(node),), scanned(name, self)
        below = [p.name for p in opening if p.external is None and (p.name, ()) not in plans]

        def in_columns(session: BulkSession) -> Any:
            from .evaluation import derive  # imports NumPy

            session.trial = None
            for member, answers in derive(node, self, session).items():
                session.memo[self.planbook.ident(member),] = answers
            return session.memo[key]

        def whole(session: BulkSession) -> Any:
            if (known := session.memo.get(key)) is not None:
                return known
            # They are needed in any case. Taken from the bottom up, they nest no Python calls.
            for lower in below:
                self.function((lower, ()))(session)
            tables = filter(None, (table_of(predicate, session) for predicate in opening))
            outer_trial, rows = session.trial, session.rows
            try:
                if sum(len(table.listed) for table in tables) < _large():
                    with suppress(Unsuited):
                        session.trial = 0, session.rounds
                        return in_python()(session)
                with suppress(Unsuited):
                    session.rows = rows
                    return in_columns(session)
                session.rows = rows
                return in_python()(session)
            finally:
                session.trial = outer_trial

        return whole
