"""Finds how a goal uses the time of its read, so that a kept answer can outlast a tick.

To pass the time on, or to compare it with another, still lets an answer follow the clock.
"""

from __future__ import annotations

from collections.abc import Iterator

from . import core


def times_read(goal: core.Goal, axis: str, known: core.Predicates) -> Iterator[core.Arg]:
    """The arguments that tie an answer to this very moment, if they equal the clock."""
    now, args = f"@{axis}", list(getattr(goal, "args", ()))
    if isinstance(goal, core.Test) and goal.op in core.ORDERS:
        return
    if isinstance(goal, core.Lookup):
        callee = known[goal.name]
        if isinstance(callee.external, core.Provided) and callee.external.throughout:
            del args[goal.inputs[-1]]
        elif axis in callee.axes and (passed := args.pop(callee.axes.index(axis))) != now:
            yield passed  # it stays where it is when the clock moves on
    if now in (*args, getattr(goal, "result", None)):
        yield now


def deadline(goal: core.Test, axis: str) -> tuple[core.Arg, bool] | None:
    """The time that it compares the clock with, and the outcome that may turn on reaching it."""
    (left, right), now = goal.args, f"@{axis}"
    if goal.op not in core.ORDERS or now not in goal.args:
        return None
    return (right, "<" in goal.op) if left == now else (left, ">" in goal.op)
