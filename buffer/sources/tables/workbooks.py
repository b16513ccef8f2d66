"""Reads Excel workbooks: every visible sheet that holds a table of facts."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from ...errors import BadFile
from ...text import clipped
from ..files import Entry, FactsFile
from ..intake.cells import Text
from .grid import NoHeader, read_table

_PADDED = re.compile("00+")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
MOST_UNPACKED = 1 << 30


class Sheet(NamedTuple):
    """`merged` has each range's first column and row, and then its last."""

    title: str
    is_visible: bool
    grid: dict[int, dict[int, Any]]
    merged: list[tuple[int, int, int, int]]


def _was_never_computed(archive: zipfile.ZipFile) -> bool:
    """A program that cannot compute formulas asks whoever opens the workbook to."""
    parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
    return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name)) for name in parts)


def _cells(sheet: Any, file: FactsFile) -> Iterator[Any]:
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row:
            file.progress(f"Opening {file.name}", number, None)
            yield from (cell for cell in row if hasattr(cell, "row"))


def _sheets(data: bytes, file: FactsFile) -> Iterator[Sheet]:
    """Streamed, since openpyxl's whole model has a cell for every place in a merged range."""
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
        raise BadFile(f"it unpacks to over {MOST_UNPACKED >> 20} MB")
    unsaved = (None, 0) if _was_never_computed(archive) else (None,)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sources = None
    for sheet in book.worksheets:
        xml, formulas = archive.read(sheet._worksheet_path), set()
        if _FORMULA.search(xml):
            sources = sources or openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            cells = _cells(sources[sheet.title], file)
            formulas = {(cell.row, cell.column) for cell in cells if cell.data_type == "f"}
        grid: dict[int, dict[int, Any]] = {}
        for cell in _cells(sheet, file):
            content = _content(cell)
            is_formula = (cell.row, cell.column) in formulas
            if is_formula and cell.data_type == "n" and cell.value in unsaved:
                content = BadFile(
                    f"the formula in {cell.coordinate} was saved without being computed; open the "
                    "workbook in a spreadsheet program and save it"
                )
            if content is not None:
                grid.setdefault(cell.row, {})[cell.column] = content
        merged = [openpyxl.utils.range_boundaries(ref.decode()) for ref in _MERGED.findall(xml)]
        yield Sheet(sheet.title, sheet.sheet_state == "visible", grid, merged)


def _load(file: FactsFile) -> list[Sheet]:
    with file.binary() as stream:
        data = file.contents(stream)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about styles and charts
            return list(_sheets(data, file))
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadFile(
            f"{file.name} cannot be read as a workbook ({clipped(str(error), 100)}). Save it "
            "again as .xlsx with no password, or as CSV."
        ) from None


def _content(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        value = value.replace("_x000D_", "\r").replace("\r\n", "\n")
        return Text(value) if cell.style_array.quotePrefix and value.strip() else value
    if isinstance(value, timedelta):
        return Text(value)
    if type(value) is float:
        value = int(value) if value.is_integer() else float(f"{value:.15g}")  # as Excel shows it
    if type(value) is int and _PADDED.fullmatch(cell.number_format):
        padded = str(value).zfill(len(cell.number_format))
        return padded if padded != str(value) else value
    return value


def _rows(sheet: Sheet, file: FactsFile, spans: dict[str, list[range]]) -> Iterator[Entry]:
    """Yield each row, and note in `spans` which of its cells are merged across columns."""
    grid, banners, filled = sheet.grid, set(), sorted(sheet.grid)
    for left, above, right, below in sheet.merged:
        top = grid.get(above, {})
        if right - left >= 2 and top.keys() == {left}:
            banners.add(above)
        elif left in top:  # a cell merged downwards stands for each of its rows
            for row in filled[bisect_right(filled, above) : bisect_right(filled, below)]:
                grid[row][left] = top[left]
    first = min((min(cells) for cells in grid.values()), default=1)
    last = max((max(cells) for cells in grid.values()), default=1)
    for left, above, right, _ in sheet.merged:
        if right > left and left in grid.get(above, {}):
            span = range(left - first, min(right, last) - first + 1)
            spans.setdefault(f"{file.name}[{sheet.title}]:{above}", []).append(span)
    for row, cells in sorted(grid.items()):
        place = f"{file.name}[{sheet.title}]:{row}"
        if row in banners:
            file.warn(f"{place}: left out as a title")
        else:
            yield Entry(place, [cells.get(column) for column in range(first, max(cells) + 1)])


def read(file: FactsFile) -> Iterator[Entry]:
    entries: list[Entry] = []
    others: dict[str, NoHeader] = {}
    for sheet in _load(file):
        if not sheet.is_visible:
            file.warn(f"{file.name}: the hidden sheet {sheet.title} is left out")
            continue
        try:
            spans: dict[str, list[range]] = {}
            entries += read_table(_rows(sheet, file, spans), file, title=sheet.title, spans=spans)
        except NoHeader as error:
            others[sheet.title] = error
    for title, fault in others.items():
        if not entries:
            raise fault
        file.warn(f"{file.name}: the sheet {title} is left out; it has no table that is known")
    return iter(entries)
