"""Copies a log as it stood at one of its rows."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ..common.times import ALWAYS, is_real
from ..common.values import to_engine
from . import journal
from .erasing import overwritten_seqs
from .journal import Entry
from .record import ERASURE, SEQ, TOLD_AT, VALID_FROM, VALID_TO, Record, Row, details
from .retry_keys import is_list
from .searches import latest_start, rows_with_op
from .store import UNDATED_UNTIL, Batch, Log


def copy_until(source: Log, point: int, world_id: str) -> Log:
    """A log in memory. Call it inside a snapshot of the source."""
    writes = journal.entries(source)
    kept = [entry for entry in writes if entry.end <= point]
    later = writes[len(kept) :]
    settings = source.settings() | {"world_id": world_id}
    for entry in reversed(later):
        if entry.start < point:
            part = list(source.scan(entry.start, point))
            kept.append(_cut_short(entry, part, settings))
        else:
            _revert(entry, settings)
    if UNDATED_UNTIL in settings:
        settings[UNDATED_UNTIL] = min(settings[UNDATED_UNTIL], point)
    log = Log.open(None, settings, read_only=False)
    with log.transaction():
        for page in source.stored(point):
            log.append(page)
        for entry in kept:
            journal.keep(log, entry)
        for batch in _retry_keys(source, point, writes, kept):
            log.remember(batch)
        if sum(len(e.seqs) - len(range(e.start, point)) for e in later) < source.head() - point:
            _guess_settings(log)
        log.append(list(_later_erasures(source, point)))
    return log


def _revert(entry: Entry, settings: dict[str, Any]) -> None:
    for name, change in entry.settings.items():
        if name in journal.TABLES:
            settings[name] = journal.reverted(settings.get(name), change)
        elif change[0] is None:
            settings.pop(name, None)
        else:
            settings[name] = change[0]


def _cut_short(entry: Entry, rows: list[Record], settings: dict[str, Any]) -> Entry:
    """Part of a write. Its rows keep the way their times were written, but it moves no cursor."""
    changes = {name: change for name, change in entry.settings.items() if name != "cursor"}
    if "cursor" in entry.settings:
        settings["cursor"] = entry.settings["cursor"][0]
    for name in changes.keys() & journal.TABLES:
        (lost, gained), used = changes[name], times_in(rows, name, settings.get(name))
        settings[name] = journal.reverted(settings.get(name), changes[name], used)
        changes[name] = [
            [line for line in lost if line[0] in used],
            [first for first in gained if first in used],
        ]
    return Entry(journal.name_at(rows[-1][SEQ]), entry.start, changes, [], [])


def times_in(rows: list[Record], name: str, text: str | None) -> set[Any]:
    """The first cells of those lines of a table of times that the rows have a use for."""
    fields = (TOLD_AT,) if name == "chapters" else (VALID_FROM, VALID_TO)
    times = {row[field] for row in rows for field in fields}
    if name != "steps":
        return times
    runs = journal.table(text).values()
    return {first for first, last, _ in runs if any(first <= time <= last for time in times)}


def _guess_settings(log: Log) -> None:
    """Older releases kept no record of their writes, so keep only what the rows bear out."""
    settings, rows = log.settings(), list(log.scan(0, log.head()))
    if is_real(settings["cursor"]):
        undated = ALWAYS if settings.get("times") == "dates" else 0
        log.set("cursor", min(settings["cursor"], latest_start(log) or undated))
    for name in settings.keys() & journal.TABLES:
        everything = [[], list(journal.table(settings[name]))]
        used = times_in(rows, name, settings[name])
        log.set(name, journal.reverted(settings[name], everything, used))


def _retry_keys(source: Log, point: int, writes: list[Entry], kept: list[Entry]) -> Iterator[Batch]:
    """Those of the writes that are kept, each set aside if its write was undone at that point."""
    by_name = {entry.name: entry for entry in writes}
    now = sorted(journal.with_standing(reversed(writes)), key=lambda pair: pair[1])
    owners = {key: entry for entry, _ in now for key in entry.keys}  # one that stands comes last
    then = {entry.name: stands for entry, stands in journal.with_standing(reversed(kept))}
    for batch in source.batches():
        key, undone = journal.as_given(batch.key)
        owner = by_name.get(undone) or owners.get(journal.key_hash(key))
        if owner is None:
            if json.loads(batch.receipt)["head"] <= point:
                yield batch
        elif owner.name in then:
            is_in_use = then[owner.name] or is_list(key)
            yield batch._replace(key=key if is_in_use else journal.set_aside(key, owner))


def _later_erasures(source: Log, point: int) -> Iterator[Record]:
    """Their marks keep an import from bringing back what they took from the rows that are kept."""
    if min(overwritten_seqs(source), default=point + 1) <= point:
        later = sorted(row for row in rows_with_op(source, ERASURE) if row[SEQ] > point)
        for seq, row in enumerate(later, point + 1):
            kept = details(row)
            kept["redacted"] = [each for each in kept.get("redacted", ()) if each <= point]
            yield Row(*row)._replace(seq=seq, details=to_engine(kept))
