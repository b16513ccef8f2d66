"""A matrix of token counts, which is nearly all zeros."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

_MOST_CELLS = 4_000_000  # held at once while multiplying


@dataclass
class SparseRows:
    """Row `n` has the `weights` from `starts[n]` to `starts[n + 1]`, in those `columns`.

    No row is empty.
    """

    weights: Any
    columns: Any
    starts: Any
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    def __getitem__(self, rows: Any) -> SparseRows:
        firsts, sizes = self.starts[:-1][rows], np.diff(self.starts)[rows]
        starts = np.append(0, sizes.cumsum())
        cells = np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(sizes)
        return SparseRows(self.weights[cells], self.columns[cells], starts, self.width)

    def total(self) -> Any:
        return np.bincount(self.columns, self.weights, self.width)

    def times(self, others: Any) -> Any:
        """Each row's dot product with each row of another matrix, sparse or dense."""
        product = np.zeros((self.shape[0], others.shape[0]))
        if not product.size:
            return product
        used, places = np.unique(self.columns, return_inverse=True)
        step = max(1, _MOST_CELLS // len(self.columns))
        for first in range(0, others.shape[0], step):
            some = others[first : first + step]
            dense = some.within(used) if isinstance(some, SparseRows) else some[:, used]
            terms = dense[:, places] * self.weights
            product[:, first : first + step] = np.add.reduceat(terms, self.starts[:-1], axis=1).T
        return product

    def within(self, columns: Any) -> Any:
        """As a dense matrix of just these ascending columns."""
        places = columns.searchsorted(self.columns).clip(max=len(columns) - 1)
        rows = np.arange(self.shape[0]).repeat(np.diff(self.starts))
        kept = columns[places] == self.columns
        dense = np.zeros((self.shape[0], len(columns)))
        dense[rows[kept], places[kept]] = self.weights[kept]
        return dense
