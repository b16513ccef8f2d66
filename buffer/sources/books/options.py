"""The arguments of `ingest`, for either reader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...common.times import Time
from .results import Estimate, Progress


@dataclass
class Options:
    """Checked arguments. `fields` are the frame, source and told_at that were given."""

    fields: dict[str, Any]
    at: Time | None
    title: str
    convention: str
    max_items: int | None
    parallel: int
    progress: Callable[[Progress], object] | None
    again: bool
    dry_run: bool
    pipeline: str | None = None
    reader_rules: str = ""
    estimate: Callable[[Estimate], object] | None = None
