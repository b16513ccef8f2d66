"""The projects of writing programs: folders whose order is kept in one file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ....errors import BadFile
from ...files import FactsFile
from . import novelwriter, scrivener
from .model import Block

_READERS = {".scrivx": scrivener.blocks, ".nwx": novelwriter.blocks}


def _project_files(path: Path) -> list[Path]:
    inside = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    return [file for file in inside if file.suffix.lower() in _READERS and file.is_file()]


def is_project(path: Path) -> bool:
    """Whether this is a Scrivener or novelWriter project: its folder, or its main file."""
    return bool(_project_files(path.expanduser()))


def blocks(file: FactsFile) -> Iterator[Block]:
    path = Path(file.path).expanduser()
    found = _project_files(path)
    # A syncing program leaves its conflicted copies beside the file that the project opens.
    usual = [each for each in found if each.stem in (path.resolve().stem, "nwProject")]
    if len(usual or found) > 1:
        names = ", ".join(each.name for each in found)
        raise BadFile(f"{file.name} holds several project files: {names}. Name the one to read.")
    if not found:
        raise BadFile(f"Cannot read {file.name}: there is no .scrivx or .nwx file there.")
    main = (usual or found)[0]
    try:
        yield from _READERS[main.suffix.lower()](main)
    except RecursionError:
        raise BadFile(f"{main} has folders nested too deeply. Flatten them.") from None
