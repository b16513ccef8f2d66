"""Between records and the columns of a world file.

Every column costs time to read, so the fields that most rows share are kept together as one JSON
object, `more`, which is decoded once for all the rows that have it.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ..common.times import ALWAYS, NEVER
from ..common.values import from_json, to_engine, to_json, to_python
from .record import Record, is_native

COLUMNS = "seq, op, value, valid_from, recorded_at, more, entity, attribute, frame"
KEY_COLUMNS = "seq, op, value, valid_from, recorded_at, more"  # where the key is known already

# The fields of `more`, and the values that go without saying.
_USUAL: dict[str, Any] = {
    "value_type": "literal",
    "valid_to": NEVER,
    "told_at": ALWAYS,
    "status": "stated",
    "source": "",
    "confidence": "",
    "caused_by": "",
    "target": 0,
    "exact": "",
    "details": "",
}
_ALSO: dict[str, list[type]] = {
    "valid_to": [float],
    "told_at": [float],
    "confidence": [int, float],
    "details": [dict],
}
_NUMBERS = (int, float)
_VALUES = (str, int, float)
_LONGEST_REMEMBERED = 200


def _pack(*fields: Any) -> str:
    given = zip(_USUAL.items(), fields, strict=True)
    unusual = {name: to_python(field) for (name, usual), field in given if field != usual}
    return to_json(unusual) if unusual else ""


def _unpack(more: str) -> tuple[Any, ...]:
    """The fields of `more`, then the value that `exact` spells, if any."""
    fields = _USUAL | json.loads(more or "{}")
    for name, usual in _USUAL.items():
        if type(fields[name]) is not type(usual) and type(fields[name]) not in _ALSO.get(name, ()):
            raise ValueError(f"its {name} is of the wrong type")
    if any(fields[name] and type(fields[name]) is str for name in ("confidence", "details")):
        raise ValueError("its confidence or details are text")
    if fields["details"]:
        fields["details"] = to_engine(fields["details"])
    value = to_engine(from_json(fields["exact"])) if fields["exact"] else None
    return *(fields[name] for name in _USUAL), value


_pack_common = lru_cache(maxsize=4096)(_pack)
_unpack_common = lru_cache(maxsize=4096)(_unpack)


def _is_only_origin(details: Any) -> bool:
    """All the rows of an imported file share these."""
    return bool(details.parts.keys() <= {"origin", "undated"})


def encode(records: Iterable[Record]) -> list[tuple[Any, ...]]:
    """Rows in the order of COLUMNS."""
    return [
        (
            seq, op, value if not exact or is_native(value) else "", start, recorded_at,
            (_pack if exact or (details and not _is_only_origin(details)) else _pack_common)(
                kind, end, told_at, status, source, confidence, cause, target, exact, details
            ),
            entity, attribute, frame,
        )
        for (
            seq, op, entity, attribute, value, kind, frame, start, end, told_at, status, source,
            confidence, cause, recorded_at, target, exact, details,
        ) in records
    ]  # fmt: skip


def decode(rows: Iterable[tuple[Any, ...]], key: tuple[str, ...] = ()) -> list[Record]:
    """Records from COLUMNS, or from KEY_COLUMNS and the entity, attribute and frame.

    Raises ValueError for a row that is damaged.
    """
    records = []
    for row in rows:
        seq, op, value, start, recorded_at, more, entity, attribute, frame = row + key
        try:
            if not (
                type(op) is type(more) is type(entity) is type(attribute) is type(frame) is str
                and type(value) in _VALUES
                and type(start) in _NUMBERS
                and type(recorded_at) in _NUMBERS
            ):
                raise ValueError("a field is missing or of the wrong type")
            shared = _unpack_common(more) if len(more) < _LONGEST_REMEMBERED else _unpack(more)
        except (ValueError, TypeError, RecursionError) as error:
            raise ValueError(f"row a:{seq}: {error}") from error
        kind, end, told, status, source, sure, cause, target, exact, details, spelt = shared
        records.append(
            (seq, op, entity, attribute, spelt if exact else value, kind, frame, start, end, told,
             status, source, sure, cause, recorded_at, target, exact, details)
        )  # fmt: skip
    return records
