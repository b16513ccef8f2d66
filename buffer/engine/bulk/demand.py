"""Decides how much of a program's predicate to derive, when columns ask it about some keys."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .. import core
from ..estimates import Estimates
from ..tail_calls import only_tail_calls
from . import tuning
from .survey import calls_users_code, course

if TYPE_CHECKING:
    from ..compiler import Compiler

# The share of a predicate's keys from which it is derived whole. A recursion that changes its
# keys goes on to demand many more than it was asked about.
_NEARLY_ALL = 1 / 2
_NEARLY_ALL_IF_SPREADING = 1 / 8
_WORK_PER_KEY = 4  # of keeping track of a demand
_WORK_LIKE_A_KEY = 500  # generated Python would have to index the tables, however few the keys


def narrowed(goal: core.Lookup, estimates: Estimates) -> core.Positions:
    """The inputs to demand by.

    A closure that goes forward from `X` answers `p(X, Y)` for every `Y` in one search, so it is
    asked about `X` alone, unless `X` tells its rows apart much less well.
    """
    predicate = estimates.predicates[goal.name]
    if not predicate.cycle or "+" in predicate.modes[0] or estimates.guarded(goal.name):
        return goal.inputs
    distinct = estimates.size(goal.name).distinct
    kept = tuple(i for i in goal.inputs if _is_carried(predicate, i, estimates.predicates))
    is_enough = kept and 4 * math.prod(distinct[i] for i in kept) >= max(
        distinct[i] for i in goal.inputs
    )
    return kept if is_enough and not predicate.best else goal.inputs


def is_better_whole(node: core.Node, keys: int, estimates: Estimates) -> bool:
    """Whether to derive every row of a predicate that has been asked about so many keys."""
    name, inputs = node
    predicate = estimates.predicates[name]
    if all("+" in mode for mode in predicate.modes) or estimates.guarded(name):
        return False
    size, work = estimates.whole(name)
    if work < tuning.LARGE / 4:
        return True
    if keys < tuning.MANY_KEYS:
        return False
    distinct = [size.distinct[i] for i in inputs]
    if not predicate.cycle:
        possible = min(size.rows, math.prod(distinct))
        return keys >= _NEARLY_ALL * possible or work <= _WORK_PER_KEY * keys
    spreads = not all(_is_carried(predicate, i, estimates.predicates) for i in inputs)
    return keys >= max(distinct) * (_NEARLY_ALL_IF_SPREADING if spreads else _NEARLY_ALL)


def suits_columns(node: core.Node, keys: int, compiler: Compiler, estimates: Estimates) -> bool:
    """Generated Python is quicker for a little work, and walks a tail call without a table."""
    owner = compiler.owner(node[0])
    if not course(compiler, node).in_columns or calls_users_code(owner.plans(node), compiler):
        return False
    if group := owner.planbook.group(node):
        return not only_tail_calls(group)
    return keys + estimates.work(node[0]) / _WORK_LIKE_A_KEY >= tuning.MANY_KEYS


def _is_carried(predicate: core.Predicate, position: int, known: core.Predicates) -> bool:
    """Whether every rule of a recursion passes on this argument unchanged."""
    return all(
        call.args[position : position + 1] == clause.head[position : position + 1]
        for name in predicate.cycle
        for clause in known[name].clauses
        for call, _ in core.lookups(clause.body)
        if call.name in predicate.cycle
    )
