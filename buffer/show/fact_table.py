"""A world's facts as a CSV that can be edited in a spreadsheet and imported again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..common.chronology.axis import DATES, DAYS, Chronology
from ..common.spreadsheet import csv_text
from ..common.times import is_real
from ..common.values import to_json
from ..errors import BadArgument
from ..sources.intake.numerals import read_numeral
from ..world.access import Writable, locked, reasoner_of, view_of
from ..world.items import DETAIL_FIELDS, MODES
from ..world.models import Fact
from ..world.perspective import STORED

COLUMNS = (
    *("entity", "attribute", "value", "value_type", "valid_from", "valid_to", "timeless"),
    *("told_at", "frame", "status", "source", "confidence", "caused_by"),
)


def _standing_facts(world: Writable) -> Iterator[Fact]:
    with locked(world):
        for frame in view_of(world).at(STORED).call("frame"):
            view = view_of(world, {"frame": frame}).at(STORED)
            for seq, start, stop in view.call("listed_row"):
                times = {"valid_from": start, "valid_to": stop}
                real = {name: time if is_real(time) else None for name, time in times.items()}
                yield view.fact(seq).model_copy(update=real)


def _reads_as_itself(text: str) -> bool:
    """Whether a cell with this text is sure to be imported as the same text."""
    if not text or text != text.strip() or not text.replace("\n", "").isprintable():
        return False
    if text[0] in "[{#" or text[0].isdigit() or text.lower() in ("true", "false"):
        return False
    try:
        return read_numeral(text, {"point"}, chosen=True) is None
    except BadArgument:
        return False


def _value_cells(fact: Fact) -> dict[str, object]:
    value, is_number = fact.value, type(fact.value) in (int, float)
    if fact.value_type == "literal":
        stays_number = is_number and fact.attribute not in ("name", "alias")
        if not (_reads_as_itself(value) if isinstance(value, str) else stays_number):
            return {"value": value if is_number else to_json(value), "value_type": "json"}
    return {"value": value if is_number or isinstance(value, str) else to_json(value)}


def _time_cells(fact: Fact, axis: Chronology) -> dict[str, object]:
    """In a world of dates, a small number would be read back as a year."""
    times = {"valid_from": fact.valid_from, "valid_to": fact.valid_to}
    is_spelt = axis.kind in (DATES, DAYS)
    cells: dict[str, object] = {
        name: axis.show(time)
        for name, time in times.items()
        if is_spelt and time is not None and axis.read(axis.show(time)) == time
    }
    if fact.valid_from is not None and fact.details.keys() & {"step", "grain"}:
        cells["valid_from"] = fact.moment if is_spelt else axis.steps.moment_at(fact.valid_from)
    if fact.told_at in axis.chapters.labels:
        label = axis.chapters.labels[fact.told_at]
        cells["told_at"] = f"Chapter {label}" if label[0].isdigit() else label
    return cells


def _cells(fact: Fact, axis: Chronology) -> list[object]:
    fields = (
        vars(fact)
        | _value_cells(fact)
        | _time_cells(fact, axis)
        | {
            "timeless": "true" if fact.timeless else None,
            "status": fact.status.replace("generated", "inferred"),  # only `resolve` may write that
        }
    )
    return [fields[column] for column in COLUMNS]


def _given(fact: Fact) -> dict[str, Any]:
    """Its details, without a claim's mode, which no item can be given."""
    return {name: part for name, part in fact.details.items() if name != "mode" or part in MODES}


def facts_csv(world: Writable) -> str:
    facts = sorted(_standing_facts(world), key=lambda fact: fact.seq)
    more = [
        name for name in (*DETAIL_FIELDS, "step") if any(name in _given(fact) for fact in facts)
    ]
    axis = reasoner_of(world).chronology
    rows = ([*_cells(fact, axis), *map(_given(fact).get, more)] for fact in facts)
    return csv_text([*COLUMNS, *more], rows)
