"""Reads BookNLP's two tables. They are tab-separated, and a quote mark in them is only text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....errors import BadFile
from ....text import brief
from ...files import FactsFile

_COLUMNS = {
    ".entities": ("coref", "start_token", "prop", "cat", "text"),
    ".quotes": ("char_id", "quote_start", "quote_end", "mention_phrase", "quote"),
}
_NOBODY = ("", "none", "-1")
_NUMBER = re.compile(r"[0-9]{1,15}")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class Mention(NamedTuple):
    place: str
    character: int
    token: int
    form: str  # PROP, NOM or PRON
    category: str
    text: str


class Quote(NamedTuple):
    place: str
    character: int | None
    start: int
    end: int
    mention: str
    text: str


class Book(NamedTuple):
    mentions: list[Mention]
    quotes: list[Quote]
    faults: list[tuple[str, BadFile]]


def read_book(file: FactsFile) -> Book:
    """Both tables, whichever is given, if the other lies beside it."""
    book = Book([], [], [])
    for suffix in _COLUMNS:
        stem = os.path.splitext(file.path)[0]
        beside = (Path(stem + ending) for ending in (suffix, suffix.upper()))
        found = (
            file._replace(path=str(path), format=None)
            for path in beside
            if path.expanduser().is_file()
        )
        table = file if suffix == file.suffix else next(found, None)
        if table is None:
            lost = "speeches" if suffix == ".quotes" else "aliases, and ids may differ"
            file.warn(f"{file.name} has no {suffix} file beside it, so there are no {lost}")
        for place, cells in _rows(table, _COLUMNS[suffix]) if table else ():
            try:
                _add(book, suffix, place, cells)
            except BadFile as fault:
                book.faults.append((place, fault))
    return book


def _add(book: Book, suffix: str, place: str, cells: list[str] | BadFile) -> None:
    if isinstance(cells, BadFile):
        raise cells

    def number(column: int) -> int:
        if not _NUMBER.fullmatch(cells[column]):
            name = _COLUMNS[suffix][column]
            raise BadFile(f"{name} must be a whole number; got {brief(cells[column])}")
        return int(cells[column])

    if suffix == ".entities":
        form, category = cells[2].upper(), cells[3].upper()
        if form not in ("PROP", "NOM", "PRON"):
            raise BadFile(f"prop must be PROP, NOM or PRON; got {brief(cells[2])}")
        if cells[0] != "-1":
            book.mentions.append(Mention(place, number(0), number(1), form, category, cells[4]))
    else:
        who = None if cells[0].lower() in _NOBODY else number(0)
        book.quotes.append(Quote(place, who, number(1), number(2), cells[3], cells[4]))


def _rows(file: FactsFile, wanted: tuple[str, ...]) -> Iterator[tuple[str, list[str] | BadFile]]:
    header: list[str] = []
    all_quoted = False
    for number, line in enumerate(file.lines(), 1):
        cells = [" ".join(cell.split()) for cell in line.split("\t")]
        names = ["_".join(cell.strip('"').lower().split()) for cell in cells]
        if set(wanted) <= set(names):
            header, all_quoted = names, line.startswith('"')
        elif header and any(cells):
            place, columns = f"{file.name}:{number}", [header.index(name) for name in wanted]
            if len(cells) <= max(columns) or any(cells[len(header) :]):
                yield place, BadFile(f"this row has {len(cells)} cells, not {len(header)}")
            else:
                yield place, [_unquoted(cells[column], all_quoted) for column in columns]
    if not header:
        raise BadFile(
            f"{file.name} is not BookNLP's table: no line names the columns {', '.join(wanted)} "
            "with tabs between them. Import the file as BookNLP wrote it."
        )


def _unquoted(cell: str, all_quoted: bool) -> str:
    """Undo a spreadsheet's quoting. BookNLP's own marks have spaces between them."""
    resaved = (all_quoted or '""' in cell) and _QUOTED.fullmatch(cell)
    return cell[1:-1].replace('""', '"') if resaved else cell
