"""A parse as ground facts, for the rules in rules/prose/reader/."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ....common.wordnet import base_verb
from .name_tokens import NAME, NameFinder
from .parsing import Parse, Parsed, Token
from .program import TABLES

_GAP = 3  # unused numbers between paragraphs, so that no pattern of neighbours crosses one
_LONGEST_SECTION = 120_000  # characters; this bounds the memory that the rules need
_RANGE = 1_000_000  # numbers for each section's tokens
_MOST_SKIPPED = 12  # characters between two tokens


class Passage(NamedTuple):
    """Some characters of a paragraph's stretch."""

    paragraph: int
    text: str


class Section(NamedTuple):
    """A chapter, or a piece of a very long one."""

    number: int
    stretches: list[Parsed]


class Ground(NamedTuple):
    """`sentences` and `quotations` go by their first tokens.

    `spans` has where each token starts and ends, in characters of its paragraph.
    """

    tables: dict[str, list[Any]]
    sentences: dict[int, Passage]
    quotations: dict[int, Passage]
    spellings: dict[str, Counter[str]]
    spans: dict[int, tuple[int, int]]

    @classmethod
    def empty(cls) -> Ground:
        return cls({name: [] for name in TABLES}, {}, {}, defaultdict(Counter), {})

    def outline(self, shift: int) -> Ground:
        """Return its passages, `shift` paragraphs further on, and its names."""
        sentences, quotations = (
            {token: Passage(paragraph + shift, text) for token, (paragraph, text) in own.items()}
            for own in (self.sentences, self.quotations)
        )
        return Ground({"name": self.tables["name"]}, sentences, quotations, self.spellings, {})

    def extend(self, later: Ground, tables: Iterable[str]) -> None:
        """Add a later section's passages, its spellings and some of its tables."""
        self.sentences.update(later.sentences)
        self.quotations.update(later.quotations)
        for name, spellings in later.spellings.items():
            self.spellings[name] += spellings
        for name in tables:
            self.tables[name] += later.tables[name]


def sections(parse: Parse) -> Iterator[Section]:
    """A long chapter is cut at a scene break if one comes in time, and else at a paragraph."""
    section, length, last = Section(0, []), 0, None
    for number, stretches in groupby(parse.stretches, lambda parsed: parsed.paragraph):
        paragraph = parse.paragraphs[number]
        is_full = length > _LONGEST_SECTION // (2 if paragraph.after_break else 1)
        if section.stretches and (paragraph.chapter != last or is_full):
            yield section
            section, length = Section(section.number + 1, []), 0
        section.stretches.extend(stretches)
        length, last = length + len(paragraph.text), paragraph.chapter
    if section.stretches:
        yield section


def section_of(token: int) -> int:
    return token // _RANGE


def _spans(tokens: list[Token], words: str, paragraph: str, at: int) -> Iterator[tuple[int, int]]:
    """A stretch has lost its marks, so each token is looked for in the paragraph, from `at` on."""
    for token in tokens:
        start = paragraph.find(words[token.start : token.start + len(token.text)], at)
        is_found = 0 <= start <= at + _MOST_SKIPPED
        yield (start, at := start + len(token.text)) if is_found else (at, at)


def inputs_of(section: Section, parse: Parse, finder: NameFinder) -> Hashable:
    """Return what `ground` reads of the book, wherever in it the section's paragraphs start."""
    first, last = section.stretches[0].paragraph, section.stretches[-1].paragraph
    paragraphs = parse.paragraphs[first : last + 1]
    return (
        section.number,
        tuple((each.text, each.after_break, each.heading, each.chapter) for each in paragraphs),
        tuple((number - first, stretch, *tokens) for number, stretch, tokens in section.stretches),
        finder.verdicts(section.stretches),
    )


def ground(section: Section, parse: Parse, finder: NameFinder) -> Ground:
    """Each section has its own range of numbers, so that an edit to one renumbers no other."""
    found, first, last_paragraph, at = Ground.empty(), section.number * _RANGE, -1, 0
    tables, shift = found.tables, first - section.stretches[0].paragraph
    for parsed in section.stretches:
        paragraph, stretch, tokens = parsed.paragraph, parsed.stretch, finder.merged(parsed)
        whole = parse.paragraphs[paragraph]
        if paragraph != last_paragraph:
            first, at = first + _GAP, 0
            tables["new_scene"] += [(paragraph + shift,)] * whole.after_break
            if whole.heading:
                tables["heading"].append((paragraph + shift, whole.chapter.place, whole.heading))
        at = max(at, whole.text.find(stretch.text[:_MOST_SKIPPED], at))
        found.spans.update(enumerate(_spans(tokens, stretch.text, whole.text, at), first))
        at = found.spans[first + len(tokens) - 1][1]
        for number, token in enumerate(tokens, first):
            word = token.text.lower()
            tables["word"].append((number, word))
            tables["tag"].append((number, token.tag))
            tables["sentence"].append((number, first + token.sentence))
            tables["paragraph"].append((number, paragraph + shift))
            tables["arc"].append((first + token.head, token.role, number))
            if stretch.is_quoted:
                tables["quoted"].append((number, first))
            else:
                tables["narration"].append((number,))
            if token.tag != NAME:
                is_verb = token.tag.startswith("VB")  # spaCy leaves some, such as "swam", inflected
                tables["lemma"].append((number, base_verb(token.lemma) if is_verb else token.lemma))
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
            tables["quotation"].append((first, paragraph + shift, first + len(tokens) - 1))
            tables["runs_on"] += [(first,)] * stretch.runs_on
            found.quotations[first] = Passage(paragraph, stretch.text)
        first, last_paragraph = first + len(tokens), paragraph
    return found
