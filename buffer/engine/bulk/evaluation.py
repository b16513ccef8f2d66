"""The ways into the columnar path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...common.values import Value
from .. import core
from ..session import collector_paused
from ..tabling import Handover
from .bindings import TIME, Bindings, Body, Sweep
from .blocks import Block
from .fixpoint import Derivation, Pattern, derived
from .joins import Joins
from .numbering import Answers, Numbering
from .spans import merged

if TYPE_CHECKING:
    from ..compiler import Compiler, Lasting
    from .choice import BulkSession


def derive(
    node: core.Node, compiler: Compiler, session: BulkSession, taken: Handover | None
) -> Handover | None:
    """Memoise every row of a program's predicate, and of those that it is recursive with.

    If its rounds grow too thin for columns, the rows so far are returned instead.
    """
    numbering = session.numbering = session.numbering or Numbering()
    derivation = Derivation(Joins(compiler, session, numbering), node, Pattern(), Block([], 1))
    for member, rows in taken.rows.items() if taken else ():
        width = compiler.predicate(member[0]).arity
        derivation.take_over(member, numbering.block(rows, width, bare=width == 1))
    is_finished = derivation.run()
    blocks = derivation.rows()
    found = {member: Answers(block, numbering) for member, block in blocks.items()}
    if not is_finished:
        latest = derivation.latest().items()
        return Handover(found, {m: Answers(block, numbering).in_order() for m, block in latest})
    numbering.blocks.update({name: block for (name, _), block in blocks.items()})
    session.memo.update({(compiler.planbook.ident(m),): rows for m, rows in found.items()})
    return None


def answer(
    node: core.Node, args: Sequence[Value], compiler: Compiler, session: BulkSession
) -> Answers:
    """One call of a host's predicate, which must not be recursive. Its columns are not kept."""
    joins = Joins(compiler, session, Numbering())
    pattern = Pattern(tuple(zip(node[1], map(core.Constant, args), strict=True)))
    with collector_paused():
        return Answers(derived(joins, node, pattern, Block([], 1))[node], joins.numbering)


def swept(
    node: core.Node,
    args: Sequence[Value],
    at: int,
    times: list[Value],
    compiler: Compiler,
    session: BulkSession,
) -> list[Lasting]:
    """As `Compiler.sweep`."""
    joins, (name, inputs) = Joins(compiler, session, Numbering()), node
    numbering, predicate = joins.numbering, compiler.predicate(name)
    timeline = joins.timelines.of(numbering.column(times, len(times)))
    passed: dict[int, core.Arg] = dict(zip(inputs, map(core.Constant, args), strict=True))
    passed[inputs[at]] = TIME
    spelt = tuple(passed.get(i, f"#{i}") for i in range(len(predicate.modes[0])))
    head = [spelt[i] for i in core.outputs(len(spelt), inputs)]
    goal = core.Lookup(name, spelt, predicate.span, inputs=inputs)
    body = Body([goal], core.names(head), compiler.functions)
    with collector_paused():
        blocks = list(
            joins.answers(body, Bindings({}, 1, {}, Sweep.whole({TIME}, timeline, 1)), head)
        )
        if not blocks:
            return []
        *columns, starts, stops = merged(Block.joined(blocks, len(head) + 2)).columns
        rows = Answers(Block(columns, len(starts)), numbering).listed()
        return list(zip(rows, starts.tolist(), stops.tolist(), strict=True))
