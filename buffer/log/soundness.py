"""Notices damage that SQLite cannot: a broken setting or receipt. Each check raises ValueError."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..common.chronology import chronology_of
from .codec import CHANGED, checksum
from .schema import LAST_ROW

_NUMBER = (int, float)
_SETTING_TYPES = {"world_id": (str,), "mode": (str,), "zone": (str,), "cursor": _NUMBER}


def check_sums(table: str, found: Sequence[tuple[Any, ...]]) -> None:
    for row in found:
        if checksum(row[:-1]) != row[-1]:
            raise ValueError(f"{row[0]!r:.60} in {table}: {CHANGED}")


def check_names(found: Sequence[Sequence[Any]]) -> None:
    if any(type(name) is not str for row in found for name in row):
        raise ValueError("an entity, attribute or frame is not text")


def check_settings(settings: Mapping[str, Any]) -> None:
    for name, types in _SETTING_TYPES.items():
        if type(settings.get(name)) not in types:
            raise ValueError(f"the setting {name} is missing or of the wrong type")
    if settings["mode"] not in ("fiction", "tracking"):
        raise ValueError("the setting mode is neither fiction nor tracking")
    if type(settings.get("undated_until", 0)) is not int:
        raise ValueError("the setting undated_until is no row's number")
    if LAST_ROW in settings:
        raise ValueError(f"the setting {LAST_ROW} is the file's own")
    chronology_of(settings)


def check_batch(batch: Sequence[Any]) -> None:
    receipt = json.loads(batch[-1]) if list(map(type, batch)) == [str] * 3 else None
    if not isinstance(receipt, dict) or not {"ids", "head", "rejected"} <= receipt.keys():
        raise ValueError("the receipt of a retry key is unreadable")
