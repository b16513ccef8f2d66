"""The one way in which stored rows change: they are overwritten, and their old bytes removed."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Mapping, Sequence

from ..errors import StorageError
from . import journal
from .record import ERASED, ERASURE, RECORDED_AT, SEQ, Record, Row, details
from .schema import LAST_ROW, UNSCRUBBED, UNUSUAL
from .searches import rows_with_op
from .store import Batch, Log

WAIT_SECONDS = 10.0


def tombstone(row: Record) -> Row:
    """Return what stands in an erased row's place: its number, and when it was written."""
    blank = Row(row[SEQ], ERASED, "__erased__", ERASED, "", "literal", ERASED)
    return blank._replace(recorded_at=row[RECORDED_AT])


def last_erasure(log: Log) -> int:
    """Return the seq of the newest erasure, or 0. A fork of a file sees the file's later ones."""
    sql = f"SELECT max(seq) FROM main.rows WHERE op = ? AND frame = ? AND {UNUSUAL}"
    return log.run(sql, (ERASURE, ERASED))[0][0] or 0


def erased_seqs(log: Log) -> set[int]:
    sql = f"SELECT seq FROM rows WHERE op = ? AND {UNUSUAL}"
    return {seq for (seq,) in log.run(sql, (ERASED,))}


def overwritten_seqs(log: Log) -> set[int]:
    """Return the rows that any erasure has changed, in whole or in part."""
    lists = (details(row).get("redacted", ()) for row in rows_with_op(log, ERASURE))
    return erased_seqs(log).union(*lists)


def overwrite(log: Log, rows: Sequence[Record], batches: Mapping[str, Batch]) -> None:
    """Put rows in the place of those with their seqs, and batches in the place of those keys."""
    for row in rows:
        log.run("DELETE FROM rows WHERE seq = ?", (row[SEQ],))
    log.append(rows)
    log.set(LAST_ROW, log.head())
    for key, batch in batches.items():
        log.run("DELETE FROM batches WHERE key IN (?, ?)", (key, batch.key))
        log.remember(batch)
    journal.redact(log, batches)


def call_for_scrub(log: Log) -> None:
    """Note, in an erasure's own transaction, that the file must be scrubbed after it."""
    if log.path is not None:
        log.set(UNSCRUBBED, log.head())


def scrub(log: Log, wait_seconds: float) -> str:
    """Rebuild the file and empty its write-ahead log, if an erasure calls for it.

    Returns why that could not be done, or "". It is then still due, as it is after a kill.
    """
    due = log.run("SELECT value FROM settings WHERE name = ?", (UNSCRUBBED,))
    if not due:
        return ""
    deadline = time.monotonic() + wait_seconds
    try:
        log.run("VACUUM")  # `secure_delete` would miss copies that earlier page splits left behind
        while not _empty_wal(log):
            if time.monotonic() >= deadline:
                return "another program is in the middle of reading it"
        with log.transaction():
            log.run("DELETE FROM settings WHERE name = ? AND value = ?", (UNSCRUBBED, due[0][0]))
    except StorageError as error:
        return str(error).rstrip(".")
    return ""


def _empty_wal(log: Log) -> bool:
    """Return whether it could be done now.

    This checkpoint goes ahead without the write lock if its wait runs out, and may then overlap
    a commit. So it waits far longer than other statements do.
    """
    usual = log.run("PRAGMA busy_timeout")[0][0]
    log.run("PRAGMA busy_timeout = 1000")
    try:
        return not log.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    finally:
        log.run(f"PRAGMA busy_timeout = {usual:d}")


def finish_scrub(log: Log) -> None:
    """Do a scrub that was cut short, if nothing is in its way now."""
    with contextlib.suppress(StorageError):
        if not (log.read_only or log.in_transaction):
            scrub(log, wait_seconds=0)
