"""Cuts a result down to a size, and notes each cut."""

from __future__ import annotations

import json
from typing import Any

_MOST_FIELDS = 24  # an object with more is a table, and loses entries as a list does
_LEAST_ROOM = 200  # a part of an item that is smaller than this tells nothing


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def fitted_text(text: str, room: int) -> tuple[str, list[str]]:
    """Whole lines, unless that would waste most of the room."""
    if len(text) <= room:
        return text, []
    end = text.rfind("\n", room // 2, room + 1)
    kept = text[:end] if end > 0 else text[: room - 1] + "…"
    return kept, [f"the first {len(kept):,} of {len(text):,} characters are shown"]


def fitted(value: Any, room: int, cuts: list[str], path: str = "") -> Any:
    """JSON data in about `room` characters. A list keeps whole items, unless not even one fits."""
    if not isinstance(value, str | list | dict) or not value or _size(value) <= max(room, 20):
        return value
    if isinstance(value, str):
        length = max(room - 3, 0) * len(value) // _size(value)
        cuts.append(f"{path}: the first {length:,} of {len(value):,} characters")
        return value[:length] + "…"
    if isinstance(value, dict) and len(value) <= _MOST_FIELDS and _size(list(value)) < room:
        return _shared_out(value, room, cuts, path)
    items = list(value.items()) if isinstance(value, dict) else value
    kept, left = [], room - 1
    for item in items:
        left -= _size(item) + 1
        if left < 0:
            break
        kept.append(item)
    inner: list[str] = []
    if not kept and isinstance(value, list) and room >= _LEAST_ROOM:
        kept = [fitted(value[0], room - 2, inner, f"{path}[0]")]
    if len(kept) < len(items):
        cuts.append(f"{path}: the first {len(kept):,} of {len(items):,}")
    cuts += inner
    return dict(kept) if isinstance(value, dict) else kept


def _shared_out(fields: dict[str, Any], room: int, cuts: list[str], path: str) -> dict[str, Any]:
    """Each field gets a share, and what the small ones leave goes to the large.

    The `facts` that an answer cites get less than the answer itself.
    """
    room -= _size(list(fields)) + len(fields)
    weights = {name: 1 if name == "facts" else 4 for name in fields}
    kept = {}
    for name in sorted(fields, key=lambda name: _size(fields[name]) / weights[name]):
        share = room * weights[name] // sum(weights.values())
        kept[name] = fitted(fields[name], share, cuts, f"{path}.{name}".removeprefix("."))
        room -= _size(kept[name])
        del weights[name]
    return {name: kept[name] for name in fields}
