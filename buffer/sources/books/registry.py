"""The things of a story under their ids, so that every chunk calls them the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...common.ids import is_id, spelt_as_id
from ...common.names import plain_words
from ...text import clipped
from ...world.reasoner import View
from .quotes import Chunk

MOST_SHOWN = 60
_MOST_LABELS, _MOST_ATTRIBUTES = 8, 40
_NUMBERED_EVENT = re.compile(r"event:.*_\d+")  # scenes and deeds, which would crowd out the cast


def name_part(entity: str) -> str:
    return entity.partition(":")[2].replace("_", " ").replace(":", " ")


@dataclass
class Listed:
    id: str
    kind: str = ""
    names: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return [*self.names, *self.aliases, name_part(self.id)]

    def __str__(self) -> str:
        called = ", ".join([*self.names, *self.aliases][:_MOST_LABELS])
        parts = {"kind": self.kind, "called": called}
        parts["leads to"] = ", ".join(self.exits[:_MOST_LABELS])
        said = [f"{what}: {clipped(text)}" for what, text in parts.items() if text]
        return " ".join(" | ".join([self.id, *said]).split())


class Registry:
    def __init__(self, *views: View) -> None:
        """It starts with what the views can name, and holds nothing else of the world."""
        self.entries: dict[str, Listed] = {}
        self.other_ids: dict[str, str] = {}
        for view in views:
            for entity in sorted(view.call("registered")):
                if not _NUMBERED_EVENT.fullmatch(entity):
                    self._copy(view, self.entry(entity))

    def _copy(self, view: View, entry: Listed) -> None:
        lists = {"name": entry.names, "alias": entry.aliases, "leads_to": entry.exits}
        found = view.call("registry_entry", entry.id)
        for attribute, value in sorted(pair for pair in found if isinstance(pair[1], str)):
            if attribute == "kind":
                entry.kind = value
            elif attribute == "same_as":
                self.other_ids[value] = entry.id
            elif value not in lists[attribute]:
                lists[attribute].append(value)
        entry.attributes += sorted(view.call("held_key", entry.id))

    def entry(self, entity: str) -> Listed:
        return self.entries.setdefault(entity, Listed(entity))

    def called(self, name: str, namespace: str = "") -> str | None:
        """The one thing that has this name."""
        words = plain_words(name)
        found = [
            entry.id
            for entry in self.entries.values()
            if entry.id.startswith(namespace) and words in map(plain_words, entry.labels)
        ]
        return found[0] if len(found) == 1 else None

    def sole_names(self, ids: Iterable[str]) -> dict[str, str]:
        """The names and aliases that fit just one of these things, each with its id."""
        own = (self.entries[id] for id in set(ids) if id in self.entries)
        pairs = {(name, each.id) for each in own for name in (*each.names, *each.aliases) if name}
        uses = Counter(name for name, _ in pairs)
        return {name: id for name, id in pairs if uses[name] == 1}

    def id_for(self, given: str) -> str:
        """The registry's id for an id or a name that a model wrote; else that, as it was."""
        written = spelt_as_id(given)
        if written in self.entries:
            return written
        if written in self.other_ids:
            return self.other_ids[written]
        namespace, colon, name = written.partition(":")
        if namespace == "event":  # two thefts are two events
            return written
        found = self.called(name, namespace.lower() + colon) if colon else self.called(given)
        return found or written

    def relevant(self, chunk: Chunk, recent: Iterable[str] = ()) -> list[Listed]:
        """What the chunk names, best match first, and then what a pronoun in it could mean."""
        shares = {
            entry.id: max(*map(chunk.share_of, entry.labels), chunk.share_of(entry.kind) / 4)
            for entry in self.entries.values()
        }
        for entity in recent:
            if entity in shares:
                shares[entity] = max(shares[entity], 0.45)
        ranked = sorted((e for e in shares if shares[e]), key=lambda e: (-shares[e], e))
        return [self.entries[entity] for entity in ranked[:MOST_SHOWN]]


def listed(entries: list[Listed]) -> str:
    """Entries as they are shown to a model."""
    attributes = list(dict.fromkeys(name for entry in entries for name in entry.attributes))
    lines = [str(entry) for entry in entries] or ["(nothing yet)"]
    used = f"Attributes in use: {', '.join(attributes[:_MOST_ATTRIBUTES])}"
    return "\n".join(lines + ([used] if attributes else []))


def ids_in(*values: object) -> list[str]:
    return [value for value in values if isinstance(value, str) and is_id(value)]
