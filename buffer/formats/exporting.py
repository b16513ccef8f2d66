"""Writes a dump to a file, whole or not at all."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from ..api import World
from ..errors import BadArgument
from ..log.opening import is_world
from .importing import PathLike
from .opening import scratch_beside


def export_file(world: World, path: PathLike) -> None:
    """Write `world.dump()` to `path`. It replaces an older file, but never a world."""
    target = Path(path).expanduser()
    real = Path(os.path.realpath(target))
    owner = str(real).removesuffix("-wal").removesuffix("-shm")
    if is_world(owner) or is_world(real):
        raise BadArgument(
            f"Writing {path} would destroy a world. Name another file, such as {target.stem}.jsonl."
        )
    if target.is_dir():
        raise BadArgument(f"{path} is a folder. Name a file, such as {target / 'dump.jsonl'}.")
    lines = (line.encode() for line in world.dump())
    if target.exists() and not target.is_file():  # a pipe or a device
        with target.open("wb") as stream:
            stream.writelines(lines)
        return
    with scratch_beside(real) as scratch:
        if real.exists():
            shutil.copymode(real, scratch)
        with scratch.open("wb") as stream:
            stream.writelines(lines)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(real)
