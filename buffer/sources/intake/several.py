"""Cells that list several names: `Ada, Bo and Cy`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ...common.ids import is_id
from ...common.names import name_key
from ...world.standard import table, titles
from .identifying import Names, attribute_of, is_name

_SURE_MARKS = re.compile(r"[;|\n]")
_MARKS = re.compile(r",(?! ?(?:jr|sr|esq|ii|iii|iv)\b)\s*(?:and |& )?|\s(?:and|&|\+|/)\s", re.I)
_MOST_PARTS = 200
_LABELS = ("name", "alias")


def parts_of(text: str, is_known: Callable[[str], bool], *, people: bool) -> list[str]:
    """Split a list of names. Unless `people`, only known names split: Paris, Texas is one."""
    if not (_SURE_MARKS.search(text) or _MARKS.search(text)) or is_known(text):
        return [text]
    if _SURE_MARKS.search(text):
        pieces = [piece.strip() for piece in _SURE_MARKS.split(text) if piece.strip()]
        return pieces if people or all(map(is_known, pieces)) or "\n" not in text else [text]
    limits = [0, *(at for mark in _MARKS.finditer(text) for at in mark.span()), len(text)]
    spans = list(zip(limits[::2], limits[1::2], strict=True))
    if len(spans) > _MOST_PARTS:
        return [text]
    parts, first = [], 0
    while first < len(spans):  # "Smith and Sons, Ada" may hold a known name that has a mark
        known = (n for n in range(len(spans) - 1, first, -1)
                 if is_known(text[spans[first][0] : spans[n][1]]))  # fmt: skip
        last = next(known, first)
        parts.append(text[spans[first][0] : spans[last][1]].strip())
        first = last + 1
    parts = _with_surnames([part for part in parts if part])
    return parts if parts and (people or all(map(is_known, parts))) else [text]


def _with_surnames(parts: list[str]) -> list[str]:
    """Turn "Mr" and "Mrs Bennet" into "Mr Bennet" and "Mrs Bennet"."""
    for n, part in enumerate(parts[:-1]):
        title, _, surname = parts[n + 1].partition(" ")
        is_bare = (name_key(part),) in table("honorific") or name_key(part) == "lord"
        if surname and is_bare and name_key(title) in titles():
            parts[n] = f"{part} {surname}"
    return parts


def one_for_each_name(
    items: Mapping[int, dict[str, Any]], names: Names
) -> dict[int, list[dict[str, Any]]]:
    """The items that list several names, each as several items."""
    described, mentioned = set(names.directory.labels), set[str]()
    for item in items.values():
        attribute, entity, value = attribute_of(item)[0], item.get("entity"), item.get("value")
        usage, aliases = names.usages[attribute], item.get("aliases")
        own = [*aliases] if isinstance(aliases, list) else []
        own += [entity] if attribute == "kind" else [entity, value] if attribute in _LABELS else []
        described.update(name_key(text) for text in own if is_name(text))
        others = [entity, value] if usage.names_thing and not usage.takes_several else [entity]
        mentioned.update(name_key(text) for text in others if is_name(text))

    def is_known(text: str, but: str = "") -> bool:
        key = name_key(text)
        return text != but and (is_id(text.strip()) or key in described or key in mentioned)

    found = {}
    for number, item in items.items():
        attribute, swapped = attribute_of(item)
        usage, entity, value = names.usages[attribute], item.get("entity", ""), item.get("value")
        who: list[Any] = [entity]
        what: list[Any] = [value]
        if is_name(entity) and "," in entity and name_key(entity) not in described:
            who = parts_of(entity, partial(is_known, but=entity), people=False)
        takes_several = usage.names_thing and (usage.takes_several or swapped)
        if takes_several and type(value) is str and "value_type" not in item:
            what = parts_of(value, is_known, people=swapped or "place" not in usage.hints["value"])
        if len(who) * len(what) > 1:
            found[number] = [item | {"entity": e, "value": v} for e in who for v in what]
    return found
