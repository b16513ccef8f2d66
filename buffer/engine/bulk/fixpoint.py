"""The semi-naive loop over columns: each round joins only the rows that the last one added."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import core
from ..plan import plan
from . import tuning
from .blocks import Block
from .growing import Growing
from .joins import Bindings, Body, Joins
from .numbering import Answers
from .sources import Sources
from .survey import Plans, Unsuited, calls_users_code

if TYPE_CHECKING:
    from ..compiler import Compiler
    from .choice import BulkSession

_WASTE_TO_IGNORE = 3


@dataclass
class _Rule:
    """A clause, to be run whenever `trigger` has new rows; or once, if it has no trigger.

    `body` starts from the new rows. If that finds many rows only to reject them, the order that
    was `planned` is tried too, and each round takes the one that has been wasting less.
    """

    target: Growing
    head: tuple[core.Arg, ...]
    body: Body
    trigger: Growing | None = None
    planned: Body | None = None
    waste_per_new_row: float = 0
    waste_as_planned: float = 0

    def run(self, joins: Joins) -> None:
        new_rows = self.trigger.latest.size if self.trigger else 1
        if not new_rows:  # they have all proved to be repeats
            return
        expected = (self.waste_per_new_row - _WASTE_TO_IGNORE) * new_rows
        body = self.planned if self.planned and expected > self.waste_as_planned else self.body
        useful = joins.rows
        for found in joins.solve(body, Bindings({}, 1)):
            useful += found.size
            head = joins.columns(self.head, found)
            joins.sources.session.rows += self.target.add(head, found.size, joins.numbering.bits)
        if body is self.body:
            self.waste_per_new_row = (joins.rows - useful) / new_rows
        else:
            self.waste_as_planned = joins.rows - useful


def derive(plans: Plans, compiler: Compiler, session: BulkSession) -> dict[core.Node, Answers]:
    """Every row of a group of predicates. Raises Unsuited if its rounds are too thin to pay."""
    joins = Joins(Sources(compiler, session))
    numbering = joins.numbering
    group = {name: Growing(compiler.predicates[name].arity) for name, _ in plans}
    rules = [
        rule
        for (name, _), clauses in plans.items()
        for clause in clauses
        for rule in _variants(name, clause, group, compiler)
    ]

    def run_round(due: list[_Rule]) -> None:
        for rule in due:
            rule.run(joins)
        for growing in group.values():
            growing.end_round()

    run_round([rule for rule in rules if rule.trigger is None])
    joins.operations = joins.rows = 0
    while due := [rule for rule in rules if rule.trigger and rule.trigger.latest.size]:
        run_round(due)
        if joins.operations * tuning.STEPS_PER_OPERATION > joins.rows + tuning.LARGE:
            raise Unsuited
    session.rows += sum(growing.look_over(numbering.bits) for growing in group.values())
    session.check()
    blocks = {name: growing.whole() for name, growing in group.items()}
    numbering.blocks.update(blocks)
    return {(name, ()): Answers(block, numbering) for name, block in blocks.items()}


def _variants(
    name: str, clause: core.Clause, group: Mapping[str, Growing], compiler: Compiler
) -> Iterator[_Rule]:
    """A rule for each recursive goal, in which that goal reads only the latest rows.

    The recursive goals before it read only earlier rows, so that no solution is found twice.
    """
    wanted = core.names(clause.head)
    recursive = _recursive(clause.body, group)

    def body(goals: Sequence[core.Goal], start: int, later: set[Any]) -> Body:
        reads = {
            at: _reader(
                group[call.name],
                earlier=at != start,
                latest=at == start or (call.name, call.args) in later,
            )
            for at, call in _recursive(goals, group).items()
        }
        return Body(goals, wanted, reads)

    if not recursive:
        yield _Rule(group[name], clause.head, Body(clause.body, wanted, {}))
    for position, trigger in recursive.items():
        later = {(call.name, call.args) for at, call in recursive.items() if at > position}
        first, planned = body(clause.body, position, later), None
        if position and not calls_users_code([clause], compiler):
            first, planned = body(_starting_at(position, clause, name, compiler), 0, later), first
        yield _Rule(group[name], clause.head, first, group[trigger.name], planned)


def _recursive(goals: Sequence[core.Goal], group: Mapping[str, Growing]) -> dict[int, core.Lookup]:
    return {
        position: goal
        for position, goal in enumerate(goals)
        if isinstance(goal, core.Lookup) and goal.name in group
    }


def _starting_at(
    position: int, clause: core.Clause, name: str, compiler: Compiler
) -> tuple[core.Goal, ...]:
    """The body with one goal first, and the rest planned for what that goal binds."""
    first, known = clause.body[position], compiler.predicates
    assert isinstance(first, core.Lookup)
    rest = core.Clause(
        first.args, clause.body[:position] + clause.body[position + 1 :], clause.span
    )
    return first, *plan(rest, known[name], tuple(range(len(first.args))), known).body


def _reader(growing: Growing, *, earlier: bool, latest: bool) -> Callable[[], list[Block]]:
    return lambda: (growing.earlier() if earlier else []) + [growing.latest] * latest
