"""Checks a whole world file for damage."""

from __future__ import annotations

import os

from ..common.results import Result
from ..errors import StorageError
from ..log import verification
from ..log.store import Log
from ..world.access import Writable, locked, reasoner_of


class Verification(Result):
    """The result of checking a world file for damage.

    True if no damage was found. `rows` and `format` are None if the file cannot be opened.
    """

    problems: list[str]
    rows: int | None = None
    format: int | None = None

    def __bool__(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        if self.problems:
            is_cut = len(self.problems) >= verification.MOST_PROBLEMS
            lines = [f"  {line}" for line in self.problems + ["and maybe more"] * is_cut]
            return "\n".join(
                ["The file is damaged:", *lines, "Restore it from a backup or a dump."]
            )
        found = f"No damage found in {self.rows:,} row{'' if self.rows == 1 else 's'}."
        if self.format == 1:
            return (
                f"{found} But format 1 has no checksums, so a changed value or lost last rows "
                "would not show. Opening the world for writing adds them."
            )
        return found


def verify(world: Writable) -> Verification:
    """Check every row, setting and retry key, that no row is missing, and the indexes."""
    with locked(world):
        return _verified(reasoner_of(world).log)


def verify_file(path: str | os.PathLike[str]) -> Verification:
    """`verify`, even for a file that is too damaged to open as a world. It is not changed."""
    try:
        log = Log.open(path, {}, read_only=True)
    except StorageError as error:
        return Verification(problems=[verification.damage_behind(error)])
    try:
        return _verified(log)
    finally:
        log.close()


def _verified(log: Log) -> Verification:
    problems = verification.problems(log)
    try:
        return Verification(problems=problems, rows=log.head(), format=log.format)
    except StorageError as error:
        return Verification(problems=problems or [verification.damage_behind(error)])
