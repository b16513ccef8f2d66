"""Stops a user's function that hangs.

A thread cannot be stopped, and one that is stuck in C code stops its whole worker. So a worker only
tells the scheduler when a function starts; the client keeps the time, and has the process killed.
"""

from __future__ import annotations

import contextlib
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from ..common.extras import optional

_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_FINISH = 0.5, 10


@contextlib.contextmanager
def watched(key: str | None, work: str) -> Iterator[None]:
    """On a worker: count this block against the limit of the `Watch` that has this key."""
    if key is None:
        yield
        return
    dask = optional("distributed", "corpus")
    client, worker = dask.get_client(), dask.get_worker().address
    slot = [key, f"{worker} {threading.get_ident()}"]
    client.set_metadata(slot, [work, worker, os.getpid(), uuid4().hex])
    try:
        yield
    finally:
        client.set_metadata(slot, None)


class Watch:
    """On the client: cancels those of `futures` that stay too long in `watched`.

    It has its own thread, since fetching another work's answer from a stuck worker blocks.
    """

    def __init__(self, client: Any, seconds: float) -> None:
        self.key = f"fabulog-{uuid4().hex}" if seconds < math.inf else None
        self.futures = WeakValueDictionary[str, Any]()  # by the name of the work
        self.overdue: set[str] = set()
        self._client, self._seconds = client, seconds
        self._since: dict[str, float] = {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._patrol, daemon=True)
        if self.key:
            self._thread.start()

    def _patrol(self) -> None:
        while not self._over.wait(_SECONDS_BETWEEN_LOOKS):
            with contextlib.suppress(Exception):  # the run itself reports a lost scheduler
                self._look()

    def _look(self) -> None:
        started = self._client.get_metadata(self.key, {}).values()
        workers = self._client.nthreads()
        now, before, self._since = time.monotonic(), self._since, {}
        for work, worker, pid, attempt in filter(None, started):
            if worker in workers and (future := self.futures.get(work)) is not None:
                self._since[attempt] = before.get(attempt, now)
                if now - self._since[attempt] > self._seconds and work not in self.overdue:
                    self.overdue.add(work)
                    future.cancel()  # first, or Dask would run it again elsewhere
                    self._stop(worker, pid)

    def _stop(self, worker: str, pid: int) -> None:
        about = self._client.scheduler_info(n_workers=-1)["workers"].get(worker)
        if about and about["nanny"]:  # which starts another in its place
            kill = getattr(signal, "SIGKILL", signal.SIGTERM)
            self._client.run(os.kill, pid, kill, workers=[worker], nanny=True, on_error="ignore")
        elif about:  # it may be a thread of the user's own process
            self._client.retire_workers([worker], close_workers=False)

    def close(self) -> None:
        self._over.set()
        if self.key:
            self._thread.join(_SECONDS_TO_FINISH)  # it may have cancelled, and not yet killed
            with contextlib.suppress(OSError):
                self._client.set_metadata(self.key, {})
