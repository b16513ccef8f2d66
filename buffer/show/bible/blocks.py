"""The parts of a document, which each format knows how to write."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias


class Run(NamedTuple):
    """Some words. They are a link if they have the `anchor` of a heading."""

    text: str
    style: Literal["plain", "strong", "mark", "source"] = "plain"
    anchor: str = ""


Line: TypeAlias = Sequence[Run]
Cell: TypeAlias = Sequence[Line]


class Heading(NamedTuple):
    level: int  # 1 is next under the title
    text: str
    anchor: str


class Paragraph(NamedTuple):
    runs: Line


class Items(NamedTuple):
    """A list. Where the format can, it is folded away under `summary`, if it has one."""

    lines: Sequence[Line]
    summary: str = ""


class Table(NamedTuple):
    """`widths` are the columns' shares of the page."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    widths: Sequence[int]
    is_grid: bool = False


Block: TypeAlias = Heading | Paragraph | Items | Table
