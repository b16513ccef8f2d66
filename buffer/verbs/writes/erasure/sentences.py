"""Takes erased words out of the text that a world was read from, a sentence at a time."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from ....common.times import Time
from ....log.record import Row, details
from ....log.store import Batch
from ....log.texts import Paragraph, Sentence, editions_in
from ....world.items import Draft
from .reach import Reach
from .words import BLANK, Words

BLANK_SENTENCE = f"{BLANK} "
_RUN_IN_LINE, _RUN_IN_CHAPTER = 3, 6  # words in a row that show a sentence to be the one quoted


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _runs(words: Sequence[str], length: int) -> set[tuple[str, ...]]:
    return set(zip(*(words[n:] for n in range(length)), strict=False))


class Quotations:
    """Finds the sentences that some facts were read from.

    A quotation may be clipped, span sentences, or join the parts of a speech around "she said".
    """

    def __init__(self, facts: Iterable[tuple[Row | Draft, dict[str, object]]]) -> None:
        self._by_line: dict[tuple[Time, object], set[tuple[str, ...]]] = defaultdict(set)
        self._by_chapter: dict[Time, set[tuple[str, ...]]] = defaultdict(set)
        for fact, more in facts:
            if isinstance(quote := more.get("quote"), str) and quote != BLANK:
                words = _words(str(fact.value) if fact.attribute == "text" else quote)
                self._by_line[fact.told_at, more.get("line")].add(words)
                self._by_chapter[fact.told_at] |= _runs(words, _RUN_IN_CHAPTER)
        # A model's quotation has its own line, which need not be its paragraph's first.
        self._whole: dict[Time, set[str]] = defaultdict(set)
        for (told, _), quotes in self._by_line.items():
            self._whole[told] |= {" ".join(q) for q in quotes if 1 < len(q) < _RUN_IN_CHAPTER}

    def include(self, paragraph: Paragraph, sentence: Sentence) -> bool:
        if paragraph.told_at not in self._by_chapter or not (own := _words(sentence.text)):
            return False
        spaced = f" {' '.join(own)} "
        return (
            not self._by_chapter[paragraph.told_at].isdisjoint(_runs(own, _RUN_IN_CHAPTER))
            or any(f" {quote} " in spaced for quote in self._whole[paragraph.told_at])
            or any(
                {*own} <= {*quote}
                or {*quote} <= {*own}
                or _runs(own, _RUN_IN_LINE) & _runs(quote, _RUN_IN_LINE)
                for quote in self._by_line.get((paragraph.told_at, paragraph.line), ())
            )
        )


def without(
    paragraphs: Iterable[Paragraph], is_erased: Callable[[Paragraph, Sentence], bool]
) -> Iterator[Paragraph]:
    """Blank the sentences and the headings that were erased."""
    for each in paragraphs:
        kept = [
            Sentence(BLANK_SENTENCE, start=s.start) if is_erased(each, s) else s
            for s in each.sentences
        ]
        is_titled = each.heading and not is_erased(each, Sentence(each.heading))
        yield each._replace(sentences=kept, heading=each.heading if is_titled else "")


class TextRedaction:
    """`digests` are the editions that must change.

    `untraced` are the sentences that an import could not know again by their mentions or facts.
    """

    def __init__(self, reach: Reach, batches: Iterable[Batch]) -> None:
        editions = list(editions_in(batches))
        quoted = Quotations((row, details(row)) for row in reach.gone.values() if editions)
        sought = Words(filter(reach.words.are_in, reach.sought))
        ids = Words(reach.ids, any_case=False)
        traced, said = set[str](), set[str]()
        for paragraph in chain.from_iterable(each.paragraphs for each in editions):
            for sentence in (*paragraph.sentences, Sentence(paragraph.heading)):
                is_mentioned = any(each.entity in reach.ids for each in sentence.mentions)
                if is_mentioned or quoted.include(paragraph, sentence):
                    traced.add(sentence.text)
                elif sought.are_in(sentence.text) or (reach.ids and ids.are_in(sentence.parse)):
                    said.add(sentence.text)
        gone = (traced | said) - {BLANK_SENTENCE}
        self.untraced = gone - traced
        self.digests: dict[str, str] = {}
        for edition in editions:
            old = edition.fields
            sentences = [
                [BLANK_SENTENCE, [], []] if each[0] in gone else each for each in old["sentences"]
            ]
            paragraphs = [
                each._replace(
                    file=sought.replaced(each.file),
                    heading="" if each.heading in gone else each.heading,
                )
                for each in map(Paragraph._make, old["paragraphs"])
            ]
            new = old | {"sentences": sentences, "paragraphs": list(map(list, paragraphs))}
            if sought.are_in(old["frame"]):
                new = {"frame": BLANK, "sentences": [], "paragraphs": []}
            if new != old:
                self.digests[edition.key] = json.dumps(new, separators=(",", ":"))
