"""A row of the log, as it is held in memory."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from ..common.times import ALWAYS, NEVER, Time
from ..common.values import Value, from_json, to_engine, to_json, to_python

# What a row does. Rows of any other `op` are kept and dumped, and only rules give them meaning.
ASSERT = "assert"
RETRACT = "retract"
END = "end"
RULES = "rules"
NOTE = "note"
CLAIM = "claim"  # one that stays out of the fold
DECISION = "decision"  # a row of the audit
ERASED = "erased"  # a tombstone; also the frame of these two
ERASURE = "erasure"  # says that earlier rows were erased

UNDO = "undo"  # the value type of an undo's retraction, which alone may name another retraction
ORIGIN = "origin"  # the detail of a row that names the file that brought it
HEARD_FROM = "heard_from"  # the detail of a belief that names who told it


class Row(NamedTuple):
    """Missing text is "", and a missing time is a stand-in from `times`.

    A retraction repeats its target's frame, entity, attribute and indexed value, so that any
    look-up that finds a row also finds what withdraws it.
    """

    seq: int
    op: str
    entity: str
    attribute: str
    value: Value
    value_type: str
    frame: str
    valid_from: Time = ALWAYS
    valid_to: Time = NEVER
    told_at: Time = ALWAYS
    status: str = "stated"
    source: str = ""
    confidence: Value = ""
    caused_by: str = ""
    recorded_at: float = 0.0
    target: int = 0
    exact: str = ""  # the value as JSON, where SQLite's own types would not give it back
    details: Value = ""  # an object of rarer fields


# A Row, or a plain tuple in the same order, which is quicker to make.
Record: TypeAlias = tuple[Any, ...]

SEQ, OP, ENTITY, ATTRIBUTE, VALUE, VALUE_TYPE, FRAME, VALID_FROM, VALID_TO, TOLD_AT = range(10)
STATUS, SOURCE, CONFIDENCE, CAUSED_BY, RECORDED_AT, TARGET, EXACT, DETAILS = range(10, 18)

_INTEGERS = range(-(2**63), 2**63)


def is_native(value: Any) -> bool:
    """Whether SQLite gives this value back as it was, and in the engine's form."""
    kind = type(value)
    if kind is float:
        return not value.is_integer()
    return kind is str or (kind is int and value in _INTEGERS)


def stored_value(written: Any) -> tuple[Value, str]:
    """The `value` and `exact` fields for a Python value."""
    value = to_engine(written)
    if type(written) is type(value) and is_native(value):
        return value, ""
    return value, to_json(written)


def written_value(record: Record) -> Any:
    """A row's value as it was given."""
    return from_json(record[EXACT]) if record[EXACT] else record[VALUE]


def details(record: Record) -> dict[str, Any]:
    found: dict[str, Any] = to_python(record[DETAILS]) if record[DETAILS] else {}
    return found


def with_details(row: Row, **more: Any) -> Row:
    return row._replace(details=to_engine(details(row) | more)) if more else row


def as_read(row: Record, undated_until: int) -> Record:
    """A row that was given no time, before its world had dates, holds from the start."""
    if row[VALID_FROM] != 0 or row[SEQ] > undated_until:
        return row
    return (*row[:VALID_FROM], ALWAYS, *row[VALID_FROM + 1 :])
