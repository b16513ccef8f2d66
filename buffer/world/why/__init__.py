"""`why` and `why_not`: proofs and near misses, in a world's own words."""

from __future__ import annotations

from typing import Unpack

from ...engine.proofs.models import Proof, WhyNot
from ...errors import BadArgument
from ...text import brief
from ..base import Base
from ..perspective import Perspective
from ..reasoner import View
from .folding import WorldProver
from .misses import WorldFailures


class WhyReads(Base):
    def why(
        self,
        goal: str,
        *,
        expand: bool = False,
        max_rows: float | None = None,
        max_seconds: float | None = None,
        **perspective: Unpack[Perspective],
    ) -> Proof | None:
        """A proof of the goal's first answer, or None if it has none.

        Each standard predicate is folded into one line; `expand=True` opens its steps.
        """
        if not isinstance(expand, bool):
            raise BadArgument(f"expand is True or False; got {brief(expand)}.")
        with self._lock:
            view = self._budgeted(perspective, max_rows, max_seconds)
            return WorldProver(view, goal, expand=expand).why()

    def why_not(
        self,
        goal: str,
        *,
        max_rows: float | None = None,
        max_seconds: float | None = None,
        **perspective: Unpack[Perspective],
    ) -> WhyNot:
        """For each rule, the first goal that fails, and what came close to making it hold."""
        with self._lock:
            view = self._budgeted(perspective, max_rows, max_seconds)
            return WorldFailures(WorldProver(view, goal)).why_not()

    def _budgeted(self, given: Perspective, rows: float | None, seconds: float | None) -> View:
        view = self._view(given)
        view.session.start(self._reasoner.budget.adjusted(rows, seconds))
        return view
