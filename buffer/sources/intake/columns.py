"""What people call the fields of a fact, in a header or as a key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from ...common.ids import slug
from ...errors import BadFile, choose

REQUIRED = ("entity", "attribute", "value")
IGNORE = "ignore"
POINT_OF_VIEW = "point_of_view"
_SYNONYMS = {
    "entity": "subject, who, what, who what, who or what, character, thing, name, entity id",
    "attribute": "predicate, property, relation, relationship, attr, key, field",
    "value": "object, val",
    "value_type": "type",
    "valid_from": "from, start, starts, since, begin, time, story time, when, date, day, at, "
    "start date, start time",
    "valid_to": "to, until, till, end, ends, valid until, end date, end time",
    "step": "",
    "timeless": "",
    "told_at": "told, told in, chapter, scene, revealed, revealed at, revealed in",
    "frame": "",
    POINT_OF_VIEW: "perspective, pov, viewpoint, narrator",
    "status": "",
    "source": "source doc, speaker, said by, claimed by",
    "heard_from": "",
    "confidence": "certainty",
    "caused_by": "cause, because of",
    "aliases": "alias, also called, other names",
    "takes": "travel time, journey time",
    "mode": "",
    "quote": "quotation",
    "correction": "",
    "guessed": "",
    "world_id": "",
    IGNORE: "note, comment, remark, memo, todo, id, no, row, index, recorded at",
}
FIELDS = tuple(name for name in _SYNONYMS if name != IGNORE)
# What a column of a scene list or a sheet may be, besides.
ROLES = (
    "name", "title", "chapter", "scene", "date", "time", "weekday", "pov", "location", "characters",
    "witnesses", "items", "summary", "dies", "destroyed", "relies_on",
)  # fmt: skip
PROPERTY = "property:"
_ASIDE = re.compile(r"\(.*\)|\[.*\]")


def squeezed(header: str) -> str:
    return slug(header).replace("_", "") or header.strip()


_FIELD_OF = {"#": IGNORE} | {
    squeezed(spelling) + plural: field
    for plural in ("s", "")
    for field, others in _SYNONYMS.items()
    for spelling in (field, *others.split(", "))
    if spelling
}
_FIELD_OF |= {"entities": "entity", "properties": "attribute"}


@lru_cache(maxsize=1024)
def _usual_field(header: str) -> str | None:
    return _FIELD_OF.get(squeezed(_ASIDE.sub("", header[:200])))


class Headers:
    """`chosen` says which field a header stands for, or that its column is to be ignored."""

    def __init__(self, chosen: Mapping[str, str] | None) -> None:
        self.chosen = {
            squeezed(header): field
            if str(field).startswith(PROPERTY) and slug(field) != "property"
            else choose(f"The field for `{header}`", field, [*_SYNONYMS, *ROLES, f"{PROPERTY}NAME"])
            for header, field in (chosen or {}).items()
        }

    def field(self, header: object) -> str | None:
        if not isinstance(header, str):
            return None
        chosen = self.chosen.get(squeezed(header), header) if self.chosen else header
        return chosen if chosen is not header and chosen in _SYNONYMS else _usual_field(chosen)


def names_chapters(header: object) -> bool:
    """Under any other header for the telling, 1.25 is a number."""
    return squeezed(str(header)) != "toldat"


class BadHeader(BadFile):
    """Unlike a bad row, this cannot be skipped: every row would lose a field."""
