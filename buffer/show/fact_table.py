"""A world's facts as a CSV that can be edited in a spreadsheet and imported again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..common.chronology.axis import DATES, DAYS, Chronology
from ..common.spreadsheet import csv_text
from ..common.times import Time, is_real, read_number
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


def _moment_cells(time: Time, details: Mapping[str, Any], axis: Chronology) -> dict[str, object]:
    """A start as its moment and its step. An older world's rows have only their positions."""
    grain = details.get("grain", "")
    moment = axis.around(time, grain)
    is_step = "step" in details or moment.start != time
    if not (grain or is_step):
        return {}
    cells: dict[str, object] = {
        "valid_from": axis.show(time, grain) if moment.kind in (DATES, DAYS) else moment.start
    }
    step = details.get("step") or 1 + round((time - moment.start) / axis.tick(), 6)
    return cells | ({"step": read_number(step)} if is_step else {})


def _time_cells(fact: Fact, axis: Chronology) -> dict[str, object]:
    """Return a fact's time cells. Dates are spelt out, or a number might be read as a year."""
    times = {"valid_from": fact.valid_from, "valid_to": fact.valid_to}
    is_spelt = axis.kind in (DATES, DAYS)
    cells: dict[str, object] = {
        name: axis.show(time)
        for name, time in times.items()
        if is_spelt and time is not None and axis.read(axis.show(time)) == time
    }
    if fact.valid_from is not None:
        cells |= _moment_cells(fact.valid_from, fact.details, axis)
    if fact.told_at in axis.chapters.labels:
        label = axis.chapters.labels[fact.told_at]
        cells["told_at"] = f"Chapter {label}" if label[0].isdigit() else label
    return cells


def _cells(fact: Fact, axis: Chronology) -> dict[str, object]:
    details = {name: part for name, part in fact.details.items() if name in DETAIL_FIELDS}
    if details.get("mode") not in tuple(MODES):  # a claim's mode cannot be imported
        details.pop("mode", None)
    details |= {"guessed": "true"} if fact.guessed else {}
    return (
        details
        | vars(fact)
        | _value_cells(fact)
        | _time_cells(fact, axis)
        | {
            "timeless": "true" if fact.timeless else None,
            "status": fact.status.replace("generated", "inferred"),  # only `resolve` may write that
        }
    )


def facts_csv(world: Writable) -> str:
    facts = sorted(_standing_facts(world), key=lambda fact: fact.seq)
    rows = [_cells(fact, reasoner_of(world).chronology) for fact in facts]
    more = [name for name in (*DETAIL_FIELDS, "step") if any(name in row for row in rows)]
    columns = [*COLUMNS, *more]
    return csv_text(columns, (list(map(row.get, columns)) for row in rows))
