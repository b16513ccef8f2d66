"""CSV that a spreadsheet shows as it is, and never runs."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])")


def defused(text: str) -> str:
    """Text that would be taken for a formula gains an apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def restored(cell: str) -> str:
    """The text that `defused` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return csv_lines((columns, *rows))


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    """Cells are text, numbers or None. A cell with `;` or a tab is quoted too, because some
    spreadsheets split there, and a formula could start after it."""
    out = io.StringIO()
    plain = csv.writer(out, lineterminator="\n")
    quoting = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [defused(cell) if isinstance(cell, str) else cell for cell in row]
        risky = any(isinstance(cell, str) and re.search("[;\t\r]", cell) for cell in cells)
        (quoting if risky else plain).writerow(cells)
    return out.getvalue()


def csv_bytes(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")
