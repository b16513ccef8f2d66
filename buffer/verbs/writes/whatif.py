"""Trying a write without keeping it, and hearing what each write changes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import TypedDict, Unpack

from ...common.times import When
from ...world.access import W, Writable, branch_of, fork, locked, reading, watchers_of
from ...world.perspective import Perspective
from ...world.watching import Watch
from .facts import Items, ingest_structured


class IngestOptions(TypedDict, total=False):
    frame: str | None
    at: When | None
    key: str | None
    on_error: str
    source: str | None
    told_at: float | str | None


def suppose(world: W, items: Items = (), **options: Unpack[IngestOptions]) -> W:
    """The world as it would be after `ingest_structured` with these arguments.

    Use it in a `with` block. It can be read, written and supposed upon like any world, and
    nothing that is done to it reaches this one.
    """
    other = fork(world)
    try:
        other.receipt = ingest_structured(other, items, **options)
    except BaseException:
        other.close()
        raise
    return other


def branch(
    world: W, path: str | os.PathLike[str] | None = None, asserted_as_of: int | None = None
) -> W:
    """A world that goes its own way from a point of the log, by default the head.

    It is in memory, or in a new file at `path`. It has a new `world_id`, this object's rules and
    functions, and the cursor and settings as they stood at that point.
    """
    with reading(world, {"asserted_as_of": asserted_as_of}) as view:
        return branch_of(world, path, view.axes.asserted_as_of)


def watch(
    world: Writable, goal: str, callback: Callable[..., object], **perspective: Unpack[Perspective]
) -> Watch:
    """Call `callback(change)`, or `callback(added, removed)`, when the goal's rows change.

    It is called after the write is kept, in the writer's thread, and may itself write. What it
    raises is logged, and kept in the `error` of the watch that this returns.
    """
    kept = {k: list(v) if isinstance(v, Iterator) else v for k, v in perspective.items()}
    with locked(world):
        watch = Watch(watchers_of(world), goal, callback, kept)
        watchers_of(world).active[watch] = None
    return watch


def poll(world: Writable) -> None:
    """Tell the watchers what other processes, or the passing of time, have changed."""
    with locked(world):
        watchers_of(world).report()
