"""Where a manuscript speaks of each person, thing and place."""

from __future__ import annotations

from bisect import bisect_right
from functools import cache
from typing import Unpack

from ...common.results import Listing, Result
from ...log.texts import Paragraph
from ...world.access import Readable, limited, reading
from ...world.perspective import Perspective
from ..arguments import entity_argument
from .manuscript import paragraphs_in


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


def _offset(paragraph: Paragraph, index: int) -> int:
    """Return where a character stands in the text as given, or else in the paragraph."""
    found = bisect_right(paragraph.anchors, index, key=lambda anchor: anchor[0])
    own, given = paragraph.anchors[found - 1] if found else (0, 0)
    return given + index - own


def mentions(
    world: Readable, entity: str | None = None, **perspective: Unpack[Perspective]
) -> Listing[Mention]:
    """List what the built-in reader took to refer to an entity, or to any, in the text's order."""
    wanted = None if entity is None else entity_argument(entity)
    with reading(limited(world, perspective), perspective) as view:
        listed, found = set(view.call("listed_entity", "")), Listing[Mention]()
        merged = cache(lambda id: view.one("rep", id) or id)
        for at in paragraphs_in(view):
            own = [(s.start + m.start, m, s) for s in at.sentences for m in s.mentions]
            for start, each, sentence in sorted(own, key=lambda one: one[:2]):
                id = merged(each.entity)
                if id in listed and (wanted is None or id == merged(wanted)):
                    end = _offset(at, sentence.start + each.end - 1) + 1
                    fields = {"entity": id, "start": _offset(at, start), "end": end}
                    fields |= {"guessed": each.guessed, "file": at.file or None, "line": at.line}
                    fields |= {"told_at": at.told_at}
                    found.append(Mention.of_fields(fields, view.chronology))
        return found
