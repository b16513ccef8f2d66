"""Brings a format 1 file up to format 2, which adds checksums."""

from __future__ import annotations

import sqlite3
from typing import Any

from .codec import FIELDS, checksum, is_plausible, with_checksum
from .opening import format_of
from .schema import FORMAT_VERSION, LAST_ROW

_PAGE = 5000
_SMALL_TABLES = {"settings": "name, value", "batches": "key, digest, receipt"}


def upgrade(connection: sqlite3.Connection) -> None:
    """Call it inside one write transaction, so that a kill leaves the file in format 1."""
    if format_of(connection) >= FORMAT_VERSION:  # another process was first
        return
    for table in ("rows", *_SMALL_TABLES):
        connection.execute(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER")
    last = 0
    next_page = f"SELECT {FIELDS} FROM rows WHERE seq > ? ORDER BY seq LIMIT {_PAGE}"
    while page := connection.execute(next_page, (last,)).fetchall():
        # A row that is damaged already gets no checksum, and so stays unreadable.
        _add_checksums(connection, "rows", "seq", list(filter(is_plausible, page)))
        last = max(row[0] for row in page)
    for table, columns in _SMALL_TABLES.items():
        entries = connection.execute(f"SELECT {columns} FROM {table}").fetchall()
        _add_checksums(connection, table, columns.partition(",")[0], entries)
    connection.execute("REPLACE INTO settings VALUES (?, ?, ?)", with_checksum(LAST_ROW, last))
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _add_checksums(connection: sqlite3.Connection, table: str, key: str, rows: list[Any]) -> None:
    sums = [(checksum(row), row[0]) for row in rows]
    connection.executemany(f"UPDATE {table} SET checksum = ? WHERE {key} = ?", sums)
