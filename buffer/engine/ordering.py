"""Finds the order of a body's goals that should handle the fewest rows.

Nothing here depends on the order in which goals are written, or on the names of variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..common.values import Compound
from . import core
from .functions import BUILT_IN
from .plan import missing
from .statistics import Size

WIDTH = 6  # how many partial orders are kept at each step
_MOST_GOALS_FOR_WIDTH = 10
_MOST_ROWS = 1e30
_KEPT_BY = {"!=": 0.9, **dict.fromkeys(core.ORDERS, 0.4)}
_KEPT_BY_NEGATION = 0.7
_UNKNOWN_LIST, _UNKNOWN_RANGE = 16, 128
_WORK_PER_ROW = {core.Test: 0.2, core.Apply: 1, core.Absent: 1, core.Aggregate: 4}


class Estimate(NamedTuple):
    """A predicate's size, and the rows handled in deriving it and what it calls.

    If it has `+` columns, both are for one call.
    """

    size: Size
    work: float = 0


class Flow(NamedTuple):
    """The solutions so far, the work of finding them, and each variable's values and skew."""

    rows: float
    work: float
    values: dict[str, tuple[float, float]]
    constants: Mapping[core.Arg, core.Arg] = {}  # what some variables are other spellings of

    @classmethod
    def given(cls, args: Iterable[core.Arg]) -> Flow:
        return cls(1, 0, dict.fromkeys(sorted(core.names(args)), (1, 0)))

    def keys(self, args: Iterable[core.Arg]) -> float:
        """How many combinations of values the bound ones among `args` have."""
        counts = sorted(self.values[arg][0] for arg in set(args) if arg in self.values)
        return min(self.rows, math.prod(counts))


class _Partial(NamedTuple):
    rank: tuple[Any, ...]  # the cost, and then the form of each goal, which settles ties
    flows: tuple[Flow, ...]
    order: tuple[int, ...]
    labels: dict[str, int]


class Ordering:
    """`last` names the predicates of a recursion under demand, which gain from every binding."""

    def __init__(
        self,
        known: core.Predicates,
        estimate: Callable[[core.Lookup], Estimate],
        last: Collection[str] = (),
        width: int = WIDTH,
    ) -> None:
        self.known, self.estimate, self.last, self.width = known, estimate, last, width

    def best(
        self,
        goals: Sequence[core.Goal],
        flow: Flow,
        wanted: Sequence[core.Arg],
        first: Sequence[int] = (),
    ) -> tuple[tuple[core.Goal, ...], Flow]:
        """The goals in order, and their solutions. Any that can never run are left at the end.

        The order starts with one of the goals whose positions are in `first`, if there are any.
        """
        uses = [core.variables([goal]) for goal in goals]
        labels = {arg: n for n, arg in enumerate(wanted) if isinstance(arg, str)}
        partials = [self._settled(_Partial((0, ()), (flow,), (), labels), goals)]
        choices = sum(not _respells(goal) for goal in goals)
        for step in range(len(goals)):
            found: dict[frozenset[int], _Partial] = {}
            for partial in partials:
                left = [at for at in range(len(goals)) if at not in partial.order]
                opening = () if step else first
                for at in opening or self._candidates(goals, left, partial):
                    needed = set(labels).union(*(uses[other] for other in left if other != at))
                    longer = self._settled(self._extended(partial, at, goals[at], needed), goals)
                    done = frozenset(longer.order)
                    if done not in found or longer.rank < found[done].rank:
                        found[done] = longer
            if not found:
                break
            width = self.width if choices <= _MOST_GOALS_FOR_WIDTH else 1
            partials = sorted(found.values(), key=lambda partial: partial.rank)[:width]
        _, flows, order, _ = partials[0]
        ordered, work = [], flows[-1].work
        for at, before in zip(order, flows, strict=False):
            goal = goals[at]
            if isinstance(goal, core.Absent | core.Aggregate):
                outer = {name: before.values[name] for name in goal.outer}
                own = () if isinstance(goal, core.Absent) else (*goal.args, *goal.own)
                body, inner = self.best(
                    goal.body, Flow(before.keys(outer), 0, outer, before.constants), own
                )
                goal, work = goal._replace(body=body), work + inner.work
            ordered.append(goal)
        ordered += [goal for at, goal in enumerate(goals) if at not in order]
        return tuple(ordered), flows[-1]._replace(work=work)

    def along(self, goals: Sequence[core.Goal], flow: Flow) -> Iterator[Flow]:
        """The solutions after each goal, in the order given."""
        for goal in goals:
            before, flow = flow, self.after(flow, goal)
            if isinstance(goal, core.Absent | core.Aggregate):
                start = Flow(before.keys(goal.outer), 0, before.values, before.constants)
                *_, inner = start, *self.along(goal.body, start)
                flow = flow._replace(work=flow.work + inner.work)
            yield flow

    def _candidates(
        self, goals: Sequence[core.Goal], left: list[int], partial: _Partial
    ) -> list[int]:
        """Tests at once. Otherwise any goal, but none that pairs all with all if one joins."""
        flow = partial.flows[-1]
        bound = set(flow.values)
        ready = [at for at in left if not missing(goals[at], bound, self.known)]
        for kind in (core.Test, core.Apply):
            if cheap := [at for at in ready if isinstance(goals[at], kind)]:
                return [min(cheap, key=lambda at: _form(goals[at], partial.labels))]
        joined, apart, recursive = list[int](), list[int](), list[int]()
        for at in ready:
            goal = goals[at]
            if not isinstance(goal, core.Lookup):
                joined.append(at)
            elif (bound - flow.constants.keys()).isdisjoint(
                goal.args[len(self.known[goal.name].axes) :]
            ):
                apart.append(at)
            else:
                (recursive if goal.name in self.last else joined).append(at)
        if not recursive and not any(isinstance(goals[at], core.Lookup) for at in joined):
            return ready
        few = [at for at in apart if self.after(flow, goals[at]).rows <= 2 * flow.rows]
        return (joined or recursive) + ([] if self.last else few)

    def _settled(self, partial: _Partial, goals: Sequence[core.Goal]) -> _Partial:
        """With every respelling that can now run, since there is no choice in those."""
        for at, goal in enumerate(goals):
            if _respells(goal) and at not in partial.order:
                flow = partial.flows[-1]
                if not missing(goal, set(flow.values), self.known):
                    flows, order = (*partial.flows, self.after(flow, goal)), (*partial.order, at)
                    return self._settled(partial._replace(flows=flows, order=order), goals)
        return partial

    def _extended(self, partial: _Partial, at: int, goal: core.Goal, needed: set[str]) -> _Partial:
        flow = self.after(partial.flows[-1], goal, needed)
        labels = dict(partial.labels)
        for arg in _spelt(goal):
            if isinstance(arg, str):
                labels.setdefault(arg, -1 - len(labels))
        # Rounded, so that the order of a sum cannot settle a tie.
        rank = round(math.log1p(flow.work + flow.rows), 6), (*partial.rank[1], _form(goal, labels))
        return _Partial(rank, (*partial.flows, flow), (*partial.order, at), labels)

    def after(self, flow: Flow, goal: core.Goal, needed: set[str] | None = None) -> Flow:
        """The solutions after one more goal, of which only the `needed` variables are kept."""
        rows, values = flow.rows, dict(flow.values)
        if isinstance(goal, core.Lookup) and _respells(goal):
            return _respelt(flow, *goal.args[-2:])
        if isinstance(goal, core.Lookup):
            goal = goal._replace(args=tuple(flow.constants.get(arg, arg) for arg in goal.args))
            rows, work = self._joined(flow, goal, values)
            if needed is not None and needed.isdisjoint(values.keys() - flow.values.keys()):
                rows = min(rows, flow.rows)  # one match is enough
            work += flow.rows + rows
        else:
            work = rows * _WORK_PER_ROW[type(goal)]
            used = core.variables([goal])
            if isinstance(goal, core.Absent):
                rows *= _KEPT_BY_NEGATION
            elif new := used - values.keys():
                results = _results(goal) if isinstance(goal, core.Apply) else 1
                values |= dict.fromkeys(new, (max(flow.keys(used), 1) * results, 0))
                rows *= results
            elif isinstance(goal, core.Test) and goal.op != "=":
                rows *= _KEPT_BY[goal.op]
            else:
                rows /= max((values[name][0] for name in used), default=1)
        work = min(flow.work + work, _MOST_ROWS)
        after = Flow(min(rows, _MOST_ROWS), work, values, flow.constants)
        return after if needed is None else after._replace(rows=after.keys(needed))

    def _joined(
        self, flow: Flow, goal: core.Lookup, values: dict[str, tuple[float, float]]
    ) -> tuple[float, float]:
        """The rows of a join, and the work of deriving the part of the goal that it reads."""
        size, work = self.estimate(goal)
        mode = self.known[goal.name].modes[0]
        rows, share, calls = flow.rows * size.rows, 1.0, []
        for arg, sign, distinct, skew in zip(goal.args, mode, *size[1:], strict=True):
            if isinstance(arg, str) and arg not in values:
                values[arg] = distinct, skew
            elif sign == "+":
                calls.append(arg)
            elif isinstance(arg, str):
                ours, our_skew = values[arg]
                # At worst, the values that are common on one side are those common on the other.
                rows *= min(1, 1 / max(distinct, ours) + skew * our_skew)
                values[arg] = min(distinct, ours), max(skew, our_skew)
                share /= distinct if arg in flow.values else 1
            else:
                rows, share = rows / distinct, share / distinct
        asked = flow.keys(calls) if calls else 1
        return rows, work * (asked if share == 1 else min(asked, share * flow.keys(goal.args)))


def _results(goal: core.Apply) -> float:
    """How many values one call of a function gives."""
    if goal.name not in BUILT_IN or not BUILT_IN[goal.name].many:
        return 1
    given = [arg.value for arg in goal.args if not isinstance(arg, str)]
    if goal.name == "range" and len(given) == len(goal.args) and set(map(type, given)) == {int}:
        start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
        return float(min(max((stop - start) // (step or 1), 1), _MOST_ROWS))
    if given and type(given[0]) is Compound:
        return max(len(given[0].parts), 1)
    return _UNKNOWN_RANGE if goal.name == "range" else _UNKNOWN_LIST


def _respells(goal: core.Goal) -> bool:
    """Whether a host put it in to turn a value into its usual form, which it mostly has."""
    return isinstance(goal, core.Lookup) and goal.implicit and len(goal.args) > 1


def _respelt(flow: Flow, one: core.Arg, other: core.Arg) -> Flow:
    if isinstance(one, str) and one not in flow.values:
        one, other = other, one
    count, skew = flow.values.get(one, (1, 0)) if isinstance(one, str) else (1, 0)
    if not isinstance(other, str) or other in flow.values:
        theirs = flow.values[other][0] if isinstance(other, str) else 1
        return flow._replace(rows=flow.rows / max(count, theirs, 1))
    meant = flow.constants.get(one, one)
    constants = flow.constants if isinstance(meant, str) else {**flow.constants, other: meant}
    return Flow(flow.rows, flow.work, flow.values | {other: (count, skew)}, constants)


def _spelt(goal: core.Goal) -> tuple[core.Arg, ...]:
    if isinstance(goal, core.Absent | core.Aggregate):
        inner = (arg for each in goal.body for arg in _spelt(each) if arg in goal.outer)
        return (*inner, *([goal.result] if isinstance(goal, core.Aggregate) else []))
    return (*goal.args, goal.result) if isinstance(goal, core.Apply) else goal.args


def _form(goal: core.Goal, labels: dict[str, int]) -> tuple[str, ...]:
    """A goal, with each variable named by its place in the head or by when it is bound."""
    if isinstance(goal, core.Absent | core.Aggregate):
        return ("~", *sorted(" ".join(_form(inner, labels)) for inner in goal.body))
    args = (f"#{labels.get(arg)}" if isinstance(arg, str) else repr(arg) for arg in _spelt(goal))
    return (goal.op if isinstance(goal, core.Test) else goal.name, *args)
