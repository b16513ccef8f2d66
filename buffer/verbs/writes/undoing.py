"""Takes back a whole write, by appending.

A row is withdrawn by a retraction, and a retraction is lifted by one that names it. So what comes
back has its old id and its old place in the log, on which ties and ends depend.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...common.ids import row_id, row_seq
from ...common.results import Result
from ...errors import BadArgument, Problem, Rejected
from ...log import journal, retry_keys
from ...log.branching import times_in
from ...log.journal import Entry
from ...log.record import (
    DECISION,
    ERASED,
    ERASURE,
    OP,
    RECORDED_AT,
    RETRACT,
    RULES,
    SEQ,
    TARGET,
    TOLD_AT,
    UNDO,
    VALID_FROM,
    VALUE_TYPE,
    Record,
    details,
)
from ...log.searches import row_at
from ...log.store import Log
from ...text import brief
from ...world.access import Writable, writing
from ...world.gate import Write, withdrawal
from ...world.items import Draft
from ...world.models import Receipt, Ticket

_FOREIGN = (
    "This receipt is not that of a whole write to this world. Nothing was written; undo it in the "
    "world, branch or supposition that gave it, or use retract."
)


def undo(world: Writable, receipt: Result | Mapping[str, Any]) -> Receipt:
    """Take back a whole write, all or nothing, and put the cursor back. The log only grows.

    `receipt` is what the write or the import returned, or a receipt's `to_dict()`. To redo the
    write, undo the receipt that this returns.
    """
    with writing(world) as write:
        log = write.log
        if not (asked := _writes_of(log, receipt)):
            return write.admit([])
        since = _since(log, asked[0])
        undone = _as_they_stand(asked, since)
        rows = [row for each in undone for row in log.scan(each.start, each.end)]
        if any(row[OP] == ERASURE for row in rows):
            raise BadArgument("An erasure cannot be undone.")
        later = _others(since, asked)
        theirs = [row for each in later for row in log.scan(each.start, each.end)]
        resting = [*theirs, *_brought_back(log, theirs)]
        faults = _faults(write, resting)
        written = write.admit(list(_opposites(log, rows)))
        revived = list(_brought_back(log, log.scan(write.start, write.index.head)))
        if new := sorted(_faults(write, [*resting, *revived] if theirs else []) - faults):
            raise Rejected(
                [
                    Problem(0, field, f"after this undo, {reason}", f"row {row_id(seq)}")
                    for seq, field, reason in new
                ]
            )
        if any(row[OP] == RULES for row in (*rows, *revived, *_targets(log, rows))):
            write.view().queries()  # saved rules must still compile
        write.undoes = [entry.name for entry in undone]
        _put_keys_back(write, undone, later)
        _put_settings_back(write, undone, theirs)
        if erased := [row_id(row[SEQ]) for row in rows if row[OP] == ERASED]:
            written.warnings.append(f"{', '.join(erased)}: erased since, which cannot be undone")
        return written


def _writes_of(log: Log, receipt: object) -> list[Entry]:
    """The writes that a receipt tells of, oldest first. Only a model's reading makes several."""
    fields = vars(receipt) if isinstance(receipt, Result) else receipt
    if isinstance(fields, Mapping) and "erased" in fields:
        raise BadArgument("An erasure cannot be undone.")
    if isinstance(fields, Mapping) and fields.get("dry_run"):
        return []
    ticket: Ticket | None = getattr(receipt, "_ticket", None)
    if ticket is not None:
        if ticket.has_dump:
            raise BadArgument("A dump brings many writes. To go back before it, use branch().")
        return [] if ticket.entry is None else [_ticketed(log, ticket.entry, ticket.rows)]
    ids, head = (fields.get(n) if isinstance(fields, Mapping) else None for n in ("ids", "head"))
    if not (isinstance(ids, list) and type(head) is int and all(map(row_seq, ids))):
        raise BadArgument(f"undo takes the receipt of a write; got {brief(receipt)}.")
    assert isinstance(fields, Mapping)
    seqs = sorted(row_seq(id) or 0 for id in ids)
    if max([head, *seqs]) > log.head():
        raise BadArgument(_FOREIGN)
    if not seqs:
        after = journal.first_from(log, f"{journal.name_at(head)}.")
        if after and not after.seqs and "cursor" in after.settings:
            raise BadArgument(
                "This receipt has no ids, so a copy of it does not say which write it was. "
                "To move the cursor back, write an empty batch with at=."
            )
        return []
    if "chunks" in fields:
        for fact in map(dict, fields.get("facts", ())):
            ours = row_at(log, row_seq(fact["id"]) or 0)
            if fact["recorded_at"] != ours[RECORDED_AT]:
                raise BadArgument(_FOREIGN)
        found: list[Entry] = []
        for seq in seqs:
            found += [] if found and seq <= found[-1].end else [_containing(log, seq)]
        return found
    entry = _containing(log, head)
    own = [seq for seq in seqs if seq > entry.start or "handles" not in fields]  # else a repeat
    rows = [row for row in log.scan(entry.start, entry.end) if row[OP] != DECISION]
    unlisted = (row for row in rows if own and row[SEQ] < own[0])
    if not (own and entry.start < own[0] and own[-1] <= head and rows and rows[-1][SEQ] == head):
        raise BadArgument(_FOREIGN)
    if any(row[OP] not in (RETRACT, ERASED) for row in unlisted):
        raise BadArgument(_FOREIGN)
    return [entry]


def _containing(log: Log, seq: int) -> Entry:
    entry = journal.first_from(log, journal.name_at(seq))
    if entry and seq in entry.seqs:
        return entry
    raise BadArgument(
        f"The world has no record of the write of {row_id(seq)}, which came from an older release "
        "or an edited dump. Nothing was written; retract its rows."
    )


def _ticketed(log: Log, theirs: Entry, rows: Sequence[Record]) -> Entry:
    if (ours := journal.first_from(log, theirs.name)) and ours.name == theirs.name:
        moved = ours.settings.get("cursor") == theirs.settings.get("cursor")
        if moved and ours.start == theirs.start and all(_is_in(log, row) for row in rows):
            return ours
    raise BadArgument(_FOREIGN)


def _is_in(log: Log, row: Record) -> bool:
    ours = row_at(log, row[SEQ])
    is_alike = ours[OP] == ERASED or ours[:VALID_FROM] == row[:VALID_FROM]
    return is_alike and ours[RECORDED_AT] == row[RECORDED_AT]


def _since(log: Log, first: Entry) -> list[tuple[Entry, bool]]:
    """The writes from this one on, oldest first, each with whether it stands."""
    found = []
    for entry, stands in journal.newest_first(log):
        if entry.name < first.name:
            break
        found.append((entry, stands))
    return found[::-1]


def _as_they_stand(asked: list[Entry], since: list[tuple[Entry, bool]]) -> list[Entry]:
    """A write that was undone and redone is taken back by undoing the redo."""
    if not all(stands for entry, stands in since if entry in asked):
        raise BadArgument(
            "That write has been undone already. To bring it back, undo the receipt of the undo."
        )
    by = {name: entry for entry, _ in since for name in entry.undoes}
    found = {}
    for entry in asked:
        latest = entry
        while latest.name in by:
            latest = by[latest.name]
        found[latest.name] = latest
    return [found[name] for name in sorted(found)]


def _others(since: list[tuple[Entry, bool]], undone: list[Entry]) -> list[Entry]:
    """The later writes that stand, less those that only undo or redo one of these."""
    inner = {entry.name for entry in undone}
    found = []
    for entry, stands in since:
        if not entry.undoes or inner.intersection(entry.undoes):
            inner.add(entry.name)
        is_other = not entry.undoes or entry.name not in inner
        if stands and is_other and entry.name > undone[0].name and entry not in undone:
            found.append(entry)
    return found


def _opposites(log: Log, rows: Sequence[Record]) -> Iterator[Draft]:
    own = {row[SEQ] for row in rows}
    for number, row in enumerate(rows):
        if row[OP] in (DECISION, ERASED):
            continue
        target = row_at(log, row[TARGET]) if row[OP] == RETRACT else None
        if target is not None and target[OP] == RETRACT:  # it lifted that: withdraw the row anew
            reason = details(target).get("reason", "")
            draft = withdrawal(number, row_at(log, target[TARGET]), reason, target[TOLD_AT])
            draft.value_type = target[VALUE_TYPE]
            yield draft
        elif target is None or target[SEQ] not in own:  # else it mended its own batch
            draft = withdrawal(number, row, "undone")
            draft.value_type = UNDO
            yield draft


def _targets(log: Log, rows: Iterable[Record]) -> list[Record]:
    return [row_at(log, row[TARGET]) for row in rows if row[OP] == RETRACT]


def _brought_back(log: Log, rows: Iterable[Record]) -> list[Record]:
    return _targets(log, _targets(log, rows))


def _faults(write: Write, rows: Sequence[Record]) -> set[tuple[int, str, str]]:
    """What the gate would say of rows that are in the log already."""
    seqs = sorted({row[SEQ] for row in rows if row[OP] != RETRACT})
    return set(write.refusals(seqs)) if seqs else set()


def _put_keys_back(write: Write, undone: list[Entry], later: list[Entry]) -> None:
    log = write.log
    retry_keys.put_lists_back(log, undone, later)
    listed, pending = list(log.new_keys), {entry.name for entry in undone}
    for entry, stands in journal.newest_first(log, write.undoes):
        if entry.name in pending:
            pending = pending - {entry.name} | set(entry.undoes)
            if not entry.undoes:
                (retry_keys.take_again if stands else retry_keys.free)(log, entry)
        if not pending:
            break
    log.new_keys = listed  # those that were renamed are still their first write's


def _put_settings_back(write: Write, undone: list[Entry], theirs: list[Record]) -> None:
    """What the later rows rely on stays."""
    log = write.log
    for entry in reversed(undone):
        for name, (old, new) in entry.settings.items():
            now = log.setting(name)
            if name in ("chapters", "grains"):
                log.set(name, journal.reverted(now, [old, new], times_in(theirs, name, now)))
            elif name not in ("cursor", "steps") and now == new and not (theirs and new):
                log.set(name, "" if name == "times" and old is None else old)
    cursor, is_moved = None, any("cursor" in entry.settings for entry in undone)
    for entry, stands in journal.newest_first(log, write.undoes) if is_moved else ():
        if "cursor" in entry.settings and not entry.undoes:
            cursor = entry.settings["cursor"][stands]  # the new if it stands, and else the old
            if stands:
                break
    if cursor is not None:
        log.set("cursor", cursor)
    write.reasoner.read_settings()
    write.reasoner.forget()
