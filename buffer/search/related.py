"""The words that a text may use in place of a question's, by WordNet."""

from __future__ import annotations

from functools import lru_cache

from ..common.wordnet import base_forms, linked_senses, sense_words, senses
from .words import stem

_LINKS = ("derived", "broader", "narrower", "similar", "attribute")
_SENSES, _MOST_KINDS = 3, 400


def _kinds(nouns: list[str]) -> list[str]:
    """The senses under these, nearest first: "spaniel" is under "dog"."""
    found = list(nouns)
    for sense in found:
        if len(found) < _MOST_KINDS:
            found += linked_senses(sense, "narrower")
    return found[:_MOST_KINDS]


@lru_cache(10_000)
def related_terms(word: str) -> frozenset[str]:
    """The stems of a word's synonyms, of its neighbours in meaning, and of its kinds."""
    own = {pos: [senses(form, pos) for form in base_forms(word, pos)] for pos in "nva"}
    common = [sense for lists in own.values() for each in lists for sense in each[:_SENSES]]
    linked = [other for sense in common for link in _LINKS for other in linked_senses(sense, link)]
    kinds = _kinds(sorted(sense for each in own["n"] for sense in each[:2]))
    words = [each for sense in (*common, *linked) for each in sense_words(sense)]
    words += [each for sense in kinds for each in sense_words(sense)[:2]]
    return frozenset(stem(each) for each in words if each.isalpha())
