"""The layout of a world file. docs/file-format.md describes it."""

from __future__ import annotations

from ..ids import LONGEST_ID

APPLICATION_ID = int.from_bytes(b"FABL", "big")
FORMAT_VERSION = 1

# Values that could be ids. A query must repeat this condition for SQLite to use the index.
POINTS = f"instr(value, ':') AND length(value) <= {LONGEST_ID}"
UNUSUAL = "op != 'assert'"

TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    """CREATE TABLE rows (
        seq INTEGER PRIMARY KEY, op TEXT, entity TEXT, attribute TEXT, value, value_type TEXT,
        frame TEXT, valid_from, valid_to, told_at, status TEXT, source TEXT, confidence,
        caused_by TEXT, recorded_at REAL, target INTEGER, exact TEXT, details TEXT)""",
    "CREATE INDEX by_entity ON rows (entity, frame)",
    "CREATE INDEX by_attribute ON rows (attribute, frame)",
    f"CREATE INDEX by_value ON rows (value, frame) WHERE {POINTS}",
    f"CREATE INDEX by_op ON rows (op, frame) WHERE {UNUSUAL}",
    "CREATE TABLE batches (key TEXT PRIMARY KEY, digest TEXT, receipt TEXT) WITHOUT ROWID",
)
