"""A world's search. It keeps what was worked out from each text, until an erasure."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ..log.vectors import VectorFile
from .arguments import Embed, embed_argument
from .embedder import Embedder, default_embedder
from .index import Index, Match
from .vectors import Vectors
from .words import findable

_MOST_TEXTS, _MOST_INDEXES = 200_000, 6
_MOST_EMBEDDED = 5_000_000  # characters, unless `embed=` asks for it; some minutes' work
_PIECE = re.compile(r".{1,400}(?:\Z|[.!?]\s|[。\n])|.{1,400}\s|.{1,400}", re.DOTALL)
_LOG = logging.getLogger("fabulog.search")


def _pieces(text: str) -> list[str]:
    """Cut a text into pieces of a few sentences, short enough to show and to embed."""
    return [piece for found in _PIECE.findall(text) if (piece := found.strip())]


def _unasked(texts: Sequence[str]) -> Embedder | None:
    embedder = default_embedder()
    if embedder and sum(map(len, texts)) > _MOST_EMBEDDED:
        _LOG.warning("Searching so much text by words alone. To embed it, pass embed=Embedder().")
        return None
    return embedder


class Finder:
    """Whoever uses it holds the world's lock, and gives it only texts that the reader may see."""

    def __init__(self, file: VectorFile | None = None, embed: Embed | None = None) -> None:
        self._file = file
        self._embed = embed
        self._vectors: Vectors | None = None
        self._counts = lru_cache(_MOST_TEXTS)(lambda text: Counter(findable(text)))
        self.pieces = lru_cache(_MOST_TEXTS)(_pieces)
        self._index = lru_cache(_MOST_INDEXES)(self._new_index)

    def index(
        self, texts: Sequence[str], *, embed: Embed | None = None, also: Sequence[str] = ()
    ) -> Index:
        """`also` has more words for each text. They can be matched, but are not embedded."""
        chosen = self._embed if embed_argument(embed) is None else embed
        if chosen is None and texts:
            chosen = _unasked(texts)
        return self._index(tuple(texts), tuple(also), self._vectors_by(chosen))

    def rank(
        self,
        query: str,
        texts: Sequence[str],
        *,
        embed: Embed | None = None,
        also: Sequence[str] = (),
    ) -> list[Match]:
        return self.index(texts, embed=embed, also=also).rank(query)

    def _new_index(
        self, texts: Sequence[str], also: Sequence[str], vectors: Vectors | None
    ) -> Index:
        worded = map(" ".join, zip(texts, also, strict=True)) if also else texts
        return Index(texts, list(map(self._counts, worded)), vectors)

    def _vectors_by(self, embed: Embed | None) -> Vectors | None:
        if embed is None or embed is False:
            return None
        if self._vectors is None or self._vectors.embed != embed:
            # Nothing says that a user's function is the same from one process to the next.
            self._vectors = Vectors(embed, self._file if isinstance(embed, Embedder) else None)
        return self._vectors
