"""A file of facts: its options, its text, and the entries that are read from it."""

from __future__ import annotations

import contextlib
import io
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..common.chronology.calendars import Calendar
from ..common.progress import Progress, no_progress
from ..errors import BadArgument, BadFile
from ..log.record import ORIGIN, Record, details

STANDARD_INPUT = "-"
MOST_BYTES = 4 << 30
_BLOCK = 1 << 20
_BLANK_DISK = bytes(16)
_CERTAIN = ("utf_8", "utf_32", "utf_16")  # bytes fit these only on purpose
_CODE_PAGES = ("cp1252", "cp1251")  # what Excel saves; short files cannot tell more of them apart
_ENCODINGS = (*_CERTAIN, "utf_32_le", "utf_32_be", *_CODE_PAGES, "utf_16_le", "utf_16_be")


class Entry(NamedTuple):
    """Something read from a file, and where: `facts.jsonl:12`."""

    place: str
    item: Any


def origin_of(row: Record) -> dict[str, str]:
    return {name: part for name, part in details(row).items() if name == ORIGIN}


def files_below(folder: Path) -> list[Path]:
    """List the files under a folder, except hidden ones and spreadsheets' lock files."""
    found = []
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(root, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


class FactsFile(NamedTuple):
    """A file to import, with the options of `import_files`. `-` is standard input."""

    path: str
    encoding: str | None = None
    format: str | None = None
    decimal: str | None = None
    dates: str | None = None
    columns: Mapping[str, str] | None = None
    warn: Callable[[str], object] = lambda _: None
    progress: Progress = no_progress
    use_calendar: Callable[[Calendar], object] = lambda _: None
    tell: Callable[[str], object] = lambda _: None  # how a table's shape was read
    replaces: bool = False  # what it leaves out is withdrawn
    members: tuple[str, ...] = ()  # of a folder: the files that are its notes

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD_INPUT else self.path

    @property
    def suffix(self) -> str:
        if self.format:
            return f".{self.format}"
        return (
            ".md"
            if os.path.isdir(os.path.expanduser(self.path))
            else Path(self.path).suffix.lower()
        )

    @contextlib.contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        piped = self.path == STANDARD_INPUT
        try:
            target = sys.stdin.fileno() if piped else Path(self.path).expanduser()
            with open(target, "rb", closefd=not piped) as stream:
                yield stream
        except OSError as error:
            raise BadFile(f"Cannot read {self.name}: {error.strerror or error}.") from None

    def lines(self) -> Iterator[str]:
        """The text, a line at a time, with every kind of line end read as a newline."""
        with self.binary() as stream:
            text = self._decoded(self.contents(stream, is_text=True))
        if self.replaces and not text.strip("\ufeff \t\r\n"):
            raise BadFile(
                f"{self.name} is empty, as a failed export leaves a file, so --sync would withdraw "
                "all that it brought. If you mean that, leave its header in it, or `[]`."
            )
        # Files that were joined by `cat` have several byte order marks.
        return (line.removeprefix("\ufeff") for line in io.StringIO(text, newline=None))

    def contents(self, stream: BinaryIO, *, is_text: bool = False) -> bytes:
        """Read all the bytes, but stop early if the file is too large or plainly not text."""
        blocks: list[bytes] = []
        while block := stream.read(_BLOCK):
            if is_text and _BLANK_DISK in block:
                raise BadFile(
                    f"{self.name} has a run of NUL bytes, so it is damaged or is not text. Save "
                    "or export it again."
                )
            blocks.append(block)
            if len(blocks) * _BLOCK > MOST_BYTES:
                raise BadFile(f"{self.name} is over {MOST_BYTES >> 30} GB. Split it into several.")
        return b"".join(blocks)

    def _decoded(self, data: bytes) -> str:
        encoding = self.encoding or likeliest_encoding(data)
        try:
            text = data.decode(encoding)
        except LookupError:
            raise BadArgument(f"{encoding} is not an encoding; try cp1252 or utf-8.") from None
        except UnicodeDecodeError as error:
            raise self._not_text(encoding, data.count(b"\n", 0, error.start)) from None
        if "\0" in text:
            raise self._not_text(encoding, text.count("\n", 0, text.index("\0")))
        if encoding in _CODE_PAGES and not self.encoding:
            line = next(n for n, part in enumerate(data.splitlines(), 1) if not part.isascii())
            self.warn(
                f"{self.name}:{line}: not UTF-8, so read as {encoding}; if letters come out "
                "wrong, import it with --encoding NAME"
            )
        return text

    def _not_text(self, encoding: str, lines_before: int) -> BadFile:
        return BadFile(
            f"{self.name}:{lines_before + 1}: this is not {encoding.upper()} text. Save the file "
            "as UTF-8, or import it with its encoding named, as in --encoding cp1252 (Western), "
            "cp1250, cp1251, mac_roman, shift_jis or gb18030."
        )


def likeliest_encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=math.inf)
    ranked = [
        (match.encoding not in _CERTAIN, match.chaos, _ENCODINGS.index(match.encoding))
        for match in matches
        if "\0" not in str(match)
    ]
    return _ENCODINGS[min(ranked)[-1] if ranked else 0].replace("_", "-")
