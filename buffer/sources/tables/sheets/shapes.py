"""Tells which kind of writer's table a header belongs to, and reads its rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from ....text import brief
from ...files import Entry, FactsFile
from ...intake.cells import MISSING
from ...intake.columns import IGNORE, PROPERTY
from ...intake.remarks import remark_means
from ...intake.telling import Named
from .aeon import add_aeon, is_aeon
from .facts import Facts, names_in
from .roles import (
    aside_of,
    chosen_property,
    name_column,
    property_of,
    scene_roles,
    space_of,
    word_of,
)
from .scene_lists import add_scene_list, of_outline

_LONGEST_HEADER = 100
_LISTS = ("characters", "witnesses", "items")
_ADDING_UP = (*_LISTS, "dies", "destroyed", IGNORE)
_TICKS = ("x", "✓", "✔", "✔️", "✅", "•", "y", "yes", "true")
_BLANKS = ("n", "no", "false")
_NAME_PART = re.compile(r"(first|given|fore|middle|last|family|sur) ?(name)?", re.I)
_CALLED = {"person": "characters", "place": "places", "obj": "items", "": "things"}


def has_shape(header: Sequence[Any], chosen: Mapping[str, str]) -> bool:
    if any(len(str(cell)) > _LONGEST_HEADER for cell in header):
        return False
    return (
        is_aeon(header)
        or bool(scene_roles(header, chosen))
        or name_column(header, chosen) is not None
    )


def read_shape(
    header: Sequence[Any],
    body: Sequence[Entry],
    file: FactsFile,
    chosen: Mapping[str, str],
    title: str,
) -> tuple[list[Entry], str]:
    """Items whose fields are still cells, and how the table was read, in words."""
    facts = Facts()
    _notice_unheaded(header, body, file)
    if is_aeon(header):
        return facts.entries, add_aeon(facts, header, body, file)
    if roles := scene_roles(header, chosen):
        words, level = list(map(word_of, header)), _level_column(header, body)
        if level is not None:
            own = {"focus": "characters", words[level]: IGNORE}
            roles = [role or own.get(word, "") for role, word in zip(roles, words, strict=True)]
        roles = _scene_columns(header, roles, body)
        rows = [Entry(place, _by_role(header, roles, cells)) for place, cells in body]
        if level is not None:
            rows = of_outline(rows, [str(_cell(cells, level)) for _, cells in body])
        counts_days = "date" in roles and words[roles.index("date")] in ("day", "storyday")
        add_scene_list(
            facts, [row for row in rows if row.item], file, title, counts_days=counts_days
        )
        return facts.entries, _said("a list of scenes", header, roles)
    at = name_column(header, chosen) or 0
    space = space_of(header, at, title)
    roles = [
        "name" if n == at else chosen_property(cell, chosen) if cell else IGNORE
        for n, cell in enumerate(header)
    ]
    parts = [n for n, cell in enumerate(header) if n == at or _is_name_part(cell, header[at])]
    for place, cells in body:
        name = " ".join(str(part) for n in parts if (part := _cell(cells, n)) is not None)
        others = [
            ("alias" if role == "name" else role, cell)
            for n, (role, cell) in enumerate(zip(roles, cells, strict=False))
            if cell is not None and role != IGNORE and n not in parts
            if (role, cell) != ("name", name)
        ]
        if name:
            facts.add_thing(place, Named(name, space), _gathered(others))
        elif others:
            file.warn(f"{place}: left out, since it has no {header[at]}")
    roles = ["name" if n in parts else role for n, role in enumerate(roles)]
    return facts.entries, _said(f"a sheet of {_CALLED[space]}", header, roles)


def _cell(cells: Sequence[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else None


def _notice_unheaded(header: Sequence[Any], body: Sequence[Entry], file: FactsFile) -> None:
    for at in (at for at, cell in enumerate(header) if cell is None):
        if filled := [row for row in body if _cell(row.item, at) is not None]:
            file.warn(
                f"{filled[0].place}: column {at + 1} has no header, so {len(filled):,} cell(s) "
                f"such as {brief(filled[0].item[at])} are left out; give it one, or give --column "
                f'"column {at + 1}=ROLE", or put quotes round a cell that holds the separator'
            )


def _level_column(header: Sequence[Any], body: Sequence[Entry]) -> int | None:
    """Where novelWriter's outline has each heading's level. Its other columns can be hidden."""
    words = list(map(word_of, header))
    for at in (at for at, word in enumerate(words) if word in ("h", "level")):
        level = "[Hh]?[0-4]" if "document" in words else "[Hh][0-4]"
        if any(re.fullmatch(level, str(_cell(cells, at))) for _, cells in body):
            return at
    return None


def _is_name_part(header: Any, name: Any) -> bool:
    """Whether a column holds more of the name, as Name (Last) does after Name (First)."""
    is_split = all(_NAME_PART.fullmatch(aside_of(cell)) for cell in (header, name))
    return is_split and word_of(header) == word_of(name)


def _gathered(properties: Sequence[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """The cells of neighbouring columns that share a header are one list."""
    gathered: list[tuple[str, Any]] = []
    for role, run in groupby(properties, itemgetter(0)):
        cells = [cell for _, cell in run]
        is_list = len(cells) > 1 and all(isinstance(c, str) and c not in MISSING for c in cells)
        gathered += [(role, cells)] if is_list else [(role, cell) for cell in cells]
    return gathered


def _scene_columns(header: Sequence[Any], roles: list[str], body: Sequence[Entry]) -> list[str]:
    """Of two columns for one role, such as Date and Day, the first has it; people add up."""
    words = list(map(word_of, header))
    order = sorted(range(len(roles)), key=lambda n: words[n] != roles[n])
    taken, settled = set(), list(roles)
    for n in order:
        role, cells = roles[n], [c for _, row in body if (c := _cell(row, n)) is not None]
        if words[n] == "day" and cells and all(str(cell).isalpha() for cell in cells):
            role = "weekday"
        if (
            role == "time"
            and "date" not in roles
            and any(len(str(c)) > 9 or str(c).isdigit() for c in cells if str(c)[0].isdigit())
        ):
            role = "date"
        is_more = role in ("location", "pov") and header[n] in header[:n]  # of a merged cell
        if header[n] is None:
            role = IGNORE
        elif not role or (role in taken and role not in _ADDING_UP and not is_more):
            role = PROPERTY + property_of(header[n])
        settled[n] = role
        taken.add(role)
    return settled


def _by_role(header: Sequence[Any], roles: Sequence[str], cells: Sequence[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for heading, role, cell in zip(header, roles, cells, strict=False):
        if cell is not None and role != IGNORE:
            aside = aside_of(heading) if role in _LISTS else ""
            if aside and not re.search("[,;/]", aside):  # "(on/off page)" is about the whole column
                cell = _under(aside, cell, people=role != "items")
            found[role] = [found[role], cell] if role in found else cell
    return found


def _under(aside: str, cell: Any, *, people: bool) -> Any:
    """Read a cell under Cast (mentioned), which is a remark, or a tick under Cast (Ada)."""
    if (mark := str(cell).lower()) in _TICKS + _BLANKS:
        return [aside] if mark in _TICKS else []
    if isinstance(cell, Exception):
        return cell
    if remark_means(aside) != "on_stage":
        return [f"{name} ({aside})" for name in names_in(cell, people=people)]
    return [f"{aside} ({cell})"] if remark_means(str(cell)) != "on_stage" else cell


def _said(shape: str, header: Sequence[Any], roles: Sequence[str]) -> str:
    def meaning(role: str) -> str:
        return "left out" if role == IGNORE else role.replace(PROPERTY, "the property ")

    columns = (
        f"{cell} = {meaning(role)}" for cell, role in zip(header, roles, strict=True) if cell
    )
    return f"{shape} ({', '.join(columns)}); --column HEADER=ROLE corrects a column"
