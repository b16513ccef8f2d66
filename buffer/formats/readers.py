"""Which module reads which kind of file.

A reader is a module here with `read(file: FactsFile) -> Iterator[Entry]`, and a line in `READERS`.
Each entry is an item, as `ingest_structured` takes it, with its place in the file. For a part
that it cannot make sense of, a reader gives a BadFile as the item, so that every problem is listed
and `--skip-bad` can pass over it. It raises BadFile only if it cannot go on. Items are taken to
be written in ids, unless the reader is listed in `_WRITTEN_BY_PEOPLE`.
"""

from __future__ import annotations

import contextlib
import importlib
import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias, cast

from ..errors import BadArgument, BadFile
from ..ids import DECLARATION, is_id, spelt_as_id
from ..world.restore import Entry

__all__ = ["READERS", "Entry", "FactsFile", "read_entries"]

READERS = {".json": "json_items", ".jsonl": "json_items", ".ndjson": "json_items"}
READERS |= {".xml": "tei", ".tei": "tei", ".entities": "booknlp", ".quotes": "booknlp"}
READERS |= dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "delimited")
READERS |= {".xlsx": "workbooks", ".xlsm": "workbooks", ".yaml": "yaml_items", ".yml": "yaml_items"}
_WRITTEN_BY_PEOPLE = {"delimited", "workbooks", "yaml_items"}
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_OTHERWISE = "json_items"
STANDARD_INPUT = "-"
_UNDECODED = re.compile("[\x00\udc80-\udcff]")
# Signs that bytes were not Windows-1252: a run of odd letters, or a capital or symbol in a word.
_GARBLED = re.compile(
    "[\x00\udc80-\udcff]|[À-ÿ]{4}|[a-z][À-ÖØ-ÞŠŒŽŸ]|[^\\W\\d][ƒ†‡ˆ‰˜›‹¡-©¬¯±³¶¸¹¼-¿][^\\W\\d]|[ÂÃ][€-™¡-¿]"
)

Progress: TypeAlias = Callable[[str, int, int | None], object]  # a stage, how far, out of how many


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


class FactsFile(NamedTuple):
    """`path` may be `-`, for standard input. The options are those of `import_files`."""

    path: str
    encoding: str | None = None
    format: str | None = None
    decimal: str | None = None
    dates: str | None = None
    columns: Mapping[str, str] | None = None
    warn: Callable[[str], object] = lambda _: None
    progress: Progress = no_progress

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD_INPUT else self.path

    @property
    def suffix(self) -> str:
        return f".{self.format}" if self.format else Path(self.path).suffix.lower()

    def has_plain_names(self, entries: Sequence[Entry]) -> bool:
        """JSON mostly comes from programs, where a malformed id is a fault rather than a name."""
        reader = READERS.get(self.suffix, _OTHERWISE)
        if reader != "json_items":
            return reader in _WRITTEN_BY_PEOPLE
        given = (item.get("entity") for _, item in entries if isinstance(item, dict))
        names = {
            name for name in given if isinstance(name, str) and not name.startswith(DECLARATION)
        }
        return any(name[:1].isalpha() and not name[0].islower() for name in names) and not any(
            is_id(spelt_as_id(name)) for name in names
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
        """The text, a line at a time, with every kind of line end read as a newline.

        With no `encoding` it is Unicode, or else what Excel saves in the West.
        """
        number, unicode, western = 0, False, False
        with self.binary() as stream:
            start = cast(io.BufferedReader, stream).peek(4)[:4]
            encoding = self.encoding or json.detect_encoding(start)
            try:
                text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            except LookupError:
                raise BadArgument(f"{encoding} is not an encoding; try cp1252 or utf-8.") from None
            with contextlib.suppress(UnicodeError):
                for line in text:
                    if _UNDECODED.search(line):
                        if self.encoding or encoding != "utf-8" or unicode:
                            break
                        raw = line.encode(errors="surrogateescape")
                        line = raw.decode("cp1252", errors="surrogateescape")
                        if _GARBLED.search(line):
                            break
                        if not western:
                            self.warn(
                                f"{self.name}:{number + 1}: not UTF-8, so read as cp1252; if "
                                "letters come out wrong, import it with --encoding NAME"
                            )
                        western = True
                    elif not line.isascii():
                        if western:
                            break
                        unicode = True
                    number += 1
                    yield line.removeprefix("\ufeff")  # files joined by `cat` have several
                else:
                    return
        raise BadFile(
            f"{self.name}:{number + 1}: this is not {encoding.upper()} text. Save the file as "
            "UTF-8, or import it with its encoding named, as in --encoding cp1252 (Western), "
            "cp1250, cp1251, mac_roman, shift_jis or gb18030."
        )


def read_entries(file: FactsFile) -> Iterator[Entry]:
    if file.suffix in _OTHER_WORKBOOKS:
        raise BadFile(f"{file.name}: {file.suffix} files are not read. Save it as .xlsx or CSV.")
    reader = importlib.import_module(f".{READERS.get(file.suffix, _OTHERWISE)}", __package__)
    entries: Iterator[Entry] = reader.read(file)
    return entries
