"""Spares a world the story so far: it starts from its parent's conclusions, or from the cache's."""

from __future__ import annotations

import contextlib
import json
from typing import TYPE_CHECKING, NamedTuple

from ...common.diskcache import release_stamp
from ...common.times import NEVER
from ...engine import core
from ...engine.graphs import components
from ...engine.queries import Queries
from ...errors import FabulogError
from ...log.conclusions import ConclusionFile
from .. import heads
from ..text_lookups import TextLookups
from .layers import WHOLE
from .snapshots import Snapshot
from .story import Story

if TYPE_CHECKING:
    from ..reasoner import Reasoner

# A save takes longer as the log grows, so it waits for more steps.
_STEPS_BETWEEN_SAVES, _ROWS_PER_STEP = 24, 1000
_STEPS_WORTH_KEEPING = 8


class _Inherited(NamedTuple):
    snapshot: Snapshot
    terms: str
    functions: object


class Saves:
    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._inherited: _Inherited | None = None
        self._rules = ""  # those that the story follows
        self._is_cached = False
        self._unsaved = 0  # steps
        self._stepped_by_forks: set[str] = set()  # names of layers
        self._stepped = set[str]()  # a fork's is its parent's `_stepped_by_forks`

    @property
    def file(self) -> ConclusionFile:
        reasoner = self._reasoner
        return ConclusionFile(reasoner.log, reasoner.settings["world_id"], reasoner.erasure)

    def forget(self) -> None:
        self._inherited = None

    def _terms(self) -> str:
        """All that conclusions follow from, but for the log's rows and the code."""
        settings = {**self._reasoner.settings, "cursor": None}
        return json.dumps([self._rules, self._reasoner.erasure, settings], sort_keys=True)

    def found(self, rules: Queries) -> Snapshot | None:
        """Called before a story's first step."""
        reasoner, log = self._reasoner, self._reasoner.log
        own = reasoner.rules
        self._rules = json.dumps([reasoner.saved_rules(), own.added, sorted(own.functions)])
        self._is_cached = False
        self._unsaved = 0
        inherited = self._inherited
        if inherited and inherited.terms == self._terms() and inherited.functions is own.functions:
            return inherited.snapshot
        if not (log.path and log.has_checksums and self._follows_from_log(rules)):
            return None
        self._is_cached = reasoner.forked_at is None
        data = self.file.read(release_stamp() + self._terms(), reasoner.index.head)
        return Snapshot.decoded(data) if data else None

    def _follows_from_log(self, rules: Queries) -> bool:
        """Whether they use no function of the user's, no clock and no manuscript's text."""
        known, functions = rules.compiler.predicates, self._reasoner.rules.functions
        outside = {*vars(TextLookups), *(["wall_clock"] if self._reasoner.tracking else [])}
        roots = [name for name in heads.PREDICATES if name in known]
        for group in components(roots, lambda name: core.callees(known[name])):
            for predicate in map(known.__getitem__, group):
                source = predicate.external
                if isinstance(source, core.Provided) and outside & {*source.methods.values()}:
                    return False
                goals = (goal for clause in predicate.clauses for goal in core.goals(clause.body))
                if any(isinstance(goal, core.Apply) and goal.name in functions for goal in goals):
                    return False
        return True

    def count_step(self, layer: str) -> None:
        self._stepped.add(layer)
        self._unsaved += 1

    def save_if_due(self) -> None:
        """Many programs never close their world."""
        if self._unsaved >= _STEPS_BETWEEN_SAVES + self._reasoner.index.head // _ROWS_PER_STEP:
            self._save()

    def close(self) -> None:
        self.forget()
        if self._is_cached and self._unsaved >= _STEPS_WORTH_KEEPING:
            with contextlib.suppress(FabulogError):
                if self._caught_up():
                    self._save()
        self._is_cached = False

    def _caught_up(self) -> Story | None:
        reasoner = self._reasoner
        if reasoner.busy:
            return None
        reasoner.refresh()
        return None if reasoner.log.in_transaction else reasoner.story

    def _save(self) -> None:
        reasoner, story = self._reasoner, self._reasoner.story
        if self._is_cached and story and story.is_settled and not reasoner.log.in_transaction:
            self._unsaved = 0
            data = story.snapshot(packed=True).encoded()
            self.file.write(release_stamp() + self._terms(), story.agenda.head, data)

    def hand_to(self, fork: Saves) -> None:
        """The fork must have the same rules, and at least the rows that this has."""
        fork._inherited = self._handed(fork._reasoner.rules.functions)
        fork._stepped = self._stepped_by_forks

    def _handed(self, functions: object) -> _Inherited | None:
        story = self._reasoner.story
        if story and story.is_settled:
            return _Inherited(story.snapshot(), self._terms(), functions)
        if self._inherited and self._inherited.functions is self._reasoner.rules.functions:
            return self._inherited._replace(functions=functions)
        return None

    def prepare_fork(self) -> bool:
        """Take the steps that the last forks took, so that no more need to. False if it cannot."""
        story, layers = self._caught_up(), self._stepped_by_forks
        with contextlib.suppress(FabulogError):  # the fork raises it, if it needs those steps
            while story and layers:
                layer = story.edition(*WHOLE).layer(layers.pop())
                layer.advance(NEVER, self._reasoner.view({}).session)
        return story is not None
