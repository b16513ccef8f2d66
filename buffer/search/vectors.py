"""The vectors of texts, each worked out once."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..log.vectors import VectorFile
from ..text import clipped, counted
from .embedder import Embedder

_LOG = logging.getLogger("fabulog.search")
_SAVED_TOGETHER = 256  # so that an interruption loses little
_WORTH_ANNOUNCING = 2000  # texts
_MOST_KEPT = 200_000


def embedded(
    embed: Callable[[str], Any], texts: Sequence[str], voters: Iterable[str] = ()
) -> tuple[dict[str, Any], dict[str, str]]:
    """Each text's vector, of length 1; and for each text that has none, the reason.

    The right width is the commonest among `voters`, so one bad vector cannot condemn the rest.
    """
    if isinstance(embed, Embedder):
        return dict(zip(texts, embed.many(texts), strict=True)), {}
    found = {text: _unit_vector(embed, text) for text in texts}
    faults = {text: fault for text, fault in found.items() if isinstance(fault, str)}
    widths = {text: len(vector) for text, vector in found.items() if text not in faults}
    votes = Counter([widths[text] for text in voters if text in widths] or widths.values())
    for width, _ in votes.most_common(1):
        odd = (text for text in widths if widths[text] != width)
        faults |= dict.fromkeys(odd, f"the vector's length is not {width:,}, as the others' is")
    return {text: vector for text, vector in found.items() if text not in faults}, faults


def _unit_vector(embed: Callable[[str], Any], text: str) -> Any:
    """The text's vector, or else what is wrong with it."""
    try:
        given = embed(text)
    except Exception as error:
        return f"the embedding function raised {type(error).__name__}: {clipped(str(error), 80)}"
    try:
        vector = np.asarray(given)
    except Exception:  # a ragged list, or whatever an object's own conversion raises
        vector = np.array(None)
    if vector.ndim != 1 or vector.dtype.kind not in "fiu":
        return "the vector is not a flat list of numbers"
    vector = vector.astype(float)
    if not np.isfinite(vector).all():
        return "the vector holds NaN or infinity"
    if not vector.any():
        return "the vector is empty or all zero"
    vector /= np.abs(vector).max()  # or the squares could overflow, or vanish
    return vector / np.linalg.norm(vector)


class Vectors:
    """What one function gives for the texts of one world. A query's vector is never kept."""

    def __init__(self, embed: Callable[[str], Any], file: VectorFile | None) -> None:
        self.embed = embed
        self._file = file
        self._known: dict[str, Any] = {}

    def of_query(self, query: str) -> Any:
        vectors, faults = embedded(self.embed, [query])
        if faults:
            _LOG.warning("Searching by words alone: for the query, %s.", faults[query])
        return vectors.get(query)

    def of_texts(self, texts: Sequence[str], width: int) -> Any:
        """A matrix with a row for each text, which is all zero if it has no sound vector."""
        if len(self._known) > _MOST_KEPT:
            self._known = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if not self._has(text, width)]:
            self._learn(new, width)
        zero = np.zeros(width)
        return np.array([self._known[t] if self._has(t, width) else zero for t in texts], "f4")

    def _has(self, text: str, width: int) -> bool:
        return len(self._known.get(text, ())) == width

    def _learn(self, texts: list[str], width: int) -> None:
        model = self.embed.identity if isinstance(self.embed, Embedder) else ""
        if self._file:
            kept = self._file.read(model, texts)
            self._known |= {text: np.frombuffer(data, "<f4") for text, data in kept.items()}
        new = sorted((text for text in texts if not self._has(text, width)), key=len)
        if len(new) >= _WORTH_ANNOUNCING:
            _LOG.warning("Indexing %s by meaning. This is done once.", counted(len(new), "text"))
        faults: dict[str, str] = {}
        for start in range(0, len(new), _SAVED_TOGETHER):
            vectors, more = embedded(self.embed, new[start : start + _SAVED_TOGETHER])
            self._known |= vectors
            faults |= more
            if self._file:
                self._file.add(model, {t: v.astype("<f4").tobytes() for t, v in vectors.items()})
        odd = f"the vector's length is not {width:,}, as the query's is"
        failed = Counter(faults.get(text, odd) for text in new if not self._has(text, width))
        for fault, count in failed.items():
            _LOG.warning("Searching %s by words alone: %s.", counted(count, "text"), fault)
