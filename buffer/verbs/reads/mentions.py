"""Where a manuscript speaks of each person, thing and place."""

from __future__ import annotations

from functools import cache
from typing import Unpack

from ...common.results import Listing, Result
from ...log.mentions import Mentions
from ...world.access import Readable, limited, reading
from ...world.perspective import Perspective
from ..arguments import entity_argument


class Mention(Result):
    """A name, a description or a pronoun. It is `guessed` if it might mean someone else.

    `start` and `end` count characters of the text as given or, in a format such as `.docx`, of the
    paragraph that `line` counts. `file` is None for a text that was given to `ingest`.
    """

    entity: str
    start: int
    end: int
    guessed: bool
    file: str | None
    line: int
    told_at: int | float


def mentions(
    world: Readable, entity: str | None = None, **perspective: Unpack[Perspective]
) -> Listing[Mention]:
    """List what the built-in reader took to refer to an entity, or to any, in the text's order."""
    wanted = None if entity is None else entity_argument(entity)
    with reading(limited(world, perspective), perspective) as view:
        axes, listed = view.axes, set(view.call("listed_entity", ""))
        merged = cache(lambda id: view.one("rep", id) or id)
        found = []
        for origin, own in Mentions(view.reasoner.log, axes.asserted_as_of).by_origin(axes.frame):
            is_named = view.confinement.is_open and not origin.startswith("manuscript:")
            for each in sorted(own, key=lambda m: (m.told_at, m.file, m.line, m.start, m.entity)):
                id = merged(each.entity)
                is_told = each.told_at <= axes.told_as_of and each.time <= axes.as_of
                if is_told and id in listed and (wanted is None or id == merged(wanted)):
                    fields = {"entity": id, "file": origin + each.file if is_named else None}
                    found.append(each._asdict() | fields)
        found.sort(key=lambda fields: fields["told_at"])
        return Listing(
            Mention.of_fields({name: each[name] for name in Mention.model_fields}, view.chronology)
            for each in found
        )
