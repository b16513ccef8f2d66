"""The passages of a world's text that are likeliest to hold the answer to a question."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from ..common.times import Time, is_real
from ..errors import BadArgument
from ..log.texts import Paragraph
from ..search.sentences import SentenceRanker
from ..text import clipped, printable
from ..verbs.reads.manuscript import paragraphs_in, speeches_in
from ..verbs.why.wording import Wording
from ..world.perspective import READERS
from ..world.reasoner import View

PASSAGES, _MOST_SENTENCES = 3, 3
_LONGEST, _LONGEST_WORDS = 799, 700  # characters, with and without its place
_MOST_ASKED = 500  # characters of a question that count
_LIMIT = re.compile(
    r"(?i)\bas\s+(told\s+by|recorded\s+at)\s+(.+?)(?=\s+as\s|\s+according\s|[?.!\s]*$)"
)
_CHAPTER = re.compile(r"(?i)\bin (chapter \w+)")


class _Sentence(NamedTuple):
    """`names` are those of what it mentions. In a speech that is a row, `speakers` are too."""

    text: str
    names: str
    paragraph: Paragraph
    speakers: str


def _sentences(view: View) -> Iterator[_Sentence]:
    called = cache(lambda id: " ".join(sorted(view.call("text_label", id))))
    prose, wording = paragraphs_in(view), Wording(view)
    speeches = speeches_in(view, quoted=not prose)
    for speakers, paragraph in [*(([], each) for each in prose), *speeches]:
        said_by = " and ".join(map(wording.name, speakers))
        for sentence in paragraph.sentences:
            ids = {*speakers, *(each.entity for each in sentence.mentions)}
            names, text = " ".join(map(called, sorted(ids))), printable(sentence.text.strip())
            width = _LONGEST_WORDS - len(said_by := clipped(said_by, 80)) - len(": ")
            for piece in [text] if len(text) <= width else textwrap.wrap(text, width // 2):
                yield _Sentence(piece, names, paragraph, said_by)


class _Text:
    """All the text that one view may see, ready to be searched."""

    def __init__(self, view: View) -> None:
        self.sentences = own = list(_sentences(view))
        texts, names = [each.text for each in own], [each.names for each in own]
        self.ranker = SentenceRanker(view.reasoner.finder, texts, names)
        self.told = np.array([each.paragraph.told_at for each in own], float)
        self.ends = np.array([self._end(start) for start in range(len(own))], int)

    def _end(self, start: int) -> int:
        """A passage runs on as far as it may, but never into another scene."""
        first, length = self.sentences[start].paragraph, 0
        for end, each in enumerate(self.sentences[start : start + _MOST_SENTENCES], start):
            at, length = each.paragraph, length + len(each.speakers) + len(each.text) + len(" / : ")
            is_elsewhere = (at.file, at.told_at, at.scene) != (
                first.file,
                first.told_at,
                first.scene,
            )
            if end > start and (is_elsewhere or length > _LONGEST_WORDS):
                return end
        return end + 1

    def best(self, question: str, chapter: Time | None) -> Iterator[list[_Sentence]]:
        """Yield passages that do not overlap, each the likeliest of those that are left."""
        is_free = self.told == chapter if chapter in self.told else np.ones(len(self.told), bool)
        scores = self.ranker.scores(question) if self.sentences else None
        if scores is None:
            return
        odds = np.append(0, np.cumsum(np.exp(scores - scores.max())))
        worth = np.round(odds[self.ends] - odds[:-1], 9)
        for _ in range(PASSAGES):
            if is_free.any():
                start = int(np.where(is_free, worth, -1).argmax())
                yield self.sentences[start : self.ends[start]]
                is_free &= (self.ends <= start) | (np.arange(len(worth)) >= self.ends[start])


def _text_in(view: View) -> _Text:
    reasoner = view.reasoner
    reasoner.texts.editions()  # which drops what was derived, if the text has changed
    key = view.axes, view.confinement, reasoner.index.head, reasoner.rules.added
    kept: tuple[object, _Text] | None = reasoner.texts.derived.get(_Text)
    if kept is None or kept[0] != key:
        kept = reasoner.texts.derived[_Text] = key, _Text(view)
    return kept[1]


def _cited(view: View, passage: list[_Sentence]) -> str:
    """Such as `book.md:14 (chapter 2): “…”`, as a fact's source is."""
    first, words, last = passage[0].paragraph, "", None
    for each in passage:
        if each.paragraph is not last:
            words += " /" * bool(words) + f" {each.speakers}:" * bool(each.speakers)
        words, last = f"{words} {each.text}", each.paragraph
    line = f"{first.file}:{first.line}" if first.file else f"line {first.line}" * bool(first.line)
    chapter = Wording(view).chapter(first.told_at) if is_real(first.told_at) else ""
    chapter = clipped(str(view.one("scene_name", first.told_at) or chapter), 45)
    place = printable(f"{line} ({chapter})" if line and chapter else line or chapter or "a speech")
    quotation = f": “{words.strip()}”"
    room = _LONGEST - len(quotation)
    return (place if len(place) <= room else f"…{place[1 - room :]}") + quotation


def _within_limits(view: View, question: str) -> View:
    """The limits that a question ends with hold for its passages, even if it did not parse."""
    for words, given in _LIMIT.findall(question):
        axis = "told_as_of" if words.lower().startswith("told") else "asserted_as_of"
        typed = given.strip("\"'“”‘’")
        limit = READERS[axis](int(typed) if typed.isdecimal() else typed, view.chronology)
        view = view.at(None, **{axis: min(limit, getattr(view.axes, axis))})
    return view


def passages_for(view: View, question: str) -> list[str] | None:
    """Return the likeliest passages with their places, or None if the view holds no text."""
    try:
        view = _within_limits(view, question)
    except BadArgument:
        return None
    text, chapter = _text_in(view), None
    if not text.sentences:
        return None
    asked = _LIMIT.sub("", question)[:_MOST_ASKED]
    if named := _CHAPTER.search(asked):
        with suppress(BadArgument):
            chapter = view.chronology.chapters.label(named[1]).place
    return [_cited(view, passage) for passage in text.best(asked, chapter)]
