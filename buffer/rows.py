"""The result of a query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .results import Grid, Result, text_table
from .values import Value, to_python


class Rows(Result):
    """`rows` are sorted tuples with a value for each of `columns`.

    Goals without variables give one empty row if they hold, and none if they do not.
    """

    columns: list[str]
    rows: list[tuple[Any, ...]]

    @classmethod
    def of(cls, columns: Sequence[str], rows: Iterable[tuple[Value, ...]]) -> Rows:
        plain = [tuple(map(to_python, row)) for row in rows]
        return cls.model_construct(columns=list(columns), rows=plain)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:  # type: ignore[override]
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> tuple[Any, ...]:
        return self.rows[position]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def grid(self) -> Grid:
        return self.columns, self.rows

    def __str__(self) -> str:
        if not self.rows:
            return "no rows"
        return text_table(self.columns, self.rows) if self.columns else "yes"
