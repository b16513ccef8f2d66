"""Imports a pbuffer dump.

pbuffer says things about a row in further rows, whose entity is that row's id. What they say
becomes fields of the row itself, and they stay as inert notes, so that every row keeps its number.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Iterable
from typing import Any

from ...common.ids import CANON, DECLARATION, WORLD, is_id, row_id, row_seq, spelt_as_id
from ...common.times import ALWAYS, read_number
from ...common.values import to_json
from ...errors import BadArgument, Problem, Rejected
from ...log.record import ASSERT, NOTE, RETRACT, Row, is_native, stored_value, with_details
from ...text import brief
from ...world.gate import Write, stored_receipt
from ...world.items import ItemReader, checked_text
from ...world.models import Receipt
from ..files import Entry
from .dump import receipt_for

_ITEM_FIELDS = (
    "entity", "attribute", "value", "value_type", "valid_from", "valid_to", "frame", "status",
    "confidence",
)  # fmt: skip
_MARK_LENGTH = 12


def is_row(item: Any) -> bool:
    return isinstance(item, dict) and {"id", "seq", "asserted_at"} <= item.keys()


def _mark(item: Any) -> str:
    text = to_json(item, sort_keys=True) if isinstance(item, dict) else str(item)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_MARK_LENGTH]


class _Refused(Exception):
    pass


class PbufferImport:
    def __init__(self, write: Write, entries: Iterable[Entry], *, skip_bad: bool) -> None:
        self.write, self.skip_bad = write, skip_bad
        self.entries = list(entries)
        self.origin = self.entries[0].item.get("world_id")
        self.start = write.index.head
        self.reader = ItemReader("", write.reasoner.chronology, {})
        self.seqs: dict[str, int] = {}  # their id -> our seq
        self.numbers: dict[int, int] = {}  # our seq -> the entry that a new row came from
        self.rows: dict[int, Row] = {}
        self.problems: list[Problem] = []
        self.warnings: list[str] = []

    def run(self) -> Receipt:
        marks = "".join(_mark(entry.item) for entry in self.entries)
        prefix = f"pbuffer:{_mark(self.origin)}:"
        known = self._imported_before(prefix, marks)
        if len(known) >= len(self.entries):
            return receipt_for((), self.start, replayed=True)
        seqs = [*known, *range(self.start + 1, self.start + 1 + len(self.entries) - len(known))]
        self.numbers = {seq: number for number, seq in enumerate(seqs) if seq > self.start}
        for number, seq in enumerate(seqs):
            item = self.entries[number].item
            if seq > self.start:
                self._check_order(number)
                self.rows[seq] = self._row(number, seq, item)
            if is_row(item):
                self.seqs[str(item["id"])] = seq
        self._annotate()
        self._append()
        if not self.start:
            with contextlib.suppress(BadArgument):
                self.write.log.set("world_id", checked_text(self.origin))
                self.write.reasoner.read_settings()
        timed = any(row.attribute == "learned_at_wallclock" for row in self.rows.values())
        if timed and not self.write.reasoner.tracking:
            self._warn(0, "this world tracked real things; a new one can take --mode tracking")
        head = self.write.head
        self.write.remember(prefix + _mark(marks), marks, receipt_for(seqs, head))
        return receipt_for(self.rows, head, rejected=self.problems, warnings=self.warnings)

    def _imported_before(self, prefix: str, marks: str) -> list[int]:
        """Our seqs for the rows that a longer or shorter dump of the same log has brought."""
        earlier = [
            [int(id[2:]) for id in stored_receipt(batch).ids]
            for batch in self.write.log.batches()
            if batch.key.startswith(prefix)
            and (marks.startswith(batch.digest) or batch.digest.startswith(marks))
        ]
        return max(earlier, key=len, default=[])

    def _check_order(self, number: int) -> None:
        before = self.entries[number - 1].item if number else {"id": "", "seq": 0, "asserted_at": 0}
        item = self.entries[number].item
        if is_row(before) and is_row(item):
            expected = row_id((row_seq(before["id"]) or 0) + 1)
            if item["id"] != expected:
                reason = f"{brief(item['id'])} stands where {expected} should; lines are missing"
                self._refuse(number, "id", f"{reason} or out of order")

    def _warn(self, number: int, text: str) -> None:
        self.warnings.append(f"{self.entries[number].place}: {text}")

    def _refuse(self, number: int, field: str, reason: object) -> None:
        self.problems.append(Problem(number, field, str(reason), self.entries[number].place))

    def _note(self, seq: int, subject: str, attribute: str, value: Any) -> Row:
        try:
            value, exact = stored_value(value)
            checked_text(exact or str(value))
        except BadArgument:
            value, exact = json.dumps(value, default=str), ""
        return Row(
            seq, NOTE, subject, attribute, value, "literal", CANON,
            recorded_at=float(self.write.now), exact=exact,
        )  # fmt: skip

    def _set_aside(self, seq: int) -> Row:
        """A row that cannot be a fact here is kept as text, where no read sees it."""
        text = json.dumps(self.entries[self.numbers[seq]].item, default=str)
        return self._note(seq, WORLD, "not_imported", text)

    def _row(self, number: int, seq: int, item: Any) -> Row:
        if isinstance(item, Exception):
            self._refuse(number, "line", item)
        elif not is_row(item):
            self._refuse(
                number, "line", "this is not a pbuffer row; give items a file of their own"
            )
        elif item.get("world_id") != self.origin:
            self._refuse(number, "world_id", f"the dump's other rows are from {brief(self.origin)}")
        elif str(item["id"]) in self.seqs:
            self._refuse(number, "id", f"{brief(item['id'])} is the id of an earlier row")
        elif row_seq(item.get("entity")):
            return self._about_a_row(number, seq, item)
        elif item.get("value", "") is None:
            self._warn(number, "null is not a value, so this row is kept only as a note")
        else:
            return self._fact(number, seq, item)
        return self._set_aside(seq)

    def _fact(self, number: int, seq: int, item: dict[str, Any]) -> Row:
        fields = {name: item.get(name) for name in _ITEM_FIELDS}
        generated = fields["status"] == "generated" and fields.pop("status")
        value = fields["value"]
        if fields["value_type"] == "entity" and isinstance(value, str):
            if value in self.seqs:
                fields["value"] = row_id(self.seqs[value])
            elif not is_id(spelt_as_id(value)):
                fields["value_type"] = "literal"
                self._warn(number, f"{brief(value, 40)} is typed as an entity; it is read as text")
        draft = self.reader.read(number, fields)
        while self.reader.problems:
            self._refuse(*self.reader.problems.pop(0)[:3])
        if draft is None:
            return self._set_aside(seq)
        start = ALWAYS if draft.valid_from is None else draft.valid_from
        if draft.valid_to <= start:
            self._refuse(number, "valid_to", f"it must be after the fact's start, {start}")
            return self._set_aside(seq)
        row = Row(
            seq, ASSERT, draft.entity, draft.attribute, draft.value, draft.value_type, draft.frame,
            start, draft.valid_to, status="generated" if generated else draft.status,
            confidence=draft.confidence, recorded_at=float(self.write.now), exact=draft.exact,
        )  # fmt: skip
        return with_details(row, **draft.details or {})

    def _about_a_row(self, number: int, seq: int, item: dict[str, Any]) -> Row:
        target = self.seqs.get(item["entity"])
        try:
            attribute = self.reader.checks["attribute"](item.get("attribute"))
        except BadArgument as error:
            self._refuse(number, "attribute", error)
            return self._set_aside(seq)
        if target is None:
            self._refuse(number, "entity", f"the dump has no row {item['entity']} before this one")
            return self._set_aside(seq)
        note = self._note(seq, row_id(target), attribute, item.get("value"))._replace(target=target)
        if attribute == "resolved_by" and self._stored(target).attribute == "contents":
            return self._answer(self._stored(target), note, item.get("value"))
        if attribute != "retracts":
            return note
        if self._stored(target).op == RETRACT:
            self._warn(number, "a retraction cannot be retracted, so this is kept only as a note")
            return note
        reason = {"reason": note.value} if item.get("value") else {}
        return with_details(self._aimed(note._replace(op=RETRACT, value_type="")), **reason)

    def _answer(self, thunk: Row, note: Row, made: Any) -> Row:
        """Here a thunk is answered by a row on its own key, or it would be invented again."""
        ids = made if isinstance(made, list) else []
        rows = [self._stored(self.seqs[id]) for id in map(str, ids) if id in self.seqs]
        value, exact = stored_value(sorted({row.entity for row in rows}))
        answer = thunk._replace(seq=note.seq, value=value, exact=exact, details="")
        usable = thunk.value_type == "unresolved"
        return answer._replace(value_type="literal", status="generated") if usable else note

    def _stored(self, seq: int) -> Row:
        return self.rows.get(seq) or Row(*self.write.index.record(seq) or ())

    def _aimed(self, retraction: Row) -> Row:
        target = self._stored(retraction.target)
        value = target.value if is_native(target.value) else ""
        key = {"entity": target.entity, "attribute": target.attribute, "frame": target.frame}
        return retraction._replace(value=value, exact="", **key)  # type: ignore[arg-type]

    def _annotate(self) -> None:
        withdrawn = {row.target for row in self.rows.values() if row.op == RETRACT}
        self.problems = [p for p in self.problems if not self._excused(p, withdrawn)]
        said: dict[tuple[int, str], list[Any]] = {}
        for note in list(self.rows.values()):
            number = self.numbers[note.seq]
            if note.op == RETRACT and note.target <= self.start:
                target = self._stored(note.target)
                if target.op == NOTE and target.attribute in ("source", "caused_by"):
                    self._warn(number, self._too_late(target))
            if note.op != NOTE or note.seq in withdrawn or not note.target:
                continue
            if note.attribute == "learned_at_wallclock" and note.target in self.rows:
                with contextlib.suppress(BadArgument):
                    when = float(read_number(note.value))
                    self.rows[note.target] = self.rows[note.target]._replace(recorded_at=when)
            elif note.attribute in ("source", "caused_by"):
                try:
                    if note.target <= self.start:
                        raise BadArgument(self._too_late(note))
                    value = self.reader.checks[note.attribute](note.value)
                    said.setdefault((note.target, note.attribute), []).append(value)
                except BadArgument as error:
                    self._warn(number, f"{error}, so this is kept only as a note")
        for (seq, field), given in said.items():
            row, values = self.rows[seq], list(dict.fromkeys(given))
            if row.op == ASSERT:
                chain = "source_chain" if field == "source" else "causes"
                row = row._replace(**{field: values[0]})
                self.rows[seq] = with_details(row, **{chain: values}) if values[1:] else row

    def _excused(self, problem: Problem, withdrawn: set[int]) -> bool:
        """Whether the dump itself retracts a faulty fact, which then does no harm."""
        seq = self.start + 1 + problem.item - self.numbers[self.start + 1]
        return seq in withdrawn and problem.field in _ITEM_FIELDS

    @staticmethod
    def _too_late(note: Row) -> str:
        return f"{note.entity} was imported before, and its {note.attribute} cannot change"

    def _append(self) -> None:
        """Append the rows; set aside those that the gate refuses, and try again without them."""
        while True:
            with contextlib.suppress(_Refused), self.write.log.transaction():
                rows = self.rows.values()
                self.write.append([self._aimed(r) if r.op == RETRACT else r for r in rows])
                refused = self.write.refusals(self.rows)
                if not refused:
                    break
                raise _Refused
            self.write.reasoner.rewind()
            for seq, field, reason in refused:
                if self.rows[seq].entity.startswith(DECLARATION):  # theirs differ from ours
                    self._warn(self.numbers[seq], f"this declaration is left out: {reason}")
                else:
                    self._refuse(self.numbers[seq], field, reason)
            self.rows |= {seq: self._set_aside(seq) for seq, _, _ in refused}
        self.problems.sort()
        if self.problems and not self.skip_bad:
            raise Rejected(self.problems)
