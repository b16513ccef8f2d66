"""Which module reads which kind of file.

A reader is a module with `read(file: FactsFile) -> Iterator[Entry]`, and a line in `READERS`.
Each entry is an item, as `ingest_structured` takes it, with its place in the file. For a part
that it cannot make sense of, a reader gives a BadFile as the item, so that every problem is listed
and `--skip-bad` can pass over it. It raises BadFile only if it cannot go on. Items are taken to
be written in ids, unless the reader is listed in `_WRITTEN_BY_PEOPLE`.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence

from ..common.ids import DECLARATION, is_id, spelt_as_id
from ..errors import BadFile
from ..intake.files import Entry, FactsFile

READERS = {".json": "items.json_items", ".jsonl": "items.json_items", ".ndjson": "items.json_items"}
READERS |= {".xml": "drama.tei", ".tei": "drama.tei"}
READERS |= {".entities": "booknlp.book", ".quotes": "booknlp.book"}
READERS |= dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "tables.delimited")
READERS |= {
    ".xlsx": "tables.workbooks",
    ".xlsm": "tables.workbooks",
    ".yaml": "items.yaml_items",
    ".yml": "items.yaml_items",
}
_WRITTEN_BY_PEOPLE = {"tables.delimited", "tables.workbooks", "items.yaml_items"}
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_OTHERWISE = "items.json_items"


def has_plain_names(file: FactsFile, entries: Sequence[Entry]) -> bool:
    """JSON mostly comes from programs, where a malformed id is a fault rather than a name."""
    reader = READERS.get(file.suffix, _OTHERWISE)
    if reader != "items.json_items":
        return reader in _WRITTEN_BY_PEOPLE
    given = (item.get("entity") for _, item in entries if isinstance(item, dict))
    names = {name for name in given if isinstance(name, str) and not name.startswith(DECLARATION)}
    return any(name[:1].isalpha() and not name[0].islower() for name in names) and not any(
        is_id(spelt_as_id(name)) for name in names
    )


def read_entries(file: FactsFile) -> Iterator[Entry]:
    if file.suffix in _OTHER_WORKBOOKS:
        raise BadFile(f"{file.name}: {file.suffix} files are not read. Save it as .xlsx or CSV.")
    reader = importlib.import_module(f".{READERS.get(file.suffix, _OTHERWISE)}", __package__)
    entries: Iterator[Entry] = reader.read(file)
    return entries
