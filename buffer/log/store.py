"""Reads and appends to the log. Callers hold its `lock`."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..common.interrupts import Block, uninterrupted
from ..errors import BadArgument, StorageError
from ..text import brief, clipped, printable
from . import migration, opening, soundness
from .checkpoints import Checkpointer
from .codec import COLUMNS, FIELDS, KEY_FIELDS, decode, encode, with_checksum
from .failures import storage_error
from .record import DECISION, Record, as_read
from .schema import FORMAT_VERSION, JOURNAL, LAST_ROW, UNSCRUBBED

# A setting. Rows up to this one were written before the world's first date, so a 0 is no time.
UNDATED_UNTIL = "undated_until"
_PAGE = 5000
_OF_ATTRIBUTE = "attribute = ? AND frame = ? AND +seq <= ?"
_OF_KEY = f"entity = ? AND {_OF_ATTRIBUTE}"
_ROW_MARKS = f"({', '.join('?' for _ in COLUMNS.split(','))})"
_ROWS_PER_INSERT = 50  # SQLite opens every index anew for each statement
T = TypeVar("T")

Held = Mapping[int, Record] | None  # by seq


class Batch(NamedTuple):
    """What is remembered of a write that had a retry key."""

    key: str
    digest: str
    receipt: str


class Log:
    is_draft = False

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.lock = threading.RLock()
        self.path = path
        self.name = "(in memory)" if path is None else str(path)
        self.read_only = False
        self.undated_until = 0
        self._rows, self._batches = "rows", "batches"  # the tables that take new entries
        self._journal = "settings"
        self.forget_changes()
        self._file = None if path is None else path.stat()
        self._unwritable = None if path is None else opening.unwritable_state(path)
        self._use(connection)

    def _use(self, connection: sqlite3.Connection) -> None:
        self._set_format(opening.format_of(connection))
        self.connection, self._cursor = connection, connection.cursor()
        self._checkpointer = self.path and Checkpointer(self.path, connection, self.lock)

    def _set_format(self, version: int) -> None:
        self.format = version
        self.has_checksums = version > 1
        self.checksum_column = "checksum" if self.has_checksums else "NULL"
        self._select = f"SELECT {FIELDS}, {self.checksum_column} FROM rows WHERE "
        self._select_key = f"SELECT {KEY_FIELDS}, {self.checksum_column} FROM rows WHERE {_OF_KEY}"

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None, settings: Mapping[str, Any], *, read_only: bool
    ) -> Log:
        """`settings` are those of the world to create, if there is none yet."""
        if not isinstance(path, str | os.PathLike | None) or path == "":
            raise BadArgument(
                f"A world's path is a file name, or None for memory; got {brief(path)}."
            )
        try:
            if path is None or path == ":memory:":
                log = cls(opening.in_memory(settings), None)
            else:
                file = Path(path).expanduser()
                log = cls(opening.on_disk(file, settings, read_only=read_only), file.absolute())
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise storage_error(str(path), error) from error
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            reason = f"{clipped(str(path))}: {getattr(error, 'strerror', error)}"
            raise StorageError(printable(f"Cannot open {reason}. Check the path.")) from error
        log.read_only = read_only
        if log._checkpointer and not read_only and not log._unwritable:
            log._checkpointer.opened()
            with contextlib.suppress(StorageError):  # it can still be read; a write tries again
                log._upgrade()
        return log

    def _upgrade(self) -> None:
        if self.format < FORMAT_VERSION:
            with self._outermost(self._begin):
                try:
                    migration.upgrade(self.connection)
                except sqlite3.Error as error:
                    raise self._failure(error) from error
            self._set_format(FORMAT_VERSION)

    @property
    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    def close(self) -> None:
        self._unwritable = None
        self.connection.close()
        if self._checkpointer:
            self._checkpointer.closed()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            try:
                return self._cursor.execute(sql, parameters).fetchall()
            except sqlite3.OperationalError as error:
                if not opening.is_busy(error):
                    raise
            return opening.retrying_while_busy(self.connection, sql, parameters)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._failure(error) from error
        except UnicodeEncodeError:
            return []  # no row holds text that SQLite cannot

    def _failure(self, error: Exception) -> StorageError:
        with contextlib.suppress(sqlite3.Error, UnicodeDecodeError):
            self._cursor.execute("PRAGMA shrink_memory")  # so that a mended page is read anew
        return storage_error(self.name, error)

    def _checked(self, check: Callable[..., T], *stored: Any) -> T:
        try:
            return check(*stored)
        except ValueError as error:
            raise self._failure(error) from error

    def head(self) -> int:
        if self._unwritable:
            self._follow_file()
        return self.run("SELECT max(seq) FROM rows")[0][0] or 0

    def last_change(self) -> int:
        """The last row that is not a decision: deciding changes nothing in the world."""
        head = self.head()
        while head and self.run("SELECT 1 FROM rows WHERE seq = ? AND op = ?", (head, DECISION)):
            sql = "SELECT max(seq) FROM rows WHERE seq > ? AND seq < ? AND op IS NOT ?"
            floor = max(head - 1000, 0)
            head = self.run(sql, (floor, head, DECISION))[0][0] or floor
        return head

    def _follow_file(self) -> None:
        """A file that we may not write is read without locks, so it is reopened when it changes."""
        assert self.path is not None
        try:
            state = opening.unwritable_state(self.path)
            if state != self._unwritable and not self.connection.in_transaction:
                old, new = self.connection, opening.on_disk(self.path, {}, read_only=self.read_only)
                self._use(new)
                self._unwritable = state
                old.close()
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from error

    def select(self, condition: str, parameters: Sequence[Any], held: Held = None) -> list[Record]:
        found = self.run(self._select + condition, parameters)
        return self._decoded(found, (), held) if found else found

    def select_key(self, entity: str, attribute: str, frame: str, until: int) -> list[Record]:
        found = self.run(self._select_key, (entity, attribute, frame, until))
        return self._decoded(found, (entity, attribute, frame)) if found else found

    def select_attribute(self, attribute: str, frame: str, until: int, held: Held) -> list[Record]:
        sql = f"SELECT {KEY_FIELDS}, entity, {self.checksum_column} FROM rows WHERE {_OF_ATTRIBUTE}"
        return self._decoded(self.run(sql, (attribute, frame, until)), (attribute, frame), held)

    def _decoded(self, found: list[Any], key: tuple[str, ...], held: Held = None) -> list[Record]:
        """Rows never change, so those that are `held` are not decoded again."""
        if held and len(new := [row for row in found if row[0] not in held]) < len(found):
            fresh = iter(self._decoded(new, key))
            return [held.get(row[0]) or next(fresh) for row in found]
        try:
            rows = decode(found, key, self.has_checksums)
        except ValueError as error:
            raise self._failure(error) from error
        return [as_read(row, self.undated_until) for row in rows] if self.undated_until else rows

    def names(self, sql: str, parameters: Sequence[Any]) -> list[Any]:
        """`run`, for a statement that selects entities, attributes or frames."""
        found = self.run(sql, parameters)
        self._checked(soundness.check_names, found)
        return found

    def scan(self, after: int, until: int) -> Iterator[Record]:
        for start in range(after, until, _PAGE):
            end = min(start + _PAGE, until)
            page = self.select("seq > ? AND seq <= ?", (start, end))
            if len(page) != end - start:
                raise self._failure(
                    ValueError(f"rows from a:{start + 1} to a:{end} are not all there")
                )
            yield from page

    def stored(self, until: int) -> Iterator[list[Record]]:
        """Pages of the first rows as they were written, whatever `undated_until` makes of them."""
        for start in range(0, until, _PAGE):
            bounds = start, min(start + _PAGE, until)
            found = self.run(f"{self._select}seq > ? AND seq <= ?", bounds)
            yield self._checked(decode, found, (), self.has_checksums)

    def setting(self, name: str) -> Any:
        return dict(self._entries("settings", "name, value", "WHERE name = ?", name)).get(name)

    def journal(self, condition: str, *parameters: str) -> list[Any]:
        clause = f"WHERE name > '{JOURNAL}' {condition}"
        return self._entries(self._journal, "name, value", clause, *parameters)

    def settings(self) -> dict[str, Any]:
        settings = dict(self._entries("settings", "name, value", "WHERE name < ?", JOURNAL))
        settings.pop(LAST_ROW, None)
        settings.pop(UNSCRUBBED, None)
        self._checked(soundness.check_settings, settings)
        self.undated_until = settings.get(UNDATED_UNTIL) or 0
        return settings

    def last_written(self) -> int:
        """The seq that the log should end at."""
        if not self.has_checksums:
            return self.head()
        for _, seq in self._entries("settings", "name, value", "WHERE name = ?", LAST_ROW):
            return int(seq)
        raise self._failure(ValueError(f"the setting {LAST_ROW} is missing"))

    def batch(self, key: str) -> Batch | None:
        return next(iter(self._stored_batches("WHERE key = ?", key)), None)

    def batches(self, pattern: str = "*") -> list[Batch]:
        """Those whose keys match a glob."""
        return self._stored_batches("WHERE key GLOB ? ORDER BY key", pattern)

    def batch_keys(self, pattern: str) -> list[str]:
        sql = "SELECT key FROM batches WHERE key GLOB ? ORDER BY key"
        return [key for (key,) in self.run(sql, (pattern,))]

    def _stored_batches(self, clause: str, *parameters: str) -> list[Batch]:
        found = self._entries("batches", "key, digest, receipt", clause, *parameters)
        for row in found:
            self._checked(soundness.check_batch, row)
        return [Batch(*row) for row in found]

    def _entries(self, table: str, columns: str, clause: str = "", *parameters: str) -> list[Any]:
        """Settings or batches, checked against their checksums."""
        sql = f"SELECT {columns}, {self.checksum_column} FROM {table} {clause}"
        found = self.run(sql, parameters)
        if self.has_checksums:
            self._checked(soundness.check_sums, table, found)
        return [row[:-1] for row in found]

    def transaction(self) -> Block[None]:
        """All or nothing, and the only writer meanwhile. One may be opened inside another."""
        if self.read_only:
            raise StorageError(f"{self.name} was opened read-only. Open it without read_only.")
        if not self._is_idle():
            return self._inner()
        self._upgrade()
        return self._outermost(self._begin)

    def snapshot(self) -> Block[None]:
        """Reads inside it see one state of the file, whatever other processes write."""
        return self._outermost(lambda: self.run("BEGIN")) if self._is_idle() else self._inner()

    def _is_idle(self) -> bool:
        if self._unwritable:
            self._follow_file()
        try:
            return not self.connection.in_transaction
        except sqlite3.Error as error:
            raise self._failure(error) from error

    @uninterrupted
    def _outermost(self, begin: Callable[[], object]) -> Generator[None, None, None]:
        try:
            begin()
            yield
            self.run("COMMIT")
        except BaseException:
            # No Python function is called before the rollback, so Ctrl-C cannot come in between.
            try:  # noqa: SIM105
                self.connection.rollback()
            except sqlite3.Error:
                pass
            raise
        finally:
            # After a rollback too, since the lock may have held up another process's checkpoint.
            if self._checkpointer and begin == self._begin:
                self._checkpointer.written()

    @uninterrupted
    def _inner(self) -> Generator[None, None, None]:
        self.run("SAVEPOINT inner")
        try:
            yield
            self.run("RELEASE inner")
        except Exception:  # anything graver ends the outermost transaction too
            with contextlib.suppress(StorageError):  # SQLite may have rolled back already
                self.run("ROLLBACK TO inner")
                self.run("RELEASE inner")
            raise

    def _begin(self) -> None:
        self.run("BEGIN IMMEDIATE")
        if not self._is_in_place():
            raise StorageError(
                f"{self.name} was moved, replaced or deleted while it was open, so a write would "
                "be lost. Put it back, or save this world with dump()."
            )

    def _is_in_place(self) -> bool:
        try:
            return not (self.path and self._file) or os.path.samestat(self._file, self.path.stat())
        except OSError:
            return False

    def append(self, rows: Sequence[Record]) -> None:
        stored = encode(rows)
        try:
            for start in range(0, len(stored), _ROWS_PER_INSERT):
                some = stored[start : start + _ROWS_PER_INSERT]
                # OR FAIL spares a journal for the statement; the transaction undoes a failure.
                marks = ", ".join([_ROW_MARKS] * len(some))
                sql = f"INSERT OR FAIL INTO {self._rows} VALUES {marks}"
                self._cursor.execute(sql, list(chain.from_iterable(some)))
        except sqlite3.Error as error:
            raise self._failure(error) from error
        if stored:
            self.set(LAST_ROW, stored[-1][0])

    def forget_changes(self) -> None:
        self.former: dict[str, Any] = {}  # what each setting held before it was first set
        self.new_keys: list[str] = []

    def set(self, name: str, value: Any) -> None:
        """None removes the setting."""
        if name != LAST_ROW and name < JOURNAL and name not in self.former:
            self.former[name] = self.setting(name)
        if value is None:
            self.run("DELETE FROM settings WHERE name = ?", (name,))
        else:
            self.run("REPLACE INTO settings VALUES (?, ?, ?)", with_checksum(name, value))

    def drop_batch(self, key: str) -> None:
        self.run(f"DELETE FROM {self._batches} WHERE key = ?", (key,))

    def remember(self, batch: Batch) -> None:
        self.run(f"INSERT INTO {self._batches} VALUES (?, ?, ?, ?)", with_checksum(*batch))
        self.new_keys.append(batch.key)

    def save_as(self, empty: Path) -> None:
        try:
            with contextlib.closing(sqlite3.connect(empty)) as file:
                self.connection.backup(file)
        except sqlite3.Error as error:
            raise storage_error(str(empty), error) from error
