"""Writes a dump to a file, whole or not at all."""

from __future__ import annotations

from ..api import World
from ..common.files import write_file
from .imports.importing import PathLike


def export_file(world: World, path: PathLike, *, force: bool = False) -> None:
    """Write `world.dump()` to `path`. With `force`, it replaces any file but a world."""
    write_file(path, (line.encode() for line in world.dump()), ".jsonl", force=force)
