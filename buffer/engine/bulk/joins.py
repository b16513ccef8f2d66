"""Runs a planned body over columns of bindings, a chunk at a time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .. import core
from . import tuning
from .blocks import Block, Shape, pairs
from .keys import Array, distinct, pack, unpack
from .sources import Sources
from .survey import Unsuited

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

# Python leaves a negation at its first solution, and so wins if there are many more than this.
_SOLUTIONS_PER_ROW = 64

# For the recursive goals of a body, by position: the rows that each is to read.
Reads = Mapping[int, Callable[[], Sequence[Block]]]


class Bindings(NamedTuple):
    columns: dict[str, Array]
    size: int

    def where(self, holds: Array, needed: set[str]) -> Bindings:
        return self.at(np.flatnonzero(holds), needed)

    def at(self, rows: Array, needed: set[str]) -> Bindings:
        kept = {name: column.take(rows) for name, column in self.columns.items() if name in needed}
        return Bindings(kept, len(rows))

    def distinct(self) -> Bindings:
        columns = list(self.columns.values())
        bits = max((int(column.max()) for column in columns), default=0).bit_length()
        keys = distinct(pack(columns, self.size, bits))
        columns = unpack(keys, len(columns), bits)
        return Bindings(dict(zip(self.columns, columns, strict=True)), len(keys))


class Body:
    """Goals in running order, with the variables that are still needed after each."""

    def __init__(self, goals: Sequence[core.Goal], wanted: set[str], reads: Reads) -> None:
        self.goals = goals
        self.reads = reads
        self.needs = [wanted]
        for goal in reversed(goals[1:]):
            self.needs.insert(0, self.needs[0] | core.variables([goal]))
        self.last_join = max(
            (i for i, goal in enumerate(goals) if isinstance(goal, core.Lookup)), default=0
        )


class Joins:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.numbering = sources.numbering
        self.operations = 0
        self.rows = 0

    def solve(self, body: Body, given: Bindings) -> Iterator[Bindings]:
        """Depth first, so that each goal holds one chunk however many solutions there are."""
        stack: list[Iterator[Bindings]] = [iter([given])]
        while stack:
            self.sources.session.check()
            bindings, position = next(stack[-1], None), len(stack) - 1
            self.operations += 1
            if bindings is None:
                stack.pop()
            elif bindings.size:
                self.rows += bindings.size
                if position == len(body.goals):
                    yield bindings
                else:
                    stack.append(self._goal(body, position, bindings))

    def columns(self, args: Iterable[core.Arg], bindings: Bindings) -> list[Array]:
        return [
            bindings.columns[arg]
            if isinstance(arg, str)
            else np.full(bindings.size, self.numbering.numbers[arg.value], np.int32)
            for arg in args
        ]

    def _goal(self, body: Body, position: int, bindings: Bindings) -> Iterator[Bindings]:
        goal, needed = body.goals[position], body.needs[position]
        if isinstance(goal, core.Test):
            yield self._test(goal, bindings, needed)
        elif isinstance(goal, core.Absent):
            yield self._absent(goal, bindings, needed)
        elif isinstance(goal, core.Apply):
            args = self.columns(goal.args, bindings)
            results = self.sources.results(goal.name, args, bindings.size)
            yield from self._join((*goal.args, goal.result), results, bindings, needed)
        else:
            assert isinstance(goal, core.Lookup)
            if position in body.reads:
                blocks = body.reads[position]()
            else:
                inputs = self.columns((goal.args[i] for i in goal.inputs), bindings)
                blocks = [self.sources.rows(goal, inputs, bindings.size)]
            # Dropping a variable can leave equal rows, which the next join would multiply.
            repeats = position < body.last_join and not bindings.columns.keys() <= needed
            for block in blocks:
                for found in self._join(goal.args, block, bindings, needed):
                    yield found.distinct() if repeats and found.size else found

    def _join(
        self, args: Sequence[core.Arg], block: Block, bindings: Bindings, needed: set[str]
    ) -> Iterator[Bindings]:
        if not block.size:
            return
        known, equal = [], []
        new: dict[str, int] = {}
        for position, arg in enumerate(args):
            if not isinstance(arg, str) or arg in bindings.columns:
                known.append(position)
            elif new.setdefault(arg, position) != position:
                equal.append((new[arg], position))
        wanted = {name: position for name, position in new.items() if name in needed}
        keys = self.columns((args[position] for position in known), bindings)
        shape = Shape(tuple(known), tuple(wanted.values()), tuple(equal))
        index = block.index(shape, self.numbering.bits)
        starts, counts = index.find(keys, bindings.size)
        if not wanted:
            yield bindings.where(counts, needed)
            return
        for asking, matching in pairs(starts, counts):
            found = bindings.at(asking, needed)
            for name, column in zip(wanted, index.wanted, strict=True):
                found.columns[name] = column.take(matching)
            yield found

    def _test(self, goal: core.Test, bindings: Bindings, needed: set[str]) -> Bindings:
        for target, source in (goal.args, goal.args[::-1]):
            if isinstance(target, str) and target not in bindings.columns:
                (column,) = self.columns([source], bindings)
                return Bindings({**bindings.columns, target: column}, bindings.size)
        left, right = self.columns(goal.args, bindings)
        if goal.op in _ORDERS:
            return bindings.where(self.numbering.compare(_ORDERS[goal.op], left, right), needed)
        return bindings.where(left == right if goal.op == "=" else left != right, needed)

    def _absent(self, goal: core.Absent, bindings: Bindings, needed: set[str]) -> Bindings:
        row = "#row"  # no variable has this name
        numbered = {name: bindings.columns[name] for name in goal.outer}
        numbered[row] = np.arange(bindings.size, dtype=np.int32)
        holds = np.ones(bindings.size, bool)
        allowed = _SOLUTIONS_PER_ROW * bindings.size + tuning.CHUNK + tuning.LARGE
        for found in self.solve(Body(goal.body, {row}, {}), Bindings(numbered, bindings.size)):
            holds[found.columns[row]] = False
            if not holds.any():
                break
            allowed -= found.size
            if allowed < 0:
                raise Unsuited
        return bindings.where(holds, needed)
