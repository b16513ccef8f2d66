"""Negation, aggregates and unfolded calls: a body solved for all the rows around it at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from collections.abc import Set as Names
from typing import TYPE_CHECKING

import numpy as np

from .. import core
from ..aggregates import AGGREGATES
from ..rewrites import substitute
from . import tuning
from .bindings import ROW, TIME, WEIGHT, Bindings, Body, Sweep, Use
from .blocks import Block
from .chunks import layout
from .folding import Folding, Stretches
from .keys import Array, combined, grouped
from .spans import Intervals, difference, union
from .survey import Unsuited

if TYPE_CHECKING:
    from .joins import Joins

# Python leaves a negation at its first solution, and so wins if there are many more than this.
_SOLUTIONS_PER_ROW = 64


def _given(bindings: Bindings, outer: Names[str]) -> Bindings:
    """What an inner body may see of some solutions, each under its number."""
    columns = {name: column for name, column in bindings.columns.items() if name in outer}
    columns[ROW] = np.arange(bindings.size, dtype=np.int32)
    fixed = {name: value for name, value in bindings.fixed.items() if name in outer}
    sweep, swept = bindings.sweep, bindings.swept & outer
    inner = sweep._replace(names=swept | {TIME}) if sweep and swept else None
    return Bindings(columns, bindings.size, fixed, inner)


def unfolded(
    joins: Joins, goal: core.Lookup, bindings: Bindings, needed: Names[str]
) -> Iterator[Bindings]:
    """A small predicate's rules, run on the rows as they are: no keys are sorted or kept."""
    args, owner = bindings.resolved(goal.args), joins.compiler.owner(goal.name)
    given = _given(bindings, core.names(args[i] for i in goal.inputs))
    outputs = core.outputs(len(args), goal.inputs)
    names = [f"#out{position}" for position in outputs]
    kept = needed | core.names(args) | set(names)

    def own(arg: core.Arg) -> core.Arg:
        return f"{goal.name} {arg}" if isinstance(arg, str) else arg

    for clause in owner.plans((goal.name, goal.inputs)):
        goals = [core.Test("=", (own(clause.head[i]), args[i]), goal.span) for i in goal.inputs]
        head = [own(clause.head[i]) for i in outputs]
        inner = [*goals, *(substitute(inner, own) for inner in clause.body)]
        body = Body(inner, core.names(head), owner.functions)
        for block in joins.answers(body, given, [ROW, *head]):
            rows, *columns = block.columns
            found = bindings.at(rows, kept, (columns[-2], columns[-1]) if given.sweep else None)
            found.columns.update(zip(names, columns, strict=False))
            for position, name in zip(outputs, names, strict=True):
                found = joins.bind(args[position], found.columns[name], found, kept)
            yield found.keeping(needed)


def absent(
    joins: Joins, goal: core.Absent, around: Body, bindings: Bindings, needed: Names[str]
) -> Bindings:
    if len(goal.body) == 1 and not bindings.sweep and not joins.session.time_axes:
        (only,) = goal.body
        if isinstance(only, core.Lookup) and (block := joins.numbering.blocks.get(only.name)):
            args = bindings.resolved(only.args)
            if goal.outer >= {name for name in core.names(only.args) if bindings.knows(name)}:
                groups = joins.indexed(args, layout(args, bindings, ())[0], block, bindings)[1]
                return bindings.where(groups == 0, needed)
    given, body = _given(bindings, goal.outer), Body(goal.body, set(), around.functions)
    body.use = Use("any")
    if given.sweep:
        return _absent_over_spans(joins.answers(body, given, [ROW]), given.sweep, bindings, needed)
    holds = np.ones(bindings.size, bool)
    allowed = _SOLUTIONS_PER_ROW * bindings.size + tuning.CHUNK + tuning.LARGE
    for found in joins.solve(body, given):
        holds[found.columns[ROW]] = False
        if not holds.any():
            break
        allowed -= found.size
        if allowed < 0 and joins.session.source is None:
            raise Unsuited
    return bindings.where(holds, needed)


def _absent_over_spans(
    found: Iterator[Block], sweep: Sweep, bindings: Bindings, needed: Names[str]
) -> Bindings:
    room, cuts = sweep.timeline.size + 1, []
    for block in found:
        rows, starts, stops = block.columns
        offsets = rows.astype(np.int64) * room
        cuts.append(union(offsets + starts, offsets + stops)[1:])
    if not cuts:
        return bindings.keeping(needed)
    offsets = np.arange(bindings.size) * room
    cut_starts, cut_stops = (np.concatenate(ends) for ends in zip(*cuts, strict=True))
    rows, starts, stops = difference(
        offsets + sweep.starts, offsets + sweep.stops, cut_starts, cut_stops
    )
    return bindings.at(rows, needed, (starts - rows * room, stops - rows * room))


def aggregated(
    joins: Joins, goal: core.Aggregate, around: Body, bindings: Bindings, needed: Names[str]
) -> Iterator[Bindings]:
    seen = _given(bindings, goal.outer)
    keys = [column for name, column in seen.columns.items() if name != ROW]
    places, first_rows = grouped(combined(keys, seen.size))
    room = seen.sweep.timeline.size + 1 if seen.sweep else 2
    offsets = places * room
    asked = _on_the_line(offsets, seen.sweep[2:] if seen.sweep else ())
    _, starts, stops = union(*asked)
    groups = starts // room
    spans = starts - groups * room, stops - groups * room
    given = seen.at(first_rows.take(groups), {*goal.outer, TIME}, spans)
    folding = Folding(Stretches([], starts, stops), room, joins.numbering, joins.session)
    results = _folded(joins, goal, around, given.adding(ROW, groups.astype(np.int32)), folding)
    kept = needed | core.names([goal.result])
    for asking, matching, start, stop in Intervals(results.starts, results.stops).overlaps(*asked):
        offset = offsets.take(asking)
        found = bindings.at(asking, kept, (start - offset, stop - offset) if seen.sweep else None)
        yield joins.bind(goal.result, results.columns[0].take(matching), found, needed)


def _on_the_line(offsets: Array, spans: Sequence[Array]) -> tuple[Array, Array]:
    return (offsets + spans[0], offsets + spans[1]) if spans else (offsets, offsets + 1)


def _folded(
    joins: Joins, goal: core.Aggregate, around: Body, given: Bindings, folding: Folding
) -> Stretches:
    counts = AGGREGATES[goal.name].counts
    head = [*goal.args, *(goal.own if counts else ())]
    body = Body(goal.body, core.names(head), around.functions)
    body.use = _use(goal)
    blocks, held = [], 0
    for found in joins.solve(body, given):
        if WEIGHT in found.columns:  # a join has counted or summed these already
            head = [WEIGHT]
        for block in joins.as_rows(_at_best(found, body.use), [ROW, *head], given):
            blocks.append(block)
            held += block.size
            joins.session.check(held)
    width = 1 + len(head)
    groups, *columns = Block.joined(blocks, width + (2 if given.sweep else 0)).columns
    offsets = groups.astype(np.int64) * folding.room
    rows = Stretches(columns[: len(head)], *_on_the_line(offsets, columns[len(head) :]))
    if head == [WEIGHT]:
        return folding.fold(goal.name, rows, rows.columns[0])
    rows = folding.merged(rows) if counts else rows
    return folding.fold(goal.name, rows._replace(columns=rows.columns[: len(goal.args)]))


def _at_best(found: Bindings, use: Use) -> Bindings:
    """The least or greatest of a body's own times lies at one end of a span."""
    sweep = found.sweep
    if sweep is None or TIME in sweep.names or use.of not in sweep.names:
        return found
    if use.kind == "least":
        return found._replace(sweep=sweep.over(sweep.starts, sweep.starts + 1))
    if use.kind == "greatest":
        return found._replace(sweep=sweep.over(sweep.stops - 1, sweep.stops))
    return found


def _use(goal: core.Aggregate) -> Use:
    name, args = goal.name, goal.args
    if name == "count" or name == "sum":
        return Use(name, *args)  # type: ignore[arg-type]
    if name in ("min", "max"):
        return Use("least" if name == "min" else "greatest", args[0])
    if name in ("first", "last") or (name in ("highest", "winner") and len(args) == 2):
        return Use("least" if name == "first" else "greatest", args[1])
    return Use()
