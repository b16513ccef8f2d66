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
from ..world.access import Model, Readable, limited, reading
from ..world.perspective import Perspective
from .answer import Answer
from .answering import answer_text
from .context import BadEnding
from .parser import ENDINGS, FORMS, Unparsed, readings
from .tree import Goals

_TASK = """\
Rewrite the question below in plain, short English, as JSON under the key "question". Do not \
answer it, and do not ask anything else. If it cannot be put so, give "".
Use a form like these, with the capitals filled in:
{forms}
A THING may be described: "Ada's sister", "the man who took the gem". Any form may take "not", \
"and", "or", "when CLAUSE", "before CLAUSE" or "after CLAUSE", and may end with: {endings}.
Name things by their ids, or as the question does. An ATTRIBUTE is one word, such as location.
"""
_REPLY = strict_object(question={"type": "string"})
_TRIES = 2
_HARMLESS = re.compile(r'"(?:[^"\\]|\\.)*"|@\([^()]*\)|[<>!]=|=\s*\w+\s*(?:\(\w*\))?\s*\{')


def _prompt(question: str, known: str, complaint: str) -> str:
    task = _TASK.format(forms="\n".join(FORMS), endings="; ".join(ENDINGS))
    return prompts.about(task, known, question, complaint and f"Your last try failed: {complaint}")


def translated(
    world: Readable, model: Model, question: str, perspective: Perspective
) -> Answer | None:
    """Return the answer to the model's wording, if it has one. Raises Unparsed if that fails."""
    if not question.strip() or len(question) > CHUNK_SIZE:
        return None
    with reading(limited(world, perspective), perspective) as view:
        registry = Registry(view)
    # The question may describe a thing without naming it, so a small world is shown whole.
    known = listed(registry.relevant(Chunk(question), registry.entries))
    complaint = ""
    for _ in range(_TRIES):
        reply = consult(model, _prompt(question, known, complaint), _REPLY)
        said = texts([reply.get(name) for name in ("question", "translation", "query")])
        if not said:
            return None
        try:
            return _answered(world, said[0], perspective)
        except (Unparsed, BadEnding, BadGoal) as error:
            complaint = f"{brief(said[0], 200)}: {clipped(str(error).splitlines()[0])}"
        except QueryError as error:
            error.args = (printable(f"{error}\n  The model read it as {brief(said[0], 200)}."),)
            raise
    raise Unparsed(printable(f"The model's translation failed. {complaint}"))


def _answered(world: Readable, translation: str, perspective: Perspective) -> Answer:
    body = readings(translation)[0].body
    # `?- X = "the butler"` would make the model's own word an answer.
    if isinstance(body, Goals) and "=" in _HARMLESS.sub("", body.text):
        raise Unparsed("A translated goal may use `=` only for an aggregate.")
    answer = answer_text(world, translation, perspective)
    return Answer.of_fields(vars(answer) | {"translation": translation})
