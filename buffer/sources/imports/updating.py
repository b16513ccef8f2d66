"""Brings a world up to date with files of items: adds what is new, and withdraws what is gone."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ...common.ids import CANON, DECLARATION, row_seq
from ...common.times import ALWAYS
from ...log import record
from ...log.record import ORIGIN, Record
from ...log.searches import seqs_of
from ...log.texts import Paragraph
from ...verbs.writes.erasure.marks import Marks
from ...world.gate import withdrawal
from ...world.items import Draft
from ...world.models import Receipt
from ..books.reader.keeping import keep_text
from ..files import Entry
from ..intake.batch import Batch
from .erased import drop_erased_labels, unerased_text, without_erased
from .origins import Origins
from .sheet_cells import Said, place_new_cells
from .statements import CORRECTION, UNDATED, Statement, distinct, draft_of, paired
from .syncing import GONE, MOVED, Sync


@dataclass
class Edition:
    """A file as it is now. `new` is what it has gained, and `gone` what it has dropped."""

    name: str
    origin: str
    entries: list[Entry]
    in_ids: bool
    is_cited: bool = False  # findings name its rows by their lines
    details: list[dict[str, Any]] = field(default_factory=list)  # for each entry, if for any
    fingerprint: str = ""
    is_prose: bool = False  # read with the other files of its book, among which facts may move
    text: list[Paragraph] = field(default_factory=list)
    repeated: dict[Statement, Statement] = field(default_factory=dict)
    gone: list[Statement] = field(default_factory=list)
    new: list[Statement] = field(default_factory=list)
    added: int = 0
    withdrawn: int = 0
    left_out: int = 0  # because they were erased


class Update:
    def __init__(self, batch: Batch, origins: Origins, *, sync: bool, again: bool) -> None:
        self.batch, self.write, self.origins = batch, batch.write, origins
        self.sync, self.again = sync, again
        self.warnings: list[str] = []
        self.marks = None if again else Marks(self.write.log)
        self.retracted = origins.retracted() if origins.held else set()
        self.called: Said = {}
        self.book: set[str] = set()
        self.rows: dict[int, Record] = {}
        self.by_seq: dict[int, Statement] = {}
        self.current: dict[str, list[Statement]] = {}

    def _held(self, origin: str) -> list[Statement]:
        if origin not in self.current:
            seqs = self.origins.held.get(origin, set())
            for row in self.origins.rows(seqs - self.rows.keys()):
                self.rows[row[record.SEQ]] = row
                self.by_seq[row[record.SEQ]] = Statement.of_row(row)
            self.current[origin] = [self.by_seq[seq] for seq in sorted(seqs)]
        return self.current[origin]

    def run(self, editions: list[Edition]) -> Receipt:
        sync = Sync(self.origins, {each.origin for each in editions}) if self.sync else None
        self.book = {each.origin for each in editions if each.is_prose}
        entries: list[Entry] = []
        owners: list[int] = []
        for position, edition in enumerate(editions):
            entries += edition.entries
            owners += [position] * len(edition.entries)
            self._held(edition.origin)
        in_ids = {number for number, owner in enumerate(owners) if editions[owner].in_ids}
        own = list(self.rows.values())
        remainder = sync.set_aside() if sync else None
        drafts = self.batch.read(entries, in_ids=in_ids, own=own, remainder=remainder)
        details = [each for e in editions for each in e.details or [{}] * len(e.entries)]
        for draft in drafts:
            if more := details[self.batch.entry_of[draft.number]]:
                draft.details = (draft.details or {}) | more
        self.called = place_new_cells(self.batch, entries, drafts, sync.replaced if sync else ())
        said: list[list[Statement]] = [[] for _ in editions]
        for each in self._statements(drafts):
            assert each.draft
            said[owners[self.batch.entry_of[each.draft.number]]].append(each)
        said = list(map(distinct, said))
        if any(list(map(self._has_moved, editions, said))) and sync:
            return self.run(editions)  # its old rows must have no say in how it is read
        for edition, statements in zip(editions, said, strict=True):
            self._compare(edition, self._unerased(edition, statements))
        if sync:
            receipt = self._sync(sync, editions, drafts)
        else:
            receipt = self._add(editions, {each: e.origin for e in editions for each in e.new})
            self._keep_lists(editions)
        if self.marks:
            drop_erased_labels(self.marks, self.write)
        for edition in editions:
            is_behind = receipt.rejected or edition.left_out or (edition.gone and not sync)
            is_behind = is_behind and not edition.is_prose
            self.origins.keep_fingerprint(edition.origin, "" if is_behind else edition.fingerprint)
        for edition, statements in zip(editions, said, strict=True):
            if edition.is_cited:
                self.origins.keep_places(edition.origin, self._places(edition))
            # Without --sync, the old rows stay, and their places may not be those of the new text.
            is_mixed = edition.gone and not sync
            has_text = edition.text or edition.origin.lower().endswith((".entities", ".quotes"))
            if edition.is_prose or (has_text and not is_mixed):
                self._keep_text(edition, [each.draft for each in statements if each.draft])
        return receipt

    def _keep_text(self, edition: Edition, drafts: list[Draft]) -> None:
        text = unerased_text(self.marks, edition.text, drafts) if self.marks else edition.text
        frame = self.batch.reader.defaults.get("frame", CANON)
        if not edition.is_prose:  # either table brings the one text, which has its times
            keep_text(self.write, f"{edition.origin.rpartition('.')[0]}.tokens", frame, text)
            return
        placed = []
        for draft in drafts:
            place = self.batch.places[draft.number].removeprefix(edition.name.rstrip("/"))
            placed.append(((place.rpartition(":")[0], (draft.details or {}).get("line", 0)), draft))
        keep_text(self.write, edition.origin, frame, text, placed)

    def _unerased(self, edition: Edition, said: list[Statement]) -> list[Statement]:
        kept = without_erased(self.marks, said, self._held(edition.origin)) if self.marks else said
        edition.left_out = len(said) - len(kept)
        if edition.left_out:
            self.warnings.append(
                f"{edition.name} still says {edition.left_out:,} of the facts that were erased, "
                "which were left out; delete them from the file, or give --again to write them"
            )
        return kept

    def _keep_lists(self, editions: list[Edition]) -> None:
        """An empty file gets a list too, which keeps its turn among the files."""
        for origin in [*(edition.origin for edition in editions), *self.origins.held]:
            if origin in self.current:
                self.origins.keep(origin, {each.seq for each in self.current[origin]} - {0})

    def _sync(self, sync: Sync, editions: list[Edition], drafts: list[Draft]) -> Receipt:
        """Make the rows that stand those that a fresh import would write, in its order."""
        wanted: dict[Statement, str] = {}
        for origin in dict.fromkeys([*self.origins.held, *self.current]):
            for each in self._held(origin):
                wanted.setdefault(each, origin)
        dropped = self._dropped(editions)
        again, restored = sync.to_write_again(list(wanted), [old for _, old in dropped])
        gone = {old.seq: f"{GONE}{edition.origin}" for edition, old in dropped}
        for edition, old in dropped:
            edition.withdrawn += old.seq not in self.retracted
        self._withdraw(gone | {each.seq: MOVED for each in [*again, *restored]})
        numbers = {
            old: s.draft.number for e in editions for s, old in e.repeated.items() if s.draft
        }
        was = {each: each.seq for each in again}
        for each in [*restored, *again]:
            each.draft = draft_of(sync.rows[each.seq])
            each.seq, each.draft.number = 0, len(self.batch.places)
            place = self.batch.places[numbers[each]] if each in numbers else wanted.get(each, "")
            self.batch.places.append(place)
        unwritten = {each: origin for each, origin in wanted.items() if not each.seq}
        receipt = self._add(editions, dict.fromkeys(restored, "") | unwritten)
        self._keep_lists(editions)
        moved = {seq: each.seq for each, seq in was.items()}
        for origin in sorted(self.current.keys() - {edition.origin for edition in editions}):
            places = self.origins.places.within(origin)
            self.origins.keep_places(origin, {moved.get(s, s): at for s, at in places.items()})
        sync.finish(self.batch, drafts)
        return receipt

    def _places(self, edition: Edition) -> dict[int, str]:
        rows = {**{each: each for each in edition.new}, **edition.repeated}
        name = edition.name.rstrip("/")
        stem = os.path.splitext(name)[0]

        def part(place: str) -> str:
            is_beside = place.startswith(f"{stem}.") and not place.startswith(name)
            return place.removeprefix(stem if is_beside else name)

        return {
            row.seq: part(self.batch.places[said.draft.number])
            for said, row in rows.items()
            if said.draft and row.seq
        }

    def _statements(self, drafts: list[Draft]) -> Iterator[Statement]:
        at = self.batch.at
        cursor, timeless = self.write.cursor(at.start if at else None), self.batch.is_timeless
        for d in drafts:
            main = Statement.of_draft(d, cursor, timeless=timeless(d.entity, d.attribute))
            yield main
            for entity, alias in d.aliases:
                lasts = timeless(entity, "alias")
                since = ALWAYS if lasts else d.valid_from
                draft = Draft(d.number, entity, "alias", alias, "literal", d.frame, since)
                draft = replace(draft, told_at=d.told_at, status=d.status, source=d.source)
                yield replace(Statement.of_draft(draft, cursor, timeless=lasts), given_with=main)
            for entity, name, value in d.riders:
                draft = Draft(d.number, entity, name, value, "literal", CANON, ALWAYS)
                if not entity.startswith(DECLARATION):
                    draft = replace(draft, value_type="entity", frame=d.frame, told_at=d.told_at)
                yield replace(Statement.of_draft(draft, cursor, timeless=True), given_with=main)
            d.aliases, d.riders = (), ()

    def _has_moved(self, edition: Edition, said: list[Statement]) -> bool:
        """Give a file its old name, if it is one that was imported from another folder."""
        if edition.origin not in self.origins.held:
            for old in sorted({*self.origins.vanished_namesakes(edition.origin)} - self.book):
                unchanged = paired(said, self._held(old), any_time=True)
                if 2 * len(unchanged) >= len(self._held(old)) > 0:
                    edition.origin = old
                    return True
        return False

    def _compare(self, edition: Edition, said: list[Statement]) -> None:
        any_time = self.batch.at is None
        held = self._held(edition.origin)
        pairs = {} if self.again else paired(said, held, any_time=any_time)
        if self.sync:  # what has no time starts at 0 among numbers, and always among dates
            pairs = {s: old for s, old in pairs.items() if {old.start, s.start} != {0, ALWAYS}}
        kept = set(pairs.values())
        edition.gone = [old for old in held if old not in kept]
        if not self.again:
            pairs |= self._said_elsewhere(edition, said, pairs)
        edition.repeated = pairs
        edition.new = [each for each in said if each not in pairs]
        staying = [] if self.sync else edition.gone
        self.current[edition.origin] = [*staying, *(pairs.get(each, each) for each in said)]
        if staying and any_time and not self.again and not self.batch.reader.problems:
            self.warnings.append(
                f"{edition.name} no longer says {len(staying):,} of the facts that it brought "
                "before; give --sync to withdraw them"
            )

    def _said_elsewhere(
        self, edition: Edition, said: list[Statement], pairs: dict[Statement, Statement]
    ) -> dict[Statement, Statement]:
        """Another file's delta is the same delta only if this file is a copy of that one."""
        shared: dict[Statement, Statement] = {}
        own = set(self.current[edition.origin])
        for other in self._related(edition.origin, [s for s in said if s not in pairs]):
            wanted = [each for each in said if each not in pairs and each not in shared]
            held = self._held(other)
            is_copy = len(paired(said, held, any_time=self.batch.at is None)) == len(held)
            offered = [
                old
                for old in held
                if old not in own and (is_copy or not (old.is_delta or old.seq in self.retracted))
            ]
            found = paired(wanted, offered, any_time=is_copy and self.batch.at is None)
            shared |= found
            own |= set(found.values())
            if any(each.is_delta for each in found):
                self.warnings.append(
                    f"{edition.name} repeats all of {other}, so their deltas count once; give "
                    "--again if they are new"
                )
            is_new = edition.origin not in self.origins.held
            if found and self.sync and is_new and other not in self.book:
                self.warnings.append(
                    f"{edition.name} is new here, and overlaps {other}; if it replaces that file, "
                    f"import it with --sync --as {other}"
                )
        return shared

    def _related(self, origin: str, wanted: list[Statement]) -> list[str]:
        """Return the other files that mention the same entities."""
        others = (self.origins.held.keys() | self.current.keys()) - {origin}
        if not (others and wanted):
            return []
        seqs = {
            seq
            for entity in {each.key[0] for each in wanted}
            for seq in seqs_of(self.write.log, entity)
        }
        return sorted(o for o in others if o in self.current or seqs & self.origins.held[o])

    def _dropped(self, editions: list[Edition]) -> list[tuple[Edition, Statement]]:
        """The rows that no file stands behind any longer."""
        holders = self.origins.held | {o: {s.seq for s in held} for o, held in self.current.items()}
        dropped: dict[int, tuple[Edition, Statement]] = {}
        for edition in editions:
            gone = {old.seq for old in edition.gone} - {0}
            for other, seqs in sorted(holders.items()):
                if shared := gone & seqs:
                    gone -= shared
                if shared and other not in self.book:
                    self.warnings.append(
                        f"{len(shared):,} of the facts gone from {edition.name} stay, because "
                        f"{other} says them too"
                    )
            dropped |= {seq: (edition, self.by_seq[seq]) for seq in gone}
        return [dropped[seq] for seq in sorted(dropped)]

    def _withdraw(self, reasons: dict[int, str]) -> None:
        rows = self.origins.rows(reasons.keys() - self.retracted)
        if drafts := [withdrawal(n, row, reasons[row[record.SEQ]]) for n, row in enumerate(rows)]:
            self.write.admit(drafts)

    def _add(self, editions: list[Edition], origins: dict[Statement, str]) -> Receipt:
        """A new alias is written with its fact if that is new too, so both are kept or neither."""
        riders: dict[Statement, list[Statement]] = {}
        drafts: list[Draft] = []
        for each, origin in origins.items():
            assert each.draft
            draft, main = each.draft, each.given_with
            if draft.attribute == "alias" and main and main.draft and main in riders:
                riders[main].append(each)
                main.draft.aliases += ((draft.entity, draft.value),)
                continue
            if main:
                draft.number = self.batch.another_number(draft.number)
            marks = {ORIGIN: origin, UNDATED: each.undated, CORRECTION: each.is_correction}
            draft.details = (draft.details or {}) | {k: mark for k, mark in marks.items() if mark}
            riders[each] = []
            drafts.append(draft)
        receipt = self.batch.admit(drafts, naming=not self.sync)
        accepted = {d.number for d in drafts} - {problem.item for problem in receipt.rejected}
        ids = dict(zip(sorted(accepted), receipt.ids, strict=True))
        for (main, aliases), draft in zip(riders.items(), drafts, strict=True):
            if seq := row_seq(ids.get(draft.number)):
                for offset, each in enumerate([main, *aliases]):
                    each.seq = seq + offset
        for edition in editions:
            written = [each for each in edition.new if each in riders and each.seq]
            edition.added = sum(each.given_with not in riders for each in written)
        return receipt
