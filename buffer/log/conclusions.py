"""Keeps what a world's rules have concluded between processes, in the user's cache folder.

A file is enciphered with a key made from the rows and the terms that it follows from. So it does
not open beside any other log, and an erasure deletes it. The cache is only ever an aid: if it
cannot be read or written, the work is done again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from ..common.diskcache import cache_folder, sealed, trim, unsealed, write_private
from ..errors import StorageError
from .erasing import last_erasure
from .store import Log

LARGEST = 500_000_000  # bytes, for all worlds
_MOST_TRIED = 8  # files, of a world's copies
_HEAD = 8  # bytes
_PAGE = 100_000  # rows


class ConclusionFile:
    """`erasure` is the seq of the world's last erasure. Each one starts a new file."""

    def __init__(self, log: Log, world_id: str, erasure: int) -> None:
        self._log, self._erasure = log, erasure
        self._prefix = _digest(world_id)
        self._edition = f"{self._prefix}-{erasure:020}"

    def read(self, terms: str, until: int) -> bytes | None:
        """What was written on these terms, for the most rows of this log up to a seq."""
        self.drop_earlier()  # the erasure may have been made by another user, or on a copy
        found = []
        with _as_an_aid():
            for path in _folder().glob(f"{self._edition}-{_digest(terms)}-*"):
                with _as_an_aid(), path.open("rb") as file:
                    if (head := int.from_bytes(file.read(_HEAD), "big")) <= until:
                        found.append((path == self._path(terms), head, path))
        for _, head, path in sorted(found, reverse=True)[:_MOST_TRIED]:
            with _as_an_aid(), contextlib.suppress(ValueError):
                return unsealed(path.read_bytes()[_HEAD:], self._key(terms, head))
        return None

    def write(self, terms: str, head: int, data: bytes) -> None:
        with _as_an_aid():
            path = self._path(terms)
            entry = sealed(data, self._key(terms, head), level=0)
            write_private(path, head.to_bytes(_HEAD, "big") + entry)
            if last_erasure(self._log) != self._erasure:  # another process was quicker
                path.unlink()
            trim(_folder(), LARGEST)

    def drop_earlier(self) -> None:
        """Delete what was kept before the last erasure."""
        with _as_an_aid():
            for path in _folder().glob(f"{self._prefix}-*"):
                if path.name < self._edition:
                    path.unlink(missing_ok=True)

    def _path(self, terms: str) -> Path:
        """Copies of a world share its id, and may go their own ways."""
        return _folder() / f"{self._edition}-{_digest(terms)}-{_digest(self._log.name)}"

    def _key(self, terms: str, head: int) -> bytes:
        key = hashlib.sha256(json.dumps([terms, head]).encode())
        for checksums in self._checksums(head):
            key.update(checksums.encode())
        return key.digest()

    def _checksums(self, head: int) -> Iterator[str]:
        # A checksum covers its row's seq, so the key holds whatever order SQLite lists them in.
        sql = "SELECT group_concat(checksum) FROM rows WHERE seq > ? AND seq <= ?"
        for start in range(0, head, _PAGE):
            yield f"{self._log.run(sql, (start, min(start + _PAGE, head)))[0][0]};"


def _digest(text: str) -> str:
    return hashlib.sha256(json.dumps(text).encode()).hexdigest()[:32]


def _folder() -> Path:
    return cache_folder() / "conclusions"


def _as_an_aid() -> contextlib.suppress:
    return contextlib.suppress(OSError, RuntimeError, StorageError)
