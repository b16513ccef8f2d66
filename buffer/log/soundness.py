"""Notices damage that SQLite cannot: a field of the wrong type, or a setting that is gone."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..times import read_zone
from .record import DETAILS, EXACT, SEQ, Record, Row, decode

_NUMBER = (int, float)
_FIELD_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(Row._fields, (str,)),
    **dict.fromkeys(("seq", "target"), (int,)),
    **dict.fromkeys(("valid_from", "valid_to", "told_at", "recorded_at"), _NUMBER),
    **dict.fromkeys(("value", "confidence"), (str, *_NUMBER)),
}
_SHAPES = frozenset(itertools.product(*_FIELD_TYPES.values()))
_SETTING_TYPES = {"world_id": (str,), "mode": (str,), "zone": (str,), "cursor": _NUMBER}


def sound_rows(stored: Sequence[Record]) -> list[Record]:
    """SQLite's rows as records. Like the other checks, it raises ValueError on damage."""
    rows = []
    for row in stored:
        try:
            if tuple(map(type, row)) not in _SHAPES:
                raise ValueError("a field is missing or of the wrong type")
            rows.append(decode(row) if row[EXACT] or row[DETAILS] else row)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"row a:{row[SEQ]}: {error}") from error
    return rows


def check_settings(settings: Mapping[str, Any]) -> None:
    for name, types in _SETTING_TYPES.items():
        if type(settings.get(name)) not in types:
            raise ValueError(f"the setting {name} is missing or of the wrong type")
    if settings["mode"] not in ("fiction", "tracking"):
        raise ValueError("the setting mode is neither fiction nor tracking")
    read_zone(settings["zone"])


def check_batch(batch: Sequence[Any]) -> None:
    receipt = json.loads(batch[-1]) if list(map(type, batch)) == [str] * 3 else None
    if not isinstance(receipt, dict) or not {"ids", "head", "rejected"} <= receipt.keys():
        raise ValueError("the receipt of a retry key is unreadable")
