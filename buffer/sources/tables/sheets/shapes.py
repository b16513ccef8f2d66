"""Tells which kind of writer's table a header belongs to, and reads its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...files import Entry, FactsFile
from ...intake.columns import IGNORE, PROPERTY
from ...intake.telling import Named
from .aeon import add_aeon, is_aeon
from .facts import Facts
from .roles import chosen_property, name_column, property_of, scene_roles, space_of, word_of
from .scene_lists import add_scene_list, of_outline

_LONGEST_HEADER = 100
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
    if is_aeon(header):
        return facts.entries, add_aeon(facts, header, body, file)
    if roles := scene_roles(header, chosen):
        roles = _scene_columns(header, roles, body)
        rows = [Entry(place, _by_role(roles, cells)) for place, cells in body]
        words = list(map(word_of, header))
        if {"level", "document"} <= set(words):
            rows = of_outline(rows, [str(_cell(cells, words.index("level"))) for _, cells in body])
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
    for place, cells in body:
        filled = [
            (r, c) for r, c in zip(roles, cells, strict=False) if c is not None and r != IGNORE
        ]
        others = [
            ("alias" if r == "name" else r, c)
            for n, (r, c) in enumerate(filled)
            if (r, c) != ("name", _cell(cells, at))
        ]
        if (name := _cell(cells, at)) is not None:
            facts.add_thing(place, Named(str(name), space), others)
        elif others:
            file.warn(f"{place}: left out, since it has no {header[at]}")
    return facts.entries, _said(f"a sheet of {_CALLED[space]}", header, roles)


def _cell(cells: Sequence[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else None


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
        if header[n] is None:
            role = IGNORE
        elif not role or (role in taken and role not in ("characters", "items", IGNORE)):
            role = PROPERTY + property_of(header[n])
        settled[n] = role
        taken.add(role)
    return settled


def _by_role(roles: Sequence[str], cells: Sequence[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for role, cell in zip(roles, cells, strict=False):
        if cell is not None and role != IGNORE:
            found[role] = [found[role], cell] if role in found else cell
    return found


def _said(shape: str, header: Sequence[Any], roles: Sequence[str]) -> str:
    def meaning(role: str) -> str:
        return "left out" if role == IGNORE else role.replace(PROPERTY, "the property ")

    columns = (
        f"{cell} = {meaning(role)}" for cell, role in zip(header, roles, strict=True) if cell
    )
    return f"{shape} ({', '.join(columns)}); --column HEADER=ROLE corrects a column"
