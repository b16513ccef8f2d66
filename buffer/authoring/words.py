"""Facts and settings as they are typed: `obj:key in place:hall valid_from=3`."""

from __future__ import annotations

import contextlib
import json
import re
from decimal import Decimal
from typing import Any

from ..common.times import Typed
from ..errors import BadArgument
from ..text import brief

_TEXT_OR_COMMENT = re.compile(r'"((?:[^"\\\n]|\\.)*)("?)|%[^\n]*')
_SETTING = re.compile(r"([a-z][a-z_-]*)\s*=\s*")
_WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_TIMES = ("at", "as_of", "valid_from", "valid_to", "told_as_of")


def masked(text: str) -> str:
    """The text at the same length, with comments blanked and `_` for what is in quotes."""

    def mask(found: re.Match[str]) -> str:
        return " " * len(found[0]) if found[1] is None else f'"{"_" * len(found[1])}{found[2]}'

    return _TEXT_OR_COMMENT.sub(mask, text)


def _exact(spelling: str) -> float | Decimal:
    near, exact = float(spelling), Decimal(spelling)
    return near if Decimal(repr(near)) == exact else exact


_JSON = json.JSONDecoder(parse_float=_exact, strict=False)


def read_value(text: str, start: int = 0) -> tuple[Any, int]:
    """The value at `start`, and where it ends: JSON, or else one word of text."""
    word = _WORD.match(text, start)
    if word is None:
        raise BadArgument(f"A value should follow {brief(text[:start].split()[-1])}.")
    if word[0][0] == "'":
        raise BadArgument('Text goes in double quotes: "like this".')
    if word[0][0] in '"[{' or word[0] in ("true", "false") or _NUMBER.fullmatch(word[0]):
        with contextlib.suppress(ValueError, ArithmeticError, RecursionError):
            return _JSON.raw_decode(text, start)
        raise BadArgument(
            f"Cannot read {brief(text[start:])}. Write text, a list or an object as in JSON, and "
            "close every quote and bracket."
        )
    return word[0], word.end()


def read_words(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The plain values of a line, and its `name=value` settings."""
    values: list[Any] = []
    settings: dict[str, Any] = {}
    position = 0
    while (word := _WORD.search(text, position)) is not None:
        if word[0][0] == "%":
            position = (text + "\n").index("\n", word.start())
        elif setting := _SETTING.match(text, word.start()):
            name = setting[1].replace("-", "_")
            if name in settings:
                raise BadArgument(f"`{name}` is given twice. Keep one of them.")
            settings[name], position = read_value(text, setting.end())
            if name in _TIMES and (bare := _NUMBER.fullmatch(text, setting.end(), position)):
                settings[name] = Typed(bare[0])
        else:
            value, position = read_value(text, word.start())
            values.append(value)
    return values, settings


def read_item(text: str) -> dict[str, Any]:
    """`ENTITY ATTRIBUTE VALUE field=…`, as an item for the gate. `at` is short for `valid_from`."""
    values, fields = read_words(text)
    if len(values) != 3:
        raise BadArgument(
            "A fact is an entity, an attribute and a value, and then any fields, as in "
            "`obj:key in place:hall at=3`. Put text of several words in double quotes."
        )
    if "at" in fields and "valid_from" not in fields:
        fields["valid_from"] = fields.pop("at")
    return fields | dict(zip(("entity", "attribute", "value"), values, strict=True))
