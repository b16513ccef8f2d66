"""Aeon Timeline's CSV export: events, characters and other things, each a row with its `Type`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ....common.names import name_key
from ....text import clipped
from ...files import Entry, FactsFile
from ...intake.telling import Named
from .facts import Facts, Scene
from .roles import property_of, space_named

_EVENTS = {"event", "scene", "exposition", "backstory", "flashback"}
_UNUSED = {
    "type", "display_id", "label", "narrative_position", "color", "colour", "initials", "ongoing",
    "start_date", "latest_start_date", "earliest_end_date", "end_date", "duration", "links",
    "compact_display", "short_label",
}  # fmt: skip
_ROLES = {
    "participant": "characters",
    "witness": "witnesses",
    "observer": "witnesses",
    "item": "items",
}
_TEXTS = {"summary", "tags", "motivation", "characteristics", "notes"}
_OWN_KEY = re.compile(
    r"(?=.*[a-z])(?=.*[A-Z])[\w-]{20,22}"
)  # exported in place of a choice's words


def is_aeon(header: Sequence[Any]) -> bool:
    found = {property_of(cell) for cell in header}
    return {"type", "label"} <= found and bool(found & {"start_date", "narrative_position"})


def _columns(header: Sequence[Any]) -> list[str]:
    """The first `Parent` is the group or event that a row is filed under. A second is kin."""
    names = [property_of(cell) for cell in header]
    if "parent" in names:
        names[names.index("parent")] = "filed_under"
    return names


def add_aeon(facts: Facts, header: Sequence[Any], body: Sequence[Entry], file: FactsFile) -> str:
    """Gives what it read, in words."""
    columns = _columns(header)
    rows = [
        Entry(at, {c: v for c, v in zip(columns, cells, strict=False) if v is not None})
        for at, cells in body
    ]
    rows = [
        row
        for row in rows
        if "label" in row.item and "folder" not in str(row.item.get("type")).lower()
    ]
    things = {name_key(str(row["label"])): _thing(row) for _, row in rows if not _is_event(row)}
    keyed = {
        c for _, row in rows for c, v in row.items() if _OWN_KEY.fullmatch(str(v)) and c != "label"
    }
    if keyed:
        file.warn(f"{file.name}: {', '.join(sorted(keyed))} hold Aeon's own keys, and are left out")
    scenes = []
    for place, row in rows:
        properties = [
            (column, _linked(cell, things) if column not in _TEXTS else cell)
            for column, cell in row.items()
            if column not in {*_UNUSED, *keyed}
            and not (_is_event(row) and column in {*_ROLES, "location", "blocked_by"})
        ]
        if _is_event(row):
            scenes.append(_scene(place, row, properties))
        else:
            facts.add_thing(place, _thing(row), [*_life(row), *properties])
    if undated := sum(scene.start is None for scene in scenes):
        file.warn(f"{file.name}: {undated:,} events have no date, so they are not checked")
    if 0 < (untold := sum(scene.told is None for scene in scenes)) < len(scenes):
        file.warn(
            f"{file.name}: {untold:,} events are outside the narrative, so "
            "they count as told from the start"
        )
    facts.add_scenes(scenes, "", is_dated=undated < len(scenes))
    return f"an Aeon timeline, with {len(scenes):,} events and {len(things):,} other things"


def _is_event(row: dict[str, Any]) -> bool:
    return str(row.get("type", "event")).lower() in _EVENTS or "participant" in row


def _thing(row: dict[str, Any]) -> Named:
    kind = str(row.get("type", ""))
    space = "group" if "group" in kind.lower() else space_named(kind)
    return Named(clipped(str(row["label"]), 190), space)


def _life(row: dict[str, Any]) -> list[tuple[str, Any]]:
    """While someone is `Ongoing`, their end date is only the day of the export."""
    if _thing(row).space != "person":
        return [("kind", str(row.get("type", "thing")).lower())]
    has_died = str(row.get("ongoing")).lower() != "true" and row.get("end_date") != row.get(
        "start_date"
    )
    dates = {"born": row.get("start_date"), "died": row.get("end_date") if has_died else None}
    return [(name, cell) for name, cell in dates.items() if cell]


def _split(cell: Any) -> list[str]:
    """Aeon puts no space after the comma between two names."""
    return [name.strip() for name in re.split(r",(?! )", str(cell or "")) if name.strip()]


def _linked(cell: Any, things: dict[str, Named]) -> Any:
    names = _split(cell)
    linked = [things.get(name_key(name), name) for name in names]
    return linked if len(names) > 1 or isinstance(linked[0], Named) else cell


def _scene(place: str, row: dict[str, Any], properties: list[tuple[str, Any]]) -> Scene:
    label, start, end = (
        " ".join(str(row["label"]).split()),
        row.get("start_date"),
        row.get("end_date"),
    )
    end = end if start and end != start else None
    roles: dict[str, list[str]] = {}
    for column, role in _ROLES.items():
        roles.setdefault(role, []).extend(_split(row.get(column)))
    roles["caused_by"] = _split(row.get("blocked_by"))
    properties += [("kind", str(row.get("type", "event")).lower())]
    properties += (
        [("ends", end), ("duration", row.get("duration", ""))][: 2 if "duration" in row else 1]
        if end
        else []
    )
    properties += [("summary", label)] if len(label) > 150 and "summary" not in row else []
    key, told = str(row.get("display_id", label)), row.get("narrative_position")
    return Scene(
        place,
        key,
        clipped(label, 150),
        told,
        start,
        end,
        _split(row.get("location")),
        roles,
        properties,
    )
