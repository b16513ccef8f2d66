"""Tells a world file from any other, without changing it."""

from __future__ import annotations

import os
import re
import sqlite3
from pathlib import Path, PurePath

from ..common.files import WORLD_MARK

APPLICATION_ID = int.from_bytes(WORLD_MARK, "big")


def uri_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a Windows share's server goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def identity(path: Path) -> tuple[int, int] | None:
    """A database's application id and version; None if it is not one.

    SQLite reads the header, since closing a file of our own would drop this process's locks on
    it; `immutable` keeps it from writing anything beside a file that turns out not to be ours.
    """
    connection = sqlite3.connect(f"{uri_of(path.absolute())}?immutable=1", uri=True)
    try:
        connection.execute("PRAGMA writable_schema = ON")  # tolerate a file caught mid-checkpoint
        application, version = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
            return None
        raise
    finally:
        connection.close()
    return application, version


def is_world(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a world, of any format version."""
    try:
        found = identity(Path(path)) if os.path.isfile(path) else None
    except sqlite3.Error:
        return False
    return found is not None and found[0] == APPLICATION_ID
