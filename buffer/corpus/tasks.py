"""What a worker does with one work: open it, ask, and send back a plain table."""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..api import World
from ..common.results import Grid, Shown, Times, as_data_cell
from ..common.rows import Rows
from ..errors import Diagnostic, FabulogError, StorageError
from ..text import clipped
from ..verbs.rules import use_rules
from ..world.access import fork
from ..world.ruletext import RuleText
from .cache import ORIGIN, Cache, open_work
from .watch import watched
from .works import Work


class Job(NamedTuple):
    """What to do with each work. `ask` is given a world, and may write to it if `writes`."""

    ask: Callable[[World], Any]
    writes: bool
    rules: Sequence[RuleText]
    cache: Cache
    reading: Mapping[str, Any]
    options: Mapping[str, Any]


class Failure(NamedTuple):
    """A work that gave no answer. `kind` is the error's name, such as BadFile."""

    work: str
    kind: str
    cause: str
    path: str

    def __str__(self) -> str:
        return f"{self.work}: {self.cause}"


class Table(NamedTuple):
    """One work's answer. Its rows stay pickled until they are wanted."""

    columns: list[str]
    rows: bytes
    size: int
    warnings: list[str]
    was_read: bool
    times: Times | None


def failure(work: Work, error: BaseException) -> Failure:
    kind = type(error).__name__
    cause = str(error) if isinstance(error, FabulogError) else f"{kind}: {error}"
    return Failure(work.name, kind, clipped(cause, 4000), str(work.path))


def answer(work: Work, pickled_job: bytes, watch: str | None) -> Table | Failure:
    try:
        job = pickle.loads(pickled_job)
        with contextlib.suppress(StorageError):  # the cached world may be damaged
            return _answer(work, job, watch, anew=False)
        return _answer(work, job, watch, anew=True)
    except (Exception, SystemExit) as error:  # a user's function may raise anything
        return failure(work, error)


def _answer(work: Work, job: Job, watch: str | None, *, anew: bool) -> Table:
    import cloudpickle

    with (
        open_work(work.path, job.cache, job.reading, anew=anew, **job.options) as opened,
        fork(opened.world) if job.writes else contextlib.nullcontext(opened.world) as world,
    ):
        doubts: list[Diagnostic] = use_rules(world, job.rules)
        with watched(watch, work.name):
            found = job.ask(world)
            if isinstance(found, Rows):
                with contextlib.suppress(
                    FabulogError
                ):  # they may be of a world that `ask` has closed
                    doubts += found.warnings
            names, given = _as_grid(found)
            rows = [tuple(_cell(cell, work) for cell in row) for row in given]
    warnings = [warning.replace(ORIGIN, work.path.name) for warning in opened.warnings]
    warnings += [f"{doubt.span.place}: {doubt.message}. {doubt.hint}" for doubt in doubts]
    columns = ["work_" if name == "work" else str(name) for name in names]
    pickled = cloudpickle.dumps(rows)
    times = found.time_columns() if isinstance(found, Shown) else None
    return Table(columns, pickled, len(rows), warnings, opened.was_read, times)


def _cell(cell: Any, work: Work) -> Any:
    if type(cell) is str:
        return cell.replace(f"{ORIGIN}:", f"{work.path.name}:")
    return (
        cell.item() if type(cell).__module__ == "numpy" and not cell.shape else as_data_cell(cell)
    )


def _as_grid(found: Any) -> Grid:
    """A result or a data frame is its table, a dict one row, and a list a row for each item."""
    if isinstance(found, Shown):
        return found.table()
    if hasattr(found, "itertuples"):
        return list(found.columns), list(found.itertuples(index=False, name=None))
    several = isinstance(found, Iterable) and not isinstance(found, str | bytes | tuple | Mapping)
    items = sorted(found, key=repr) if isinstance(found, set | frozenset) else found
    records = list(map(_record, items if several else [] if found is None else [found]))
    columns = list(dict.fromkeys(name for record in records for name in record))
    return columns, [[record.get(name) for name in columns] for record in records]


def _record(item: Any) -> Mapping[str, Any]:
    if isinstance(item, tuple):
        names = getattr(item, "_fields", [f"value{n}" for n in range(1, len(item) + 1)])
        return dict(zip(names, item, strict=True))
    return item if isinstance(item, Mapping) else {"value": item}
