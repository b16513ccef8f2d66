"""Writes a file whole or not at all, and never over a world."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ..errors import BadArgument, StorageError
from ..text import brief

WORLD_MARK = b"FABL"  # SQLite keeps it at byte 68 of the file
_AN_HOUR = 3600


@contextlib.contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A name in the target's folder to build it under, which is gone afterwards."""
    if not target.parent.is_dir():
        raise StorageError(f"Cannot write {target}: there is no folder {target.parent}.")
    _sweep(target.parent)
    scratch = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with open(f"{scratch}-lock", "xb") as lock:
            _take(lock)
            scratch.touch(exist_ok=False)
            yield scratch
    except OSError as error:
        raise StorageError(f"Cannot write {target}: {error.strerror or error}.") from None
    finally:
        _remove(scratch)


def _take(lock: BinaryIO) -> bool:
    """It is held until it is closed, or its process dies. Windows cannot delete an open file."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def _remove(scratch: Path) -> None:
    for ending in ("-wal", "-shm", "-journal", "", "-lock"):
        with contextlib.suppress(OSError):
            os.unlink(f"{scratch}{ending}")


def _sweep(folder: Path) -> None:
    """Remove what a killed process was building here."""
    for scratch in folder.glob(f".*.{'[0-9a-f]' * 8}.part"):
        with contextlib.suppress(OSError):
            lock = Path(f"{scratch}-lock")
            if lock.exists():
                with lock.open("rb") as held:
                    is_abandoned = _take(held)
            else:
                is_abandoned = time.time() - scratch.stat().st_mtime > _AN_HOUR
            if is_abandoned:
                lock.unlink(missing_ok=True)
                _remove(scratch)


def write_file(path: str | os.PathLike[str], chunks: Iterable[bytes], suffix: str) -> None:
    """Replace any older file at `path`. `suffix` is the ending that an error suggests."""
    if not isinstance(path, str | os.PathLike):
        raise BadArgument(f"A file is named by text or a Path; got {brief(path)}.")
    try:
        _write(Path(path).expanduser(), chunks, suffix)
    except (BadArgument, BrokenPipeError):
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot write {brief(os.fspath(path))}: {reason}.") from None


def _may_be_world(path: Path) -> bool:
    """One that is in use is not opened: closing it would drop this process's locks on it."""
    if not path.is_file():
        return False
    if os.path.exists(f"{path}-wal"):
        return True
    with path.open("rb") as stream:
        start = stream.read(72)
    return start.startswith(b"SQLite") and start[68:] == WORLD_MARK


def _write(target: Path, chunks: Iterable[bytes], suffix: str) -> None:
    real = Path(os.path.realpath(target))
    owner = str(real).removesuffix("-wal").removesuffix("-shm")
    if _may_be_world(Path(owner)) or _may_be_world(real):
        raise BadArgument(
            f"Writing {target} would destroy a world. "
            f"Name another file, such as {target.stem}{suffix}."
        )
    if target.is_dir():
        raise BadArgument(f"{target} is a folder. Name a file, such as {target / 'dump'}{suffix}.")
    if target.exists() and not target.is_file():  # a pipe or a device
        with target.open("wb") as stream:
            stream.writelines(chunks)
        return
    with scratch_beside(real) as scratch:
        if real.exists():
            shutil.copymode(real, scratch)
        with scratch.open("wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(real)
