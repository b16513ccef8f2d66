"""Turns a query's plans into a flow, whose sources are short runs of goals, each a kept answer.

A call is opened, so that its rules join the flow, if it is in the query's own perspective. A
negation or an aggregate over a recursion has a flow of its own. Any other stays inside a source.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from operator import itemgetter
from typing import Any

from ..text import NOWHERE
from . import core
from .aggregates import AGGREGATES
from .compiler import Compiler
from .feeders import Context, Folded, Goals, Kept, only_lists, written
from .flows import Batch, Feed, Flow, Join, Pick, Read, Relation
from .graphs import components
from .table import Row, picker
from .tabling import target
from .tail_calls import only_tail_calls

Args = Sequence[core.Arg]


class Wiring:
    """If it `stands`, its root is demanded once, with no values, and for good."""

    def __init__(self, context: Context, *, stands: bool = False) -> None:
        self._stands = stands
        self.context, self.flow = context, Flow(context.load)
        self._calls: dict[int, tuple[Relation, Relation]] = {}
        self._serial = count()

    def root(
        self, at: Compiler, name: str, given: Args, body: Goals, head: Args, into: Feed
    ) -> Feed:
        """Takes the values of `given`, and feeds `into` with each distinct `head`."""
        return self._chain(at, at.predicate(name), given, body, head, into, distinct=True)

    def _call(self, caller: Compiler, node: core.Node) -> tuple[Relation, Relation]:
        """The inputs that are demanded of a predicate, and its rows; neither has the axes."""
        at = caller.owner(node[0])
        if (ident := at.planbook.ident(node)) in self._calls:
            return self._calls[ident]
        demands, rows = self._calls[ident] = Relation(self.flow), Relation(self.flow)
        owner, group = at.predicates[node[0]], at.planbook.group(node)
        skip = len(owner.axes)
        if group and node[1][skip:] and only_tail_calls(group) and self._all_open(at, group):
            self._walk(at, node, demands, rows)
            return demands, rows
        for plan in at.plans(node):
            given = [plan.head[i] for i in node[1][skip:]]
            feed = self._chain(at, owner, given, plan.body, plan.head[skip:], rows.feed)
            demands.readers.append(feed)
        return demands, rows

    def _all_open(self, at: Compiler, group: Mapping[core.Node, list[core.Clause]]) -> bool:
        goals = (goal for plans in group.values() for plan in plans for goal in plan.body)
        return all(_opens(at, goal) for goal in goals if target(goal) in group)

    def _walk(self, at: Compiler, entry: core.Node, demands: Relation, rows: Relation) -> None:
        """Tail calls carry the first call's inputs along, and need no rows of their own."""
        group, first = at.planbook.group(entry), at.predicates[entry[0]]
        calls = {node: Relation(self.flow) for node in group}
        origin = {i: self._fresh() for i in entry[1][len(first.axes) :]}
        start = [*origin.values()]
        demands.readers.append(self._chain(at, first, start, (), start * 2, calls[entry].feed))
        for node, plans in group.items():
            owner = at.predicates[node[0]]
            for plan in plans:
                given = [*start, *(plan.head[i] for i in node[1][len(owner.axes) :])]
                last, body = plan.body[-1] if plan.body else None, plan.body
                if isinstance(last, core.Lookup) and (last.name, last.inputs) in group:
                    passed = last.inputs[len(at.predicates[last.name].axes) :]
                    head = [*start, *(last.args[i] for i in passed)]
                    body, into = body[:-1], calls[last.name, last.inputs]
                else:
                    answered = iter(core.split_head(plan, node[1])[1])
                    places = range(len(first.axes), len(first.modes[0]))
                    head, into = [origin.get(i) or next(answered) for i in places], rows
                calls[node].readers.append(self._chain(at, owner, given, body, head, into.feed))

    def _fresh(self) -> str:
        return f"#{next(self._serial)}"

    def _named(self, args: Args, is_new: bool = False) -> tuple[list[str], list[core.Goal]]:
        """Plain variables for the arguments, each once if `is_new`, and tests that equate them."""
        names: list[str] = []
        tests: list[core.Goal] = []
        for arg in args:
            if not isinstance(arg, str) or _is_axis(arg) or (is_new and arg in names):
                tests.append(core.Test("=", (name := self._fresh(), arg), NOWHERE))
                arg = name
            names.append(arg)
        return names, tests

    def _steps(self, at: Compiler, owner: core.Predicate, goals: Goals, bound: set[str]) -> Any:
        """Each step is a goal that is opened, or a list of goals that run as one."""
        run: list[core.Goal] = []
        has_fanned = False
        for goal in goals:
            before: list[core.Goal] = []
            after: list[core.Goal] = []
            new = _plain(core.variables([goal])) - bound
            if not _opens(at, goal, is_all=owner.trusted and len(goals) == 1):
                is_list = owner.trusted and only_lists(at, [goal], [*new])
                # The variables of mere tests would multiply the keys of what is kept.
                if run and (is_list or (_is_pure(run, at) and not _is_pure([goal], at))):
                    yield run
                    run = []
                run.append(goal)
                # The rest of a library's rule is about one thing, so it is not worth cutting up.
                fans = new and isinstance(goal, core.Lookup) and not goal.implicit
                if is_list or (fans and not (owner.trusted and has_fanned)):
                    yield run
                    run, has_fanned = [], True
            else:
                if isinstance(goal, core.Lookup):
                    args = []
                    for arg in goal.args[len(at.predicates[goal.name].axes) :]:
                        is_repeat = arg in new and arg in args
                        if is_repeat or not _plain(core.names([arg])):
                            test = core.Test("=", (name := self._fresh(), arg), NOWHERE)
                            (after if is_repeat else before).append(test)
                            arg = name
                        args.append(arg)
                    goal = goal._replace(args=tuple(args))
                elif isinstance(goal, core.Aggregate) and goal.result not in new:
                    after.append(core.Test("=", (name := self._fresh(), goal.result), NOWHERE))
                    goal = goal._replace(result=name)
                yield from filter(None, [run + before])
                yield goal
                run, has_fanned = after, True
            bound = bound | new
        yield from filter(None, [run])

    def _chain(
        self, at: Compiler, owner: core.Predicate, given: Args, body: Goals, head: Args,
        into: Feed, *, distinct: bool = False,
    ) -> Feed:  # fmt: skip
        (bound, opening), (wanted, closing) = self._named(given, True), self._named(head)
        steps = list(self._steps(at, owner, [*opening, *body, *closing], set(bound))) or [[]]
        uses = [_plain(core.variables(s if isinstance(s, list) else [s])) for s in steps]
        stages = []
        for place, step in enumerate(steps):
            needed = set(wanted).union(*uses[place + 1 :])
            new = sorted(uses[place] & needed - set(bound))
            if isinstance(step, core.Lookup):
                new = list(map(str, step.args))
            elif isinstance(step, core.Aggregate):
                new = [str(step.result)]
            both, is_last = [*bound, *new], place == len(steps) - 1
            kept = wanted if is_last else [name for name in dict.fromkeys(both) if name in needed]
            may_repeat = not set(both) <= set(kept) and (distinct or not is_last)
            keyed = [name for name in bound if name in uses[place]]
            stages.append((step, bound, keyed, new, _picker(both, kept), may_repeat))
            bound = kept
        for step, bound, keyed, new, pick, may_repeat in reversed(stages):
            if may_repeat:
                relation = Relation(self.flow)
                relation.readers.append(into)
                into = relation.feed
            key = _picker(bound, keyed)
            if isinstance(step, core.Lookup) and step is steps[0] and distinct and self._stands:
                into = self._standing(at, step, pick, into)
            elif isinstance(step, core.Lookup):
                join = Join(self.flow, key, pick, into)
                into = self._called(at, step, bound, join, _picker(new, keyed))
            elif not isinstance(step, list):
                into = Read(self.flow, self._folded(at, owner, step, keyed), key, pick, into).arrive
            else:
                into = self._run(at, owner, step, keyed, new, key, pick, into)
        return into

    def _standing(self, at: Compiler, call: core.Lookup, pick: Pick, onward: Feed) -> Feed:
        """No binding will come later to meet its rows, so they need not be held."""
        demands, rows = self._call(at, (call.name, call.inputs))
        rows.readers.append(lambda batch, sign: onward([(pick(r), n) for r, n in batch], sign))
        return demands.feed

    def _called(
        self, at: Compiler, call: core.Lookup, bound: list[str], join: Join, key: Pick
    ) -> Feed:
        skip = len(at.predicates[call.name].axes)
        demands, rows = self._call(at, (call.name, call.inputs))
        rows.readers.append(join.reader(key))
        inputs = _picker(bound, [str(call.args[i - skip]) for i in call.inputs[skip:]])

        def arrive(batch: Batch, sign: int) -> None:
            demands.feed([(inputs(binding), rank) for binding, rank in batch], sign)
            join.arrive(batch, sign)

        return arrive

    def _folded(self, at: Compiler, owner: core.Predicate, goal: Any, keyed: list[str]) -> Folded:
        below, head = Wiring(self.context), list[core.Arg](keyed)
        if isinstance(goal, core.Absent):
            source = Folded(below.flow, len(keyed), lambda rows: [] if rows else [()])
        else:
            aggregator = AGGREGATES[goal.name]
            head += [*(goal.own if aggregator.counts else ()), *goal.args]
            args = picker(tuple(range(len(head) - len(goal.args), len(head))))

            def fold(rows: set[Row]) -> list[Row]:
                if goal.name == "count":
                    return [(len(rows),)]
                return list(zip(aggregator.fold(list(map(args, rows)))))

            source = Folded(below.flow, len(keyed), fold)
        below._serial = self._serial
        source.demand = below.root(at, owner.name, keyed, goal.body, head, source.take)
        return source

    def _run(
        self, at: Compiler, owner: core.Predicate, goals: Goals, keyed: list[str], new: list[str],
        key: Pick, pick: Pick, onward: Feed,
    ) -> Feed:  # fmt: skip
        context, axes = self.context, sorted(filter(_is_axis, core.variables(goals)))
        if (rule := at.surveys.get(name := (owner.name, *goals, *keyed, None, *new))) is None:
            rule = at.surveys[name] = written(at, owner, goals, [*axes, *keyed], new)
        if not _is_pure(goals, at):
            return Read(
                self.flow, Kept(context, rule, axes, only_lists(at, goals, new)), key, pick, onward
            ).arrive
        leading = context.keeper.session, *(context.axes[axis] for axis in axes)

        def compute(batch: Batch, sign: int) -> None:
            found = [(pick(b + row), rank) for b, rank in batch for row in rule(*leading, *key(b))]
            onward(found, sign)

        return compute


def _is_axis(name: str) -> bool:
    return name.startswith("@")


def _plain(names: set[str]) -> set[str]:
    return {name for name in names if not _is_axis(name)}


def _picker(names: Sequence[str], wanted: Sequence[str]) -> Pick:
    """Always gives a tuple."""
    places = [names.index(name) for name in wanted]
    start = places[0] if places else 0
    if places == list(range(start, start + len(places))):
        return itemgetter(slice(start, start + len(places)))
    return itemgetter(*places)


def _is_pure(goals: Goals, at: Compiler) -> bool:
    only_computes = all(isinstance(goal, core.Test | core.Apply) for goal in goals)
    return only_computes and f"@{at.clock}" not in core.variables(goals)


def recurs(at: Compiler, goals: Goals) -> bool:
    """Whether the goals lead to a user's recursion."""

    def own(names: Iterable[str]) -> list[str]:
        return [name for name in names if not at.predicate(name).trusted]

    called = own(call.name for call, _ in core.lookups(goals))
    groups = components(called, lambda name: own(core.callees(at.predicate(name))))
    return any(at.predicate(name).cycle for group in groups for name in group)


def _opens(at: Compiler, goal: core.Goal, *, is_all: bool = False) -> bool:
    """`is_all` if the goal is all of a library's rule that is itself opened."""
    if isinstance(goal, core.Absent | core.Aggregate):
        return getattr(goal, "name", "") != "shortest" and recurs(at, goal.body)
    if not isinstance(goal, core.Lookup):
        return False
    callee, below = at.predicate(goal.name), at.owner(goal.name)
    axes = tuple(f"@{axis}" for axis in callee.axes)
    if callee.external or any(below.predicates[n].best for n in (callee.name, *callee.cycle)):
        return False
    if any(args[: len(axes)] != axes for args in (goal.args, *(c.head for c in callee.clauses))):
        return False
    if not callee.trusted:
        return True
    # Of a library's calls, only those that range over things are wide.
    is_small = goal.implicit or callee.background or callee.unfolded or callee.cycle
    is_wide = is_all or callee.hint or len(axes) not in goal.inputs
    return is_wide and not is_small and len(goal.inputs) < len(goal.args)
