"""The verb `ask`. It tries the rules, then a model's translation, and then shows passages."""

from __future__ import annotations

from contextlib import suppress
from typing import Unpack

from ..errors import ModelError, QueryError
from ..world.access import Readable, limited, model_of, reading
from ..world.perspective import Perspective
from .answer import Answer
from .answering import answer_text
from .context import BadEnding
from .parser import Unparsed, readings
from .tree import Goals

_NOT_PROVED, _NOT_UNDERSTOOD = "No answer can be proved.", "The question was not understood."


def ask(world: Readable, question: str, **perspective: Unpack[Perspective]) -> Answer:
    """Answer a question such as "where was the gem at 4 according to ryder".

    Asked in a frame other than canon, it cannot read outside that frame. If the rules find no
    answer, the world's model may translate the question: see the answer's `translation`. Failing
    that, a world that holds text gives `unknown`, with the likeliest passages as its `sources`.
    """
    outcome: Answer | QueryError
    try:
        outcome = answer_text(world, question, perspective)
    except (Unparsed, BadEnding) as error:
        outcome = error
    fault = None
    if _is_open(outcome) and not _is_goal(question):
        if model := model_of(world):
            from .translating import translated

            try:
                found = translated(world, model, question, perspective)
            except (ModelError, QueryError) as error:
                fault = error
            else:
                is_better = found and (isinstance(outcome, QueryError) or not _is_open(found))
                outcome = found if found and is_better else outcome
        if _is_open(outcome):
            outcome = _with_passages(world, question, perspective, outcome)
    if isinstance(outcome, Answer):
        warnings = [*outcome.warnings, str(fault)] if fault else outcome.warnings
        return Answer.of_fields(vars(outcome) | {"warnings": warnings})
    if isinstance(fault, Unparsed):
        outcome.args = (f"{outcome}\n  {fault}",)
        raise outcome
    raise fault or outcome


def _is_open(outcome: Answer | QueryError) -> bool:
    if isinstance(outcome, QueryError):
        return True
    return outcome.status in ("unknown", "underdetermined") and not outcome.values


def _is_goal(question: str) -> bool:
    with suppress(Unparsed):
        return isinstance(readings(question)[0].body, Goals)
    return question.lstrip().startswith("?-")


def _with_passages(
    world: Readable, question: str, perspective: Perspective, outcome: Answer | QueryError
) -> Answer | QueryError:
    from .passages import passages_for

    with reading(limited(world, perspective), perspective) as view:
        passages = passages_for(view, question) if question.strip() else None
    if passages is None:
        return outcome
    if isinstance(outcome, QueryError):
        said = _NOT_UNDERSTOOD if isinstance(outcome, Unparsed) else str(outcome).splitlines()[0]
        outcome = Answer.of("unknown", said)
    elif not (outcome.facts or outcome.candidates or outcome.suggestions):
        # That no fact says a thing does not show that the text does not.
        outcome = Answer.of_fields(vars(outcome) | {"text": _NOT_PROVED})
    lead = "This passage may help:" if len(passages) == 1 else "These passages may help:"
    return Answer.of_fields(
        vars(outcome)
        | {"status": outcome.status if outcome.candidates else "unknown"}
        | {"text": f"{outcome.text} {lead if passages else 'No passage seems to bear on it.'}"}
        | {"sources": passages or outcome.sources}
    )
