"""Shows how a long job is going, on a terminal only."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from ..text import printable
from .files import Progress, no_progress

_EVERY = 500  # rows; a job with fewer is over before it could be seen


@contextlib.contextmanager
def shown_progress(every: int = _EVERY) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TextColumn("{task.fields[count]}"),
        console=Console(stderr=True),
        transient=True,
    )
    tasks: dict[str, rich.TaskID] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        if done % every or not (done or tasks or every == 1):
            return
        if stage not in tasks:
            if tasks:
                bar.remove_task(tasks.popitem()[1])
            bar.start()
            tasks[stage] = bar.add_task(printable(stage), total=total, count="")
        bar.update(tasks[stage], completed=done, count=f"{done:,}" if done else "")

    try:
        yield report
    finally:
        if tasks:
            bar.stop()
