"""Answers a goal for all its keys at once, and remembers which keys and times it has answered."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from collections.abc import Set as Names
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import core
from ..estimates import Estimates
from . import tuning
from .bindings import Bindings
from .blocks import Block, Shape, compact
from .demand import is_better_whole, narrowed, suits_columns
from .fixpoint import Derivation, Pattern, derived
from .host import Host
from .keys import distinct_rows
from .numbering import NUMBER
from .spans import SpanIndex, difference, is_whole, merged
from .survey import Unsuited, course, sweeps, table_of

if TYPE_CHECKING:
    from .joins import Joins

_DEEPEST = 24  # derivations inside one another, each of which takes a dozen frames of the stack


@dataclass
class _Answered:
    asked: list[Block] = field(default_factory=list)
    rows: list[Block] = field(default_factory=list)


class Calls:
    def __init__(self, joins: Joins) -> None:
        self.joins = joins
        self.compiler, self.session, self.numbering = joins.compiler, joins.session, joins.numbering
        self.host = Host(joins)
        self._answered: dict[Any, _Answered] = {}
        self._unkeyed: dict[str, list[tuple[Pattern, Block]]] = defaultdict(list)
        self._asked: Counter[str] = Counter()
        self.estimates = self.compiler.planbook.estimates if self.session.source is None else None

    def prepared(self, goal: core.Lookup, bindings: Bindings) -> Iterator[Bindings]:
        """The solutions with their times swept if the goal can take spans, or else spelt out."""
        predicate = self.compiler.predicate(goal.name)
        if predicate.external is not None:
            return self.host.prepared(goal, predicate, bindings)
        way = course(self.compiler, (goal.name, goal.inputs))
        takes_spans = () if self._is_too_deep(predicate) else way.takes_spans
        for position, axis in enumerate(predicate.axes):
            name = goal.args[position]
            if not isinstance(name, str) or name not in bindings.columns:
                continue
            column = bindings.columns[name]
            if (column == column[0]).all():
                value = core.Constant(self.numbering.values(column[:1])[0])
                bindings = bindings.without(name).fixing({name: value})
            elif (
                not bindings.sweep
                and axis in self.session.time_axes
                and position in takes_spans
                and (self.numbering.kinds(column) == NUMBER).all()
            ):
                bindings = bindings.sweeping(name, self.joins.timelines.around(column)).distinct()
        return bindings.spelling_out([goal.args[i] for i in goal.inputs if i not in takes_spans])

    def directly(
        self, goal: core.Lookup, bindings: Bindings, needed: Names[str]
    ) -> Bindings | None:
        """The solutions, for a goal that needs no join."""
        return self.host.directly(goal, self.compiler.predicate(goal.name), bindings, needed)

    def rows(self, goal: core.Lookup, bindings: Bindings) -> tuple[Sequence[core.Arg], list[Block]]:
        """At least the rows that the solutions ask for, and the arguments for their columns."""
        predicate, args = self.compiler.predicate(goal.name), bindings.resolved(goal.args)
        if (table := table_of(predicate, self.session)) is not None:
            blocks = self.numbering.blocks
            if goal.name not in blocks:
                blocks[goal.name] = self.numbering.table(table)
            return args, [blocks[goal.name]]
        for earlier, block in self._unkeyed[goal.name]:
            if earlier.covers(args, bindings):
                return earlier.shown(args), [block]
        if self.estimates:
            goal = goal._replace(inputs=narrowed(goal, self.estimates))
        node = goal.name, goal.inputs
        swept = tuple(i for i in goal.inputs if args[i] in bindings.swept)
        steady = course(self.compiler, node).steady if predicate.external is None else goal.inputs
        constants = {i: arg for i in steady if not isinstance(arg := args[i], str)}
        timeline = bindings.sweep.timeline if bindings.sweep and swept else None
        pattern = Pattern(tuple(constants.items()), swept, None if predicate.external else timeline)
        demand = self._demand([args[i] for i in pattern.keys(node)], pattern, bindings)
        if self.estimates and (whole := self._whole(node, demand.size, self.estimates)):
            return args, [whole]
        answered = self._answered.setdefault((node, pattern), _Answered())
        if pattern.timeline and predicate.trusted:
            weighed = course(self.compiler, node).weighed
            demand = _widened(demand, always=any(position in weighed for position in swept))
        demand = self._unasked(demand, answered.asked)
        if demand.size:
            answered.rows.append(self._answer(node, predicate, pattern, demand))
            answered.asked.append(demand)
            if not pattern.keys(node) and is_whole(demand) and not predicate.external:
                self._unkeyed[goal.name].append((pattern, answered.rows[-1]))
            compact(answered.rows)
            compact(answered.asked)
        return pattern.shown(args), list(answered.rows)

    def _demand(self, keys: list[core.Arg], pattern: Pattern, bindings: Bindings) -> Block:
        """Each key once, with the spans over which it is wanted."""
        columns = self.joins.columns(keys, bindings)
        if pattern.timeline and (sweep := bindings.sweep):
            return merged(Block([*columns, *sweep[2:]], bindings.size, sweep.timeline))
        if not columns:
            return Block([], 1)
        return Block(*distinct_rows(columns, bindings.size, self.numbering.bits))

    def _unasked(self, demand: Block, asked: list[Block]) -> Block:
        width, bits = len(demand.columns) - (2 if demand.timeline else 0), self.numbering.bits
        shape = Shape(tuple(range(width)))
        for block in asked:
            if not demand.size:
                break
            if demand.timeline is None:
                counts = block.index(shape, bits).find(demand.columns, demand.size)[1]
                demand = demand.at(np.flatnonzero(counts == 0))
                continue
            *keys, starts, stops = demand.columns
            found = list(SpanIndex.of(block, shape, bits).find(keys, starts, stops))
            if found:
                room = demand.timeline.size + 1
                asking, _, since, until = map(np.concatenate, zip(*found, strict=True))
                line, cuts = np.arange(demand.size) * room, asking * room
                rows, *spans = difference(line + starts, line + stops, cuts + since, cuts + until)
                columns = [key.take(rows) for key in keys] + [end - rows * room for end in spans]
                demand = Block(columns, len(rows), demand.timeline)
        return demand

    def _answer(
        self, node: core.Node, predicate: core.Predicate, pattern: Pattern, demand: Block
    ) -> Block:
        if predicate.external is None and self._suits_columns(node, pattern, demand):
            try:
                with self._deeper():
                    if self._is_test(node, predicate):
                        return self._in_turn(node, pattern, demand)
                    return derived(self.joins, node, pattern, demand)[node]
            except Unsuited:
                if pattern.timeline:
                    raise
        return self.host.key_by_key(node, predicate, pattern, demand)

    def _is_test(self, node: core.Node, predicate: core.Predicate) -> bool:
        """Whether a user's alternatives are given every argument, in a world."""
        if self.estimates or predicate.trusted or predicate.cycle:
            return False
        return len(predicate.clauses) > 1 and len(node[1]) == len(predicate.modes[0])

    def _in_turn(self, node: core.Node, pattern: Pattern, demand: Block) -> Block:
        """As in rows, a rule is tried only where those before it fail, which may be its guard."""
        found = []
        for clause in self.compiler.plans(node):
            derivation = Derivation(self.joins, node, pattern, demand, only=clause)
            derivation.run()
            found.append(derivation.rows()[node])
            if found[-1].size:
                demand = self._unasked(demand, found[-1:])
            if not demand.size:
                break
        rows = Block.joined(found, len(demand.columns))
        return merged(rows) if rows.timeline and rows.size else rows

    def _is_too_deep(self, predicate: core.Predicate) -> bool:
        """A world's standard rules are few enough to go on top of the deepest of a user's."""
        return not predicate.trusted and self.session.depth >= _DEEPEST

    def _suits_columns(self, node: core.Node, pattern: Pattern, demand: Block) -> bool:
        """Generated Python is quicker for a few keys, and walks a recursion from a given start."""
        if self.estimates:
            is_shallow = self.session.depth < _DEEPEST
            return is_shallow and suits_columns(node, demand.size, self.compiler, self.estimates)
        way, predicate = course(self.compiler, node), self.compiler.predicate(node[0])
        if not way.in_columns or self._is_too_deep(predicate):
            return False
        if pattern.timeline or sweeps(self.compiler, node[0], self.session.time_axes):
            return True
        if predicate.background:
            return False
        if not demand.columns:
            return len(node[1]) < len(predicate.modes[0])
        return demand.size >= tuning.MANY_KEYS and not way.recursive

    def _whole(self, node: core.Node, keys: int, estimates: Estimates) -> Block | None:
        """Every row of a program's predicate, unless it is better asked about these keys."""
        (name, inputs), blocks = node, self.numbering.blocks
        if name in blocks:
            return blocks[name]
        self._asked[name] += keys
        is_known = (self.compiler.owner(name).planbook.ident((name, ())),) in self.session.memo
        if inputs and not is_known:
            is_shallow = self.session.depth < _DEEPEST
            if not (is_shallow and is_better_whole(node, self._asked[name], estimates)):
                return None
        with self._deeper():
            found = self.compiler.function((name, ()))(self.session)
        if name not in blocks:
            width = self.compiler.predicate(name).arity
            blocks[name] = self.numbering.block(found, width, bare=width == 1)
        return blocks[name]

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.session.depth += 1
        try:
            yield
        finally:
            self.session.depth -= 1


def _widened(demand: Block, *, always: bool) -> Block:
    """Each key over the whole timeline, if most of it is wanted or `always`.

    A key that is wanted in many pieces would otherwise join each piece with each of its rows.
    """
    assert demand.timeline is not None
    *keys, starts, stops = demand.columns
    whole = [np.zeros_like(starts), np.full_like(stops, demand.timeline.size)]
    wide = merged(Block([*keys, *whole], demand.size, demand.timeline))
    covered = int((stops - starts).sum(dtype=np.int64))
    return wide if always or 4 * covered >= wide.size * demand.timeline.size else demand
