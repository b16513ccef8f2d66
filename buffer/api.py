"""`World` and `Reader`: they open a world, and list its verbs. Each verb is a plain function."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self, TypeAlias, Unpack

from .agents.claims.evidence import add_evidence, evidence, payload, search
from .agents.claims.verbs import claims, execute, lookup, needs_review, primer
from .agents.council import briefing
from .agents.council.convening import convene, dissent
from .agents.council.grading import due, outcomes, reputation, reputations
from .agents.council.recall import recall
from .agents.instruments.verbs import instruments
from .agents.policy.guard import Guard
from .agents.policy.verbs import decide, decisions, policies, pre_act, pre_validate, withdraw_policy
from .ask.verbs import ask
from .common.chronology.calendars import GREGORIAN, read_calendar
from .common.times import AFTER_ALL, NEVER, Time, When, real
from .engine.engines import DEFAULT
from .engine.session import Budget
from .errors import BadArgument
from .search.arguments import Embed, embed_argument
from .show.bible_file import bible
from .show.findings import write_findings
from .show.graphs import to_gexf, to_networkx
from .show.report import report
from .sources.books.results import Audit
from .sources.books.verbs import audit, ingest, refusals
from .sources.dumps.dump import dump, restore
from .text import brief
from .verbs.arguments import one_or_several
from .verbs.continuity import check, mark_deliberate
from .verbs.measures import company, irony, secrets, telling_order
from .verbs.profiles import profile
from .verbs.reads.binding import to_pydatalog
from .verbs.reads.knowledge import frame_diff
from .verbs.reads.listing import entities, facts
from .verbs.reads.mentions import mentions
from .verbs.reads.neighborhood import neighborhood
from .verbs.reads.numbers import aggregate, where
from .verbs.reads.reference import refer
from .verbs.reads.scores import confidence, salience
from .verbs.reads.snapshot import snapshot
from .verbs.reads.space import contents, locate, path, route
from .verbs.reads.state import identity, state
from .verbs.reads.timeline import causes, events, history
from .verbs.reads.truth import holds, who_knows
from .verbs.rules import add_rules, query
from .verbs.verify import verify
from .verbs.why import why, why_not
from .verbs.writes.erasure import erase
from .verbs.writes.facts import declare, end, ingest_structured, merge, retract, set_calendar
from .verbs.writes.perception import perceive
from .verbs.writes.resolver import resolve
from .verbs.writes.undoing import undo
from .verbs.writes.whatif import branch, poll, suppose, watch
from .world.access import Model, reading, time_argument
from .world.functions import Functions
from .world.gate import Gate
from .world.models import Receipt
from .world.opening import asked_settings, forked, opened
from .world.perspective import Confinement, Limits, one_name_each, with_keywords
from .world.reasoner import Reasoner, View
from .world.watching import Watchers

Rules: TypeAlias = str | os.PathLike[str]


class _Reads:
    """The verbs that a World and a Reader share."""

    state = state
    identity = identity
    entities = entities
    facts = facts
    locate = locate
    contents = contents
    path = path
    route = route
    history = history
    events = events
    causes = causes
    frame_diff = frame_diff
    holds = holds
    who_knows = who_knows
    refer = refer
    where = where
    aggregate = aggregate
    confidence = confidence
    salience = salience
    snapshot = snapshot
    materialize = snapshot
    neighborhood = neighborhood
    query = query
    why = why
    why_not = why_not
    ask = ask
    to_pydatalog = to_pydatalog


class World(_Reads):
    """An append-only log of facts, and all that rules derive from it.

    Every read takes `frame`, `as_of`, `asserted_as_of` and `told_as_of`. One object may be shared
    between threads, and one file between processes.
    """

    receipt: Receipt | None = None  # in a supposed world, that of the items supposed

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        mode: str | None = None,
        model: Model | None = None,
        embed: Embed | None = None,
        clock: Callable[[], Any] | None = None,
        rules: Rules | Iterable[Rules] | None = None,
        functions: Functions | None = None,
        engine: str = DEFAULT,
        world_id: str | None = None,
        timezone: str | None = None,
        calendar: Mapping[str, Any] | None = None,
        read_only: bool = False,
        max_rows: float | None = None,
        max_seconds: float | None = None,
    ) -> None:
        """Open the world at `path`, creating it if need be; with no path, one in memory.

        `mode` ("fiction" or "tracking"), `world_id` and `timezone` are fixed when it is created.
        `calendar` is an invented one, as `set_calendar` takes it.
        `model(prompt, schema)` proposes facts, and `clock()` gives the wall clock in seconds.
        `embed(text)` gives the vectors of every search; False searches by words alone.
        `engine` is "compiled" or "pydatalog".
        `rules` and `functions` are passed to `add_rules`. The last two limit every query.
        """
        for name, given in (("model", model), ("clock", clock)):
            if given is not None and not callable(given):
                raise BadArgument(f"{name} must be a function; got {brief(given)}.")
        embed_argument(embed)
        budget = Budget().adjusted(max_rows, max_seconds)
        asked = asked_settings(mode, world_id, timezone)
        if calendar is not None:
            read_calendar(calendar)  # a faulty one should leave no new file
        self._start(opened(path, asked, engine, clock or time.time, budget, read_only=read_only))
        self.model = model
        self._reasoner.embed = embed
        try:
            if calendar is not None:
                set_calendar(self, calendar)
            if functions:
                add_rules(self, "", functions=functions)
            for text in () if rules is None else one_or_several(rules):
                add_rules(self, text)
        except BaseException:
            self._reasoner.log.close()
            raise

    # Writing
    ingest_structured = ingest_structured
    declare = declare
    set_calendar = set_calendar
    retract = retract
    undo = undo
    erase = erase
    end = end
    merge = merge
    perceive = perceive
    resolve = resolve
    add_rules = add_rules
    profile = profile
    suppose = suppose
    branch = branch
    watch = watch
    poll = poll
    dump = dump
    restore = restore
    verify = verify

    # Analysis
    check = check
    write_findings = write_findings
    mark_deliberate = mark_deliberate
    irony = irony
    secrets = secrets
    telling_order = telling_order
    company = company
    mentions = mentions
    to_networkx = to_networkx
    to_gexf = to_gexf
    instruments = instruments
    report = report
    bible = bible

    # Prose
    ingest = ingest
    refusals = refusals

    # Claims and evidence
    execute = execute
    lookup = lookup
    claims = claims
    needs_review = needs_review
    primer = primer
    add_evidence = add_evidence
    evidence = evidence
    payload = payload
    search = search

    # Policies
    pre_act = pre_act
    pre_validate = pre_validate
    decide = decide
    policies = policies
    decisions = decisions
    withdraw_policy = withdraw_policy

    # Grading and councils
    outcomes = outcomes
    due = due
    reputation = reputation
    reputations = reputations
    recall = recall
    brief = briefing.brief
    convene = convene
    dissent = dissent

    def reader(
        self, frame: str | None = None, as_of: When | None = None, **limits: Unpack[Limits]
    ) -> Reader:
        """Return a read-only view that cannot see other frames or later times."""
        return Reader(self, one_name_each({"frame": frame, "as_of": as_of, **limits}))

    def audit(self, prose: str, reader: Reader) -> Audit:
        """List the facts in a narrator's prose that the reader's frame does not hold."""
        if not isinstance(reader, Reader):
            raise BadArgument(f"An audit needs a world.reader(frame=…); got {brief(reader)}.")
        return reader.audit(prose)

    @property
    def head(self) -> int:
        """The seq of the last row, whoever wrote it. A row of the audit does not move it."""
        with self._reasoner.lock:
            return self._reasoner.log.last_change()

    @property
    def cursor(self) -> Time:
        """The last `at=` given to an ingest."""
        return real(self._setting("cursor")) or 0

    @property
    def mode(self) -> str:
        """Either "fiction" or "tracking"."""
        return str(self._setting("mode"))

    @property
    def world_id(self) -> str:
        """The id that the world was given when it was created."""
        return str(self._setting("world_id"))

    @property
    def timezone(self) -> str:
        """The zone in which dates without one are read and shown."""
        return str(self._setting("zone"))

    @property
    def calendar(self) -> dict[str, Any] | None:
        """The invented calendar, if it has one."""
        with reading(self) as view:
            calendar = view.chronology.calendar
        return None if calendar is GREGORIAN else calendar.described()

    def show_time(self, time: Time) -> str:
        """A story time as this world prints it."""
        with reading(self) as view:
            return view.chronology.show(time_argument(self, "time", time) or 0)

    def _setting(self, name: str) -> Any:
        with self._reasoner.lock:
            return self._reasoner.log.settings()[name]

    def close(self) -> None:
        """Close the file and stop all watches. A `with` block does this at its end."""
        with self._reasoner.lock:
            self._watchers.active.clear()
            try:
                self._reasoner.saves.close()
            finally:
                self._reasoner.log.close()
            self._reasoner.index.clear()
            self._reasoner.forget()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<World {self._reasoner.log.name}>"

    # What world/access.py needs.

    def _start(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._gate = gate = Gate(reasoner)
        guard = Guard(gate)
        gate.advisers.append(guard.advise)
        gate.before_commit.append(guard.check)
        gate.after_refusal.append(guard.refused)

    def _view(self, perspective: Mapping[str, Any]) -> View:
        return self._reasoner.view(perspective)

    def _model(self) -> Model | None:
        return self.model

    def _fork(self) -> Self:
        return self._over(forked(self._reasoner))

    def _over(self, reasoner: Reasoner) -> Self:
        other = object.__new__(type(self))
        other._start(reasoner)
        other.model = self.model
        return other

    @cached_property
    def _watchers(self) -> Watchers:
        watchers = Watchers(self._reasoner)
        self._gate.after_commit.append(watchers.report)
        return watchers


class Reader(_Reads):
    """A read-only view of one frame, for a narrator or a player. `World.reader` makes one.

    A read may look at an earlier time. One that looks later, or in another frame, raises
    QueryError. It sees new writes that fall within its limits.
    """

    def __init__(self, world: World, perspective: Mapping[str, Any]) -> None:
        self._world = world
        self._reasoner = reasoner = world._reasoner
        self._home = with_keywords(reasoner.default_axes(), perspective, reasoner.chronology)
        self._follows_clock = reasoner.tracking and perspective.get("as_of") is None

    audit = audit

    @property
    def frame(self) -> str:
        """The only frame that it can read."""
        return self._home.frame

    def __repr__(self) -> str:
        return f"<Reader of {self.frame}>"

    def _view(self, perspective: Mapping[str, Any]) -> View:
        home = self._home
        if self._follows_clock:
            home = home._replace(as_of=self._reasoner.now())
        horizon = NEVER if home.as_of == AFTER_ALL else home.as_of
        confinement = Confinement(
            home.frame, horizon, home.asserted_as_of, home.told_as_of, home.contexts
        )
        return self._reasoner.view(perspective, home, confinement)

    def _model(self) -> Model | None:
        return self._world.model
