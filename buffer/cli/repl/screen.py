"""Prints replies in a terminal. Everything passes through `Text`, so nothing is read as markup."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from rich import box
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from ...common.results import show
from ...text import counted, printable
from ..terminal import as_warning
from .lexer import FabulogLexer
from .state import Reply

MOST_ROWS = 50
_MOST_RULED = 2000  # rich takes seconds over more


class Screen:
    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console(markup=False, emoji=False, highlight=False)

    def show(self, reply: Reply) -> None:
        for warning in reply.warnings:
            self._say(as_warning(warning), "yellow")
        if reply.error:
            self._say(f"error: {reply.error}", "red")
        if reply.result is not None:
            self._result(reply.result, whole=reply.whole)
        if reply.code:
            syntax = Syntax("", FabulogLexer(), theme="ansi_dark", background_color="default")
            coloured = syntax.highlight(printable(reply.code))
            coloured.rstrip()
            self.console.print(coloured, soft_wrap=True)
        if reply.message:
            self._say(reply.message)

    def _say(self, text: object, style: str = "") -> None:
        self.console.print(Text(printable(str(text)), style), soft_wrap=True)

    def _result(self, result: Any, *, whole: bool) -> None:
        columns, rows = result.shown_grid() if getattr(result, "columns", None) else ((), ())
        if not rows or (whole and len(rows) > _MOST_RULED):
            self._say(result)
            return
        shown = rows if whole else rows[:MOST_ROWS]
        self.console.print(_table(columns, shown))
        more = f"; these are the first {len(shown)}, and :all shows the rest"
        self._say(counted(len(rows), "row") + (more if len(shown) < len(rows) else ""), "dim")


def _table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(columns):
        numbers = all(type(row[at]) in (int, float, Decimal) for row in rows)
        table.add_column(_cell(name), justify="right" if numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: Any) -> Text:
    return Text(printable(show(value)).replace("\n", "\\n"))
