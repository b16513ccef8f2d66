"""A Pygments lexer for rules, goals and the REPL's commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from ...syntax.rules import is_variable

_LETTER = r"[^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]"  # as in grammar/rules.lark


def _word(_: object, found: re.Match[str]) -> Iterator[tuple[int, Any, str]]:
    yield found.start(), Name.Variable if is_variable(found[0]) else Text, found[0]


class FabulogLexer(RegexLexer):
    name = "fabulog"
    aliases = ["fabulog"]  # noqa: RUF012
    filenames = ["*.dl"]  # noqa: RUF012
    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"%.*", Comment.Single),
            (r'"(?:[^"\\\n]|\\.)*"?', String),
            (r"^:[a-z]+|(?<!\S)\.[a-z]+\b|@[a-z_]*", Keyword),
            (rf"{_LETTER}+(?::{_LETTER}+)+", String.Symbol),
            (r"(?:not|mod|why|true|false)\b", Keyword),
            (r"[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?", Number),
            (rf"{_LETTER}+(?=\(|\s*\{{)", Name.Function),
            (rf"{_LETTER}+", _word),
            (r":-|\?-|[-+*/=<>!]+", Operator),
            (r"[(){}\[\],.;|]", Punctuation),
            (r"\s+|.", Text),
        ]
    }
