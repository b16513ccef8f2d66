"""The look-ups of rules/log.dl that read the graphs of a text's sentences."""

from __future__ import annotations

from collections.abc import Collection

from ..common.values import Value, to_engine
from ..log.parses import CLASSES, WORDS, Parses
from ..log.texts import Texts


class TextLookups:
    """Each is given a frame, and `head`, the last row that the read may see."""

    texts: Texts
    _parses: dict[tuple[str, int], Parses]

    def _parsed(self, frame: str, head: int) -> Parses:
        if (frame, head) not in self._parses:
            own = [each for each in self.texts.newest(head) if each.fields.get("frame") == frame]
            key = ("parses", *(each.key for each in own))
            if key not in self.texts.derived:
                self.texts.derived[key] = Parses(own)
            self._parses[frame, head] = self.texts.derived[key]
        return self._parses[frame, head]

    def parsed_lemma(self, frame: str, head: int, lemma: Value) -> Collection[int]:
        return self._parsed(frame, head).by_lemma.get(lemma, ()) if type(lemma) is str else ()

    def parsed_marked(self, frame: str, head: int, name: str, text: Value) -> Collection[int]:
        return list(self._parsed(frame, head).marked(name, text)) if type(text) is str else ()

    def parsed_mention(self, frame: str, head: int, entity: Value) -> Collection[int]:
        return list(self._parsed(frame, head).referring_to(entity))

    def parsed_sentence(self, frame: str, head: int, sentence: int) -> Collection[tuple[str, int]]:
        if sentence not in (parses := self._parsed(frame, head)).graphs:
            return ()
        lines = enumerate(parses.lemmas(sentence), sentence * WORDS)
        return [(CLASSES[int(line[0])], word) for word, line in lines if line]

    def parsed_place(self, frame: str, head: int, word: int) -> Collection[tuple[Value, ...]]:
        if not (parses := self._parsed(frame, head)).has(word):
            return ()
        at = parses.paragraphs[word // WORDS]
        return [(word // WORDS, to_engine(at.told_at), at.line, to_engine(at.time))]

    def parsed_word(self, frame: str, head: int, word: int) -> Collection[tuple[str, str]]:
        if not (parses := self._parsed(frame, head)).has(word):
            return ()
        line = parses.lemmas(word // WORDS)[word % WORDS]
        return [(line[2:], CLASSES[int(line[0])])]

    def parsed_text(self, frame: str, head: int, word: int) -> Collection[tuple[str, str]]:
        if not (parses := self._parsed(frame, head)).has(word):
            return ()
        text = parses.graphs[word // WORDS].text
        start, own, after, end, last = parses.word(word).offsets
        extents = {"phrase": text[start:end], "onward": text[own:end], "listed": text[start:last]}
        return list((extents | {"word": text[own:after], "sentence": text}).items())

    def parsed_mark(self, frame: str, head: int, word: int, name: str) -> Collection[Value]:
        parses = self._parsed(frame, head)
        return parses.word(word).marks.get(name, ()) if parses.has(word) else ()

    def parsed_link(self, frame: str, head: int, word: int) -> Collection[tuple[str, int]]:
        if not (parses := self._parsed(frame, head)).has(word):
            return ()
        return [(role, other) for role, other in parses.links(word) if parses.has(other)]

    def parsed_link_to(self, frame: str, head: int, word: int) -> Collection[tuple[str, int]]:
        if not (parses := self._parsed(frame, head)).has(word):
            return ()
        return list(parses.links_to(word))
