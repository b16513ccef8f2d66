"""The REPL's session state, and its replies."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from ...api import World
from ...engine.core import Predicate
from ...errors import Diagnostic
from ...text import Source
from ...verbs.rules import use_rules
from ...world.access import fork, limited, reading, reasoner_of
from ...world.models import Receipt
from ...world.reasoner import View
from ...world.ruletext import RuleText

Rules = Source | Path


class Reply(NamedTuple):
    """`result` is data; `message` is said after it, and `code` is a message of rule text."""

    result: Any = None
    message: str = ""
    code: str = ""
    warnings: Sequence[object] = ()
    error: str = ""
    whole: bool = False  # show every row, however many
    quit: bool = False


class State:
    def __init__(self, world: World, perspective: Mapping[str, Any], *, saving: bool) -> None:
        world.query("1 = 1", **perspective)  # a bad value fails here, not at every question
        self.world = self._opened = world
        self._own_rules = list(reasoner_of(world).rules.added)
        self.saving = saving
        self._begin(perspective)

    def _begin(self, perspective: Mapping[str, Any]) -> None:
        self.perspective = dict(perspective)
        self.rules: dict[Rules, RuleText] = {}
        self.params: dict[str, Any] = {}
        self.last: Any = None
        self.written: list[Receipt] = []

    def writable(self) -> World:
        """Unless writes are saved, they go to a copy that is made at the first of them."""
        if not self.saving and self.world is self._opened:
            self.world = fork(self.world)
        return self.world

    def use_rules(
        self, rules: Sequence[Rules], *, anew: Collection[Rules] = ()
    ) -> list[Diagnostic]:
        """Put these rules in force, reading again those in `anew`. Faulty ones change nothing."""
        kept = {each: text for each, text in self.rules.items() if each not in anew}
        texts = {each: kept.get(each) or RuleText.read(each) for each in rules}
        warnings = self._put_in_force(list(texts.values()))
        self.rules = texts
        return warnings

    def _put_in_force(self, texts: list[RuleText]) -> list[Diagnostic]:
        return use_rules(self.world, [*self._own_rules, *texts])

    def saved_rules(self) -> list[Source]:
        with reading(self.world) as view:
            return [RuleText.saved_in(row).sources[0] for row in view.saved_rules()]

    def is_closed(self, name: str) -> bool:
        """Whether a predicate is the world's own, so that no fact can be added to it."""
        predicate = self.predicates().get(name)
        return bool(predicate and predicate.trusted and not predicate.extensible)

    def view(self) -> AbstractContextManager[View]:
        """A read that mentions nothing beyond the limits that are set."""
        return reading(limited(self.world, self.perspective), self.perspective)

    def predicates(self) -> dict[str, Predicate]:
        """Every predicate that a goal may name."""
        with reading(self.world) as view:
            rulebook = view.queries().compiler.rulebook
        return {name: rulebook.predicates[full] for name, full in rulebook.listed.items()}

    def shown_perspective(self) -> str:
        parts = self.perspective.items()
        return " ".join(f"{name}={'true' if value is True else value}" for name, value in parts)

    def close(self) -> None:
        if self.world is not self._opened:
            self.world.close()
