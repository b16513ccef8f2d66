"""From rows of cells, under a header, to items."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...errors import BadFile, did_you_mean
from ...text import brief
from ..files import Entry, FactsFile
from ..intake.cells import tidied, typed
from ..intake.columns import FIELDS, IGNORE, REQUIRED, BadHeader, Headers, names_chapters
from .sheets.headings import Spans, spread, stacked, with_numbers
from .sheets.shapes import has_shape, read_shape

MOST_TITLE_ROWS = 50
_FENCE = re.compile(r"(`{3,}|~{3,}) ?[\w-]*")
_RULE = re.compile(r":?-{3,}:?|:-+:?|-+:")  # under the header of a Markdown table


class NoHeader(BadFile):
    """Nothing in these rows looks like a table of facts."""


def required_in(cells: Sequence[Any], headers: Headers) -> set[str]:
    return set(REQUIRED).intersection(map(headers.field, cells))


def _filled(rows: Iterable[Entry]) -> Iterator[Entry]:
    for place, cells in rows:
        cells = list(map(tidied, cells))
        if not all(cell is None or _is_mark(_RULE, cell) for cell in cells):
            yield Entry(place, cells)


def _is_mark(mark: re.Pattern[str], cell: Any) -> bool:
    return isinstance(cell, str) and bool(mark.fullmatch(cell))


def _is_fence(cells: Sequence[Any]) -> bool:
    return _is_mark(_FENCE, cells[0]) and not any(cells[1:])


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


def _stacked_among(
    opening: list[Entry], headers: Headers, spans: Mapping[str, Spans]
) -> tuple[int, list[Any]] | None:
    """Find a sheet's header of two rows: where it starts, and the one header that they make."""
    if any(len(required_in(row.item, headers)) == len(REQUIRED) for row in opening):
        return None
    for number, (upper, lower) in enumerate(itertools.pairwise(opening[:11])):
        is_header = has_shape(lower.item, headers.chosen)
        cells = stacked(upper.item, lower.item, spans.get(upper.place, ()), is_header=is_header)
        if cells and has_shape(cells, headers.chosen):
            return number, cells
        if has_shape(upper.item, headers.chosen):
            break
    return None


def _body(rows: Iterator[Entry], headings: list[Any], file: FactsFile) -> list[Entry]:
    """The rows of data. A Markdown fence ends them, unless the same header opens another."""
    body, outside, is_closed = list[Entry](), list[Entry](), False
    for row in rows:
        first = row.item[0]
        if _is_fence(row.item):
            is_closed = bool(body)
        elif row.item in headings:
            is_closed = False
        elif is_closed:
            outside.append(row)
        elif isinstance(first, str) and first[:2] in ("#", "# ") and not any(row.item[1:]):
            file.warn(f"{row.place}: left out as a comment")
        else:
            body.append(row)
            file.progress(f"Reading {file.name}", len(body), None)
    if outside:
        file.warn(
            f"{outside[0].place}: {len(outside):,} line(s) after the table's closing fence are "
            "left out; if they hold another table, save it as a file of its own"
        )
    return body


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
    spans: Mapping[str, Spans] | None = None,
) -> list[Entry]:
    """Each row is a list of cells. `points` says that 1.234 is a fraction unless shown not to be.

    `spans` has the merged cells of a row, by its place. It may fill as the rows are read.
    A fault of the header is raised with those of the rows, since no row is whole without it.
    """
    filled = _filled(rows)
    opening = list(itertools.islice(filled, MOST_TITLE_ROWS))
    if not opening:
        return []
    headers, spans = Headers(file.columns), spans or {}
    two_rows = _stacked_among(opening, headers, spans)
    start = two_rows[0] if two_rows else _header_among(opening, headers)
    header, end = opening[start], start + (2 if two_rows else 1)
    if not all(_is_fence(row.item) for row in opening[:start]):
        file.warn(f"{header.place}: read as the header; what is above it is left out")
    if two_rows:
        file.warn(f"{header.place}: this row and the next are read as one header")
    headings = [row.item for row in opening[start:end]]
    body = _body(itertools.chain(opening[end:], filled), headings, file)
    if len(required_in(header.item, headers)) < len(REQUIRED):
        cells = two_rows[1] if two_rows else spread(header.item, spans.get(header.place, ()))
        cells = with_numbers(cells, max((len(row.item) for row in body), default=0), headers.chosen)
        items, said = read_shape(cells, body, file, headers.chosen, title or Path(file.path).stem)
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
