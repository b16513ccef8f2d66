"""The graph of each sentence's words, as it is kept in `Sentence.parse`.

A word's number is `WORDS` times its sentence's, and its place among that sentence's words. A link
counts from the start of its own sentence, so a sentence that moves is stored as it was.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from .record import ERASED
from .texts import Edition, Paragraph

WORDS = 1_000  # the most that are kept of one sentence
REACH = 1_000  # no link goes so many sentences away
_CHAPTER = 10_000_000  # numbers for each chapter's sentences
_LINK = ">"  # starts the name of a link, since a preposition may be spelt like a mark
CLASSES = ("verb", "name", "noun", "plural", "pronoun", "adjective", "adverb", "number")
OF_ENTITIES = ("referent", "speaker")  # these marks count into their sentence's entities


class Word(NamedTuple):
    """`offsets` are its phrase's start, its own start and end, and the ends of phrase and list."""

    offsets: Sequence[int]
    links: dict[str, list[int]]
    marks: dict[str, list[Any]]


class Graph(NamedTuple):
    """`lemmas` has a line for each word, which starts with its class. `words` is JSON.

    They are texts so that a book opens quickly, and only the sentences that are asked for unpack.
    """

    text: str
    lemmas: str
    entities: Sequence[str]
    words: str
    reaches: Sequence[int]  # how far off the other sentences are that its links lead to


def packed_graph(
    text: str,
    words: Sequence[tuple[str, str, Word]],
    marks: dict[str, Any],
    entities: Sequence[str],
) -> Graph:
    """Each word comes with its lemma and class. `marks` hold of all that have no such mark."""
    lemmas = (f"{CLASSES.index(kind)} {' '.join(lemma.split())}" for lemma, kind, _ in words)
    listed = [
        [*word.offsets, {_LINK + role: ends for role, ends in word.links.items()} | word.marks]
        for *_, word in words
    ]
    compact = json.dumps([marks, *listed], separators=(",", ":"), ensure_ascii=False)
    reaches = {step // WORDS for *_, word in words for own in word.links.values() for step in own}
    return Graph(text, "\n".join(lemmas), entities, compact, sorted(reaches - {0}))


class Parses:
    """The graphs of some texts, by the numbers of their sentences, which follow the telling."""

    def __init__(self, editions: Iterable[Edition]) -> None:
        self.graphs: dict[int, Graph] = {}
        self.paragraphs: dict[int, Paragraph] = {}
        self._words: dict[int, list[Word]] = {}
        self._marked: dict[str, list[int]] = {}
        self._lemmas: dict[int, list[str]] = {}
        chapters = [
            list(own)
            for edition in editions
            for _, own in groupby(edition.paragraphs, lambda each: each.told_at)
        ]
        chapters.sort(key=lambda own: (own[0].told_at, own[0].time, own[0].scene))
        for count, paragraphs in enumerate(chapters):
            self._file(count * _CHAPTER, paragraphs)

    def _file(self, number: int, paragraphs: list[Paragraph]) -> None:
        for paragraph in paragraphs:
            for sentence in paragraph.sentences:
                if not sentence.parse and f"[{ERASED}]" in sentence.text:
                    number += REACH  # so that a link over it finds nothing, and not another word
                for item in sentence.parse:
                    self.graphs[number], self.paragraphs[number] = Graph._make(item), paragraph
                    number += 1

    def lemmas(self, sentence: int) -> list[str]:
        if sentence not in self._lemmas:
            self._lemmas[sentence] = self.graphs[sentence].lemmas.split("\n")
        return self._lemmas[sentence]

    def words(self, sentence: int) -> list[Word]:
        if sentence not in self._words:
            graph = self.graphs[sentence]
            shared, *listed = json.loads(graph.words)
            self._words[sentence] = [
                _unpacked(offsets, shared | fields, graph) for *offsets, fields in listed
            ]
        return self._words[sentence]

    def has(self, number: object) -> bool:
        if type(number) is not int or number // WORDS not in self.graphs:
            return False
        return number % WORDS < len(self.lemmas(number // WORDS))

    def word(self, number: int) -> Word:
        return self.words(number // WORDS)[number % WORDS]

    def links(self, number: int) -> Iterator[tuple[str, int]]:
        first = number - number % WORDS
        for role, steps in self.word(number).links.items():
            yield from ((role, first + step) for step in steps)

    def links_to(self, number: int) -> Iterator[tuple[str, int]]:
        own = number // WORDS
        for sentence in (own, *self._linking.get(own, ())):
            step = number - sentence * WORDS
            for head, word in enumerate(self.words(sentence), sentence * WORDS):
                yield from ((role, head) for role, steps in word.links.items() if step in steps)

    @cached_property
    def _linking(self) -> dict[int, list[int]]:
        """The other sentences that have links into each."""
        found = defaultdict(list)
        for sentence, graph in self.graphs.items():
            for step in graph.reaches:
                found[sentence + step].append(sentence)
        return found

    @cached_property
    def by_lemma(self) -> dict[str, list[int]]:
        """The words that have each lemma. A name goes by each of its words too."""
        by_line: dict[str, list[int]] = defaultdict(list)
        found: dict[str, list[int]] = defaultdict(list)
        for sentence, graph in self.graphs.items():
            for number, line in enumerate(graph.lemmas.split("\n"), sentence * WORDS):
                by_line[line].append(number)
        for line, numbers in by_line.items():
            for lemma in {line[2:], *line[2:].split()}:
                found[lemma] += numbers
        return found

    def marked(self, name: str, text: str) -> Iterator[int]:
        for sentence in self._having(name):
            for number, word in enumerate(self.words(sentence), sentence * WORDS):
                if text in word.marks.get(name, ()):
                    yield number

    def _having(self, mark: str) -> list[int]:
        if mark not in self._marked:
            self._marked[mark] = [n for n, own in self.graphs.items() if f'"{mark}":' in own.words]
        return self._marked[mark]

    def referring_to(self, entity: object) -> Iterator[int]:
        for sentence in [n for n, graph in self.graphs.items() if entity in graph.entities]:
            for number, word in enumerate(self.words(sentence), sentence * WORDS):
                if entity in word.marks.get("referent", ()):
                    yield number


def _unpacked(offsets: list[int], fields: dict[str, Any], graph: Graph) -> Word:
    links = {name[1:]: ends for name, ends in fields.items() if name[0] == _LINK}
    marks = {name: values for name, values in fields.items() if name[0] != _LINK}
    for name in marks.keys() & OF_ENTITIES:
        marks[name] = [graph.entities[place] for place in marks[name]]
    return Word(offsets, links, marks)
