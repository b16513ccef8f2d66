"""Turns SQLite's complaints into messages that say what to do."""

from __future__ import annotations

import re
import sqlite3

from ..errors import StorageError
from ..text import printable

_DAMAGED = "the file is damaged. Restore it from a backup, or import a dump into a new file"
_UNKNOWN = "SQLite gave up, and nothing was half written. Try again; if it repeats, report it"
_SIGNS_OF_DAMAGE = re.compile("no such (table|column)|malformed|decode|columns but|file format")
_ADVICE = {
    "SQLITE_NOMEM": "there is not enough memory. Nothing was written; try a smaller batch",
    "SQLITE_PROTOCOL": "its locks do not work here. Keep the file on a local disk",
    "SQLITE_FULL": "the disk is full. Nothing was written; free some space and try again",
    "SQLITE_READONLY": "the file or its folder is read-only. Copy the world somewhere writable",
    "SQLITE_CANTOPEN": "check that its folder exists, and that you may read and write there",
    "SQLITE_PERM": "you may not write there. Copy the world somewhere writable",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_BUSY": "another program has kept it locked for too long. Try again when that is done",
    "SQLITE_TOOBIG": "something in this write is too large for SQLite. Nothing was written",
    "SQLITE_IOERR": "the disk refused, and may be full or failing. Nothing was half written",
}


def storage_error(name: str, error: Exception) -> StorageError:
    if isinstance(error, sqlite3.ProgrammingError) and "closed" in str(error):
        return StorageError(f"The world {name} is closed. Open it again with World(…).")
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    code = "SQLITE_CANTOPEN" if isinstance(error, OSError) else code
    is_damage = isinstance(error, ValueError) or _SIGNS_OF_DAMAGE.search(str(error))
    advice = _ADVICE.get(code, _DAMAGED if is_damage else _UNKNOWN)
    return StorageError(printable(f"Cannot use {name} ({str(error)[:200]}): {advice}."))
