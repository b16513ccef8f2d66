"""Turns a constraint into a rule of the `violation` hook, so that `check` reports it."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from ..common.ids import WORLD
from ..common.results import TIME
from ..syntax import tree
from ..syntax.constraints import is_constraint
from ..text import clipped
from .time_columns import TimeColumns

CHECK = "constraint_"


def as_violations(statements: list[tree.Statement]) -> Sequence[tree.Statement]:
    if not any(map(is_constraint, statements)):
        return statements
    times = TimeColumns(statements)
    return [
        _violation(each, times) if isinstance(each, tree.Rule) and is_constraint(each) else each
        for each in statements
    ]


def _violation(rule: tree.Rule, times: TimeColumns) -> tree.Rule:
    """The first variable that holds a time dates the finding. The first other is its subject."""
    span = rule.head.span

    def text(value: str) -> tree.Const:
        return tree.Const(value, span, quoted=True)

    sorts, shown = times.variables(rule.body), tree.variables(rule.head.args)
    when = next((var for var in shown if sorts.get(var.name) == TIME), None)
    others = [var for var in shown if var is not when]
    written = " ".join(rule.span.text.split())
    place = f"{span.source.name}:{span.line}"
    message: list[tree.Term] = [text(f"{place}: `{clipped(written, 200)}` is broken")]
    for number, var in enumerate(others):
        message += [text(f"{',' if number else ' by'} {var.name} = "), var]
    # A name of its own, wherever it moves in its file, lets it alone be marked as deliberate.
    called = [node.name for node in tree.walk(rule.body) if isinstance(node, tree.Atom)]
    stamp = zlib.crc32(ascii(["".join(written.split()), called]).encode())
    args = (
        text(f"{CHECK}{stamp % 16**5:05x}"),
        others[0] if others else text(WORLD),
        when or text("always"),
        tree.Call("concat", tuple(message), span),
    )
    return rule._replace(head=tree.Atom("violation", args, span))
