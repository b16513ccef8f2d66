"""Game of Thrones as a world: each scene's cast in its place, from Jeffrey Lancaster's data.

Story time is the scene's number. A stay lasts for its scene, since nothing says where anyone is
between scenes.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FIRST_MET = """
met(A, B, T) :- moment(T), state(A, in, P) @(as_of=T), state(B, in, P) @(as_of=T), A < B,
    starts_with(A, "person:"), starts_with(B, "person:").
first_met(A, B, T) :- met(A, B, _), T = min(U) { met(A, B, U) }.
"""


def _id(kind: str, *names: str) -> str:
    words = re.findall(r"[a-z0-9]+", " ".join(names).lower().replace("'", ""))
    return f"{kind}:{'_'.join(words)}"


def facts(episodes: Path) -> Iterator[dict[str, Any]]:
    data = json.loads(episodes.read_text(encoding="utf-8"))
    scenes = (scene for episode in data["episodes"] for scene in episode["scenes"])
    for number, scene in enumerate(scenes, 1):
        place = _id("place", scene["location"], scene.get("subLocation") or "")
        when = {"valid_from": number, "valid_to": number + 1, "told_at": number}
        event = f"event:scene_{number}"
        yield {"entity": event, "attribute": "kind", "value": "scene", "valid_from": number}
        for person in sorted({_id("person", role["name"]) for role in scene["characters"]}):
            yield {"entity": person, "attribute": "in", "value": place, **when}
            yield {"entity": event, "attribute": "agent", "value": person, "valid_from": number}
