"""Puts a book's text together again from BookNLP's `.tokens`, and finds its chapters."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ....common.chronology.chapters import Label
from ....log.texts import Paragraph, Span
from ..documents.model import Text
from ..documents.outline import book_of
from ..reader import parsing
from ..reader.keeping import in_sentences
from .spacing import without_italics
from .tables import Mention, Token

STEPS_OF_TELLING = 40  # where there are no chapters


def step_of(token: int, length: int) -> Label:
    return Label(1 + token * STEPS_OF_TELLING // length)


class Narration:
    """`_starts` and `_ends` say where each token stands in `_text`, which is one long line."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        parts: list[str] = []
        blocks: list[Text] = []
        at, offsets = 0, dict[int, int]()
        for _, run in groupby(tokens, lambda token: token.paragraph):
            own, first, is_spaced = list(run), len(parts), False
            offsets[own[0].line] = at
            for before, token in zip([own[0], *own], own, strict=False):
                word = "" if token.word == "_" else without_italics(token.word)
                is_spaced = (is_spaced or token.start > before.end) and len(parts) > first
                if word:
                    parts.append(f" {word}" if is_spaced else word)
                    at, is_spaced = at + len(parts[-1]), False
                self._starts.append(at - len(word))
                self._ends.append(at)
            if len(parts) > first:
                blocks.append(Text("".join(parts[first:]), "", own[0].line))
                parts.append(" ")
                at += 1
        self._text = "".join(parts)
        self._paragraphs = list(parsing.paragraphs(book_of(blocks))) if blocks else []
        self._offsets: list[int] = []
        self._lasts: list[int] = []  # each paragraph's last token
        at = 0
        for each in self._paragraphs:
            at = max(at, offsets.get(each.line, at))
            self._offsets.append(at := max(at, self._text.find(each.text, at)))
            self._lasts.append(bisect_left(self._starts, at := at + len(each.text)) - 1)
        if len({each.chapter for each in self._paragraphs}) == 1:
            self._paragraphs = [
                each._replace(chapter=step_of(last, len(tokens)))
                for each, last in zip(self._paragraphs, self._lasts, strict=True)
            ]

    def __bool__(self) -> bool:
        return bool(self._paragraphs)

    def words(self, first: int, last: int) -> str:
        return self._text[self._starts[first] : self._ends[last]].strip()

    def _paragraph_at(self, token: int) -> int:
        """A heading goes with the paragraph that follows it."""
        return min(bisect_left(self._lasts, token), len(self._lasts) - 1)

    def chapter(self, token: int) -> Label:
        return self._paragraphs[self._paragraph_at(token)].chapter

    def paragraphs(
        self, mentions: Sequence[Mention], ids: Mapping[int, str]
    ) -> Iterator[Paragraph]:
        """A paragraph's time is that of its last token, so no earlier read has any of it."""
        spans = []
        for each in mentions:
            start, end = self._starts[each.token], self._ends[each.last]
            number = bisect_right(self._offsets, start) - 1
            if each.character in ids and number >= 0 and each.last <= self._lasts[number]:
                at = self._offsets[number]
                span = Span(ids[each.character], start - at, end - at, each.form != "PROP")
                spans.append((number, span))
        for kept, last in zip(in_sentences(self._paragraphs, spans), self._lasts, strict=True):
            yield kept._replace(time=last, scene=max(kept.scene, 1))
