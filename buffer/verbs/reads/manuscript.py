"""The text of a world, as far as a read may see it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ...log.texts import Paragraph
from ...world.reasoner import View

_UNNAMED = ("manuscript:", "prose:")  # the origins of texts that were given to `ingest`


def paragraphs_in(view: View) -> list[Paragraph]:
    """Return the prose that was read into the view's frame, in the order of the telling.

    `file` is the whole name, or "" if the text has none or the read may not cite files.
    """
    chapters = sorted(_chapters(view), key=lambda own: (own[0].told_at, own[0].time, own[0].scene))
    return [each for own in chapters for each in own if each.time <= view.axes.as_of]


def _chapters(view: View) -> Iterator[list[Paragraph]]:
    axes = view.axes
    for edition in view.reasoner.texts.newest(axes.asserted_as_of):
        if edition.fields.get("frame") != axes.frame:
            continue
        is_named = view.confinement.is_open and not edition.origin.startswith(_UNNAMED)
        for told_at, own in groupby(edition.paragraphs, lambda each: each.told_at):
            if told_at <= axes.told_as_of:
                yield [p._replace(file=edition.origin + p.file if is_named else "") for p in own]
