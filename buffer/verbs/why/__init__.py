"""`why` and `why_not`: proofs and near misses, in a world's own words."""

from __future__ import annotations

from typing import Unpack

from ...engine.proofs.models import Proof, WhyNot
from ...errors import BadArgument
from ...text import brief
from ...world.access import Readable, limited, locked, reasoner_of, view_of
from ...world.perspective import TELLING_AXES, Perspective
from ...world.reasoner import View
from .folding import WorldProver
from .misses import WorldFailures


def why(
    world: Readable,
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
    with locked(world):
        view = _budgeted(world, perspective, max_rows, max_seconds)
        return WorldProver(view, goal, expand=expand).why()


def why_not(
    world: Readable,
    goal: str,
    *,
    max_rows: float | None = None,
    max_seconds: float | None = None,
    **perspective: Unpack[Perspective],
) -> WhyNot:
    """For each rule, the first goal that fails, and what came close to making it hold."""
    with locked(world):
        view = _budgeted(world, perspective, max_rows, max_seconds)
        return WorldFailures(WorldProver(view, goal)).why_not()


def _budgeted(
    world: Readable, given: Perspective, rows: float | None, seconds: float | None
) -> View:
    view = view_of(limited(world, given, TELLING_AXES), given)
    view.session.start(reasoner_of(world).budget.adjusted(rows, seconds))
    return view
