"""Reads a question, compiles its readings, and answers by the first goal that has rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from ..text import printable
from ..verbs.reads.manuscript import paragraphs_in
from ..verbs.reads.reference import is_name
from ..verbs.rules import prepared, run_query
from ..verbs.warnings import about_query
from ..verbs.why.citing import Citer
from ..world.access import Readable, limited, locked, view_of
from ..world.perspective import TELLING_AXES, Perspective
from ..world.reasoner import View
from . import gaps, minds, reasons, reports
from .answer import FACTS_SHOWN, Answer, Unnamed
from .compiling import Compiler
from .context import BadEnding, Context, Unfit
from .examples import questions_for
from .goals import Goal
from .parser import Unparsed, readings
from .patterns import text_goal
from .tree import Clause, Goals, Question
from .wording import worded

_SENTENCE_START = re.compile(r"^the ", re.M)
_MOST_READINGS = 6


def _context(view: View, question: Question) -> Context:
    c = Context(view, question)
    for thinker in question.according_to:
        c.enter(thinker)
    if c.minds and not c.view.call("in_use", c.view.axes.frame):
        raise Unnamed(c.no_mind(*c.minds))
    return c


def _goals(c: Context) -> Iterator[Goal]:
    compiler, body = Compiler(c), c.question.body
    assert not isinstance(body, Goals)
    special = []
    if isinstance(body, Clause):
        special = list(gaps.goals(compiler, body, c.scope)) or list(reports.goals(compiler, body))
    yield from special or ([] if c.question.is_command else compiler.goals(body, c.scope))


def _said(c: Context, goal: Goal, columns: list[str], rows: list[Any]) -> Answer:
    answer = goal.report(rows) if goal.report else worded(c, goal, columns, rows)
    if c.question.why:
        answer = reasons.why_answer(c, goal, rows, answer)
    citer = Citer(c.home)
    cited = [printable(citer.line(fact)) for fact in answer.facts[:FACTS_SHOWN]]
    said = {"text": _SENTENCE_START.sub("The ", answer.text), "sources": answer.sources or cited}
    return Answer.of_fields(vars(answer) | said | {"goal": goal.text})


def _typed_goals(c: Context, text: str) -> Answer:
    if c.question.why:
        return reasons.why_goal(c, text)
    query = prepared(c.view, text)
    rows, warnings = run_query(c.view, query), list(map(str, about_query(c.view, query)))
    status = "answered" if rows else "unknown"
    return Answer.of(status, str(rows), rows.rows, columns=rows.columns, warnings=warnings)


def _answered(view: View, questions: list[Question]) -> Answer | None:
    """Facts are asked before text. With no rows, the likeliest reading says what is amiss."""
    failures: list[Answer | BadEnding | tuple[Context, Goal]] = []
    tried: set[str] = set()

    def attempt(c: Context, goal: Goal) -> Answer | None:
        if goal.text in tried:
            return None
        tried.add(goal.text)
        columns, rows = c.rows(goal.text)
        if rows and (answer := _said(c, goal, columns, rows)).status != "unknown":
            return answer
        failures.append(answer if rows else (c, goal))
        return None

    for question in questions:
        try:
            c = _context(view, minds.as_endings(question))
            if answer := next(filter(None, (attempt(c, goal) for goal in _goals(c))), None):
                return answer
        except Unfit:
            continue
        except BadEnding as error:
            failures.append(error)
        except Unnamed as unnamed:
            failures.append(unnamed.answer)
            if unnamed.answer.candidates and len(failures) == 1:
                break
    for question in questions if paragraphs_in(view) else ():
        with suppress(Unfit, Unnamed):
            if (text := text_goal(question)) and not question.according_to:
                clause = question.body if isinstance(question.body, Clause) else None
                if answer := attempt(Context(view, question), Goal(text, "values", clause)):
                    return answer
    first = failures[0] if failures else None
    if isinstance(first, BadEnding):
        raise first
    return _said(*first, [], []) if isinstance(first, tuple) else first


def answer_text(world: Readable, text: str, perspective: Perspective) -> Answer:
    """Answer a question by rules alone. Raises Unparsed if it is not understood."""
    with locked(world):
        view = view_of(limited(world, perspective), perspective)
        try:
            found = readings(text, cache(lambda words: is_name(view, words)))
        except Unparsed as error:
            hints = "".join(f"\n    {each}" for each in questions_for(view))
            raise Unparsed(
                f"{error}" + (hints and f"\n  Of this world you could ask:{hints}")
            ) from None
        first = found[0]
        if isinstance(first.body, Goals):
            view = view_of(limited(world, perspective, TELLING_AXES), perspective)
            try:
                return _typed_goals(_context(view, first), first.body.text)
            except Unnamed as unnamed:
                return unnamed.answer
        answer = _answered(view, [each for each in found if each.why == first.why][:_MOST_READINGS])
        proofs = [each for each in found if each.why and not first.why]
        # "Why did Bo go" asks for a cause. With none, and no text to show, it asks for the proof.
        if proofs and not (answer and answer.values) and not paragraphs_in(view):
            proved = _answered(view, proofs[:_MOST_READINGS])
            if proved and proved.status in ("answered", "conflicted"):
                said = f"No cause is recorded, but only whether it is so. {proved.text}"
                return Answer.of_fields(vars(proved) | {"text": said})
        return answer or Answer.of("unknown", "Nothing that is recorded answers that.")
