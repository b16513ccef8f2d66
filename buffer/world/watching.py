"""Standing queries, and the order in which their callbacks hear of changes."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from ..common.results import Grid, Result, text_table
from ..common.rows import Rows
from ..engine.table import Row
from ..errors import BadArgument, BudgetExceeded
from ..text import brief
from .reasoner import Reasoner

MOST_ROUNDS = 1000  # of callbacks that write in answer to each other


class Change(Result):
    """The sorted rows that a query gained and lost, up to the seq `head`. It unpacks as a pair."""

    columns: list[str]
    added: list[tuple[Any, ...]]
    removed: list[tuple[Any, ...]]
    head: int

    def __iter__(self) -> Iterator[list[tuple[Any, ...]]]:  # type: ignore[override]
        return iter((self.added, self.removed))

    def grid(self) -> Grid:
        signed = [("-", *row) for row in self.removed] + [("+", *row) for row in self.added]
        return ["", *self.columns], signed

    def __str__(self) -> str:
        return text_table(*self.grid())


def _listener(callback: Callable[..., object]) -> Callable[[Change], object]:
    import inspect

    usage = "The callback must be a plain function of (change), or of (added, removed)"
    if not callable(callback) or inspect.iscoroutinefunction(callback):
        raise BadArgument(f"{usage}; got {brief(callback)}.")
    try:
        signature = inspect.signature(callback)
    except (TypeError, ValueError):  # some built-in functions do not say
        return callback
    with contextlib.suppress(TypeError):
        signature.bind("change")
        return callback
    try:
        signature.bind("added", "removed")
    except TypeError:
        raise BadArgument(f"{usage}; this one takes {signature}.") from None
    return lambda change: callback(change.added, change.removed)


class Watch:
    """A standing query. `runs` counts its evaluations; `error` is the last that it met, if any."""

    def __init__(
        self,
        watchers: Watchers,
        goal: str,
        callback: Callable[..., object],
        perspective: Mapping[str, Any],
    ) -> None:
        self.goal = goal
        self.runs = 0
        self.error: Exception | None = None
        self._watchers = watchers
        self._listener = _listener(callback)
        self._perspective = perspective
        self._found: object = None
        self._columns: list[str] = []
        self._rows: list[Row] = []
        self._advance()

    @property
    def rows(self) -> Rows:
        """The goal's answer, as of the last change that was reported."""
        return Rows.of(self._columns, self._rows)

    @property
    def active(self) -> bool:
        """False once it has been cancelled, or its world closed."""
        return self in self._watchers.active

    def cancel(self) -> None:
        """Stop calling the callback."""
        with self._watchers.reasoner.lock:
            self._watchers.active.pop(self, None)

    def poll(self) -> None:
        """The same as the world's `poll`."""
        self._watchers.report()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def __repr__(self) -> str:
        return f"<Watch of {brief(self.goal)}{'' if self.active else ', cancelled'}>"

    def _advance(self) -> Change | None:
        """Catch up with the log. If that fails nothing is noted, so no change is lost."""
        reasoner = self._watchers.reasoner
        view = reasoner.view(self._perspective)
        query, head = view.planned().get(self.goal), reasoner.index.head
        found = query.answer(view.session, view.axes._asdict())
        if found is self._found:
            return None
        rows = query.arranged(found)
        before, after = set(self._rows), set(rows)
        added = Rows.of(query.columns, (row for row in rows if row not in before))
        removed = Rows.of(query.columns, (row for row in self._rows if row not in after))
        self.runs += bool(added or removed or not self.runs)
        self._found, self._columns, self._rows = found, query.columns, rows
        fields = {"columns": added.columns, "added": added.rows, "removed": removed.rows}
        return Change.of_fields(fields | {"head": head}) if added or removed else None

    def _report(self) -> None:
        try:
            if change := self._advance():
                self._listener(change)
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        """The write is already kept, so its caller must get a receipt rather than this error."""
        import logging

        self.error = error
        logging.getLogger("fabulog").error("The watch of %r failed.", self.goal, exc_info=error)


class Watchers:
    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.active: dict[Watch, None] = {}
        self._held = False
        self._due = False

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Put off reports. The caller holds the lock, and calls `report` afterwards."""
        before, self._held = self._held, True
        try:
            yield
        finally:
            self._held = before

    def report(self, _head_before: int = 0) -> None:
        """Callbacks never nest: what one writes is reported once it has returned."""
        with self.reasoner.lock:
            self._due = True
            if self._held or self.reasoner.busy:
                return
            try:
                self._held = True
                self._settle()
            finally:
                self._held = False

    def _settle(self) -> None:
        writers: list[Watch] = []
        for _ in range(MOST_ROUNDS):
            writers = []
            for watch in list(self.active):
                self._due = False
                if watch.active:
                    watch._report()
                if self._due:
                    writers.append(watch)
            if not writers:
                return
        for watch in writers:
            watch._fail(
                BudgetExceeded(
                    f"Callbacks wrote in answer to their own writes {MOST_ROUNDS:,} times over. "
                    "Have this one write only what is not yet so."
                )
            )
