"""Keeps the `.world` file whole, so that a plain copy of it holds every acknowledged write.

A commit goes to the `-wal` file, and a checkpoint moves it into the world's own. One is made when
writes pause, when the `-wal` grows long, on closing, and before a signal ends the process.
"""

from __future__ import annotations

import contextlib
import os
import signal
import sqlite3
import threading
import time
from pathlib import Path
from weakref import WeakSet

from . import opening
from .identity import uri_of

IDLE_SECONDS = 0.2
PATIENCE_SECONDS = 3.0  # how long closing or exiting waits for another's transaction
_ENDING = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")]

_writable: WeakSet[Checkpointer] = WeakSet()
_checkpointing = threading.RLock()  # a fork must not catch another thread inside SQLite


class Checkpointer:
    """Looks after the file of one connection, whose users hold `lock`."""

    def __init__(self, path: Path, connection: sqlite3.Connection, lock: threading.RLock) -> None:
        self._path = path
        self._file = path.stat()
        self._wal = opening.beside(path, "-wal")
        self._connection = connection
        self._lock = lock
        self._guard: sqlite3.Connection | None = None
        self._writes = self._moved = 0  # transactions ended, and those known to be in the file
        self._timer: threading.Thread | None = None
        self._timer_lock = threading.Lock()
        self._closed = threading.Event()

    def opened(self) -> None:
        _writable.add(self)
        _catch_signals()
        if self._wal_bytes():  # a killed process may have left writes there
            self.written()

    def written(self) -> None:
        """Call it after each write transaction."""
        self._writes += 1
        if not threading.main_thread().is_alive():  # Python is exiting
            return self._insist()
        is_unguarded = self._timer is None and not _catch_signals()
        if (is_unguarded or self._wal_bytes() > opening.WAL_BYTES) and self._checkpoint():
            return None
        with self._timer_lock:
            if self._timer is None or not self._timer.is_alive():
                _writable.add(self)
                # Python waits for a thread that is no daemon, which covers every normal exit.
                self._timer = threading.Thread(target=self._when_idle, name="fabulog", daemon=False)
                with contextlib.suppress(RuntimeError):  # no thread is to be had
                    return self._timer.start()
                self._timer = None
                self._checkpoint()
        return None

    def closed(self) -> None:
        """Call it once the connection is closed, which checkpoints only if it was the last."""
        self._closed.set()
        if timer := self._timer:
            timer.join()
        self._insist()
        _writable.discard(self)

    def abandon(self) -> None:
        """The process is about to end: drop any unfinished write, and leave the file whole."""
        with _checkpointing, contextlib.suppress(sqlite3.Error):
            if self._guard:  # the signal came in the middle of a checkpoint
                self._guard.close()
        if self._lock.acquire(timeout=PATIENCE_SECONDS / 3):
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
        self._writes += 1  # the signal may have come between a commit and `written`
        self._insist()

    def _when_idle(self) -> None:
        seen = self._writes
        while not self._closed.wait(IDLE_SECONDS):
            is_exiting = not threading.main_thread().is_alive()
            if is_exiting:
                self._insist()
            elif seen == self._writes:
                self._checkpoint()
            with self._timer_lock:
                seen = self._writes
                if is_exiting or self._moved == seen:
                    self._timer = None
                    return

    def _insist(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._checkpoint() and time.monotonic() < deadline:
            time.sleep(0.005)

    def _checkpoint(self) -> bool:
        """Returns False if another's transaction is in the way, so that it is worth retrying."""
        with _checkpointing:
            writes = self._writes
            try:
                if self._moved != writes and self._wal_bytes() and not self._move():
                    return False
            except (OSError, sqlite3.Error) as error:
                if opening.is_busy(error):
                    return False
                # The writes are safe in the -wal, and the next one tries again.
            self._moved = writes
            return True

    def _move(self) -> bool:
        """Checkpoint while no other connection can commit.

        SQLite's own checkpoints may overlap a commit, which before 3.51.3 can corrupt the file.
        """
        if not os.path.samestat(self._file, self._path.stat()):
            raise FileNotFoundError(self._path)
        target = f"{uri_of(self._path)}?mode=rw"
        with (
            contextlib.closing(opening.connect(target)) as mover,
            contextlib.closing(opening.connect(target)) as self._guard,
        ):
            mover.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
            self._guard.execute("BEGIN IMMEDIATE")
            busy, pages, moved = mover.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        return bool(not busy and moved == pages)

    def _wal_bytes(self) -> int:
        try:
            return self._wal.stat().st_size
        except OSError:
            return 0


def end_by_signal(number: int, _: object) -> None:
    """A handler that leaves every open world's file whole, and then lets the signal kill."""
    if signal.getsignal(number) is not end_by_signal:  # the program's own handler passed it on
        for checkpointer in list(_writable):
            checkpointer._checkpoint()
        return
    try:
        for checkpointer in list(_writable):
            checkpointer.abandon()
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # a container's first process ignores such a signal


def _catch_signals() -> bool:
    """Handle those that would kill outright. Returns False if one still can."""
    try:
        for number in _ENDING:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, end_by_signal)
    except ValueError:  # only the main thread may
        return False
    return True


def _start_child() -> None:
    global _checkpointing
    _checkpointing = threading.RLock()
    _writable.clear()
    for number in _ENDING:
        if signal.getsignal(number) is end_by_signal:
            signal.signal(number, signal.SIG_DFL)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _checkpointing.acquire(),
        after_in_parent=lambda: _checkpointing.release(),
        after_in_child=_start_child,
    )
