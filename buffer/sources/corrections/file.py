"""Where a book's corrections.txt is, and how a line is added to it or taken out."""

from __future__ import annotations

import codecs
import os
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path

from ...common.files import FilePath, scratch_beside, writing_to
from ...errors import BadArgument, BadFile
from ...log.identity import is_world
from ...syntax.corrections import Correction, parse_corrections
from ..files import FactsFile, files_below, likeliest_encoding
from .agreement import check_agreement

NAME = "corrections.txt"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF8: "utf-8",
}  # fmt: skip
_editing = threading.Lock()


def is_corrections(path: FilePath) -> bool:
    name = Path(path).name.lower()
    return name == NAME or name.endswith(f".{NAME}")


def _folders(paths: Iterable[FilePath]) -> list[Path]:
    """The folder of each thing that was named. A Scrivener project counts as a file."""
    named = (Path(each).expanduser() for each in paths)
    stories = (each for each in named if each.is_dir() or (each.is_file() and not is_world(each)))
    return list(
        dict.fromkeys(p if p.is_dir() and p.suffix != ".scriv" else p.parent for p in stories)
    )


def corrections_files(paths: Iterable[FilePath]) -> list[Path]:
    """Return those that are named, or else those in the folders and beside the files that are."""
    paths = [Path(each).expanduser() for each in paths]
    found = [Path(each) for each in paths if is_corrections(each)]
    for folder in [] if found else _folders(paths):
        inside = files_below(folder) if folder in paths else sorted(folder.glob("*.[tT][xX][tT]"))
        found += [file for file in inside if file.name.lower() == NAME and file.is_file()]
    return list({os.path.realpath(file): file for file in found}.values())


def corrections_path(paths: Iterable[FilePath]) -> Path | None:
    """Return the file that new lines go to, which may not exist yet. A saved world has none."""
    paths = list(paths)
    found = sorted(corrections_files(paths), key=lambda file: len(file.parts))
    return next(iter(found or [folder / NAME for folder in _folders(paths)]), None)


def append_line(path: FilePath, line: str) -> bool:
    """Add a correction, unless the file has it. One that contradicts the file is refused."""
    with _editing, writing_to(path) as target:
        new, (text, encoding) = _one(line), _read(target)
        lines = _lines(text)
        if any(_says(each, new) for each in lines):
            return False
        check_agreement(parse_corrections([*lines, line], target.name))
        end = next((end for end in ("\r\n", "\n", "\r") if end in text), os.linesep)
        gap = end if text.strip("\ufeff") and not text.endswith(("\r", "\n")) else ""
        _write(target, f"{text}{gap}{line.strip()}{end}", encoding)
        return True


def remove_line(path: FilePath, line: str) -> bool:
    """Take out the last line that says this, and return whether there was one."""
    with _editing, writing_to(path) as target:
        old, (text, encoding) = _one(line), _read(target)
        lines = _lines(text)
        found = [number for number, each in enumerate(lines) if _says(each, old)]
        if found:
            lines[found[-1]] = "\ufeff" * lines[found[-1]].startswith("\ufeff")
            _write(target, "".join(lines), encoding)
        return bool(found)


def _lines(text: str) -> list[str]:
    return [line.decode() for line in text.encode().splitlines(keepends=True)]


def _one(line: str) -> Correction:
    found = parse_corrections([line], NAME) if len(line.strip().splitlines()) == 1 else []
    if not found:
        raise BadArgument("Give one correction, on one line.")
    return found[0]


def _says(line: str, correction: Correction) -> bool:
    try:
        return parse_corrections([line], NAME) == [correction]
    except BadFile:
        return False


def _read(file: Path) -> tuple[str, str]:
    """Return the text, with its own line ends and byte order mark, and its encoding."""
    if not is_corrections(file):
        raise BadArgument(f"{file} is not a {NAME}.")
    if not file.exists():
        return "", "utf-8"
    FactsFile(str(file)).lines()  # it refuses what is not text
    data = file.read_bytes()
    marked = (encoding for mark, encoding in _MARKS.items() if data.startswith(mark))
    encoding = next(marked, None) or likeliest_encoding(data)
    return data.decode(encoding), encoding


def _write(file: Path, text: str, encoding: str) -> None:
    try:
        data = text.encode(encoding)
    except UnicodeEncodeError:  # an old code page lacks one of the new letters
        data = text.encode("utf-8-sig")
    real = Path(os.path.realpath(file))
    if real.exists() and not os.access(real, os.W_OK):
        raise PermissionError("it is read-only")
    with scratch_beside(real) as scratch:
        with scratch.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if real.exists():
            shutil.copymode(real, scratch)
        scratch.replace(real)
