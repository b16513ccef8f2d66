"""Writes the facts for a scene or a thing, whichever kind of file lists it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....common.chronology.chapters import path_of
from ....common.ids import slug
from ....common.names import name_key
from ....world import standard
from ...files import Entry
from ...intake.cells import MISSING
from ...intake.kin import is_kin_word
from ...intake.remarks import listed_as, remark_means
from ...intake.several import parts_of
from ...intake.telling import SCENE, Named

_NOBODY = {
    "none",
    "nobody",
    "no one",
    "no",
    "?",
    "tbd",
    "unknown",
    "various",
    "omniscient",
    *MISSING,
}
_REMARK = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_REVEALED = re.compile(
    r"(?:(.+?)_)??(?:chapter_)?(?:revealed|reveal|told)(?:_in|_at)?(?:_chapter)?"
)
_SYNONYMS = {
    "born": "birth, birthday, birthdate, birth_date, date_of_birth, dob, year_of_birth, birth_year",
    "died": "death, death_date, date_of_death, dod, year_of_death",
    "alias": "aliases, nickname, nicknames, aka, also_called, other_names, also_known_as",
    "connects_to": "connections, connects, exits, connected_to",
    "kind": "type, category",
}
_USUAL = {each: name for name, others in _SYNONYMS.items() for each in others.split(", ")}
_PEOPLE = {"partner", "friend", "friends", "owner", "owned_by", "held_by", "carried_by", "worn_by"}
_PLACES = {"in", "location", "located_in", "part_of", "connects_to", "adjacent_to", "leads_to"}
_DATED = {"born", "died", "destroyed"}


def names_in(cell: Any, *, people: bool = True) -> list[str]:
    """Split a list of names. Salt and Pepper may be one thing, so only people split at "and"."""
    if isinstance(cell, list):
        return [name for each in cell for name in names_in(each, people=people)]
    if isinstance(cell, Named):
        return [cell]
    text = "" if cell is None or isinstance(cell, bool) else str(cell)
    # A remark's own commas do not divide the list, so its clauses are marked off by colons.
    text = _REMARK.sub(lambda found: re.sub(r"\s*([,;|/&\n]| and )\s*", ": ", found[0]), text)
    parts = parts_of(text, lambda _: False, people=True) if people else re.split("[,;|\n]", text)
    parts = (
        [each for part in parts for each in part.split(",")]
        if ";" in text or "\n" in text
        else parts
    )
    return [
        part.strip(" -*•") for part in parts if part.strip(" -*•").lower() not in {"", *_NOBODY}
    ]


def _is_tally(cell: Any) -> bool:
    """Whether a cell under Cousins or Twin says how many, or yes or no, and names nobody."""
    return str(cell).isdecimal() or str(cell).lower() in ("yes", "no", "true", "false")


def _bare(name: str, space: str) -> Named:
    return Named(_REMARK.sub("", name).strip() or name, space)


def _fact(entity: Any, attribute: str, value: Any, **more: Any) -> dict[str, Any]:
    kind = {"value_type": "entity"} if isinstance(value, Named) else {}
    return {"entity": entity, "attribute": attribute, "value": value, **kind, **more}


@dataclass
class Scene:
    """`start` is None if nothing says when it is. With `end`, its people stay only until then."""

    place: str
    key: str
    title: str
    told: Any = None
    start: Any = None
    end: Any = None
    locations: Sequence[str] = ()
    roles: dict[str, list[str]] = field(default_factory=dict)
    properties: list[tuple[str, Any]] = field(default_factory=list)


class Facts:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._sets: set[str] = set()

    def add(
        self, place: str, entity: Any, attribute: str, values: Sequence[Any], **more: Any
    ) -> None:
        self._allow(place, attribute, len(values))
        self.entries += [Entry(place, _fact(entity, attribute, value, **more)) for value in values]

    def _allow(self, place: str, attribute: str, count: int) -> None:
        """Declare an attribute to be a set if it is given several values at once."""
        if count > 1 and attribute not in self._sets:
            self._sets.add(attribute)
            if standard.spelling(attribute).attribute not in dict(standard.table("built_in")):
                self.entries.append(Entry(place, _fact(f"attr:{attribute}", "arity", "set_valued")))

    def add_property(self, place: str, entity: Any, written: str, cell: Any, **more: Any) -> None:
        attribute = _USUAL.get(written, written)
        names_people = attribute in _PEOPLE or (is_kin_word(attribute) and not _is_tally(cell))
        if isinstance(cell, Exception):
            self.entries.append(Entry(place, cell))
        elif names_people or attribute in ("holds", "carries", "wears"):
            space = "person" if names_people else "obj"
            names = names_in(cell, people=space == "person")
            self.add(place, entity, attribute, [_bare(name, space) for name in names], **more)
        elif attribute in _PLACES:
            is_one = attribute in ("in", "location", "located_in", "part_of")
            names = (
                [str(cell)]
                if is_one and not isinstance(cell, list)
                else names_in(cell, people=False)
            )
            names = [name for name in names if name.lower() not in _NOBODY]
            self.add(
                place,
                entity,
                attribute,
                [Named(n, "place") for n in names[: 1 if is_one else None]],
                **more,
            )
        elif attribute == "alias":
            self.add(place, entity, attribute, list(map(str, names_in(cell, people=False))), **more)
        elif attribute == "alive":  # a sheet says that they die, and not when
            if str(cell).lower() in ("no", "false", "n"):
                self.add(place, entity, "dead", [True], **more)
        else:
            for value in (
                [cell] if not isinstance(cell, list) else cell[:1] if attribute == "kind" else ()
            ):
                if not (isinstance(value, str) and value in MISSING):
                    is_text = attribute not in _DATED and not isinstance(value, Named)
                    self.add(
                        place,
                        entity,
                        attribute,
                        [value],
                        **more,
                        **({"value_type": "literal"} if is_text else {}),
                    )
            if isinstance(cell, list) and attribute != "kind":
                self.add(place, entity, attribute, cell, **more)

    def add_thing(self, place: str, name: Named, properties: Sequence[tuple[str, Any]]) -> None:
        """Add a sheet's row. A column such as "Secret revealed" gives the chapter for Secret."""
        is_typed = any(_USUAL.get(attribute, attribute) == "kind" for attribute, _ in properties)
        if name.space and not is_typed:
            self.add(place, name, "kind", ["object" if name.space == "obj" else name.space])
        elif not properties:
            self.add(place, name, "name", [str(name)])
        chapters = _revealed(properties)
        for attribute, cell in properties:
            told = chapters.get(attribute)
            when = {} if told is None else {"told_at": told, "timeless": True}
            self.add_property(place, name, attribute, cell, **when)

    def add_scenes(self, scenes: Sequence[Scene], prefix: str, *, is_dated: bool) -> None:
        """Unless the list `is_dated`, its scenes happen in the order of the telling."""
        names = {
            name_key(n)
            for s in scenes
            for group in (s.locations, *(s.roles.get(r, ()) for r in ("characters", "items")))
            for n in group
        }
        keys, titles = Counter[str](), Counter[str]()
        for scene in scenes:
            key, title = slug(f"{prefix} {scene.key}") or "scene", scene.title
            title = f"Scene: {title}" if name_key(title) in names else title
            keys[key] += 1
            titles[name_key(title)] += 1
            event = f"event:{key}" + (f"_again_{keys[key]}" if keys[key] > 1 else "")
            title += f" ({titles[name_key(title)]})" if titles[name_key(title)] > 1 else ""
            self._add_scene(scene, event, title, is_placed=scene.start is not None or not is_dated)

    def _add_scene(self, scene: Scene, event: str, title: str, *, is_placed: bool) -> None:
        place, when = scene.place, {} if scene.told is None else {"told_at": scene.told}
        if not is_placed:
            when["timeless"] = True
        else:
            when |= {SCENE: event} | ({} if scene.start is None else {"valid_from": scene.start})
        self.add(place, event, "name", [title], **when)
        kinds = [cell for key, cell in scene.properties if _USUAL.get(key, key) == "kind"]
        if not any(key == "kind" for key, _ in scene.properties):
            self.add(place, event, "kind", ["scene"], **when)
        if any(kind not in ("scene", *_timeline_kinds()) for kind in kinds):
            self.add(place, event, "scene", [True], **when)
        rooms = [Named(name, "place") for name in scene.locations]
        self.add(place, event, "in" if len(rooms) == 1 else "setting", rooms, **when)
        listed = list(_listed(scene))
        for attribute, count in Counter(attribute for attribute, _, _ in listed).items():
            self._allow(place, attribute, count)
        for attribute, thing, remark in listed:
            self.add(place, event, attribute, [thing], **when, **remark)
        viewpoints = dict.fromkeys(_bare(name, "person") for name in scene.roles.get("pov", ()))
        self.add(place, event, "pov", list(viewpoints), **when)
        stay = when if scene.end is None else when | {"valid_to": scene.end}
        there = {thing: remark for attribute, thing, remark in listed if attribute != "mentions"}
        for thing, remark in there.items() if len(rooms) == 1 and is_placed else ():
            self.add(place, thing, "in", rooms, **stay, **remark)
        for role, space, attribute, value in (
            ("dies", "person", "alive", False),
            ("destroyed", "obj", "destroyed", True),
        ):
            for name in scene.roles.get(role, ()):
                if is_placed:
                    self.add(place, _bare(name, space), attribute, [value], **when, caused_by=event)
        self.add(
            place,
            event,
            "caused_by",
            [Named(name, "event") for name in scene.roles.get("caused_by", ())],
            **when,
        )
        for needed in scene.roles.get("relies_on", ()):
            self.add(place, event, "relies_on", [needed], **when)
        for attribute, cell in scene.properties:
            self.add_property(place, event, attribute, cell, **when)


def _revealed(properties: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Return the chapter for each column that has one. Revealed alone is for the one before it."""
    chapters, before = {}, ""
    for column, cell in properties:
        found = _REVEALED.fullmatch(column)
        if found and path_of(str(cell)):
            chapters[found[1] or before] = chapters[column] = cell
        before = column
    return chapters


def _timeline_kinds() -> list[str]:
    return [kind for (kind,) in standard.table("timeline_kind")]


def _remark(name: str) -> str:
    return "; ".join(_REMARK.findall(name))


def _listed(scene: Scene) -> Iterator[tuple[str, Named, dict[str, str]]]:
    """Yield each person and thing in a scene: its attribute, its name, and any remark's field."""
    for roles, usual in ((("pov", "characters"), "agent"), (("witnesses",), "witness")):
        remarks: dict[Named, str] = {}
        for name in (name for role in roles for name in scene.roles.get(role, ())):
            remark, bare = _remark(name), _bare(name, "person")
            is_telling = remark and remark_means(remark) != "on_stage"
            remarks[bare] = remark if is_telling else remarks.get(bare, "")
        for bare, remark in remarks.items():
            attribute = listed_as(remark, usual) if remark else usual
            yield attribute, bare, {"remark": remark} if remark else {}
    for name in dict.fromkeys(scene.roles.get("items", ())):
        remark = _remark(name)
        yield listed_as(remark, "prop") if remark else "prop", _bare(name, "obj"), {}
