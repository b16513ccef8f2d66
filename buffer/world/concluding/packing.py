"""Concluded rows as compressed JSON, a few moments to a chunk, so a save packs only what is new."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...common.times import ALWAYS, NEVER, Time
from ...common.values import Value, from_json, to_engine
from ...log.record import DETAILS, EXACT, HEARD_FROM, RECORDED_AT, VALUE, VALUE_TYPE, Record

CHUNK_ROWS = 200
Moment = tuple[Time, list[int], list[Record]]  # the seqs that it closes, and the rows that it adds


class Chunk(NamedTuple):
    last: Time
    is_full: bool
    data: bytes


def concluded_row(
    seq: int, op: str, entity: str, attribute: str, value: Value, kind: str,
    recorded_at: float, exact: str, teller: str, frame: str, time: Time,
) -> Record:  # fmt: skip
    details = to_engine({HEARD_FROM: teller}) if teller else ""
    return (seq, op, entity, attribute, value, kind, frame, time, NEVER, ALWAYS, "observed",
            "", "", "", recorded_at, 0, exact, details)  # fmt: skip


def teller_of(row: Record) -> str:
    return row[DETAILS].parts[HEARD_FROM] if row[DETAILS] else ""


def packed(moments: Iterable[Moment]) -> Iterator[Chunk]:
    waiting: list[Any] = []
    size = 0
    for time, closed, rows in moments:
        waiting.append((time, closed, list(map(_fields, rows))))
        size += len(closed) + len(rows)
        if size >= CHUNK_ROWS:
            yield Chunk(time, True, _compressed(waiting))
            waiting, size = [], 0
    if waiting:
        yield Chunk(waiting[-1][0], False, _compressed(waiting))


def _fields(row: Record) -> tuple[Any, ...]:
    value = None if row[EXACT] else row[VALUE]
    return *row[:VALUE], value, row[VALUE_TYPE], row[RECORDED_AT], row[EXACT], teller_of(row)


def _compressed(moments: list[Any]) -> bytes:
    return zlib.compress(json.dumps(moments, separators=(",", ":")).encode(), 1)


def unpacked(frame: str, chunks: Iterable[Chunk]) -> Iterator[Moment]:
    for chunk in chunks:
        for time, closed, rows in json.loads(zlib.decompress(chunk.data)):
            for fields in rows:
                if fields[VALUE] is None:
                    fields[VALUE] = to_engine(from_json(fields[-2]))
                fields += frame, time
            yield time, closed, [concluded_row(*fields) for fields in rows]
