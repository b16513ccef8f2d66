"""Packs what rules/prose/reader/graph.dl derives, one graph to a sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ....engine.model import Model
from ....log.parses import OF_ENTITIES, REACH, WORDS, Graph, Word, packed_graph
from .grounding import Ground
from .parsing import Paragraph

Fields = dict[str, list[Any]]


def _grouped(rows: Iterable[tuple[Any, ...]]) -> dict[Any, Fields]:
    found: dict[Any, Fields] = defaultdict(dict)
    for key, name, value in sorted(rows):
        found[key].setdefault(name, []).append(value)
    return found


class _Chapter:
    def __init__(self, model: Model, found: Ground) -> None:
        self._found = found
        starts = dict(found.tables["sentence"])
        self.ends = {sentence: token for token, sentence in found.tables["sentence"]}
        self.nodes: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
        for node in sorted(model["graph_node"]):
            if len(own := self.nodes[starts[node[0]]]) < WORDS:
                own.append(node)
        self._places = {
            token: (count, place, found.sentences[sentence].paragraph)
            for count, (sentence, own) in enumerate(self.nodes.items())
            for place, (token, *_) in enumerate(own)
        }
        self._links = _grouped(row for row in model["link"] if self._is_kept(row[0], row[2]))
        self._marks, self._shared = _grouped(model["node_mark"]), _grouped(model["sentence_mark"])
        self._from, self._to, self._listed = (
            dict[int, int](model[name]) for name in ("words_from", "words_to", "conjuncts_to")
        )

    def _is_kept(self, head: int, end: int) -> bool:
        """A link to a later paragraph would tell of what a read may not have reached."""
        own, other = self._places.get(head), self._places.get(end)
        return bool(own and other and other[2] <= own[2] and abs(other[0] - own[0]) < REACH)

    def graph(self, sentence: int, paragraph: str) -> Graph:
        spans, entities = self._found.spans, dict[Any, int]()
        start, end = spans[sentence][0], spans[self.ends[sentence]][1]

        def numbered(marks: Fields) -> Fields:
            return marks | {
                name: [entities.setdefault(each, len(entities)) for each in marks[name]]
                for name in OF_ENTITIES
                if name in marks
            }

        def word(token: int) -> Word:
            count = self._places[token][0]
            first, last = self._from.get(token, token), self._to.get(token, token)
            listed = max(last, self._listed.get(token, token))
            offsets = spans[first][0], *spans[token], spans[last][1], spans[listed][1]
            links = {
                role: [(self._places[t][0] - count) * WORDS + self._places[t][1] for t in ends]
                for role, ends in self._links.get(token, {}).items()
            }
            return Word([at - start for at in offsets], links, numbered(self._marks.get(token, {})))

        words = [(lemma, kind, word(token)) for token, lemma, kind in self.nodes[sentence]]
        shared = numbered(self._shared.get(sentence, {}))
        return packed_graph(paragraph[start:end], words, shared, list(entities))


def graphs(
    model: Model, found: Ground, paragraphs: Sequence[Paragraph]
) -> Iterator[tuple[int, int, Graph]]:
    """Yield each sentence's first token, its offset in its paragraph, and its graph."""
    chapter = _Chapter(model, found)
    for sentence in chapter.nodes:
        text = paragraphs[found.sentences[sentence].paragraph].text
        yield sentence, found.spans[sentence][0], chapter.graph(sentence, text)
