"""The functions of text that can fail, or make much more than they are given."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from ..common.values import NUMBER_TYPES, Value, plain_number, read_decimal, spell
from ..errors import BadArgument, BudgetExceeded, FunctionError
from ..text import brief
from . import lists

MAX_TEXT = 10_000_000
_NUMBER = re.compile(r"\s*[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,9})?\s*")


def check_length(length: int) -> None:
    if length > MAX_TEXT:
        raise BudgetExceeded(f"A text grew past {MAX_TEXT:,} characters. Bound the rule.")


def concat(*parts: Value) -> Value:
    text = "".join([part if type(part) is str else spell(part) for part in parts])
    check_length(len(text))
    return text


def substring(text: Value, start: Value, length: Value = MAX_TEXT) -> Value:
    fits = type(text) is str and type(start) is int is type(length) and length >= 0
    return text[start:][:length] if fits else None


def split(text: Value, mark: Value = None) -> Value:
    if type(text) is not str or not (mark is None or type(mark) is str):
        return None
    return lists.build(*(text if mark == "" else text.split(mark)))


def replace(text: Value, old: Value, new: Value) -> Value:
    if not type(text) is type(old) is type(new) is str:
        return None
    check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def number(given: Value) -> Value:
    if type(given) is not str or not _NUMBER.fullmatch(given):
        return given if type(given) in NUMBER_TYPES else None
    try:
        return plain_number(read_decimal(given))
    except BadArgument:
        return None


@lru_cache(maxsize=256)
def matcher(pattern: str) -> Callable[[str], bool]:
    """pydantic's regular expressions never backtrack, so a search takes linear time."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
    try:
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        cause = str(error).splitlines()[-1].rpartition("rror: ")[2].strip().rstrip(".")
        raise FunctionError(f"{brief(pattern)} is not a regular expression: {cause}") from None
