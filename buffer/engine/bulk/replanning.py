"""Orders a rule's goals again while it runs, from the sizes of the rows that have been derived."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from random import Random

import numpy as np

from .. import core
from ..estimates import Estimates
from ..ordering import Estimate, Flow, Ordering
from ..plan import plan
from ..statistics import Size, from_sample, sample_size
from .bindings import Reads
from .blocks import Block
from .keys import distinct


def measured(blocks: Sequence[Block], arity: int) -> Size:
    """As `statistics.measured`, for columns."""
    rows = sum(block.size for block in blocks)
    columns: list[list[int]] = [[] for _ in range(arity)]
    dice = Random(0)  # NumPy's own are slow to import
    for block in blocks if rows else ():
        count = block.size * sample_size(rows) // rows
        if count == block.size:
            picked = np.arange(count)
        else:
            picked = distinct(np.frombuffer(dice.randbytes(4 * count), "<u4") % block.size)
        for sample, column in zip(columns, block.columns, strict=True):
            sample += column.take(picked).tolist()
    return from_sample(rows, columns)


def replanned(
    clause: core.Clause,
    owner: core.Predicate,
    estimates: Estimates,
    reads: Reads,
    first: Sequence[int],
) -> tuple[core.Goal, ...]:
    """The body, given the rows that the goals at some positions read. Those keep their inputs."""
    goals, stand_ins, measures = list(clause.body), {}, {}
    for at, read in reads.items():
        goal = goals[at]
        assert isinstance(goal, core.Lookup)
        name = f"#{at}"
        stand_ins[name], measures[name] = goal, Estimate(measured(read(), len(goal.args)))
        goals[at] = goal._replace(name=name)
    free = {name: core.Predicate(name, ("?" * len(g.args),)) for name, g in stand_ins.items()}
    known = ChainMap(free, estimates.predicates)  # type: ignore[arg-type]
    ordering = Ordering(known, lambda goal: measures.get(goal.name) or estimates.of(goal))
    body, _ = ordering.best(goals, Flow.given(()), clause.head, first)
    body = plan(clause._replace(body=body), owner, (), known, ordered=True).body
    return tuple(stand_ins.get(g.name, g) if isinstance(g, core.Lookup) else g for g in body)


def starting_at(
    position: int, clause: core.Clause, owner: core.Predicate, known: core.Predicates
) -> tuple[core.Goal, ...]:
    """Without sizes: one goal first, and the rest planned for what that goal binds."""
    first = clause.body[position]
    assert isinstance(first, core.Lookup)
    others = clause.body[:position] + clause.body[position + 1 :]
    bound = (*clause.head[: len(owner.axes)], *first.args)
    rest = plan(core.Clause(bound, others, clause.span), owner, tuple(range(len(bound))), known)
    return first, *rest.body
