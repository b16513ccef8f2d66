"""The semi-naive loop over columns: each round joins only the rows that the last one added.

A call that binds some arguments derives only what is demanded. Each rule then starts from the
demanded keys, and each recursive goal adds to the demand.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import gt
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import core
from . import tuning
from .bindings import TIME, Bindings, Body, Reads, Sweep
from .blocks import Block
from .growing import Relation, relation
from .replanning import replanned, starting_at
from .scales import Scale
from .spans import is_whole
from .survey import Unsuited, calls_users_code, sweeps

if TYPE_CHECKING:
    from .joins import Joins

_GROWTH_TO_PLAN_AGAIN = 3
_FEWEST_TO_PLAN_FOR = 64
_STEPS_TO_HAND_OVER = 2  # for each row
# A demand may spread in thin rounds before any rows come, and Python could not hand it back.
_PATIENCE_UNDER_DEMAND = 16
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

    If it has `inputs`, it is planned again whenever one of them has grown several times larger.
    """

    target: Relation
    clause: core.Clause
    head: tuple[core.Arg, ...]
    plan: Callable[[], Body]
    derives: bool  # or else it only adds to the demand
    trigger: Relation | None = None
    inputs: Sequence[Callable[[], Sequence[Block]]] = ()
    body: Body | None = None
    limits: Sequence[float] = ()

    def run(self, joins: Joins, given: Bindings, charge: Callable[[int], None]) -> None:
        if self.trigger and not self.trigger.latest.size:  # they have all proved to be repeats
            return
        sizes = [sum(block.size for block in read()) for read in self.inputs]
        if not all(sizes):
            return
        if self.body is None or any(map(gt, sizes, self.limits)):
            self.body = self.plan()
            self.limits = [_GROWTH_TO_PLAN_AGAIN * max(n, _FEWEST_TO_PLAN_FOR) for n in sizes]
        answers = joins.answers(self.body, given, self.head)
        if joins.meter:
            answers = joins.meter.chunks(self.clause, 0, answers.__iter__, counts=self.derives)
        for found in answers:
            charge(self.target.add(found.columns, found.size, joins.numbering.bits))


def derived(
    joins: Joins, entry: core.Node, pattern: Pattern, demand: Block
) -> dict[core.Node, Block]:
    """The demanded rows of a call and of its recursion. Raises Unsuited if rounds are too thin."""
    derivation = Derivation(joins, entry, pattern, demand)
    if not derivation.run():
        raise Unsuited
    return derivation.rows()


class Derivation:
    def __init__(
        self,
        joins: Joins,
        entry: core.Node,
        pattern: Pattern,
        demand: Block,
        only: core.Clause | None = None,
    ) -> None:
        self.joins, self.entry, self.pattern, self.demand = joins, entry, pattern, demand
        self.owner = joins.compiler.owner(entry[0])
        self.trusted = self.owner.predicates[entry[0]].trusted
        self.group = self.owner.planbook.group(entry)
        self.plans = self.group or {entry: [only] if only else self.owner.plans(entry)}
        timeline = pattern.timeline
        self.whole = not any(map(pattern.keys, self.plans)) and is_whole(demand)
        self.held = 0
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
        self.held += rows
        if not self.trusted:
            self.joins.session.rows += rows

    def take_over(self, node: core.Node, rows: Block) -> None:
        """Start with rows that generated Python has found."""
        if rows.size:
            growing = self.relations[self.key(*node)]
            self.charge(growing.add(rows.columns, rows.size, self.joins.numbering.bits))

    def run(self) -> bool:
        """Returns False if it has stopped because its rounds are too thin for columns."""
        joins, timeline, (name, inputs) = self.joins, self.pattern.timeline, self.entry
        rules = [rule for node, plans in self.plans.items() for rule in self.rules(node, plans)]
        given = Bindings({}, 1, {}, Sweep.whole({TIME}, timeline, 1) if timeline else None)
        if first := self.relations.get((_DEMAND + name, inputs)):
            first.add(self.demand.columns, self.demand.size, joins.numbering.bits)
        due = [rule for rule in rules if rule.trigger is None]
        may_give_up = timeline is None and not sweeps(joins.compiler, name, joins.session.time_axes)
        patience = tuning.LARGE * (1 if self.whole else _PATIENCE_UNDER_DEMAND)
        waste, is_first = 0.0, True
        while is_first or due:
            operations, rows = joins.operations, joins.rows
            for rule in due:
                rule.run(joins, given, self.charge)
            for growing in self.relations.values() if self.group else ():
                growing.end_round()
            due = [rule for rule in rules if rule.trigger and rule.trigger.latest.size]
            steps = 0 if is_first else (joins.operations - operations) * tuning.STEPS_PER_OPERATION
            waste, is_first = max(waste + steps - (joins.rows - rows), 0), False
            # Python would have to make a tuple of each row so far, and index the tables.
            moving = _STEPS_TO_HAND_OVER * (self.held + len(joins.numbering.numbers))
            if due and may_give_up and waste > moving + patience:
                return False
        return True

    def latest(self) -> dict[core.Node, Block]:
        return {node: self.relations[self.key(*node)].latest for node in self.plans}

    def rows(self) -> dict[core.Node, Block]:
        joins = self.joins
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
            demanded = tuple(head[i] for i in pattern.keys(node))
            # Rows that a call already has are all demanded, and so is what follows from them.
            goes_on = pattern.timeline is None and any(
                isinstance(goal, core.Lookup)
                and (goal.name, goal.inputs) == node
                and all(goal.args[i] == head[i] for i in inputs)
                for goal in clause.body[:1]
            )
            if not self.whole and not goes_on:
                opening.append(core.Lookup(_DEMAND + name, demanded, span, inputs=inputs))
            target = self.relations[self.key(*node)]
            yield from self.variants(name, target, pattern.shown(head), opening, clause)
            for at, goal in enumerate(() if self.whole else clause.body):
                if isinstance(goal, core.Lookup) and self.read_by(goal):
                    keys = tuple(goal.args[i] for i in pattern.keys((goal.name, goal.inputs)))
                    target = self.relations[_DEMAND + goal.name, goal.inputs]
                    if (goal.name, goal.inputs) == node and keys == demanded:
                        continue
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
        estimates = self.owner.planbook.estimates if self.joins.session.source is None else None
        owner = self.owner.predicates[name]
        may_reorder = estimates is not None and estimates.may_reorder(clause.body, owner.cycle)
        whole_body = clause._replace(head=head, body=tuple(goals))

        def planned(position: int, later: set[Any], reads: Reads) -> Body:
            ordered, start = goals, position
            reads = reads or (self.scanned(goals) if self.whole and may_reorder else {})
            if estimates and may_reorder and reads:
                first = [position] if recursive else []
                ordered = list(replanned(whole_body, owner, estimates, reads, first))
                start = 0 if recursive else -1
            elif (
                self.whole
                and position > len(opening)
                and not calls_users_code([clause], self.owner)
            ):
                moved = starting_at(position - len(opening), clause, owner, self.owner.predicates)
                ordered, start = [*opening, *moved], len(opening)
            return self.body(ordered, head, start, later)

        if not recursive:
            yield _Rule(target, clause, head, partial(planned, -1, set(), {}), derives)
        for position, trigger in recursive.items():
            later = {goal[:2] for at, goal in recursive.items() if at > position}
            reads = self.body(goals, head, position, later).reads
            # After the new rows, one more goal leaves nothing to choose.
            has_choice = may_reorder and sum(1 for _ in core.lookups(goals)) > 2
            inputs = list(reads.values()) if has_choice else []
            plan = partial(planned, position, later, reads)
            yield _Rule(target, clause, head, plan, derives, self.read_by(trigger), inputs)

    def scanned(self, goals: list[core.Goal]) -> Reads:
        """The rows of a derived predicate that a body starts with, which are known by now."""
        first = goals[0] if len(goals) > 1 else None
        if not isinstance(first, core.Lookup) or not self.owner.predicate(first.name).clauses:
            return {}
        block = None if first.inputs else self.joins.numbering.blocks.get(first.name)
        return {} if block is None else {0: lambda: [block]}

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


def _reader(growing: Relation, *, earlier: bool, latest: bool) -> Callable[[], list[Block]]:
    return lambda: (growing.earlier() if earlier else []) + ([growing.latest] if latest else [])
