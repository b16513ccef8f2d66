"""The verb `ask`, which turns to a model only for a question that does not parse."""

from __future__ import annotations

from typing import Unpack

from ..world.access import Readable, model_of
from ..world.perspective import Perspective
from .answer import Answer
from .answering import answer_text
from .parser import Unparsed


def ask(world: Readable, question: str, **perspective: Unpack[Perspective]) -> Answer:
    """Answer a question such as "where was the gem at 4 according to ryder".

    Asked in a frame other than canon, it cannot read outside that frame. If the world has a
    model, a question that does not parse is translated: see the answer's `translation`.
    """
    model = model_of(world)
    try:
        return answer_text(world, question, perspective)
    except Unparsed as error:
        if model is None:
            raise
        unparsed = error
    from .translating import answer_freely

    return answer_freely(world, model, question, perspective, unparsed)
