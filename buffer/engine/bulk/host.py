"""What columns get from Python: a host's fields and look-ups, and predicates asked key by key."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from collections.abc import Set as Names
from functools import partial
from itertools import chain, repeat, starmap
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import core
from .bindings import Bindings
from .blocks import Block
from .keys import Array, distinct, grouped

if TYPE_CHECKING:
    from .fixpoint import Pattern
    from .joins import Joins


class Host:
    def __init__(self, joins: Joins) -> None:
        self.joins = joins
        self.session, self.numbering = joins.session, joins.numbering
        self._fields: dict[int, Array] = {}
        self._passed_on: dict[str, set[Any]] = {}

    def prepared(
        self, goal: core.Lookup, predicate: core.Predicate, bindings: Bindings
    ) -> Iterator[Bindings]:
        """With the times spelt out that the host must be given."""
        external = predicate.external
        if isinstance(external, core.Field):
            return bindings.spelling_out(goal.args[:1])
        if not isinstance(external, core.Provided) or self._passes_on(goal, external, bindings):
            return iter([bindings])
        given = goal.inputs[:-1] if external.throughout else goal.inputs
        return bindings.spelling_out([goal.args[i] for i in given] if given else goal.args)

    def directly(
        self, goal: core.Lookup, predicate: core.Predicate, bindings: Bindings, needed: Names[str]
    ) -> Bindings | None:
        joins, external = self.joins, predicate.external
        if isinstance(external, core.Field):
            column = self._field(external.position, *joins.columns(goal.args[:1], bindings))
            return joins.bind(goal.args[1], column, bindings, needed)
        if not isinstance(external, core.Provided):
            return None
        if bindings.sweep and self._passes_on(goal, external, bindings):
            return bindings._replace(sweep=bindings.sweep.naming(str(goal.args[1])))
        if not goal.inputs and len(goal.args) == 1 and bindings.knows(goal.args[0]):
            members = getattr(self.session.source, external.methods[()])()  # may only be tested
            (column,) = joins.columns(goal.args, bindings)
            places, rows = grouped(column)
            found = map(members.__contains__, self.numbering.values(column.take(rows)))
            return bindings.where(np.fromiter(found, bool, len(rows)).take(places), needed)
        return None

    def _passes_on(self, goal: core.Lookup, external: core.Provided, bindings: Bindings) -> bool:
        """Whether a look-up just hands every swept time on to a new variable."""
        sweep = bindings.sweep
        if not (sweep and goal.implicit and goal.inputs == (0,) and len(goal.args) == 2):
            return False
        if goal.args[0] not in sweep.names or bindings.knows(goal.args[1]):
            return False
        # A time that no solution has may be one that the reader is not allowed to ask about.
        times = sweep.timeline.values[sweep.starts.min() : sweep.stops.max()]
        method = getattr(self.session.source, external.methods[goal.inputs])
        passed = self._passed_on.setdefault(goal.name, set())
        passed.update([time for time in set(times) - passed if tuple(method(time)) == (time,)])
        return passed.issuperset(times)

    def _field(self, position: int, rows: Array) -> Array:
        known = self._fields.get(position, np.zeros(0, np.int32))
        if len(known) <= rows.max():
            unknown = np.full(len(self.numbering.numbers), -1, np.int32)
            known = self._fields[position] = np.concatenate([known, unknown])
        found = known.take(rows)
        if found.min() >= 0:
            return found
        new = distinct(rows[found < 0])
        records = map(self.session.source.records.__getitem__, self.numbering.values(new))
        known[new] = self.numbering.column(map(itemgetter(position), records), len(new))
        return known.take(rows)

    def key_by_key(
        self, node: core.Node, predicate: core.Predicate, pattern: Pattern, demand: Block
    ) -> Block:
        """The rows for each key of the demand, in the columns that the pattern shows."""
        keys, outputs = pattern.keys(node), core.outputs(len(predicate.modes[0]), node[1])
        given = dict(zip(keys, map(self.numbering.values, demand.columns), strict=True))
        given |= {i: repeat(constant.value, demand.size) for i, constant in pattern.constants}  # type: ignore[misc]
        calls = zip(*(given[i] for i in sorted(given)), strict=True) if given else [()]
        answer = self._function(node, predicate, throughout=bool(pattern.swept))
        found = list(starmap(answer, self.session.watching(iter(calls), demand.size)))
        counts = np.fromiter(map(len if outputs else bool, found), np.int64, demand.size)
        columns = {i: key.repeat(counts) for i, key in zip(keys, demand.columns, strict=True)}
        if outputs:
            rows, width = list(chain.from_iterable(found)), len(outputs)
            block = self.numbering.block(rows, width, bare=width == 1)
            columns |= zip(outputs, block.columns, strict=True)
        return Block([columns[i] for i in sorted(columns)], int(counts.sum()))

    def _function(
        self, node: core.Node, predicate: core.Predicate, *, throughout: bool
    ) -> Callable[..., Any]:
        external = predicate.external
        if not isinstance(external, core.Provided):
            return partial(self.joins.compiler.function(node), self.session)
        name = external.throughout if throughout else external.methods[node[1]]
        method: Callable[..., Any] = getattr(self.session.source, name)
        return method
