"""Drives a recursion from outside pyDatalog, whose own can give extra rows or never end.

Each rule is cut at its recursive goals, so no piece recurses. A binding that reaches a cut waits
there, and demands the call that it needs. Each round has pyDatalog join only what is new: new
bindings with the answers so far, and new answers with the bindings that wait.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .. import core
from ..compiler import Compiler
from ..session import Session
from ..table import Row, picker
from .clauses import Body, Fetch
from .steps import fed, packed, steps

Pool = tuple[str, Any]  # "calls" or "answers" and a node, or "waiting" and a cut's number


class _Rows:
    """A growing relation. Rows are `new` for one round, and only then join the indexes."""

    def __init__(self) -> None:
        self.seen: set[Row] = set()
        self.new: list[Row] = []
        self._settled: list[Row] = []
        self._indexes: dict[tuple[core.Positions, int], tuple[dict[Any, list[Any]], int]] = {}

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if row not in self.seen:
                self.seen.add(row)
                self.new.append(row)

    def take(self) -> list[Row]:
        batch, self.new = self.new, []
        self._settled += batch
        return batch

    def matching(self, inputs: core.Positions, width: int, given: Row) -> Sequence[Any]:
        index, done = self._indexes.get((inputs, width)) or (defaultdict(list), 0)
        if done < len(self._settled):
            key, rest = picker(inputs), picker(core.outputs(width, inputs))
            for row in self._settled[done:]:
                index[key(row)].append(rest(row))
            self._indexes[inputs, width] = index, len(self._settled)
        return index.get(packed(given), ())


class _Join(NamedTuple):
    """Takes a pool's new rows, joins them with the settled rows of `other`, and fills `target`."""

    body: Body
    other: Pool | None
    target: Pool


def _settled(args: Sequence[core.Arg], bound: set[str]) -> Fetch:
    inputs = tuple(i for i, arg in enumerate(args) if not isinstance(arg, str) or arg in bound)
    return Fetch(
        tuple(args), inputs, lambda run, *given: run.feeds[1].matching(inputs, len(args), given)
    )


class Fixpoint:
    def __init__(
        self, plans: Mapping[core.Node, Sequence[core.Clause]], compiler: Compiler
    ) -> None:
        self._compiler = compiler
        self._idents = {node: compiler.planbook.ident(node) for node in plans}
        self._joins: dict[Pool, list[_Join]] = defaultdict(list)
        self._cuts = 0
        for node, clauses in plans.items():
            for plan in clauses:
                self._cut_up(node, plan)

    def _cut_up(self, node: core.Node, plan: core.Clause) -> None:
        pool: Pool = "calls", node
        held = core.split_head(plan, node[1])[0]
        call: core.Lookup | None = None
        start = 0
        for position, goal in enumerate(plan.body):
            if not (isinstance(goal, core.Lookup) and (goal.name, goal.inputs) in self._idents):
                continue
            bound = core.names(held) | core.variables(plan.body[:position])
            carried = sorted(bound & (core.variables(plan.body[position:]) | core.names(plan.head)))
            self._cuts += 1
            waiting: Pool = "waiting", self._cuts
            self._join(pool, held, call, plan.body[start:position], carried, waiting)
            pool, held, call, start = waiting, list(carried), goal, position + 1
            passed = [goal.args[i] for i in goal.inputs]
            self._join(pool, held, None, (), passed, ("calls", (goal.name, goal.inputs)))
        self._join(pool, held, call, plan.body[start:], plan.head, ("answers", node))

    def _join(
        self,
        pool: Pool,
        held: Sequence[core.Arg],
        call: core.Lookup | None,
        goals: Sequence[core.Goal],
        head: Sequence[core.Arg],
        target: Pool,
    ) -> None:
        rest = steps(goals, self._compiler)
        if call is None:
            self._joins[pool].append(_Join(Body(head, [fed(0, held), *rest]), None, target))
            return
        sides = (pool, held), (("answers", (call.name, call.inputs)), call.args)
        for (ours, new), (theirs, old) in (sides, sides[::-1]):
            body = Body(head, [fed(0, new), _settled(old, core.names(new)), *rest])
            self._joins[ours].append(_Join(body, theirs, target))

    def solve(self, node: core.Node, session: Session, given: Row) -> set[Any]:
        """The answers of one call. Those of all the calls that it led to are remembered too."""
        pools: dict[Pool, _Rows] = defaultdict(_Rows)
        pools["calls", node].add([given])
        while due := [pool for pool, rows in pools.items() if rows.new]:
            session.rounds += not self._compiler.predicates[node[0]].trusted
            for pool in due:
                batch = pools[pool].take()
                session.charge(len(batch) + 16, len(batch))
                if pool[0] == "calls":
                    batch = self._unanswered(pool[1], batch, pools["answers", pool[1]], session)
                for body, other, target in self._joins.get(pool, ()) if batch else ():
                    pools[target].add(body.solve(session, batch, other and pools[other]))
        for member, ident in self._idents.items():
            tables: dict[Row, set[Any]] = {call: set() for call in pools["calls", member].seen}
            for row in pools["answers", member].seen:
                rest = tuple([value for i, value in enumerate(row) if i not in member[1]])
                tables[tuple([row[i] for i in member[1]])].add(packed(rest))
            session.memo.update({(ident, *call): rows for call, rows in tables.items()})
        found: set[Any] = session.memo[self._idents[node], *given]
        return found

    def _unanswered(
        self, node: core.Node, calls: list[Row], answers: _Rows, session: Session
    ) -> list[Row]:
        """Calls that an earlier fixpoint has met take their answers from the memo."""
        width, inputs = len(self._compiler.predicates[node[0]].modes[0]), node[1]
        places = (*inputs, *core.outputs(width, inputs))
        order = [places.index(position) for position in range(width)]
        left = []
        for call in calls:
            known = session.memo.get((self._idents[node], *call))
            if known is None:
                left.append(call)
                continue
            rows = (call + rest for rest in (zip(known) if width - len(call) == 1 else known))
            answers.add(tuple([row[i] for i in order]) for row in rows)
        return left
