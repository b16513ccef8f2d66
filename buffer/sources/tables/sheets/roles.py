"""What each column of a writer's table is for, by its header."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ....common.ids import slug
from ...intake.columns import IGNORE, PROPERTY, squeezed

_SCENE_ROLES = {
    "chapter": "ch, chap, chapter no, chapter number, episode, kapitel, chapitre",
    "scene": "sc, scene no, scene number, scene id, seq, sequence",
    "title": "scene title, scene name, name, event, heading",
    "date": "when, story date, start date, start, day, story day, story time, date time, year",
    "time": "time of day, start time, clock, hour",
    "weekday": "day of week, day of the week",
    "pov": "point of view, viewpoint, pov character, narrator, viewpoint character, perspective",
    "location": "setting, place, where, room, scene location",
    "characters": "cast, who, people, present, characters present, who is there, who s there, "
    "other characters, characters in scene, participants, featuring, "
    "focus character",
    "witnesses": "witness, observers",
    "items": "objects, props, things, key items, key objects, prop",
    "summary": "synopsis, description, what happens, action, events, scene summary, beat",
    "dies": "who dies, deaths, death, died, killed",
    "destroyed": "items destroyed",
    "caused_by": "cause, because of",
    "relies_on": "relies on, needs to know",
    IGNORE: "words, word count, wordcount, target, status, draft, id, no, row, colour, color, "
    "done, page, document, line, chars, pars, level",
}
SPACES = {
    "person": "character, person, people, cast, who, dramatis personae, npc",
    "place": "place, location, setting, room, town, city",
    "obj": "item, object, prop, thing, artifact, artefact",
}
_NAMES = {"name", "fullname", "title", "label"}
PERSONAL = {
    "born", "birth", "birthday", "birthdate", "dateofbirth", "dob", "died", "age", "eyes",
    "eyecolour", "eyecolor", "hair", "haircolour", "haircolor", "mother", "father", "parents",
    "gender", "sex", "occupation", "spouse", "siblings", "role", "job",
}  # fmt: skip
_FACTUAL = {"attribute", "property", "predicate", "attr"}
_ASIDE = re.compile(r"\(.*\)|\[.*\]")


def _by_spelling(table: Mapping[str, str]) -> dict[str, str]:
    pairs = [
        (squeezed(each), role) for role, more in table.items() for each in (role, *more.split(", "))
    ]
    return (
        {word.removesuffix("s"): role for word, role in pairs}
        | {f"{word}s": role for word, role in pairs}
        | dict(pairs)
    )


_ROLE_OF, _SPACE_OF = _by_spelling(_SCENE_ROLES) | {"#": "scene"}, _by_spelling(SPACES)
_ROLE_OF |= {"char": "characters"}


def word_of(header: Any) -> str:
    return squeezed(_ASIDE.sub("", header[:200])) if isinstance(header, str) else ""


def aside_of(header: Any) -> str:
    """Return what a header has in brackets."""
    found = _ASIDE.search(str(header)[:200])
    return found[0][1:-1].strip() if found else ""


def property_of(header: Any) -> str:
    return slug(_ASIDE.sub("", str(header)[:200])) or slug(str(header))


def space_named(words: str) -> str:
    """Of a sheet called "Main characters", or a column called "Item name"."""
    found = (_SPACE_OF.get(word) for word in slug(words).split("_"))
    return next(filter(None, found), "")


def _chosen(header: Any, chosen: Mapping[str, str]) -> str:
    role = chosen.get(squeezed(header), "") if isinstance(header, str) else ""
    return {
        "valid_from": "date",
        "told_at": "chapter",
        "point_of_view": "pov",
        "entity": "name",
    }.get(role, role)


def scene_role(header: Any, chosen: Mapping[str, str]) -> str:
    return _chosen(header, chosen) or _ROLE_OF.get(word_of(header), "")


def scene_roles(header: Sequence[Any], chosen: Mapping[str, str]) -> list[str] | None:
    """A role for each column, or "" for a property. None unless it heads a list of scenes."""
    roles = [scene_role(cell, chosen) for cell in header]
    found, words = set(roles), set(map(word_of, header))
    if "name" in found or words & _FACTUAL or len(words & PERSONAL - {"died"}) > 1:
        return None
    has_order = bool(found & {"chapter", "scene", "date"})
    is_peopled = bool(found & {"characters", "pov"})
    is_titled = "title" in found and "name" not in words
    is_list = (is_peopled and (has_order or is_titled or {"location", "summary"} <= found)) or (
        bool(found & {"chapter", "scene"})
        and bool(found & {"location", "summary"})
        and "name" not in words
    )
    return roles if is_list else None


def name_column(header: Sequence[Any], chosen: Mapping[str, str]) -> int | None:
    """Where a sheet of things has their names."""
    words = list(map(word_of, header))
    for place, cell in enumerate(header):
        if _chosen(cell, chosen) == "name":
            return place
    if set(words) & _FACTUAL or len(list(filter(None, words))) < 2 or words[1:] == ["value"]:
        return None
    named = [
        n
        for n, word in enumerate(words)
        if word in _NAMES or word.removesuffix("name") in _SPACE_OF
    ]
    plain = [n for n in named if words[n].endswith("name")]
    first = next((n for n, word in enumerate(words) if word and word not in ("id", "no", "#")), 0)
    return plain[0] if plain else first if first in named else None


def space_of(header: Sequence[Any], at: int, title: str) -> str:
    """What kind of thing a sheet lists, or "" if nothing says."""
    is_personal = bool(set(map(word_of, header)) & PERSONAL)
    return space_named(str(header[at])) or space_named(title) or ("person" if is_personal else "")


def chosen_property(header: Any, chosen: Mapping[str, str]) -> str:
    """A column's property, or IGNORE."""
    role = _chosen(header, chosen)
    if role == IGNORE or (not role and word_of(header) in ("id", "no", "#", "row")):
        return IGNORE
    return role.removeprefix(PROPERTY) if role.startswith(PROPERTY) else role or property_of(header)
