"""All that has been concluded from a log's first rows, in a form that another world can take up."""

from __future__ import annotations

import io
import json
from typing import Any, NamedTuple

from ...common.times import Time
from ...common.values import Value, from_json, to_engine, to_json, to_python
from ..agenda import AgendaCopy
from .packing import Chunk
from .readings import Readings
from .rows import Unopened


class LayerCopy(NamedTuple):
    next: Time
    nested: dict[str, Time]
    frames: dict[str, Unopened]


class Snapshot(NamedTuple):
    """Nothing in it is ever changed. `seq` is above that of every row in it."""

    agenda: AgendaCopy
    seq: int
    merged: frozenset[Value]
    layers: dict[str, LayerCopy]
    readings: Readings
    doubts: tuple[Time, ...]

    def encoded(self) -> bytes:
        """A line of JSON, and then the chunks that it lists. Each frame must be packed."""
        data: list[bytes] = []

        def listed(frame: Unopened) -> Any:
            data.extend(chunk.data for chunk in frame.chunks)
            return frame.first, frame.before, [(*c[:-1], len(c.data)) for c in frame.chunks]

        layers = {
            name: layer._replace(frames={f: listed(rows) for f, rows in layer.frames.items()})
            for name, layer in self.layers.items()
        }
        merged = to_json(list(map(to_python, self.merged)))
        head, first, looked_back = self.readings
        read = head, (list(first), list(first.values())), _listed(looked_back)
        agenda = self.agenda.head, _listed(self.agenda.frames), self.agenda.told
        parts = agenda, self.seq, merged, layers, read, self.doubts
        line = json.dumps(parts, separators=(",", ":"))
        return b"".join([line.encode(), b"\n", *data])

    @classmethod
    def decoded(cls, data: bytes) -> Snapshot:
        file = io.BytesIO(data)
        agenda, seq, merged, layers, read, doubts = json.loads(file.readline())

        def frame(first: Time, before: Time, listed: list[Any]) -> Unopened:
            chunks = (Chunk(last, is_full, file.read(size)) for last, is_full, size in listed)
            return Unopened(first, before, tuple(chunks), [])

        for name, fields in layers.items():
            layer = LayerCopy(*fields)
            layers[name] = layer._replace(frames={f: frame(*of) for f, of in fields[2].items()})
        merged = frozenset(map(to_engine, from_json(merged)))
        head, first, back = read
        read = Readings(head, dict(zip(*first, strict=True)), _tables(back))
        head, frames, told = agenda
        return cls(
            AgendaCopy(head, _tables(frames), told), seq, merged, layers, read, tuple(doubts)
        )


def _listed(tables: dict[str, dict[Time, Any]]) -> dict[str, list[Any]]:
    """JSON's keys are only text."""
    return {frame: list(table.items()) for frame, table in tables.items()}


def _tables(listed: dict[str, list[Any]]) -> dict[str, dict[Time, Any]]:
    return {frame: {time: tuple(of) for time, of in pairs} for frame, pairs in listed.items()}
