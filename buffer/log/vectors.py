"""Keeps the vectors of a world's texts between processes, in the user's cache folder.

A vector gives much of its text away. So each is enciphered with a key made from that text and the
world's id, and an erasure deletes the whole file. The cache is only ever an aid: if it cannot be
read or written, the work is done again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..common.diskcache import cache_folder, sealed, trim, unsealed

LARGEST = 1_000_000_000  # bytes, for all worlds


class VectorFile:
    """`erasure` is the seq of the world's last erasure. Each one starts a new file."""

    def __init__(self, world_id: str, erasure: int) -> None:
        self._world_id = world_id
        self._prefix = hashlib.sha256(json.dumps(world_id).encode()).hexdigest()[:32]
        self._name = f"{self._prefix}-{erasure:020}"

    def read(self, model: str, texts: Iterable[str]) -> dict[str, bytes]:
        found = {}
        with _as_an_aid(), self._opened() as file:
            for text in texts:
                key = self._key(model, text)
                name = hashlib.sha256(key).digest()
                for (data,) in file.execute("SELECT vector FROM vectors WHERE name = ?", (name,)):
                    with contextlib.suppress(ValueError):
                        found[text] = unsealed(data, key)
        return found

    def add(self, model: str, vectors: Mapping[str, bytes]) -> None:
        keyed = ((self._key(model, text), vector) for text, vector in vectors.items())
        rows = ((hashlib.sha256(key).digest(), sealed(vector, key)) for key, vector in keyed)
        with _as_an_aid(), self._opened() as file:
            file.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
            file.commit()
            trim(_folder(), LARGEST)

    def drop_earlier(self) -> None:
        """Delete what was kept before the last erasure."""
        with _as_an_aid():
            for path in _folder().glob(f"{self._prefix}-*"):
                if path.name < self._name:
                    path.unlink(missing_ok=True)

    def _key(self, model: str, text: str) -> bytes:
        return hashlib.sha256(json.dumps([self._world_id, model, text]).encode()).digest()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self.drop_earlier()  # the erasure may have been made by another user, or on a copy
        _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        path = _folder() / self._name
        try:
            with contextlib.closing(sqlite3.connect(path, timeout=1)) as file:
                file.execute("CREATE TABLE IF NOT EXISTS vectors (name PRIMARY KEY, vector)")
                yield file
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # damaged, not merely busy
                path.unlink()
            raise


def _folder() -> Path:
    return cache_folder() / "vectors"


def _as_an_aid() -> contextlib.suppress:
    return contextlib.suppress(OSError, RuntimeError, sqlite3.Error)
