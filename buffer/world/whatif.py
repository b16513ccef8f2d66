"""Trying a write without keeping it, and hearing what each write changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Self, TypedDict, Unpack

from ..times import When
from .core import Core
from .models import Receipt
from .perspective import Perspective
from .watching import Watch, Watchers
from .writes import Items, Writes


class IngestOptions(TypedDict, total=False):
    frame: str | None
    at: When | None
    key: str | None
    on_error: str
    source: str | None
    told_at: float | None


class WhatIf(Core, Writes):
    receipt: Receipt | None = None  # in a supposed world, that of the items supposed

    def suppose(self, items: Items = (), **options: Unpack[IngestOptions]) -> Self:
        """The world as it would be after `ingest_structured` with these arguments.

        Use it in a `with` block. It can be read, written and supposed upon like any world, and
        nothing that is done to it reaches this one.
        """
        other = self._fork()
        try:
            other.receipt = other.ingest_structured(items, **options)
        except BaseException:
            other.close()
            raise
        return other

    def watch(
        self, goal: str, callback: Callable[..., object], **perspective: Unpack[Perspective]
    ) -> Watch:
        """Call `callback(change)`, or `callback(added, removed)`, when the goal's rows change.

        It is called after the write is kept, in the writer's thread, and may itself write. What it
        raises is logged, and kept in the `error` of the watch that this returns.
        """
        kept = {k: list(v) if isinstance(v, Iterator) else v for k, v in perspective.items()}
        with self._lock:
            watch = Watch(self._watchers, goal, callback, kept)
            self._watchers.active[watch] = None
        return watch

    def poll(self) -> None:
        """Tell the watchers what other processes, or the passing of time, have changed."""
        with self._lock:
            self._watchers.report()

    @cached_property
    def _watchers(self) -> Watchers:
        watchers = Watchers(self._reasoner)
        self._gate.after_commit.append(watchers.report)
        return watchers

    @contextmanager
    def _changing_rules(self) -> Iterator[None]:
        # Saved rules are committed before their functions are in force, so the report waits.
        with self._watchers.held():
            yield
        self._watchers.report()

    def close(self) -> None:
        with self._lock:
            self._watchers.active.clear()
            super().close()
