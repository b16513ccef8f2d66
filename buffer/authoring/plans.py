"""Says how the engine will run a query, in the words that its author wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..common.results import show
from ..engine import core
from ..engine.compiler import Compiler
from ..engine.rulebook import QUERY
from ..text import Span, clipped

_WIDEST_GOAL = 60
Line = tuple[str, str]  # a goal, and what happens there


def describe(compiler: Compiler) -> str:
    """The query's goals in running order, and then those of each user's rule that they reach."""
    query = QUERY, tuple(range(len(compiler.predicates[QUERY].axes)))
    nodes: list[core.Node] = [query]
    lines: list[Line] = []
    for node in nodes:  # it grows as calls are found
        for clause in compiler.plans(node):
            if _only_reads_facts(clause):
                continue
            if node != query:
                lines += [("", ""), (_heading(compiler.owner(node[0]), node, clause), "")]
            bound = core.names(clause.head[position] for position in node[1])
            lines += _Steps(compiler.owner(node[0]), nodes).of(clause.body, bound, "  ")
    width = max(len(goal) for goal, note in lines if note) if any(n for _, n in lines) else 0
    return "\n".join(f"{goal:{width}}  {note}".rstrip() for goal, note in lines)


def _only_reads_facts(clause: core.Clause) -> bool:
    return any(call.name.endswith(("$facts", "$given")) for call, _ in core.lookups(clause.body))


def _words(span: Span) -> str:
    return clipped(" ".join(span.text.split()), _WIDEST_GOAL)


def _written(goal: core.Goal) -> str:
    """Return a goal's source text. A closure's added step has a whole rule's; use its head."""
    words = _words(goal.span)
    return _head(words) if isinstance(goal, core.Lookup) and goal.name.endswith("$step") else words


def _head(rule: str) -> str:
    return " ".join(re.split(":-|<=", rule)[0].split())


def _heading(compiler: Compiler, node: core.Node, clause: core.Clause) -> str:
    predicate = compiler.predicates[node[0]]
    skip = len(predicate.axes)
    given = [
        arg if isinstance(arg := clause.head[at], str) and arg.isidentifier() else f"column {n}"
        for at in node[1]
        if (n := at - skip + 1) > 0
    ]
    head = _head(clause.span.text)
    step = "one step of " if node[0].endswith("$step") else ""
    place = f"{clause.span.source.name}:{clause.span.line}"
    return f"{step}{head} at {place}, given {', '.join(given) or 'nothing'}:"


class _Steps:
    """Describes one rule's body."""

    def __init__(self, compiler: Compiler, nodes: list[core.Node]) -> None:
        self.compiler = compiler
        self.nodes = nodes
        self.written: dict[str, str] = {}  # what the engine's own variables stand for

    def of(self, body: Sequence[core.Goal], bound: set[str], indent: str) -> Iterator[Line]:
        for goal in body:
            if isinstance(goal, core.Lookup) and goal.implicit:
                self.written |= dict.fromkeys(core.names(goal.args), _words(goal.span))
            elif isinstance(goal, core.Apply | core.Aggregate) and isinstance(goal.result, str):
                self.written[goal.result] = _words(goal.span)
        number = 0
        for goal in body:
            if not (isinstance(goal, core.Lookup) and goal.implicit):
                number += 1
                yield f"{indent}{number}. {_written(goal)}", self.note(goal, bound)
            if isinstance(goal, core.Absent | core.Aggregate):
                yield from self.of(goal.body, bound, indent + "   ")
            bound = bound | core.variables([goal])

    def name(self, arg: core.Arg) -> str:
        if isinstance(arg, core.Constant):
            return show(arg.value) if isinstance(arg.value, str | int | float) else "a constant"
        return arg if arg.isidentifier() else self.written.get(arg, "_")

    def note(self, goal: core.Goal, bound: set[str]) -> str:
        if isinstance(goal, core.Lookup):
            return self.call(goal, bound)
        if isinstance(goal, core.Absent):
            return "passes if this finds nothing:"
        new = sorted(name for name in core.variables([goal]) - bound if name.isidentifier())
        if isinstance(goal, core.Aggregate):
            return f"computes {', '.join(new) or 'a value'} over:"
        computes = core.variables([goal]) - bound
        return f"computes {', '.join(new) or 'a value'}" if computes else "tests"

    def call(self, goal: core.Lookup, bound: set[str]) -> str:
        callee = self.compiler.predicates[goal.name]
        own_rules = not callee.trusted and callee.external is None
        if own_rules and (goal.name, goal.inputs) not in self.nodes:
            self.nodes.append((goal.name, goal.inputs))
        parts: dict[str, list[str]] = {"given": [], "finds": [], "then checks": []}
        for at, arg in list(enumerate(goal.args))[len(callee.axes) :]:
            known = not isinstance(arg, str) or arg in bound
            role = "given" if at in goal.inputs else "then checks" if known else "finds"
            if known or self.name(arg) != "_":
                parts[role].append(self.name(arg))
        said = [f"{role} {', '.join(names)}" for role, names in parts.items() if names]
        if not parts["given"] and callee.arity:
            said.insert(0, "reads every row")
        if goal.name.endswith("$step"):
            said.append("one step")
        return "; ".join(said) or "tests"
