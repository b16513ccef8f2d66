"""Looks rows up, through the cache.

A look-up answers with the `seq` of each row, and leaves the rows themselves in `records`.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from itertools import chain
from typing import Any

from ..common.ids import LONGEST_ID
from ..common.values import Value
from .cache import NOT_ASSERTING, Cache, rare_fields
from .record import (
    ASSERT,
    ATTRIBUTE,
    ENTITY,
    OP,
    SEQ,
    SOURCE,
    STATUS,
    VALID_FROM,
    VALUE,
    VALUE_TYPE,
    Record,
    is_native,
)
from .schema import POINTS, UNUSUAL
from .verification import check_before_reading

SMALL = 2_000  # an attribute with no more rows than this is read whole
_MOST_ENDS = 50_000
_MANY_KEYS = 32
_ROWS_PER_FETCH = 32  # how much more than its keys so far a read may fetch, to be done at once
FEW = 24  # a key with no more rows than this is not worth sorting
Seqs = Sequence[int]


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


def points(value: Value) -> bool:
    return type(value) is str and ":" in value and len(value) <= LONGEST_ID


class Index(Cache):
    is_checked = False

    def check_file(self) -> None:
        if not self.is_checked:
            check_before_reading(self.log)
            self.is_checked = True

    def _asserted(self, condition: str, *parameters: Any) -> list[int]:
        return [row[SEQ] for row in self._load(condition, *parameters) if row[OP] == ASSERT]

    def _load_attribute(self, frame: str, attribute: str) -> list[Record]:
        if type(frame) is not str:
            return self._load("attribute = ? AND frame = ?", attribute, frame)
        rows = self.log.select_attribute(attribute, frame, self.head, self.records)
        self.adopt(rows)
        return rows

    def record(self, seq: int) -> Record | None:
        """Any row, by its place in the log. Its retractions are loaded with it."""
        if seq not in self.records and 0 < seq <= self.head:
            for entity, frame in self.log.names(
                "SELECT entity, frame FROM rows WHERE seq = ?", [seq]
            ):
                self._load("entity = ? AND frame = ?", entity, frame)
        return self.records.get(seq)

    def stored(self, frame: str, entity: Value, attribute: Value) -> Seqs:
        found = self._keys.get((frame, entity, attribute))
        if found is None:
            if frame in self._whole_frames or (frame, entity) in self._whole_entities:
                return ()
            if (frame, attribute) in self._whole_columns:
                return ()
            if not (_is_name(entity) and type(frame) is type(attribute) is str and attribute):
                return ()
            fetched = self._count_fetch(frame, attribute)
            if fetched >= _MANY_KEYS and self._is_worth_reading_whole(frame, attribute, fetched):
                self.with_attribute(frame, attribute)
                return self._keys.get((frame, entity, attribute), ())
            rows = self.log.select_key(entity, attribute, frame, self.head)
            self.adopt(rows)
            found = sorted([row[SEQ] for row in rows if row[OP] == ASSERT])
            self._keys[frame, entity, attribute] = found
        return found if attribute else ()

    def _count_fetch(self, frame: str, attribute: str) -> int:
        fetched = self._fetched[frame, attribute] = self._fetched.get((frame, attribute), 0) + 1
        return fetched

    def _is_worth_reading_whole(self, frame: str, attribute: str, fetched: int) -> bool:
        """Whether one read has fetched so many of an attribute's keys that it may want them all."""
        if fetched.bit_count() > 1:
            return False
        sql = "SELECT 1 FROM rows WHERE attribute = ? AND frame = ? LIMIT 1 OFFSET ?"
        return not self.log.run(sql, (attribute, frame, _ROWS_PER_FETCH * fetched))

    def last_started(self, frame: str, entity: Value, attribute: Value, time: Value) -> Seqs:
        """Of a key's rows, at least the last to start by that time, and the next to start."""
        seqs = self.stored(frame, entity, attribute)
        if len(seqs) <= FEW:
            return seqs
        start = self._start_of
        ordered = self._by_start.get((frame, entity, attribute), [])
        if len(ordered) < len(seqs) - FEW:
            ordered = self._by_start[frame, entity, attribute] = sorted(seqs, key=start)
        for seq in seqs[len(ordered) :]:
            insort(ordered, seq, key=start)
        end = bisect_right(ordered, time, key=start)
        return ordered[bisect_left(ordered, start(ordered[end - 1]), hi=end, key=start) : end + 1]

    def _start_of(self, seq: int) -> Any:
        return self.records[seq][VALID_FROM]

    def one_of_each(self, frame: str, entity: Value, attribute: Value) -> Seqs:
        """Of a key's rows, at least one for each source, status and type of value."""
        seqs = self.stored(frame, entity, attribute)
        if len(seqs) <= FEW:
            return seqs
        count, kinds = self._kinds.get((frame, entity, attribute), (0, {}))
        for seq in seqs[count:]:
            row = self.records[seq]
            kinds.setdefault((row[SOURCE], row[STATUS], row[VALUE_TYPE]), seq)
        self._kinds[frame, entity, attribute] = len(seqs), kinds
        return list(kinds.values())

    def attribute_of(self, frame: str, entity: Value) -> Collection[str]:
        names = self._whole_entities.get((frame, entity))
        if names is None:
            if frame in self._whole_frames or not _is_name(entity) or type(frame) is not str:
                return ()
            self._file_whole(frame, self._load("entity = ? AND frame = ?", entity, frame))
            names = self._whole_entities.setdefault((frame, entity), [])
        return names

    def not_asserting(self, frame: str, entity: Value) -> Seqs:
        self.attribute_of(frame, entity)
        return self._keys.get((frame, entity, NOT_ASSERTING), ())

    def uses_attribute(self, frame: str, attribute: Value) -> bool:
        found = self._used_attributes.get((frame, attribute))
        if found is None:
            sql = "SELECT 1 FROM rows WHERE attribute = ? AND frame = ? LIMIT 1"
            are_names = type(frame) is type(attribute) is str
            found = are_names and bool(self.log.run(sql, (attribute, frame)))
            # A yes may come from beyond the head, so only a row that is filed may record one.
            if not found:
                self._used_attributes[frame, attribute] = False
        return found

    def ends_of(self, attributes: frozenset[str]) -> Container[Value]:
        """At least every entity and value that these attributes have, in any frame."""
        found = self._ends.get(attributes)
        if found is None:
            sql = f"SELECT entity, value FROM rows WHERE attribute = ? LIMIT {_MOST_ENDS}"
            pairs = [pair for attribute in attributes for pair in self.log.run(sql, (attribute,))]
            few = len(pairs) < _MOST_ENDS
            found = {end for pair in pairs for end in pair} if few else _Everything()
            self._ends[attributes] = found
        return found

    def retraction(self, seq: int) -> Seqs:
        return self._retractions.get(seq, ())

    def pointing(self, frame: str, value: Value) -> Seqs:
        found = self._inbound.get((frame, value))
        if found is None:
            if not points(value):
                return ()
            if (
                frame in self._whole_frames
                and self._count_fetch(frame, NOT_ASSERTING) >= _MANY_KEYS
            ):
                return self._pointers_in(frame).get(value, ())
            found = self._asserted(f"value = ? AND frame = ? AND {POINTS}", value, frame)
            self._inbound[frame, value] = found
        return found

    def _pointers_in(self, frame: str) -> dict[Value, list[int]]:
        """The assertions of a frame that has been read whole, by their values."""
        if frame not in self._pointers:
            pointers = defaultdict(list)
            for attribute in self.attribute_in(frame):
                for seq in self.with_attribute(frame, attribute):
                    pointers[self.records[seq][VALUE]].append(seq)
            self._pointers[frame] = pointers
        return self._pointers[frame]

    def pointed_at(self, frame: str, value: Value) -> bool:
        sql = f"SELECT 1 FROM rows WHERE value = ? AND frame = ? AND {POINTS} LIMIT 1"
        return points(value) and bool(self.log.run(sql, (value, frame)))

    def with_attribute(self, frame: str, attribute: Value) -> Seqs:
        found = self._columns.get((frame, attribute))
        if found is None:
            if type(attribute) is not str:
                return ()
            rows = self._load_attribute(frame, attribute)
            found = self._file_column(frame, attribute, rows)
        return found

    def first_alike(self, frame: str) -> Seqs:
        """Of a frame's assertions that agree in their times and rarer fields, the first."""
        if type(frame) is not str:
            return ()
        firsts = "SELECT min(seq) FROM rows WHERE +frame = ? AND +op = ? GROUP BY valid_from, more"
        return self._asserted(f"seq IN ({firsts})", frame, ASSERT)

    def with_value(self, frame: str, attribute: Value, value: Value) -> Seqs:
        if points(value):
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
        found = self._touching.get((attribute, end))
        if found is None:
            if not points(end):
                return ()
            outward = self._asserted("entity = ? AND +attribute = ?", end, attribute)
            inward = self._asserted(f"value = ? AND +attribute = ? AND {POINTS}", end, attribute)
            found = self._touching[attribute, end] = sorted({*outward, *inward})
        return found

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

    def detailed(self, name: str) -> Seqs:
        """The rows, of any frame and op, whose details have this field. It scans the log once."""
        if name not in self._detailed:
            keys = "SELECT entity, frame, attribute FROM rows WHERE instr(more, ?)"
            rows = self._load(f"(entity, frame, attribute) IN ({keys})", f'"{name}":')
            self._detailed[name] = [row[SEQ] for row in rows if name in rare_fields(row)]
        return self._detailed[name]

    def sourced(self) -> Seqs:
        return self.detailed("source")

    def with_cause(self) -> Seqs:
        return self.detailed("caused_by")

    def uses_op(self, op: str, frame: str) -> bool:
        found = self._used_ops.get((op, frame))
        if found is None:
            sql = f"SELECT 1 FROM rows WHERE op = ? AND frame = ? AND {UNUSUAL} LIMIT 1"
            # Several frames read as one may each use it.
            found = type(frame) is not str or bool(self.log.run(sql, (op, frame)))
            self._used_ops[op, frame] = found
        return found

    def subject(self, frame: str) -> Collection[str]:
        """Every entity with a row in the frame. This reads the whole frame."""
        if frame not in self._whole_frames:
            columns = {a: self._load_attribute(frame, a) for a in self.attribute_in(frame)}
            self._file_whole(frame, list(chain.from_iterable(columns.values())))
            for name, rows in columns.items():
                self._columns[frame, name] = [row[SEQ] for row in rows if row[OP] == ASSERT]
            self._whole_frames.add(frame)
        return [entity for within, entity in self._whole_entities if within == frame]

    def is_written(self, entity: str) -> bool:
        """Whether any row of any frame has this id."""
        sql = "SELECT 1 FROM rows WHERE {} LIMIT 1"
        conditions = "entity = ?", f"value = ? AND {POINTS}"
        return any(self.log.run(sql.format(condition), (entity,)) for condition in conditions)

    def subject_like(self, frame: str, prefix: str) -> Collection[str]:
        sql = "SELECT DISTINCT entity FROM rows WHERE entity >= ? AND entity < ? AND +frame = ?"
        return [row[0] for row in self.log.run(sql, (prefix, prefix + "\U0010ffff", frame))]

    def subject_since(self, frame: str, prefix: str, time: Value) -> Collection[str]:
        starts = self._starts.get((frame, prefix))
        if starts is None:
            sql = "SELECT DISTINCT valid_from, entity FROM rows WHERE entity >= ? AND entity < ?"
            limits = prefix, prefix + "\U0010ffff", frame, self.head
            found = self.log.run(f"{sql} AND +frame = ? AND +seq <= ? ORDER BY 1, 2", limits)
            starts = self._starts[frame, prefix] = found
        return {entity for _, entity in starts[bisect_left(starts, (time,)) :]}

    def catalogue(self) -> dict[str, set[str]]:
        """The attributes written in each frame, found by stepping through an index."""
        if self._catalogue is None:
            found: dict[str, set[str]] = {}
            attribute = ""
            first = "SELECT attribute FROM rows WHERE attribute > ? ORDER BY 1 LIMIT 1"
            then = "SELECT frame FROM rows WHERE attribute = ? AND frame > ? ORDER BY 1 LIMIT 1"
            while attributes := self.log.names(first, (attribute,)):
                attribute, frame = attributes[0][0], ""
                while frames := self.log.names(then, (attribute, frame)):
                    frame = frames[0][0]
                    found.setdefault(frame, set()).add(attribute)
            self._catalogue = found
        return self._catalogue

    def attribute_in(self, frame: str) -> Collection[str]:
        return self.catalogue().get(frame, ())


def _is_name(value: Value) -> bool:
    return type(value) is str and (":" in value or value.startswith("__"))
