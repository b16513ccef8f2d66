"""Looks rows up through a bounded cache, which is pinned to one head of the log.

A look-up answers with the `seq` of each row, and leaves the rows themselves in `records`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from ..ids import LONGEST_ID
from ..values import Value
from .record import (
    ASSERT,
    ATTRIBUTE,
    ENTITY,
    FRAME,
    OP,
    RETRACT,
    SEQ,
    TARGET,
    VALUE,
    Record,
    is_native,
)
from .schema import POINTS, UNUSUAL
from .store import Log

MOST_KEPT = 120_000  # rows and look-ups together
SMALL = 2_000  # an attribute with no more rows than this is read whole

Seqs = Sequence[int]
Group = dict[str, list[int]]  # by attribute; rows that assert nothing are under _BESIDE
_BESIDE = ""
_NO_ROWS: Group = {}


def _points(value: Value) -> bool:
    return type(value) is str and ":" in value and len(value) <= LONGEST_ID


class Index:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.head = 0
        self.records: dict[int, Record] = {}
        self.clear()

    def clear(self) -> None:
        self.records.clear()
        self._retractions: dict[int, list[int]] = {}
        self._groups: dict[tuple[str, str], Group] = {}
        self._whole_frames: set[str] = set()
        self._inbound: dict[tuple[str, str], list[int]] = {}
        self._columns: dict[tuple[str, str], list[int]] = {}
        self._valued: dict[tuple[str, str, Value], list[int]] = {}
        self._small: dict[str, dict[str, list[int]] | None] = {}
        self._ops: dict[tuple[str, str], list[int]] = {}
        self._used_ops: dict[tuple[str, str], bool] = {}
        self._catalogue: dict[str, set[str]] | None = None

    def refresh(self) -> bool:
        """Catch up with every writer. Returns whether anything read before may be out of date."""
        head = self.log.head()
        lookups = len(self._groups) + len(self._inbound) + len(self._valued)
        if len(self.records) + lookups > MOST_KEPT or not 0 <= head - self.head <= len(
            self.records
        ):
            self.clear()
            self.head = head
        elif head == self.head:
            return False
        else:
            self.absorb(list(self.log.scan(self.head, head)))
        return True

    def absorb(self, rows: Sequence[Record]) -> None:
        """Bring the cache up to date with the rows that follow its head."""
        try:
            self._keep(rows)
            for row in rows:
                self._file(row)
            self.head += len(rows)
        except BaseException:  # such as Ctrl-C, which would leave it half done
            self.clear()
            raise

    def _file(self, row: Record) -> None:
        seq, op, entity, attribute, value, _, frame = row[: FRAME + 1]
        if self._catalogue is not None:
            self._catalogue.setdefault(frame, set()).add(attribute)
        if frame in self._whole_frames:
            self._groups.setdefault((frame, entity), {})
        group = self._groups.get((frame, entity))
        if group is not None and op != RETRACT:
            group.setdefault(attribute if op == ASSERT else _BESIDE, []).append(seq)
        if op != ASSERT:
            self._used_ops[op, frame] = True
            found = [self._ops.get((op, frame))]
        else:
            found = [self._columns.get((frame, attribute)), self._inbound.get((frame, value))]
            if self._valued:
                found.append(self._valued.get((frame, attribute, value)))
            if (ends := self._small.get(attribute)) is not None:
                found += [ends.setdefault(end, []) for end in {entity, value}]
        for seqs in found:
            if seqs is not None:
                seqs.append(seq)

    def _keep(self, rows: Sequence[Record]) -> None:
        records = self.records
        for row in reversed(rows):  # retractions first, in case Ctrl-C stops this halfway
            if row[TARGET] and row[OP] == RETRACT:
                known = self._retractions.setdefault(row[TARGET], [])
                if row[SEQ] not in known:
                    known.append(row[SEQ])
            records[row[SEQ]] = row

    def _load(self, condition: str, *parameters: Any) -> list[Record]:
        rows = self.log.select(f"{condition} AND +seq <= ?", (*parameters, self.head))
        self._keep(rows)
        return rows

    def _asserted(self, condition: str, *parameters: Any) -> list[int]:
        return [row[SEQ] for row in self._load(condition, *parameters) if row[OP] == ASSERT]

    def _group(self, frame: str, entity: Value) -> Group:
        group = self._groups.get((frame, entity))
        if group is None:
            if frame in self._whole_frames or not _is_name(entity) or type(frame) is not str:
                return _NO_ROWS
            group = {}
            for row in self._load("entity = ? AND frame = ?", entity, frame):
                if row[OP] != RETRACT:
                    name = row[ATTRIBUTE] if row[OP] == ASSERT else _BESIDE
                    group.setdefault(name, []).append(row[SEQ])
            self._groups[frame, entity] = group
        return group

    def record(self, seq: int) -> Record | None:
        """Any row, by its place in the log. Its retractions are loaded with it."""
        if seq not in self.records and 0 < seq <= self.head:
            for entity, frame in self.log.run(
                "SELECT entity, frame FROM rows WHERE seq = ?", [seq]
            ):
                self._load("entity = ? AND frame = ?", entity, frame)
        return self.records.get(seq)

    def stored(self, frame: str, entity: Value, attribute: Value) -> Seqs:
        group = self._groups.get((frame, entity))
        if group is None:
            group = self._group(frame, entity)
        return group.get(attribute, ()) if attribute else ()

    def attribute_of(self, frame: str, entity: Value) -> Collection[str]:
        return [name for name in self._group(frame, entity) if name]

    def beside(self, frame: str, entity: Value) -> Seqs:
        return self._group(frame, entity).get(_BESIDE, ())

    def retraction(self, seq: int) -> Seqs:
        return self._retractions.get(seq, ())

    def pointing(self, frame: str, value: Value) -> Seqs:
        found = self._inbound.get((frame, value))
        if found is None:
            if not _points(value):
                return ()
            found = self._asserted(f"value = ? AND frame = ? AND {POINTS}", value, frame)
            self._inbound[frame, value] = found
        return found

    def with_attribute(self, frame: str, attribute: Value) -> Seqs:
        found = self._columns.get((frame, attribute))
        if found is None:
            if type(attribute) is not str:
                return ()
            found = self._asserted("attribute = ? AND frame = ?", attribute, frame)
            self._columns[frame, attribute] = found
        return found

    def with_value(self, frame: str, attribute: Value, value: Value) -> Seqs:
        if _points(value):
            return self._having(self.pointing(frame, value), ATTRIBUTE, attribute)
        found = self._valued.get((frame, attribute, value))
        if found is None:
            if (
                type(attribute) is str
                and is_native(value)
                and (frame, attribute) not in self._columns
            ):
                condition = "attribute = ? AND frame = ? AND +value = ?"
                near: Seqs = self._asserted(condition, attribute, frame, value)
            else:
                near = self.with_attribute(frame, attribute)
            found = self._valued[frame, attribute, value] = self._having(near, VALUE, value)
        return found

    def _having(self, seqs: Seqs, field: int, value: Value) -> list[int]:
        records = self.records
        return [seq for seq in seqs if records[seq][field] == value]

    def touching(self, attribute: str, end: Value) -> Seqs:
        """An attribute's rows, in any frame, that have `end` as their entity or value."""
        ends = self._small.get(attribute)
        if ends is not None:
            return ends.get(end, ())
        if attribute not in self._small:
            self._small[attribute] = self._read_if_small(attribute)
            return self.touching(attribute, end)
        return (
            [
                seq
                for frame in self._frames_with(attribute)
                for seq in (
                    *self.stored(frame, end, attribute),
                    *self.with_value(frame, attribute, end),
                )
            ]
            if _points(end)
            else ()
        )

    def _read_if_small(self, attribute: str) -> dict[str, list[int]] | None:
        sql = "SELECT 1 FROM rows WHERE attribute = ? LIMIT 1 OFFSET ?"
        if self.log.run(sql, (attribute, SMALL)):
            return None
        ends: dict[str, list[int]] = {}
        for seq in self._asserted("attribute = ?", attribute):
            for end in {self.records[seq][ENTITY], self.records[seq][VALUE]}:
                ends.setdefault(end, []).append(seq)
        return ends

    def with_op(self, op: str, frame: str) -> Seqs:
        if (op, frame) not in self._ops:
            keys = f"SELECT entity, frame FROM rows WHERE op = ? AND frame = ? AND {UNUSUAL}"
            rows = self._load(f"(entity, frame) IN ({keys})", op, frame)
            self._ops[op, frame] = [row[SEQ] for row in rows if row[OP] == op]
        return self._ops[op, frame]

    def uses_op(self, op: str, frame: str) -> bool:
        found = self._used_ops.get((op, frame))
        if found is None:
            sql = f"SELECT 1 FROM rows WHERE op = ? AND frame = ? AND {UNUSUAL} LIMIT 1"
            found = self._used_ops[op, frame] = bool(self.log.run(sql, (op, frame)))
        return found

    def subject(self, frame: str) -> Collection[str]:
        """Every entity with a row in the frame. This reads the whole frame."""
        if frame not in self._whole_frames:
            groups: dict[tuple[str, str], Group] = {}
            for attribute in self.attribute_in(frame):
                for row in self._load("attribute = ? AND frame = ?", attribute, frame):
                    if row[OP] != RETRACT:
                        group = groups.setdefault((frame, row[ENTITY]), {})
                        name = attribute if row[OP] == ASSERT else _BESIDE
                        group.setdefault(name, []).append(row[SEQ])
            self._groups.update(groups)
            self._whole_frames.add(frame)
        return [entity for within, entity in self._groups if within == frame]

    def is_written(self, entity: str) -> bool:
        """Whether any row of any frame has this id."""
        sql = f"SELECT 1 FROM rows WHERE entity = ?1 UNION ALL SELECT 1 FROM rows WHERE value = ?1 AND {POINTS} LIMIT 1"
        return bool(self.log.run(sql, (entity,)))

    def subject_like(self, frame: str, prefix: str) -> Collection[str]:
        sql = "SELECT DISTINCT entity FROM rows WHERE entity >= ? AND entity < ? AND +frame = ?"
        return [row[0] for row in self.log.run(sql, (prefix, prefix + "\U0010ffff", frame))]

    def catalogue(self) -> dict[str, set[str]]:
        """The attributes written in each frame, found by stepping through an index."""
        if self._catalogue is None:
            found: dict[str, set[str]] = {}
            attribute = ""
            first = "SELECT attribute FROM rows WHERE attribute > ? ORDER BY 1 LIMIT 1"
            then = "SELECT frame FROM rows WHERE attribute = ? AND frame > ? ORDER BY 1 LIMIT 1"
            while attributes := self.log.run(first, (attribute,)):
                attribute, frame = attributes[0][0], ""
                while frames := self.log.run(then, (attribute, frame)):
                    frame = frames[0][0]
                    found.setdefault(frame, set()).add(attribute)
            self._catalogue = found
        return self._catalogue

    def attribute_in(self, frame: str) -> Collection[str]:
        return self.catalogue().get(frame, ())

    def _frames_with(self, attribute: str) -> list[str]:
        return [frame for frame, written in self.catalogue().items() if attribute in written]


def _is_name(value: Value) -> bool:
    return type(value) is str and (":" in value or value.startswith("__"))
