"""A parse as ground facts, for the rules in rules/prose/reader/."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from .name_tokens import NAME, Lexicon, NameFinder
from .parsing import Parse

_GAP = 3  # unused numbers between paragraphs, so that no pattern of neighbours crosses one
TABLES = (
    "word", "lemma", "tag", "arc", "sentence", "paragraph", "quoted", "narration", "name",
    "name_type", "with_article", "quotation", "runs_on", "new_scene",
)  # fmt: skip


class Passage(NamedTuple):
    """Some characters of a paragraph's stretch."""

    paragraph: int
    text: str


class Ground(NamedTuple):
    """`passages` has each sentence and each quotation, by its first token."""

    tables: dict[str, list[Any]]
    sentences: dict[int, Passage]
    quotations: dict[int, Passage]
    spellings: dict[str, Counter[str]]


def ground(parse: Parse, known: Collection[str], lexicon: Lexicon) -> Ground:
    finder = NameFinder(parse.stretches, known, lexicon)
    found = Ground({name: [] for name in TABLES}, {}, {}, defaultdict(Counter))
    tables, first, last_paragraph = found.tables, 0, -1
    for parsed in parse.stretches:
        paragraph, stretch, tokens = parsed.paragraph, parsed.stretch, finder.merged(parsed)
        first += _GAP * (paragraph != last_paragraph)
        for number, token in enumerate(tokens, first):
            word = token.text.lower()
            tables["word"].append((number, word))
            tables["tag"].append((number, token.tag))
            tables["sentence"].append((number, first + token.sentence))
            tables["paragraph"].append((number, paragraph))
            tables["arc"].append((first + token.head, token.role, number))
            if stretch.is_quoted:
                tables["quoted"].append((number, first))
            else:
                tables["narration"].append((number,))
            if token.tag != NAME:
                tables["lemma"].append((number, token.lemma))
            elif token.lemma:
                tables["name"].append((number, token.lemma))
                tables["name_type"].append((number, token.entity))
                tables["with_article"] += [(number,)] * word.startswith("the ")
                found.spellings[token.lemma][re.sub("^The ", "the ", token.text)] += 1
        starts = sorted({token.sentence for token in tokens})
        ends = [*(tokens[start].start for start in starts[1:]), len(stretch.text)]
        for start, end in zip(starts, ends, strict=False):
            words = stretch.text[tokens[start].start : end].strip()
            found.sentences[first + start] = Passage(paragraph, words)
        if stretch.is_quoted and any(map(str.isalnum, stretch.text)):
            tables["quotation"].append((first, paragraph, first + len(tokens) - 1))
            tables["runs_on"] += [(first,)] * stretch.runs_on
            found.quotations[first] = Passage(paragraph, stretch.text)
        first, last_paragraph = first + len(tokens), paragraph
    tables["new_scene"] = [(n,) for n, each in enumerate(parse.paragraphs) if each.after_break]
    return found
