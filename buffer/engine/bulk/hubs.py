"""Joins round a hub: each solution is extended by whichever of two goals offers it fewer rows.

In `e(A, B), e(B, C), e(A, C)`, no one order of the goals suits both a busy A and a busy B.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .. import core
from . import tuning
from .bindings import Bindings, Body
from .blocks import Block
from .chunks import layout
from .keys import Array

if TYPE_CHECKING:
    from .joins import Joins


def through_later_goal(
    joins: Joins,
    args: Sequence[core.Arg],
    block: Block,
    bindings: Bindings,
    counts: Array,
    body: Body,
    position: int,
) -> tuple[Array, Iterator[Bindings]] | None:
    """The `counts` that are left to the goal itself, and its solutions for the other rows.

    A later goal proposes values for those, which this one checks. That goal still runs in its turn.
    """
    if bindings.sweep or position >= body.last_join or body.use.kind not in ("all", "any"):
        return None
    total, bound = int(counts.sum()), bindings.columns.keys()
    if total <= tuning.PAIRS_PER_ROW * (2 * bindings.size + 4096):
        return None
    new = core.names(args) - bound
    for later, goal in enumerate(body.goals[position + 1 :], position + 1):
        if not isinstance(goal, core.Lookup) or not (blocks := joins.held(body, later, bindings)):
            continue
        theirs = bindings.resolved(goal.args)
        if new.isdisjoint(theirs) or bound.isdisjoint(theirs):
            continue
        offered = np.zeros(bindings.size, np.int64)
        for part in blocks:
            index, groups = joins.indexed(theirs, layout(theirs, bindings, new)[0], part, bindings)
            offered += index.spans(groups)[1]
        better = 2 * offered < counts  # a proposal has still to be checked
        if 4 * int(counts.sum(where=better)) > total:
            rows, needed = (better & (offered > 0)).nonzero()[0], body.needs[position]
            some, kept = bindings.at(rows, bound), new | (bound & {*needed, *args})
            return counts * ~better, (
                found
                for part in blocks
                for proposed in joins.join(theirs, part, some, kept)
                for found in joins.join(args, block, proposed, needed)
            )
    return None
