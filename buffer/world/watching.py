"""Standing queries, and the order in which their callbacks hear of changes."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from ..common.results import Grid, Result, text_table
from ..common.rows import Rows
from ..engine.bulk.worlds import WorldCompiler
from ..engine.following import unfollow
from ..engine.keeping import Keeper
from ..engine.queries import Query, as_rows
from ..engine.rulebook import QUERY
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


def _sorted(query: Query, rows: set[Row]) -> list[Row]:
    return query.arranged([row[0] for row in rows] if len(query.columns) == 1 else rows)


class Watch:
    """A standing query. `runs` counts its first answer and each change; `error` is its last."""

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
        self._query: Query
        self._keeper: Keeper | None = None
        self._rows: set[Row] = set()
        self._advance()

    @property
    def rows(self) -> Rows:
        """The goal's answer, as of the last change that was reported."""
        with self._watchers.reasoner.lock:
            return Rows.of(self._query.columns, _sorted(self._query, self._rows))

    @property
    def active(self) -> bool:
        """False once it has been cancelled, or its world closed."""
        return self in self._watchers.active

    def cancel(self) -> None:
        """Stop calling the callback."""
        with self._watchers.reasoner.lock:
            self._watchers.active.pop(self, None)
            if self._keeper:
                unfollow(self._keeper, self)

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
        axes, followed = view.axes._asdict(), None
        if isinstance(query.compiler, WorldCompiler):
            args = [axes[axis] for axis in query.compiler.predicates[QUERY].axes]
            followed = query.compiler.followed(view.session, args, self, at_once=not self.runs)
        answer = () if followed else query.answer(view.session, axes)
        found = followed or answer
        if found is self._found and not (followed and followed.turned):
            return None
        if followed and found is self._found and query.order.limit is None:
            turned = followed.turned
        else:
            rows = followed.rows if followed else set(as_rows(answer, len(query.columns)))
            turned = self._rows ^ (rows if query.order.limit is None else set(_sorted(query, rows)))
        added = Rows.of(query.columns, _sorted(query, turned - self._rows) if self.runs else ())
        removed = Rows.of(query.columns, _sorted(query, turned & self._rows))
        self.runs += bool(turned or not self.runs)
        self._found, self._query, self._keeper = found, query, view.session.keeper
        self._rows ^= turned
        if followed:
            followed.turned = set()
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
