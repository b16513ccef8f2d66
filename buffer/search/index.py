"""Scores some texts against a query: by words, by meaning, and by both.

Every statistic comes from the texts of the index, so a score tells nothing of any other text.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .vectors import Vectors
from .words import sought

Scores = Any  # a NumPy array, with a number for each text
_SATURATION, _LENGTH = 1.2, 0.5  # BM25's k1 and b
_UNRELATED = 0.15  # about the cosine of two sentences that have nothing in common
_WORDS_WEIGHT = 0.5
_MOST_TERMS = 200
_DIGITS = 5  # so that the last bits of a model's arithmetic break no ties


class Match(NamedTuple):
    """A text, by its position, and how well it matches: above 0, and at most 1."""

    at: int
    score: float


class Index:
    def __init__(
        self, texts: Sequence[str], counts: Sequence[Mapping[str, int]], vectors: Vectors | None
    ) -> None:
        self.texts = texts
        self._counts = counts
        self._vectors = vectors
        self._matrix: Any = None
        lengths = np.array([sum(each.values()) for each in counts], float)
        relative = lengths / lengths.mean() if lengths.any() else lengths
        self._damping = _SATURATION * (1 - _LENGTH + _LENGTH * relative)

    def by_words(self, query: str) -> Scores:
        """BM25+ as a share of the most that the query could score. It is 0 if no term is shared."""
        total, weights, wanted = np.zeros(len(self.texts)), [], sought(query)[:_MOST_TERMS]
        for term in wanted:
            times = np.array([each.get(term, 0) for each in self._counts], float)
            if holders := np.count_nonzero(times):
                weights.append(math.log(1 + (len(times) + 1) / (holders + 0.5)))
                gain = (_SATURATION + 1) * times / (times + self._damping) + (times > 0)
                total += weights[-1] * gain / (_SATURATION + 2)
        # A term that no text has counts as much as the others do on average.
        return total / (np.mean(weights) * len(wanted)) if weights else total

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, counts in enumerate(self._counts):
            for term in counts:
                found[term].append(at)
        return dict(found)

    def holding(self, terms: Iterable[str]) -> Scores:
        """Whether each text has any of some terms."""
        found = np.zeros(len(self.texts), bool)
        found[[at for term in terms for at in self._holders.get(term, ())]] = True
        return found

    def first_holder(self, term: str) -> int | None:
        return next(iter(self._holders.get(term, ())), None)

    def by_meaning(self, query: str) -> Scores | None:
        """The cosine of each text's vector with the query's, or None if there are no vectors."""
        if self._vectors is None or not (self.texts and sought(query)):
            return None
        vector = self._vectors.of_query(query)
        if vector is None:
            return None
        matrix = self._matrix
        if matrix is None or matrix.shape[1] != len(vector):
            matrix = self._vectors.of_texts(self.texts, len(vector))
            self._matrix = matrix if matrix.any(axis=1).all() else None  # a failure may pass
        return (matrix @ vector.astype("f4")).astype(float)

    def scores(self, query: str) -> Scores:
        return np.round(blended(self.by_words(query), self.by_meaning(query)), _DIGITS)

    def rank(self, query: str) -> list[Match]:
        """The texts that bear on the query, best first. Ties keep their order."""
        scores = self.scores(query)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        return list(map(Match, order.tolist(), scores[order].tolist()))


def blended(words: Scores, cosines: Scores | None) -> Scores:
    """One score from both, from 0 to 1.

    Words count by the square of their share, so that a whole match of a name or a number tells,
    and one word that a paraphrase shares by chance does not.
    """
    if cosines is None:
        return words
    meaning = np.clip((cosines - _UNRELATED) / (1 - _UNRELATED), 0, 1)
    return 1 - (1 - meaning) * (1 - _WORDS_WEIGHT * words**2)
