"""Says how the engine will run a query: a tree of its goals, in the words that its author wrote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..common.results import show
from ..engine import core
from ..engine.bulk.choice import BulkSession
from ..engine.bulk.survey import estimates_of
from ..engine.bulk.worlds import WorldCompiler
from ..engine.compiler import Compiler
from ..engine.profiler.meter import reads_facts
from ..engine.profiler.report import head_of
from ..engine.rulebook import QUERY
from ..engine.session import Session
from ..text import Span, clipped

_WIDEST_GOAL = 50
_DEEPEST = 12  # rules within rules


class _Branch(NamedTuple):
    text: str
    rows: str = ""
    note: str = ""
    below: Sequence[_Branch] = ()


def describe(compiler: Compiler, session: Session, *, is_limited: bool) -> str:
    """The query's goals in running order, with the user's rules under the goals that call them.

    Estimates count every row of the world, so a read that `is_limited` is given none.
    """
    query = QUERY, tuple(range(len(compiler.predicates[QUERY].axes)))
    in_columns = (
        isinstance(compiler, WorldCompiler)
        and isinstance(session, BulkSession)
        and compiler.suits_columns(query, session)
    )
    tree, (clause,) = _Tree(session), compiler.plans(query)
    goals = tree.goals(clause, query[1], compiler, 0, {})
    title = f"the query, in {'columns' if in_columns else 'rows'}"
    lines = [_Branch(title, "rows"), *_drawn(goals, "")]
    if is_limited:
        lines = [line._replace(rows="") for line in lines]
    left, middle = (max(len(line[at]) for line in lines) for at in (0, 1))
    return "\n".join(
        f"{line.text:{left}}  {line.rows:>{middle}}  {line.note}".rstrip() for line in lines
    )


def _drawn(branches: Sequence[_Branch], margin: str) -> Iterator[_Branch]:
    for number, branch in enumerate(branches, 1):
        fork, stem = ("└ ", "  ") if number == len(branches) else ("├ ", "│ ")
        yield branch._replace(text=margin + fork + branch.text)
        yield from _drawn(branch.below, margin + stem)


def _words(span: Span) -> str:
    return clipped(" ".join(span.text.split()), _WIDEST_GOAL)


def _about(rows: float) -> str:
    """Two figures are all that an estimate is good for."""
    if rows >= 1e12:
        return f"~{rows:.0e}"
    return f"~{float(f'{rows:.2g}'):,.0f}" if rows >= 0.5 else "<1" if rows else "0"


def _is_implied(goal: core.Goal) -> bool:
    return isinstance(goal, core.Lookup) and goal.implicit


class _Tree:
    def __init__(self, session: Session) -> None:
        self.estimates = cache(lambda compiler: estimates_of(compiler, session))
        self.seen: set[core.Node] = set()
        self.orders: set[tuple[Span, ...]] = set()

    def rules(
        self, node: core.Node, caller: Compiler, depth: int, names: dict[str, str]
    ) -> Iterator[_Branch]:
        """A call's rules, but for those that have been shown with their goals in the same order."""
        compiler, predicate = caller.owner(node[0]), caller.predicate(node[0])
        if predicate.trusted or predicate.external is not None or node in self.seen:
            return
        if depth == _DEEPEST:
            yield _Branch("…", note="ask for this goal's own plan")
            return
        self.seen.add(node)
        for clause in compiler.plans(node):
            order = clause.span, *(goal.span for goal in clause.body if not _is_implied(goal))
            if order in self.orders or reads_facts(clause):
                continue
            self.orders.add(order)
            outer = names if predicate.alternatives else {}
            goals, place = self.goals(clause, node[1], compiler, depth + 1, outer), clause.span
            if predicate.alternatives:
                yield from goals if len(goals) == 1 else [_Branch(_words(place), below=goals)]
            elif order == (place, place):  # a closure's first step, which nobody wrote
                yield from (rule for goal in goals for rule in goal.below)
            else:
                title = f"{clipped(head_of(place), _WIDEST_GOAL)} :-"
                yield _Branch(title, "", f"{place.source.name}:{place.line}", goals)

    def goals(
        self,
        clause: core.Clause,
        inputs: core.Positions,
        compiler: Compiler,
        depth: int,
        outer: dict[str, str],
    ) -> list[_Branch]:
        bound, names = (
            core.names(clause.head[at] for at in inputs),
            outer | _written_as(clause.body),
        )
        branches, flow = [], self.estimates(compiler).along(clause, inputs)
        for goal, rows in zip(clause.body, flow, strict=True):
            note, below = "", []
            if isinstance(goal, core.Absent | core.Aggregate):
                inner = core.Clause(tuple(sorted(bound)), goal.body, goal.span)
                below = self.goals(inner, tuple(range(len(bound))), compiler, depth, names)
            elif isinstance(goal, core.Lookup) and not goal.implicit:
                note = _passed(goal, compiler.predicate(goal.name), bound, names)
                below = list(self.rules((goal.name, goal.inputs), compiler, depth, names))
            if isinstance(goal, core.Absent) and len(below) == 1:
                note, below = below[0].note, list(below[0].below)
            if not _is_implied(goal):
                branches.append(_Branch(_words(goal.span), _about(rows), note, below))
            bound |= core.variables([goal])
        return branches


def _written_as(body: Sequence[core.Goal]) -> dict[str, str]:
    """What the engine's own variables stand for."""
    written: dict[str, str] = {}
    for goal in body:
        if isinstance(goal, core.Lookup) and goal.implicit:
            written |= dict.fromkeys(core.names(goal.args), _words(goal.span))
        elif isinstance(goal, core.Apply | core.Aggregate) and isinstance(goal.result, str):
            written[goal.result] = _words(goal.span)
    return written


def _passed(
    goal: core.Lookup, callee: core.Predicate, bound: set[str], written: dict[str, str]
) -> str:
    """Which of the known arguments narrow the search, and which only sift its rows."""

    def name(arg: core.Arg) -> str:
        if isinstance(arg, core.Constant):
            return show(arg.value) if isinstance(arg.value, str | int | float) else "a constant"
        return arg if arg.isidentifier() else written.get(arg, "_")

    if callee.alternatives:
        return "any of:"
    args = list(enumerate(goal.args))[len(callee.axes) :]
    known = [(at, name(arg)) for at, arg in args if not isinstance(arg, str) or arg in bound]
    is_indexed = isinstance(callee.external, core.Stored)  # by any column
    given = [text for at, text in known if is_indexed or at in goal.inputs]
    checked = [text for _, text in known if text not in given]
    said = f"given {', '.join(given)}" if given else "reads every row" if args else ""
    return f"{said}; then checks {', '.join(checked)}" if checked else said
