"""A bounded cache of the log, pinned to one head, and kept up to date as that moves."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Any

from ..common.values import Value
from .record import (
    ASSERT,
    ATTRIBUTE,
    CAUSED_BY,
    DETAILS,
    ENTITY,
    FRAME,
    OP,
    RETRACT,
    SEQ,
    SOURCE,
    TARGET,
    VALID_FROM,
    Record,
)
from .store import Log

MOST_KEPT = 120_000  # rows and look-ups together

NOT_ASSERTING = ""  # rows that assert nothing are kept under this attribute


def rare_fields(row: Record) -> set[str]:
    own = [name for name, field in (("source", SOURCE), ("caused_by", CAUSED_BY)) if row[field]]
    return {*(row[DETAILS].parts if row[DETAILS] else ()), *own}


def _copied(held: Any) -> Any:
    if isinstance(held, dict):
        return {k: v.copy() if type(v) is list else _copied(v) for k, v in held.items()}
    if type(held) is tuple:
        return tuple(map(_copied, held))
    return held.copy() if type(held) is set else held


def _put_in_order(keys: Iterable[list[int]]) -> None:
    for seqs in keys:
        if seqs[0] != seqs[-1]:
            seqs.sort()


class Cache:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.head = 0
        self.records: dict[int, Record] = {}
        # Told of the rows that it absorbs, or with None, that it has dropped all that it held.
        self.listener: Callable[[Sequence[Record] | None], None] = lambda rows: None
        self.clear()

    def clear(self) -> None:
        self.records.clear()
        self.listener(None)
        self._retractions: dict[int, list[int]] = {}
        self._keys: dict[tuple[str, str, str], list[int]] = {}  # each in the order of the log
        self._whole_entities: dict[tuple[str, str], list[str]] = {}  # and their attributes
        self._whole_frames: set[str] = set()
        self._whole_columns: set[tuple[str, str]] = set()  # attributes whose keys are all filed
        self._fetched: dict[tuple[str, str], int] = {}  # keys of each attribute, in this read
        self._pointers: dict[str, dict[Value, list[int]]] = {}  # until the head moves
        self._inbound: dict[tuple[str, str], list[int]] = {}
        self._columns: dict[tuple[str, str], list[int]] = {}
        self._valued: dict[tuple[str, str, Value], list[int]] = {}
        self._small: dict[str, dict[str, list[int]] | None] = {}
        self._touching: dict[tuple[str, str], list[int]] = {}  # for attributes that are not small
        self._detailed: dict[str, list[int]] = {}
        self._by_start: dict[tuple[str, str, str], list[int]] = {}
        self._kinds: dict[tuple[str, str, str], tuple[int, dict[Any, int]]] = {}
        self.summaries: dict[Hashable, tuple[Any, int, Any]] = {}  # see histories.py
        self.digests: dict[Hashable, tuple[Any, Any]] = {}  # see View.digest
        self._starts: dict[tuple[str, str], list[tuple[Any, str]]] = {}  # of ids with a prefix
        self._ops: dict[tuple[str, str], list[int]] = {}
        self._used_ops: dict[tuple[str, str], bool] = {}
        self._used_attributes: dict[tuple[str, str], bool] = {}
        self._ends: dict[frozenset[str], Container[Value]] = {}
        self._catalogue: dict[str, set[str]] | None = None

    def start_from(self, other: Cache) -> None:
        """Take a copy of all that is known of a log whose rows begin this one."""
        self.head = other.head
        self.records.update(other.records)
        tables = {name: table for name, table in vars(other).items() if name.startswith("_")}
        vars(self).update(_copied(tables))

    def refresh(self) -> bool:
        """Catch up with every writer. Returns whether anything read before may be out of date."""
        head, self._fetched = self.log.head(), {}
        kept = len(self.records) + len(self._keys) + len(self._whole_entities)
        kept += len(self._inbound) + len(self._valued) + len(self._touching)
        is_near = 0 <= head - self.head <= len(self.records)  # else starting afresh is quicker
        if kept > MOST_KEPT or not is_near:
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
            self.adopt(rows)
            self._pointers.clear()
            for row in rows:
                self._file(row)
            self.listener(rows)
            self.head += len(rows)
        except BaseException:  # such as Ctrl-C, which would leave it half done
            self.clear()
            raise

    def _file(self, row: Record) -> None:
        seq, op, entity, attribute, value, _, frame = row[: FRAME + 1]
        if not self._used_attributes.get((frame, attribute)):
            self._used_attributes[frame, attribute] = True
            if self._catalogue is not None:
                self._catalogue.setdefault(frame, set()).add(attribute)
        if frame in self._whole_frames:
            self._whole_entities.setdefault((frame, entity), [])
        for (within, prefix), starts in self._starts.items():
            if within == frame and entity.startswith(prefix):
                insort(starts, (row[VALID_FROM], entity))
        if op != RETRACT:
            self._file_under_key(seq, frame, entity, attribute if op == ASSERT else NOT_ASSERTING)
        if op != ASSERT:
            self._used_ops[op, frame] = True
            found = [self._ops.get((op, frame))]
        else:
            found = [self._columns.get((frame, attribute)), self._inbound.get((frame, value))]
            if self._valued:
                found.append(self._valued.get((frame, attribute, value)))
            if (ends := self._small.get(attribute)) is not None:
                found += [ends.setdefault(end, []) for end in {entity, value}]
            elif self._touching:
                found += [self._touching.get((attribute, end)) for end in {entity, value}]
            for attributes, known in self._ends.items():
                if attribute in attributes and isinstance(known, set):
                    known.update((entity, value))
        if self._detailed:
            found += map(self._detailed.get, rare_fields(row))
        for seqs in found:
            if seqs is not None:
                seqs.append(seq)

    def _file_under_key(self, seq: int, frame: str, entity: str, name: str) -> None:
        names = self._whole_entities.get((frame, entity))
        if names is not None:
            self._keys.setdefault((frame, entity, name), []).append(seq)
            if name and name not in names:
                names.append(name)
        elif (frame, name) in self._whole_columns:
            self._keys.setdefault((frame, entity, name), []).append(seq)
        elif (seqs := self._keys.get((frame, entity, name))) is not None:
            seqs.append(seq)

    def adopt(self, rows: Sequence[Record]) -> None:
        """Hold some rows. Any retraction of them must be among them, or held already."""
        records = self.records
        for row in reversed(rows):  # retractions first, in case Ctrl-C stops this halfway
            if row[TARGET] and row[OP] == RETRACT:
                known = self._retractions.setdefault(row[TARGET], [])
                if row[SEQ] not in known:
                    known.append(row[SEQ])
            records[row[SEQ]] = row

    def _load(self, condition: str, *parameters: Any) -> list[Record]:
        rows = self.log.select(f"{condition} AND +seq <= ?", (*parameters, self.head), self.records)
        self.adopt(rows)
        return rows

    def _file_whole(self, frame: str, rows: Sequence[Record]) -> None:
        """File all the rows that some entities have in a frame."""
        keys: dict[tuple[str, str, str], list[int]] = {}
        for row in rows:
            if row[OP] != RETRACT:
                name = row[ATTRIBUTE] if row[OP] == ASSERT else NOT_ASSERTING
                keys.setdefault((frame, row[ENTITY], name), []).append(row[SEQ])
        entities: dict[tuple[str, str], list[str]] = {}
        for _, entity, name in keys:
            entities.setdefault((frame, entity), []).extend([name] if name else [])
        _put_in_order(keys.values())
        self._keys.update(keys)
        self._whole_entities.update(entities)

    def _file_column(self, frame: str, attribute: str, rows: Sequence[Record]) -> list[int]:
        """File all the rows that an attribute has in a frame. Returns its assertions."""
        keys: dict[str, list[int]] = defaultdict(list)
        asserted = [row for row in rows if row[OP] == ASSERT]
        for row in asserted:
            keys[row[ENTITY]].append(row[SEQ])
        _put_in_order(keys.values())
        self._keys.update({(frame, entity, attribute): seqs for entity, seqs in keys.items()})
        self._whole_columns.add((frame, attribute))
        found = self._columns[frame, attribute] = [row[SEQ] for row in asserted]
        return found
