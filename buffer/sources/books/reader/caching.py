"""Keeps what was worked out from a chapter, so that an edit to one does not cost the whole book.

Each entry is enciphered with a key made from the text that it came from. So the cache tells nothing
to anyone who has not got that text, and `erase` has nothing to find in it.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ....common.diskcache import cache_folder

LARGEST = 200_000_000  # bytes in all; the entries that were used longest ago go first
_NONCE = 16  # bytes


def recalled(inputs: object, build: Callable[[], Any]) -> Any:
    """Return what `build` gives for these inputs, as JSON holds it: tuples come back as lists."""
    key = hashlib.sha256(json.dumps(inputs).encode()).digest()
    name = hashlib.sha256(key).hexdigest()
    with contextlib.suppress(OSError, RuntimeError, ValueError, zlib.error):
        path = cache_folder() / "chapters" / name
        sealed = path.read_bytes()
        found = json.loads(zlib.decompress(_ciphered(sealed[_NONCE:], key + sealed[:_NONCE])))
        path.touch()
        return found
    text, nonce = json.dumps(build()), os.urandom(_NONCE)
    with contextlib.suppress(OSError, RuntimeError):  # the cache is only ever an aid
        sealed = nonce + _ciphered(zlib.compress(text.encode(), 1), key + nonce)
        _keep(cache_folder() / "chapters" / name, sealed)
    return json.loads(text)


def _ciphered(data: bytes, key: bytes) -> bytes:
    """Encipher or decipher, with SHAKE-256 as a stream cipher."""
    stream = hashlib.shake_256(key).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")


def _keep(path: Path, data: bytes) -> None:
    """An entry that is cut short fails zlib's checksum, and is built again."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.write_bytes(data)
    entries = [(entry.stat(), entry.path) for entry in os.scandir(path.parent)]
    size = 0
    for stat, entry in sorted(entries, key=lambda each: -each[0].st_mtime_ns):
        size += stat.st_size
        if size > LARGEST:
            Path(entry).unlink()
