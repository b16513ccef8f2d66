"""The rows of every work, kept on disk until they are read."""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from ..common.files import write_file
from ..common.parquet import parquet_bytes
from ..common.results import Grid, Shown, as_csv_cell, jsonable, text_table
from ..common.rows import Rows
from ..common.spreadsheet import csv_lines
from ..engine.program import Program
from ..sources.imports.importing import PathLike
from ..world.functions import Functions
from ..world.ruletext import RuleText
from .tasks import Failure, Table

Row = tuple[Any, ...]
_MOST_BYTES_IN_MEMORY = 1 << 22
_ROWS_SHOWN = 50


class CorpusRows(Shown):
    """Each work's rows, under a first column `work`, in the order of the works' names.

    `failures` are the works that gave no answer. `read` counts those that were not in the cache.
    Iterating, `to_csv(path)` and `to_parquet` hold one work at a time; `rows` holds them all.
    """

    def __init__(self, columns: list[str]) -> None:
        self.failures: list[Failure] = []
        self.read = 0
        self._usual = columns
        self._spool = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._parts: dict[str, tuple[int, int, list[str]]] = {}  # where, how long, which columns
        self._warned: dict[str, list[str]] = defaultdict(list)
        self._size = 0

    def add(self, work: str, outcome: Table | Failure) -> None:
        if isinstance(outcome, Failure):
            insort(self.failures, outcome)
            return
        self.read += outcome.was_read
        for warning in dict.fromkeys(outcome.warnings):
            self._warned[warning].append(work)
        if not outcome.size:
            self._usual = self._usual or outcome.columns
            return
        self._parts[work] = self._spool.seek(0, os.SEEK_END), len(outcome.rows), outcome.columns
        self._spool.write(outcome.rows)
        pickle.dump(outcome.times, self._spool)
        self._size += outcome.size

    @property
    def columns(self) -> list[str]:
        found = (name for work in sorted(self._parts) for name in self._parts[work][2])
        return ["work", *(dict.fromkeys(found) or self._usual)]

    @property
    def warnings(self) -> list[str]:
        """Each is given once, with the first of the works that it concerns."""
        return sorted(
            f"{min(works)}{f' and {len(works) - 1:,} more' if works[1:] else ''}: {warning}"
            for warning, works in self._warned.items()
        )

    def _by_work(self, *, with_dates: bool = False) -> Iterator[list[Row]]:
        wanted = self.columns[1:]
        for work, (start, size, columns) in sorted(self._parts.items()):
            self._spool.seek(start)
            rows = pickle.loads(self._spool.read(size))
            if with_dates and (times := pickle.load(self._spool)):
                rows = [times.shown(columns, row) for row in rows]
            if columns != wanted:
                rows = [map(dict(zip(columns, row, strict=True)).get, wanted) for row in rows]
            yield [(work, *row) for row in rows]

    def _with_dates(self) -> Iterator[Row]:
        return chain.from_iterable(self._by_work(with_dates=True))

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self._by_work())

    def __len__(self) -> int:
        return self._size

    @cached_property
    def rows(self) -> list[Row]:
        return list(self)

    def dicts(self) -> list[dict[str, Any]]:
        columns = self.columns
        return [dict(zip(columns, row, strict=True)) for row in self]

    def grid(self) -> Grid:
        return self.columns, self.rows

    def shown_grid(self) -> Grid:
        return self.columns, list(self._with_dates())

    def to_dict(self) -> Any:
        failures = [failure._asdict() for failure in self.failures]
        data = {"columns": self.columns, "rows": self.rows, "failures": failures}
        return jsonable(data | {"warnings": self.warnings})

    def csv_parts(self) -> Iterator[str]:
        yield csv_lines([self.columns])
        for rows in self._by_work():
            yield csv_lines([as_csv_cell(cell) for cell in row] for row in rows)

    def to_csv(self, path: PathLike | None = None, *, force: bool = False) -> str:
        """The text; or, given a path, it is written there and "" is returned."""
        if path is None:
            return "".join(self.csv_parts())
        mark = "" if all(map(str.isascii, self.csv_parts())) else "\ufeff"  # for Excel
        parts = chain([mark], self.csv_parts())
        chunks = (part.encode(errors="backslashreplace") for part in parts)
        write_file(path, chunks, ".csv", force=force)
        return ""

    def to_parquet(self, path: PathLike, *, force: bool = False) -> None:
        """A column of lists, or of several kinds of value, is written as text."""
        write_file(path, parquet_bytes(self.columns, self), ".parquet", force=force)

    def then(
        self,
        goal: str,
        rules: str | PathLike = "",
        *,
        functions: Functions | None = None,
        **how: Any,
    ) -> Rows:
        """Ask a goal of all these rows together. They are the facts `row(Work, …)`, with "" for
        an empty cell. The other keywords are those of `Model.query`."""
        facts = [tuple("" if cell is None else cell for cell in row) for row in self]
        program = Program(RuleText.read(rules).sources[0], functions=functions)
        return program.solve({"row": facts or np.empty((0, len(self.columns)))}).query(goal, **how)

    def __str__(self) -> str:
        first = islice(self._with_dates(), _ROWS_SHOWN)
        lines = [text_table(self.columns, first) if self else "no rows"]
        lines += [f"and {len(self) - _ROWS_SHOWN:,} more rows"] * (len(self) > _ROWS_SHOWN)
        lines += [f"{len(self.failures):,} failed: see .failures"] * bool(self.failures)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<CorpusRows: {len(self):,} rows, {len(self.failures):,} failures>"
