"""Turns the parser's complaints into messages that say what to type."""

from __future__ import annotations

import re

from lark import UnexpectedInput, UnexpectedToken

from ..errors import Diagnostic
from ..text import Source, Span

# Habits from other languages, by what is found at the place of the error.
_HABITS = (
    (r"'", 'Text goes in double quotes: "like this".'),
    (r'"', "This text has no closing quote on its line."),
    (r"==", "Equality is written `=`."),
    (r"=<", "Write `<=`."),
    (r"<>|\\=", "Write `!=`."),
    (r"<-|<=|:=|:(?!-)|if\b", "A rule is written `head :- goal, goal.`"),
    (r"\\\+|!|~", "Negation is written `not goal`."),
    (r"&|and\b", "Goals are joined with a comma."),
    (r";|\||or\b", "For `or`, write two rules with the same head."),
    (r"#|//|/\*", "A comment starts with `%`."),
    (r"\?-", "A query is not part of a program: ask it with `query` or `--query`."),
)


def explain(error: UnexpectedInput, source: Source, offset: int) -> Diagnostic:
    text = source.text
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    if isinstance(error, UnexpectedToken):
        start = offset + (error.token.start_pos or 0)
        end = start + len(error.token or " ")
        expected = set(error.accepts or error.expected)
    else:
        start = offset + (error.pos_in_stream or 0)
        end, expected = start + 1, set()
    if at_end:
        start = end = _end_of_last_token(text, len(text))
    elif text[start - 1 : end] in ("==", "=<", "<>"):
        start -= 1
    span = Span(source, start, end)
    found = "the text ends too soon" if at_end else f"`{span.text[:40]}` is not expected here"
    for pattern, hint in _HABITS:
        if not at_end and re.compile(pattern).match(text, start):
            return Diagnostic("syntax", found, span, hint)
    if "DOT" in expected and (at_end or re.match(r"\w|\.\w", span.text)):
        gap = _end_of_last_token(text, start)
        hint = "End each statement with `.`, and put `,` between goals."
        return Diagnostic("syntax", "a full stop is missing", Span(source, gap, gap + 1), hint)
    return Diagnostic("syntax", found, span, _expectation(expected))


def _end_of_last_token(text: str, position: int) -> int:
    """Step back over blanks and comments."""
    while True:
        while position and text[position - 1].isspace():
            position -= 1
        line_start = text.rfind("\n", 0, position) + 1
        code = re.match(r'(?:[^"%]|"(?:[^"\\]|\\.)*")*+(?=%)', text[line_start:position])
        if code is None:
            return position
        position = line_start + code.end()


def _expectation(expected: set[str]) -> str:
    if "NOT" in expected:
        return "A goal should come here."
    if "NUMBER" in expected:
        return "A value or a variable should come here."
    if "DECL" in expected:
        return "A fact or a rule should start here, with a predicate's name."
    signs = {"COMMA": "`,`", "RPAR": "`)`", "RBRACE": "`}`", "DOT": "`.`", "WORD": "a name"}
    wanted = [sign for name, sign in signs.items() if name in expected]
    return f"Expected {' or '.join(wanted)}." if wanted else ""
