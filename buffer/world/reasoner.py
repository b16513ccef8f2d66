"""Holds one open log, its cache and its rules, and hands out views of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from ..common.chronology import Chronology, chronology_of
from ..common.ids import CANON
from ..common.times import Time
from ..common.values import Value, to_python
from ..engine import core
from ..engine.bulk.choice import BulkSession
from ..engine.compiler import Compiler, Lasting
from ..engine.keeping import MOST_KEPT, Keeper
from ..engine.queries import Queries, call
from ..engine.rulebook import LIBRARY
from ..engine.session import Budget, Session
from ..errors import BadArgument
from ..log.erasing import last_erasure
from ..log.index import Index
from ..log.record import EXACT, RULES, SEQ, VALID_FROM, VALUE, Record, written_value
from ..log.store import Log
from ..log.texts import Texts
from ..log.vectors import VectorFile
from ..search.arguments import Embed
from .agenda import Agenda
from .census import Census
from .concluding.layers import Layer, Limits
from .concluding.lookups import ConcludedLookups
from .concluding.saves import Saves
from .concluding.steps import Step
from .concluding.story import Story
from .concluding.tracing import TracedConcluded
from .lookups import Lookups
from .models import Fact
from .perspective import OPEN, STORED, TIME_AXES, Axes, Confinement, with_keywords
from .rulesets import Rulesets
from .spellings import Spellings
from .standard import rulebook
from .time_columns import TimeColumns
from .timekeeping import kept_settings
from .tracing import LAST_TIME, RowTopics, TracedLookups

if TYPE_CHECKING:
    from ..search.finder import Finder

MOST_REMEMBERED = 400_000  # answers kept between reads
_MOST_SESSIONS = 128
_MOST_DIGESTS = 256
T = TypeVar("T")
_MOST_ROWS_FOLLOWED = 500  # after a longer write, starting afresh is quicker
UNLIMITED = Budget(math.inf, math.inf)
_DEFAULT = Axes()
EntryPoint = tuple[Callable[..., Any], Callable[[Axes], Any]]


class Reasoner:
    """Whoever uses it, or one of its views, holds `lock`."""

    def __init__(
        self, log: Log, standard: Compiler, clock: Callable[[], Any], budget: Budget
    ) -> None:
        self.lock = log.lock
        self.log = log
        self.index = Index(log)
        self.topics = RowTopics()
        self.index.listener = self._follow_rows
        self.census = Census(log)
        self.spellings = Spellings(self.index)
        self.agenda = Agenda(self.index)
        self.story: Story | None = None  # once any rule may conclude a fact
        self.saves = Saves(self)
        self.texts = Texts(log)
        self.embed: Embed | None = None
        self._finder: Finder | None = None
        self.rules = Rulesets(standard, lambda: self.chronology)
        self.clock = clock
        self.budget = budget
        self.busy = False  # a write, or a function called from a rule, is under way
        self.stale = False  # a write or a refresh was cut short, so no cache can be trusted
        self.entries: dict[str, EntryPoint] = {}
        self._sessions: dict[Confinement, Session] = {}
        self.forks: WeakSet[Reasoner] = WeakSet()
        self.forked_at: int | None = None  # in a fork, the last row that it shares
        self.erasure = last_erasure(log)
        self._undated_until = 0
        self._rules_seen: object = None
        self.read_settings()

    def read_settings(self) -> None:
        self.settings = kept_settings(self.log)
        self.tracking = self.settings["mode"] == "tracking"
        self.chronology: Chronology = chronology_of(self.settings)
        if self.log.undated_until != self._undated_until:
            self._undated_until = self.log.undated_until
            self.index.clear()
            self._forget_story()
            self.forget()
        self._follow_erasures()
        for session in self._sessions.values():
            if session.source.chronology is not self.chronology:
                session.source.chronology = self.chronology
                self._forget_story()
                self.topics.clear()
                session.forget()
            if session.source.is_tracking != self.tracking:
                session.source.is_tracking = self.tracking
                self.topics.clear()

    def _follow_rows(self, rows: Sequence[Record] | None) -> None:
        kept = sum(keeper.size for keeper in self.topics.keepers)
        if rows is None or len(rows) > _MOST_ROWS_FOLLOWED or kept > MOST_KEPT:
            self.topics.clear()
        else:
            self.topics.added(rows)

    def _follow_erasures(self) -> None:
        if (erasure := last_erasure(self.log)) != self.erasure:
            self.start_afresh()
            self.erasure = erasure

    def start_afresh(self) -> None:
        """Drop all that was read, since rows have been overwritten."""
        self.saves.forget()
        self.census.forget()
        self.texts.forget()
        self.index.clear()
        self.spellings.forget()
        self._finder = None
        self._forget_story()
        self.forget()

    @property
    def vector_file(self) -> VectorFile:
        return VectorFile(self.settings["world_id"], self.erasure)

    @property
    def finder(self) -> Finder:
        from ..search.finder import Finder  # NumPy is slow to import

        if self._finder is None:
            is_kept = self.log.path is not None and self.forked_at is None
            self._finder = Finder(self.vector_file if is_kept else None, self.embed)
        return self._finder

    def now(self) -> Time:
        try:
            return Chronology(zone=self.chronology.zone).read(self.clock())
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
            if not self.index.is_checked:  # spares every read a call
                self.index.check_file()
            head = self.index.head
            if self.index.refresh():
                self.forget()
                if self.index.head != head:  # another's write may have changed them
                    self.read_settings()
            if self.forked_at is not None:  # its head does not move with the file's
                self._follow_erasures()
            self.agenda.is_provisional = False
            if self._rules_seen is not self.rules.added:
                self._follow_rules()
        except BaseException:
            self.stale = True
            raise

    def forget(self) -> None:
        self._rules_seen = None
        for session in self._sessions.values():
            session.forget()
            session.source.forget()

    def _forget_story(self) -> None:
        self.agenda.forget()
        if self.story:
            self.story.forget()
            self.forget()

    def _follow_rules(self) -> None:
        """Called between reads, after any change to the log or to this object's rules."""
        saved = self.index.with_op(RULES, CANON) if self.index.uses_op(RULES, CANON) else ()
        if self.story:
            self.forget()
            self.story.follow(rules_changed=True)
        elif (saved or self.rules.added) and self.rules.may_conclude(
            map(self.index.records.__getitem__, saved)
        ):
            self.rules.stand_on(_concluding(self.rules.plain))
            self.story = Story(
                self.index, self.agenda, self.topics, self._rules_within, self.new_step, self.saves
            )
            self.topics.clear()
            self.entries, self._sessions = {}, {}
        self._rules_seen = self.rules.added

    def _rules_within(self, limits: Limits) -> Queries:
        axes = Axes(asserted_as_of=limits.asserted_as_of, told_as_of=limits.told_as_of)
        return View(self, axes, STORED).queries()

    def saved_rules(self) -> list[int]:
        return [row[SEQ] for row in View(self, _DEFAULT, STORED).saved_rules()]

    def new_step(self, layer: Layer) -> Step:
        return Step(self, layer, self.rules.standard)

    def rewind(self) -> None:
        """Drop all that was read since a transaction that has been rolled back."""
        self.texts.forget()
        self.forget()
        self.spellings.forget()
        self.index.clear()
        self.index.head = self.log.head()
        self.census.follow(self.index.head)
        if self.agenda.is_provisional:
            self._forget_story()
        if self.story:
            self.story.records.forget_stored()

    def session(self, confinement: Confinement = OPEN) -> Session:
        session = self._sessions.get(confinement)
        if session is None:
            if len(self._sessions) > _MOST_SESSIONS:
                oldest = self._sessions.pop(next(c for c in self._sessions if c != OPEN))
                assert oldest.keeper
                oldest.keeper.clear()
            source = (
                ConcludedLookups(self, confinement, self.story)
                if self.story
                else Lookups(self, confinement)
            )
            session = self._sessions[confinement] = BulkSession(source, time_axes=TIME_AXES)
            keeper = Keeper(session, self.topics, LAST_TIME)
            if isinstance(source, ConcludedLookups):
                source.session = session
                keeper.source = TracedConcluded(source, keeper, self.topics)
            else:
                keeper.source = TracedLookups(source, keeper, self.topics)
        elif len(session.memo) > MOST_REMEMBERED and not self.busy:
            session.forget()
        return session

    def default_axes(self) -> Axes:
        return Axes(as_of=self.now()) if self.tracking else _DEFAULT

    def view(
        self, given: Mapping[str, Any], home: Axes | None = None, confinement: Confinement = OPEN
    ) -> View:
        """The log at its head, from `home` turned by the given keywords."""
        if not self.busy:
            self.refresh()
        axes = home or self.default_axes()
        view = View(
            self, with_keywords(axes, given, self.chronology) if given else axes, confinement
        )
        if view.session.source.has_read_clock and not self.busy:  # what followed from it is stale
            view.session.source.has_read_clock = False
            view.session.forget()
        view.session.start(self.budget)
        keeper, as_of = view.session.keeper, view.axes.as_of
        if keeper and as_of < LAST_TIME and not self.busy:
            keeper.move_clock(as_of if keeper.now is None else max(as_of, keeper.now))
        if self.story and not self.busy:
            self.story.find_merges(view.session)
        elif self.story:
            self.story.read_outside()
        return view

    def entry_point(self, name: str) -> EntryPoint:
        self.entries[name] = entry = _entry_point(self.rules.standard, name)
        return entry


@cache
def _concluding(plain: Compiler) -> Compiler:
    return type(plain)(rulebook(concluding=True))


def _entry_point(compiler: Compiler, name: str) -> EntryPoint:
    predicate = compiler.predicates[LIBRARY + name]
    node = predicate.name, core.required(predicate.modes[0])
    positions = [Axes._fields.index(axis) for axis in predicate.axes]
    if len(positions) > 1:
        return compiler.function(node), itemgetter(*positions)
    return compiler.function(node), lambda axes: [axes[position] for position in positions]


class View:
    """One perspective on one head of the log."""

    __slots__ = ("axes", "confinement", "reasoner", "records", "session")

    def __init__(self, reasoner: Reasoner, axes: Axes, confinement: Confinement) -> None:
        if confinement is not OPEN:
            confinement = confinement.reaching(axes) if confinement.lenient else confinement
            for axis, value in zip(Axes._fields, axes, strict=True):
                confinement.check(axis, value)
        self.reasoner = reasoner
        self.axes = axes
        self.confinement = confinement
        self.session = reasoner.session(confinement)
        self.records: dict[int, Record] = self.session.source.records

    @property
    def chronology(self) -> Chronology:
        return self.reasoner.chronology

    def at(self, confinement: Confinement | None = None, **axes: Value) -> View:
        """Another view of the same head. The parts are given as the rules see them."""
        view = View(self.reasoner, self.axes._replace(**axes), confinement or self.confinement)
        if view.session is not self.session:
            view.session.start(self.session.budget)
        return view

    def call(self, name: str, *args: Value) -> Collection[Any]:
        """A standard predicate, given its `+` columns. Gives the others: bare, if there is one."""
        function, pick = self.reasoner.entries.get(name) or self.reasoner.entry_point(name)
        try:
            found: Collection[Any] = function(self.session, *pick(self.axes), *args)
        except MemoryError:
            raise self.session.out_of_memory() from None
        return found

    def sweep(self, axis: str, times: list[Time], name: str, *args: Value) -> list[Lasting]:
        """The same at each of some ascending times, which must all be within its confinement."""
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
        compiler = self.planned().compiler
        predicate = compiler.predicates[LIBRARY + name]
        leading = (getattr(self.axes, axis) for axis in predicate.axes)
        node = predicate.name, core.required(predicate.modes[0])
        return call(compiler, node, self.session, *leading, *args)

    def digest(self, make: Callable[..., T], *answers: Any) -> T:
        """What `make` gives for some long answers, made once for as long as they are kept."""
        digests, key = self.reasoner.index.digests, (make.__name__, *map(id, answers))
        if key not in digests:
            if len(digests) > _MOST_DIGESTS:
                digests.clear()
            digests[key] = answers, make(*answers)  # holding them keeps their ids their own
        made: T = digests[key][1]
        return made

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

    def planned(self) -> Queries:
        """The same, ordered by the log's sizes. Proofs are not, since those count hidden rows.

        Nor are a confined read's goals, of which an earlier may keep a later within its limits.
        """
        if self.confinement is not OPEN:
            return self.queries()
        self.reasoner.census.follow(self.reasoner.index.head)
        return self.reasoner.rules.planned(self.queries(), self.reasoner.census)

    def time_columns(self) -> TimeColumns:
        return self.reasoner.rules.time_columns(self.saved_rules())

    def fact(self, seq: int) -> Fact:
        # A concluded row stops because of later rows, so its end would give them away.
        horizon = self.axes.as_of if seq < 0 else self.confinement.as_of
        return Fact.of(self.records[seq], self.reasoner.chronology, horizon)

    def fact_maker(self) -> Callable[[Record], Fact]:
        """As `fact`, for use after the read is over."""
        axis, now, horizon = self.chronology, self.axes.as_of, self.confinement.as_of
        return lambda row: Fact.of(row, axis, now if row[0] < 0 else horizon)

    def facts(self, seqs: Iterable[int]) -> list[Fact]:
        return list(map(self.fact, sorted(seqs)))

    def value(self, value: Value, seq: int) -> Any:
        """A derived value for Python, in the form that its row gave it if it is the row's own."""
        record = self.records[seq]
        return (
            written_value(record) if record[EXACT] and record[VALUE] == value else to_python(value)
        )

    def start_of(self, seq: int) -> Time:
        start: Time = self.records[seq][VALID_FROM]
        return start
