"""What all results have in common: they are typed, turn into JSON, and print well."""

from __future__ import annotations

import json
import os
from collections import UserList
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from html import escape
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from ..text import printable
from .chronology import PLAIN, Chronology
from .extras import optional
from .spreadsheet import csv_bytes, csv_text
from .times import is_real
from .values import to_json

T = TypeVar("T")
Grid = tuple[Sequence[str], Sequence[Sequence[Any]]]
ROWS_SHOWN, _LONGEST_CELL = 100, 500
TIME, PLACE = "time", "place in the telling"
_SORTS = dict.fromkeys(("valid_from", "valid_to", "t", "since", "until", "due_at", "about"), TIME)
_SORTS |= {"last_observed_at": TIME, "told_at": PLACE, "learned_at": PLACE}


def show(value: Any) -> str:
    """Return a value as it should read in a sentence or a table."""
    if isinstance(value, str | Decimal):
        return str(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, Result):
        return str(value)
    is_list = isinstance(value, list | UserList)
    if is_list and value and all(isinstance(v, str | Result) for v in value):
        return ", ".join(map(show, value))
    return "" if value is None else to_json(jsonable(value))


def as_meant(value: Any, sort: str | None, axis: Chronology) -> Any:
    """A time or a place in the telling as it was written; any other value as it is."""
    if not sort or type(value) not in (int, float):
        return value
    if not is_real(value):
        return "the end" if value > 0 else "the start"
    return axis.show(value) if sort == TIME else axis.chapters.show(value)


def jsonable(value: Any) -> Any:
    """A result as plain JSON data. An exact decimal becomes `{"$decimal": "…"}`."""
    if isinstance(value, Result):
        return value.as_data()
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return jsonable(value._asdict())
    if isinstance(value, dict):
        return {name: jsonable(part) for name, part in value.items()}
    if isinstance(value, list | tuple | UserList):
        return [jsonable(part) for part in value]
    return {"$decimal": str(value)} if isinstance(value, Decimal) else value


def text_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    cells = [[printable(show(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    lines = [list(columns), ["-" * width for width in widths], *cells]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


class Times(NamedTuple):
    """Which columns hold times, and how their world prints them."""

    sorts: Mapping[str, str]
    axis: Chronology

    def shown(self, columns: Sequence[str], row: Sequence[Any]) -> list[Any]:
        cells = zip(columns, row, strict=False)
        return [as_meant(cell, self.sorts.get(name), self.axis) for name, cell in cells]


class Shown:
    """A result that can be laid out as a table."""

    __slots__ = ()

    def grid(self) -> Grid:
        """Column names, and rows."""
        raise NotImplementedError

    @property
    def chronology(self) -> Chronology:
        """How its world prints times."""
        return PLAIN

    def _sorts(self) -> Mapping[str, str]:
        return _SORTS

    def time_columns(self) -> Times:
        return Times(self._sorts(), self.chronology)

    def shown_grid(self) -> Grid:
        """The grid, with times as people wrote them."""
        (columns, rows), sorts, axis = self.grid(), self._sorts(), self.chronology
        if list(columns) == ["field", "value"] and type(self).grid is Result.grid:
            return columns, [[name, as_meant(value, sorts.get(name), axis)] for name, value in rows]
        if sorts.keys().isdisjoint(columns):
            return columns, rows
        times = self.time_columns()
        return columns, [times.shown(columns, row) for row in rows]

    def to_dict(self) -> Any:
        return jsonable(self)

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=indent)

    def table(self) -> Grid:
        """The data that goes out, a record to a row. `grid` is laid out for the eye."""
        return self.grid()

    def to_pandas(self) -> Any:
        """A DataFrame. A fact or other result inside a cell becomes plain data."""
        columns, rows = self.table()
        cells = [[as_data_cell(cell) for cell in row] for row in rows]
        return optional("pandas", "pandas").DataFrame(cells, columns=list(columns))

    def to_csv(self, path: str | os.PathLike[str] | None = None, *, force: bool = False) -> str:
        """CSV that is safe to open in a spreadsheet, also written to `path` if one is given."""
        columns, rows = self.table()
        text = csv_text(columns, ([as_csv_cell(cell) for cell in row] for row in rows))
        if path is not None:
            from .files import write_file

            write_file(path, [csv_bytes(text)], ".csv", force=force)
        return text

    def _repr_html_(self) -> str:
        columns, rows = self.shown_grid()
        head = "".join(f"<th>{escape(column)}</th>" for column in columns)
        body = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in rows[:ROWS_SHOWN])
        note = f"<p>The first {ROWS_SHOWN} of {len(rows):,} rows; .to_pandas() has all.</p>"
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return table + (note if len(rows) > ROWS_SHOWN else "")


def as_data_cell(cell: Any) -> Any:
    return jsonable(cell) if isinstance(cell, Result | list | tuple | UserList) else cell


def as_csv_cell(cell: Any) -> Any:
    is_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
    return cell if is_number else None if cell in (None, []) else show(cell)


def _html_cell(cell: Any) -> str:
    text = printable(show(cell))
    return f"<td>{escape(text[:_LONGEST_CELL])}{'…' if len(text) > _LONGEST_CELL else ''}</td>"


_set_fields, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[f"__{name}__"].__set__
    for name in ("dict", "pydantic_fields_set", "pydantic_extra", "pydantic_private")
)
_NONE_GIVEN: set[str] = set()


class Result(Shown, BaseModel):
    """The base of the API's results: a frozen record that prints and exports itself."""

    __slots__ = ("_chronology",)  # no field, since it is no part of the data

    # Schemas are built on first use, so that importing fabulog stays quick.
    model_config = ConfigDict(defer_build=True, frozen=True)

    @classmethod
    def of_fields(cls, fields: dict[str, Any], chronology: Chronology | None = None) -> Self:
        """Made from every field, in order, unchecked: several times quicker than pydantic's way."""
        result = object.__new__(cls)
        _set_fields(result, fields)
        _set_given(result, _NONE_GIVEN)
        _set_extra(result, None)
        _set_private(result, None)
        if chronology is not None:
            _CHRONOLOGY.__set__(result, chronology)
        return result

    @property
    def chronology(self) -> Chronology:
        try:
            return _CHRONOLOGY.__get__(self)  # type: ignore[no-any-return]
        except AttributeError:
            return PLAIN

    def as_data(self) -> dict[str, Any]:
        return {name: jsonable(getattr(self, name)) for name in type(self).model_fields}

    def grid(self) -> Grid:
        fields = [(name, getattr(self, name)) for name in type(self).model_fields]
        return ["field", "value"], [pair for pair in fields if pair[1] not in (None, [], {})]

    def table(self) -> Grid:
        if type(self).grid is not Result.grid:
            return self.grid()
        columns = list(type(self).model_fields)
        return columns, [[getattr(self, name) for name in columns]]

    def __str__(self) -> str:
        return printable(
            "\n".join(f"{name}: {show(value)}" for name, value in self.shown_grid()[1])
        )


_CHRONOLOGY = vars(Result)["_chronology"]


class Listing(Shown, list[T]):
    """A list of results. It compares equal to a plain list."""

    @property
    def chronology(self) -> Chronology:
        return self[0].chronology if self and isinstance(self[0], Result) else PLAIN

    def grid(self) -> Grid:
        if self and isinstance(first := self[0], Result):
            columns = list(type(first).model_fields)
            return columns, [[getattr(item, name) for name in columns] for item in self]
        if self and (names := getattr(self[0], "_fields", None)):
            return names, self  # type: ignore[return-value]
        return ["value"], [[item] for item in self]

    def __str__(self) -> str:
        tabular = self and isinstance(self[0], Result)
        return text_table(*self.shown_grid()) if tabular else repr(self)
