"""Shows how long work is going: one line on a terminal's standard error, gone when it ends."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TYPE_CHECKING, TypeAlias

from ..text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

Progress: TypeAlias = Callable[[str, int, int | None], object]  # a stage, how far, out of how many

QUIET_SECONDS = 1.0  # quicker work shows nothing
_FEWEST_ROWS = 1000  # the standard rules count none, so a few say nothing of the work


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


class _Line:
    """Drawn by a thread of its own, so that it moves even while the work has nothing to report."""

    def __init__(self) -> None:
        self.stage: tuple[str, int, int | None] = "", 0, None
        self.rows = 0
        self._began = monotonic()
        self._timer = threading.Timer(QUIET_SECONDS, self._show)
        self._timer.daemon = True
        self._live: Live | None = None
        self._is_over = False
        # Work that reports waits while the line is set up, which would else take it seconds.
        self.lock = threading.Lock()

    def report(self, stage: str, done: int, total: int | None) -> None:
        with self.lock:
            self.stage, self.rows = (stage, done, total), 0
            if self._timer.ident is None:
                self._timer.start()

    def _show(self) -> None:
        with self.lock:
            if self._is_over:
                return
            from rich.console import Console
            from rich.live import Live

            self._live = Live(
                console=Console(file=sys.stderr),
                get_renderable=self._drawn,
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._live.start(refresh=True)

    def _drawn(self) -> RenderableType:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        (stage, done, total), seconds = self.stage, int(monotonic() - self._began)
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        count = count or (f"{self.rows:,} rows" if self.rows >= _FEWEST_ROWS else "")
        name, figures = printable(stage), f"{count}  {seconds // 60}:{seconds % 60:02}".strip()
        line = Table.grid(padding=(0, 2))
        line.add_row(
            Text(name, no_wrap=True, overflow="ellipsis"),
            ProgressBar(total or None, done, width=20),
            Text(figures, no_wrap=True),
        )
        return line

    def close(self) -> None:
        self._is_over = True
        self._timer.cancel()
        with self.lock:
            if self._live:
                self._live.stop()


_LINE: ContextVar[_Line | None] = ContextVar("progress", default=None)


@contextmanager
def shown_progress(stage: str = "") -> Iterator[Progress]:
    """Show the work of this block. With no `stage`, nothing is shown until it reports one."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield no_progress
        return
    outer = _LINE.get()
    line = outer or _Line()
    before, token = line.stage, _LINE.set(line)
    try:
        if stage:
            line.report(stage, 0, None)
        yield line.report
    finally:
        _LINE.reset(token)
        if outer:
            line.stage = before
        else:
            line.close()


def report_stage(stage: str, done: int, total: int | None) -> None:
    """Report to the line that is being shown, if there is one."""
    if line := _LINE.get():
        line.report(stage, done, total)


def report_rows(rows: int) -> None:
    """The rows that rules have derived, which are shown if the stage has no count of its own."""
    if line := _LINE.get():
        with line.lock:
            line.rows = rows
