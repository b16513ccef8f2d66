"""Which rules the tests never make fire."""

from __future__ import annotations

import os
from collections import Counter
from typing import Any

from ..common.results import Result
from ..engine.layer import is_fact
from ..engine.profiler.firing import Firings
from ..engine.profiler.probes import metering
from ..engine.profiler.report import head_of
from ..errors import FabulogError
from ..syntax import tree
from ..syntax.loading import Loader, is_pack
from ..text import Source, Span, counted, printable
from ..world.standard import rule_files
from .testfile import RuleTests
from .testing import Trial, each_trial


class UnfiredRule(Result):
    """A rule that gave no row in any test. `text` is its head."""

    file: str
    line: int
    text: str


class FileCoverage(Result):
    """How many `rules` a file or a pack has, and how many of them `fired`."""

    file: str
    rules: int
    fired: int


class Coverage(Result):
    """How many `rules` the tests loaded, how many `fired`, and which `never_fired`.

    `unfinished` are the places whose search was cut short, so that more rules may be able to fire.
    """

    rules: int
    fired: int
    files: list[FileCoverage]
    never_fired: list[UnfiredRule]
    unfinished: list[str]

    def __str__(self) -> str:
        lines = [f"never fired: {rule.file}:{rule.line} {rule.text}" for rule in self.never_fired]
        lines += [f"not searched to the end: {place}" for place in self.unfinished]
        if len(self.files) > 1:
            lines += [f"{each.file}: {each.fired} of {each.rules}" for each in self.files]
        total = f"{self.fired} of {counted(self.rules, 'rule')} fired"
        never = f", {len(self.never_fired)} never did" if self.never_fired else ""
        return printable("\n".join([*lines, total + never]))


class Tally:
    """Sums over test files, which may reach one file of rules by different paths."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._rules: dict[tuple[str, int, int], Span] = {}
        self._fired: set[tuple[str, int, int]] = set()
        self._unfinished: list[str] = []

    def add(self, tests: RuleTests, **options: Any) -> None:
        """Ask the checks again. A thorough search may fail where the test itself does not."""
        for case in tests.cases:
            loader = Loader()
            loader.add(tests.rules(case))
            rules = (each.span for each, _ in loader.placed if _counts(each))
            self._rules |= {self._key(span): span for span in rules}
        meter = Firings(rule_files())
        with metering(meter):
            try:
                list(each_trial(tests, self._ask, [], **options))
            except FabulogError:
                self._unfinished.append(str(tests.path))
        self._fired.update(map(self._key, meter.fired()))

    def _ask(self, trial: Trial) -> None:
        try:
            trial.ask()
        except FabulogError:
            span = trial.check.span
            self._unfinished.append(f"{span.source.name}:{span.line}")

    def _key(self, span: Span) -> tuple[str, int, int]:
        return self._name(span.source), span.start, span.end

    def _name(self, source: Source) -> str:
        if is_pack(source):
            return source.name
        return self._names.setdefault(os.path.realpath(source.name), os.path.normpath(source.name))

    def coverage(self) -> Coverage:
        rules = Counter(file for file, _, _ in sorted(self._rules))
        fired = Counter(file for file, _, _ in self._fired & self._rules.keys())
        unfired = ((key[0], self._rules[key]) for key in sorted(self._rules.keys() - self._fired))
        return Coverage(
            rules=rules.total(),
            fired=fired.total(),
            files=[
                FileCoverage(file=file, rules=n, fired=fired[file]) for file, n in rules.items()
            ],
            never_fired=[UnfiredRule(file=f, line=at.line, text=head_of(at)) for f, at in unfired],
            unfinished=self._unfinished,
        )


def _counts(statement: tree.Statement) -> bool:
    """A constraint is meant never to fire."""
    if not isinstance(statement, tree.Rule):
        return False
    return not is_fact(statement) and statement.head.name != tree.CONSTRAINT
