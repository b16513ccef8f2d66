"""Keeps a text's mentions in a world, each with the story time of its paragraph."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from ....common.ids import CANON
from ....common.times import ALWAYS, Time
from ....log.mentions import Mentioned, Mentions, packed
from ....world.gate import Write
from ....world.items import Draft
from ...dumps.dump import receipt_for

Place = tuple[str, int]  # a file within the text, and a line


def keep_mentions(
    write: Write, origin: str, mentions: Sequence[Mentioned], facts: Sequence[tuple[Place, Draft]]
) -> None:
    """A paragraph has the time of its last fact or, if it has none, of the next paragraph's."""
    times: dict[Place, Time] = {}
    for place, draft in facts:
        if draft.valid_from not in (None, ALWAYS):
            times[place] = max(times.get(place, ALWAYS), draft.valid_from)
    places, frame = sorted(times), facts[0][1].frame if facts else CANON

    def time_of(mention: Mentioned) -> Time:
        found = bisect_left(places, (mention.file, mention.line))
        return times[places[min(found, len(places) - 1)]] if places else ALWAYS

    # An entity that is in no fact could not be erased, or was erased and must not come back.
    view = write.view(frame=frame)
    listed = set(view.call("listed_entity", ""))
    held = {id for id in {each.entity for each in mentions} if view.one("rep", id) in listed}
    text = packed(frame, (m._replace(time=time_of(m)) for m in mentions if m.entity in held))
    if key := Mentions(write.log).key_for(origin, text):
        write.remember(key, text, receipt_for((), write.head))
