"""Keeps a text in a world: its sentences, their mentions, and the story time of each paragraph."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ....common.sentences import sentence_spans
from ....common.times import ALWAYS, Time, is_real
from ....log.parses import Graph
from ....log.texts import Paragraph, Sentence, Span, packed
from ....world.gate import Write
from ....world.items import Draft
from ...dumps.dump import receipt_for
from . import parsing

Place = tuple[str, int]  # a file within the text, and a line


def _uncut(text: str, graphs: Sequence[tuple[int, Graph]]) -> Iterator[tuple[int, int]]:
    """Yield sentences that each hold their graphs whole, so that none outlasts its erased words."""
    starts = [
        start
        for start, _ in sentence_spans(text)
        if not any(at < start < at + len(graph.text) for at, graph in graphs)
    ]
    return zip(starts, [*starts[1:], len(text)], strict=True)


def in_sentences(
    paragraphs: Sequence[parsing.Paragraph],
    mentions: Iterable[tuple[int, Span]] = (),
    parses: Iterable[tuple[int, int, Graph]] = (),
) -> Iterator[Paragraph]:
    """A mention comes with its paragraph's number. A parse has that, and an index into it."""
    spans: dict[int, list[Span]] = defaultdict(list)
    items: dict[int, list[tuple[int, Graph]]] = defaultdict(list)
    scenes: dict[Time, int] = defaultdict(int)
    for number, span in mentions:
        spans[number].append(span)
    for number, at, item in parses:
        items[number].append((at, item))
    for number, each in enumerate(paragraphs):
        sentences = [
            Sentence(
                each.text[start:end],
                [
                    Span(span.entity, span.start - start, span.end - start, span.guessed)
                    for span in spans[number]
                    if start <= span.start < end
                ],
                [item for at, item in items[number] if start <= at < end],
                start,
            )
            for start, end in _uncut(each.text, items[number])
        ]
        told = each.chapter.place
        scenes[told] += each.after_break
        yield Paragraph(
            each.file, each.line, told, ALWAYS, scenes[told], each.heading, each.anchors, sentences
        )


def with_names(paragraph: Paragraph, names: Mapping[str, str]) -> Paragraph:
    """Mark each use of a name as a mention of its entity. A model gives no others."""
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<!\w)(?:{either})(?!\w)")
    sentences = [
        each._replace(mentions=[Span(names[m[0]], *m.span()) for m in pattern.finditer(each.text)])
        for each in paragraph.sentences
    ]
    return paragraph._replace(sentences=sentences)


def _timed(
    write: Write, paragraphs: Sequence[Paragraph], facts: Iterable[tuple[Place, Draft]]
) -> Iterator[Paragraph]:
    """A paragraph has the time of its last fact or, if it has none, of the next paragraph's."""
    times: dict[Place, Time] = {}
    for place, draft in facts:
        if draft.valid_from is not None and is_real(draft.valid_from):
            times[place] = max(times.get(place, ALWAYS), draft.valid_from)
    if not times:  # nothing says when it happens, so no earlier read may have it
        times["", 0] = max(filter(is_real, write.view().call("moment")), default=ALWAYS)
    places = sorted(times)
    for each in paragraphs:
        found = bisect_left(places, (each.file, each.line))
        yield each._replace(time=times[places[min(found, len(places) - 1)]])


def keep_text(
    write: Write,
    origin: str,
    frame: str,
    paragraphs: Sequence[Paragraph],
    facts: Iterable[tuple[Place, Draft]] | None = None,
) -> None:
    """`facts` are those that were read from it. Without them, its paragraphs keep their times."""
    view = write.view(frame=frame)
    ids = {m.entity for each in paragraphs for s in each.sentences for m in s.mentions}
    # An entity that is in no fact could not be erased, or was erased and must not come back.
    listed = set(view.call("listed_entity", "")) if ids else set()
    held = {id: view.one("rep", id) in listed for id in ids}

    def kept(sentence: Sentence) -> Sentence:
        return sentence._replace(mentions=[m for m in sentence.mentions if held[m.entity]])

    placed = paragraphs if facts is None else _timed(write, paragraphs, facts)
    text = [each._replace(sentences=list(map(kept, each.sentences))) for each in placed]
    if edition := packed(write.log, origin, frame, text):
        write.remember(*edition, receipt_for((), write.head))
        write.reasoner.forget()
