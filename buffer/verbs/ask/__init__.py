"""`ask()`: questions in a small, fixed English, answered by rules alone."""

from __future__ import annotations

from collections.abc import Callable

from ...world.access import Readable, locked, view_of
from ...world.perspective import Perspective
from . import minds, places, reasons, things
from .answer import Answer
from .context import Context, Unnamed
from .parsing import Question

# Each form in grammar/ask.lark is answered by the function of its name.
_ANSWERS: dict[str, Callable[..., Answer]] = {
    answer.__name__: answer
    for answer in (
        places.where, places.before, places.contents, places.has, places.is_in, places.path,
        places.reach, things.value, things.identity, things.happened, things.history, things.about,
        things.total, things.which, things.goals, minds.who_knows, minds.ignorance, minds.advantage,
        minds.mistakes,
    )
}  # fmt: skip


def answer_question(world: Readable, question: Question, perspective: Perspective) -> Answer:
    with locked(world):
        try:
            context = Context(view_of(world, perspective), question.endings)
            if question.why and question.form == "goals":
                return reasons.why_goal(context, question)
            answer = _ANSWERS[question.form](context, *question.parts)
            return reasons.why_answer(context, question, answer) if question.why else answer
        except Unnamed as unnamed:
            return unnamed.answer
