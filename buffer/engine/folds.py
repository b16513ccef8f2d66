"""Writes the aggregates of a planned body."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from . import core
from .aggregates import AGGREGATES, Walk
from .windows import Sorted, Window, window_of
from .writer import as_tuple, pack

if TYPE_CHECKING:
    from .joins import Joins, Scope


class Folds:
    """With `remember`, each group is folded only once."""

    def __init__(self, joins: Joins, *, remember: bool) -> None:
        self.joins = joins
        self.out = joins.out
        self.remember = remember

    def aggregate(self, goal: core.Aggregate, scope: Scope) -> str:
        """Write an aggregate; returns the name of its results."""
        out = self.out
        if not self.remember:
            return out.assign("g", self.fold(goal, scope))
        if window := window_of(goal, self.joins.linker.predicates):
            return self.windowed(window, scope)
        return self.remembered(goal, scope, lambda: self.fold(goal, scope))

    def remembered(self, goal: core.Aggregate, scope: Scope, write: Callable[[], str]) -> str:
        out, groups = self.out, self.joins.values(sorted(goal.outer), scope)
        key = out.assign("key", as_tuple([out.constant(object()), *groups]))
        results = out.fresh("g")
        self.joins.recall(results, key)
        with out.block():
            out.open_if(f"{results} is None")
            out.line(f"{results} = {self.joins.memo}[{key}] = {write()}")
        return results

    def windowed(self, window: Window, scope: Scope) -> str:
        out, goal = self.out, window.listed

        def listed() -> str:
            return f"{out.constant(Sorted)}({self.gather(goal, scope)})"

        def limited(inner: Scope) -> None:
            limits = "".join(
                f", ({op!r}, {self.joins.value(arg, inner)})" for op, arg in window.limits
            )
            out.line(f"{rows} = {self.remembered(goal, scope, listed)}.within({name}{limits})")

        rows, name = out.assign("rows", "()"), out.constant(goal.name)
        self.joins.body(window.before, scope, core.names(arg for _, arg in window.limits), limited)
        return out.assign("g", f"{out.constant(AGGREGATES[goal.name].fold)}({rows})")

    def fold(self, goal: core.Aggregate, scope: Scope) -> str:
        out, aggregator = self.out, AGGREGATES[goal.name]
        fold, wanted = out.constant(aggregator.fold), core.names(goal.args)
        if goal.name == "shortest":
            ends = ", ".join(self.joins.values(goal.args[:2], scope))
            walk, node = out.assign("walk", f"{out.constant(Walk)}({ends})"), out.fresh("v")
            with out.block():
                scope = dict(scope)
                out.open_for(node, walk)
                self.joins.match(goal.args[2:3], [node], scope)
                self.collect(goal, scope, wanted, f"{walk}.found.append({{}})", goal.args[3:])
            return f"{fold}({walk})"
        rows = self.gather(goal, scope)
        return aggregator.quick.format(rows, slow=f"{fold}({rows})")

    def gather(self, goal: core.Aggregate, scope: Scope) -> str:
        """Write an aggregate's body; returns an expression for what its fold is given."""
        out, aggregator, wanted = self.out, AGGREGATES[goal.name], core.names(goal.args)
        growing = out.growing
        rows = out.assign("rows", "{}" if aggregator.counts else "[]")
        out.growing = f"len({rows})"
        if aggregator.counts:
            self.collect(
                goal, scope, wanted | set(goal.own), f"{rows}[{{}}] = {{}}", goal.own, goal.args
            )
        else:
            self.collect(goal, scope, wanted, f"{rows}.append({{}})", goal.args)
        out.growing = growing
        return f"{rows}.values()" if aggregator.counts else rows

    def collect(
        self,
        goal: core.Aggregate,
        scope: Scope,
        wanted: set[str],
        template: str,
        *parts: Sequence[core.Arg],
    ) -> None:
        def solved(inner: Scope) -> None:
            self.out.line(
                template.format(*(pack(self.joins.values(part, inner)) for part in parts))
            )

        self.joins.body(goal.body, scope, wanted, solved)
