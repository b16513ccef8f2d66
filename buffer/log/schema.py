"""The layout of a world file. docs/reference/file-format.md describes it."""

from __future__ import annotations

from ..common.ids import LONGEST_ID

FORMAT_VERSION = 2
LAST_ROW = "last_row"  # a setting, by which rows lost from the end are noticed
UNSCRUBBED = "unscrubbed"  # a setting: an erasure whose old bytes may still lie in the file
JOURNAL = "~"  # starts the settings that record writes, which sort after all others

# Values that could be ids. A query must repeat this condition for SQLite to use the index.
POINTS = f"instr(value, ':') AND length(value) <= {LONGEST_ID}"
UNUSUAL = "op != 'assert'"

TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value, checksum INTEGER) WITHOUT ROWID",
    """CREATE TABLE rows (
        seq INTEGER PRIMARY KEY, op TEXT, value, valid_from, recorded_at REAL, more TEXT,
        entity TEXT, attribute TEXT, frame TEXT, checksum INTEGER)""",
    "CREATE INDEX by_entity ON rows (entity, frame, attribute)",
    "CREATE INDEX by_attribute ON rows (attribute, frame)",
    f"CREATE INDEX by_value ON rows (value, frame, attribute) WHERE {POINTS}",
    f"CREATE INDEX by_op ON rows (op, frame) WHERE {UNUSUAL}",
    """CREATE TABLE batches (
        key TEXT PRIMARY KEY, digest TEXT, receipt TEXT, checksum INTEGER) WITHOUT ROWID""",
)
