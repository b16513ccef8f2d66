"""Reads a question, compiles its readings, and answers by the first goal that has rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from ..engine.session import collector_paused
from ..errors import BadGoal
from ..text import printable
from ..verbs.plan import resting_on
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
from .parser import Unparsed, nearest_forms, readings
from .patterns import text_goal
from .tree import Clause, Goals, Question, second_wh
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


def _said(
    c: Context, goal: Goal, columns: list[str], rows: list[Any], failed: Goal | None = None
) -> Answer:
    answer = goal.report(rows) if goal.report else worded(c, goal, columns, rows)
    if c.question.why:
        # That a thing is not in a place is best explained by what nearly put it there.
        is_absent = answer.values == [False] and goal.clause and goal.clause.role("in")
        proved = (failed, []) if failed and is_absent else (goal, rows)
        answer = reasons.why_answer(c, *proved, answer)
    citer = Citer(c.home)
    cited = [printable(citer.line(fact)) for fact in answer.facts[:FACTS_SHOWN]]
    said = {"text": _SENTENCE_START.sub("The ", answer.text), "sources": answer.sources or cited}
    sides = resting_on(c.home, answer.facts, quotes_text=bool(answer.sources))
    return Answer.of_fields(vars(answer) | said | {"goal": goal.text, "rests_on": sides})


def _typed_goals(c: Context, text: str) -> Answer:
    if c.question.why:
        return reasons.why_goal(c, text)
    query = prepared(c.view, text)
    rows, warnings = run_query(c.view, query), list(map(str, about_query(c.view, query)))
    status = "answered" if rows else "unknown"
    return Answer.of(status, str(rows), rows.rows, columns=rows.columns, warnings=warnings)


class _Search:
    """Tries goals in turn. If none has rows, the likeliest reading says what is amiss."""

    def __init__(self, view: View) -> None:
        self.view, self.tried = view, set[str]()
        self.failures: list[Answer | BadEnding | tuple[Context, Goal]] = []

    def answer(self, questions: list[Question]) -> Answer | None:
        found = self._in_facts(questions)
        if not (found and (found.values or found.facts)) and paragraphs_in(self.view):
            found = self._in_text(questions) or found
        if found or not self.failures:
            return found
        if isinstance(first := self.failures[0], BadEnding):
            raise first
        return _said(*first, [], []) if isinstance(first, tuple) else first

    def _in_facts(self, questions: list[Question]) -> Answer | None:
        for question in questions:
            try:
                c = _context(self.view, minds.as_endings(question))
                if answer := next(filter(None, (self._run(c, goal) for goal in _goals(c))), None):
                    return answer
            except Unfit:
                continue
            except BadEnding as error:
                self.failures.append(error)
            except Unnamed as unnamed:
                if unnamed.answer.candidates and not self.failures:
                    return unnamed.answer
                self.failures.append(unnamed.answer)
        return None

    def _in_text(self, questions: list[Question]) -> Answer | None:
        for question in questions:
            if second_wh(question):
                continue
            if (text := text_goal(question)) and not question.according_to:
                clause = question.body if isinstance(question.body, Clause) else None
                if answer := self._run(Context(self.view, question), Goal(text, "values", clause)):
                    return answer
        return None

    def _run(self, c: Context, goal: Goal) -> Answer | None:
        if goal.text in self.tried:
            return None
        self.tried.add(goal.text)
        try:
            columns, rows = c.rows(goal.text)
        except BadGoal as error:
            if error.kind != "unsafe_variable":
                raise
            return None  # nothing in this reading says what one of its phrases ranges over
        if not rows:
            self.failures.append((c, goal))
            return None
        first = self.failures[0] if self.failures else None
        return _said(c, goal, columns, rows, first[1] if isinstance(first, tuple) else None)


def _is_name(view: View, words: str) -> bool:
    """The only weapon is "the weapon", but "a weapon" is any."""
    is_whole = words.count('"') % 2 == 0
    return is_whole and not words.lower().startswith(("a ", "an ")) and is_name(view, words)


def _hints(view: View) -> str:
    hints = "".join(f"\n    {each}" for each in questions_for(view))
    return hints and f"\n  Of this world you could ask:{hints}"


def answer_text(world: Readable, text: str, perspective: Perspective) -> Answer:
    """Answer a question by rules alone. Raises Unparsed if it is not understood."""
    with locked(world), collector_paused():
        view = view_of(limited(world, perspective), perspective)
        try:
            found = readings(text, cache(partial(_is_name, view)))
        except Unparsed as error:
            raise Unparsed(f"{error}{_hints(view)}") from None
        first = found[0]
        if isinstance(first.body, Goals):
            view = view_of(limited(world, perspective, TELLING_AXES), perspective)
            try:
                return _typed_goals(_context(view, first), first.body.text)
            except Unnamed as unnamed:
                return unnamed.answer
        answer = _Search(view).answer(
            [each for each in found if each.why == first.why][:_MOST_READINGS]
        )
        proofs = [each for each in found if each.why and not first.why]
        # "Why did Bo go" asks for a cause. With none, and no text to show, it asks for the proof.
        if proofs and not (answer and answer.values) and not paragraphs_in(view):
            proved = _Search(view).answer(proofs[:_MOST_READINGS])
            if proved and proved.status in ("answered", "conflicted"):
                said = f"No cause is recorded, but only whether it is so. {proved.text}"
                return Answer.of_fields(vars(proved) | {"text": said})
        if answer is None and not first.is_command:
            return Answer.of("unknown", "Nothing that is recorded answers that.")
        if answer is None:
            forms = "".join(f"\n    {form}" for form in nearest_forms(text))
            raise Unparsed(
                f"That is not understood.\n  The nearest forms are:{forms}{_hints(view)}"
            )
        return answer
