"""Parses a question into its form, the words that fill it, and its endings."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lark import Token, Tree, UnexpectedInput, UnexpectedToken

from ..errors import BadArgument, QueryError
from ..syntax.grammars import parser
from ..text import Source, Span, brief, printable

MAX_QUESTION = 100_000
MOST_WORDS = 200
MOST_JOINTS = 200
QUOTES = "\"'“”‘’"
_PAST = re.compile(
    r"(?:(?:who|what|where|which \w+|how many \w+) )?(?:was|were|did|had|held|carried|wore|went|"
    r"visited|attended)\b|(?:who )?(?:has|have) (?:.+ )?(?:been|had|held)\b",
    re.I,
)

FORMS = (
    "where is THING",
    "where was THING before CONTAINER",
    "what is in CONTAINER",
    "who is in PLACE",
    "what does SOMEONE have",
    "what is the ATTRIBUTE of THING",
    "what is THING's ATTRIBUTE",
    "who is SOMEONE",
    "is THING in CONTAINER",
    "path from PLACE to PLACE",
    "can SOMEONE reach PLACE",
    "who knows the ATTRIBUTE of THING",
    "what does SOMEONE not know [about THING]",
    "what does SOMEONE know that SOMEONE does not",
    "what is SOMEONE wrong about",
    "what happened [to THING] [since TIME] [until TIME]",
    "history of THING's ATTRIBUTE",
    "tell me about THING",
    "total ATTRIBUTE in CONTAINER",
    "which things have ATTRIBUTE > NUMBER",
    "?- GOAL, GOAL.",
    "why QUESTION",
    "why not GOAL",
)
ENDINGS = ("at TIME", "according to SOMEONE", "as told by NUMBER", "as recorded at SEQ")


class Unparsed(QueryError):
    """A question that is not in the question language at all."""


class Words(NamedTuple):
    text: str
    quoted: bool


class Key(NamedTuple):
    """The ways to read some words as an attribute and a thing, likeliest first."""

    readings: list[tuple[str, Words]]


class Phrase(NamedTuple):
    """A part of a question that has parts of its own."""

    form: str
    parts: tuple[Any, ...]


class Question(NamedTuple):
    """`parts` are Words, Keys, the text of tokens, and ("since", time) pairs."""

    form: str
    parts: list[Any]
    endings: list[tuple[str, Any]]
    why: str  # "", "why" or "why not"
    text: str
    is_past: bool = False


def is_past(text: str) -> bool:
    return bool(_PAST.match(text))


def parse(question: str) -> Question:
    if not isinstance(question, str):
        raise BadArgument(f'A question is text, like "where is the key"; got {brief(question)}.')
    if len(question) > MAX_QUESTION:
        raise QueryError(f"A question may have at most {MAX_QUESTION:,} characters. Use `query`.")
    text = question.rstrip("?!. \t\r\n")
    try:
        children = parser("ask", "start").parse(text).children
    except UnexpectedInput as error:
        raise _explain(error, text) from None
    if sum(len(_tokens(child)) for child in children if isinstance(child, Tree)) > MOST_WORDS:
        raise Unparsed(f"A question may name things in at most {MOST_WORDS} words. Use their ids.")
    why = " ".join(str(children.pop(0)).lower().split()) if isinstance(children[0], Token) else ""
    form, *endings = (child for child in children if isinstance(child, Tree))
    return Question(
        str(form.data),
        [_part(child, text) for child in form.children],
        [(str(ending.data), _part(ending.children[0], text)) for ending in endings],
        why,
        text,
        is_past(text.removeprefix(why).strip()),
    )


def _tokens(node: Tree[Token]) -> list[Token]:
    found = [
        part for sub in node.iter_subtrees() for part in sub.children if isinstance(part, Token)
    ]
    return sorted(found, key=lambda token: token.start_pos or 0)


def _words(text: str, first: Tree[Token], last: Tree[Token] | None = None) -> Words:
    start, end = _tokens(first)[0], _tokens(last or first)[-1]
    if start is end and start.type == "TEXT":
        return Words(start[1:-1], quoted=True)
    return Words(text[start.start_pos : end.end_pos].rstrip(","), quoted=False)


def _part(node: Any, text: str) -> Any:
    if isinstance(node, Token):
        return node.rstrip(",?").strip(QUOTES) if node.type == "TIME" else str(node)
    if node.data in ("since", "until"):
        return str(node.data), _part(node.children[0], text)
    return _key(text, node.children) if node.data == "key" else _words(text, node)


def _key(text: str, pieces: list[Any]) -> Key:
    """Words alternate with joints. An attribute may hold an `of`, but never a possessive."""
    joints = range(1, len(pieces), 2)
    owned = [n for n in joints if pieces[n].type == "POSSESSIVE"]

    def sides(n: int) -> tuple[Words, Words]:
        return _words(text, pieces[0], pieces[n - 1]), _words(text, pieces[n + 1], pieces[-1])

    splits = [sides(n) for n in joints[:MOST_JOINTS] if not owned or n < owned[0]]
    splits += [sides(n)[::-1] for n in owned[-1:]]
    return Key([(attribute.text, thing) for attribute, thing in splits])


def nearest_forms(text: str) -> list[str]:
    from rapidfuzz import fuzz

    asked = text.lower()[:200]

    def likeness(form: str) -> float:
        keywords = " ".join(word for word in form.split() if word.islower())
        return fuzz.ratio(keywords, asked[: len(keywords)]) + fuzz.token_set_ratio(keywords, asked)

    return sorted(FORMS, key=likeness, reverse=True)[:3]


def _explain(error: UnexpectedInput, text: str) -> Unparsed:
    token = error.token if isinstance(error, UnexpectedToken) else None
    if token is not None and token.type == "$END":
        start, end, found = len(text), len(text), "The question ends too soon"
    else:
        start = max(error.pos_in_stream or 0, 0)
        word = (text[start:].split() or [""])[0]
        end, found = start + len(word), f"`{word[:40]}` is not expected here"
    lines = [f"{found}.", Span(Source("<question>", text), start, end).excerpt()]
    lines += ["  The nearest forms are:", *(f"    {form}" for form in nearest_forms(text))]
    return Unparsed(printable("\n".join([*lines, "  Put a name in quotes if it holds a keyword."])))
