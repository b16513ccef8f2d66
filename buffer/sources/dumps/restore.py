"""Checks a dump and appends its rows, inside a write that someone else has opened."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...common.values import to_json
from ...errors import BadArgument, BadFile, Problem, Rejected, choose
from ...log import journal, record
from ...log.erasing import last_erasure, overwritten_seqs
from ...log.record import ERASED, RETRACT, UNDO, Row, is_native
from ...log.searches import row_at
from ...log.soundness import check_settings
from ...log.store import UNDATED_UNTIL, Batch
from ...text import brief
from ...world.gate import Write, stored_receipt
from ...world.items import checked_text
from ..files import Entry
from .rows import checked_number, fields_of, row_of

MARK = "fabulog_dump"
DUMP_VERSION = 1
PAGE = 5000
_FIXED = ("world_id", "mode", "zone")


def _refusal(place: str, reason: object) -> BadFile:
    return BadFile(f"{place}: {str(reason).rstrip('.')}. Nothing was written.")


def _checked_settings(header: Any) -> dict[str, Any]:
    if not isinstance(header, dict) or type(header.get(MARK)) is not int:
        raise BadArgument("this is not the first line of a dump; make one with `fabulog export`")
    if header[MARK] != DUMP_VERSION:
        raise BadArgument(
            f"this dump is in format {header[MARK]}, and this fabulog reads {DUMP_VERSION}; "
            "upgrade fabulog"
        )
    settings = header.get("settings")
    if not isinstance(settings, dict) or not {*_FIXED, "cursor"} <= settings.keys():
        raise BadArgument(f"settings must give {', '.join(_FIXED)} and cursor")
    checked_text(settings["world_id"], "world_id")
    choose("mode", settings["mode"], ("fiction", "tracking"))
    checked_number(settings["cursor"])
    for name, value in settings.items():
        if journal.is_reserved(name):
            raise BadArgument(f"settings: {brief(name)} is the file's own")
        if not isinstance(value, str | None):
            checked_number(value)
        checked_text(f"{name}{value}", "a setting")
    try:
        check_settings(settings)
    except ValueError as error:
        raise BadArgument(f"settings: {error}") from None
    return settings


def _checked_batch(fields: dict[str, Any]) -> Batch:
    key, digest = checked_text(fields["retry_key"], "retry_key"), fields.get("digest")
    if not isinstance(digest, str) or not digest.isascii():
        raise BadArgument("digest: it must be ASCII text")
    batch = Batch(key, digest, fields.get("receipt", ""))
    try:
        type(receipt := stored_receipt(batch)).model_validate(receipt.__dict__)
    except (ValueError, TypeError, KeyError):
        raise BadArgument("receipt: this is not the JSON text of a receipt") from None
    return batch


class Restoration:
    def __init__(self, write: Write, name: str) -> None:
        self.write, self.log = write, write.log
        self.start = self.log.head()
        self.place = name  # of the line in hand
        self.name = name
        self.rows = self.keys = 0
        self.edited = False
        undone = self.log.batches("undone:*")
        self._set_aside = {each._replace(key=journal.as_given(each.key)[0]) for each in undone}
        self._clashes: list[Batch] = []
        self.erasure, self.overwritten = last_erasure(self.log), overwritten_seqs(self.log)

    def run(self, entries: Iterable[Entry]) -> range:
        """Returns the seqs of the rows that it added."""
        lines = self._fields(entries)
        try:
            settings = _checked_settings(next(lines, None))
            if self.start:
                self._check_same_world(settings)
            rows = self._rows(lines)
            ours = self.log.scan(0, self.start)
            undated = max(settings.get(UNDATED_UNTIL, 0), self.log.undated_until)
            for row, theirs in zip(ours, rows, strict=False):
                if theirs.seq in self.overwritten and theirs.recorded_at == row[record.RECORDED_AT]:
                    continue  # an older dump still has what was erased here
                if theirs.op == ERASED:
                    raise BadArgument(
                        f"a:{theirs.seq} has since been erased, and this copy still holds it; "
                        "import the dump into a new file, and delete this one"
                    )
                one, other = (fields_of(record.as_read(each, undated)) for each in (row, theirs))
                if one != other or row[record.EXACT] != theirs.exact:
                    raise BadArgument(
                        f"a:{theirs.seq} is another row in this world, so the two have gone "
                        "different ways; import the dump into a new file"
                    )
            while page := list(itertools.islice(rows, PAGE)):
                self.log.append(page)
                self._check_retractions(page)
        except BadArgument as error:
            raise _refusal(self.place, error) from None
        if self.rows > self.start or not self.start:
            for name, value in settings.items():
                self.log.set(name, value)
        self.write.reasoner.rewind()
        self.write.own_after = max(self.start, self.rows)
        self.log.forget_changes()
        self.write.reasoner.read_settings()
        added = range(self.start + 1, self.rows + 1)
        if self.edited:
            self._judge(added)
        return added

    def _fields(self, entries: Iterable[Entry]) -> Iterator[dict[str, Any]]:
        for self.place, item in entries:
            if not isinstance(item, dict):
                raise BadArgument(item if isinstance(item, Exception) else "this is not an object")
            yield item

    def _check_same_world(self, settings: dict[str, Any]) -> None:
        ours = self.log.settings()
        for name in _FIXED:
            if settings[name] != ours[name]:
                raise BadArgument(
                    f"this dump is of another world (its {name} is {brief(settings[name])}, not "
                    f"{brief(ours[name])}); import it into a new file"
                )

    def _rows(self, lines: Iterator[dict[str, Any]]) -> Iterator[Row]:
        checksum = hashlib.sha256()
        for fields in lines:
            if "end_of_dump" in fields:
                self._check_end(fields["end_of_dump"], checksum.hexdigest())
                if next(lines, None) is not None:
                    raise BadArgument(
                        "the dump has ended; put further facts in a file of their own"
                    )
                return
            if "retry_key" in fields:
                self.keys += 1
                self._remember(_checked_batch(fields))
            else:
                self.rows += 1
                checksum.update(checked_bytes(fields))
                yield row_of(fields, self.rows)
        raise BadArgument("the dump is cut short after this line; export or copy it again")

    def _check_end(self, end: Any, checksum: str) -> None:
        counts = {"rows": self.rows, "retry_keys": self.keys}
        for name, count in counts.items():
            if not isinstance(end, dict) or end.get(name) != count:
                raise BadArgument(
                    f"the dump holds {count} {name}, but its last line says otherwise; "
                    "export or copy it again"
                )
        self.edited = end.get("sha256") != checksum
        for batch in self._clashes:
            self._remember(batch, is_last_try=True)
        try:
            writes = list(map(journal.checked, json.loads(end.get("writes", "[]"))))
        except (ValueError, TypeError, RecursionError):
            raise BadArgument("writes: this is not the record of a world's writes") from None
        known = {entry.name for entry in journal.entries(self.log)}
        is_newer = self.rows > self.start or not self.start
        for entry in writes if is_newer and not self.edited else ():
            if entry.name not in known and self.start <= entry.start and entry.end <= self.rows:
                journal.keep(self.log, entry)

    def _remember(self, batch: Batch, *, is_last_try: bool = False) -> None:
        if self.erasure and stored_receipt(batch).head < self.erasure:
            return  # this world has it, less any erased words
        own, undone = journal.as_given(batch.key)
        if undone and self.rows > self.start and self.log.batch(own) == batch._replace(key=own):
            self.log.drop_batch(own)
        earlier = self.log.batch(batch.key)
        if self.rows <= self.start and self.start and (undone or batch in self._set_aside):
            return  # this world has undone or redone it since
        if earlier is None:
            self.log.remember(batch)
        elif earlier != batch and not is_last_try:  # the dump may yet say that ours was undone
            self._clashes.append(batch)
        elif earlier.digest != batch.digest:
            raise BadArgument(f"the retry key {brief(batch.key)} was used for other content")

    def _check_retractions(self, page: list[Row]) -> None:
        for row in page:
            if row.op == RETRACT:
                target = Row(*row_at(self.log, row.target))
                value = target.value if is_native(target.value) else ""
                expected = target.entity, target.attribute, value, target.frame
                is_lift = row.value_type == UNDO and target.op == RETRACT
                last = Row(*row_at(self.log, target.target)) if is_lift else target
                if last.op == RETRACT or expected != (*row[2:5], row.frame):
                    raise _refusal(
                        f"{self.name}, row a:{row.seq}",
                        f"a retraction must repeat the entity, attribute, value and frame of its "
                        f"target, a:{row.target}, which cannot itself be a retraction",
                    )

    def _judge(self, added: range) -> None:
        """An untouched dump passed the gate once, batch by batch. An edited one faces it again."""
        if refused := self.write.refusals(added):
            raise Rejected(
                [
                    Problem(seq - 1, field, reason, f"{self.name}, row a:{seq}")
                    for seq, field, reason in refused
                ]
            )
        self.write.view().queries()  # saved rules must still compile


def checked_bytes(fields: Any) -> bytes:
    try:
        return to_json(fields).encode()
    except UnicodeEncodeError:
        raise BadArgument("this line holds a broken character") from None
