"""A notebook's data frames, as the tables of a program."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from datetime import date, time
from typing import Any

from ..cli.repl.tables import Table
from ..common.values import to_engine
from ..engine.domains import Types
from ..errors import BadArgument, FabulogError
from ..sources.tables.dataframes import plain_cell
from ..text import brief


def is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


class Frames:
    """Each frame is read once, so a cell makes its own. `named` maps predicates to variables."""

    def __init__(self, variables: Mapping[str, Any], named: Mapping[str, str]) -> None:
        own = {name: name for name in variables if not name.startswith("_")}
        self._frames = {
            name: variables[variable]
            for name, variable in {**own, **named}.items()
            if is_frame(variables.get(variable))
        }
        self._named = named
        self._read: dict[object, Table] = {}

    def names(self) -> list[str]:
        return list(self._frames)

    def read(self, name: str, columns: Sequence[str], derived: bool, types: Types = ()) -> Table:
        key = name, tuple(columns), derived
        if key not in self._read:
            # It may well be an earlier answer, whose rows would outlive their reasons.
            if derived and name not in self._named:
                left_out = f"rules define `{name}`, so the data frame of that name is left out"
                table = Table([], [f"{left_out}; `%%fabulog {name}` adds its rows"])
            else:
                table = Table(_rows(name, self._frames[name], columns), [])
            self._read[key] = table
        return self._read[key]


def _rows(name: str, frame: Any, declared: Sequence[str]) -> Any:
    """A named index comes first. Declared columns are picked by name, if the frame has them all."""
    levels = [each for each in frame.index.names if each is not None and each not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    headers = [str(header).strip().lower() for header in frame.columns]
    wanted = [column.lower() for column in declared]
    by_name = wanted and len(set(wanted)) == len(wanted) and set(wanted) <= set(headers)
    positions = map(headers.index, wanted) if by_name else range(len(headers))
    if not len(frame):  # unlike an empty list, an array says how many columns it has
        return frame.iloc[:, list(positions)].to_numpy()
    return list(zip(*(_cells(name, frame.iloc[:, at]) for at in positions), strict=True))


def _cells(name: str, column: Any) -> list[Any]:
    def fault(row: int, reason: object) -> BadArgument:
        return BadArgument(f"Row {row} of `{name}`, column {brief(column.name)}: {reason}.")

    if (gaps := column.isna().to_numpy()).any():
        raise fault(gaps.argmax(), "a value is missing. Use .dropna() or .fillna(…)")
    cells: list[Any] = column.tolist()
    if set(map(type, cells)) <= {str, int, bool}:
        return cells
    cells = list(map(plain_cell, column.array))
    for row, cell in enumerate(cells):
        if isinstance(cell, FabulogError):
            raise fault(row, cell)
        if isinstance(cell, date | time):
            cells[row] = cell.isoformat().removesuffix("T00:00:00")
        try:
            to_engine(cells[row])
        except BadArgument as error:
            raise fault(row, error) from None
    return cells
