"""Reads notes with front matter and `[[links]]`: each is a thing or a scene, named by its file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ...common.ids import slug
from ...errors import BadFile
from ..files import Entry, FactsFile
from ..intake.cells import typed
from ..intake.columns import IGNORE, PROPERTY, Headers
from ..intake.telling import Named
from .note_markup import Field, Note, listed, parse_note
from .sheets.facts import Facts
from .sheets.roles import chosen_property, scene_role, space_named, space_of
from .sheets.scene_lists import add_scene_list

SUFFIXES = (".md", ".markdown")
_TYPES = ("type", "kind", "category")
_SCENE = "scene"
_FLAGS = ("true", "false", "yes", "no")  # `pov: true` is said of a person


def read(file: FactsFile) -> Iterator[Entry]:
    root = Path(file.path).expanduser()
    paths = [Path(each).expanduser() for each in file.members] or [root]
    chosen, facts, scenes, things = Headers(file.columns).chosen, Facts(), [], 0
    notes = [
        path
        for path in paths
        if not any("template" in part.lower() for part in path.relative_to(root).parts)
    ]
    stems = {_key(path.stem): path.stem for path in notes}
    for path in notes:
        name = (
            f"{file.name.rstrip('/')}/{path.relative_to(root).as_posix()}"
            if root.is_dir()
            else file.name
        )
        text = "".join(file._replace(path=str(path), replaces=False).lines())
        try:
            note = parse_note(text)
        except BadFile as error:
            facts.entries.append(Entry(name, error))
            continue
        kind = _what_it_is(note, path.relative_to(root).parts[:-1], chosen)
        if kind == _SCENE:
            cells = {"title": path.stem} | _scene_cells(note.fields, chosen)
            scenes.append(Entry(f"{name}:1", cells))
        elif note.fields or note.links or kind:
            links = [(line, stems[key]) for line, to in note.links if (key := _key(to)) in stems]
            _add_note(facts, name, Named(path.stem, kind), note.fields, links, chosen)
            things += 1
    scenes.sort(key=lambda scene: _in_order(scene.item))
    add_scene_list(facts, scenes, file, "scene")
    if things or scenes:
        file.tell(f"{file.name}: read as notes, on {things:,} things and {len(scenes):,} scenes")
    return iter(typed(facts.entries, file, chapters=True))


def _key(stem: str) -> str:
    """A link ignores case, and macOS stores a file name's accents apart from their letters."""
    return normalize("NFC", stem).casefold()


def _in_order(cells: dict[str, Any]) -> list[Any]:
    words = " ".join(str(cells.get(role, "")) for role in ("chapter", "scene", "title"))
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d{1,9})", words))]


def _add_note(
    facts: Facts,
    name: str,
    thing: Named,
    fields: Sequence[Field],
    links: list[tuple[int, str]],
    chosen: dict[str, str],
) -> None:
    named = [(line, chosen_property(key, chosen), cell) for line, key, cell in fields]
    kinds = [(key, cell) for _, key, cell in named if key in _TYPES]
    facts.add_thing(f"{name}:1", thing, [] if thing.space == "person" else kinds[:1])
    for line, key, cell in named:
        if key not in (IGNORE, *_TYPES) and not (key == "name" and cell == thing):
            facts.add_property(f"{name}:{line}", thing, "alias" if key == "name" else key, cell)
    mentioned = [
        Named(link, "") for link in dict.fromkeys(link for _, link in links) if link != thing
    ]
    facts.add(f"{name}:{links[0][0] if links else 1}", thing, "mentions", mentioned)


def _what_it_is(note: Note, folders: Sequence[str], chosen: dict[str, str]) -> str:
    """Return `scene`, a namespace such as `person`, or "" if nothing says. The surest sign wins."""
    types = [one for _, key, cell in note.fields if key.lower() in _TYPES for one in listed(cell)]
    nested = sorted((tag.split("/") for tag in note.tags), key=len)
    keys = [field.key for field in note.fields]
    stated = [*map(_kind_named, types), *(_kind_of(parts[-1]) for parts in nested)]
    # What has a type of its own, such as `faction`, is no scene for anything else that it has.
    implied = [
        *map(_kind_named, reversed(folders)),
        *(_kind_of(parts[0]) for parts in nested),
        _SCENE if _has_scene_fields(note, folders, chosen) else "",
        *map(space_named, reversed(folders)),
        space_of(["name", *keys], 0, ""),
        *(kind for kind in map(_kind_named, note.tags) if kind != _SCENE),
    ]
    signs = [*stated, *(kind for kind in implied if kind != _SCENE or not types)]
    return next(filter(None, signs), "")


def _has_scene_fields(note: Note, folders: Sequence[str], chosen: dict[str, str]) -> bool:
    """A tag such as `fight-scene` counts only beside a chapter or a date: `crime-scene` is none."""
    roles = {scene_role(key, chosen) for _, key, cell in note.fields if cell not in _FLAGS}
    is_placed = bool(roles & {"chapter", "scene", "date"})
    is_called_so = _SCENE in map(_kind_named, note.tags) or any(
        _kind_of(word) == _SCENE for folder in folders for word in _words(folder)
    )
    is_peopled = "characters" in roles and (is_placed or is_called_so or not note.tags)
    return "pov" in roles or is_peopled or (is_placed and is_called_so)


def _words(name: str) -> list[str]:
    return [word for word in slug(name).split("_") if not word.isdigit()]


def _kind_of(word: str) -> str:
    is_scene = word.lower() in ("scene", "scenes", "event", "events")
    return _SCENE if is_scene else space_named(word) if word.isalpha() else ""


def _kind_named(name: str) -> str:
    """A name's last word says what it names: a key event is an event, an event organiser is not."""
    phrases = (_words(phrase) for phrase in re.split(r" [-–—] |[(:,]", name))
    return next(filter(None, (_kind_of(words[-1]) for words in phrases if words)), "")


def _scene_cells(fields: Sequence[Field], chosen: dict[str, str]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for _, key, cell in fields:
        role = scene_role(key, chosen) or PROPERTY + chosen_property(key, chosen)
        adds_up = role in cells and role in ("characters", "witnesses", "items", "dies")
        cells[role] = [cells[role], cell] if adds_up else cell
    return {role: cell for role, cell in cells.items() if role not in (IGNORE, f"{PROPERTY}type")}
