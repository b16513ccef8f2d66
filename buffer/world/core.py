"""Opening and closing a world."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from types import TracebackType
from typing import Any, Self, TypeAlias

from ..engine.engines import DEFAULT, ENGINES
from ..engine.session import Budget
from ..errors import BadArgument, choose
from ..log.store import Log
from ..text import brief
from ..times import Time, read_zone
from . import standard
from .base import one_or_several
from .gate import Gate
from .items import checked_text
from .reasoner import Reasoner
from .rule_verbs import Functions, RuleWrites, guarded

Model: TypeAlias = Callable[[str, dict[str, Any]], Mapping[str, Any]]
Rules: TypeAlias = str | os.PathLike[str]


class Core(RuleWrites):
    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        mode: str | None = None,
        model: Model | None = None,
        clock: Callable[[], Any] | None = None,
        rules: Rules | Iterable[Rules] | None = None,
        functions: Functions | None = None,
        engine: str = DEFAULT,
        world_id: str | None = None,
        timezone: str | None = None,
        read_only: bool = False,
        max_rows: float | None = None,
        max_seconds: float | None = None,
    ) -> None:
        """Open the world at `path`, creating it if need be; with no path, one in memory.

        `mode` ("fiction" or "tracking"), `world_id` and `timezone` are fixed when it is created.
        `model(prompt, schema)` proposes facts, and `clock()` gives the wall clock in seconds.
        `engine` is "compiled" or "pydatalog".
        `rules` and `functions` are passed to `add_rules`. The last two limit every query.
        """
        for name, given in (("model", model), ("clock", clock)):
            if given is not None and not callable(given):
                raise BadArgument(f"{name} must be a function; got {brief(given)}.")
        budget = Budget().adjusted(max_rows, max_seconds)
        compiler = standard.compiler(choose("engine", engine, ENGINES))
        asked = _asked_settings(mode, world_id, timezone)
        fresh = {"world_id": f"w:{os.urandom(6).hex()}", "mode": "fiction", "zone": "UTC"}
        log = Log.open(path, {**fresh, "cursor": 0, **asked}, read_only=read_only)
        try:
            self._start(Reasoner(log, compiler, clock or time.time, budget), model)
            _check_settings(log.name, asked, self._reasoner.settings)
            if functions:
                self.add_rules("", functions=functions)
            for text in () if rules is None else one_or_several(rules):
                self.add_rules(text)
        except BaseException:
            log.close()
            raise

    def _start(self, reasoner: Reasoner, model: Model | None) -> None:
        self._reasoner = reasoner
        self._lock = reasoner.lock
        self._gate = Gate(reasoner)
        self.model = model

    def _fork(self) -> Self:
        """This world as it stands, with the same rules. What is written to it is never kept."""
        with self._lock:
            ours = self._reasoner
            theirs = Reasoner(ours.log.fork(), ours.rules.standard, ours.clock, ours.budget)
            theirs.rules.added = ours.rules.added
            theirs.rules.functions = guarded(theirs, ours.rules.functions)
        other = object.__new__(type(self))
        other._start(theirs, self.model)
        return other

    @property
    def head(self) -> int:
        """The seq of the last row, whoever wrote it. A row of the audit does not move it."""
        with self._lock:
            return self._reasoner.log.last_change()

    @property
    def cursor(self) -> Time:
        """The last `at=` given to an ingest."""
        cursor: Time = self._setting("cursor")
        return cursor

    @property
    def mode(self) -> str:
        return str(self._setting("mode"))

    @property
    def world_id(self) -> str:
        return str(self._setting("world_id"))

    @property
    def timezone(self) -> str:
        return str(self._setting("zone"))

    def _setting(self, name: str) -> Any:
        with self._lock:
            return self._reasoner.log.settings()[name]

    def close(self) -> None:
        with self._lock:
            self._reasoner.log.close()
            self._reasoner.index.clear()
            self._reasoner.forget()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<World {self._reasoner.log.name}>"


def _asked_settings(mode: str | None, world_id: str | None, zone: str | None) -> dict[str, str]:
    asked = {}
    if mode is not None:
        asked["mode"] = choose("mode", mode, ("fiction", "tracking"))
    if world_id is not None:
        asked["world_id"] = checked_text(world_id, "world_id")
    if zone is not None:
        read_zone(zone)
        asked["zone"] = str(zone)
    return asked


def _check_settings(name: str, asked: Mapping[str, str], settings: Mapping[str, Any]) -> None:
    for setting, value in asked.items():
        if settings[setting] != value:
            keyword = setting.replace("zone", "timezone")
            raise BadArgument(
                f"{name} was created with {keyword}={settings[setting]!r}, and that cannot change "
                f"to {value!r}. Leave {keyword} out, or start a new world."
            )
