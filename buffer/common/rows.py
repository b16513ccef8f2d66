"""The result of a query."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from ..errors import BadArgument, Diagnostic
from .chronology import Chronology
from .extras import optional
from .results import TIME, Grid, Result, show, text_table
from .values import Value, to_python


def _node(value: Any) -> Any:
    """A graph cannot hold a list, and would take `true` for 1."""
    return show(value) if isinstance(value, list | dict | bool) else value


class Rows(Result):
    """The answers to a query.

    `rows` are sorted tuples with a value for each of `columns`. Goals without variables give one
    empty row if they hold, and none if they do not.
    """

    __slots__ = ("_column_sorts", "_find_warnings")

    columns: list[str]
    rows: list[tuple[Any, ...]]

    @classmethod
    def of(
        cls,
        columns: Sequence[str],
        rows: Iterable[tuple[Value, ...]],
        chronology: Chronology | None = None,
        sorts: Mapping[str, str] | None = None,
    ) -> Rows:
        """`sorts` say which columns hold times."""
        plain = list(rows)
        if not set(map(type, chain.from_iterable(plain))) <= {str, int}:
            plain = [tuple(map(to_python, row)) for row in plain]
        made = cls.of_fields({"columns": list(columns), "rows": plain}, chronology)
        object.__setattr__(made, "_column_sorts", sorts)
        return made

    def warned_by(self, find: Callable[[], list[Diagnostic]]) -> Rows:
        object.__setattr__(self, "_find_warnings", find)
        return self

    @property
    def warnings(self) -> list[Diagnostic]:
        """What a query may have missed. They are found on first use, while a world is open."""
        found: list[Diagnostic] = getattr(self, "_find_warnings", list)()
        self.warned_by(found.copy)
        return found

    def _sorts(self) -> Mapping[str, str]:
        return getattr(self, "_column_sorts", None) or {}

    def like(self, rows: Iterable[tuple[Any, ...]], columns: Sequence[str] = ()) -> Rows:
        """Return other rows, or renamed columns, that print their times as these do."""
        names = dict(zip(self.columns, columns or self.columns, strict=True))
        sorts = {names[name]: sort for name, sort in self._sorts().items() if name in names}
        return Rows.of(list(names.values()), rows, self.chronology, sorts)

    def meant(self, row: Sequence[Any]) -> tuple[Any, ...]:
        """Return a typed row with its dates and chapters turned into numbers."""
        axis, sorts, cells = self.chronology, self._sorts(), list(row)
        for at, (name, cell) in enumerate(zip(self.columns, row, strict=False)):
            if name in sorts and isinstance(cell, str):
                with contextlib.suppress(BadArgument):
                    cells[at] = (
                        axis.read(cell) if sorts[name] == TIME else axis.chapters.label(cell)[0]
                    )
        return tuple(cells)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:  # type: ignore[override]
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> tuple[Any, ...]:
        return self.rows[position]

    def dicts(self) -> list[dict[str, Any]]:
        """Return each row as a dict, by column name."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_networkx(self, *, directed: bool = True) -> Any:
        """An edge for each row, from its first column to its second.

        Other columns become the edge's attributes, in lower case, so `Weight` is a weight. If
        rows with such columns repeat a pair, the graph is a multigraph.
        """
        if len(self.columns) < 2:
            raise BadArgument("A graph needs two columns or more, as in `passage(A, B)`.")
        names = [column.lower() for column in self.columns[2:]]
        names = names if len(set(names)) == len(names) else self.columns[2:]
        edges = [(*map(_node, row[:2]), dict(zip(names, row[2:], strict=True))) for row in self]
        networkx = optional("networkx", "networkx")
        graph = networkx.DiGraph() if directed else networkx.Graph()
        graph.add_edges_from(edges)
        if all(graph.edges[a, b] == data for a, b, data in edges):
            return graph
        return networkx.MultiDiGraph(edges) if directed else networkx.MultiGraph(edges)

    def to_parquet(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """A column of lists, or of several kinds of value, is written as text."""
        from .files import write_file
        from .parquet import parquet_bytes

        write_file(path, parquet_bytes(self.columns, self.rows), ".parquet", force=force)

    def grid(self) -> Grid:
        return self.columns, self.rows

    def __str__(self) -> str:
        if not self.rows:
            return "no rows"
        return text_table(*self.shown_grid()) if self.columns else "yes"
