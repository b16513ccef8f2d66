"""A manuscript's paragraphs, and where its speeches and quotations stand in them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...common.times import Time
from ...log.places import Places
from ...log.record import TOLD_AT, details
from ...log.texts import Paragraph
from ...sources.books.reader.program import listed_words
from ...sources.books.reader.quotations import cut_up
from ...world.reasoner import View

_NO_LETTERS = re.compile(r"[\W_]+")


class Voice(NamedTuple):
    event: str
    who: Sequence[str]
    name: str
    is_guess: bool


class Run(NamedTuple):
    """Part of a paragraph, in pieces. A piece is true if a finding quotes it."""

    voice: Voice | None
    pieces: list[tuple[str, bool]]


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).casefold()


class Prose:
    """Paragraphs go by their numbers."""

    def __init__(self, view: View, paragraphs: Sequence[Paragraph]) -> None:
        self._view, self.texts = view, [each.text for each in paragraphs]
        self._places = Places(view.reasoner.log).of_rows() if view.confinement.is_open else {}
        self._letters = list(map(_letters, self.texts))
        self._at: dict[tuple[str, object], list[int]] = defaultdict(list)
        self._told: dict[Time, list[int]] = defaultdict(list)
        for number, each in enumerate(paragraphs):
            self._at[each.file, str(each.line)].append(number)
            self._told[each.told_at].append(number)
        self._voices: dict[int, dict[tuple[int, int], Voice]] = defaultdict(dict)
        self._marks: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._stretches: dict[int, list[tuple[int, int]]] = defaultdict(list)
        # Only dialogue in dashes needs the verbs, and they cost a load of the reader's rules.
        has_dashes = any(text.startswith(("—", "–", "―", "-")) for text in self.texts)
        verbs = listed_words("speech_verb") if has_dashes else ()
        for number, stretch in cut_up(self.texts, verbs):
            own = self._stretches[number]
            start = self.texts[number].find(stretch.text, own[-1][1] if own else 0)
            if stretch.is_quoted and start >= 0:
                own.append((start, start + len(stretch.text)))

    def paragraph_of(self, seq: int) -> int | None:
        """Find a row by its line, or else by words that only one paragraph of its chapter has."""
        row = self._view.records[seq]
        words = _letters(str(details(row).get("quote", "")))
        file, _, line = self._places.get(seq, "").rpartition(":")
        told = self._told.get(row[TOLD_AT], [])
        listed = self._at.get((file, line)) or self._at.get(("", str(details(row).get("line"))), [])
        near = [n for n in listed if told and told[0] <= n <= told[-1]]
        if near:
            return next((n for n in near if words in self._letters[n]), near[0])
        found = [n for n in told if words and words in self._letters[n]]
        return found[0] if len(found) == 1 else None

    def next_saying(self, seq: int, words: str, since: int) -> int | None:
        """Find a speech that has no line: the next quotation of its words that has no voice yet."""
        sought = _letters(words)
        for number in self._told.get(self._view.records[seq][TOLD_AT], []):
            if number >= since and sought in self._letters[number]:
                free = set(self._stretches[number]) - set(self._voices[number])
                if sought in (_letters(self.texts[number][start:end]) for start, end in free):
                    return number
        return None

    def add_speech(self, first: int, words: str, voice: Voice) -> None:
        """A speech may be parted by its tag, and may run on through paragraphs."""
        rest = _letters(words)
        for number in range(first, len(self.texts)):
            before, text = rest, self.texts[number]
            for start, end in self._stretches[number]:
                own = _letters(text[start:end])
                if own and rest.startswith(own) and (start, end) not in self._voices[number]:
                    self._voices[number][start, end], rest = voice, rest[len(own) :]
            if rest in ("", before):
                break

    def mark(self, number: int, quotation: str) -> None:
        words = map(re.escape, filter(None, _NO_LETTERS.split(quotation)))
        if found := re.search(_NO_LETTERS.pattern.join(words), self.texts[number]):
            self._marks[number].append(found.span())

    def voices(self, number: int) -> list[Voice]:
        return [voice for _, voice in sorted(self._voices[number].items())]

    def runs(self, number: int) -> Iterator[Run]:
        text, voices, marks = self.texts[number], self._voices[number], self._marks[number]
        for start, end in pairwise(sorted({0, len(text)}.union(*voices))):
            cuts = sorted({start, end, *(at for mark in marks for at in mark if start < at < end)})
            pieces = [(text[a:b], any(x <= a < y for x, y in marks)) for a, b in pairwise(cuts)]
            yield Run(voices.get((start, end)), pieces)
