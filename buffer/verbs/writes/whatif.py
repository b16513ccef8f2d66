"""Trying a write without keeping it, and hearing what each write changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypedDict, Unpack

from ...common.times import When
from ...world.access import W, Writable, fork, locked, watchers_of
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
