"""Reads BookNLP's tables. They are tab-separated, and a quote mark in them is only text."""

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
_TOKENS = ("paragraph_id", "byte_onset", "byte_offset", "word")
_NOBODY = ("", "none", "-1")
_NUMBER = re.compile(r"[0-9]{1,15}")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class Mention(NamedTuple):
    place: str
    character: int
    token: int
    last: int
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


class Token(NamedTuple):
    """`start` and `end` are its offsets in the book that BookNLP was given."""

    line: int
    paragraph: str
    start: int
    end: int
    word: str


class Book(NamedTuple):
    mentions: list[Mention]
    quotes: list[Quote]
    faults: list[tuple[str, BadFile]]
    tokens: list[Token]


def _beside(file: FactsFile, suffix: str) -> FactsFile | None:
    stem = os.path.splitext(file.path)[0]
    for path in (Path(stem + ending) for ending in (suffix, suffix.upper())):
        if path.expanduser().is_file():
            return file._replace(path=str(path), format=None)
    return None


def read_book(file: FactsFile) -> Book:
    """The table that is given, and those that lie beside it."""
    book = Book([], [], [], [])
    for suffix in _COLUMNS:
        table = file if suffix == file.suffix else _beside(file, suffix)
        if table is None:
            lost = "speeches" if suffix == ".quotes" else "aliases, and ids may differ"
            file.warn(f"{file.name} has no {suffix} file beside it, so there are no {lost}")
        for place, cells in _rows(table, _COLUMNS[suffix]) if table else ():
            try:
                _add(book, suffix, place, cells)
            except BadFile as fault:
                book.faults.append((place, fault))
    if table := _beside(file, ".tokens"):
        return book._replace(tokens=_tokens(table, book))
    return book


def _tokens(file: FactsFile, book: Book) -> list[Token]:
    """The other tables count these rows, so one fault in them would shift all that follows."""
    mend = "Use the tables of one run as BookNLP wrote them, or move this one away."
    tokens = []
    for place, cells in _rows(file, _TOKENS):
        if isinstance(cells, BadFile) or not all(map(_NUMBER.fullmatch, cells[1:3])):
            fault = cells if isinstance(cells, BadFile) else "its offsets must be whole numbers"
            raise BadFile(f"{place}: {fault}. {mend}")
        line = int(place.rpartition(":")[2])
        tokens.append(Token(line, cells[0], int(cells[1]), int(cells[2]), cells[3]))
    spans = [(m.place, m.token, m.last, m.text) for m in book.mentions]
    for place, first, last, text in spans + [
        (q.place, q.start, q.end, q.text) for q in book.quotes
    ]:
        words = "".join(token.word for token in tokens[first : last + 1])
        if not first <= last < len(tokens) or words.replace(" ", "") != text.replace(" ", ""):
            raise BadFile(f"{file.name} has other words than {place} at token {first}. {mend}")
    return tokens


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
            span = number(1), number(1) + cells[4].count(" ")
            book.mentions.append(Mention(place, number(0), *span, form, category, cells[4]))
    else:
        who = None if cells[0].lower() in _NOBODY else number(0)
        book.quotes.append(Quote(place, who, number(1), number(2), cells[3], cells[4]))


def _rows(file: FactsFile, wanted: tuple[str, ...]) -> Iterator[tuple[str, list[str] | BadFile]]:
    header: list[str] = []
    columns: list[int] = []
    all_quoted, name = False, file.name
    for number, line in enumerate(file.lines(), 1):
        cells = line.split("\t")
        heads = () if line[:1].isdigit() else cells
        names = ["_".join(cell.strip().strip('"').lower().split()) for cell in heads]
        if names and set(wanted) <= set(names):
            header, all_quoted = names, line.startswith('"')
            columns = list(map(header.index, wanted))
        elif header and not line.isspace():
            place = f"{name}:{number}"
            if len(cells) <= max(columns) or any(map(str.strip, cells[len(header) :])):
                yield place, BadFile(f"this row has {len(cells)} cells, not {len(header)}")
            else:
                yield place, [_unquoted(" ".join(cells[n].split()), all_quoted) for n in columns]
    if not header:
        raise BadFile(
            f"{file.name} is not BookNLP's table: no line names the columns {', '.join(wanted)} "
            "with tabs between them. Import the file as BookNLP wrote it."
        )


def _unquoted(cell: str, all_quoted: bool) -> str:
    """Undo a spreadsheet's quoting. BookNLP's own marks have spaces between them."""
    resaved = (all_quoted or '""' in cell) and _QUOTED.fullmatch(cell)
    return cell[1:-1].replace('""', '"') if resaved else cell
