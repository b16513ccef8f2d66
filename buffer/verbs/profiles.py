"""Profiles of a world's rules."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import partial
from typing import Unpack

from ..engine.parameters import Params
from ..engine.profiler.report import Profile, profile_of, profiled
from ..world.access import Readable, reading
from ..world.perspective import Perspective
from ..world.standard import rule_files
from .rules import prepared, run_query


def profile(
    world: Readable,
    goals: str,
    params: Params | None = None,
    *,
    standard: bool = False,
    **perspective: Unpack[Perspective],
) -> Profile:
    """The time and rows of each rule and goal in answering a query afresh, the slowest first.

    The time of the standard rules counts towards the goals that call them; `standard=True` lists
    them too. A query that runs out of budget gives a profile of the work until then.
    """
    with reading(world, perspective) as view:
        query = prepared(view, goals, params)
        view.session.forget()
        hidden = () if standard else rule_files()
        with view.session.unkept():
            return profile_of(query.compiler, partial(run_query, view, query), hidden)


def profiling(*, standard: bool = False) -> AbstractContextManager[Profile]:
    """Profile every rule that this thread runs in a `with` block, such as those of `check`.

    The profile is filled in when the block ends, even by an error. `standard=True` lists the
    standard rules too. Answers that were remembered from before the block cost nothing in it.
    """
    return profiled(() if standard else rule_files())
