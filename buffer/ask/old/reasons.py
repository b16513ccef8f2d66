"""`why …` and `why not …`, before a goal or any other question."""

from __future__ import annotations

from collections.abc import Iterator

from ...common.values import to_engine
from ...engine.proofs.models import Proof, WhyNot
from ...engine.proofs.spelling import literal
from ...engine.proofs.walk import Atom
from ...log.record import ASSERT, OP
from ...verbs.reads.knowledge import Gap
from ...verbs.why.folding import WorldProver
from ...verbs.why.misses import WorldFailures
from ...world.models import Fact
from ..answer import Answer
from ..parsing import Question
from .context import Context


def why_goal(c: Context, question: Question) -> Answer:
    prover, negated = WorldProver(c.view, question.parts[0]), question.why == "why not"
    if not negated and (proof := prover.why()):
        return Answer.of("answered", str(proof), [proof], proof.facts)
    missing = WorldFailures(prover).why_not()
    if negated:
        return _missing("answered", ("It does hold.\n" if missing.holds else ""), missing)
    return _missing("unknown", "That does not hold.\n", missing)


def _missing(status: str, lead: str, missing: WhyNot) -> Answer:
    return Answer.of(status, f"{lead}{missing}", [missing], missing.facts)


def why_answer(c: Context, question: Question, answer: Answer) -> Answer:
    """The rows behind an answer, each proved; or, if it has none, what is missing."""
    goal = _as_goal(c, question)
    denied = answer.status == "unknown" or (question.form == "is_in" and answer.values == [False])
    if goal and (denied or question.why == "why not"):
        missing = WorldFailures(WorldProver(c.view, goal)).why_not()
        blocked = question.form == "reach" and answer.facts and not answer.values
        if not missing.holds or not (denied or blocked):
            status = "answered" if question.why == "why not" else answer.status
            return _missing(status, f"{answer.text}\n", missing)
    prover = WorldProver(c.view, "0 = 0")  # lends its rules and its perspective
    steps = list(_gaps(prover, c, question, answer))
    steps = steps or [_row_step(prover, fact) for fact in answer.facts]
    steps += _obstacles(prover, answer) if question.form == "reach" else []
    if not steps:
        return Answer.of(answer.status, f"{answer.text} No row bears on it.")
    children = prover.finished({id(step): step for step in steps}.values())
    note = "; ".join(line.strip() for line in answer.text.splitlines())
    proof = Proof.of("question", question.text, note=note, children=children, facts=answer.facts)
    said = "\n".join(f"  {line}" for child in children for line in str(child).split("\n"))
    return Answer.of(answer.status, f"{answer.text}\nBecause:\n{said}", [proof], proof.facts)


def _row_step(prover: WorldProver, fact: Fact) -> Proof:
    """What the row makes its key hold, now or else when it began; failing that, the row itself."""
    axes = {**prover.home, "frame": fact.frame}
    if fact.attribute == "same_as":
        for merge in prover.implicit(
            prover.standard("same_thing", [fact.entity, fact.value], axes)
        ):
            return merge
    if prover.wording.may_cite(fact.seq) and prover.view.records[fact.seq][OP] == ASSERT:
        for as_of in (axes["as_of"], prover.view.start_of(fact.seq)):
            then = axes | {"as_of": as_of}
            held = prover.standard("held_through", [fact.seq, None, None, None], then)
            for row in prover.walker.matches(held):
                return prover.proof(prover.standard("state", row[-3:], then))
    record = prover.view.records[fact.seq]
    goal = prover.speller.atom(prover.standard("fact", [fact.id, *record[2:5]], axes))
    return Proof.of("standard", goal, note=prover.wording.row(fact.seq), facts=[fact])


def _gaps(prover: WorldProver, c: Context, question: Question, answer: Answer) -> Iterator[Proof]:
    """A gap also rests on what the other mind holds instead."""
    for gap in answer.values:
        if isinstance(gap, Gap):
            mind = c.mind(c.thinker(question.parts[1 if question.form == "advantage" else 0]))
            row = [mind, gap.entity, gap.attribute, to_engine(gap.value), gap.gap]
            atom = prover.standard("frame_diff", row, {**prover.home, "frame": gap.fact.frame})
            holds = any(prover.walker.matches(atom))
            yield prover.proof(atom) if holds else _row_step(prover, gap.fact)


def _obstacles(prover: WorldProver, answer: Answer) -> Iterator[Proof]:
    if not answer.values:
        ids = (end for fact in answer.facts for end in (fact.entity, fact.value))
        for place in dict.fromkeys(prover.view.one("rep", end) for end in ids):
            pattern = prover.standard("blocked", [place, None], prover.home)
            for row in prover.walker.matches(pattern):
                yield prover.proof(Atom(pattern.name, row))


def _as_goal(c: Context, question: Question) -> str | None:
    """The goal that would have answered a question, if one goal can."""
    form, parts = question.form, question.parts
    if form in ("value", "history"):
        thing, words = c.key(parts[0])
        attribute, swapped = c.spelling(words)
        ends = ["Value", literal(thing)] if swapped else [literal(thing), "Value"]
        return f"state({ends[0]}, {literal(attribute)}, {ends[1]})"
    if form == "reach":
        things = (c.view.one("rep", c.thing(part)) for part in parts)
        places = (c.view.one("map_position", thing) or thing for thing in things)
        return f"reachable({', '.join(map(literal, places))})"
    template = {
        "where": "state({}, in, Place)",
        "contents": "state(Thing, in, {})",
        "has": "state(Thing, in, {})",
        "is_in": "inside({}, {})",
        "path": "reachable({}, {})",
    }.get(form)
    return template and template.format(*(literal(c.thing(part)) for part in parts))
