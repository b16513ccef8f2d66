"""What all results have in common: they are typed, turn into JSON, and print well."""

from __future__ import annotations

import json
import os
from collections import UserList
from collections.abc import Iterable, Sequence
from decimal import Decimal
from html import escape
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from ..text import printable
from .extras import optional
from .spreadsheet import csv_bytes, csv_text
from .values import to_json

T = TypeVar("T")
Grid = tuple[Sequence[str], Sequence[Sequence[Any]]]
ROWS_SHOWN, _LONGEST_CELL = 100, 500


def show(value: Any) -> str:
    """A value as it should read in a sentence or a table."""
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


class Shown:
    """A result that can be laid out as a table."""

    __slots__ = ()

    def grid(self) -> Grid:
        """Column names, and rows."""
        raise NotImplementedError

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
        cells = [[_for_pandas(cell) for cell in row] for row in rows]
        return optional("pandas", "pandas").DataFrame(cells, columns=list(columns))

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """CSV that is safe to open in a spreadsheet, also written to `path` if one is given."""
        columns, rows = self.table()
        text = csv_text(columns, ([_for_csv(cell) for cell in row] for row in rows))
        if path is not None:
            from .files import write_file

            write_file(path, [csv_bytes(text)], ".csv")
        return text

    def _repr_html_(self) -> str:
        columns, rows = self.grid()
        head = "".join(f"<th>{escape(column)}</th>" for column in columns)
        body = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in rows[:ROWS_SHOWN])
        note = f"<p>The first {ROWS_SHOWN} of {len(rows):,} rows; .to_pandas() has all.</p>"
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return table + (note if len(rows) > ROWS_SHOWN else "")


def _for_pandas(cell: Any) -> Any:
    return jsonable(cell) if isinstance(cell, Result | list | tuple | UserList) else cell


def _for_csv(cell: Any) -> Any:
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
    # Schemas are built on first use, so that importing fabulog stays quick.
    model_config = ConfigDict(defer_build=True, frozen=True)

    @classmethod
    def of_fields(cls, fields: dict[str, Any]) -> Self:
        """Made from every field, in order, unchecked: several times quicker than pydantic's way."""
        result = object.__new__(cls)
        _set_fields(result, fields)
        _set_given(result, _NONE_GIVEN)
        _set_extra(result, None)
        _set_private(result, None)
        return result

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
        return printable("\n".join(f"{name}: {show(value)}" for name, value in self.grid()[1]))


class Listing(Shown, list[T]):
    """A list of results. It compares equal to a plain list."""

    def grid(self) -> Grid:
        if self and isinstance(first := self[0], Result):
            columns = list(type(first).model_fields)
            return columns, [[getattr(item, name) for name in columns] for item in self]
        if self and (names := getattr(self[0], "_fields", None)):
            return names, self  # type: ignore[return-value]
        return ["value"], [[item] for item in self]

    def __str__(self) -> str:
        tabular = self and isinstance(self[0], Result)
        return text_table(*self.grid()) if tabular else repr(self)
