"""Functions over columns: small integers at once, and anything else once for each distinct call."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, starmap
from typing import Any

import numpy as np

from ...common.values import Value
from ..functions import BUILT_IN, Function
from ..session import Session, rows_in
from ..table import Row
from . import tuning
from .blocks import pairs
from .keys import Array, combined, grouped
from .numbering import Numbering
from .survey import Unsuited

_SMALL = 2**31  # a product of two such integers cannot overflow
_ON_INTEGERS: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 2): np.add,
    ("$plus", 2): np.add,
    ("-", 2): np.subtract,
    ("-", 1): np.negative,
    ("*", 2): np.multiply,
    ("$times", 2): np.multiply,
    ("//", 2): np.floor_divide,
    ("%", 2): np.mod,
    ("abs", 1): np.abs,
}


class Computing:
    def __init__(self, session: Session, numbering: Numbering) -> None:
        self.session = session
        self.numbering = numbering
        self._computed = 0

    def result(self, function: Function, args: Sequence[Value]) -> Value:
        return self._charged(function.call(*args))

    def results(
        self, name: str, function: Function, args: Sequence[Array], size: int
    ) -> Iterator[tuple[Array | None, Array]]:
        """Which rows have a result, or None if each has one, and those results.

        An argument that is the same in every row may be given once.
        """
        before = len(self.numbering.numbers)
        if (column := self._on_integers(name, function, args)) is not None:
            self._count_values(before)
            yield None, column
            return
        args = [np.broadcast_to(arg, size) for arg in args]
        places, rows = grouped(combined(args, size))
        called = starmap(function.call, self._each([arg.take(rows) for arg in args], len(rows)))
        found = map(self._charged, called) if function.grows else called
        lists = self._listed(found) if function.many else [() if r is None else (r,) for r in found]
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        column = self.numbering.column(chain.from_iterable(lists), int(counts.sum()))
        self._count_values(before)
        if (counts == 1).all():
            yield None, column.take(places)
            return
        for asking, matching in pairs((counts.cumsum() - counts).take(places), counts.take(places)):
            yield asking, column.take(matching)

    def _listed(self, found: Iterable[Collection[Value]]) -> list[Collection[Value]]:
        """Ranges cost nothing until they are listed, so they are measured first."""
        lists = list(found)
        self.session.check(sum(map(len, lists)))
        return lists

    def _each(self, columns: Sequence[Array], size: int) -> Iterator[Row]:
        values = [self.numbering.values(column) for column in columns]
        rows = zip(*values, strict=True) if values else iter([()] * size)
        return self.session.watching(rows, size)

    def _on_integers(self, name: str, function: Function, args: Sequence[Array]) -> Array | None:
        operation = _ON_INTEGERS.get((name, len(args)))
        if operation is None or function is not BUILT_IN[name]:
            return None
        operands = [self.numbering.integers(arg, _SMALL) for arg in args]
        if any(operand is None for operand in operands):
            return None
        if name in ("//", "%") and not np.all(operands[1]):
            return None
        return self.numbering.of_integers(operation(*operands))

    def _count_values(self, before: int) -> None:
        self._computed += len(self.numbering.numbers) - before
        if self._computed > tuning.MOST_COMPUTED_VALUES and self.session.source is None:
            raise Unsuited

    def _charged(self, result: Value) -> Value:
        self.session.charge(0, rows_in(result))
        return result
