"""Places what a model reads: its chapters in the telling, and its facts in story time."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ...common.chronology.chapters import Label
from ...common.chronology.steps import SUBSTEP
from ...common.times import Time, is_real
from ...world.items import Draft
from ...world.reasoner import View
from .screening import Screen

Slot = tuple[Time, int]  # a moment, and a step of it


def tellings(
    chapters: Sequence[Label], earlier: Mapping[Label, Time], latest: Time
) -> dict[Label, Label]:
    """Chapters keep their own places, unless the world has told those already: then they count on.

    `earlier` are the places that this text's chapters were given before.
    """
    is_first = not latest or all(chapter.place > latest for chapter in chapters)
    if all(own.place == told for own, told in earlier.items()) if earlier else is_first:
        return {chapter: chapter for chapter in chapters}
    fresh = [chapter for chapter in dict.fromkeys(chapters) if chapter not in earlier]
    start = math.floor(max([0, latest, *earlier.values()])) + 1
    places = {chapter: n for n, chapter in enumerate(fresh, start)} | dict(earlier)
    return {chapter: Label(place) for chapter, place in places.items()}


def reached(screen: Screen, since: Time) -> Time:
    """The latest time that a chunk narrates. A plan or a prophecy does not move the clock."""
    teller = screen.reader.defaults.get("source", "")
    times = [
        draft.valid_from
        for draft in screen.drafts
        if draft.valid_from is not None and is_real(draft.valid_from) and draft.source == teller
        if (draft.details or {}).get("mode", "narrated") == "narrated"
    ]
    return max([since, *times])


def undated(screen: Screen, view: View, now: Time) -> list[Draft]:
    """The facts of the present. A name or a passage is left for the gate to make timeless."""
    return [
        draft
        for draft in screen.drafts
        if draft.valid_from in (None, now) and not draft.timeless
        if not view.call("timeless_by_default", draft.attribute)
        or not view.call("may_be_timeless", draft.entity)
    ]


def put_in_order(
    screen: Screen, drafts: Sequence[Draft], placed: Mapping[int, str], slot: Slot, later: int
) -> None:
    """Give facts the order of their words, ending at `slot`, so that a read sees all.

    `placed` has the words that place an item if its own do not. Room is left for `later` facts, of
    other chunks.
    """
    spans = [
        screen.chunk.span_of(placed.get(d.number) or (d.details or {})["quote"]) for d in drafts
    ]
    from_end = {span: n for n, span in enumerate(sorted(set(spans), reverse=True))}
    if len(from_end) == 1 and slot[1] == 1 and not later:
        return
    moment = screen.reader.axis.period(slot[0])
    for draft, span in zip(drafts, spans, strict=True):
        behind = (later + from_end[span]) * SUBSTEP
        # Nearly even, and never a whole step however long the text is.
        draft.step = round(slot[1] - behind / (1 + behind), 9)
        screen.reader.settle_step(draft, moment, draft.step)
