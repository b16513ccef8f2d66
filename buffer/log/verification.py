"""Looks for damage that a read might pass by: in any row, in an index, or rows that are gone."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from itertools import islice

from ..errors import StorageError
from . import journal, opening
from .codec import FIELDS, decode
from .failures import storage_error
from .store import Log

SMALL_FILE = 1 << 20  # up to this many bytes, the indexes are checked before the first read
MOST_PROBLEMS = 100
_PAGE = 5000
_LAYOUT = """
    SELECT 'index ' || name, sql FROM sqlite_master WHERE type = 'index' UNION ALL
    SELECT 'column ' || t.name || '.' || c.name, c.cid || c.type || c.pk
    FROM sqlite_master t, pragma_table_info(t.name, 'main') c WHERE t.type = 'table'"""
Check = Callable[[Log], Iterator[str]]


def problems(log: Log) -> list[str]:
    """All that is wrong with the file as it is on disk, up to MOST_PROBLEMS."""
    log.run("PRAGMA shrink_memory")  # drops the pages that were read earlier
    found: list[str] = []
    checks = _changed_rows, _lost_rows, _lost_end, _entries, _layout, _structure
    for check in checks:
        try:
            with log.snapshot():
                found.extend(islice(check(log), MOST_PROBLEMS))
        except StorageError as error:
            found.append(damage_behind(error))
    return list(dict.fromkeys(found))[:MOST_PROBLEMS]


def damage_behind(error: StorageError) -> str:
    """What is damaged, without the advice. Any other failure is raised again."""
    if "the file is damaged" not in str(error):
        raise error
    return str(error.__cause__ or error)


def check_before_reading(log: Log) -> None:
    """Raise StorageError for damage that would make a look-up miss rows, if that is quick."""
    if log.path is None or log.is_draft:
        return
    with log.snapshot():
        [(size,)] = log.run(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        checks = (_lost_end, _lost_rows, _structure) if size <= SMALL_FILE else (_lost_end,)
        _require(log, *checks)


def check_end(log: Log) -> None:
    """Raise StorageError if the last rows are gone. Call it inside a snapshot."""
    _require(log, _lost_end)


def _require(log: Log, *checks: Check) -> None:
    for check in checks:
        for problem in check(log):
            log.run("PRAGMA shrink_memory")  # so that a mended page is read anew
            raise storage_error(log.name, ValueError(problem))


def _missing(first: int, last: int) -> str:
    return (
        f"row a:{last} is missing" if first == last else f"rows a:{first} to a:{last} are missing"
    )


def _lost_end(log: Log) -> Iterator[str]:
    head, last = log.head(), log.last_written()
    if head < last:
        yield _missing(head + 1, last)
    elif head > last:
        yield f"row a:{head} lies beyond the last that was written, a:{last}"


def _lost_rows(log: Log) -> Iterator[str]:
    if log.run("SELECT count(*) FROM rows")[0][0] != log.head():
        steps = "SELECT lag(seq, 1, 0) OVER (ORDER BY seq) AS before, seq FROM rows NOT INDEXED"
        for before, seq in log.run(f"SELECT * FROM ({steps}) WHERE seq > before + 1"):
            yield _missing(before + 1, seq - 1)


def _changed_rows(log: Log) -> Iterator[str]:
    select = f"SELECT {FIELDS}, {log.checksum_column} FROM rows WHERE seq"
    last = 0
    seqs = f"SELECT seq FROM rows WHERE seq > ? ORDER BY seq LIMIT {_PAGE}"
    while (page := [seq for (seq,) in log.run(seqs, (last,))]) and max(page) > last:
        try:
            log.select("seq > ? AND seq <= ?", (last, max(page)))
        except StorageError:
            for seq in page:
                try:
                    decode(log.run(f"{select} = ?", (seq,)), (), log.has_checksums)
                except ValueError as error:
                    yield str(error)
                except StorageError as error:
                    yield f"row a:{seq}: {damage_behind(error)[:80]}"
        last = max(page)


def _entries(log: Log) -> Iterator[str]:
    for read in (Log.settings, Log.batches, journal.entries):
        try:
            read(log)
        except StorageError as error:
            yield damage_behind(error)


def _layout(log: Log) -> Iterator[str]:
    with contextlib.closing(opening.in_memory({})) as fresh:
        expected = fresh.execute(_LAYOUT).fetchall()
    found = dict(log.run(_LAYOUT))
    for name, definition in expected:
        if found.get(name) != definition and (log.has_checksums or "checksum" not in name):
            yield f"the {name} is {'changed' if name in found else 'missing'}"


def _structure(log: Log) -> Iterator[str]:
    """SQLite checks its pages, and that each index agrees with the rows."""
    for (report,) in log.run(f"PRAGMA main.integrity_check({MOST_PROBLEMS})"):
        lines = report.replace("row ", "row a:").splitlines()
        yield from (line for line in lines if line != "ok" and not line.startswith("***"))
