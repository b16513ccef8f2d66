"""`why …` and `why not …`, before a goal or any other question."""

from __future__ import annotations

from typing import Any

from ..engine.proofs.models import Proof
from ..verbs.why.folding import WorldProver
from ..verbs.why.misses import WorldFailures
from ..verbs.why.naming import show_names
from .answer import Answer
from .context import Context
from .goals import Goal

_MOST_PROVED = 50
_BOOKKEEPING = ("containers_around(", "lasts_into(")  # steps that only sort or trim the rows


def why_goal(c: Context, goal: str) -> Answer:
    prover, is_negated = WorldProver(c.view, goal), c.question.why == "why not"
    if not is_negated and (proof := prover.why()):
        return Answer.of("answered", str(proof), [proof], proof.facts)
    missing = WorldFailures(prover).why_not()
    lead = ("It does hold.\n" if missing.holds else "") if is_negated else "That does not hold.\n"
    status = "answered" if is_negated else "unknown"
    return Answer.of(status, f"{lead}{missing}", [missing], missing.facts)


def why_answer(c: Context, goal: Goal, rows: list[Any], answer: Answer) -> Answer:
    """Return the proof of each of the goal's rows, or if it has none, what is missing."""
    prover = WorldProver(c.called, c.query(goal.text))
    if not rows:
        missing = WorldFailures(prover).why_not(leads=False)  # the asker wrote no goal
        show_names(missing, c.home)
        status = "answered" if c.question.why == "why not" else answer.status
        return Answer.of(status, f"{answer.text}\n{missing}", [missing], missing.facts)
    steps: dict[str, Proof] = {}
    for row in rows[:_MOST_PROVED]:
        clause, binding = prover.search.derivation(prover.asked(row))
        for step in prover.finished(prover.premises(clause.body, binding, library=False)):
            if step.kind != "comparison" and not step.goal.startswith(_BOOKKEEPING):
                steps.setdefault(step.goal, step)
    note = "; ".join(line.strip() for line in answer.text.splitlines())
    children = list(steps.values())
    proof = Proof.of("question", c.question.text, note=note, children=children, facts=answer.facts)
    show_names(proof, c.home)
    lines = [f"  {line}" for child in children for line in str(child).split("\n")]
    lines += [f"  and {len(rows) - _MOST_PROVED:,} more"] if rows[_MOST_PROVED:] else []
    text = "\n".join([answer.text, "Because:", *lines])
    return Answer.of(answer.status, text, [proof], proof.facts)
