"""Opens or creates a world file, and refuses any other file without touching it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import StorageError
from .codec import with_checksum
from .identity import APPLICATION_ID, identity, uri_of
from .schema import FORMAT_VERSION, LAST_ROW, TABLES

OLDEST_SQLITE = (3, 31)
WAIT_SECONDS = 120.0
WAL_BYTES = 4 << 20
_LOOKS = 20
_DEAF_SECONDS = 0.02  # SQLite hears no Ctrl-C while it waits, so it waits in short turns


def connect(target: str) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and fabulog needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or newer. Use a newer build of Python."
        )
    return sqlite3.connect(
        target, timeout=_DEAF_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL"))


def retrying_while_busy(
    connection: sqlite3.Connection, sql: str, parameters: Sequence[Any] = ()
) -> list[Any]:
    """Run a statement, waiting for any lock that it needs."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return connection.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.001)  # for some locks SQLite does not wait at all


def in_memory(settings: Mapping[str, Any]) -> sqlite3.Connection:
    connection = connect(":memory:")
    _create(connection, settings)
    return connection


def _refuse_strangers(path: Path) -> None:
    if not path.is_file():
        raise StorageError(f"{path} is a folder or a device. Name a file, such as story.world.")
    for _ in range(_LOOKS):
        before, found = _stamp(path), identity(path)
        if found is not None and found[0] == APPLICATION_ID:
            return _refuse_newer(path, found[1])
        if not path.stat().st_size:
            return None
        if _stamp(path) == before and not beside(path, "-journal").exists():
            break
        time.sleep(0.002)  # another process may be creating it
    raise StorageError(
        f"{path} is not a fabulog world, and was left as it is. To load facts from it, "
        f"run `fabulog import NEW.world {path}`."
    )


def beside(path: Path, ending: str) -> Path:
    """SQLite keeps its own files beside the real file, and not beside a link to it."""
    return Path(os.path.realpath(path) + ending)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _no_world(path: Path) -> StorageError:
    return StorageError(f"There is no world at {path}. Make one with `fabulog import`.")


def _refuse_newer(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} is in format {version}, but this fabulog reads up to {FORMAT_VERSION}. "
            "It was left as it is; upgrade fabulog to open it."
        )


def on_disk(path: Path, settings: Mapping[str, Any], *, read_only: bool) -> sqlite3.Connection:
    if path.exists():
        _refuse_strangers(path)
    elif read_only:
        raise _no_world(path)
    connection = connect(uri_of(path.absolute()) + _access(path, read_only=read_only))
    try:
        # On macOS, a plain fsync leaves the write in the drive's cache.
        for setting in ("synchronous = FULL", "fullfsync = ON", "wal_autocheckpoint = 0"):
            retrying_while_busy(connection, f"PRAGMA {setting}")
        # An import may set an erased chapter label before it drops it again.
        retrying_while_busy(connection, "PRAGMA secure_delete = ON")
        retrying_while_busy(connection, f"PRAGMA journal_size_limit = {WAL_BYTES:d}")
        if not format_of(connection):
            if read_only:
                raise _no_world(path)
            _create(connection, settings)
        _refuse_newer(path, format_of(connection))
        if read_only:
            retrying_while_busy(connection, "PRAGMA query_only = ON")
        elif _is_writable(path):
            retrying_while_busy(connection, "PRAGMA journal_mode = WAL")
        retrying_while_busy(connection, "PRAGMA trusted_schema = OFF")
        retrying_while_busy(connection, "PRAGMA cache_size = -65536")
    except BaseException:
        connection.close()
        raise
    return connection


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _access(path: Path, *, read_only: bool) -> str:
    """Reading in WAL mode makes files beside the world, so where it cannot, read the file alone."""
    if not path.exists() or _is_writable(path):
        return "?mode=rw" if read_only else ""
    return "?mode=ro" if beside(path, "-wal").exists() else "?immutable=1"


def unwritable_state(path: Path) -> object:
    """None if the file may be written. Else something that changes when it should be reopened."""
    return None if _is_writable(path) else (_stamp(path), beside(path, "-wal").exists())


def format_of(connection: sqlite3.Connection) -> int:
    return int(retrying_while_busy(connection, "PRAGMA user_version")[0][0])


def _create(connection: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    retrying_while_busy(connection, "BEGIN IMMEDIATE")
    if not format_of(connection):  # else another process won
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for statement in TABLES:
            connection.execute(statement)
        for setting in {**settings, LAST_ROW: 0}.items():
            connection.execute("INSERT INTO settings VALUES (?, ?, ?)", with_checksum(*setting))
    retrying_while_busy(connection, "COMMIT")
