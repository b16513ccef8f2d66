"""The semi-naive loop over columns: each round joins only the rows that the last one added.

A call that binds some arguments derives only what is demanded. Each rule then starts from the
demanded keys, and each recursive goal adds to the demand.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import core
from ..plan import plan
from . import tuning
from .bindings import TIME, Bindings, Body, Sweep
from .blocks import Block
from .growing import Relation, relation
from .scales import Scale
from .spans import is_whole
from .survey import Unsuited, calls_users_code, sweeps

if TYPE_CHECKING:
    from .joins import Joins

_WASTE_TO_IGNORE = 3
_DEMAND = "#demand "


class Pattern(NamedTuple):
    """The bound arguments of a call that need no column: constants, and the swept time."""

    constants: tuple[tuple[int, core.Constant], ...] = ()
    swept: core.Positions = ()
    timeline: Scale | None = None

    def hides(self, position: int) -> bool:
        return position in self.swept or any(position == i for i, _ in self.constants)

    def shown(self, args: Sequence[core.Arg]) -> tuple[core.Arg, ...]:
        return tuple(arg for position, arg in enumerate(args) if not self.hides(position))

    def covers(self, args: Sequence[core.Arg], bindings: Bindings) -> bool:
        """Whether all the rows that fit this pattern include those of a goal."""
        timeline = bindings.sweep.timeline if bindings.sweep else None
        return all(args[i] == constant for i, constant in self.constants) and all(
            args[i] in bindings.swept and timeline is self.timeline for i in self.swept
        )

    def keys(self, node: core.Node) -> list[int]:
        return [position for position in node[1] if not self.hides(position)]


@dataclass
class _Rule:
    """A clause, to be run whenever `trigger` has new rows; or once, if it has no trigger.

    `body` starts from the new rows. If that finds many rows only to reject them, the order that
    was `planned` is tried too, and each round takes the one that has been wasting less.
    """

    target: Relation
    head: tuple[core.Arg, ...]
    body: Body
    clause: core.Clause
    derives: bool  # or else it only adds to the demand
    trigger: Relation | None = None
    planned: Body | None = None
    waste_per_new_row: float = 0
    waste_as_planned: float = 0

    def run(self, joins: Joins, given: Bindings, charge: Callable[[int], None]) -> None:
        new_rows = self.trigger.latest.size if self.trigger else 1
        if not new_rows:  # they have all proved to be repeats
            return
        expected = (self.waste_per_new_row - _WASTE_TO_IGNORE) * new_rows
        body = self.planned if self.planned and expected > self.waste_as_planned else self.body
        useful = joins.rows
        answers = joins.answers(body, given, self.head)
        if joins.meter:
            answers = joins.meter.chunks(self.clause, 0, answers.__iter__, counts=self.derives)
        for found in answers:
            useful += found.size
            charge(self.target.add(found.columns, found.size, joins.numbering.bits))
        if body is self.body:
            self.waste_per_new_row = (joins.rows - useful) / new_rows
        else:
            self.waste_as_planned = joins.rows - useful


def derived(
    joins: Joins, entry: core.Node, pattern: Pattern, demand: Block
) -> dict[core.Node, Block]:
    """The demanded rows of a call and of its recursion. Raises Unsuited if rounds are too thin."""
    return _Derivation(joins, entry, pattern, demand).run()


class _Derivation:
    def __init__(self, joins: Joins, entry: core.Node, pattern: Pattern, demand: Block) -> None:
        self.joins, self.entry, self.pattern, self.demand = joins, entry, pattern, demand
        self.owner = joins.compiler.owner(entry[0])
        self.trusted = self.owner.predicates[entry[0]].trusted
        self.group = self.owner.planbook.group(entry)
        self.plans = self.group or {entry: self.owner.plans(entry)}
        timeline = pattern.timeline
        self.whole = not any(map(pattern.keys, self.plans)) and is_whole(demand)
        self.relations: dict[Any, Relation] = {}
        for node in self.plans:
            width = len(pattern.shown(self.owner.predicates[node[0]].modes[0]))
            self.relations[self.key(*node)] = relation(width, timeline)
            if self.group and not self.whole:
                keys = len(pattern.keys(node))
                self.relations[_DEMAND + node[0], node[1]] = relation(keys, timeline)

    def key(self, name: str, inputs: core.Positions) -> Any:
        """A whole relation answers a call with any inputs."""
        return name if self.whole else (name, inputs)

    def read_by(self, goal: core.Goal) -> Relation | None:
        if not self.group or not isinstance(goal, core.Lookup):
            return None
        return self.relations.get(self.key(goal.name, goal.inputs))

    def charge(self, rows: int) -> None:
        if not self.trusted:
            self.joins.session.rows += rows

    def run(self) -> dict[core.Node, Block]:
        joins, timeline, (name, inputs) = self.joins, self.pattern.timeline, self.entry
        rules = [rule for node, plans in self.plans.items() for rule in self.rules(node, plans)]
        given = Bindings({}, 1, {}, Sweep.whole({TIME}, timeline, 1) if timeline else None)
        if first := self.relations.get((_DEMAND + name, inputs)):
            first.add(self.demand.columns, self.demand.size, joins.numbering.bits)
        due = [rule for rule in rules if rule.trigger is None]
        may_give_up = timeline is None and not sweeps(joins.compiler, name, joins.session.time_axes)
        start: tuple[int, int] | None = None
        while start is None or due:
            for rule in due:
                rule.run(joins, given, self.charge)
            for growing in self.relations.values() if self.group else ():
                growing.end_round()
            operations, rows = start = start or (joins.operations, joins.rows)
            steps = (joins.operations - operations) * tuning.STEPS_PER_OPERATION
            if may_give_up and steps > joins.rows - rows + tuning.LARGE:
                raise Unsuited
            due = [rule for rule in rules if rule.trigger and rule.trigger.latest.size]
        found = {node: self.relations[self.key(*node)] for node in self.plans}
        self.charge(sum(growing.look_over(joins.numbering.bits) for growing in found.values()))
        blocks = {node: growing.whole() for node, growing in found.items()}
        joins.session.check()
        return blocks

    def rules(self, node: core.Node, plans: Sequence[core.Clause]) -> Iterator[_Rule]:
        pattern, (name, inputs) = self.pattern, node
        for clause in plans:
            head, span = clause.head, clause.span
            given: list[tuple[int, core.Arg]] = [(position, TIME) for position in pattern.swept]
            given += pattern.constants
            opening: list[core.Goal] = [core.Test("=", (head[i], arg), span) for i, arg in given]
            if not self.whole:
                keys = tuple(head[i] for i in pattern.keys(node))
                opening.append(core.Lookup(_DEMAND + name, keys, span, inputs=inputs))
            target = self.relations[self.key(*node)]
            yield from self.variants(name, target, pattern.shown(head), opening, clause)
            for at, goal in enumerate(() if self.whole else clause.body):
                if isinstance(goal, core.Lookup) and self.read_by(goal):
                    keys = tuple(goal.args[i] for i in pattern.keys((goal.name, goal.inputs)))
                    target = self.relations[_DEMAND + goal.name, goal.inputs]
                    before = clause._replace(body=clause.body[:at])
                    yield from self.variants(name, target, keys, opening, before)

    def variants(
        self,
        name: str,
        target: Relation,
        head: tuple[core.Arg, ...],
        opening: list[core.Goal],
        clause: core.Clause,
    ) -> Iterator[_Rule]:
        """A rule for each recursive goal, in which that goal reads only the latest rows.

        The recursive goals before it read only earlier rows, so that no solution is found twice.
        """
        goals = [*opening, *clause.body]
        recursive = {at: goal for at, goal in enumerate(goals) if self.read_by(goal)}
        derives = any(target is self.relations[self.key(*node)] for node in self.plans)
        if not recursive:
            yield _Rule(target, head, self.body(goals, head, -1, set()), clause, derives)
        for position, trigger in recursive.items():
            later = {goal[:2] for at, goal in recursive.items() if at > position}
            first, planned = self.body(goals, head, position, later), None
            moved = position - len(opening)
            if self.whole and moved and not calls_users_code([clause], self.owner):
                reordered = [*opening, *self.starting_at(moved, clause, name)]
                first, planned = self.body(reordered, head, len(opening), later), first
            yield _Rule(target, head, first, clause, derives, self.read_by(trigger), planned)

    def body(
        self, goals: list[core.Goal], head: Sequence[core.Arg], start: int, later: set[Any]
    ) -> Body:
        goals, reads = list(goals), {}
        for at, goal in enumerate(goals):
            if not isinstance(goal, core.Lookup):
                continue
            is_demand = goal.name.startswith(_DEMAND)
            if growing := self.read_by(goal):
                latest = at == start or goal[:2] in later
                reads[at] = _reader(growing, earlier=at != start, latest=latest)
                if not is_demand:
                    goals[at] = goal._replace(args=self.pattern.shown(goal.args))
            elif is_demand:
                reads[at] = lambda: [self.demand]
        return Body(goals, core.names(head), self.owner.functions, reads)

    def starting_at(self, position: int, clause: core.Clause, name: str) -> tuple[core.Goal, ...]:
        """The body with one goal first, and the rest planned for what that goal binds."""
        first, known = clause.body[position], self.owner.predicates
        assert isinstance(first, core.Lookup)
        others = clause.body[:position] + clause.body[position + 1 :]
        bound = (*clause.head[: len(known[name].axes)], *first.args)
        rest = plan(core.Clause(bound, others, clause.span), known[name], _all(bound), known)
        return first, *rest.body


def _all(args: Sequence[core.Arg]) -> core.Positions:
    return tuple(range(len(args)))


def _reader(growing: Relation, *, earlier: bool, latest: bool) -> Callable[[], list[Block]]:
    return lambda: (growing.earlier() if earlier else []) + ([growing.latest] if latest else [])
