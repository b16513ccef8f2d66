"""Files that are being edited, and the world that they make after each save."""

from __future__ import annotations

import contextlib
import gc
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..engine.session import collector_paused
from ..sources.books.reader.caching import Memory
from ..sources.corrections.file import corrections_files
from ..sources.files import files_below
from ..sources.imports.importing import PathLike

SECONDS_BETWEEN_LOOKS = 0.2


class FollowedFiles:
    """Says when files or folders are saved, and makes reading them again quick.

        for _ in files.saves():
            with files.rereading(), open_world(paths) as world: ...

    Each save gets a new world. A synced one would keep its old row ids and story times, and so
    would not answer as a fresh run does.
    """

    def __init__(self, paths: Iterable[PathLike]) -> None:
        self._paths = [Path(each).expanduser() for each in paths]
        self._memory = Memory()
        self._seen = self._stamps()
        self._read: list[object] | None = None

    def was_saved(self) -> bool:
        """Whether a file has changed, and has not been written to since the last look."""
        before, self._seen = self._seen, self._stamps()
        if before != self._seen or self._seen == self._read:
            return False
        self._read = self._seen
        return True

    def saves(self) -> Iterator[None]:
        """Yield at once, and then whenever a file has changed and is no longer being written."""
        while True:
            if self.was_saved():
                yield
                gc.collect()  # the last world, while nobody is waiting
            time.sleep(SECONDS_BETWEEN_LOOKS)

    @contextlib.contextmanager
    def rereading(self) -> Iterator[None]:
        """Within it, only the paragraphs and chapters that changed since the last one are read."""
        pause = collector_paused if self._memory.held else contextlib.nullcontext
        with pause(), self._memory.in_use():
            yield

    def _stamps(self) -> list[object]:
        stamps: list[object] = []
        beside = (p for p in self._paths if p.is_file())
        for path in [*self._paths, *corrections_files(beside)]:
            for file in files_below(path) if path.is_dir() else (path, Path(f"{path}-wal")):
                try:
                    status = os.stat(file)
                except OSError:  # an editor may save by deleting and renaming
                    continue
                stamps += [(file, status.st_mtime_ns, status.st_size)] if status.st_size else []
        return stamps
