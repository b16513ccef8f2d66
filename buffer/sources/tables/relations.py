"""Reads a folder of plain tables, one file a predicate, as the facts of a Datalog program."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...common.values import to_engine
from ...engine.domains import TypedColumn, Types, first_misfit
from ...errors import BadArgument, BadFile
from ...text import brief
from ..files import Entry, FactsFile
from ..intake.cells import Text, tidied
from ..intake.numerals import marks_shown, read_numeral, readings
from ..items import json_items
from .delimited import split_rows

SUFFIXES = (".csv", ".tsv", ".facts", ".json", ".jsonl")
_NUMBER = re.compile(
    r"(?:-|\+(?!\d{8}))?(0|[1-9][0-9]{0,300})(\.[0-9]{1,300})?([eE][+-]?[0-9]{1,2})?"
)
_PADDED = re.compile(r"[+-]?[0-9]{1,300}(\.[0-9]{1,300})?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_MOST_TITLE_LINES = 10
_FLAGS = {"true": True, "false": False}


def _is_heading(cell: str) -> bool:
    return not (cell[0].isdigit() or readings(cell))


def _marks(cells: Sequence[str | None], separator: str) -> set[str]:
    """The decimal mark of a column that holds only numbers below its headings, if it shows one."""
    body = list(itertools.dropwhile(_is_heading, filter(None, cells)))
    shown = marks_shown(body)
    if len(shown) != 1 or (shown == {"comma"} and separator == ","):
        return set()
    return shown if all(map(readings, body)) else set()


def _value(cell: str, marks: set[str]) -> Any:
    """Only what a rule would read as a number is one, so that `007` stays text."""
    if type(cell) is Text:
        return str(cell)
    if marks and (number := read_numeral(cell, marks)) is not None:
        return Decimal(str(number)) if isinstance(number, float) else number
    if found := _NUMBER.fullmatch(cell):
        return Decimal(cell) if found[2] or found[3] else int(cell)
    return _FLAGS.get(cell, cell)


def _typed(value: Any, cell: str, column: TypedColumn | None) -> Any:
    """The reading of a cell that its column takes: `007` is 7 among numbers, and 7 may be text."""
    if column is None or to_engine(value) in column.allowed:
        return value
    others = [str(cell), *([Decimal(cell)] if _PADDED.fullmatch(cell) else [])]
    return next((other for other in others if to_engine(other) in column.allowed), value)


def _retyped(rows: list[Entry], spelt: list[Entry], types: Types) -> list[Entry]:
    if not types:
        return rows
    return [
        Entry(place, [*map(_typed, row, cells, types), *row[len(types) :]])
        for (place, row), (_, cells) in zip(rows, spelt, strict=True)
    ]


def _cells(file: FactsFile, columns: Sequence[str]) -> tuple[list[Entry], list[Entry]]:
    """The rows' values, and their cells as they are spelt."""
    declared = {column.lower() for column in columns}

    def header_score(cells: list[str]) -> int:
        return len(declared) if declared <= {cell.strip().lower() for cell in cells} else 0

    separator, split = split_rows(file, header_score)
    rows = [Entry(place, list(map(tidied, row))) for place, row in split]
    rows = [row for row in rows if any(row.item)]
    spelt = itertools.zip_longest(*(row.item for row in rows))
    marks = [_marks(cells, separator) for cells in spelt]
    warned, read = False, []
    for place, row in rows:
        cells = [_value(cell or "", marks[at]) for at, cell in enumerate(row)]
        texts = (cell for cell in cells if isinstance(cell, str))
        if not warned and (warned := any(map(_DECIMAL_COMMA.fullmatch, texts))):
            file.warn(f"{place}: a number with a comma is read as text; use 1.5")
        read.append(Entry(place, cells))
    return read, [Entry(place, [cell or "" for cell in row]) for place, row in rows]


def _json_rows(file: FactsFile, columns: Sequence[str]) -> Iterator[Entry]:
    keys: list[str] = []
    for place, item in json_items.read(file, lists_are_rows=file.suffix == ".jsonl"):
        if isinstance(item, dict):
            keys = keys or list(columns if set(columns) == item.keys() else item)
            if item.keys() != set(keys):
                raise BadFile(f"{place}: every row must have the keys {', '.join(keys)}.")
            item = [item[key] for key in keys]
        row = item if isinstance(item, list) else [item]
        try:
            if isinstance(item, Exception):
                raise item
            to_engine(row)
        except (BadArgument, BadFile) as error:
            raise BadFile(f"{place}: {error}.") from None
        yield Entry(place, row)


def _looks_like_header(rows: list[Entry]) -> bool:
    """Whether the first row is all text while some column below it has none."""
    columns = list(zip(*(row.item for row in rows), strict=False))
    return (
        len(rows) > 1
        and all(isinstance(cell, str) for cell in rows[0].item)
        and any(not any(isinstance(cell, str) for cell in column[1:]) for column in columns)
    )


def _picked(rows: list[Entry], positions: list[int], width: int) -> list[Entry]:
    for place, row in rows:
        if len(row) <= max(positions) or any(cell != "" for cell in row[width:]):
            raise BadFile(f"{place}: this row has {len(row)} values, and the header has {width}.")
    return [Entry(place, [row[n] for n in positions]) for place, row in rows]


def _table(
    file: FactsFile,
    columns: Sequence[str],
    types: Types,
    header: bool | None,
    warn: Callable[[str], object],
) -> list[Entry]:
    if file.suffix.startswith(".json"):
        return list(_json_rows(file, columns))
    rows, spelt = _cells(file, columns)
    if not rows or header is False or file.suffix == ".facts":
        return _retyped(rows, spelt, types)
    declared = [column.lower() for column in columns]
    for number, row in enumerate(rows[:_MOST_TITLE_LINES] if declared else ()):
        names = [str(cell).lower() for cell in row.item]
        if len(set(declared)) == len(declared) and set(declared) <= set(names):
            if number:
                warn(f"{row.place}: read as the header; the lines above it are left out")
            positions = [names.index(n) for n in declared]
            rows, spelt = (_picked(x[number + 1 :], positions, len(names)) for x in (rows, spelt))
            return _retyped(rows, spelt, types)
    rows = _retyped(rows, spelt, types)
    if header is None and _looks_like_header(rows):
        warn(f"{rows[0].place}: read as a header; if it is a row, give --no-header")
        header = True
    return rows[1:] if header else rows


def _notice_text_among_numbers(rows: list[Entry], warn: Callable[[str], object]) -> None:
    for at, cells in enumerate(zip(*(row.item for row in rows), strict=False)):
        texts = [n for n, cell in enumerate(cells) if isinstance(cell, str) and cell]
        numbers = sum(type(cell) in (int, float, Decimal) for cell in cells)
        if texts and numbers >= len(texts):
            more = f", and so are {len(texts) - 1:,} more" if texts[1:] else ""
            warn(
                f"{rows[texts[0]].place}: {brief(cells[texts[0]])} is text in column {at + 1}, "
                f"which holds numbers{more}; sums and comparisons will skip such cells"
            )
    for place, row in rows[-1:] if len(rows) > 1 else ():
        if row and str(row[0]).lower().rstrip(":") in ("total", "totals", "grand total", "sum"):
            warn(f"{place}: this looks like a total, and is read as one more row; delete it if so")


def relation_files(folder: Path) -> list[Path]:
    if not folder.exists():
        raise BadFile(f"There is no folder {folder}. Name one that holds files such as edge.csv.")
    paths = sorted(folder.iterdir()) if folder.is_dir() else [folder]
    return [path for path in paths if path.suffix.lower() in SUFFIXES]


def relation_name(file: Path) -> str:
    """geo.edge.csv holds `geo::edge`, since Windows allows no colon in a file's name."""
    return file.stem.replace(".", "::")


def _check_types(rows: list[Entry], types: Types) -> None:
    whole = [row for row in rows if len(row.item) == len(types)]  # the others have their own error
    if misfit := first_misfit(types, [list(map(to_engine, row.item)) for row in whole]):
        raise BadFile(f"{whole[misfit[0]].place}: {misfit[1]}")


def read_relations(
    folder: Path,
    wanted: Mapping[str, Sequence[str]],
    *,
    types: Mapping[str, Types] | None = None,
    header: bool | None = None,
    warn: Callable[[str], object] = lambda _: None,
) -> dict[str, list[tuple[Any, ...]]]:
    """The rows of NAME.csv and the like, for each name in `wanted` (with its columns)."""
    tables: dict[str, list[tuple[Any, ...]]] = {}
    for path in relation_files(folder):
        if (name := relation_name(path)) in wanted:
            table, typed = tables.setdefault(name, []), (types or {}).get(name, ())
            rows = _table(FactsFile(str(path), warn=warn), wanted[name], typed, header, warn)
            _check_types(rows, typed)
            _notice_text_among_numbers(rows, warn)
            for place, row in rows:
                if table and len(row) != len(table[0]):
                    raise BadFile(
                        f"{place}: this row has {len(row)} values, and the first has "
                        f"{len(table[0])}. Give every row the same number."
                    )
                table.append(tuple(row))
    return tables
