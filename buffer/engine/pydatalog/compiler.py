"""Runs the same plans as the default engine, and answers in the same form.

pyDatalog's own recursion can give extra rows or never end, so it gets only the goals between a
rule's recursive ones.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...common.values import Value
from .. import core
from ..compiler import Compiler
from ..generate import Compiled
from ..keeping import ASK_KEEPER, keepable
from ..session import Session
from ..table import Row
from ..tabling import tabled
from .clauses import Body
from .steps import fed, packed, steps


class PyDatalogCompiler(Compiler):
    is_measurable = False

    def build(self, node: core.Node) -> Compiled:
        if group := self.tabled_with(node):
            idents = {member: self.planbook.ident(member) for member in group}
            solve = tabled(node, group, idents, self, self._between_cuts)
        else:
            solve = self._plain(node)
        ident, is_kept = self.planbook.ident(node), self.predicates[node[0]].background

        def function(session: Session, *given: Value) -> Any:
            key = ident, *given
            found = session.memo.get(key, session.unknown if is_kept else None)
            if found is ASK_KEEPER and session.keeper:
                return session.keeper.answer(key, function)
            if found is None:
                found = session.memo[key] = solve(session, *given)
            return found

        return keepable(function, 0, lends=False)

    def _between_cuts(
        self, goals: Sequence[core.Goal], given: list[str], wanted: list[str]
    ) -> Callable[[Session, Row], list[Row]]:
        body = Body(wanted, [fed(0, given), *steps(goals, self)])

        def solve(session: Session, values: Row) -> list[Row]:
            session.charge(16, 0)
            return body.solve(session, [values])

        return solve

    def _plain(self, node: core.Node) -> Compiled:
        predicate, bodies = self.predicates[node[0]], []
        for plan in self.planbook.plans(node):
            passed, answered = core.split_head(plan, node[1])
            bodies.append(Body(answered, [fed(0, passed), *steps(plan.body, self)]))

        def solve(session: Session, *given: Value) -> set[Any]:
            found: set[Any] = set()
            for body in bodies:
                found.update(map(packed, body.solve(session, [given])))
                if found and len(given) == len(predicate.modes[0]):
                    break
            session.charge(16, 0 if predicate.trusted else len(found))
            return found

        return solve
