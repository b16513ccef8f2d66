"""A row of the log as an object of a dump, and back. docs/reference/file-format.md has more."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...common.ids import CANON, attribute_name, entity_id, frame_name, row_id, row_seq
from ...common.times import NEVER
from ...common.values import NUMBER_TYPES, to_engine
from ...errors import BadArgument, did_you_mean
from ...log import record
from ...log.record import ASSERT, END, RETRACT, RULES, Record, Row
from ...text import brief
from ...world import standard
from ...world.items import checked_text

_VALUE_TYPES = ("entity", "literal", "delta", "unresolved")
_STATUSES = ("stated", "observed", "generated", "inferred", "assumed")
_LEFT_OUT = {**Row._field_defaults, "op": ASSERT, "frame": CANON}
_REQUIRED = ("entity", "attribute", "value", "value_type")


def fields_of(row: Record) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": row_id(row[record.SEQ])}
    for name, part in zip(Row._fields[1:], row[1:], strict=True):
        if name not in _LEFT_OUT or part != _LEFT_OUT[name]:
            fields[name] = part
    if fields.pop("exact", None):
        fields["value"] = record.written_value(row)
    if "target" in fields:
        fields["target"] = row_id(fields["target"])
    if "details" in fields:
        fields["details"] = record.details(row)
    return fields


def checked_number(given: Any) -> Any:
    if type(given) not in (int, float) or not -NEVER <= given <= NEVER:
        raise BadArgument(f"{brief(given)} is not a number from -4e18 to 4e18")
    return to_engine(given)


def _target(given: Any) -> int:
    seq = row_seq(given)
    if seq is None:
        raise BadArgument(f"{brief(given)} is not a row's id, such as a:1")
    return seq


def _details(given: Any) -> Any:
    if not isinstance(given, dict):
        raise BadArgument(f"{brief(given)} is not an object")
    return to_engine(given) if given else ""


_CHECKS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("op", "entity", "attribute", "value_type", "frame"), checked_text),
    **dict.fromkeys(("status", "source", "caused_by"), checked_text),
    **dict.fromkeys(("valid_from", "valid_to", "told_at", "confidence"), checked_number),
    "recorded_at": lambda given: float(checked_number(given)),
    "value": record.stored_value,
    "target": _target,
    "details": _details,
}


def row_of(fields: Mapping[str, Any], seq: int) -> Row:
    """Raises BadArgument, naming the field, if no world could have dumped this as row `seq`."""
    if fields.get("id") != row_id(seq):
        raise BadArgument(f"id: {brief(fields.get('id'))} stands where {row_id(seq)} should")
    parts: dict[str, Any] = {"seq": seq, "op": ASSERT, "frame": CANON}
    for name, given in fields.items():
        try:
            if name in _CHECKS:
                parts[name] = _CHECKS[name](given)
            elif name != "id":
                raise BadArgument(f"there is no such field. {did_you_mean(name, _CHECKS)}".strip())
        except BadArgument as error:
            raise BadArgument(f"{name}: {error}") from None
    for name in _REQUIRED:
        if name not in parts:
            raise BadArgument(f"{name}: it is missing")
    parts["value"], parts["exact"] = parts["value"]
    row = Row(**parts)
    for fault in _faults(row):
        raise BadArgument(fault)
    return row


def _faults(row: Row) -> Iterator[str]:
    """Rows of an op that is not known here pass, so long as their fields have the right types."""
    if row.op == RETRACT and not 0 < row.target < row.seq:
        yield "target: a retraction must name an earlier row"
    if row.op == RULES and type(row.value) is not str:
        yield "value: saved rules must be text"
    if row.op not in (ASSERT, END):
        return
    spelt = {
        "entity": entity_id(row.entity),
        "attribute": standard.spelling(attribute_name(row.attribute)).attribute,
        "frame": frame_name(row.frame),
    }
    if row.value_type == "entity":
        spelt["value"] = entity_id(row.value)
    for name, spelling in spelt.items():
        if getattr(row, name) != spelling:
            yield f"{name}: the log spells {brief(getattr(row, name))} as {spelling}"
    if row.op == ASSERT and row.value_type not in _VALUE_TYPES:
        yield f"value_type: it must be one of {', '.join(_VALUE_TYPES)}"
    if row.value_type == "delta" and type(row.value) not in NUMBER_TYPES:
        yield "value: a delta must be a number"
    if row.status not in _STATUSES:
        yield f"status: it must be one of {', '.join(_STATUSES)}"
    if row.valid_to <= row.valid_from:
        yield "valid_to: it must be after valid_from"
    if row.confidence != "" and not 0 <= row.confidence <= 1:
        yield "confidence: it must be from 0 to 1"
