"""How likely each sentence of a text is to hold the answer to a question.

A log-linear model over the search's index. Its weights were fitted to questions of short stories
and fairy tales, and rounded.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .finder import Finder
from .index import Scores
from .related import related_terms
from .words import sought, stem, terms, tokens

_OWN_WORD, _NEARBY_WORD, _RELATED_WORD, _SMALL_WORD = 1.6, 1.4, 0.5, 0.8
_AFTER, _BEFORE = 0.75, 0.6  # what a word is still worth one sentence after it, and one before
_MEANING, _MEANING_BEFORE = 3.4, 1.9
_NAME, _NEW_NAME, _IS_QUESTION = 2.8, 1.1, -0.9
_ALL_EMBEDDED, _SHORTLIST = 300, 10  # sentences; of a longer text only the best are embedded
_MOST_EMBEDDED = 200  # characters of each of those, to bound what a question costs
_ALIKE = 0.25  # the least cosine that is a match by itself
_OF_ASKING = frozenset(terms("chapter many much happen kind"))
_ASKS_NUMBER = r"how (many|much|long|old|big|far|often|tall)|what (time|year|age)|number|price|cost"
_NUMBER = (
    r"(?i)\d|\b(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|dozen|twice|"
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million)\b"
)
_COLOUR = (
    r"(?i)\b(red|blue|green|yellow|black|white|gr[ea]y|brown|pink|purple|orange|gold|silver|"
    r"scarlet|crimson)\b"
)
_PLACE = r"\b(in|at|to|into|on|from|under|near|beside) (the|an?|his|her|their|[A-Z])"
# What a question asks for, how a sentence shows that it has such a thing, and its weight.
_CUES = (
    (_ASKS_NUMBER, _NUMBER, 4.4),
    (r"\bcolou?r", _COLOUR, 5.0),
    (r"^where", _PLACE, 1.6),
)
_ASKS_NAME, _MAY_ASK_NAME = re.compile(r"\b(called|named?)\b"), re.compile(r"who|where")
_CAPITALISED = re.compile(r"(?<=[a-z,.] )[A-Z][a-z]+")


def _rarity(holders: Scores) -> float:
    return math.log(1 + (len(holders) + 1) / (np.count_nonzero(holders) + 0.5))


def _nearness(holders: Scores) -> Scores:
    """1 for a sentence that has a word, and less with each sentence between."""
    places = np.arange(len(holders), dtype=float)
    last = np.maximum.accumulate(np.where(holders, places, -np.inf))
    following = np.minimum.accumulate(np.where(holders, places, np.inf)[::-1])[::-1]
    return np.maximum(_AFTER ** (places - last), _BEFORE ** (following - places))


class SentenceRanker:
    """`also` has, for each sentence, the names of what it mentions."""

    def __init__(self, finder: Finder, texts: Sequence[str], also: Sequence[str]) -> None:
        self._finder, self._texts = finder, texts
        self._index = finder.index(texts, embed=False, also=also)
        self._shown: dict[str, Scores] = {}

    def scores(self, question: str) -> Scores | None:
        """The log of each sentence's odds, or None if the text has nothing like the question."""
        words, meaning = self._by_words(question), None
        if words is not None or len(self._texts) <= _ALL_EMBEDDED:
            total = self._by_cues(question) + (0 if words is None else words)
            meaning = self._by_meaning(question, total)
        if meaning is None:
            return None if words is None else total
        if words is None and meaning.max() < _ALIKE:
            return None
        return total + _MEANING * meaning + _MEANING_BEFORE * np.append(meaning[0], meaning[:-1])

    def _by_words(self, question: str) -> Scores | None:
        typed, every = {stem(token): token for token in tokens(question)}, sought(question)
        wanted = [term for term in every if term not in _OF_ASKING] or every
        total, weight = np.zeros(len(self._texts)), 0.0
        for term in wanted:
            has = self._index.holding([term])
            alike = has | self._index.holding(related_terms(typed[term]))
            total += _RELATED_WORD * _rarity(alike) * (alike & ~has)
            if has.any():
                weight += _rarity(has)
                total += _rarity(has) * np.where(has, _OWN_WORD, _NEARBY_WORD * _nearness(has))
        if not total.any():
            return None
        for term in sorted(typed.keys() - wanted):
            total += _SMALL_WORD * self._index.holding([term])
        return total / math.sqrt(max(1, weight))

    def _showing(self, pattern: str) -> Scores:
        if pattern not in self._shown:
            self._shown[pattern] = np.array([*map(re.compile(pattern).search, self._texts)], bool)
        return self._shown[pattern]

    @cached_property
    def _names(self) -> list[tuple[set[str], set[str]]]:
        """Each sentence's capitalised words, and those of them that no earlier sentence has."""
        found, first = [], self._index.first_holder
        for at, text in enumerate(self._texts):
            own = {stem(word.lower()) for word in _CAPITALISED.findall(text)}
            found.append((own, {name for name in own if first(name) == at}))
        return found

    def _by_cues(self, question: str) -> Scores:
        asked, total = question.strip().lower(), _IS_QUESTION * self._showing(r"\?")
        for asking, showing, weight in _CUES:
            if re.search(asking, asked):
                total += weight * self._showing(showing)
        if (for_name := _ASKS_NAME.search(asked)) or _MAY_ASK_NAME.match(asked):
            given = set(terms(question))
            others = np.array([(not own <= given, not new <= given) for own, new in self._names])
            total += others @ [_NAME if for_name else 0, _NEW_NAME]
        return total

    def _by_meaning(self, question: str, so_far: Scores) -> Scores | None:
        chosen: Any = np.arange(len(texts := self._texts))
        if len(texts) > _ALL_EMBEDDED:
            chosen = np.sort(np.argsort(-so_far, kind="stable")[:_SHORTLIST])
            texts = [texts[at][:_MOST_EMBEDDED] for at in chosen]
        cosines = self._finder.index(texts).by_meaning(question)
        if cosines is None:
            return None
        every = np.full(len(self._texts), np.percentile(cosines, 25))
        every[chosen] = cosines
        return every
