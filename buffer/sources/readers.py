"""Which module reads which kind of file.

A reader is a module with `read(file: FactsFile) -> Iterator[Entry]`, and a line in `READERS`.
Each entry is an item, as `ingest_structured` takes it, with its place in the file. For a part
that it cannot make sense of, a reader gives a BadFile as the item, so that every problem is listed
and `--skip-bad` can pass over it. It raises BadFile only if it cannot go on. Items are taken to
be written in ids, unless the reader is listed in `_WRITTEN_BY_PEOPLE`. An item that is a
`Paragraph` is text for the world to keep.
"""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator, Sequence

from ..common.ids import DECLARATION, is_id, spelt_as_id
from .files import Entry, FactsFile
from .supported import FOREIGN, unsupported

READERS = {".json": "items.json_items", ".jsonl": "items.json_items", ".ndjson": "items.json_items"}
READERS |= {".xml": "drama.tei", ".tei": "drama.tei"}
READERS |= {".entities": "books.booknlp.book", ".quotes": "books.booknlp.book"}
READERS |= dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "tables.delimited")
READERS |= {
    ".xlsx": "tables.workbooks",
    ".xlsm": "tables.workbooks",
    ".yaml": "items.yaml_items",
    ".yml": "items.yaml_items",
}
READERS |= {".fountain": "drama.fountain", ".spmd": "drama.fountain"}
READERS |= {".md": "tables.notes", ".markdown": "tables.notes"}
_WRITTEN_BY_PEOPLE = {"tables.notes", "tables.delimited", "tables.workbooks", "items.yaml_items"}
_OTHERWISE = "items.json_items"


def has_plain_names(file: FactsFile, entries: Sequence[Entry]) -> bool:
    """Whether a file uses names for ids. In JSON, a malformed id is more often a fault."""
    reader = READERS.get(file.suffix, _OTHERWISE)
    if reader != "items.json_items":
        return reader in _WRITTEN_BY_PEOPLE
    given = (item.get("entity") for _, item in entries if isinstance(item, dict))
    names = {name for name in given if isinstance(name, str) and not name.startswith(DECLARATION)}
    return any(name[:1].isalpha() and not name[0].islower() for name in names) and not any(
        is_id(spelt_as_id(name)) for name in names
    )


def _may_be_json(file: FactsFile) -> bool:
    if not os.path.isfile(os.path.expanduser(file.path)):  # a pipe can be read only once
        return True
    with file.binary() as stream:
        start = stream.read(4096).translate(None, b"\0\xef\xbb\xbf\xff\xfe \t\r\n")
    return start[:1] in (b"{", b"[", b"/", b"#", b"")


def read_entries(file: FactsFile) -> Iterator[Entry]:
    if file.suffix in FOREIGN or (
        file.suffix and file.suffix not in READERS and not _may_be_json(file)
    ):
        raise unsupported(file)
    reader = importlib.import_module(f".{READERS.get(file.suffix, _OTHERWISE)}", __package__)
    entries: Iterator[Entry] = reader.read(file)
    return entries
