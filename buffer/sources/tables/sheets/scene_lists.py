"""Reads a table with one scene in each row: a spreadsheet, or novelWriter's outline."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, time
from typing import Any
from unicodedata import normalize

from ....common.chronology.chapters import path_of
from ....common.chronology.spellings import PARTS_OF_DAY
from ....text import clipped
from ...files import Entry, FactsFile
from ...intake import dates
from ...intake.cells import MISSING
from ...intake.columns import PROPERTY
from ...intake.telling import Named
from .facts import Facts, Scene, names_in

Cells = dict[str, Any]  # by role, or by `property:` and a name
_CLOCK = re.compile(r"\d{1,2}([:.]\d\d){0,2} ?[ap]\.?m\.?|\d{1,2}(:\d\d){1,2}|noon|midnight", re.I)
_WEEKDAY = re.compile(r"(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(day)?\b\.?", re.I)
_ONWARD = re.compile(r"\s*(?:;|\n|→|->| / | then )\s*")
_UNNUMBERED = re.compile(r"(prolog(ue)?|prelude|epilog(ue)?)\b", re.I)
_MENTIONS = f"{PROPERTY}mentions"
_LISTS = ("pov", "characters", "witnesses", "items", "dies", "destroyed")


def _text(cell: Any) -> str:
    if isinstance(cell, date | time):
        return dates.iso(cell)
    text = "" if cell is None else str(cell)
    return re.sub(r"^(\d+)\.0+$", r"\1", normalize("NFKC", text)) if len(text) < 40 else text


def _when(cells: Cells, *, counts_days: bool) -> tuple[Any, list[tuple[str, Any]]]:
    """Return a scene's time, and any weekday or time of day that is to be kept as a property."""
    day, clock, more = _text(cells.get("date")), _text(cells.get("time")), list[tuple[str, Any]]()
    if weekday := cells.get("weekday"):
        more.append(("weekday", _text(weekday)))
    if found := _WEEKDAY.match(day):
        more += [] if more else [("weekday", found[0].rstrip("."))]
        day = day[found.end() :].strip(" ,")
    day = f"Day {day}" if counts_days and day.isdigit() else day
    is_clock = bool(_CLOCK.fullmatch(clock)) or clock.lower().rstrip(".") in PARTS_OF_DAY
    if day and is_clock and ":" not in day and not day.isdigit():
        return f"{day} {clock.rstrip('.')}", more
    return day or None, more + ([("time_of_day", clock)] if clock else [])


def _tellings(rows: Sequence[Cells]) -> list[Any]:
    """Each scene's place in the telling. A blank chapter is the one above."""
    chapters, above = [], ""
    for cells in rows:
        chapters.append(above := _text(cells.get("chapter")) or above)
    sizes, seen, told = Counter(chapters), Counter[str](), list[Any]()
    numbered = all(_text(cells.get("scene")).isdigit() for cells in rows)
    for number, (chapter, cells) in enumerate(zip(chapters, rows, strict=True), 1):
        seen[chapter] += 1
        scene = _text(cells.get("scene"))
        if not any(chapters):
            told.append(scene if scene[:1].isdigit() and path_of(scene) else number)
        elif scene.startswith(f"{chapter}.") and path_of(scene):
            told.append(scene)
        elif (sizes[chapter] == 1 and not numbered) or not path_of(chapter):
            told.append(chapter or None)
        else:
            within = scene if numbered else seen[chapter]
            told.append(
                f"{chapter}.{within}" if chapter.isdigit() else f"{chapter}, scene {within}"
            )
    return told


def _title(cells: Cells, told: Any) -> str:
    scene = _text(cells.get("scene"))
    title = _text(cells.get("title")) or (scene if scene and not path_of(scene) else "")
    where = f"Scene {told}" if str(told)[:1].isdigit() else str(told or "A scene")
    return clipped(" ".join(title.split()), 150) or where


def add_scene_list(
    facts: Facts, rows: Sequence[Entry], file: FactsFile, prefix: str, *, counts_days: bool = False
) -> None:
    """Each row's item is its `Cells`."""
    filled = [
        {r: c for r, c in row.item.items() if not (isinstance(c, str) and c in MISSING)}
        for row in rows
    ]
    scenes = []
    for (place, _), cells, told in zip(rows, filled, _tellings(filled), strict=True):
        if faults := [cell for cell in cells.values() if isinstance(cell, Exception)]:
            facts.entries.append(Entry(place, faults[0]))
            continue
        start, properties = _when(cells, counts_days=counts_days)
        properties += [("summary", _text(cells["summary"]))] if "summary" in cells else []
        properties += [(r.partition(":")[2], cell) for r, cell in cells.items() if ":" in r]
        roles = {r: names_in(cells.get(r), people=r not in ("items", "destroyed")) for r in _LISTS}
        for role in ("caused_by", "relies_on"):
            roles[role] = list(filter(None, re.split(r"\s*[;\n]\s*", _text(cells.get(role)))))
        where = cells.get("location")
        locations = (
            names_in(where, people=False)
            if isinstance(where, list)
            else list(filter(None, _ONWARD.split(_text(where))))
        )
        title = _title(cells, told)
        key = title if "title" in cells or told is None else str(told)
        scenes.append(Scene(place, key, title, told, start, None, locations, roles, properties))
    undated = [scene for scene in scenes if scene.start is None]
    is_dated = len(undated) < len(scenes)
    if undated and is_dated:
        file.warn(
            f"{undated[0].place}: {len(undated):,} of the scenes, such as this one, have no date, "
            "so they put nobody anywhere and are not checked; give each its date"
        )
    facts.add_scenes(scenes, prefix, is_dated=is_dated)


def of_outline(rows: Sequence[Entry], levels: Sequence[str]) -> list[Entry]:
    """novelWriter lists every heading: H1 is a part, H2 a chapter, and H3 and H4 are scenes."""
    number, chapter, scenes = 0, "", []
    for (place, cells), level in zip(rows, levels, strict=True):
        depth, title = level.upper().removeprefix("H"), _text(cells.get("title"))
        if depth == "2" and (unnumbered := _UNNUMBERED.match(title)):
            chapter = unnumbered[0]
        elif depth == "2":
            own = path_of(title) if title.lower().startswith("chapter") else None
            number = max(number + 1, own[0] if own else 0)
            chapter = str(number)
        if depth not in ("1", "2") or cells.keys() & {"characters", "pov", "location"}:
            lists = {"location": names_in(cells.get("location"), people=False)}
            lists[_MENTIONS] = [Named(n) for n in names_in(cells.get(_MENTIONS), people=False)]
            more = {role: cell for role, cell in {**lists, "chapter": chapter}.items() if cell}
            scenes.append(Entry(place, cells | more))
    return scenes
