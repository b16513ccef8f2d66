"""Brings a world up to date with files of items: adds what is new, and withdraws what is gone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ...common.ids import row_seq
from ...common.times import ALWAYS
from ...intake.batch import Batch
from ...intake.directory import ids_in, is_minted_name, standing
from ...intake.files import ORIGIN, Entry
from ...log import record
from ...log.record import Record
from ...log.searches import rows_with_attribute, seqs_of
from ...world.gate import withdrawal
from ...world.items import Draft
from ...world.models import Receipt
from .origins import Origins
from .statements import CORRECTION, UNDATED, Statement, distinct, paired, without_disturbed


@dataclass
class Edition:
    """A file as it is now. `new` is what it has gained, and `gone` what it has dropped."""

    name: str
    origin: str
    entries: list[Entry]
    in_ids: bool
    is_cited: bool = False  # findings name its rows by their lines
    details: list[dict[str, Any]] = field(default_factory=list)  # for each entry, if for any
    repeated: dict[Statement, Statement] = field(default_factory=dict)
    gone: list[Statement] = field(default_factory=list)
    new: list[Statement] = field(default_factory=list)
    added: int = 0
    withdrawn: int = 0


class Update:
    def __init__(self, batch: Batch, origins: Origins, *, sync: bool, again: bool) -> None:
        self.batch, self.write, self.origins = batch, batch.write, origins
        self.sync, self.again = sync, again
        self.warnings: list[str] = []
        self.retracted = origins.retracted() if origins.held else set()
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
        entries: list[Entry] = []
        owners: list[int] = []
        for position, edition in enumerate(editions):
            entries += edition.entries
            owners += [position] * len(edition.entries)
            self._held(edition.origin)
        in_ids = {number for number, owner in enumerate(owners) if editions[owner].in_ids}
        drafts = self.batch.read(
            entries, in_ids=in_ids, own=self.rows.values(), replacing=self.sync
        )
        details = [each for e in editions for each in e.details or [{}] * len(e.entries)]
        for draft in drafts:
            if more := details[self.batch.entry_of[draft.number]]:
                draft.details = (draft.details or {}) | more
        said: list[list[Statement]] = [[] for _ in editions]
        for each in self._statements(drafts):
            assert each.draft
            said[owners[self.batch.entry_of[each.draft.number]]].append(each)
        for edition, statements in zip(editions, said, strict=True):
            self._compare(edition, distinct(statements))
        dropped = self._dropped(editions)
        # A correction stays until the one that replaces it has had something to correct.
        self._withdraw([pair for pair in dropped if not pair[1].is_correction])
        receipt = self._add(editions)
        self._withdraw([pair for pair in dropped if pair[1].is_correction])
        self._forget_names([self.rows[old.seq] for _, old in dropped])
        for origin in dict.fromkeys(edition.origin for edition in editions):
            self.origins.keep(origin, {each.seq for each in self.current[origin]} - {0})
        for edition in editions:
            if edition.is_cited:
                self.origins.keep_places(edition.origin, self._places(edition))
        return receipt

    def _places(self, edition: Edition) -> dict[int, str]:
        rows = {**{each: each for each in edition.new}, **edition.repeated}
        return {
            row.seq: self.batch.places[said.draft.number].removeprefix(edition.name.rstrip("/"))
            for said, row in rows.items()
            if said.draft and row.seq
        }

    def _statements(self, drafts: list[Draft]) -> Iterator[Statement]:
        at = self.batch.at
        view, cursor = self.write.view(), self.write.cursor(at.start if at else None)

        def timeless(entity: str, attribute: str) -> bool:
            usual = view.call("timeless_by_default", attribute)
            return bool(usual and view.call("may_be_timeless", entity))

        for d in drafts:
            main = Statement.of_draft(d, cursor, timeless=timeless(d.entity, d.attribute))
            yield main
            for entity, alias in d.aliases:
                lasts = timeless(entity, "alias")
                since = ALWAYS if lasts else d.valid_from
                draft = Draft(d.number, entity, "alias", alias, "literal", d.frame, since)
                draft = replace(draft, told_at=d.told_at, status=d.status, source=d.source)
                yield replace(Statement.of_draft(draft, cursor, timeless=lasts), given_with=main)
            d.aliases = ()

    def _compare(self, edition: Edition, said: list[Statement]) -> None:
        any_time = self.batch.at is None
        if edition.origin not in self.origins.held and not self.current[edition.origin]:
            for old in self.origins.vanished_namesakes(edition.origin):
                if (
                    2 * len(paired(said, self._held(old), any_time=True))
                    >= len(self._held(old))
                    > 0
                ):
                    edition.origin = old  # the same file, in another folder
        held = self._held(edition.origin)
        pairs = {} if self.again else paired(said, held, any_time=any_time)
        if self.sync:
            pairs = self._undisturbed(said, held, pairs)
        kept = set(pairs.values())
        edition.gone = [old for old in held if old not in kept]
        if not self.again:
            pairs |= self._said_elsewhere(edition, said, pairs)
        edition.repeated = pairs
        edition.new = [each for each in said if each not in pairs]
        staying = [] if self.sync else edition.gone
        self.current[edition.origin] = [*staying, *pairs.values(), *edition.new]
        if staying and any_time and not self.again and not self.batch.reader.problems:
            self.warnings.append(
                f"{edition.name} no longer says {len(staying):,} of the facts that it brought "
                "before; give --sync to withdraw them"
            )

    def _undisturbed(
        self, said: list[Statement], held: list[Statement], pairs: dict[Statement, Statement]
    ) -> dict[Statement, Statement]:
        """What a correction withdrew comes back, if that correction is gone."""
        kept = set(pairs.values())
        undone = {old.key for old in held if old.is_correction and old not in kept}
        pairs = {
            each: old
            for each, old in pairs.items()
            if not (old.key in undone and old.seq in self.retracted)
            if not (old.start == 0 and each.start == ALWAYS)  # it had landed on 1970
        }
        return without_disturbed(said, pairs)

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
            if found and self.sync and edition.origin not in self.origins.held:
                self.warnings.append(
                    f"{edition.name} is new here, and overlaps {other}; if it replaces that file, "
                    f"import it with --sync --as {other}"
                )
        return shared

    def _related(self, origin: str, wanted: list[Statement]) -> list[str]:
        """The other files that speak of the same entities."""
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
        if not self.sync:
            return []
        holders = self.origins.held | {o: {s.seq for s in held} for o, held in self.current.items()}
        dropped: dict[int, tuple[Edition, Statement]] = {}
        for edition in editions:
            gone = {old.seq for old in edition.gone} - {0}
            for other, seqs in sorted(holders.items()):
                if shared := gone & seqs:
                    gone -= shared
                    self.warnings.append(
                        f"{len(shared):,} of the facts gone from {edition.name} stay, because "
                        f"{other} says them too"
                    )
            dropped |= {seq: (edition, self.by_seq[seq]) for seq in gone}
        return [dropped[seq] for seq in sorted(dropped)]

    def _withdraw(self, dropped: list[tuple[Edition, Statement]]) -> None:
        drafts: list[Draft] = []
        retracted = self.origins.retracted() if dropped else set()
        for edition, old in dropped:
            if old.seq not in retracted:
                reason = f"no longer in {edition.origin}"
                drafts.append(withdrawal(len(drafts), self.rows[old.seq], reason))
                edition.withdrawn += 1
        if drafts:
            self.write.admit(drafts)

    def _add(self, editions: list[Edition]) -> Receipt:
        """A new alias is written with its fact if that is new too, so both are kept or neither."""
        riders: dict[Statement, list[Statement]] = {}
        drafts: list[Draft] = []
        for edition in editions:
            for each in edition.new:
                assert each.draft
                draft = each.draft
                if each.given_with in riders and each.given_with.draft:
                    riders[each.given_with].append(each)
                    each.given_with.draft.aliases += ((draft.entity, draft.value),)
                    continue
                if each.given_with:
                    draft.number = self.batch.another_number(draft.number)
                marks = {UNDATED: each.undated, CORRECTION: each.is_correction}
                draft.details = (draft.details or {}) | {ORIGIN: edition.origin}
                draft.details |= {mark: True for mark in marks if marks[mark]}
                riders[each] = []
                drafts.append(draft)
        receipt = self.batch.admit(drafts)
        accepted = {d.number for d in drafts} - {problem.item for problem in receipt.rejected}
        ids = dict(zip(sorted(accepted), receipt.ids, strict=True))
        for (main, aliases), draft in zip(riders.items(), drafts, strict=True):
            if seq := row_seq(ids.get(draft.number)):
                for offset, each in enumerate([main, *aliases]):
                    each.seq = seq + offset
        for edition in editions:
            edition.added = sum(each in riders and each.seq > 0 for each in edition.new)
        return receipt

    def _forget_names(self, withdrawn: list[Record]) -> None:
        """A minted name goes with the last fact that speaks of its bearer."""
        log = self.write.log
        names = standing(self.write, rows_with_attribute(log, "name")) if withdrawn else []
        names = [row for row in names if is_minted_name(row)]
        orphans = set[str]().union(*map(ids_in, withdrawn)) & {row[record.ENTITY] for row in names}
        if not orphans:
            return
        for row in standing(self.write, list(log.scan(0, self.write.index.head))):
            if not is_minted_name(row):
                orphans -= ids_in(row)
        unused = (row for row in names if row[record.ENTITY] in orphans)
        self.write.admit([withdrawal(n, row, "no longer used") for n, row in enumerate(unused)])
