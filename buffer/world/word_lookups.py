"""The look-ups of rules/log.dl that read WordNet."""

from __future__ import annotations

from collections.abc import Collection

from ..common import wordnet
from ..common.values import Value


class WordLookups:
    def lexical_sense(self, word: Value, part_of_speech: str) -> Collection[str]:
        return wordnet.senses(word, part_of_speech)

    def ranked_sense(self, word: Value, part_of_speech: str, rank: int) -> Collection[str]:
        return wordnet.senses(word, part_of_speech)[rank - 1 : rank]

    def word_lemma(self, word: Value, part_of_speech: str) -> Collection[str]:
        return wordnet.base_forms(word, part_of_speech) if type(word) is str else ()

    def sense_word(self, sense: str) -> Collection[str]:
        return wordnet.sense_words(sense)

    def name_sense(self, name: Value) -> Collection[str]:
        return wordnet.name_senses(name) if type(name) is str else ()

    def sense_link(self, sense: str, relation: str) -> Collection[str]:
        return wordnet.linked_senses(sense, relation)

    def sense_above(self, sense: str) -> Collection[str]:
        return wordnet.senses_above(sense)

    def sense_definition(self, sense: str) -> Collection[str]:
        return (wordnet.sense_gloss(sense),)
