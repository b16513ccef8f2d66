"""Puts a goal's rows into words."""

from __future__ import annotations

from typing import Any

from ..common.values import to_python
from .answer import Answer
from .context import Context
from .goals import Goal


def worded(c: Context, goal: Goal, columns: list[str], rows: list[Any]) -> Answer:
    if not rows:
        return Answer.of("unknown", "Nothing that is recorded answers that.")
    values = list(map(to_python, dict.fromkeys(row[columns.index("Answer")] for row in rows)))
    return Answer.of("answered", f"{c.listed(values)}.", values)
