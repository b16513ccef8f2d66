"""`fabulog.txt`, in which an author says what a folder's files are."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ...errors import BadFile, did_you_mean
from ..books.documents.order import natural
from ..files import FactsFile, files_below

CHOICES = "fabulog.txt"
CHAPTER, NOTE, SKIP = ROLES = ("chapter", "note", "skip")


def choices_in(folder: Path, files: Sequence[Path]) -> dict[Path, str]:
    """Return the role of each file that is listed, in the list's order. A later line wins."""
    chosen: dict[Path, str] = {}
    for listing in (file for file in files_below(folder) if file.name.lower() == CHOICES):
        below = [file for file in files if file.is_relative_to(listing.parent) and file != listing]
        names = {file: file.relative_to(listing.parent).as_posix() for file in below}
        for number, line in enumerate(FactsFile(str(listing)).lines(), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            role, _, pattern = (part.strip() for part in line.partition(":"))
            role, pattern = role.lower(), pattern.strip('"').replace("\\", "/").removeprefix("./")
            if role not in ROLES or not pattern:
                raise BadFile(
                    f"{listing}:{number}: write chapter:, note: or skip:, and then a file's name, "
                    "as in `skip: old/*.docx`."
                )
            found = [file for file, name in names.items() if _matches(name, pattern)]
            if not found and role != SKIP:
                hint = did_you_mean(pattern, list(names.values())) or "Mend the line, or delete it."
                raise BadFile(f"{listing}:{number}: there is no file {pattern}. {hint}")
            for file in sorted(found, key=lambda file: natural(names[file])):
                chosen.pop(file, None)
                chosen[file] = role
    return chosen


def _matches(name: str, pattern: str) -> bool:
    """A folder stands for all that is in it. Brackets are plain, as in "notes [old].md"."""
    pattern = pattern.casefold().rstrip("/").replace("[", "[[]")
    return any(fnmatchcase(name.casefold(), each) for each in (pattern, f"{pattern}/*"))
