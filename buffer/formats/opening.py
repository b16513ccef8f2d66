"""Worlds named by a path: opened for reading, or created by an import."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..api import World
from ..common.files import put_in_place, scratch_beside
from ..common.progress import Progress, no_progress
from ..errors import BadFile, StorageError, did_you_mean
from ..log.identity import is_world
from ..log.record import ASSERT, OP, RETRACT, TARGET
from ..sources.files import STANDARD_INPUT
from ..sources.imports.importing import Imported, PathLike, Paths, import_files
from ..world.access import fork, reasoner_of
from ..world.models import Fact

_MAKE_ONE = "Make a world with `fabulog import WORLD FILE`."


class Trial(NamedTuple):
    """An import that is not kept. `world` can be read until the `with` block ends."""

    world: World
    imported: Imported
    written: list[Fact]
    withdrawn: list[Fact]
    head_before: int


def open_world(
    path: Paths,
    *,
    warn: Callable[[str], object] | None = None,
    tell: Callable[[str], object] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    pipeline: str | None = None,
    reader_rules: str = "",
    progress: Progress = no_progress,
    **options: Any,
) -> World:
    """A world file opened read-only, or importable files or a folder loaded in memory.

    No file is created. `warn` is given each warning of the import, and `tell` how a sheet was read.
    The other named keywords are those of `import_files`, and the rest those of `World`.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    for each in paths:
        file = Path(each).expanduser()
        if is_world(file):
            if len(paths) > 1:
                raise BadFile(f"{each} is a world, which is read alone. Import the others into it.")
            return World(file, read_only=True, **options)
        if each != STANDARD_INPUT and not os.path.exists(file):
            beside = os.listdir(file.parent) if os.path.isdir(file.parent) else []
            hint = did_you_mean(file.name, beside)
            raise BadFile(f"There is no file {each}. {hint or _MAKE_ONE}")
    world = World(**options)
    try:
        imported = import_files(
            world,
            paths,
            columns=columns,
            dates=dates,
            pipeline=pipeline,
            reader_rules=reader_rules,
            progress=progress,
        )
        for hear, lines in ((tell, imported.readings), (warn, imported.warnings)):
            for line in lines:
                if hear:
                    hear(line)
    except BaseException:
        world.close()
        raise
    return world


def _settings(mode: str | None, timezone: str | None) -> dict[str, str]:
    return {name: given for name, given in (("mode", mode), ("zone", timezone)) if given}


@contextlib.contextmanager
def trial_import(
    path: PathLike,
    files: Paths,
    *,
    mode: str | None = None,
    timezone: str | None = None,
    **options: Any,
) -> Iterator[Trial]:
    """The world at `path` as `import_into` would leave it. No file is changed or created."""
    target = Path(path).expanduser()
    if target.exists():
        with World(target, mode=mode, timezone=timezone, read_only=True) as real:
            world = fork(real)
    else:
        world = World(mode=mode, timezone=timezone)
    with world:
        before = world.head
        imported = import_files(world, files, settings=_settings(mode, timezone), **options)
        log, axis = reasoner_of(world).log, reasoner_of(world).chronology
        rows = list(log.scan(before, world.head))
        targets = (row[TARGET] for row in rows if row[OP] == RETRACT)
        written = [Fact.of(row, axis) for row in rows if row[OP] == ASSERT]
        withdrawn = [Fact.of(row, axis) for seq in targets for row in log.scan(seq - 1, seq)]
        yield Trial(world, imported, written, withdrawn, before)


def import_into(
    path: PathLike,
    files: Paths,
    *,
    mode: str | None = None,
    timezone: str | None = None,
    **options: Any,
) -> Imported:
    """`import_files` on the world at `path`. A new world appears only if the import succeeds."""
    files = [files] if isinstance(files, str | os.PathLike) else list(files)
    settings = _settings(mode, timezone)

    def load(file: Path) -> Imported:
        with World(file, mode=mode, timezone=timezone) as world:
            return import_files(world, files, settings=settings, **options)

    target = Path(path).expanduser()
    if target.exists():
        return load(target)
    target = target.resolve() if target.is_symlink() else target
    with scratch_beside(target) as scratch:
        imported = load(scratch)
        if put_in_place(scratch, target):
            return imported
        if not all(map(os.path.isfile, files)):  # a pipe cannot be read again
            raise StorageError(f"Another program has just created {target}. Import again.")
    return load(target)
