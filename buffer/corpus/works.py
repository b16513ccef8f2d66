"""Finds the files of a corpus, and names each work."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import BadArgument, BadFile
from ..log.identity import is_world
from ..sources.books.documents import SUFFIXES
from ..sources.files import files_below
from ..sources.imports.importing import Paths
from ..sources.readers import READERS
from ..sources.supported import FOREIGN, PROJECTS
from ..text import brief

# A kind that is known but not read is kept, so that it is reported and not passed over.
_KINDS = {*READERS, *SUFFIXES, *PROJECTS, *FOREIGN}
_ABOUT_THE_CORPUS = {"readme", "license", "licence", "copying", "changelog", "contributing"}


class Work(NamedTuple):
    name: str
    path: Path


def find_works(source: Paths) -> list[Work]:
    """Return the works of a corpus, in the order of their names."""
    given = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(given, Iterable):
        raise BadArgument(f"A corpus is a folder, a glob or a list of files; got {brief(source)}.")
    given = list(given)
    paths = {Path(os.path.abspath(path)) for each in given for path in _files(each)}
    # BookNLP's two tables are one work, and either brings the other.
    paths -= {path.with_suffix(".quotes") for path in paths if path.suffix == ".entities"}
    if not paths or (len(given) == 1 and not any(map(os.path.lexists, paths))):
        named = ", ".join(map(str, given)) or "An empty list"
        raise BadFile(f"{named} holds no file that fabulog reads. Name a folder, a glob or files.")
    stems = Counter(path.stem for path in paths)
    root = os.path.commonpath([path.parent for path in paths if stems[path.stem] > 1] or [Path()])
    if len(given) == 1 and os.path.isdir(folder := os.path.expanduser(given[0])):
        root = os.path.abspath(folder)
    return sorted(
        Work(path.stem if stems[path.stem] == 1 else path.relative_to(root).as_posix(), path)
        for path in paths
    )


def _files(given: object) -> list[Path]:
    if not isinstance(given, str | os.PathLike):
        raise BadArgument(f"A work is named by text or a Path; got {brief(given)}.")
    path = Path(given).expanduser()
    if path.is_dir():
        return list(filter(_is_work, files_below(path)))
    if path.exists() or glob.escape(str(path)) == str(path):
        return [path]
    found = map(Path, glob.glob(str(path), recursive=True))
    return [file for file in found if file.is_file() and _is_work(file)]


def _is_work(path: Path) -> bool:
    is_read = path.suffix.lower() in _KINDS or is_world(path)
    return is_read and path.stem.lower() not in _ABOUT_THE_CORPUS
