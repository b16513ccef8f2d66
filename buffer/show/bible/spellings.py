"""Finds the common words that a manuscript spells in two ways, such as "grey" and "gray"."""

from __future__ import annotations

import re
from collections import defaultdict

from ...log.texts import Paragraph, Sentence
from .citing import Sources
from .model import Name

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def spellings(sources: Sources) -> list[Name]:
    uses: dict[str, list[tuple[Paragraph, Sentence, int]]] = defaultdict(list)
    for paragraph in sources.paragraphs:
        for sentence in paragraph.sentences:
            for word in _WORD.finditer(sentence.text):
                uses[word[0].lower()].append((paragraph, sentence, word.start()))
    variants = defaultdict(set)
    for text in uses:
        for other in sources.view.call("respelt", text):
            if other in uses and sources.view.call("one_word", text, other):
                variants[text].add(other)
                variants[other].add(text)
    return [
        Name(
            text=text,
            uses=len(uses[text]),
            guessed=False,
            variants=sorted(others),
            citation=sources.cite_sentence(*uses[text][0]),
        )
        for text, others in sorted(variants.items(), key=lambda each: min(each[0], *each[1]))
    ]
