"""Fetches what a group of rules reads from outside itself: tables, lower strata and functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice, starmap
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from ...errors import BudgetExceeded
from ...values import Value
from .. import core
from ..session import CHARACTERS_PER_ROW, STEPS_BETWEEN_CHECKS
from ..table import Row
from . import tuning
from .blocks import Block
from .keys import Array, distinct, pack, unpack
from .numbering import Numbering
from .survey import Unsuited, calls_users_code, table_of

if TYPE_CHECKING:
    from ..compiler import Compiler
    from .choice import BulkSession

# How long a predicate may take to derive whole, in place of being asked about some keys.
_SECONDS_AT_LEAST = 0.02
_SECONDS_PER_KEY = 20e-6


class Sources:
    def __init__(self, compiler: Compiler, session: BulkSession) -> None:
        if session.numbering is None:
            session.numbering = Numbering()
        self.compiler = compiler
        self.session = session
        self.numbering: Numbering = session.numbering
        self._asked: Counter[str] = Counter()
        self._asked_when_tried: Counter[str] = Counter()
        self._computed = 0

    def rows(self, call: core.Lookup, inputs: Sequence[Array], size: int) -> Block:
        """At least those rows of a predicate that have these inputs."""
        name, blocks = call.name, self.numbering.blocks
        if name in blocks:
            return blocks[name]
        predicate = self.compiler.predicates[name]
        if (table := table_of(predicate, self.session)) is not None:
            blocks[name] = self.numbering.block(table.listed, predicate.arity)
            return blocks[name]
        if inputs:
            keys = self._distinct(inputs, size)
            if not self._derived_whole(predicate, keys.size):
                return self._on_demand(call, keys)
        found = self.compiler.function((name, ()))(self.session)
        if name not in blocks:
            blocks[name] = self.numbering.block(found, predicate.arity, bare=predicate.arity == 1)
        return blocks[name]

    def _derived_whole(self, predicate: core.Predicate, keys: int) -> bool:
        """The whole may be huge or endless, so it is tried for about as long as the keys need."""
        name, session = predicate.name, self.session
        if (self.compiler.owner(name).planbook.ident((name, ())),) in session.memo:
            return True
        self._asked[name] += keys
        asked = self._asked[name]
        if asked < max(tuning.MANY_KEYS, 4 * self._asked_when_tried[name]):
            return False
        self._asked_when_tried[name] = asked
        listable = any("+" not in mode for mode in predicate.modes)
        if not listable or calls_users_code(predicate.clauses, self.compiler):
            return False
        deadline, rows = session.deadline, session.rows
        seconds = min(_SECONDS_AT_LEAST + asked * _SECONDS_PER_KEY, (deadline - monotonic()) / 4)
        try:
            session.deadline = monotonic() + seconds
            self.compiler.function((name, ()))(session)
        except (BudgetExceeded, RecursionError):
            return False
        finally:
            session.deadline, session.rows = deadline, rows
        return True

    def _on_demand(self, call: core.Lookup, keys: Block) -> Block:
        function = self.compiler.function((call.name, call.inputs))
        outputs = core.outputs(len(call.args), call.inputs)
        rows: list[Row] = []
        for key in self._each(keys):
            found = function(self.session, *key)
            rows += [key + rest for rest in (zip(found) if len(outputs) == 1 else found)]
        order, columns = call.inputs + outputs, self.numbering.block(rows, len(call.args)).columns
        return Block([columns[order.index(i)] for i in range(len(order))], len(rows))

    def results(self, name: str, args: Sequence[Array], size: int) -> Block:
        """A function's distinct arguments, each with its result if it has one."""
        function, keys = self.compiler.functions[name], self._distinct(args, size)
        found = starmap(function.call, self._each(keys))
        results = list(map(self._charged, found) if function.grows else found)
        matched = np.array([result is not None for result in results])
        count, before = int(matched.sum()), len(self.numbering.numbers)
        column = self.numbering.column(compress(results, matched.tolist()), count)
        self._computed += len(self.numbering.numbers) - before
        if self._computed > tuning.MOST_COMPUTED_VALUES:
            raise Unsuited
        return Block([*(known[matched] for known in keys.columns), column], count)

    def _charged(self, result: Value) -> Value:
        if type(result) is str:
            self.session.charge(0, len(result) // CHARACTERS_PER_ROW)
        return result

    def _distinct(self, columns: Sequence[Array], size: int) -> Block:
        bits = self.numbering.bits
        keys = distinct(pack(columns, size, bits))
        return Block(unpack(keys, len(columns), bits), len(keys))

    def _each(self, keys: Block) -> Iterator[Row]:
        columns = [self.numbering.values(column) for column in keys.columns]
        rows = zip(*columns, strict=True) if columns else iter([()])

        def stretch(_: int) -> Iterator[Row]:
            self.session.check()
            return islice(rows, STEPS_BETWEEN_CHECKS)

        return chain.from_iterable(map(stretch, range(0, keys.size, STEPS_BETWEEN_CHECKS)))
