"""The stopwatch: at any moment one rule or goal is being charged for the time that passes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter
from typing import Protocol, TypeVar

from ...text import NOWHERE, Source, Span
from .. import core

Step = core.Clause | core.Goal


class Chunk(Protocol):
    @property
    def size(self) -> int: ...


C = TypeVar("C", bound=Chunk)


@dataclass(slots=True, eq=False)
class Site:
    """A rule or a goal, as one evaluator runs it. `given` rows reached it, and `found` left it."""

    span: Span
    kind: str  # "rule", "goal", or "implied" for a goal that nobody wrote
    evaluator: str
    seconds: float = 0
    given: int = 0
    found: int = 0


def reads_facts(step: Step) -> bool:
    """Whether it is the rule that the engine adds to read a predicate's facts, or its goal."""
    goals = step.body if isinstance(step, core.Clause) else [step]
    return any(isinstance(g, core.Lookup) and g.name.endswith(("$facts", "$given")) for g in goals)


def _implied(goal: core.Goal) -> bool:
    """Columns begin a rule by equating each part of the perspective with its value."""
    if isinstance(goal, core.Test):
        return goal.op == "=" and str(goal.args[0]).startswith("@")
    return isinstance(goal, core.Lookup) and goal.implicit


class Meter:
    """The time of rules in `hidden` sources is charged to the goals that call them."""

    is_thorough = False  # rules run in rows, and no search stops at its first solution

    def __init__(self, hidden: Collection[Source]) -> None:
        self.hidden = {*hidden, NOWHERE.source}
        self.sites: dict[tuple[object, ...], Site] = {}
        self.site = self.elsewhere = Site(NOWHERE, "implied", "")
        self._since = perf_counter()

    def site_of(self, step: Step, evaluator: str) -> Site | None:
        if step.span.source in self.hidden or reads_facts(step):
            return None
        kind = "rule" if isinstance(step, core.Clause) else "implied" if _implied(step) else "goal"
        # One written goal may have become several.
        key = step.span, kind, evaluator, type(step), getattr(step, "name", "")
        if key not in self.sites:
            self.sites[key] = Site(step.span, kind, evaluator)
        return self.sites[key]

    def switch(self, site: Site) -> None:
        now = perf_counter()
        self.site.seconds += now - self._since
        self.site, self._since = site, now

    @contextmanager
    def charging(self, site: Site | None) -> Iterator[None]:
        outer = self.site
        self.switch(site or outer)
        try:
            yield
        finally:
            self.switch(outer)

    def chunks(
        self, step: Step, given: int, solve: Callable[[], Iterable[C]], *, counts: bool = True
    ) -> Iterator[C]:
        """The chunks of columns that `solve` gives. A rule is also charged for storing them."""
        site = self.site_of(step, "columns")
        if site is None:
            yield from solve()
            return
        site.given += given
        outer = self.site
        self.switch(site)
        for chunk in solve():
            site.found += chunk.size * counts
            if site.kind != "rule":
                self.switch(outer)
            yield chunk
            outer = outer if site.kind == "rule" else self.site
            self.switch(site)
        self.switch(outer)


METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def is_thorough() -> bool:
    return (meter := METER.get()) is not None and meter.is_thorough


@contextmanager
def uncharged() -> Iterator[None]:
    """For planning and compiling, which would otherwise make a rule's first goal look slow."""
    if (meter := METER.get()) is None:
        yield
        return
    with meter.charging(meter.elsewhere):
        yield
