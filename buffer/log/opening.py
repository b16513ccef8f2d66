"""Opens or creates a world file, and refuses any other file without touching it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import StorageError
from .schema import APPLICATION_ID, FORMAT_VERSION, TABLES

WAIT_SECONDS = 120.0


def connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(
        target, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def in_memory(settings: Mapping[str, Any]) -> sqlite3.Connection:
    connection = connect(":memory:")
    _create(connection, settings)
    return connection


def _identity(path: Path) -> tuple[int, int, bool] | None:
    """A database's application id, version and whether it is empty; None if it is not one.

    SQLite reads the header, since closing a file of our own would drop this process's locks on
    it; `immutable` keeps it from writing anything beside a file that turns out not to be ours.
    """
    connection = connect(f"{path.absolute().as_uri()}?immutable=1")
    try:
        connection.execute("PRAGMA writable_schema = ON")  # tolerate a file caught mid-checkpoint
        application, version, pages = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count")
        )
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            return None
        raise
    finally:
        connection.close()
    return application, version, pages == 0


def is_world(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a world, of any format version."""
    try:
        found = _identity(Path(path)) if os.path.isfile(path) else None
    except sqlite3.Error:
        return False
    return found is not None and found[0] == APPLICATION_ID


def _refuse_strangers(path: Path) -> None:
    if not path.is_file():
        raise StorageError(f"{path} is a folder or a device. Name a file, such as story.world.")
    found = _identity(path)
    if path.stat().st_size and (found is None or found[0] != APPLICATION_ID):
        raise StorageError(
            f"{path} is not a fabulog world, and was left as it is. To load facts from it, "
            f"run `fabulog import NEW.world {path}`."
        )
    if found is not None:
        _refuse_newer(path, found[1])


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
        raise StorageError(f"There is no world at {path}. Make one with `fabulog import`.")
    connection = connect(path.absolute().as_uri() + _access(path, read_only=read_only))
    try:
        if read_only:
            connection.execute("PRAGMA query_only = ON")
        elif not connection.execute("PRAGMA user_version").fetchone()[0]:
            _create(connection, settings)
        _refuse_newer(path, connection.execute("PRAGMA user_version").fetchone()[0])
        if not read_only and _is_writable(path):
            _use_wal(connection)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA cache_size = -65536")
    except BaseException:
        connection.close()
        raise
    return connection


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.absolute().parent, os.W_OK)


def _access(path: Path, *, read_only: bool) -> str:
    """Reading in WAL mode makes files beside the world, so where it cannot, read the file alone."""
    if not path.exists() or _is_writable(path):
        return "?mode=rw" if read_only else ""
    return "?mode=ro" if os.path.exists(f"{path}-wal") else "?immutable=1"


def _use_wal(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock by itself.
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def _create(connection: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if not connection.execute("PRAGMA user_version").fetchone()[0]:  # else another process won
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for statement in TABLES:
            connection.execute(statement)
        connection.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
    connection.execute("COMMIT")
