"""What a sync needs, beyond adding and dropping rows, to leave what a fresh import would.

The files are read as if they had never been imported. Rows whose meaning depends on those before
them are written again, and minted names, chapter labels and grains are worked out again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

from ...common.ids import CANON, DECLARATION
from ...common.times import ALWAYS
from ...log import record
from ...log.record import ATTRIBUTE, ENTITY, OP, ORIGIN, SEQ, TARGET, TOLD_AT, VALUE, Record
from ...verbs.writes.erasure.marks import Marks
from ...world.directory import Remainder, ids_in, is_minted_name
from ...world.gate import withdrawal
from ...world.items import Draft
from ..files import origin_of
from ..intake.batch import Batch, first_mentions, minted_name
from .origins import Origins
from .statements import Statement

# The reasons that imports give for their retractions. Any other is the user's.
GONE, UNUSED, MOVED, CORRECTED = "no longer in ", "no longer used", "written again", "corrected"
_IDENTITY = ("same_as", "distinct_from", "aka")


def _imported_names(rows: Collection[Record]) -> list[Record]:
    """Return the minted names that were written with a file's rows, and not with a DataFrame's."""
    firsts = {row[record.RECORDED_AT]: row for row in reversed(list(rows))}  # of each write
    return [
        row
        for row in rows
        if row[OP] == record.ASSERT and is_minted_name(row)
        if origin_of(row) or origin_of(firsts[row[record.RECORDED_AT]])
    ]


class Sync:
    def __init__(self, origins: Origins, synced: Collection[str]) -> None:
        self.origins, self.write = origins, origins.write
        self.rows = {row[SEQ]: row for row in self.write.log.scan(0, self.write.index.head)}
        self._claim_riders(synced)
        self.imported = set[int]().union(*origins.held.values())
        others = (seqs for name, seqs in origins.held.items() if name not in synced)
        self.replaced = self.imported.difference(*others)
        self.taken_back: set[int] = set()  # by the user
        self.corrected: dict[int, int] = {}  # a row -> the file's correction that withdrew it
        self._read_retractions()
        self.retracted = origins.retracted()
        self.names = _imported_names(self.rows.values())
        apart = self.replaced | self.retracted | {row[SEQ] for row in self.names}
        self.remaining = [
            row
            for seq, row in self.rows.items()
            if row[OP] != record.RETRACT and (seq not in apart or self._is_elsewhere(seq))
        ]

    def _claim_riders(self, synced: Collection[str]) -> None:
        """In older worlds, a row made by a field such as `arity` follows its item, unmarked."""
        older = (self.origins.held.keys() & synced) - self.origins.fingerprints.keys()
        are_all = self.origins.held.keys() <= set(synced)  # else another may need a declaration
        riders = ("maybe_same_as", *(("arity", "fold_policy") if are_all else ()))
        origin, written = None, None
        for seq, row in self.rows.items() if older else ():
            if row[record.DETAILS] or row[record.RECORDED_AT] != written:
                origin, written = origin_of(row).get(ORIGIN), row[record.RECORDED_AT]
            elif origin in older and row[OP] == record.ASSERT and row[ATTRIBUTE] in riders:
                self.origins.held[origin].add(seq)

    def _is_elsewhere(self, seq: int) -> bool:
        """Whether another file says this row, even if it is corrected."""
        return seq in self.imported and seq not in self.replaced

    def _read_retractions(self) -> None:
        following: Record | None = None  # a correction is written straight after what it withdraws
        lifted = set()
        for row in reversed(self.rows.values()):
            if row[OP] != record.RETRACT:
                following = row
                continue
            if row[record.VALUE_TYPE] == record.UNDO:
                lifted.add(row[TARGET])
            if row[record.VALUE_TYPE] == record.UNDO or row[SEQ] in lifted:
                continue
            reason = str(record.details(row).get("reason", ""))
            by = Statement.of_row(following) if following and origin_of(following) else None
            if reason == CORRECTED and by and by.is_correction:
                self.corrected[row[TARGET]] = by.seq
            elif not reason.startswith((GONE, UNUSED, MOVED)):
                self.taken_back.add(row[TARGET])

    def set_aside(self) -> Remainder:
        """Return the world without the synced files, and forget how they wrote their times."""
        self._forget_times()
        # An id with a row that the user took back must not change, or the row would return.
        pinned = (self.rows[seq] for seq in self.taken_back & self.replaced)
        return Remainder(self.replaced, set[str]().union(*map(ids_in, [*self.remaining, *pinned])))

    def _forget_times(self) -> None:
        self.write.timekeeper.keep_only(
            {row[TOLD_AT] for row in self.remaining},
            {row[at] for row in self.remaining for at in (record.VALID_FROM, record.VALID_TO)},
        )
        self.write.reasoner.read_settings()

    def to_write_again(
        self, wanted: list[Statement], dropped: list[Statement]
    ) -> tuple[list[Statement], list[Statement]]:
        """Return the `wanted` rows that must move, and the host's that are no longer corrected."""
        view = self.write.view()
        one = cache(lambda rule, given: view.one(rule, given))

        def matter(each: Statement) -> tuple[Any, ...]:
            return one("rep", each.key[0]), one("key_of", each.key[1]), each.key[2]

        wanted = [each for each in wanted if each.seq not in self.taken_back]
        corrections = {each.seq: each for each in wanted if each.seq and each.is_correction}
        changed = [*dropped, *(each for each in wanted if not each.seq)]
        in_turn = defaultdict(list)
        for each in corrections.values():
            in_turn[matter(each), self.rows[each.seq][TOLD_AT]].append(each)
        changed += [corrections[seq] for s in in_turn.values() for seq in _out_of_order(s, ())]
        # A correction is aimed again if its matter has changed, or who is who, or a declaration.
        is_wide = any(s.key[0].startswith(DECLARATION) or s.key[1] in _IDENTITY for s in changed)
        stirred = set(map(matter, changed)) if corrections else set()
        by_hand = {
            matter(Statement.of_row(row)): row[SEQ]
            for row in (self.remaining if corrections else ())
            if row[OP] == record.ASSERT and row[SEQ] not in self.imported
        }
        aimed = {
            seq
            for seq, each in corrections.items()
            if is_wide or matter(each) in stirred
            if by_hand.get(matter(each), 0) < seq
        }
        undone = (aimed | {each.seq for each in dropped}) - self.taken_back
        freed = {
            seq
            for seq, by in self.corrected.items()
            if by in undone or (seq in self.imported and by not in self.imported)
        } - self.taken_back
        ties = defaultdict(list)
        for each in wanted:
            if not each.is_correction and (each.seq in freed or each.seq not in self.corrected):
                ties[matter(each), each.key[1] == "name" or (each.start,)].append(each)
        again = aimed | freed
        for (about, _), tied in ties.items():
            if tied[1:] and (about[1] == "name" or not view.call("set_valued", about[1])):
                again |= set(_out_of_order(tied, freed))
        restored = [self.rows[seq] for seq in sorted(freed) if not origin_of(self.rows[seq])]
        return [s for s in wanted if s.seq in again], list(map(Statement.of_row, restored))

    def finish(self, batch: Batch, drafts: Sequence[Draft]) -> None:
        self._forget_times()
        self.write.timekeeper.learn(drafts, batch.at, self.write.now)
        self.write.reasoner.read_settings()
        self._settle_names(batch)

    def _settle_names(self, batch: Batch) -> None:
        """A minted name is told with the first fact that a file has about its bearer."""
        rows = self.origins.rows(set[int]().union(*self.origins.held.values()))
        first, names = first_mentions(rows), batch.names
        held = {row[ENTITY]: row for row in self.names if row[SEQ] not in self.retracted}
        # Files that were not read have their say too, and so does the host.
        unread = set[str]().union(*map(ids_in, self.remaining))
        spellings = {id: row[VALUE] for id, row in held.items() if id in unread}
        for seq in self.replaced:  # what has lost the name that a file gave it gets one minted
            id, name = self.rows[seq][ENTITY], self.rows[seq][VALUE]
            if (
                self.rows[seq][ATTRIBUTE] == "name"
                and id in unread
                and names.linked.get(name) == id
            ):
                spellings.setdefault(id, name)
        spellings |= {id: names.spelling(id) for id in names.new if id in first}
        named = {row[ENTITY] for row in rows if row[ATTRIBUTE] == "name"}
        named |= {row[ENTITY] for row in self.names if row[SEQ] in self.taken_back} - held.keys()
        wanted = {
            id: (name, first[id][TOLD_AT])
            for id, name in spellings.items()
            if id in first and id not in named
        }
        by_hand = unread - first.keys()
        # Merged ids go by the name that was written first, and minted names are written last.
        view, classes = self.write.view(), defaultdict(list)
        given = [row for row in rows if row[ATTRIBUTE] == "name"]
        for each in map(Statement.of_row, given):
            classes[view.one("rep", each.key[0])] = [each]
        for id in sorted(wanted):
            is_same = id in held and wanted[id] == (held[id][VALUE], held[id][TOLD_AT])
            seq = held[id][SEQ] if is_same else 0
            classes[view.one("rep", id)].append(Statement((id, "name", CANON), (), 0, False, seq))
        late = {seq for names in classes.values() for seq in _out_of_order(names, ())}
        stale = [
            row
            for id, row in held.items()
            if row[SEQ] in late
            or (id not in by_hand and wanted.get(id) != (row[VALUE], row[TOLD_AT]))
        ]
        kept = held.keys() - {row[ENTITY] for row in stale}
        new, marks = sorted(wanted.keys() - kept), Marks(self.write.log)
        minted = [minted_name(n, id, spellings[id], first[id]) for n, id in enumerate(new)]
        for drafts in (
            [withdrawal(n, row, UNUSED) for n, row in enumerate(stale)],
            [draft for draft in minted if not (marks and marks.has_fact(draft, ALWAYS))],
        ):
            if drafts:
                self.write.admit(drafts)


def _out_of_order(tied: list[Statement], freed: Collection[int]) -> Iterator[int]:
    """Rows on one matter at one time count in the order of the log, which must be the files'."""
    last: float = 0
    for each in tied:
        if each.seq > last and each.seq not in freed:
            last = each.seq
        else:
            last = float("inf")
            yield from [each.seq] if each.seq else []
