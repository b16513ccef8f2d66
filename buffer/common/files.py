"""Writes a file whole or not at all, and never over a world or anyone's own work.

A CSV has nowhere to carry a mark, so outputs are known by their content: the SHA-256 of each is
kept in the user's state folder. If that record is lost, an old output counts as the user's.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ..errors import BadArgument, StorageError
from ..text import brief
from .diskcache import state_folder

WORLD_MARK = b"FABL"  # SQLite keeps it at byte 68 of the file
_AN_HOUR = 3600
_OTHER_SPELLINGS = {".htm": ".html", ".ndjson": ".jsonl"}
_DESCRIPTORS = ("/dev/fd", "/proc/self/fd")
_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}

FilePath = str | os.PathLike[str]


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


def put_in_place(scratch: Path, target: Path) -> bool:
    """Give a finished file its name, unless another has that. A rename would replace the other."""
    with contextlib.suppress(OSError):
        os.link(scratch, target)
        return True
    if os.path.lexists(target):
        return False
    scratch.rename(target)  # a file system without links
    return True


def _take(lock: BinaryIO) -> bool:
    """Try to lock a file until it is closed. Windows needs none: it cannot delete open files."""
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


def is_own_output(path: FilePath) -> bool:
    """Whether fabulog wrote this file for this user, and it is unchanged. It may have moved."""
    try:
        file = Path(os.path.realpath(os.path.expanduser(path)))
        return file.is_file() and not _is_part_of_world(file) and _record_of(file).parent.is_dir()
    except (OSError, ValueError, RuntimeError):
        return False


def is_same_file(one: FilePath | int, other: FilePath | int) -> bool:
    """Whether two paths or descriptors lead to one ordinary file."""
    try:
        return os.path.isfile(one) and os.path.samestat(os.stat(one), os.stat(other))
    except (OSError, ValueError):
        return False


def is_standard_output(path: FilePath) -> bool:
    return _descriptor(Path(path)) == 1


def ending_of(path: FilePath) -> str:
    """The file's suffix, in its usual spelling."""
    suffix = Path(path).suffix.lower()
    return _OTHER_SPELLINGS.get(suffix, suffix)


def check_output(path: FilePath, suffix: str, *, force: bool = False) -> None:
    """Raise now what `write_file` would, before the work of making the content."""
    with writing_to(path) as target:
        _refuse_harm(target, suffix, force)
        if not _is_stream(target):
            with scratch_beside(Path(os.path.realpath(target))):
                pass


def write_file(
    path: FilePath, chunks: Iterable[bytes], suffix: str, *, force: bool = False
) -> None:
    """Write an output of the kind `suffix`. Unless `force`, it replaces only an earlier output."""
    with writing_to(path) as target:
        _refuse_harm(target, suffix, force)
        if _is_stream(target):
            descriptor = _descriptor(target)  # opening it anew would lose the shell's `>>`
            with open(target if descriptor is None else os.dup(descriptor), "wb") as stream:
                stream.writelines(chunks)
            return
        real = Path(os.path.realpath(target))
        with scratch_beside(real) as scratch:
            with scratch.open("wb") as stream:
                if real.exists():
                    shutil.copymode(real, scratch)
                stream.writelines(chunks)
                stream.flush()
                os.fsync(stream.fileno())
            _refuse_harm(target, suffix, force)  # someone may have saved there meanwhile
            with _recorded(scratch, real):
                scratch.replace(real)


@contextlib.contextmanager
def writing_to(path: FilePath) -> Iterator[Path]:
    if not isinstance(path, str | os.PathLike):
        raise BadArgument(f"A file is named by text or a Path; got {brief(path)}.")
    try:
        yield Path(path).expanduser()
    except (BadArgument, BrokenPipeError):
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StorageError(f"Cannot write {brief(os.fspath(path))}: {reason}.") from None


def _refuse_harm(target: Path, suffix: str, force: bool) -> None:
    if type(force) is not bool:
        raise BadArgument(f"force must be True or False; got {brief(force)}.")
    real = Path(os.path.realpath(target))
    another = f"Name another file, such as {target.stem}{suffix}."
    if _is_part_of_world(real):
        raise BadArgument(f"Writing {target} would destroy a world. {another}")
    if target.is_dir():
        raise BadArgument(f"{target} is a folder. Name a file, such as {target / 'dump'}{suffix}.")
    if _is_stream(target):
        return
    for name in (target, real):
        if ending_of(name) not in ("", suffix):
            raise BadArgument(
                f"{name} ends in {name.suffix}, but this writes a {suffix} file. {another}"
            )
    holds_nothing = not real.exists() or (real.is_file() and not real.stat().st_size)
    if not (force or holds_nothing or is_own_output(real)):
        raise BadArgument(
            f"{target} exists, and fabulog cannot tell that it is its own unchanged output. "
            "Name another file, or replace it with --force (force=True in Python)."
        )


def _is_part_of_world(path: Path) -> bool:
    owner = Path(str(path).removesuffix("-wal").removesuffix("-shm"))
    return _may_be_world(owner) or _may_be_world(path)


def _may_be_world(path: Path) -> bool:
    """Whether a file is a world. One in use is not opened: closing it would drop our locks."""
    if not path.is_file():
        return False
    if os.path.exists(f"{path}-wal"):
        return True
    with path.open("rb") as stream:
        start = stream.read(72)
    return start.startswith(b"SQLite") and start[68:] == WORLD_MARK


def _descriptor(target: Path) -> int | None:
    """The open descriptor that a name such as /dev/stdout stands for."""
    if str(target.parent) in _DESCRIPTORS and target.name.isdecimal():
        return int(target.name)
    return _STANDARD_STREAMS.get(str(target))


def _is_stream(target: Path) -> bool:
    """Writing to a pipe, a terminal or an open descriptor replaces nothing."""
    return _descriptor(target) is not None or target.is_fifo() or target.is_char_device()


def _record_of(content: Path, place: Path | None = None) -> Path:
    """Return the marker file which records that this content was written at this place."""
    with content.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    where = hashlib.sha256(os.fsencode(place or content)).hexdigest()
    return state_folder() / "outputs" / digest / where


@contextlib.contextmanager
def _recorded(scratch: Path, real: Path) -> Iterator[None]:
    """Record the new content first and forget the old last, so that a kill leaves it known."""
    old = new = None
    with contextlib.suppress(OSError, RuntimeError):  # with no record, the next write asks
        new = _record_of(scratch, real)
        state_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        new.parent.mkdir(parents=True, exist_ok=True)
        new.touch()
        old = _record_of(real) if real.is_file() else None
    yield
    if old and old != new:
        with contextlib.suppress(OSError):
            old.unlink()
            old.parent.rmdir()
