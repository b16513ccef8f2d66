"""`Corpus`: the same question, put to every work."""

from __future__ import annotations

import contextlib
import math
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from operator import methodcaller
from pathlib import Path
from pickle import PicklingError
from typing import Any, Self, TypeAlias

from ..api import World
from ..common.extras import optional
from ..common.progress import Progress, no_progress, shown_progress
from ..common.rows import Rows
from ..engine.parameters import Params
from ..errors import BadArgument, FunctionError, RuleError, choose
from ..log.identity import is_world
from ..sources.imports.importing import PathLike, Paths
from ..sources.imports.packs import PACKS
from ..text import brief
from ..verbs.arguments import one_or_several
from ..verbs.rules import use_rules
from ..world.functions import Functions
from ..world.ruletext import RuleText
from .cache import Cache
from .cluster import Cluster
from .measures import MEASURES, findings
from .results import CorpusRows
from .tasks import Job
from .works import find_works

Rules: TypeAlias = str | PathLike | Iterable[str | PathLike] | None
_READING = ("encoding", "columns", "dates", "decimal", "calendar", "pipeline", "reader_rules")
_TIMEOUT, _CACHE_MB = 600, 5000


class Corpus:
    """A folder, a glob or a list of files, each of them a world of its own.

    `scheduler` is a Dask scheduler's address, or a Client. Without one, `workers` local processes
    start at the first question, and last until `close`. Imported works are kept in the folder
    `cache`, up to `max_cache_mb` (5,000). A question that runs your functions is stopped after
    `timeout` seconds on one work (600, or `max_seconds` if that is more).
    `progress` is a bar on a terminal, False, or a function of (stage, done, total).
    `functions`, `max_rows` and `max_seconds` are as for each work's `World`, and the other
    keywords say how files are read, as for `import_files`.
    """

    def __init__(
        self,
        source: Paths,
        scheduler: Any = None,
        workers: int | None = None,
        *,
        cache: PathLike | None = None,
        max_cache_mb: float | None = None,
        timeout: float | None = None,
        progress: bool | Progress = True,
        functions: Functions | None = None,
        max_rows: float | None = None,
        max_seconds: float | None = None,
        **reading: Any,
    ) -> None:
        if workers is not None and (type(workers) is not int or workers < 1):
            raise BadArgument(f"workers is a number of processes, such as 4; got {brief(workers)}.")
        if workers is not None and scheduler is not None:
            raise BadArgument("A scheduler has its own workers. Give only one of the two.")
        for name, limit in (("max_cache_mb", max_cache_mb), ("timeout", timeout)):
            if limit is not None and not (isinstance(limit, int | float) and limit > 0):
                raise BadArgument(f"{name} must be above 0, or math.inf; got {brief(limit)}.")
        optional("dask", "corpus")
        for name in reading:
            choose("How files are read", name, _READING)
        self._works = find_works(source)
        self._scheduler, self._workers, self._progress = scheduler, workers, progress
        self._cache = None if cache is None else Path(cache).expanduser().absolute()
        self._cache_bytes, self._timeout = (max_cache_mb or _CACHE_MB) * 1e6, timeout
        self._reading = {name: given for name, given in reading.items() if given}
        self._options: dict[str, Any] = {"functions": functions}
        self._options |= {"max_rows": max_rows, "max_seconds": max_seconds}
        self._cluster: Cluster | None = None

    @property
    def works(self) -> Mapping[str, Path]:
        """Each file, by its stem, or by its relative path where stems repeat."""
        return dict(self._works)

    def __len__(self) -> int:
        return len(self._works)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} works>"

    def query(
        self, goal: str, params: Params | None = None, *, rules: Rules = None, **how: Any
    ) -> CorpusRows:
        """Each work's answers to a goal. The other keywords are those of `World.query`."""
        return self._ask(methodcaller("query", goal, params, **how), rules)

    def check(self, *, rules: Rules = None, **perspective: Any) -> CorpusRows:
        """Each work's findings, by the continuity checks and any `violation` rules."""
        return self._ask(partial(findings, **perspective), rules)

    def measure(self, name: str, *, rules: Rules = None, **perspective: Any) -> CorpusRows:
        """`network`, `characters`, `company`, `secrets` or `telling_order`, of each work."""
        function = MEASURES[choose("The measure", name, MEASURES)]
        return self._ask(partial(function, **perspective), rules)

    def map(
        self, function: Callable[..., Any], *args: Any, rules: Rules = None, **keywords: Any
    ) -> CorpusRows:
        """`function(world, *args, **keywords)` of each work. What it writes is not kept.

        It may return a result, a data frame, a value, a tuple, a dict, or a list of those three.
        """
        if not callable(function):
            raise BadArgument(f"map takes a function of a world; got {brief(function)}.")
        texts = _read(rules)
        self._try(texts, lambda _: None)
        return self._run(lambda world: function(world, *args, **keywords), texts, [], writes=True)

    def _ask(self, ask: Callable[[World], Any], rules: Rules) -> CorpusRows:
        texts = _read(rules)
        tried = self._try(texts, ask)
        return self._run(ask, texts, tried.columns if isinstance(tried, Rows) else [])

    def _try(self, rules: list[RuleText], ask: Callable[[World], Any]) -> Any:
        """Ask an empty world first, so that a mistake is raised once and not for each work."""
        paths = [path for _, path in self._works]
        packs = {PACKS[suffix] for path in paths if (suffix := path.suffix.lower()) in PACKS}
        functions = self._options["functions"]
        if isinstance(functions, Mapping):
            functions = {name: _never_run(function) for name, function in functions.items()}
        with World(**self._options | {"functions": functions}) as world:
            try:
                use_rules(world, [*_read([f".use {pack}." for pack in packs]), *rules])
                return ask(world)
            except FunctionError:
                pass
            except RuleError as error:
                may_save_rules = any(is_world(p) or ".json" in p.suffix.lower() for p in paths)
                if error.kind != "unknown_predicate" or not may_save_rules:
                    raise
        return None

    def _run(
        self,
        ask: Callable[[World], Any],
        rules: list[RuleText],
        columns: list[str],
        *,
        writes: bool = False,
    ) -> CorpusRows:
        cache = Cache(self._cache, self._cache_bytes, time.time())
        job = Job(ask, writes, rules, cache, self._reading, self._options)
        usual = math.inf  # rules alone keep to their budget
        if writes or self._options["functions"]:
            usual = max(_TIMEOUT, self._options["max_seconds"] or 0)
        try:
            pickled = optional("cloudpickle", "corpus").dumps(job)
        except (TypeError, PicklingError) as error:
            hint = "Let it open files and connections itself."
            raise BadArgument(
                f"A function cannot be sent to the workers: {error}. {hint}"
            ) from None
        gathered = CorpusRows(columns)
        with self._reporting() as report:
            report("Works", 0, len(self))
            outcomes = self._started().run(self._works, pickled, self._timeout or usual)
            with contextlib.closing(outcomes):
                for done, (work, outcome) in enumerate(outcomes, 1):
                    gathered.add(work.name, outcome)
                    report("Works", done, len(self))
        return gathered

    def _reporting(self) -> contextlib.AbstractContextManager[Progress]:
        if self._progress is True:
            return shown_progress()
        return contextlib.nullcontext(self._progress or no_progress)

    def _started(self) -> Cluster:
        if self._cluster is None:
            cores = optional("dask.system", "corpus").CPU_COUNT
            self._cluster = Cluster(self._scheduler, self._workers or min(cores, len(self)))
            self._stop = weakref.finalize(self, self._cluster.close)
        return self._cluster

    def close(self) -> None:
        """Stop the local processes. Results stay readable, and a later question starts others."""
        if self._cluster is not None:
            self._cluster = None
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _never_run(function: Any) -> Any:
    """One of the same signature that fails. Only on a worker can a function be stopped."""

    def fail(*_: Any) -> None:
        raise NotImplementedError

    return wraps(function)(fail) if callable(function) else function


def _read(rules: Rules) -> list[RuleText]:
    """Files are read here, so that the workers need not see them."""
    return [RuleText.read(each) for each in (() if rules is None else one_or_several(rules))]
