"""What the text in a cell stands for: a number, a date, a flag, a list, or itself."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from ...common.chronology.calendars import GREGORIAN
from ...common.chronology.spellings import taken_apart
from ...common.spreadsheet import restored
from ...common.values import from_json
from ...errors import BadArgument, BadFile
from ...text import brief
from ..files import Entry, FactsFile
from . import dates, numerals
from .columns import POINT_OF_VIEW
from .telling import Chapter, PointOfView, are_decimals, lost_zero

_BLANK = " \t\r\n\xa0\u200b\u202f\u3000\ufeff"
_GUARDED = re.compile(r'="([^"]*)"')  # how spreadsheets are told to keep 007
MISSING = {"-", "–", "—", "n/a", "N/A", "NA", "nan", "NaN", "NaT", "null", "NULL", "None", "<NA>"}
_FAILED = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)|#{4,}")
_TRUTHS = {"true": True, "false": False}
_FLAGS = _TRUTHS | dict.fromkeys(("yes", "y", "x", "1", "on", "wahr", "vrai"), True)
_FLAGS |= dict.fromkeys(("no", "n", "0", "off", "falsch", "faux"), False)
_ANSWERS = {"yes": True, "no": False}
_YES_OR_NO = ("alive", "dead", "destroyed")
_COUNTED = re.compile(r"(?:(?:chapter|ch|scene|page|line)\.? ?)?\+?0*(?=\d)", re.I)
_CLOCK = re.compile(r"\d+(:\d\d)+")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
TIMES = ("valid_from", "valid_to")
_NUMERIC = (*TIMES, "told_at", "takes", "step", "confidence", "value")


class Text(str):
    """A cell that its file marks as text."""

    __slots__ = ()


class BadCell(BadFile):
    """The `reasons` why a row cannot be read, by field."""

    def __init__(self, reasons: dict[str, str]) -> None:
        super().__init__("; ".join(reasons.values()))
        self.reasons = reasons


def tidied(cell: Any) -> Any:
    """None for an empty cell."""
    if type(cell) is not str:
        return cell
    cell = normalize("NFC", cell.strip(_BLANK)) if len(cell) < 5000 else cell.strip(_BLANK)
    if cell[:1] == "=" and (guarded := _GUARDED.fullmatch(cell)):
        return Text(guarded[1]) or None
    return Text(restored(cell)) if restored(cell) != cell else cell or None


def _as_text(cell: Any) -> Any:
    return str(cell) if type(cell) in (int, float, Decimal, Text) else cell


def _from_json_cell(cell: Any) -> Any:
    try:
        return from_json(cell) if isinstance(cell, str) else cell
    except ValueError:
        raise BadArgument(f"{brief(cell)} is not JSON; mend it, or clear its value_type") from None


class _Cells:
    def __init__(
        self,
        items: list[dict[str, Any]],
        file: FactsFile,
        typed: bool,
        points: bool,
        chapters: bool,
    ) -> None:
        self.file, self.typed = file, typed
        texts = {
            field: {item[field] for item in items if type(item.get(field)) is str}
            for field in _NUMERIC
        }
        texts["value"] = set() if typed else texts["value"]
        texts["confidence"] = {text.rstrip("% \xa0") for text in texts["confidence"]}
        told = [item["told_at"] for item in items if "told_at" in item]
        self.decimal_chapters = are_decimals(told, headed_chapter=chapters)
        if not self.decimal_chapters:
            texts["told_at"] = {text for text in texts["told_at"] if "." not in text}
        if short := lost_zero(told):
            file.warn(f"{file.name}: chapter {short} may be {short}0; format that column as text")
        shown = {field: numerals.marks_shown(cells) for field, cells in texts.items()}
        anywhere = set[str]().union(*shown.values())
        self.marks = {
            field: {file.decimal} if file.decimal else marks or anywhere
            for field, marks in shown.items()
        }
        self.points = points
        times = dates.orders_shown(texts["valid_from"] | texts["valid_to"])
        values = dates.orders_shown(texts["value"])
        self.time_orders, self.value_orders = times or values, values or times
        self.readers: dict[str, Callable[[str, Any], Any]] = {
            **dict.fromkeys(TIMES, self.time),
            **dict.fromkeys(("timeless", "correction", "guessed"), self.flag),
            "told_at": self.chapter,
            "confidence": self.share,
            "takes": self.taken,
            "step": self.count,
            "aliases": self.names,
        }
        self.respelt: list[str] = []

    def number(self, field: str, text: str) -> Any:
        marks = self.marks[field]
        if not marks and self.points and "," not in text:
            marks = {"point"}
        return numerals.read_numeral(text, marks, chosen=bool(self.file.decimal))

    def count(self, field: str, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        cell = cell.translate(numerals.FULL_WIDTH)
        start = _COUNTED.match(cell)
        bare = cell[start.end() :] if start else ("0" if cell[:1] in ".," else "") + cell
        number = self.number(field, bare.replace(" ", "\xa0"))
        return cell if number is None else number

    def share(self, field: str, cell: Any) -> Any:
        if isinstance(cell, str) and cell.endswith("%"):
            number = self.count(field, cell.rstrip("% \xa0"))
            return cell if isinstance(number, str) else float(Decimal(str(number)) / 100)
        return self.count(field, cell)

    def time(self, field: str, cell: Any) -> Any:
        cell = self.count(field, cell)
        if not isinstance(cell, str):
            return cell
        return dates.year_first(cell, self.time_orders, self.file.dates, surely=True)

    def chapter(self, field: str, cell: Any) -> Any:
        if not isinstance(cell, str | float):
            return cell
        text = str(cell).translate(numerals.FULL_WIDTH)
        is_label = text[0].isalpha() or ("." in text and not self.decimal_chapters)
        number = text if is_label else self.count(field, cell)
        return Chapter(number) if isinstance(number, str) else number

    def taken(self, field: str, cell: Any) -> Any:
        if isinstance(cell, timedelta):
            return f"{cell.total_seconds() / 3600:g} hours"
        return dates.iso(cell) if isinstance(cell, time) else self.count(field, cell)

    def flag(self, _: str, cell: Any) -> Any:
        return _FLAGS.get(str(cell).lower(), cell)

    def names(self, _: str, cell: Any) -> Any:
        if isinstance(cell, list | tuple):
            return list(map(_as_text, cell))
        text = str(cell)
        if text[:1] == "[":
            import ast  # pandas writes a list as Python spells it

            with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError):
                return from_json(text) if text[1:2] == '"' else ast.literal_eval(text)
        parts = re.split("[;|\n]" if re.search("[;|\n]", text) else ",", text)
        return [part.strip() for part in parts if part.strip()]

    def value(self, item: dict[str, Any], cell: Any) -> Any:
        kind = str(item.get("value_type", "")).lower()
        if isinstance(cell, date | time):
            return dates.iso(cell)
        if kind == "json":
            return _from_json_cell(cell)
        attribute = str(item.get("attribute")).lower()
        if kind == "entity" or attribute in ("name", "alias"):
            return _as_text(cell)
        if attribute in _YES_OR_NO and not kind and type(cell) is str and cell.lower() in _ANSWERS:
            return _ANSWERS[cell.lower()]
        if type(cell) is not str or self.typed:
            return str(cell) if type(cell) is Text else cell
        if cell.lower() in _TRUTHS:
            return _TRUTHS[cell.lower()]
        if cell[0] + cell[-1] in ("[]", "{}"):
            with contextlib.suppress(ValueError, RecursionError):
                return from_json(cell)
        number = self.number("value", cell.removeprefix("+") if kind == "delta" else cell)
        if number is not None:
            return number
        if kind or _ISO.match(cell):
            return cell
        ordered = dates.year_first(cell, self.value_orders, self.file.dates, surely=False)
        spelt = _in_iso(ordered)
        self.respelt += [f"{brief(cell)} as {spelt}"] if spelt else []
        return spelt or cell

    def item(self, given: dict[str, Any]) -> Any:
        item, reasons = {}, {}
        for field, cell in given.items():
            try:
                if type(cell) is str and cell[:1] == "#" and _FAILED.fullmatch(cell):
                    raise BadArgument(f"{cell} is a spreadsheet's error; mend the cell")
                if field == "value":
                    item[field] = self.value(given, cell)
                elif field == POINT_OF_VIEW:
                    item |= {} if cell in MISSING else {"narrator": PointOfView(cell)}
                elif field in ("entity", "attribute"):
                    item[field] = _as_text(cell)
                elif not (isinstance(cell, str) and cell in MISSING):
                    reader = self.readers.get(field)
                    item[field] = reader(field, cell) if reader else _as_text(cell)
            except (BadArgument, RecursionError) as error:
                reasons[field] = str(error)
        if str(item.get("value_type")).lower() == "json":
            item["value_type"] = "literal"
        if "value" not in given:
            reasons["value"] = "it is empty; fill it in, or delete the row if it is not a fact"
        value = item.get("value")
        if isinstance(value, str) and _CLOCK.fullmatch(value):  # it is also spelt like an id
            item.setdefault("value_type", "literal")
        return BadCell(reasons) if reasons else item


def _in_iso(text: str) -> str | None:
    """Only a whole date that ISO 8601 spells as plainly."""
    with contextlib.suppress(ValueError, OverflowError):
        written = taken_apart(text, GREGORIAN) if re.search(r"\d{4}", text) else None
        if written and written.year and written.month and written.day and not written.part:
            zone = None if written.offset is None else timezone(timedelta(seconds=written.offset))
            day = datetime(written.year, written.month, written.day, tzinfo=zone)
            return dates.iso(day + timedelta(seconds=float(written.seconds or 0)))
    return None


def _in_telling_order(entries: list[Entry]) -> list[Entry]:
    """With chapters and no times, the story follows the telling."""
    items = [item for _, item in entries if isinstance(item, dict)]
    if not any(field in item for item in items for field in TIMES):
        for item in items:
            told: Any = item.get("told_at")
            if type(told) in (Chapter, int, float) and not item.keys() & {"timeless", "correction"}:
                item["valid_from"] = told if type(told) is Chapter else Chapter(told)
    return entries


def typed(
    entries: list[Entry],
    file: FactsFile,
    *,
    values_are_typed: bool = False,
    points: bool = True,
    chapters: bool = False,
) -> list[Entry]:
    """Items whose fields are cells, with each cell read in the light of its whole column.

    `chapters` says that `told_at` is under a header such as Chapter.
    """
    items = [item for _, item in entries if isinstance(item, dict)]
    cells = _Cells(items, file, values_are_typed, points, chapters)
    read = [Entry(at, cells.item(item) if isinstance(item, dict) else item) for at, item in entries]
    read = _in_telling_order(read)
    starts: list[Any] = [item.get("valid_from") for _, item in read if isinstance(item, dict)]
    numbers = [start for start in starts if type(start) in (int, float)]
    if numbers and all(20_000 < start < 80_000 for start in numbers):
        file.warn(
            f"{file.name}: times such as {numbers[0]} are read as numbers; if they are a "
            "spreadsheet's dates, format the column as dates and save it again"
        )
    if cells.respelt:
        file.warn(f"{file.name}: values that are dates are kept in ISO form, {cells.respelt[0]}")
    return read
