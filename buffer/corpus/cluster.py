"""Hands works to Dask, and gives back what comes of each."""

from __future__ import annotations

import contextlib
import logging
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from importlib.machinery import ModuleSpec
from typing import Any

from ..common.extras import optional
from ..errors import FabulogError
from ..text import brief
from .tasks import Failure, Table, answer, failure
from .watch import Watch
from .works import Work

Outcome = tuple[Work, Table | Failure]

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 60
_AHEAD = 4  # works submitted for each thread; more would only fill the scheduler's memory
_LOCAL = {
    "distributed.scheduler.allowed-failures": 1,
    "distributed.scheduler.worker-ttl": None,  # `Watch` says how long a silent one may take
    # Dask's watch on itself would take a tenth of a core from the workers.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "500ms",
    "distributed.scheduler.active-memory-manager.start": False,
    # A world is no data that Dask could spill, so a worker that paused would never go on.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
}


class ClusterError(FabulogError):
    """Dask's scheduler cannot be reached, or has lost its workers."""


class Cluster:
    """`scheduler` is an address, or Dask's Client or Cluster. With none, it starts processes."""

    def __init__(self, scheduler: Any, workers: int) -> None:
        self._dask = distributed = optional("distributed", "corpus")
        self._closing = contextlib.ExitStack()
        if scheduler is None:
            with _without_main(), optional("dask", "corpus").config.set(_LOCAL):
                scheduler = self._closing.enter_context(_local(distributed, workers))
        if not isinstance(scheduler, distributed.Client):
            scheduler = self._closing.enter_context(_connected(distributed, scheduler))
        self._client = scheduler

    def close(self) -> None:
        self._closing.close()

    def run(
        self, works: Iterable[Work], job: bytes, seconds: float
    ) -> Generator[Outcome, None, None]:
        """Run the works, with `seconds` for the question of each.

        Those that were on a worker that died are retried one at a time.
        """
        suspects = []
        with _without_main():
            for work, outcome in self._run(works, job, seconds):
                if isinstance(outcome, Failure) and outcome.kind == "KilledWorker":
                    suspects.append(work)
                else:
                    yield work, outcome
            for work in suspects:
                yield from self._run([work], job, seconds)

    def _run(self, works: Iterable[Work], job: bytes, seconds: float) -> Iterator[Outcome]:
        waiting, running = deque(works), dict[Any, Work]()
        staffed = time.monotonic()
        watch = Watch(self._client, seconds)
        try:
            while waiting or running:
                threads = sum(self._client.nthreads().values())
                staffed = time.monotonic() if threads else staffed
                if time.monotonic() - staffed > SECONDS_WITHOUT_WORKERS:
                    raise ClusterError("The cluster has no workers. Start some, and ask again.")
                while waiting and len(running) < _AHEAD * max(threads, 1):
                    work = waiting.popleft()
                    future = self._client.submit(answer, work, job, watch.key, pure=False)
                    running[future], watch.futures[work.name] = work, future
                for future, outcome in self._finished(running):
                    work = running.pop(future)
                    yield work, _timed_out(work, seconds) if work.name in watch.overdue else outcome
        except (ClusterError, OSError) as error:
            lost = error if isinstance(error, ClusterError) else ClusterError(f"Dask: {error}")
            yield from ((work, failure(work, lost)) for work in (*running.values(), *waiting))
        finally:
            for future in running:
                future.release()
            watch.close()

    def _finished(self, running: dict[Any, Work]) -> Iterator[tuple[Any, Table | Failure]]:
        with contextlib.suppress(TimeoutError, CancelledError), self._client.as_current():
            self._dask.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
        for future in [future for future in running if future.done()]:
            try:
                yield future, future.result(timeout=SECONDS_TO_CONNECT)
            except TimeoutError:  # its worker died after it had finished, so it is run again
                continue
            except self._dask.KilledWorker:
                work = running[future]
                cause = "Its worker died each time that it was tried, perhaps for lack of memory."
                yield future, Failure(work.name, "KilledWorker", cause, str(work.path))
            except Exception as error:  # as when the worker cannot import fabulog
                yield future, failure(running[future], error)


def _timed_out(work: Work, seconds: float) -> Failure:
    cause = (
        f"It was stopped after {seconds:g} s; a function of yours may hang on it. "
        "If it only needs longer, raise timeout=, or --timeout."
    )
    return Failure(work.name, "TimedOut", cause, str(work.path))


def _local(distributed: Any, workers: int) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        preload=[f"{__package__}.worker"],
        silence_logs=logging.CRITICAL,
    )


def _connected(distributed: Any, scheduler: Any) -> Any:
    try:
        return distributed.Client(scheduler, set_as_default=False, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {brief(scheduler)}: {error}. Give its address, as "
            "in tcp://host:8786, or none to use this machine."
        ) from None


@contextlib.contextmanager
def _without_main() -> Iterator[None]:
    """Mark `__main__` as a package's, so that new processes do not rerun the user's script."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
