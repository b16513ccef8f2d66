"""Turns the parser's complaints into messages that say what to type."""

from __future__ import annotations

import re

from lark import UnexpectedInput, UnexpectedToken

from ..errors import Diagnostic
from ..text import Source, Span

_RULE = "A rule is written `head :- goal, goal.`"
_NAMESPACE = "A namespace's predicate is written with `::`, as in `geo::near(X, Y)`."
_NAME = r"[^\W\d]\w*"

# Habits from other languages: what stands at the error, and before it in the statement.
_HABITS = (
    (r"[,;)}]", rf"\b{_NAME}\.{_NAME}\([^()]*\)\s*\Z", _NAMESPACE),
    (r"\.[^\W\d]\w*\(", r"[({][^)}]*\w\Z", _NAMESPACE),
    (r"'", "", 'Text goes in double quotes: "like this".'),
    (r'"(?!(?:[^"\\\n]|\\.)*")', "", "This text has no closing quote on its line."),
    (r"==", "", "Equality is written `=`."),
    (r"=<", "", "Write `<=`."),
    (r"=>", r":-|\A[^(]*\Z|,\s*\w+\s*\Z", "Write `>=`."),
    (r"<>|\\=", "", "Write `!=`."),
    (r"[<>]|!?=", r"[<>=]\s*[\w.]+\s*\Z", "Compare two things at a time, as in `0 < X, X < 3`."),
    (r"->|=>", "", f"The conclusion comes first. {_RULE}"),
    (r":", r"\A\.decl", "A column's type follows its name: `.decl age(who: id, years: number).`"),
    (r":", r"@\([^)]*\Z", "A perspective is shifted with `=`, as in `@(as_of=3)`."),
    (r"", r"@\s*\Z", "A perspective is shifted as in `goal @(frame=F, as_of=3)`."),
    (r":-", r":-", "A rule has one `:-`. Does the rule before this one lack its full stop?"),
    (r"<=", "", f'{_RULE} For pyDatalog\'s way, give `syntax="pydatalog"`.'),
    (r"<-|:=|:(?!-)|if\b", "", _RULE),
    (r"=", rf"\A{_NAME}\([^()]*\)\s*\Z", f"Make the value a column, as in `age(ada, 36).` {_RULE}"),
    (r"\\\+|!|~", "", "Negation is written `not goal`."),
    (r"", r"(?<![\w:])(NOT|Not)\s*\Z", "Negation is written `not goal`, in lower case."),
    (r"", r"\Anot\s*\Z", "A rule can only make something true. `not` belongs after `:-`."),
    (r"&|(?i:and)\b", "", "Goals are joined with a comma."),
    (
        r";",
        rf"\A{_NAME}\([^()]*\)\s*\Z",
        "A rule has one head, and each fact ends with a full stop.",
    ),
    (r"\||(?i:or)\b", "", "`or` is written `;`, as in `n(X), (X < 2 ; X > 3)`."),
    (r"#|//|/\*|--", "", "A comment starts with `%`."),
    (r"is\b", r"\b[A-Z_]\w*\s*\Z", "Arithmetic needs only `=`, as in `X = Y + 1`."),
    (r"in\b", r"\b[A-Z_]\w*\s*\Z", "To range over values, write `X = each([1, 2])`."),
    (
        r"\[",
        r"\w\Z",
        "A list's item is `get(List, 0)`, and `[A, B | Rest] = List` takes one apart.",
    ),
    (r"\?-", "", "A query is not part of a program: ask it with `query`, `--query` or the REPL."),
    (r"[?$]\w", "", "A variable is a word that starts with a capital, such as `Who`."),
    (r"\?", "", "Leave the `?` out. A statement ends with a full stop, and a query needs no mark."),
    (
        r",",
        rf"\A{_NAME}\([^()]*\)\s*\Z",
        "A rule has one head, and each fact ends with a full stop.",
    ),
    (r"\w", r"\([^()\n]*\w *\Z", 'Put `,` between arguments, and text in quotes: "ice cream".'),
)
_STATEMENT_START = re.compile(r"\.(?=\s)")
_QUESTION = re.compile(r"\s*(where|what|who|is|was|can|why|which|how|tell)\s+\w", re.IGNORECASE)
_TEXT_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|%[^\n]*')
_LOOK_BACK = 2000
MISSING_FULL_STOP = "a full stop is missing"


def explain(
    error: UnexpectedInput, source: Source, offset: int, *, query: bool = False
) -> Diagnostic:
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
    elif text[start - 1 : end] in ("==", "=<", "=>", "<>"):
        start -= 1
    span = Span(source, start, end)
    found = "the text ends too soon" if at_end else f"`{span.text[:40]}` is not expected here"
    code = _blanked(text[max(offset, start - _LOOK_BACK) : start])
    before = _STATEMENT_START.split(code)[-1].lstrip()
    hint = _in_a_query(span) if query else ""
    if hint := hint or ("" if at_end else _habit(text, start, before)):
        return Diagnostic("syntax", found, span, hint)
    gap = _end_of_last_token(text, start)
    if re.match(r"[ \t]*%\s*\w+\s*(==?|!=|\))", text[gap : gap + 80]):
        hint = "`%` starts a comment. For a remainder, write `mod`."
        return Diagnostic("syntax", "the rest of this line is a comment", _at(source, gap), hint)
    if "DOT" in expected and (at_end or re.match(r"\w|\.\w", span.text)):
        same_line = not at_end and "\n" not in text[gap:start]
        if query or (same_line and ":-" in before and not re.match(r".*:-", text[start:][:200])):
            hint = "Put `,` between goals" + ("." if query else ", and `.` after the last.")
            return Diagnostic("syntax", "a comma is missing", _at(source, gap), hint)
        hint = "End each statement with `.`, and put `,` between goals."
        return Diagnostic("syntax", MISSING_FULL_STOP, _at(source, gap), hint)
    if "RPAR" in expected and (span.text in (".", ":-") or "\n" in text[gap:start]):
        hint = "Close the bracket, or put `,` between its arguments."
        return Diagnostic("syntax", "a `)` is missing", _at(source, gap), hint)
    if span.text == ")" and before.count("(") == before.count(")"):
        return Diagnostic("syntax", found, span, "No bracket is open.")
    return Diagnostic("syntax", found, span, _expectation(expected))


def _at(source: Source, position: int) -> Span:
    return Span(source, position, position + 1)


def _blanked(text: str) -> str:
    return _TEXT_OR_COMMENT.sub(lambda found: '""' if found[0][0] == '"' else "", text)


def _habit(text: str, start: int, before: str) -> str:
    for here, earlier, hint in _HABITS:
        if re.compile(here).match(text, start) and re.search(earlier, before[-300:]):
            return hint
    return ""


def _in_a_query(span: Span) -> str:
    if _QUESTION.match(span.source.text):
        return "Goals are written like `inside(X, place:hall)`. For a question in words, use `ask`."
    if re.search(r"\w\.\Z", span.source.text[: span.start]) and span.text[:1].isalpha():
        return _NAMESPACE
    if span.text == ":-":
        return "This is a rule. Add it to the program or the world, and then ask for its head."
    return ""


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
    signs = {
        "COMMA": "`,`",
        "RPAR": "`)`",
        "RBRACE": "`}`",
        "RSQB": "`]`",
        "DOT": "`.`",
        "WORD": "a name",
    }
    wanted = [sign for name, sign in signs.items() if name in expected]
    return f"Expected {' or '.join(wanted)}." if wanted else ""
