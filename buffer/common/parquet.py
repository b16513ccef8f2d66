"""Writes rows as Parquet, a group of them at a time."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from .extras import optional
from .results import show

_ROWS_IN_A_GROUP = 20_000


def _cell_kind(cell: Any) -> str:
    """Return the name of a cell's type. An integer too large for a float is "long" or "other"."""
    if type(cell) is int and abs(cell) > 2**53:
        return "long" if abs(cell) < 2**63 else "other"
    return type(cell).__name__


def parquet_bytes(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Yield a Parquet file in pieces. `rows` is read twice: first to choose the columns' types."""
    arrow, parquet = optional("pyarrow", "corpus"), optional("pyarrow.parquet", "corpus")
    found = {
        (n, _cell_kind(cell)) for row in rows for n, cell in enumerate(row) if cell is not None
    }
    kinds = [_kind({kind for at, kind in found if at == n}) for n in range(len(names))]
    schema = arrow.schema(zip(names, map(arrow.type_for_alias, kinds), strict=True))
    remaining = iter(rows)
    with tempfile.TemporaryFile() as file:
        with parquet.ParquetWriter(file, schema) as writer:
            while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
                columns = zip(kinds, zip(*group, strict=True), strict=True)
                cells = [list(map(_text, c)) if kind == "string" else c for kind, c in columns]
                writer.write_table(arrow.table(cells, schema=schema))
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _kind(types: set[str]) -> str:
    fits = {"bool": {"bool"}, "int64": {"int", "long"}, "float64": {"int", "float"}}
    return next((kind for kind, held in fits.items() if types and types <= held), "string")


def _text(cell: Any) -> str | None:
    if cell is None:
        return None
    return (cell if type(cell) is str else show(cell)).encode(errors="backslashreplace").decode()
