"""Holds one open log, its cache and its rules, and hands out views of them."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any

from ..engine import core
from ..engine.bulk.choice import BulkSession
from ..engine.compiler import Compiler, Lasting
from ..engine.queries import Queries, call
from ..engine.rulebook import LIBRARY
from ..engine.session import Budget, Session
from ..errors import BadArgument
from ..ids import CANON
from ..log.fulltext import FullText
from ..log.index import Index
from ..log.record import EXACT, RULES, VALID_FROM, VALUE, Record, written_value
from ..log.store import Log
from ..times import Time, read_time, read_zone
from ..values import Value, to_python
from .models import Fact
from .perspective import AXES, OPEN, TIME_AXES, Axes, Wall, turned
from .rulesets import Rulesets
from .source import Source
from .spellings import Spellings

MOST_REMEMBERED = 400_000  # answers kept between reads
_MOST_WALLS = 16
UNLIMITED = Budget(math.inf, math.inf)
_DEFAULT = Axes()
Entry = tuple[Callable[..., Any], Callable[[Axes], Any]]


class Reasoner:
    """Whoever uses it, or one of its views, holds `lock`."""

    def __init__(
        self, log: Log, standard: Compiler, clock: Callable[[], Any], budget: Budget
    ) -> None:
        self.lock = threading.RLock()
        self.log = log
        self.index = Index(log)
        self.spellings = Spellings(self.index)
        self.fulltext = FullText(log, "evidence")
        self.rules = Rulesets(standard)
        self.clock = clock
        self.budget = budget
        self.busy = False  # a write, or a function called from a rule, is under way
        self.stale = False  # a write or a refresh was cut short, so no cache can be trusted
        self.entries: dict[str, Entry] = {}
        self.read_settings()

    def read_settings(self) -> None:
        self.settings = self.log.settings()
        self.zone = read_zone(self.settings["zone"])
        self.tracking = self.settings["mode"] == "tracking"
        self._sessions: dict[Wall, Session] = {}

    def now(self) -> Time:
        try:
            return read_time(self.clock(), self.zone)
        except (BadArgument, TypeError) as error:
            raise BadArgument(
                f"The world's clock must give seconds or a datetime: {error}."
            ) from None

    def refresh(self) -> None:
        """Catch up with every writer."""
        try:
            if self.stale:
                self.rewind()
                self.read_settings()
                self.stale = False
            was_empty = not self.index.head
            if self.index.refresh():
                self.forget()
                if was_empty:  # a dump restored into an empty world brings its settings
                    self.read_settings()
        except BaseException:
            self.stale = True
            raise

    def forget(self) -> None:
        for session in self._sessions.values():
            session.forget()

    def rewind(self) -> None:
        """Drop all that was read since a transaction that has been rolled back."""
        self.forget()
        self.spellings.forget()
        self.fulltext.forget()
        self.index.clear()
        self.index.head = self.log.head()

    def session(self, wall: Wall = OPEN) -> Session:
        session = self._sessions.get(wall)
        if session is None:
            if len(self._sessions) > _MOST_WALLS:
                self._sessions = {OPEN: self.session()} if wall != OPEN else {}
            source = Source(self.index, self.spellings, wall, self.zone, tracking=self.tracking)
            session = self._sessions[wall] = BulkSession(source, time_axes=TIME_AXES)
            session.lasting = self.index.settled
        elif len(session.memo) > MOST_REMEMBERED and not self.busy:
            session.forget()
        return session

    def default_axes(self) -> Axes:
        return Axes(as_of=self.now()) if self.tracking else _DEFAULT

    def view(self, given: Mapping[str, Any], home: Axes | None = None, wall: Wall = OPEN) -> View:
        """The log at its head, from `home` turned by the given keywords."""
        if not self.busy:
            self.refresh()
        axes = home or self.default_axes()
        view = View(self, turned(axes, given, self.zone) if given else axes, wall)
        view.session.start(self.budget)
        return view

    def entry(self, name: str) -> Entry:
        self.entries[name] = entry = _entry(self.rules.standard, name)
        return entry


def _entry(compiler: Compiler, name: str) -> Entry:
    predicate = compiler.predicates[LIBRARY + name]
    node = predicate.name, core.required(predicate.modes[0])
    positions = [AXES.index(axis) for axis in predicate.axes]
    if len(positions) > 1:
        return compiler.function(node), itemgetter(*positions)
    return compiler.function(node), lambda axes: [axes[position] for position in positions]


class View:
    """One perspective on one head of the log."""

    __slots__ = ("axes", "reasoner", "records", "session", "wall")

    def __init__(self, reasoner: Reasoner, axes: Axes, wall: Wall) -> None:
        if wall is not OPEN:
            for axis, value in zip(AXES, axes, strict=True):
                wall.check(axis, value)
        self.reasoner = reasoner
        self.axes = axes
        self.wall = wall
        self.session = reasoner.session(wall)
        self.records = reasoner.index.records

    def at(self, wall: Wall | None = None, **axes: Value) -> View:
        """Another view of the same head. The parts are given as the rules see them."""
        view = View(self.reasoner, self.axes._replace(**axes), wall or self.wall)
        if view.session is not self.session:
            view.session.start(self.session.budget)
        return view

    def call(self, name: str, *args: Value) -> Collection[Any]:
        """A standard predicate, given its `+` columns. Gives the others: bare, if there is one."""
        function, pick = self.reasoner.entries.get(name) or self.reasoner.entry(name)
        try:
            found: Collection[Any] = function(self.session, *pick(self.axes), *args)
        except MemoryError:
            raise self.session.out_of_memory() from None
        return found

    def sweep(self, axis: str, times: list[Time], name: str, *args: Value) -> list[Lasting]:
        """The same at each of some ascending times, which must all be within the wall."""
        compiler = self.reasoner.rules.standard
        predicate = compiler.predicates[LIBRARY + name]
        node = predicate.name, core.required(predicate.modes[0])
        given = [*(getattr(self.axes, part) for part in predicate.axes), *args]
        try:
            return compiler.sweep(node, self.session, given, predicate.axes.index(axis), times)
        except MemoryError:
            raise self.session.out_of_memory() from None

    def call_hooked(self, name: str, *args: Value) -> Collection[Any]:
        """The same, for a predicate that depends on what users add to a hook such as `blocked`."""
        compiler = self.queries().compiler
        predicate = compiler.predicates[LIBRARY + name]
        leading = (getattr(self.axes, axis) for axis in predicate.axes)
        node = predicate.name, core.required(predicate.modes[0])
        return call(compiler, node, self.session, *leading, *args)

    def one(self, name: str, *args: Value) -> Any:
        """The only answer of a standard predicate, or None."""
        return next(iter(self.call(name, *args)), None)

    def saved_rules(self) -> list[Record]:
        if not self.reasoner.index.uses_op(RULES, CANON):
            return []
        return [self.records[seq] for seq in sorted(self.call("saved_rules"))]

    def queries(self) -> Queries:
        """The standard rules, those saved in the world and those added to this object."""
        return self.reasoner.rules.queries(self.saved_rules())

    def fact(self, seq: int) -> Fact:
        return Fact.of(self.records[seq], self.wall.as_of)

    def facts(self, seqs: Iterable[int]) -> list[Fact]:
        return [Fact.of(self.records[seq], self.wall.as_of) for seq in sorted(seqs)]

    def value(self, value: Value, seq: int) -> Any:
        """A derived value for Python, in the form that its row gave it if it is the row's own."""
        record = self.records[seq]
        return (
            written_value(record) if record[EXACT] and record[VALUE] == value else to_python(value)
        )

    def start_of(self, seq: int) -> Time:
        start: Time = self.records[seq][VALID_FROM]
        return start
