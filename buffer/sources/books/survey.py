"""The first pass over a chunk: its things, their names and the map go into the registry."""

from __future__ import annotations

import contextlib
from typing import Any

from ...common.ids import DECLARATION, is_id, slug
from ...common.names import plain_words
from ...errors import BadArgument
from .consulting import Reply, entries
from .quotes import telling_words
from .registry import Listed, name_part
from .screening import Screen, quote_of, texts


def register(screen: Screen, reply: Reply) -> list[str]:
    """Draft what is new in a reply. Returns the ids of the things that it lists."""
    cast: list[str] = []
    for thing in entries(reply, "entities"):
        if not isinstance(thing, dict):
            screen.refuse(thing, "item", "it is not an object with named fields")
        elif entity := _register(screen, thing, cast):
            cast.append(entity)
    screen.closed = bool(entries(reply, "entities"))
    for way in entries(reply, "passages"):
        if isinstance(way, dict):
            attribute = "leads_to" if way.get("one_way") is True else "connects_to"
            ends = {"entity": way.get("from"), "attribute": attribute, "value": way.get("to")}
            way = ends | {"quote": quote_of(way)}
        if (draft := screen.propose(way)) and draft.value_type == "entity":
            screen.registry.entry(draft.entity).exits.append(str(draft.value))
    return cast


def _register(screen: Screen, thing: dict[str, Any], cast: list[str]) -> str | None:
    names, aliases = texts(thing.get("name") or thing.get("names")), texts(thing.get("aliases"))
    entity = _id_of(screen, thing, names, cast)
    if not is_id(entity) or entity.startswith(DECLARATION):
        screen.refuse(thing, "id", "it needs an id such as person:ada, or a name")
        return None
    quote = _support(screen, thing, [*names, *aliases, name_part(entity)])
    if quote is None:
        if entity not in screen.registry.entries:
            screen.refuse(thing, "name", "the text does not mention it")
            return None
        return entity
    entry = screen.registry.entry(entity)
    for written in texts(thing.get("id")):
        screen.registry.other_ids.setdefault(written.lower(), entity)
    for kind in [] if entry.kind else texts(thing.get("kind"))[:1]:
        if screen.accept({"entity": entity, "attribute": "kind", "value": kind.lower()}, quote):
            entry.kind = kind.lower()
    for attribute, labels in (("name", names), ("alias", aliases)):
        for label in labels:
            _label(screen, entry, attribute, label, quote)
    return entity


def _id_of(screen: Screen, thing: dict[str, Any], names: list[str], cast: list[str]) -> str:
    """Return a thing's id. A known proper name keeps its id; two doors stay two things."""
    registry = screen.registry
    written = next(iter(texts(thing.get("id") or thing.get("entity")) or names), "")
    entity = registry.id_for(written)
    if entity in registry.entries:
        return entity
    namespace, _, name = entity.rpartition(":")
    for proper in (name for name in names if name[0].isupper()):
        known = registry.called(proper, f"{namespace}:" if namespace else "")
        if known and known not in cast and proper in registry.entries[known].labels:
            return known
    kind = "".join(texts(thing.get("kind"))[:1]).lower()
    namespace = slug(namespace) or (kind if kind in ("person", "place", "group") else "obj")
    if not any(map(str.isalpha, entity)):  # a serial number
        name = next(iter(names), name)
    return entity if is_id(entity) else f"{namespace}:{slug(name)}"


def _support(screen: Screen, thing: dict[str, Any], labels: list[str]) -> str | None:
    for label in labels:
        if sentence := screen.chunk.sentence_with(label):
            return sentence
    with contextlib.suppress(BadArgument):
        return screen.chunk.quotation(quote_of(thing))
    return None


def _label(screen: Screen, entry: Listed, attribute: str, label: str, quote: str) -> None:
    is_new = plain_words(label) not in map(plain_words, [*entry.names, *entry.aliases])
    if is_new and telling_words(label):
        fields = {"entity": entry.id, "attribute": attribute, "value": label}
        if screen.accept(fields, screen.chunk.sentence_with(label) or quote):
            (entry.names if attribute == "name" else entry.aliases).append(label)
