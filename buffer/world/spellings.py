"""Finds names and ids by their plain words. It only suggests: rules/reads/reference.dl decides."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable

from ..common.names import plain_words, short_forms
from ..common.values import Value
from ..log.index import Index
from ..log.searches import ids_written, values_written
from . import standard

_LONG_WORD = re.compile(r"[^\W\d]{5,}")
_IDS = ""
_MOST_LETTERS = 500


def blurred(text: Value) -> Collection[str]:
    """Two texts share one of these if they differ by no more than a letter of a long word."""
    if type(text) is not str or len(text) > _MOST_LETTERS:
        return ()
    words = plain_words(text)
    inner = (n for word in _LONG_WORD.finditer(words) for n in range(word.start() + 1, word.end()))
    return {words, *(words[:n] + words[n + 1 :] for n in inner)}


class Spellings:
    """For each attribute asked about, and for ids: plain words -> what was written."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.forget()

    def forget(self) -> None:
        self._tables: dict[str, dict[str, tuple[str, ...]]] = {}
        self._heads: dict[str, int] = {}
        self._short: tuple[int | None, dict[str, list[str]]] = None, {}

    def spelt_as(self, attribute: str, words: Value) -> Collection[str]:
        return self._table(attribute).get(words, ())

    def id_spelt_as(self, words: Value) -> Collection[str]:
        return self._table(_IDS).get(words, ())

    def short_for(self, words: Value) -> Collection[str]:
        """The names of which these words are a first name or a surname."""
        names = self._table("name")
        if self._short[0] != self._heads.get("name"):
            short: dict[str, list[str]] = {}
            for name in itertools.chain(*names.values()):
                for form in set(map(plain_words, short_forms(name, standard.titles()))):
                    short.setdefault(form, []).append(name)
            self._short = self._heads.get("name"), short
        return self._short[1].get(words, ())

    def near(self, words: str, attributes: Iterable[str]) -> list[str]:
        """All plain words that are spelt like these, or hold or are held in them, best first."""
        from rapidfuzz import fuzz, process

        known = list({key for name in (*attributes, _IDS) for key in self._table(name)})
        words = words[:_MOST_LETTERS]
        scores: dict[str, float] = {}
        for scorer, cutoff, weight in ((fuzz.token_set_ratio, 85, 0.8), (fuzz.ratio, 70, 1.0)):
            found = process.extract(words, known, scorer=scorer, score_cutoff=cutoff, limit=None)
            for key, score, _ in found:
                scores[key] = max(scores.get(key, 0.0), score * weight)
        return sorted(scores, key=lambda key: (-scores[key], key))

    def _table(self, attribute: str) -> dict[str, tuple[str, ...]]:
        table = self._tables.setdefault(attribute, {})
        head, seen = self._index.head, self._heads.get(attribute, 0)
        if seen < head:
            for text in self._written(attribute, seen):
                if type(text) is str and len(text) <= _MOST_LETTERS:
                    # An id is known by its name part, as a thing or as a kind.
                    named = attribute == _IDS or (":" in text and " " not in text)
                    words = plain_words(text.partition(":")[2] if named else text)
                    if text not in table.get(words, ()):
                        table[words] = (*table.get(words, ()), text)
            self._heads[attribute] = head
        return table

    def _written(self, attribute: str, after: int) -> list[Value]:
        log = self._index.log
        return (
            ids_written(log, after) if attribute == _IDS else values_written(log, attribute, after)
        )
