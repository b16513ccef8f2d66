"""Writes a dump to a file, whole or not at all."""

from __future__ import annotations

from ..common.files import write_file
from ..sources.dumps.dump import dump
from ..sources.imports.importing import PathLike
from ..world.access import Writable


def export_file(world: Writable, path: PathLike, *, force: bool = False) -> None:
    """Write `world.dump()` to `path`. With `force`, it replaces any file but a world."""
    write_file(path, (line.encode() for line in dump(world)), ".jsonl", force=force)
