"""Reads CSV and TSV, whatever their separator."""

from __future__ import annotations

import contextlib
import csv
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ...errors import BadFile
from ...world.items import MAX_VALUE
from ..files import Entry, FactsFile
from ..intake.columns import Headers
from ..items import json_items
from .grid import MOST_TITLE_ROWS, header_score, read_table, required_in

_SEPARATORS = ",\t;|"
_RARE_SEPARATORS = ":~^ "
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n?', re.I)


def _rows(name: str, lines: Iterable[str], separator: str, above: int) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_VALUE))
    quoting: Any = csv.QUOTE_NONE if name.endswith(".facts") else csv.QUOTE_MINIMAL
    rows = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, quoting=quoting, strict=True
    )
    start = above + 1
    try:
        for row in rows:
            yield Entry(f"{name}:{start}", row)
            start = above + rows.line_num + 1
    except csv.Error as error:
        raise BadFile(
            f"{name}:{start}: {error}. Check the quotes: each must be closed, and one inside a "
            'quoted cell is written twice, as in "say ""no""".'
        ) from None


def _watched(rows: Iterator[Entry], separator: str, file: FactsFile) -> Iterator[Entry]:
    """Warn of a quote that closes only lines later, which makes one cell of those rows."""
    for place, cells in rows:
        for cell in (cell for cell in cells if "\n" in cell and len(cells) > 1):
            later = cell.split("\n")[1:]
            marks = rf"{re.escape(separator)}(?! )"
            if sum(len(re.findall(marks, line)) for line in later) >= 2 * len(later):
                file.warn(
                    f"{place}: a quote here is closed only {len(later)} line(s) on, so what looks "
                    "like further rows is one cell; if so, write the quote twice, or remove it"
                )
        yield Entry(place, cells)


def split_rows(
    file: FactsFile, header_score: Callable[[list[str]], int]
) -> tuple[str, Iterator[Entry]]:
    """The separator, and the rows. It is the one that finds the best header, or the commonest."""
    lines = file.lines()
    opening = list(itertools.islice(lines, 4 * MOST_TITLE_ROWS))
    if opening and (declared := _DECLARED.fullmatch(opening[0])) and declared[1] != '"':
        rows = _rows(file.name, itertools.chain(opening[1:], lines), declared[1], 1)
        return declared[1], _watched(rows, declared[1], file)
    unquoted = re.sub('"[^"]*"', "", "".join(opening)).split("\n")
    usual = ",\t;" if file.suffix not in (".tsv", ".facts") else "\t"

    def fit(separator: str) -> tuple[int, int]:
        best = 0
        with contextlib.suppress(BadFile):
            for _, cells in _rows(file.name, opening, separator, 0):
                best = max(best, header_score(cells))
        return best, sum(separator in line for line in unquoted) if separator in usual else -1

    separator = max(_SEPARATORS, key=fit)
    if fit(separator)[0] < 2:
        separator = next((rare for rare in _RARE_SEPARATORS if fit(rare)[0] > 2), separator)
    rows = _rows(file.name, itertools.chain(opening, lines), separator, 0)
    return separator, _watched(rows, separator, file)


def is_prose(file: FactsFile) -> bool:
    """Whether a text file is prose. A table has a header first, or one with a fact's fields."""
    lines = itertools.islice(file.lines(), 4 * MOST_TITLE_ROWS)
    headers, filled = Headers(file.columns), [line for line in lines if line.strip()]
    if filled and filled[0].lstrip().startswith(("{", "[")):
        return False
    # A table has its separator on most lines; a book's "Title: …" stands nearly alone.
    rare = (m for m in _RARE_SEPARATORS.strip() if 2 * sum(m in s for s in filled) > len(filled))
    marks = f"[{_SEPARATORS}{''.join(rare)}]"
    rows = [[cell.strip(' "\n') for cell in re.split(marks, line)] for line in filled]
    unpunctuated = (line.split() for line in filled if not re.search("[.!?]", line))
    rows += [words for words in unpunctuated if len(words) < 9]
    titles = next((n for n, line in enumerate(filled[:3]) if line.rstrip()[-1] in ".!?”"), 3)
    # A line of a story may hold such words as "who" and "is", but among many others.
    found = ((len(required_in(cells, headers)), len(cells)) for cells in rows)
    is_headed = any(count > 2 or (count == 2 and width < 5) for count, width in found)
    is_headed = is_headed or any(header_score(cells, headers) > 1 for cells in rows[:titles])
    return not is_headed and sum(len(line.split()) for line in filled) > 4


def read(file: FactsFile) -> Iterator[Entry]:
    if file.suffix == ".txt" and os.path.isfile(file.path):
        start = next((line for line in file.lines() if line.strip()), "")
        if start.lstrip().startswith(("{", "[")):
            return json_items.read(file)
    headers = Headers(file.columns)
    separator, rows = split_rows(file, partial(header_score, headers=headers))
    # Semicolons come from places where 1.234 may be a thousand and more.
    return iter(read_table(rows, file, points=separator != ";"))
