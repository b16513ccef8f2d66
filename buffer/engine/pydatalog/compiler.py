"""Runs the same plans as the default engine, and answers in the same form."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ...values import Value
from .. import core
from ..compiler import Compiler
from ..generate import Compiled
from ..session import Session
from ..table import Row
from .clauses import Body
from .fixpoint import Fixpoint
from .steps import fed, packed, steps

Solver = Callable[[Session, Row], set[Any]]


class PyDatalogCompiler(Compiler):
    def build(self, node: core.Node) -> Compiled:
        group = self.planbook.group(node)
        solve = partial(Fixpoint(group, self).solve, node) if group else self._plain(node)
        ident, lasting = self.planbook.ident(node), self.predicates[node[0]].lasting

        def function(session: Session, *given: Value) -> Any:
            memo = session.lasting if lasting else session.memo
            found = memo.get((ident, *given))
            if found is None:
                found = memo[ident, *given] = solve(session, given)
            return found

        return function

    def _plain(self, node: core.Node) -> Solver:
        predicate, bodies = self.predicates[node[0]], []
        for plan in self.planbook.plans(node):
            passed, answered = core.split_head(plan, node[1])
            bodies.append(Body(answered, [fed(0, passed), *steps(plan.body, self)]))

        def solve(session: Session, given: Row) -> set[Any]:
            found: set[Any] = set()
            for body in bodies:
                found.update(map(packed, body.solve(session, [given])))
                if found and len(given) == len(predicate.modes[0]):
                    break
            session.charge(16, 0 if predicate.trusted else len(found))
            return found

        return solve
