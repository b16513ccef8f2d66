"""Which module reads which kind of file.

A reader is a module here with `read(file: FactsFile) -> Iterator[Entry]`, and a line in `READERS`.
Each entry is an item, as `ingest_structured` takes it, with its place in the file. For a part
that it cannot make sense of, a reader gives a BadFile as the item, so that every problem is listed
and `--skip-bad` can pass over it. It raises BadFile only if it cannot go on.
"""

from __future__ import annotations

import contextlib
import importlib
import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from ..errors import BadArgument, BadFile
from ..world.restore import Entry

__all__ = ["READERS", "Entry", "FactsFile", "read_entries"]

READERS = {".json": "json_items", ".jsonl": "json_items", ".ndjson": "json_items"}
READERS |= {".xml": "tei", ".tei": "tei", ".entities": "booknlp", ".quotes": "booknlp"}
_OTHERWISE = "json_items"
STANDARD_INPUT = "-"
_UNDECODED = re.compile("[\x00\udc80-\udcff]")


class FactsFile(NamedTuple):
    """`path` may be `-`, for standard input. With no `encoding`, it is UTF-8, -16 or -32."""

    path: str
    encoding: str | None = None

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == STANDARD_INPUT else self.path

    @property
    def suffix(self) -> str:
        return Path(self.path).suffix.lower()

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
        number = 0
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
                        break
                    number += 1
                    yield line.removeprefix("\ufeff")  # files joined by `cat` have several
                else:
                    return
        raise BadFile(
            f"{self.name}:{number + 1}: this is not {encoding.upper()} text. Save the file as "
            "UTF-8, or import it with its encoding named, as in --encoding cp1252."
        )


def read_entries(file: FactsFile) -> Iterator[Entry]:
    reader = importlib.import_module(f".{READERS.get(file.suffix, _OTHERWISE)}", __package__)
    entries: Iterator[Entry] = reader.read(file)
    return entries
