"""Writes a pandas DataFrame as `import` would a table."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from ...common.chronology import Period
from ...errors import BadArgument, BadFile, Problem, Rejected
from ...world.access import Writable, writing
from ...world.models import Receipt
from ..files import Entry, FactsFile
from ..intake.batch import Batch
from ..intake.columns import FIELDS, Headers
from .grid import read_table

_NAME = "the DataFrame"


def plain_cell(cell: Any) -> Any:
    """A cell as Python's own types. pandas makes floats of whole numbers that have gaps."""
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    if isinstance(cell, numpy.ndarray):
        return cell.tolist()
    if pandas.api.types.is_scalar(cell) and pandas.isna(cell):
        return None
    if isinstance(cell, pandas.Period):
        cell = cell.start_time
    if isinstance(cell, pandas.Timestamp | numpy.datetime64):
        return pandas.Timestamp(cell).to_pydatetime(warn=False)
    if isinstance(cell, timedelta | numpy.timedelta64):
        return BadFile(f"{cell} is a duration; give it as a number, such as of seconds")
    if isinstance(cell, numpy.floating):
        cell = float(str(cell))  # a float32's 0.1 stays 0.1
    elif isinstance(cell, numpy.generic):
        cell = cell.item()
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell


def _rows(table: Any) -> Iterator[list[Any]]:
    """The header, then each row. An index that is named like a field is a column."""
    headers = Headers(None)
    taken = set(map(headers.field, table.columns))
    columns = [
        (name, table.index.get_level_values(level))
        for level, name in enumerate(table.index.names)
        if headers.field(name) in FIELDS and headers.field(name) not in taken
    ]
    columns += [(name, table.iloc[:, at]) for at, name in enumerate(table.columns)]
    yield [str(name) for name, _ in columns]
    for cells in zip(*(column.array for _, column in columns), strict=True):
        yield list(map(plain_cell, cells))


def _entries(table: Any, notices: list[str]) -> list[Entry]:
    header, *rows = _rows(table)
    at = next((n for n, name in enumerate(header) if Headers(None).field(name) == "value"), None)
    # read_csv leaves a mixed column as text; in any other, "42" is text on purpose.
    typed = at is not None and any(not isinstance(row[at], str | None) for row in rows)
    placed = [Entry(_NAME, header), *(Entry(f"item {n}", row) for n, row in enumerate(rows))]
    try:
        return read_table(placed, FactsFile(_NAME, warn=notices.append), values_are_typed=typed)
    except BadFile as error:
        raise BadArgument(str(error).partition(" Add or rename")[0]) from None


def _by_position(problems: list[Problem]) -> list[Problem]:
    """Empty rows make no entries, but a caller counts them."""
    return [p if p.place == _NAME else p._replace(item=int(p.place.split()[1])) for p in problems]


def ingest_table(
    world: Writable, table: Any, at: Period | None, key: str | None, *, skip: bool, **defaults: Any
) -> Receipt:
    notices: list[str] = []
    entries = _entries(table, notices)
    content = (
        hashlib.sha256(ascii((entries, at and at.start, defaults)).encode()).hexdigest()
        if key
        else ""
    )
    with writing(world) as write:
        if key is not None and (earlier := write.replay(key, content)):
            return earlier
        batch = Batch(world, write, defaults, at, skip=skip)
        try:
            receipt = batch.admit(batch.read(entries))
        except Rejected as error:
            raise Rejected(_by_position(error.problems)) from None
        minted = [f"{name} -> {id}, a new id" for id, name in batch.minted.items()]
        matched = [f"{name} -> {id}" for name, id in batch.matched.items()]
        receipt = Receipt.of_fields(
            dict(receipt)
            | {
                "rejected": _by_position(receipt.rejected),
                "canonicalized": [*receipt.canonicalized, *minted, *matched],
                "warnings": [*notices, *receipt.warnings],
            }
        ).bearing(write.ticket)
        if at is not None:
            write.log.set("cursor", at.start)
        if key is not None:
            write.remember(key, content, receipt)
    return receipt
