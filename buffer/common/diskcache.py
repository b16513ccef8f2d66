"""Keeps parsed grammars and checked standard rules between processes, so that start-up is short.

The cache is only ever an aid: if it cannot be read or written, the work is simply done again.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")
_CACHED_FROM = ("common", "syntax", "engine", "log", "world")  # the code that builds what is kept
_NONCE = 16  # bytes


def bundled(package: str, name: str) -> str:
    """The text of a file shipped in one of fabulog's data packages."""
    from importlib import resources

    return resources.files(f"fabulog.{package}").joinpath(name).read_text(encoding="utf-8")


def cache_folder() -> Path:
    if chosen := os.environ.get("FABULOG_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fabulog"


def state_folder() -> Path:
    """Where fabulog keeps what it could not work out again."""
    home = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".local/state") / "fabulog"


@cache
def _code_stamp() -> str:
    """Changes whenever the code that builds cached things does."""
    import lark

    package = Path(__file__).parent.parent
    folders = [package, *(package / name for name in _CACHED_FROM)]
    files = [entry for folder in folders for entry in os.scandir(folder) if entry.is_file()]
    stats = sorted((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size) for entry in files)
    return repr((sys.version, lark.__version__, stats))


@cache
def release_stamp() -> str:
    """Changes whenever the code that runs a world's rules does, or a standard rule."""
    package = Path(__file__).parent.parent
    roots = [str(package / name) for name in _CACHED_FROM]
    roots += import_module("fabulog.rules").__path__
    files = (
        os.path.join(folder, name)
        for root in roots
        for folder, _, names in os.walk(root)
        if not folder.endswith("__pycache__")
        for name in names
    )
    stats = sorted((file, (stat := os.stat(file)).st_mtime_ns, stat.st_size) for file in files)
    return hashlib.sha256(ascii((_code_stamp(), stats)).encode()).hexdigest()


def cached(name: str, inputs: str, build: Callable[[], T]) -> T:
    """What `build` returns, from disk if it was built before from the same inputs and code."""
    try:
        stamp = _code_stamp() + inputs
        installation = zlib.crc32(os.fsencode(sys.version + __file__))
        path = cache_folder() / f"{name}-{installation:08x}.pickle"
    except (OSError, RuntimeError):
        return build()
    with contextlib.suppress(Exception), path.open("rb") as file:
        # Unpickling runs code, so only a file of this user's own is trusted.
        mine = not hasattr(os, "geteuid") or os.fstat(file.fileno()).st_uid == os.geteuid()
        if mine and pickle.load(file) == stamp:
            return cast(T, pickle.load(file))
    built = build()
    with contextlib.suppress(OSError):
        write_private(path, pickle.dumps(stamp) + pickle.dumps(built))
    return built


def write_private(path: Path, data: bytes) -> None:
    """Write a file whole or not at all, for this user alone."""
    draft = path.with_suffix(f".{os.urandom(6).hex()}")
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sealed(data: bytes, key: bytes, level: int = 1) -> bytes:
    """Compress and encipher an entry, so that it tells nothing to anyone without the key."""
    nonce = os.urandom(_NONCE)
    return nonce + _ciphered(zlib.compress(data, level), key + nonce)


def unsealed(entry: bytes, key: bytes) -> bytes:
    """Raises ValueError if the entry is damaged or cut short."""
    try:
        return zlib.decompress(_ciphered(entry[_NONCE:], key + entry[:_NONCE]))
    except zlib.error as error:
        raise ValueError(error) from None


def _ciphered(data: bytes, key: bytes) -> bytes:
    """Encipher or decipher, with SHAKE-256 as a stream cipher."""
    stream = hashlib.shake_256(key).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")


def trim(folder: Path, largest: int) -> None:
    """Delete a folder's oldest files, until the rest have at most `largest` bytes."""
    entries = [(entry.stat(), entry.path) for entry in os.scandir(folder)]
    size = 0
    for stat, entry in sorted(entries, key=lambda each: -each[0].st_mtime_ns):
        size += stat.st_size
        if size > largest:
            Path(entry).unlink()
