"""Reads JSON Lines, and JSON that is a list, one object or `{"items": [...]}`."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from ...common.values import read_decimal
from ...errors import BadArgument, BadFile
from ...world.items import Item
from ..files import Entry, FactsFile

_SPACE = re.compile(r"[ \t\n\r]*")
_PUNCTUATION = re.compile(r"[ \t\n\r,:]*")


def _object(pairs: list[tuple[str, Any]]) -> Any:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for name in names if names.count(name) > 1)
        raise BadArgument(f"`{twice}` is given twice in one object; keep one")
    return read_decimal(fields["$decimal"]) if fields.keys() == {"$decimal"} else fields


_STRICT = json.JSONDecoder(object_pairs_hook=_object)
_PLAIN = json.JSONDecoder()


def _fault(error: Exception) -> BadFile:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at").lower()
        return BadFile(f"this is not valid JSON: {cause} at column {error.colno}")
    return BadFile("this is nested too deeply" if isinstance(error, RecursionError) else str(error))


def _parsed(text: str) -> Any:
    try:
        return _STRICT.decode(text)
    except (ValueError, RecursionError) as error:
        return _fault(error)


def read(file: FactsFile, *, lists_are_rows: bool = False) -> Iterator[Entry]:
    """With `lists_are_rows`, each line is one entry, even if it is a list."""
    lines = file.lines()
    opening = []
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    first = "".join(opening).strip()
    whole = itertools.chain(opening, lines)
    named_so = file.suffix in (".jsonl", ".ndjson") and first != "{" and first[:1] != "["
    if not (lists_are_rows or named_so or (first[:1] == "{" and not _is_unfinished(first))):
        yield from _Document(file.name, "".join(whole)).entries()
        return
    for number, line in enumerate(whole, 1):
        if line.strip():
            item = _parsed(line.rstrip())
            if not lists_are_rows and (isinstance(item, list) or _is_wrapper(item)):
                yield from _Document(file.name, line, number).entries()
            else:
                yield Entry(f"{file.name}:{number}", item)


def _is_unfinished(line: str) -> bool:
    try:
        _PLAIN.decode(line)
    except (ValueError, RecursionError):
        return True
    return False


def _is_wrapper(value: Any) -> bool:
    return isinstance(value, dict) and "entity" not in value and type(value.get("items")) is list


class _Document:
    """Any number of JSON values, each item of which is placed on the line where it starts."""

    def __init__(self, name: str, text: str, line: int = 1) -> None:
        self.name, self.text = name, text
        self.line, self.counted = line, 0

    def entries(self) -> Iterator[Entry]:
        at = self._skip(_SPACE, 0)
        while at < len(self.text):
            try:
                value, end = _PLAIN.raw_decode(self.text, at)
            except (ValueError, RecursionError) as error:
                place = self._place(getattr(error, "pos", at))
                raise BadFile(f"{place}: {_fault(error)}. Nothing was written.") from None
            if isinstance(value, list):
                yield from self._members(at)
            elif _is_wrapper(value):
                yield from self._wrapped(at)
            else:
                yield Entry(self._place(at), _parsed(self.text[at:end]))
            at = self._skip(_SPACE, end)

    def _skip(self, pattern: re.Pattern[str], at: int) -> int:
        found = pattern.match(self.text, at)
        return found.end() if found else at

    def _place(self, at: int) -> str:
        self.line += self.text.count("\n", self.counted, at)
        self.counted = at
        return f"{self.name}:{self.line}"

    def _parts(self, at: int) -> Iterator[tuple[Any, int, int]]:
        """The members of the valid list that starts at `at`, or an object's keys and values."""
        while self.text[at := self._skip(_PUNCTUATION, at + (self.text[at] in "[{"))] not in "]}":
            value, end = _PLAIN.raw_decode(self.text, at)
            yield value, at, end
            at = end

    def _members(self, at: int) -> Iterator[Entry]:
        previous = self._place(at)
        for number, (_, start, end) in enumerate(self._parts(at), 1):
            place = self._place(start)
            shared = f" (item {number})" if place == previous else ""
            yield Entry(place + shared, _parsed(self.text[start:end]))
            previous = place

    def _wrapped(self, at: int) -> Iterator[Entry]:
        parts = self._parts(at)
        for (name, _, _), (value, start, _) in zip(parts, parts, strict=True):
            if name == "items" and isinstance(value, list):
                yield from self._members(start)
            elif name in (*Item.model_fields, "at", "source_doc"):
                raise BadFile(
                    f"{self._place(start)}: `{name}` has no effect beside `items`. Give it on "
                    "each item, or as an option of `fabulog import`. Nothing was written."
                )
