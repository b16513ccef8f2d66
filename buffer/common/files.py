"""Writes a file whole or not at all, and never over a world."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import BadArgument, StorageError
from ..text import brief

WORLD_MARK = b"FABL"  # SQLite keeps it at byte 68 of the file


@contextlib.contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A name in the target's folder to build it under, which is gone afterwards."""
    if not target.parent.is_dir():
        raise StorageError(f"Cannot write {target}: there is no folder {target.parent}.")
    scratch = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        scratch.touch(exist_ok=False)
        yield scratch
    except OSError as error:
        raise StorageError(f"Cannot write {target}: {error.strerror or error}.") from None
    finally:
        for ending in ("", "-wal", "-shm", "-journal"):
            with contextlib.suppress(OSError):
                os.unlink(f"{scratch}{ending}")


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
