"""Runs a planned body over columns of bindings, a chunk at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as Names
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from .. import core
from ..profiler.meter import METER
from . import tuning
from .bindings import TIME, Bindings, Body, Sweep
from .blocks import Block, Index, Shape, pairs
from .calls import Calls
from .chunks import gathered, layout, scanned, thinned
from .computing import Computing
from .hubs import through_later_goal
from .keys import Array
from .nested import absent, aggregated, unfolded
from .numbering import NUMBER, Numbering
from .ranges import narrowed
from .reducing import reduced
from .scales import MIRRORED, Scale, Timelines
from .spans import SpanIndex, over
from .survey import times_in

if TYPE_CHECKING:
    from ..compiler import Compiler
    from .choice import BulkSession


class Joins:
    """One evaluation in columns."""

    def __init__(self, compiler: Compiler, session: BulkSession, numbering: Numbering) -> None:
        self.compiler = compiler
        self.session = session
        self.numbering = numbering
        self.timelines = Timelines(numbering)
        self.computing = Computing(session, numbering)
        self.calls = Calls(self)
        self.meter = METER.get()
        self.operations = 0
        self.rows = 0

    def solve(self, body: Body, given: Bindings) -> Iterator[Bindings]:
        """Depth first, so that each goal holds one chunk however many solutions there are."""
        stack: list[Iterator[Bindings]] = [iter([given])]
        while stack:
            bindings, position = next(stack[-1], None), len(stack) - 1
            self.operations += 1
            if bindings is None:
                stack.pop()
                continue
            self.session.check()
            if bindings.size:
                self.rows += bindings.size
                if position == len(body.goals):
                    yield bindings
                elif self.meter:
                    solve = partial(self._goal, body, position, bindings)
                    stack.append(self.meter.chunks(body.goals[position], bindings.size, solve))
                else:
                    stack.append(iter(self._goal(body, position, bindings)))

    def answers(self, body: Body, given: Bindings, head: Sequence[core.Arg]) -> Iterator[Block]:
        """The solutions as rows, with spans if the given time is swept."""
        for found in self.solve(body, given):
            yield from self.as_rows(found, head, given)

    def as_rows(
        self, found: Bindings, head: Sequence[core.Arg], given: Bindings
    ) -> Iterator[Block]:
        timeline = given.sweep.timeline if given.sweep else None
        for part in found.spelling_out(head) if found.sweep else [found]:
            columns = self.columns(head, part)
            if timeline and part.sweep and TIME in part.swept:
                columns += [part.sweep.starts, part.sweep.stops]
            elif timeline:
                places = timeline.places(part.columns[TIME])
                columns += [places, places + 1]
            yield Block(columns, part.size, timeline)

    def columns(self, args: Sequence[core.Arg], bindings: Bindings) -> list[Array]:
        return [
            bindings.columns[arg]
            if isinstance(arg, str)
            else np.full(bindings.size, self.numbering.numbers[arg.value], np.int32)
            for arg in bindings.resolved(args)
        ]

    def _operands(self, args: Sequence[core.Arg], bindings: Bindings) -> list[Array]:
        """As `columns`, but a constant beside a variable is given only once."""
        args, numbers = bindings.resolved(args), self.numbering.numbers
        if not any(isinstance(arg, str) for arg in args):
            return self.columns(args, bindings)
        return [
            bindings.columns[arg] if isinstance(arg, str) else np.array([numbers[arg.value]])
            for arg in args
        ]

    def bind(
        self, arg: core.Arg, column: Array, bindings: Bindings, needed: Names[str]
    ) -> Bindings:
        """Give a new variable these values, or keep the solutions in which it has them."""
        if isinstance(arg, str) and not bindings.knows(arg):
            return bindings.adding(arg, column).keeping(needed)
        if bindings.sweep and arg in bindings.swept:
            return bindings.within(*bindings.sweep.timeline.where("=", column), needed)
        return bindings.where(self.columns([arg], bindings)[0] == column, needed)

    def _goal(self, body: Body, position: int, bindings: Bindings) -> Iterable[Bindings]:
        goal, needed = body.goals[position], body.needs[position]
        if isinstance(goal, core.Test):
            left, right = bindings.resolved(goal.args)
            return self._test(goal.op, left, right, bindings, needed)
        if isinstance(goal, core.Absent):
            return [absent(self, goal, body, bindings, needed)]
        if isinstance(goal, core.Aggregate):
            return aggregated(self, goal, body, bindings, needed)
        if isinstance(goal, core.Apply):
            return self._apply(goal, body, bindings, needed)
        if (held := self.held(body, position, bindings)) is not None:
            return self._match(bindings.resolved(goal.args), held, body, position, bindings)
        return self._lookup(goal, body, position, bindings)

    def _test(
        self, op: str, left: core.Arg, right: core.Arg, bindings: Bindings, needed: Names[str]
    ) -> Iterable[Bindings]:
        if not bindings.knows(right) or (bindings.knows(left) and right in bindings.swept):
            left, right, op = right, left, MIRRORED[op]
        sweep = bindings.sweep
        if isinstance(left, str) and not bindings.knows(left):
            if not isinstance(right, str):
                return [bindings.fixing({left: right})]
            if sweep and right in sweep.names:
                return [bindings._replace(sweep=sweep.naming(left))]
            return [bindings.adding(left, bindings.columns[right])]
        if sweep and left in sweep.names:
            if right in sweep.names:
                return [bindings.keeping(needed)] if op in ("=", "<=", ">=") else []
            (column,) = self.columns([right], bindings)
            starts, stops = sweep.timeline.where("=" if op == "!=" else op, column)
            if op == "!=":
                before = bindings.within(sweep.starts, starts, needed)
                return [before, bindings.within(stops, sweep.stops, needed)]
            return [bindings.within(starts, stops, needed)]
        one, other = self._operands([left, right], bindings)
        if op in core.ORDERS:
            return [bindings.where(self.numbering.compare(core.ORDERS[op], one, other), needed)]
        return [bindings.where(one == other if op == "=" else one != other, needed)]

    def _apply(
        self, goal: core.Apply, body: Body, bindings: Bindings, needed: Names[str]
    ) -> Iterator[Bindings]:
        function, args = body.functions[goal.name], bindings.resolved(goal.args)
        constants = [arg.value for arg in args if not isinstance(arg, str)]
        if len(constants) == len(args) and not function.many:
            value = self.computing.result(function, constants)
            if value is not None:
                (result,) = bindings.resolved([goal.result])
                yield from self._test("=", result, core.Constant(value), bindings, needed)
            return
        kept = needed | core.names([goal.result])
        for part in bindings.spelling_out(args):
            columns = self._operands(args, part)
            for rows, results in self.computing.results(goal.name, function, columns, part.size):
                found = part if rows is None else part.at(rows, kept)
                yield self.bind(goal.result, results, found, needed)

    def _lookup(
        self, goal: core.Lookup, body: Body, position: int, bindings: Bindings
    ) -> Iterator[Bindings]:
        needed = body.needs[position]
        if position in body.reads:
            blocks = [block for block in body.reads[position]() if block.size]
            for part in _resumed(bindings, blocks[0].timeline) if blocks else ():
                yield from self._match(part.resolved(goal.args), blocks, body, position, part)
            return
        for part in self.calls.prepared(goal, bindings):
            if self.compiler.predicate(goal.name).unfolded:
                yield from unfolded(self, goal, part, needed)
                continue
            if (found := self.calls.directly(goal, part, needed)) is not None:
                yield found
                continue
            args, blocks = reduced(self, goal, part, body, position) or self.calls.rows(goal, part)
            blocks = [block for block in blocks if block.size]
            if (only := self._only_row(args, blocks, part)) is not None:
                yield only.keeping(needed)
            elif blocks and not blocks[0].timeline and _is_limit(part, args, body, position):
                for moments in part.moments():
                    yield from self._match(args, blocks, body, position, moments)
            elif blocks:
                swept = self._sweeping(args, blocks, body, position, part)
                yield from self._match(args, blocks, body, position, swept)

    def held(self, body: Body, position: int, bindings: Bindings) -> list[Block] | None:
        """All the rows of a goal, if they are in columns already and no time is swept."""
        goal = body.goals[position]
        if bindings.sweep or not isinstance(goal, core.Lookup):
            return None
        if position in body.reads:
            blocks = [block for block in body.reads[position]() if block.size]
            return None if blocks and blocks[0].timeline else blocks
        block = None if self.session.time_axes else self.numbering.blocks.get(goal.name)
        return [block] if block and block.size > 1 else None

    def indexed(
        self, args: Sequence[core.Arg], shape: Shape, block: Block, bindings: Bindings
    ) -> tuple[Index, Array]:
        """An index of a goal's rows, and each solution's group in it."""
        index, given = block.index(shape, self.numbering.bits), bindings.columns
        keys = [
            given[arg] if isinstance(arg := args[i], str) else self.columns([arg], bindings)[0]
            for i in shape.known
        ]
        return index, index.groups(keys, bindings.size)

    def _only_row(
        self, args: Sequence[core.Arg], blocks: list[Block], bindings: Bindings
    ) -> Bindings | None:
        """A goal with a single row fixes its variables, which then need no columns."""
        names = [arg for arg in args if isinstance(arg, str) and not bindings.knows(arg)]
        if len(blocks) != 1 or blocks[0].size != 1 or blocks[0].timeline:
            return None
        if len(set(names)) != len(args):
            return None
        values = (core.Constant(self.numbering.values(column)[0]) for column in blocks[0].columns)
        return bindings.fixing(dict(zip(names, values, strict=True)))

    def _sweeping(
        self,
        args: Sequence[core.Arg],
        blocks: list[Block],
        body: Body,
        position: int,
        bindings: Bindings,
    ) -> Bindings:
        """If the goal binds a time that later goals are read at, sweep it rather than list it."""
        if bindings.sweep or not self.session.time_axes:
            return bindings
        times = times_in(body.goals[position + 1 :], self.compiler, self.session.time_axes)
        for place, arg in enumerate(args):
            if isinstance(arg, str) and arg in times and not bindings.knows(arg):
                column = np.concatenate([block.columns[place] for block in blocks])
                if (self.numbering.kinds(column) == NUMBER).all():
                    timeline = self.timelines.of(column)
                    swept = bindings._replace(sweep=Sweep.whole({arg}, timeline, bindings.size))
                    return self._bounded(swept, body.goals[position + 1 :])
        return bindings

    def _bounded(self, bindings: Bindings, goals: Sequence[core.Goal]) -> Bindings:
        """A new sweep, within the limits that the next comparisons will put on it."""
        needed = {*bindings.columns, *bindings.swept}
        for goal in goals:
            if not isinstance(goal, core.Test) or not bindings.size:
                break
            left, right = bindings.resolved(goal.args)
            one_is_swept = (left in bindings.swept) != (right in bindings.swept)
            is_limit = goal.op in core.ORDERS and one_is_swept
            if is_limit and bindings.knows(left) and bindings.knows(right):
                (bindings,) = self._test(goal.op, left, right, bindings, needed)
        return bindings

    def _match(
        self,
        args: Sequence[core.Arg],
        blocks: list[Block],
        body: Body,
        position: int,
        bindings: Bindings,
    ) -> Iterable[Bindings]:
        needed = body.needs[position]
        # Dropping a variable can leave equal rows, which the next join would multiply.
        drops_time = bindings.sweep and not bindings.swept & needed
        repeats = position < body.last_join and (drops_time or bindings.columns.keys() - needed)
        place = body, position, len(blocks) == 1
        joined = [self.join(args, block, bindings, needed, place) for block in blocks]
        parts: Iterable[Bindings] = chain.from_iterable(joined if bindings.size else ())
        if len(blocks) > 1 and not bindings.sweep:
            parts = gathered(parts)
        return (thinned(found, body, position) for found in parts) if repeats else parts

    def join(
        self,
        args: Sequence[core.Arg],
        block: Block,
        bindings: Bindings,
        needed: Names[str],
        place: tuple[Body, int, bool] | None = None,
    ) -> Iterator[Bindings]:
        """`place` is the body and position of the goal, and whether these are all its rows."""
        sweep = bindings.sweep
        if sweep and (swept := [at for at, arg in enumerate(args) if arg in sweep.names]):
            yield from self._join_on_time(args, swept[0], block, bindings, needed)
            return
        shape, wanted = layout(args, bindings, needed)
        if block.timeline and sweep:
            keys = self.columns([args[position] for position in shape.known], bindings)
            spans = SpanIndex.of(block, shape, self.numbering.bits)
            for asking, matching, starts, stops in spans.find(keys, sweep.starts, sweep.stops):
                found = bindings.at(asking, needed, (starts, stops))
                yield found.taking(wanted, spans.wanted, matching)
            return
        opens = bindings.size == 1 and not (shape.known or bindings.columns or sweep)
        if opens and wanted and (not place or place[0].use.kind == "all"):
            yield from scanned(block, shape, wanted, bindings, self.numbering.bits)
            return
        index, groups = self.indexed(args, shape, block, bindings)
        if not wanted:
            yield bindings.where(groups != 0, needed)
            return
        if index.most <= 1:
            found = bindings.where(matched := groups != 0, needed)
            groups = groups if found.size == bindings.size else groups.compress(matched)
            yield found.taking(wanted, index.wanted, groups - 1)
            return
        starts, counts = index.spans(groups)
        if place and index.most > 4 * tuning.PAIRS_PER_ROW:
            if (fewer := narrowed(self, args, block, bindings, counts, *place)) is not None:
                yield from fewer
                return
            if hubs := through_later_goal(self, args, block, bindings, counts, *place[:2]):
                counts, others = hubs
                yield from others
        for asking, matching in pairs(starts, counts):
            yield bindings.at(asking, needed).taking(wanted, index.wanted, matching)

    def _join_on_time(
        self,
        args: Sequence[core.Arg],
        position: int,
        block: Block,
        bindings: Bindings,
        needed: Names[str],
    ) -> Iterator[Bindings]:
        """A join in which one of the block's columns is to equal the swept time."""
        assert bindings.sweep is not None
        before, after = args[:position], args[position + 1 :]
        if block.timeline is None:
            spanned = over(bindings.sweep.timeline, block, position)
            yield from self.join([*before, *after], spanned, bindings, needed)
            return
        name = f"#{position}"
        kept = needed | bindings.swept | {name}
        for found in self.join([*before, name, *after], block, bindings, kept):
            yield self.bind(args[position], found.columns[name], found, needed)


def _is_limit(bindings: Bindings, args: Sequence[core.Arg], body: Body, position: int) -> bool:
    """Whether a goal's rows are next compared with a time whose spans are too short to help."""
    sweep, tests = bindings.sweep, body.goals[position + 1 : position + 2]
    if not (sweep and tests and isinstance(tests[0], core.Test)):
        return False
    compared = set(tests[0].args)
    if sweep.names.isdisjoint(compared) or compared.isdisjoint(args) or sweep.names & set(args):
        return False
    return int((sweep.stops - sweep.starts).sum()) <= 2 * bindings.size


def _resumed(bindings: Bindings, timeline: Scale | None) -> Iterator[Bindings]:
    """With the given time swept again, if a goal has had to spell it out."""
    if timeline is None or TIME in bindings.swept:
        yield bindings
        return
    for part in bindings.moments() if bindings.sweep else [bindings]:
        yield part.sweeping(TIME, timeline)
