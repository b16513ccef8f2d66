"""A profile: what a meter measured, under the rules and goals that people wrote."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ...common.results import Grid, Shown
from ...errors import BadArgument, BudgetExceeded
from ...syntax import tree
from ...syntax.loading import parse_source
from ...text import Source, Span, clipped, counted, printable
from .meter import Meter, Site
from .probes import metering

if TYPE_CHECKING:
    from ..compiler import Compiler

RULES_SHOWN = 10
_WIDEST = 56
_QUERY = "<query>"


@dataclass
class GoalCost:
    """`given` rows reached the goal, and `rows` left it."""

    text: str
    file: str
    line: int
    seconds: float = 0
    given: int = 0
    rows: int = 0


@dataclass
class RuleCost:
    """`rows` counts each solution, even one that was found before. `seconds` includes the goals."""

    text: str
    file: str
    line: int
    seconds: float = 0
    rows: int | None = 0  # None for an `.inline` rule, which has no rows of its own
    evaluator: str = ""
    goals: list[GoalCost] = field(default_factory=list)


@dataclass(repr=False)
class Profile(Shown):
    """The time and rows of each rule that ran, and of each of its goals, the slowest first.

    A goal's time leaves out that of the listed rules that it calls. `seconds` is the whole time.
    If it was cut short, `stopped` says so, and the figures are of the work until then.
    """

    rules: list[RuleCost] = field(default_factory=list)
    seconds: float = 0
    stopped: str = ""

    def grid(self) -> Grid:
        columns = ["rule", "goal", "file", "line", "seconds", "given", "rows", "evaluator"]
        rows: list[list[Any]] = []
        for rule in self.rules:
            how = rule.evaluator
            rows.append([rule.text, None, rule.file, rule.line, rule.seconds, None, rule.rows, how])
            for g in rule.goals:
                rows.append([rule.text, g.text, g.file, g.line, g.seconds, g.given, g.rows, how])
        return columns, rows

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_text(self, limit: int | None = RULES_SHOWN) -> str:
        """The slowest `limit` rules as a table, or with None, all of them."""
        lines = [("ms", "share", "given", "rows", "place", "rule, and its goals")]
        for rule in self.rules[:limit]:
            share, words = f"{rule.seconds / self.seconds:.0%}", clipped(rule.text, _WIDEST)
            place, title = f"{rule.file}:{rule.line}", f"{words}, in {rule.evaluator}"
            rows = "" if rule.rows is None else f"{rule.rows:,}"
            lines.append((_ms(rule.seconds), share, "", rows, place, title))
            for goal in rule.goals:
                figures = _ms(goal.seconds), "", f"{goal.given:,}", f"{goal.rows:,}"
                lines.append((*figures, f"  line {goal.line}", f"  {clipped(goal.text, _WIDEST)}"))
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = [
            "  ".join([*map(str.rjust, line[:4], widths), line[4].ljust(widths[4]), line[5]])
            for line in lines
        ]
        return printable("\n".join([*(table if self.rules else []), *self._summary(limit)]))

    def _summary(self, limit: int | None) -> Iterator[str]:
        if rest := self.rules[len(self.rules[:limit]) :]:
            seconds = sum(rule.seconds for rule in rest)
            yield f"{_ms(seconds)} ms in {counted(len(rest), 'quicker rule')}, not shown."
        in_rules = sum(rule.seconds for rule in self.rules)
        yield (
            f"{_ms(self.seconds)} ms in all: {_ms(in_rules)} in {counted(len(self.rules), 'rule')}"
            f", and {_ms(self.seconds - in_rules)} in planning, compiling and other work."
        )
        if self.stopped:
            yield f"Stopped early. {self.stopped}"

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__


def _ms(seconds: float) -> str:
    return f"{max(seconds, 0) * 1000:,.1f}"


@contextmanager
def profiled(hidden: Collection[Source] = ()) -> Iterator[Profile]:
    """A profile that is filled in when the block ends, however it ends."""
    import_module("..bulk.evaluation", __package__)  # or some goal would pay for loading NumPy
    profile, meter = Profile(), None
    try:
        with metering(Meter(hidden)) as meter:
            yield profile
    except BudgetExceeded as error:
        profile.stopped = str(error)
        raise
    finally:
        if meter is not None:
            _fill(profile, meter)


def profile_of(
    compiler: Compiler, work: Callable[[], object], hidden: Collection[Source] = ()
) -> Profile:
    """Work that runs out of budget is the most in need of a profile, so that is no error."""
    if not compiler.is_measurable:
        raise BadArgument('pyDatalog\'s engine cannot be profiled. Use engine="compiled".')
    with suppress(BudgetExceeded), profiled(hidden) as profile:
        work()
    return profile


def _fill(profile: Profile, meter: Meter) -> None:
    by_source = defaultdict(list)
    for site in meter.sites.values():
        by_source[site.span.source].append(site)
    ran = (sites for sites in by_source.values() if any(site.seconds for site in sites))
    groups = (group for sites in ran for group in _by_rule(sites))
    rules = [_rule(group) for group in groups if any(site.seconds for site in group)]
    profile.rules = sorted(rules, key=lambda rule: -rule.seconds)
    profile.seconds = meter.elsewhere.seconds + sum(s.seconds for s in meter.sites.values())


def _within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _by_rule(sites: list[Site]) -> list[list[Site]]:
    """Each written rule's sites, the widest first. An alternative is a rule within a rule."""
    groups = _nested(sites)
    if sites[0].span.source.name == _QUERY or all(
        any(site.kind == "rule" for site in group) for group in groups
    ):
        return groups
    source = sites[0].span.source  # an `.inline` rule runs only as goals of other rules
    rules = [Site(s.span, "inline", "") for s in parse_source(source) if isinstance(s, tree.Rule)]
    return _nested([*rules, *sites])


def _nested(sites: list[Site]) -> list[list[Site]]:
    groups: list[list[Site]] = []
    for site in sorted(sites, key=lambda site: (site.span.start, -site.span.end)):
        if groups and _within(site.span, groups[-1][0].span):
            groups[-1].append(site)
        else:
            groups.append([site])
    return groups


def _rule(sites: list[Site]) -> RuleCost:
    span = sites[0].span
    is_query = span.source.name == _QUERY
    heads = [site for site in sites if site.kind == "rule" and site.span == span]
    ran = sorted({site.evaluator for site in sites if site.seconds}, reverse=True)
    rule = RuleCost("the query" if is_query else head_of(span), span.source.name, span.line)
    rule.seconds, rule.evaluator = sum(site.seconds for site in sites), " and ".join(ran)
    rule.rows = sum(site.found for site in heads) if heads else None
    written: dict[Span, list[Site]] = defaultdict(list)
    for site in sites:
        if site.kind == "goal" and (is_query or site.span != span):
            written[site.span].append(site)
    goals = {place: _goal(place, parts) for place, parts in written.items()}
    for site in sites:
        if site.kind == "implied" and (around := [g for g in goals if _within(site.span, g)]):
            goals[around[-1]].seconds += site.seconds
    for outer, inner in pairwise(list(goals.values())):
        if outer.text == f"not {inner.text}":  # it is one goal to its author
            outer.seconds += inner.seconds
            goals = {place: goal for place, goal in goals.items() if goal is not inner}
    rule.goals = sorted(goals.values(), key=lambda goal: -goal.seconds)
    return rule


def _goal(span: Span, parts: list[Site]) -> GoalCost:
    """A goal that became several is given the rows of the first, and gives those of the last."""
    goal = GoalCost(" ".join(span.text.split()), span.source.name, span.line)
    goal.seconds = sum(site.seconds for site in parts)
    for evaluator in ("rows", "columns"):
        if ran := [site for site in parts if site.evaluator == evaluator]:
            goal.given += ran[0].given
            goal.rows += ran[-1].found
    return goal


def head_of(rule: Span) -> str:
    return " ".join(re.split(r":-|<=|<-", rule.text)[0].split())
