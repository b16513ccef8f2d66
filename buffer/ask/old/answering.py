"""Finds the form of a question, and calls the function that answers that form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from ...errors import QueryError
from ...text import printable
from ...verbs.why.citing import Citer
from ...world.access import Readable, limited, locked, view_of
from ...world.perspective import TELLING_AXES, TIME_AXES, Perspective
from ...world.reasoner import View
from ..answer import FACTS_SHOWN, GUESS, Answer, Unnamed
from ..examples import questions_for
from ..parsing import Question, Unparsed, parse
from . import beliefs, company, deeds, lists, lives, minds, places, reasons, speeches, things
from .context import BadEnding, Context, Unfit
from .everyday import readings

_SENTENCE_START = re.compile(r"^(|Yes\. |No\. |That is unknown\. )the ", re.M)
# Each form in the grammars is answered by the function of its name.
_EXACT = (places, things, minds)
_EVERYDAY = (lives, company, deeds, lists, beliefs, speeches, *_EXACT)


def _answerer(form: str, modules: tuple[Any, ...]) -> Callable[..., Answer]:
    own = (getattr(module, form, None) for module in modules)
    found: Callable[..., Answer] = next(each for each in own if callable(each))
    return found


def _view_for(world: Readable, question: Question, perspective: Perspective) -> View:
    axes = TELLING_AXES if question.form == "goals" else TIME_AXES
    return view_of(limited(world, perspective, axes), perspective)


def _answered(view: View, question: Question, modules: tuple[Any, ...]) -> Answer:
    context = Context(view, question)
    context.check_minds()
    if question.why and question.form == "goals":
        return reasons.why_goal(context, question)
    answer = _answerer(question.form, modules)(context, *question.parts)
    if question.why:
        answer = reasons.why_answer(context, question, answer)
    citer, text = Citer(context.home), answer.text
    if question.form != "goals":
        text = _SENTENCE_START.sub(lambda found: found[1] + "The ", text)
    if (guesses := sum(fact.guessed for fact in answer.facts)) and GUESS not in text:
        text += (
            " That rests on a guess."
            if guesses == len(answer.facts)
            else " Part of that rests on a guess."
        )
    sources = [printable(citer.line(fact)) for fact in answer.facts[:FACTS_SHOWN]]
    return Answer.of_fields(
        vars(answer) | {"text": text, "goal": _shown_goal(context), "sources": sources}
    )


def _shown_goal(c: Context) -> str | None:
    return c.goal and (
        f"{c.goal}  % with .use {c.pack}." if c.pack and "related(" in c.goal else c.goal
    )


def answer_question(world: Readable, question: Question, perspective: Perspective) -> Answer:
    """One that is in an exact form already."""
    with locked(world):
        try:
            return _answered(_view_for(world, question, perspective), question, _EXACT)
        except Unnamed as unnamed:
            return unnamed.answer
        except Unfit:
            return Answer.of("unknown", "Nothing that is recorded says so.")


def _attempts(text: str, faults: list[QueryError]) -> Iterator[tuple[Question, tuple[Any, ...]]]:
    try:
        exact = parse(text)
    except Unparsed as error:
        faults.append(error)
    else:
        yield exact, _EXACT
        if exact.form == "goals":
            return
    yield from ((reading, _EVERYDAY) for reading in readings(text))


def answer_text(
    world: Readable, text: str, perspective: Perspective, *, must_fit: bool = False
) -> Answer:
    """The first reading whose names are known. With `must_fit`, a guess at the form is Unparsed."""
    faults: list[QueryError] = []
    misses: list[Answer] = []
    with locked(world):
        view = view_of(limited(world, perspective), perspective)
        for question, modules in _attempts(text, faults):
            try:
                return _answered(_view_for(world, question, perspective), question, modules)
            except Unnamed as unnamed:
                if unnamed.answer.candidates or unnamed.answer.status != "underdetermined":
                    return unnamed.answer
                if modules is _EXACT or not must_fit:
                    misses.append(unnamed.answer)
            except BadEnding as error:
                faults.append(error)
            except Unfit:
                continue
        if faults and isinstance(faults[0], BadEnding):
            raise faults[0]
        if misses:
            return min(misses, key=lambda miss: len(miss.text.split('"')[1].split()))
        hints = "".join(f"\n    {each}" for each in questions_for(view))
        said = str(faults[0]) if faults else "That is not understood."
        raise Unparsed(said + (f"\n  Of this world you could ask:{hints}" if hints else ""))
