"""The opening state of the world, and a stand-in for the model that fills the crate."""

from __future__ import annotations

from typing import Any
from zlib import crc32

PLAYER = "person:you"
INTRODUCTION = "A ship is due at dusk, and the lighthouse is dark. Light the lamp."

_CANON: dict[str, dict[str, Any]] = {
    PLAYER: {"name": "you", "alias": "me", "kind": "person", "in": "place:yard"},
    "place:yard": {
        "name": "the yard",
        "description": "Wind, gulls and wet cobbles.",
        "connects_to": ["place:kitchen", "place:boathouse", "place:tower"],
    },
    "place:kitchen": {"name": "the kitchen", "description": "The stove has gone cold."},
    "place:boathouse": {"name": "the boathouse", "description": "It smells of tar."},
    "place:tower": {"name": "the tower", "description": "Glass all round, and a grey sea."},
    "person:marta": {
        "name": "Marta",
        "alias": "cook",
        "kind": "person",
        "description": "The cook. She knows where everything is kept: ask her about the key.",
        "in": "place:yard",
    },
    "obj:door": {
        "name": "the tower door",
        "kind": "door",
        "in": "place:yard",
        "guards": "place:tower",
        "locked": True,
    },
    "obj:jar": {"name": "the stone jar", "kind": "jar", "in": "place:kitchen"},
    "obj:boot": {"name": "an old boot", "kind": "boot", "in": "place:boathouse"},
    "obj:key": {"name": "the brass key", "kind": "key", "in": "obj:boot", "unlocks": "obj:door"},
    "obj:crate": {"name": "a crate", "alias": "box", "in": "place:kitchen", "sealed": True},
    "obj:lamp": {"name": "the great lamp", "kind": "lamp", "in": "place:tower", "lit": False},
}

# A frame inherits nothing, so Marta has her own names for things. She is wrong about the key.
_MARTA: dict[str, dict[str, Any]] = {
    "obj:key": {"name": "the brass key", "in": "obj:jar"},
    "obj:jar": {"name": "the stone jar", "in": "place:kitchen"},
    "obj:lamp": {"name": "the great lamp", "in": "place:tower"},
    "place:kitchen": {"name": "the kitchen"},
    "place:tower": {"name": "the tower"},
}

_CRATE = {
    "entity": "obj:crate",
    "attribute": "contents",
    "value_type": "unresolved",
    "value": {"constraints": ["one thing of the kind `fuel`", "one thing of the kind `trinket`"]},
}


def _items(frame: str, things: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"entity": entity, "attribute": attribute, "value": value, "frame": frame}
        for entity, keys in things.items()
        for attribute, held in keys.items()
        for value in (held if isinstance(held, list) else [held])
    ]


def opening() -> list[dict[str, Any]]:
    return [*_items("canon", _CANON), *_items("knows:person:marta", _MARTA), _CRATE]


def stand_in_model(prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Has a language model's signature, but gives the same answer to the same prompt."""
    choices = {
        "fuel": ["can of oil", "flask of paraffin", "bottle of spirit"],
        "trinket": ["tin whistle", "glass float", "ship in a bottle"],
    }
    roll = crc32(prompt.encode())
    return {
        "value": [
            {"name": names[roll % len(names)], "kind": kind}
            for kind, names in choices.items()
            if f"`{kind}`" in prompt
        ]
    }
