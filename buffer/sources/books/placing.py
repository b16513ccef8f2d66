"""Places what a model reads: its chapters in the telling, and its facts in story time."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ...common.chronology.chapters import Label
from ...common.chronology.steps import SUBSTEP
from ...common.times import Time, is_real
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


def put_in_order(
    screen: Screen, first_fact: int, placed: Mapping[int, str], now: Time, slot: Slot, later: int
) -> None:
    """Give undated facts the order of their words, ending at `slot`, so that a read sees all.

    Items before `first_fact` are the registry's, and come first. `placed` has the words that place
    an item if its own do not. Room is left for `later` facts, of other chunks.
    """
    undated = [d for d in screen.drafts if d.valid_from in (None, now) and not d.timeless]
    spans = {
        d.number: screen.chunk.span_of(placed.get(d.number) or (d.details or {})["quote"])
        for d in undated
        if d.number >= first_fact
    }
    from_end = {span: n for n, span in enumerate(sorted(set(spans.values()), reverse=True))}
    earliest = max(from_end.values(), default=0)
    moment = screen.reader.axis.period(slot[0])
    for draft in undated:
        behind = later + (from_end[spans[draft.number]] if draft.number in spans else earliest)
        # Nearly even, and never a whole step however long the text is.
        step = round(slot[1] - behind * SUBSTEP / (1 + behind * SUBSTEP), 9)
        if (slot[0], step) != (now, 1):
            draft.step = step
            screen.reader.settle_step(draft, moment, step)
