"""Texts as vectors of length 1: token counts in a sparse matrix, or the user's embeddings."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ...search.vectors import embedded
from ...search.words import terms
from .sparse import SparseRows
from .wording import listed

Matrix = Any  # a NumPy array or SparseRows, with a row for each text
Embed = Callable[[str], Any]
DIGITS = 12  # rounding to these makes equal texts score exactly 1, on any machine
_SHUFFLE_SEED = 0


class Space:
    """The vectors of some facts and of other texts. Each text is embedded once.

    A text whose vector is malformed has no row, and `faults` says why.
    """

    def __init__(self, facts: Iterable[str], others: Iterable[str], embed: Embed | None) -> None:
        self.kind = "tokens" if embed is None else "embedding"
        self.faults: dict[str, str] = {}
        voters = dict.fromkeys(facts)
        texts = list(voters | dict.fromkeys(others))
        self.matrix = (
            self._counted(texts) if embed is None else self._embedded(texts, voters, embed)
        )
        sound = (text for text in texts if text not in self.faults)
        self._rows = {text: row for row, text in enumerate(sound)}

    def __contains__(self, text: str) -> bool:
        return text in self._rows

    def of(self, texts: Iterable[str]) -> Matrix:
        return self.matrix[np.array([self._rows[text] for text in texts], dtype=int)]

    def skipped(self, labelled: Iterable[tuple[str, str]]) -> list[str]:
        """A warning for each kind of fault among these texts, naming them by their labels."""
        labels = defaultdict(list)
        for label, text in labelled:
            if text in self.faults:
                labels[self.faults[text]].append(label)
        return [f"Skipped {listed(names)}: {fault}." for fault, names in labels.items()]

    def _counted(self, texts: Sequence[str]) -> Matrix:
        vocabulary: dict[str, int] = {}
        weights, columns, starts = [], [], [0]
        for text in texts:
            if counts := Counter(terms(text)):
                length = math.hypot(*counts.values())
                weights += [count / length for count in counts.values()]
                columns += [vocabulary.setdefault(term, len(vocabulary)) for term in counts]
                starts.append(len(columns))
            else:
                self.faults[text] = "there is no word to compare"
        return SparseRows(
            np.array(weights), np.array(columns, int), np.array(starts), len(vocabulary)
        )

    def _embedded(self, texts: Sequence[str], voters: Iterable[str], embed: Embed) -> Matrix:
        vectors, self.faults = embedded(embed, texts, voters)
        return np.array(list(vectors.values()), float) if vectors else np.zeros((0, 1))


def cosines(rows: Matrix, others: Matrix) -> Any:
    """A dense array with a row for each of `rows`, and a column for each of `others`."""
    product = rows.times(others) if isinstance(rows, SparseRows) else rows @ others.T
    return np.round(product, DIGITS) + 0.0  # adding 0 turns -0 into 0


def centre(rows: Matrix) -> Matrix | None:
    """The direction of the rows' mean, as a matrix of one row; None if they cancel out."""
    total = (rows.total() if isinstance(rows, SparseRows) else rows.sum(axis=0)).reshape(1, -1)
    length = np.linalg.norm(total)
    return total / length if length > 1e-9 else None


def shuffled(rows: Matrix) -> Matrix:
    """Each row with its own components in a random order, so that rows agree only by chance.

    For token vectors, that deals each fact's weights to random words of the facts' vocabulary.
    """
    random = np.random.default_rng(_SHUFFLE_SEED)
    if not isinstance(rows, SparseRows):
        return random.permuted(rows, axis=1)
    words = len(np.unique(rows.columns))
    dealt = [random.choice(words, size, replace=False) for size in np.diff(rows.starts)]
    return SparseRows(rows.weights, np.concatenate(dealt), rows.starts, words)
