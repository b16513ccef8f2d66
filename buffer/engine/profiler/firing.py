"""A meter for coverage: which rules give a row, whatever short cuts the engine could take."""

from __future__ import annotations

from ...text import Span
from .. import core
from .meter import Meter, Site, Step


class Firings(Meter):
    is_thorough = True

    def site_of(self, step: Step, evaluator: str) -> Site | None:
        is_written = isinstance(step, core.Clause) and not _starts_closure(step)
        return super().site_of(step, evaluator) if is_written else None

    def fired(self) -> list[Span]:
        return [site.span for site in self.sites.values() if site.found]


def _starts_closure(clause: core.Clause) -> bool:
    """`linearise` adds `p :- p$step` in the recursive rule's name, for the other rules' rows."""
    calls = core.lookups(clause.body)
    return any(call.name.endswith("$step") and call.span == clause.span for call, _ in calls)
