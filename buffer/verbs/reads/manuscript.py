"""The text of a world, as far as a read may see it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ...common.sentences import sentence_spans
from ...common.values import FALSE, TRUE
from ...log.places import Places
from ...log.record import TOLD_AT, VALID_FROM, details
from ...log.texts import Paragraph, Sentence
from ...world.reasoner import View

_UNNAMED = ("manuscript:", "prose:")  # the origins of texts that were given to `ingest`


def paragraphs_in(view: View) -> list[Paragraph]:
    """Return the prose that was read into the view's frame, in the order of the telling.

    `file` is the whole name, or "" if the text has none or the read may not cite files.
    """
    chapters = sorted(_chapters(view), key=lambda own: (own[0].told_at, own[0].time, own[0].scene))
    told = (each for own in chapters for each in own if each.time <= view.axes.as_of)
    # A model's reading of a longer draft repeats the paragraphs of a chunk that has grown.
    return list({(each.file, each.told_at, each.line, each.text): each for each in told}.values())


def speeches_in(view: View, *, quoted: bool) -> list[tuple[list[str], Paragraph]]:
    """Return the speeches that the view holds as rows, in order, each with its sure speakers.

    Those that were read from prose are included if `quoted` is set. An unknown line is 0.
    """
    lines = view.call("spoken_line", TRUE if quoted else FALSE)
    is_open = view.confinement.is_open and lines
    places, found = Places(view.reasoner.log).of_rows() if is_open else {}, []
    for event, words, seq in lines:
        row, text = view.records[seq], " ".join(words.split())
        file, _, line = places.get(seq, "").rpartition(":")
        if not line.isdecimal():
            file, line = "", str(details(row).get("line"))
        own = [Sentence(text[start:end], start=start) for start, end in sentence_spans(text)]
        where = file, int(line) if line.isdecimal() else 0, row[TOLD_AT], row[VALID_FROM]
        found.append((row[TOLD_AT], row[VALID_FROM], event, Paragraph(*where, sentences=own)))
    return [(sorted(view.call("line_speaker", event)), each) for *_, event, each in sorted(found)]


def _chapters(view: View) -> Iterator[list[Paragraph]]:
    axes = view.axes
    for edition in view.reasoner.texts.newest(axes.asserted_as_of):
        if edition.fields.get("frame") != axes.frame:
            continue
        is_named = view.confinement.is_open and not edition.origin.startswith(_UNNAMED)
        for told_at, own in groupby(edition.paragraphs, lambda each: each.told_at):
            if told_at <= axes.told_as_of:
                yield [p._replace(file=edition.origin + p.file if is_named else "") for p in own]
