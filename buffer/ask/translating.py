"""A model rewrites a free question in the question language. It is never asked for the answer."""

from __future__ import annotations

import re

from ..errors import BadGoal, QueryError
from ..sources.books import prompts
from ..sources.books.chunks import CHUNK_SIZE
from ..sources.books.consulting import consult
from ..sources.books.quotes import Chunk
from ..sources.books.registry import Registry, listed
from ..sources.books.screening import texts
from ..text import brief, clipped, printable
from ..verbs.writes.resolver import strict_object
from ..world.access import Model, Readable, reading
from ..world.perspective import Perspective
from .answer import Answer
from .answering import answer_text
from .parser import ENDINGS, FORMS, Unparsed, readings
from .tree import Goals

_TASK = """\
Rewrite the question below in a fixed question language, as JSON under the key "question". Do not \
answer it. If no form fits, give "".
The forms, with the capitals filled in:
{forms}
Any form may end with: {endings}.
Name things by their ids, or as the question does. An ATTRIBUTE is one word, such as location.
"""
_REPLY = strict_object(question={"type": "string"})
_TRIES = 2
_HARMLESS = re.compile(r'"(?:[^"\\]|\\.)*"|@\([^()]*\)|[<>!]=|=\s*\w+\s*(?:\(\w*\))?\s*\{')


def _prompt(question: str, known: str, complaint: str) -> str:
    task = _TASK.format(forms="\n".join(FORMS), endings="; ".join(ENDINGS))
    return prompts.about(task, known, question, complaint and f"Your last try failed: {complaint}")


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
        reply = consult(model, _prompt(question, known, complaint), _REPLY)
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
    body = readings(translation)[0].body
    # `?- X = "the butler"` would make the model's own word an answer.
    if isinstance(body, Goals) and "=" in _HARMLESS.sub("", body.text):
        raise Unparsed("A translated goal may use `=` only for an aggregate.")
    answer = answer_text(reads, translation, perspective)
    return Answer.of_fields(vars(answer) | {"translation": translation})
