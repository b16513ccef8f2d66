"""What the proofs of a goal's rows rest on, and where a goal with no rows stops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..common.values import Value
from ..engine import core
from ..engine.proofs.spelling import within
from ..engine.proofs.walk import Atom, Binding, atom_of, unify
from ..engine.rulebook import QUERY
from ..text import printable
from ..verbs.why.folding import WorldProver, rested_on
from ..world.models import Fact
from .goals import ANSWER


class Premise(NamedTuple):
    """One of a goal's own atoms. In one that fails, None stands for what was sought."""

    name: str
    args: Sequence[Value]
    frame: str
    as_of: Any
    is_counted: bool = False
    facts: Sequence[Fact] = ()
    rivals: Sequence[Fact] = ()  # rows that dispute those facts
    is_guessed: bool = False
    quotes: Sequence[str] = ()  # for what rests on a text, and on no row
    speakers: Sequence[str] = ()  # whose word that text is, if not the narrator's


def premises(prover: WorldProver, rows: Iterable[Sequence[Value]]) -> list[Premise]:
    """Each once, in the order of the rows."""
    atoms: dict[Atom, bool] = {}
    for row in rows:
        clause, binding = prover.search.derivation(prover.asked(row))
        atoms.update(_atoms(prover, clause.body, binding))
    return [_proved(prover, atom, is_counted) for atom, is_counted in atoms.items()]


def failure(prover: WorldProver) -> Premise | None:
    """The first atom that has no rows for any answer, given a solution of those before it."""
    walker, asked = prover.walker, prover.asked([None] * len(prover.query.columns))
    clause = walker.compiler.plans((QUERY, asked.bound))[0]
    binding = start = unify(clause.head, asked.row, {}) or {}
    for number, goal in enumerate(clause.body, 1):
        if (found := next(walker.solutions(clause.body[:number], start), None)) is not None:
            binding = found
        elif isinstance(goal, core.Lookup) and not goal.implicit:
            return _bare(prover, atom_of(goal, {**binding, ANSWER: None}))
        else:
            break
    return None


def _atoms(
    prover: WorldProver, goals: Sequence[core.Goal], binding: Binding, *, is_counted: bool = False
) -> Iterator[tuple[Atom, bool]]:
    gathered = [goal.span for goal in goals if isinstance(goal, core.Aggregate)]
    for goal in sorted(goals, key=lambda goal: goal.span.start):
        if any(span != goal.span and within(goal.span, span) for span in gathered):
            continue  # the planner's copy, which only lists an aggregate's groups
        if isinstance(goal, core.Aggregate):
            counts = is_counted or goal.name in ("count", "list")
            members = prover.walker.contributors(goal, binding)
            for member in members if goal.name not in ("min", "max") else members[:1]:
                yield from _atoms(prover, goal.body, member, is_counted=counts)
        elif isinstance(goal, core.Lookup) and not goal.implicit:
            atom = atom_of(goal, binding)
            if prover.walker.predicate(goal.name).alternatives:
                branch, own = prover.search.derivation(atom)
                yield from _atoms(prover, branch.body, own, is_counted=is_counted)
            else:
                yield atom, is_counted


def _bare(prover: WorldProver, atom: Atom) -> Premise:
    axes = prover.perspective(atom)
    return Premise(core.shown_name(atom.name), prover.columns(atom), axes["frame"], axes["as_of"])


def _proved(prover: WorldProver, atom: Atom, is_counted: bool) -> Premise:
    held, disputed = _rows_under(prover, atom)
    facts = [prover.view.fact(seq) for seq in sorted(held, key=lambda seq: (seq < 0, abs(seq)))]
    return _bare(prover, atom)._replace(
        is_counted=is_counted,
        facts=facts,
        rivals=prover.view.facts(disputed),
        is_guessed=any(f.guessed for f in facts) or bool(prover.companion("guessed_", atom, 1)),
        quotes=[
            printable(prover.wording.sentence(*where, is_guess=False))
            for where in prover.companion("quoted_", atom, 3) or ()
        ],
        speakers=[str(who) for (who,) in prover.companion("voiced_", atom, 1) or ()],
    )


def _rows_under(prover: WorldProver, top: Atom) -> tuple[dict[int, None], set[int]]:
    """The rows that an atom rests on, through users' rules too, and those that dispute them."""
    held: dict[int, None] = {}
    disputed: set[int] = set()
    pending, seen = [top], {top}
    while pending:
        grounds, users, _ = prover.grounds(pending.pop())
        held |= dict.fromkeys(rested_on(grounds))
        disputed.update(seq for ground in grounds for seq in ground.get("disputed", ()))
        for user in users:
            clause, binding = prover.derivation(user)
            below = [atom for atom, _ in _atoms(prover, clause.body, binding) if atom not in seen]
            seen.update(below)
            pending += below
    return held, disputed
