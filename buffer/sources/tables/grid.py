"""From rows of cells, under a header, to items."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import BadFile, did_you_mean
from ...text import brief
from ..files import Entry, FactsFile
from ..intake.cells import tidied, typed
from ..intake.columns import FIELDS, IGNORE, REQUIRED, BadHeader, Headers, names_chapters
from .sheets.shapes import has_shape, read_shape

MOST_TITLE_ROWS = 50


class NoHeader(BadFile):
    """Nothing in these rows looks like a table of facts."""


def required_in(cells: Sequence[Any], headers: Headers) -> set[str]:
    return set(REQUIRED).intersection(map(headers.field, cells))


def _filled(rows: Iterable[Entry]) -> Iterator[Entry]:
    for place, cells in rows:
        cells = list(map(tidied, cells))
        if any(cell is not None for cell in cells):
            yield Entry(place, cells)


def header_score(cells: Sequence[Any], headers: Headers) -> int:
    """3 for a row that heads a table, and less for one that is only like it."""
    found = len(required_in(cells, headers))
    return 3 if found == 3 or has_shape(cells, headers.chosen) else found


def _header_among(opening: list[Entry], headers: Headers) -> int:
    found = [required_in(row.item, headers) for row in opening]
    best = max(range(len(found)), key=lambda number: len(found[number]))
    if len(found[best]) < len(REQUIRED):
        for number, row in enumerate(opening[:10]):
            if has_shape(row.item, headers.chosen):
                return number
    if missing := [name for name in REQUIRED if name not in found[best]]:
        (place, cells), noun = opening[best], "columns" if len(missing) > 1 else "column"
        raise (BadFile if len(missing) == 1 else NoHeader)(
            f"{place}: no header names the {noun} {', '.join(missing)}; "
            f"this row has {brief([c for c in cells if c is not None], 120)}. A table has one "
            "fact a row, under the headers entity, attribute and value. Add or rename them, or "
            f"give --column HEADER={missing[0]}. A list of scenes, with columns such as Chapter, "
            "Location and Characters, is read too, and so is a sheet of things with a Name column."
        )
    return best


def _is_row_numbers(cells: list[Any]) -> bool:
    return all(str(cell).isdigit() for cell in cells) and len(set(cells)) == len(cells)


def _fields(header: Entry, body: list[Entry], file: FactsFile) -> tuple[dict[int, str], list[str]]:
    """The field at each position that has one, and what is wrong with the header."""
    headers, fields, faults = Headers(file.columns), dict[int, str](), []
    for position, name in enumerate(header.item):
        field = headers.field(name)
        cells = [row[position] for _, row in body if row[position:] and row[position] is not None]
        unnamed = name is None or str(name).startswith("Unnamed: ")
        if not cells and field not in REQUIRED:
            continue
        if unnamed and position == 0 and _is_row_numbers(cells):
            field, name = IGNORE, "of row numbers"
        if field == IGNORE:
            file.warn(f"{header.place}: the column {name} is left out")
            fields[position] = IGNORE
        elif field in fields.values():
            other = next(header.item[at] for at in fields if fields[at] == field)
            faults.append(
                f"the columns {brief(other)} and {brief(name)} both stand for {field}; "
                f'rename one, or give --column "{name}={IGNORE}"'
            )
        elif field:
            fields[position] = field
        elif name is not None:
            hint = did_you_mean(str(name).lower(), FIELDS) or f"They are {', '.join(FIELDS)}."
            faults.append(
                f"the column {brief(name)} is not a field of a fact. {hint} Rename it, or give "
                f'--column "{name}=FIELD" or --column "{name}={IGNORE}"'
            )
    return fields, faults


def _item(cells: list[Any], fields: dict[int, str], header: list[Any]) -> Any:
    item = {}
    for position, cell in enumerate(cells):
        if cell is None or fields.get(position) == IGNORE:
            continue
        if isinstance(cell, Exception):
            return cell
        if position in fields:
            item[fields[position]] = cell
        elif position >= len(header) or header[position] is None:
            return BadFile(
                f"{brief(cell)} is in column {position + 1}, which has no header; give it one, "
                "or put quotes round a cell that holds the separator"
            )
    return item


def read_table(
    rows: Iterable[Entry],
    file: FactsFile,
    *,
    values_are_typed: bool = False,
    points: bool = True,
    title: str = "",
) -> list[Entry]:
    """Each row is a list of cells. `points` says that 1.234 is a fraction unless shown not to be.

    A fault of the header is raised with those of the rows, since no row is whole without it.
    """
    filled = _filled(rows)
    opening = list(itertools.islice(filled, MOST_TITLE_ROWS))
    if not opening:
        return []
    start = _header_among(opening, Headers(file.columns))
    header, body = opening[start], []
    if start:
        file.warn(f"{header.place}: read as the header; what is above it is left out")
    for row in itertools.chain(opening[start + 1 :], filled):
        first = row.item[0]
        if isinstance(first, str) and first[:2] in ("#", "# ") and not any(row.item[1:]):
            file.warn(f"{row.place}: left out as a comment")
        elif row.item != header.item:
            body.append(row)
            file.progress(f"Reading {file.name}", len(body), None)
    headers = Headers(file.columns)
    if len(required_in(header.item, headers)) < len(REQUIRED):
        title = title or Path(file.path).stem
        items, said = read_shape(header.item, body, file, headers.chosen, title)
        file.tell(f"{header.place}: read as {said}")
        return typed(items, file, points=points, chapters=True)
    fields, faults = _fields(header, body, file)
    items = [Entry(place, _item(cells, fields, header.item)) for place, cells in body]
    items = [entry for entry in items if entry.item != {}]
    chapters = any(names_chapters(header.item[at]) for at in fields if fields[at] == "told_at")
    entries = typed(
        items, file, values_are_typed=values_are_typed, points=points, chapters=chapters
    )
    return [*(Entry(header.place, BadHeader(fault)) for fault in faults), *entries]
