"""Reads and appends to the log. Callers hold the world's lock."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import BadArgument, StorageError
from . import opening
from .failures import storage_error
from .record import DETAILS, EXACT, Record, Row, decode, encode
from .schema import TABLES

_PAGE = 5000


class Batch(NamedTuple):
    """What is remembered of a write that had a retry key."""

    key: str
    digest: str
    receipt: str


class Log:
    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.connection = connection
        self.path = path
        self.name = "(in memory)" if path is None else str(path)
        self.read_only = False
        self._cursor = connection.cursor()
        self._rows, self._batches = "rows", "batches"  # the tables that take new entries

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None, settings: Mapping[str, Any], *, read_only: bool
    ) -> Log:
        """`settings` are those of the world to create, if there is none yet."""
        if not isinstance(path, str | os.PathLike | None) or path == "":
            raise BadArgument(f"A world's path is a file name, or None for memory; got {path!r}.")
        try:
            if path is None or path == ":memory:":
                log = cls(opening.in_memory(settings), None)
            else:
                file = Path(path).expanduser()
                log = cls(opening.on_disk(file, settings, read_only=read_only), file.absolute())
        except sqlite3.Error as error:
            raise storage_error(str(path), error) from error
        except (OSError, ValueError) as error:
            raise StorageError(f"Cannot open {path}: {error}. Check the path.") from error
        log.read_only = read_only
        return log

    def close(self) -> None:
        self.connection.close()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._cursor.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise storage_error(self.name, error) from error
        except UnicodeEncodeError:
            return []  # no row holds text that SQLite cannot

    def head(self) -> int:
        return self.run("SELECT max(seq) FROM rows")[0][0] or 0

    def select(self, condition: str, parameters: Sequence[Any]) -> list[Record]:
        found = self.run(f"SELECT * FROM rows WHERE {condition}", parameters)
        try:
            return [decode(row) if row[EXACT] or row[DETAILS] else row for row in found]
        except (ValueError, TypeError, IndexError) as error:
            raise storage_error(self.name, error) from error

    def scan(self, after: int, until: int) -> Iterator[Record]:
        for start in range(after, until, _PAGE):
            yield from self.select("seq > ? AND seq <= ?", (start, min(start + _PAGE, until)))

    def settings(self) -> dict[str, Any]:
        return dict(self.run("SELECT name, value FROM settings"))

    def batch(self, key: str) -> Batch | None:
        found = self.run("SELECT * FROM batches WHERE key = ?", (key,))
        return Batch(*found[0]) if found else None

    def batches(self) -> list[Batch]:
        return [Batch(*row) for row in self.run("SELECT * FROM batches ORDER BY key")]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and the only writer meanwhile. One may be opened inside another."""
        if self.read_only:
            raise StorageError(f"{self.name} was opened read-only. Open it without read_only.")
        try:
            nested = self.connection.in_transaction
        except sqlite3.Error as error:
            raise storage_error(self.name, error) from error
        if nested:
            self.run("SAVEPOINT inner")
        try:
            if not nested:
                self._begin()
            yield
            self.run("RELEASE inner" if nested else "COMMIT")
        except BaseException:
            with contextlib.suppress(StorageError):  # SQLite may have rolled back already
                self.run("ROLLBACK TO inner" if nested else "ROLLBACK")
                if nested:
                    self.run("RELEASE inner")
            raise

    def _begin(self) -> None:
        self.run("BEGIN IMMEDIATE")

    def append(self, rows: Sequence[Record]) -> None:
        stored = [encode(row) if row[EXACT] or row[DETAILS] else row for row in rows]
        marks = ", ".join("?" * len(Row._fields))
        try:
            self._cursor.executemany(f"INSERT INTO {self._rows} VALUES ({marks})", stored)
        except sqlite3.Error as error:
            raise storage_error(self.name, error) from error

    def set(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))

    def remember(self, batch: Batch) -> None:
        self.run(f"INSERT INTO {self._batches} VALUES (?, ?, ?)", batch)

    def fork(self) -> Log:
        """The log as it stands now, with any further writes kept in memory and then forgotten."""
        try:
            if self.path is not None:
                return _Draft(self)
            copy = opening.connect(":memory:")
            self.connection.backup(copy)
        except sqlite3.Error as error:
            raise storage_error(self.name, error) from error
        return Log(copy, None)


class _Draft(Log):
    """Temporary tables lie over a file's, so that forking a large world copies nothing."""

    def __init__(self, base: Log) -> None:
        assert base.path is not None
        super().__init__(opening.on_disk(base.path, {}, read_only=True), base.path)
        self._rows, self._batches = "new_rows", "new_batches"
        self._floor: int = base._floor if isinstance(base, _Draft) else base.head()
        self.run("PRAGMA query_only = OFF")
        self.run("PRAGMA temp_store = MEMORY")
        for statement in TABLES:
            renamed = statement.replace(" rows ", " new_rows ").replace(
                " batches ", " new_batches "
            )
            self.run(renamed.replace("TABLE ", "TABLE temp.").replace("INDEX ", "INDEX temp.new_"))
        self.run(
            f"CREATE TEMP VIEW rows AS SELECT * FROM main.rows WHERE +seq <= {self._floor:d} "
            "UNION ALL SELECT * FROM new_rows"
        )
        self.run(
            "CREATE TEMP VIEW batches AS SELECT * FROM new_batches UNION ALL SELECT * FROM "
            f"main.batches WHERE json_extract(receipt, '$.head') <= {self._floor:d}"
        )
        for name, value in base.settings().items():
            self.set(name, value)
        if isinstance(base, _Draft):
            self.append(list(base.scan(self._floor, base.head())))
            for batch in base.run("SELECT * FROM new_batches"):
                self.remember(Batch(*batch))

    def head(self) -> int:
        return self.run("SELECT max(seq) FROM new_rows")[0][0] or self._floor

    def _begin(self) -> None:
        self.run("BEGIN")  # IMMEDIATE would lock the file
