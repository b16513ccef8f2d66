"""Reads Excel workbooks: every visible sheet that holds a table of facts."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from ...common.extras import optional
from ...errors import BadFile
from ...intake.cells import Text
from ...intake.files import Entry, FactsFile
from ...intake.tables import NoHeader, read_table
from ...text import clipped

_PADDED = re.compile("00+")


def _was_never_computed(data: bytes) -> bool:
    """A program that cannot compute formulas asks whoever opens the workbook to."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name)) for name in parts)


def _load(file: FactsFile) -> tuple[Any, set[tuple[str, int, int]]]:
    """The workbook with its formulas' saved values, and where the formulas are."""
    openpyxl = optional("openpyxl", "xlsx")
    with file.binary() as stream:
        data = stream.read()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about styles and charts
            formulas = set()
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True).worksheets:
                sheet.reset_dimensions()
                for number, row in enumerate(sheet.iter_rows(), 1):
                    formulas |= {(sheet.title, c.row, c.column) for c in row if c.data_type == "f"}
                    file.progress(f"Opening {file.name}", number, None)
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
            if formulas and _was_never_computed(data):
                for title, row, column in formulas:  # such a writer puts 0 for every value
                    if (cell := book[title].cell(row, column)).value == 0:
                        cell.value = None
            return book, formulas
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadFile(
            f"{file.name} cannot be read as a workbook ({clipped(str(error), 100)}). Save it "
            "again as .xlsx with no password, or as CSV."
        ) from None


def _content(cell: Any, *, is_formula: bool) -> Any:
    value = cell.value
    if value is None and is_formula and cell.data_type == "n":
        return BadFile(
            f"the formula in {cell.coordinate} was saved without being computed; open the "
            "workbook in a spreadsheet program and save it"
        )
    if isinstance(value, str):
        value = value.replace("_x000D_", "\r").replace("\r\n", "\n")
        return Text(value) if cell.quotePrefix and value.strip() else value
    if isinstance(value, timedelta):
        return Text(value)
    if type(value) is float:
        value = int(value) if value.is_integer() else float(f"{value:.15g}")  # as Excel shows it
    if type(value) is int and _PADDED.fullmatch(cell.number_format):
        padded = str(value).zfill(len(cell.number_format))
        return padded if padded != str(value) else value
    return value


def _rows(sheet: Any, formulas: set[tuple[str, int, int]], file: FactsFile) -> Iterator[Entry]:
    grid: dict[int, dict[int, Any]] = {}
    # iter_rows would create every cell up to the last that was ever formatted.
    for (row, column), cell in sheet._cells.items():
        content = _content(cell, is_formula=(sheet.title, row, column) in formulas)
        if content is not None:
            grid.setdefault(row, {})[column] = content
    banners = set()
    for merged in sheet.merged_cells.ranges:
        top = grid.get(merged.min_row, {})
        if merged.max_col - merged.min_col >= 2 and top.keys() == {merged.min_col}:
            banners.add(merged.min_row)
        elif merged.min_col in top:  # a cell merged downwards stands for each of its rows
            for row in range(merged.min_row + 1, merged.max_row + 1):
                if row in grid:
                    grid[row][merged.min_col] = top[merged.min_col]
    first = min((min(cells) for cells in grid.values()), default=1)
    for row, cells in sorted(grid.items()):
        place = f"{file.name}[{sheet.title}]:{row}"
        if row in banners:
            file.warn(f"{place}: left out as a title")
        else:
            yield Entry(place, [cells.get(column) for column in range(first, max(cells) + 1)])


def read(file: FactsFile) -> Iterator[Entry]:
    book, formulas = _load(file)
    entries: list[Entry] = []
    others: dict[str, NoHeader] = {}
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            file.warn(f"{file.name}: the hidden sheet {sheet.title} is left out")
            continue
        try:
            entries += read_table(_rows(sheet, formulas, file), file)
        except NoHeader as error:
            others[sheet.title] = error
    for title, fault in others.items():
        if not entries:
            raise fault
        file.warn(f"{file.name}: the sheet {title} is left out; it has no entity, attribute, value")
    return iter(entries)
