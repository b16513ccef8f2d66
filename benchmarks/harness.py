"""What every benchmark shares. A workload module has `run(quick) -> Iterator[Measurement]`."""

from __future__ import annotations

import multiprocessing
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple


class Measurement(NamedTuple):
    """Our time beside a peer's. `met` is None for a figure that has no target of its own."""

    workload: str
    ours_seconds: float
    peer: str
    peer_seconds: float
    target: str = ""
    met: bool | None = None
    peak_mb: float | None = None

    @property
    def speedup(self) -> float:
        return self.peer_seconds / self.ours_seconds

    def at_least(self, times: float) -> Measurement:
        """With the target of being `times` as fast as the peer."""
        return self._replace(target=f"at least {times:g}× as fast", met=self.speedup >= times)

    def at_most(self, times: float) -> Measurement:
        """With the target of taking no more than `times` the peer's time."""
        return self._replace(target=f"at most {times:g}× the time", met=self.speedup * times >= 1)


class Outcome(NamedTuple):
    result: Any
    seconds: float
    peak_mb: float


def timed(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    result = function(*args)
    return result, time.perf_counter() - start


def median_seconds(function: Callable[[], Any], repeats: int = 5) -> float:
    return statistics.median(timed(function)[1] for _ in range(repeats))


def linux_peak_mb(pid: int) -> float | None:
    """The most memory that a process has held, or None on another system."""
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return None
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024


def peak_mb() -> float:
    """The most memory that this process has held."""
    if peak := linux_peak_mb(os.getpid()):  # there, ru_maxrss starts from the parent's peak
        return peak
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def _observe(function: Callable[..., Any], *args: Any) -> Outcome:
    return Outcome(*timed(function, *args), peak_mb())


def in_fresh_process(function: Callable[..., Any], *args: Any) -> Outcome:
    """Call a module-level function in a new interpreter. Its start-up is not timed."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_observe, function, *args).result()


def agree(workload: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        raise SystemExit(f"{workload}: the answers differ: {ours!r:.300} and {theirs!r:.300}")


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_rounded(seconds * scale)} {unit}"


def _ratio(speedup: float) -> str:
    return f"{_rounded(speedup)}× as fast" if speedup >= 1 else f"{_rounded(1 / speedup)}× the time"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def print_table(measurements: Iterable[Measurement]) -> bool:
    """Print a Markdown table, each row when it is ready. Returns whether every target was met."""
    print("| workload | fabulog | peer | its time | ratio | peak memory | target |")
    print("| --- " * 7 + "|")
    all_met = True
    for row in measurements:
        all_met &= row.met is not False
        cells = (
            row.workload,
            _duration(row.ours_seconds),
            row.peer,
            _duration(row.peer_seconds),
            _ratio(row.speedup),
            "" if row.peak_mb is None else f"{row.peak_mb:,.0f} MB",
            "" if row.met is None else f"{row.target}: {'met' if row.met else 'MISSED'}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    return all_met


def main(run: Callable[[bool], Iterable[Measurement]]) -> None:
    """Run workloads from the command line, where `--quick` asks for small sizes."""
    raise SystemExit(0 if print_table(run("--quick" in sys.argv[1:])) else 1)
