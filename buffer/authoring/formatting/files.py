"""Finds rule files, and rewrites them as they were saved."""

from __future__ import annotations

import codecs
import contextlib
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from ...common.files import scratch_beside
from ...errors import BadFile, StorageError
from ...syntax.loading import text_source
from . import format_source

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
_INSTALLED = ("site-packages", "node_modules")


class Formatted(NamedTuple):
    before: str
    after: str
    data: bytes  # `after`, with the byte-order mark, encoding and line ends that `before` had


def rule_files(path: Path) -> list[Path]:
    """The file, or a folder's `.dl` files, other than hidden and installed ones."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*.dl"))
        if file.is_file()
        and not any(part[0] == "." or part in _INSTALLED for part in file.relative_to(path).parts)
    ]
    if not found:
        raise BadFile(f"There is no .dl file in {path}.")
    return found


def format_bytes(name: str, data: bytes) -> Formatted:
    mark = next(filter(data.startswith, _MARKS), b"")
    encoding = _MARKS.get(mark, "utf-8")
    try:
        text = data.removeprefix(mark).decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(f"{name}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    line_end = "\r" if "\r" in text and "\n" not in text else "\n"
    before = text.replace(line_end, "\n")
    after = format_source(text_source(name, before))
    return Formatted(before, after, mark + after.replace("\n", line_end).encode(encoding))


def rewrite(path: Path, old: bytes, new: bytes) -> None:
    """Replace a file's content, keeping its permissions, its owner and the links to it."""
    real = path.resolve()
    if not real.is_file() or not os.access(real, os.W_OK):
        raise StorageError(f"Cannot write {path}: it is read-only, or not an ordinary file.")
    with scratch_beside(real) as scratch:
        status = real.stat()
        with contextlib.suppress(OSError, AttributeError):  # Windows has no owners to set
            os.chown(scratch, status.st_uid, status.st_gid)
        with scratch.open("wb") as stream:
            shutil.copymode(real, scratch)
            stream.write(new)
            stream.flush()
            os.fsync(stream.fileno())
        if real.read_bytes() != old:
            raise StorageError(f"{path} changed while it was being formatted. Try again.")
        if status.st_nlink == 1:
            scratch.replace(real)
            return
        scratch.unlink()  # a rename would part the hard links, so write in place
        with real.open("r+b") as shared:
            shared.write(new)
            shared.truncate()
