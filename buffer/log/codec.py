"""Between records and the columns of a world file.

Every column costs time to read, so the fields that most rows share are kept together as one JSON
object, `more`, which is decoded once for all the rows that have it.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from marshal import dumps
from operator import itemgetter
from typing import Any
from zlib import crc32

from ..common.times import ALWAYS, NEVER
from ..common.values import Compound, from_json, to_engine, to_json, to_python
from .record import Record, is_native

FIELDS = "seq, op, value, valid_from, recorded_at, more, entity, attribute, frame"
KEY_FIELDS = "seq, op, value, valid_from, recorded_at, more"  # where the key is known already
COLUMNS = f"{FIELDS}, checksum"
CHANGED = "it does not match its checksum"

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
_NUMBERS = (int, float)
_TYPES: dict[str, tuple[type, ...]] = {name: (type(usual),) for name, usual in _USUAL.items()}
_TYPES |= {"valid_to": _NUMBERS, "told_at": _NUMBERS, "confidence": _NUMBERS, "details": (dict,)}
_in_order = itemgetter(*_USUAL)
_PLAIN = frozenset({str, int, float})
_LONGEST_REMEMBERED = 200
# Marshal's version 2 gives the same bytes for equal fields, several times faster than formatting.
_MARSHAL_VERSION = 2
_HALF = 2**31  # SQLite keeps a signed 32-bit number in four bytes


def checksum(fields: tuple[Any, ...]) -> int:
    """The checksum of a row of any table, from its other columns as SQLite gives them back."""
    return crc32(dumps(fields, _MARSHAL_VERSION)) - _HALF


def _plain(field: Any) -> Any:
    """SQLite gives back the base type of an enum, a boolean or a NumPy float."""
    if isinstance(field, str):
        return str.__str__(field)
    return (
        float(field)
        if isinstance(field, float)
        else int(field)
        if isinstance(field, int)
        else field
    )


def with_checksum(*given: Any) -> tuple[Any, ...]:
    fields = tuple(map(_plain, given))
    return *fields, checksum(fields)


def is_plausible(row: tuple[Any, ...]) -> bool:
    """Whether each of FIELDS has its type, which is all that can be checked in format 1."""
    _, op, value, start, recorded_at, more, entity, attribute, frame = row
    return (
        type(op) is type(more) is type(entity) is type(attribute) is type(frame) is str
        and type(value) in _PLAIN
        and type(start) in _NUMBERS
        and type(recorded_at) in _NUMBERS
    )


def _pack(*fields: Any) -> str:
    given = zip(_USUAL.items(), fields, strict=True)
    unusual = {name: to_python(field) for (name, usual), field in given if field != usual}
    return to_json(unusual) if unusual else ""


def _unpack(more: str) -> tuple[Any, ...]:
    """The fields of `more`, then the value that `exact` spells, if any."""
    given = json.loads(more or "{}")
    fields = _USUAL | given
    for name, field in given.items():
        if name in _TYPES and type(field) not in _TYPES[name] and field != _USUAL[name]:
            raise ValueError(f"its {name} is of the wrong type")
    if details := fields["details"]:
        fields["details"] = Compound({name: to_engine(part) for name, part in details.items()})
    value = to_engine(from_json(fields["exact"])) if fields["exact"] else None
    return *_in_order(fields), value


_pack_common = lru_cache(maxsize=4096)(_pack)
_unpack_common = lru_cache(maxsize=4096)(_unpack)


def _is_only_origin(details: Any) -> bool:
    """All the rows of an imported file share these."""
    return bool(details.parts.keys() <= {"origin", "undated", "sheet"})


def encode(records: Iterable[Record]) -> list[tuple[Any, ...]]:
    """Rows in the order of COLUMNS."""
    rows = (
        (
            seq, op, value if not exact or is_native(value) else "", start,
            recorded_at + 0.0,  # as a REAL column gives it back: a float, and never -0.0
            (_pack if exact or (details and not _is_only_origin(details)) else _pack_common)(
                kind, end, told_at, status, source, confidence, cause, target, exact, details
            ),
            entity, attribute, frame,
        )
        for (
            seq, op, entity, attribute, value, kind, frame, start, end, told_at, status, source,
            confidence, cause, recorded_at, target, exact, details,
        ) in records
    )  # fmt: skip
    return [row + (checksum(row),) if is_plausible(row) else with_checksum(*row) for row in rows]  # noqa: RUF005


def decode(
    rows: Iterable[tuple[Any, ...]], key: tuple[str, ...] = (), has_checksums: bool = True
) -> list[Record]:
    """Records from COLUMNS, less any that end FIELDS and are given as `key`.

    Raises ValueError for a row that is damaged.
    """
    records = []
    for row in rows:
        if not key:
            seq, op, value, start, recorded_at, more, entity, attribute, frame, stored = row
        elif len(key) == 2:
            seq, op, value, start, recorded_at, more, entity, stored = row
            attribute, frame = key
        else:
            seq, op, value, start, recorded_at, more, stored = row
            entity, attribute, frame = key
        fields = seq, op, value, start, recorded_at, more, entity, attribute, frame
        try:
            if has_checksums:
                if crc32(dumps(fields, _MARSHAL_VERSION)) - _HALF != stored:  # `checksum`, inline
                    raise ValueError(CHANGED)
            elif not is_plausible(fields):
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
