"""A model rewrites a free question in the question language. It is never asked for the answer."""

from __future__ import annotations

import re

from ..errors import BadGoal, QueryError
from ..text import brief, clipped, printable
from ..verbs.ask import answer_question
from ..verbs.ask.answer import Answer
from ..verbs.ask.parsing import Unparsed, parse
from ..world.access import Model, Readable, reading
from ..world.perspective import Perspective
from . import prompts
from .chunks import CHUNK_SIZE
from .consulting import consult
from .quotes import Chunk
from .registry import Registry, listed
from .screening import texts

_TRIES = 2
_HARMLESS = re.compile(r'"(?:[^"\\]|\\.)*"|@\([^()]*\)|[<>!]=|=\s*\w+\s*(?:\(\w*\))?\s*\{')


def answer_freely(
    reads: Readable, model: Model, question: str, perspective: Perspective, unparsed: Unparsed
) -> Answer:
    if not question.strip() or len(question) > CHUNK_SIZE:
        raise unparsed
    with reading(reads, perspective) as view:
        registry = Registry(view)
    # The question may describe a thing without naming it, so a small world is shown whole.
    known = listed(registry.relevant(Chunk(question), registry.entries))
    complaint = ""
    for _ in range(_TRIES):
        reply = consult(model, prompts.for_question(question, known, complaint), prompts.QUESTION)
        said = texts([reply.get(name) for name in ("question", "translation", "query")])
        if not said:
            raise Unparsed(f"{unparsed}\n  The model found no form that fits.")
        try:
            return _answered(reads, said[0], perspective)
        except (Unparsed, BadGoal) as error:
            complaint = f"{brief(said[0], 200)}: {clipped(str(error).splitlines()[0])}"
        except QueryError as error:
            error.args = (printable(f"{error}\n  The model read it as {brief(said[0], 200)}."),)
            raise
    raise Unparsed(printable(f"{unparsed}\n  The model's translation failed too. {complaint}"))


def _answered(reads: Readable, translation: str, perspective: Perspective) -> Answer:
    question = parse(translation)
    # `?- X = "the butler"` would make the model's own word an answer.
    if question.form == "goals" and "=" in _HARMLESS.sub("", question.parts[0]):
        raise Unparsed("A translated goal may use `=` only for an aggregate.")
    answer = answer_question(reads, question, perspective)
    return Answer.of_fields(vars(answer) | {"translation": translation})
