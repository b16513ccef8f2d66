"""Finds words in values, however deep they lie, and blanks the texts that hold them."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from ....common.ids import MIND, is_id

BLANK = "[erased]"
_START = 40  # a long text is known by its start, since messages keep only that much of it


def texts(value: Any) -> Iterator[str]:
    """Yield each text and number in a value, and each key of an object, as text."""
    if isinstance(value, str):
        yield value
        if "\\" in value and value.startswith(("{", "[", '"')):  # JSON, whose escapes hide words
            with contextlib.suppress(ValueError, RecursionError):
                yield from texts(json.loads(value))
    elif isinstance(value, Mapping):
        yield from texts([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for part in value:
            yield from texts(part)
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        yield str(value)


def contents(value: Any) -> Iterator[str]:
    """Like `texts`, but without objects' keys, which are mostly the names of fields."""
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from contents(part)
    else:
        yield from texts(value)


def _pattern(word: str) -> str:
    if is_id(word):
        return rf"(?:(?<={MIND})|(?<![\w:])){re.escape(word)}(?!:?\w)"
    start = word[:_START].rstrip()
    before = "(?<![a-zA-Z0-9])" if start[0].isascii() else ""
    after = "(?![a-zA-Z0-9])" if start[-1].isascii() and start == word else ""
    return before + r"[\s_]+".join(map(re.escape, re.split(r"[\s_]+", start))) + after


class Words:
    """Some words, phrases and ids, each of which is found only whole."""

    def __init__(self, words: Iterable[str], *, any_case: bool = True) -> None:
        longest_first = sorted({word.strip() for word in words} - {""}, key=len, reverse=True)
        either = "|".join(map(_pattern, longest_first)) or "(?!)"
        self._regex = re.compile(either, re.IGNORECASE if any_case else 0)

    def are_in(self, value: Any) -> bool:
        return any(map(self._regex.search, texts(value)))

    def replaced(self, text: str) -> str:
        return self._regex.sub(BLANK, text)

    def blanked(self, value: Any, by: str = BLANK) -> Any:
        """Return the value with `by` for the whole of each text or number that holds any."""
        if isinstance(value, Mapping):
            return {self.blanked(key, by): self.blanked(part, by) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [self.blanked(part, by) for part in value]
        return by if self.are_in(value) else value
