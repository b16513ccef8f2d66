"""Reads a question by grammar/question.lark, into a few trees with the likeliest first."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ..errors import BadArgument, QueryError
from ..text import Source, Span, brief, printable
from . import fronting, phrases, predicates
from .chart import Chart, Choices, Tangled
from .lexicon import Token, edges_of, tokens_of
from .tree import Clause, Goals, Joined, Limit, Noun, Quality, Question, Role, Time, is_asked, walk

MAX_QUESTION = 100_000
MOST_WORDS = 60
# Goals run up to an ending. The `?-` may be left out if they start with a predicate or a bracket.
_GOALS = re.compile(
    r"""\s*(?:(why\s+not|why)\b\s*)?((?:\?-|(?=(?:not\s+)?(?:[^\W\d]\w*(?:::\w+)*\(|[(\[])))
    (?:"(?:[^"\\]|\\.)*"?|(?!\s(?:at\s+(?:time\s+)?[-.\d"'“‘]|according\s+to\s
    |as\s+(?:told\s+by|recorded\s+at)\s)).)+)""",
    re.I | re.S | re.X,
)
FORMS = (
    "where is THING", "what is in CONTAINER", "who is in PLACE", "what does SOMEONE have",
    "what is the ATTRIBUTE of THING", "who is SOMEONE", "is THING in CONTAINER", "who VERB THING",
    "when did SOMEONE VERB", "how many THINGS are in PLACE", "path from PLACE to PLACE",
    "can SOMEONE reach PLACE", "who knows the ATTRIBUTE of THING", "what does SOMEONE not know",
    "what does SOMEONE know that SOMEONE does not", "what is SOMEONE wrong about",
    "what happened to THING", "history of THING's ATTRIBUTE", "tell me about THING",
    "total ATTRIBUTE in CONTAINER", "which things have ATTRIBUTE > NUMBER", "?- GOAL, GOAL.",
    "why QUESTION", "why not GOAL",
)  # fmt: skip
ENDINGS = ("at TIME", "according to SOMEONE", "as told by NUMBER", "as recorded at SEQ")


class Unparsed(QueryError):
    """A question that is not in the question language at all."""


class _Setting(NamedTuple):
    """A field of the Question."""

    field: str
    value: Any


def _command(verb: str, what: Any, *limits: Limit) -> tuple[Any, ...]:
    return _Setting("is_command", True), Clause(verb, (Role("object", what),), limits)


def _bare_listing(what: Any, *limits: Limit) -> Any:
    """Such as "path from the hall to the vault", or "any plot holes"."""
    if not isinstance(what, Noun) or not (what.roles or what.is_plural):
        return Choices()
    if what.determiner in ("any", "a"):
        return Clause("be", (Role("subject", what),), limits)
    return _command("list", what, *limits)


def _verbless(asked: Any, *parts: Any) -> Any:
    """Such as "how many people in the inn", or "how far from the inn to the mill"."""
    if not isinstance(asked, Noun | Quality) or (isinstance(asked, Noun) and not asked.is_plural):
        return Choices()
    first = Role("quality" if isinstance(asked, Quality) else "subject", asked)
    return predicates.whole(predicates.copula(first, *parts)[0][1])


_BUILDERS: dict[str, Callable[..., Any]] = {
    **phrases.BUILDERS,
    **predicates.BUILDERS,
    **fronting.BUILDERS,
    "listing": lambda *parts: Choices([(-1, _command("list", *parts))]),
    "describing": lambda *parts: Choices([(-1, _command("describe", *parts))]),
    "counting": partial(_command, "count"),
    "bare_listing": _bare_listing,
    "verbless": _verbless,
    "why": partial(_Setting, "why", "why"),
    "why_not": partial(_Setting, "why", "why not"),
    "according_to": partial(_Setting, "according_to"),
    "as_told_by": lambda time: _Setting("as_told_by", time.text.strip("\"'“”‘’")),
    "as_recorded_at": lambda time: _Setting("as_recorded_at", time.text.strip("\"'“”‘’")),
}


def _as_typed(text: str, tokens: list[Token], phrase: Any, start: int, end: int) -> Any:
    typed = text[tokens[start].start : tokens[end - 1].end]
    return replace(phrase, typed=typed) if isinstance(phrase, Noun) else phrase


def _question(text: str, parts: tuple[Any, ...]) -> Question | None:
    body = next(part for part in parts if isinstance(part, Clause | Joined | Goals))
    question = Question(body, text)
    for part in parts:
        if isinstance(part, _Setting):
            is_mind = part.field == "according_to"
            value: Any = (*question.according_to, part.value) if is_mind else part.value
            question = replace(question, **{part.field: value})
        elif part is body:
            continue
        elif not isinstance(body, Goals):
            question = replace(question, body=predicates.marked(part, question.body))
        elif part.relation == "at" and isinstance(part.value, Time):
            question = replace(question, at=re.sub(r"(?i)^time\s+", "", part.value.text))
        else:
            return None
    return question


def _cost_of_why(question: Question) -> float:
    """A reason is asked for by "why did Bo go", but a proof by "why is the key in the hall"."""
    body = question.body
    if not question.why or any(map(is_asked, walk(body))):
        return 0
    is_placing = isinstance(body, Clause) and body.verb == "be" and body.role("in")
    return -0.5 if is_placing else 1.5


def readings(question: str, names: Callable[[str], bool] | None = None) -> list[Question]:
    """`names` says whether the world knows some words as a name. Raises Unparsed if none fits."""
    if not isinstance(question, str):
        raise BadArgument(f'A question is text, like "where is the key"; got {brief(question)}.')
    if len(question) > MAX_QUESTION:
        raise QueryError(f"A question may have at most {MAX_QUESTION:,} characters. Use `query`.")
    text = question.rstrip("?!. \t\r\n")
    given: tuple[Any, ...] = ()
    if goals := _GOALS.match(text):
        given = Goals(goals[2].strip()), _Setting("why", " ".join((goals[1] or "").lower().split()))
    tokens = tokens_of(" " * goals.end() + text[goals.end() :] if goals else text)
    if len(tokens) > MOST_WORDS:
        raise Unparsed(f"A question may have at most {MOST_WORDS} words. Name things by their ids.")
    parses: list[tuple[float, tuple[Any, ...]]] = [(0, ())] if goals else []
    reached = 0
    if tokens:
        placers = dict.fromkeys(("simple_phrase", "head"), partial(_as_typed, text, tokens))
        chart = Chart(edges_of(text, tokens, names or (lambda _: False)), _BUILDERS, placers)
        try:
            parses = chart.parses("goal_endings" if goals else "start", 0).get(len(tokens), [])
        except Tangled:
            raise Unparsed("That can be read in too many ways. Ask it in shorter parts.") from None
        reached = chart.reached
    found = [(cost, each) for cost, parts in parses if (each := _question(text, given + parts))]
    if not found:
        raise _explain(text, tokens[reached][1:3] if reached < len(tokens) else None)
    found.sort(key=lambda each: each[0] + _cost_of_why(each[1]))
    return list(dict.fromkeys(each for _, each in found))


def nearest_forms(text: str) -> list[str]:
    from rapidfuzz import fuzz

    asked = text.lower()[:200]

    def likeness(form: str) -> float:
        keywords = " ".join(word for word in form.split() if word.islower())
        return fuzz.ratio(keywords, asked[: len(keywords)]) + fuzz.token_set_ratio(keywords, asked)

    return sorted(FORMS, key=likeness, reverse=True)[:3]


def _explain(text: str, place: tuple[int, int] | None) -> Unparsed:
    start, end = place or (len(text), len(text))
    word = text[start:end][:40]
    said = f"`{word}` is not expected here" if word else "The question ends too soon"
    lines = [f"{said}.", Span(Source("<question>", text), start, end).excerpt()]
    lines += ["  The nearest forms are:", *(f"    {form}" for form in nearest_forms(text))]
    return Unparsed(printable("\n".join([*lines, "  Put a name in quotes if it holds a keyword."])))
