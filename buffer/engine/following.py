"""Keeps a query's rows up to date from what has changed, and bounds the memory that this takes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..common.values import Value
from ..errors import FabulogError
from .compiler import Compiler
from .feeders import Context
from .flows import MOST_HELD, ROW, Batch, TooWide
from .keeping import GivenUp, Keeper
from .rulebook import QUERY
from .session import collector_paused
from .table import Row
from .wiring import Wiring

_MOST_ASKED = 64  # queries noted at once, besides those of watches


class Followed:
    """A query's `rows`. `turned` has those that have come or gone since it was last emptied."""

    def __init__(self, compiler: Compiler, keeper: Keeper, name: Hashable, is_heard: bool) -> None:
        self.compiler, self.name, self.is_heard = compiler, name, is_heard
        self.rows: set[Row] = set()
        self.turned: set[Row] = set()
        self.context = Context(keeper, {})
        self._wiring: Wiring | None = None
        self._needs = 0

    def update(self, args: Sequence[Value]) -> Followed:
        context, compiler, keeper = self.context, self.compiler, self.context.keeper
        axes = compiler.predicates[QUERY].axes
        context.axes = {f"@{axis}": value for axis, value in zip(axes, args, strict=True)}
        keeper.catch_up(self._needs)
        keeper.needs = 0
        if self._wiring is None:
            self._wiring = Wiring(context, stands=True)
            (plan,) = compiler.plans((QUERY, tuple(range(len(axes)))))
            head = plan.head[len(axes) :]
            self._wiring.root(compiler, QUERY, (), plan.body, head, self._take)([((), 0)], 1)
            self._wiring.flow.spread()
            self.turned.clear()
        # A host that catches up as it is read may raise new doubts.
        while any(source.rung for source in context.sources):
            self._wiring.flow.update()
        self._needs |= keeper.needs
        return self

    def _take(self, batch: Batch, sign: int) -> None:
        self.context.load.add(sign * len(batch))
        rows = set(map(ROW, batch))
        (self.rows.update if sign > 0 else self.rows.difference_update)(rows)
        if self.is_heard:
            self.turned ^= rows

    def close(self) -> None:
        for source in self.context.sources:
            source.close()
        self.rows = set()
        self._wiring = None


def follow(
    compiler: Compiler, keeper: Keeper, args: Sequence[Value], watch: object, at_once: bool
) -> Followed | None:
    """The query brought up to date, or None if it must be run.

    Following is dear to begin, so unless it is wanted `at_once`, the first asking is only noted.
    """
    session, followed = keeper.session, keeper.queries
    if session.tracing or session.unknown is None or "too wide" in compiler.surveys:
        return None
    given = zip(compiler.predicates[QUERY].axes, args, strict=True)
    name = compiler, *(None if (a, v) == (compiler.clock, keeper.now) else v for a, v in given)
    key = watch or name
    is_due = at_once or key in followed
    if key in followed and (found := followed[key]) and found.name != name:
        unfollow(keeper, key)
    found = followed[key] = followed.pop(key, None)
    if is_due:
        found = followed[key] = found or Followed(compiler, keeper, name, watch is not None)
        try:
            with collector_paused():
                found = keeper.traced(found.update, args)
        except (TooWide, GivenUp, FabulogError, MemoryError) as error:
            # Running it will tell if the fault is the query's own.
            if not isinstance(error, GivenUp) or error.args[0]:
                compiler.surveys["too wide"] = True
            session.rows = 0
    _make_room(keeper)
    return found if keeper.queries is followed and key in followed else None


def unfollow(keeper: Keeper, key: Hashable) -> None:
    if found := keeper.queries.pop(key, None):
        found.close()


def _make_room(keeper: Keeper) -> None:
    """Reads go first, the least recent among them. Watches that do not fit are run instead."""
    queries = keeper.queries
    held = sum(found.context.load.held for found in queries.values() if found)
    reads: list[Hashable] = [key for key in queries if isinstance(key, tuple)]
    for key in reads[:-_MOST_ASKED]:
        unfollow(keeper, key)
    if held > 2 * MOST_HELD:
        for key in dict.fromkeys([*reads, *queries]):
            if held > 2 * MOST_HELD and (found := queries.get(key)):
                held -= found.context.load.held
                found.compiler.surveys["too wide"] = True
                unfollow(keeper, key)
