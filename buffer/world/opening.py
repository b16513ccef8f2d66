"""Opens a world's log with the settings that were asked for, and forks it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..common.files import put_in_place, scratch_beside, writing_to
from ..common.times import Time, read_zone
from ..engine.engines import ENGINES
from ..engine.session import Budget, collector_paused
from ..errors import BadArgument, choose
from ..log.branching import copy_until
from ..log.erasing import finish_scrub
from ..log.forking import fork
from ..log.opening import beside
from ..log.store import Log
from ..log.verification import check_end
from ..text import brief
from . import standard
from .functions import guarded
from .items import checked_text
from .reasoner import Reasoner


def opened(
    path: str | os.PathLike[str] | None,
    asked: Mapping[str, str],
    engine: str,
    clock: Callable[[], Any],
    budget: Budget,
    *,
    read_only: bool,
) -> Reasoner:
    compiler = standard.compiler(choose("engine", engine, ENGINES))
    fresh = {"world_id": _new_id(), "mode": "fiction", "zone": "UTC"}
    log = Log.open(path, {**fresh, "cursor": 0, **asked}, read_only=read_only)
    try:
        reasoner = Reasoner(log, compiler, clock, budget)
        _check_settings(log.name, asked, reasoner.settings)
        finish_scrub(log)
    except BaseException:
        log.close()
        raise
    return reasoner


def forked(ours: Reasoner) -> Reasoner:
    with ours.lock:
        ours.index.check_file()
        has_story = ours.saves.prepare_fork()
        theirs = _like(ours, fork(ours.log))
        theirs.forked_at = theirs.log.head()
        ours.forks.add(theirs)
        if has_story and _reading(theirs) == _reading(ours):
            with collector_paused():
                theirs.index.start_from(ours.index)
            theirs.census.start_from(ours.census)
            ours.saves.hand_to(theirs.saves)
    return theirs


def _reading(reasoner: Reasoner) -> tuple[int, int]:
    """What can change the rows that have been read. Another process may just have changed it."""
    return reasoner.erasure, reasoner.log.undated_until


def branched(ours: Reasoner, path: str | os.PathLike[str] | None, point: Time) -> Reasoner:
    """It is built in memory, so that a file appears only once it is whole."""
    target = None if path in (None, ":memory:") else _free_path(path)
    with ours.lock, ours.log.snapshot():
        check_end(ours.log)
        log = copy_until(ours.log, int(max(0, min(point, ours.log.head()))), _new_id())
    theirs = _like(ours, log)
    if theirs.rules.added:
        theirs.view({}).queries()  # they may need rules that were saved later
    if target is None:
        return theirs
    with contextlib.closing(log), writing_to(target), scratch_beside(target) as scratch:
        log.save_as(scratch)
        if not put_in_place(scratch, target):
            _free_path(target)
    return _like(ours, Log.open(target, {}, read_only=False))


def _free_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or path == "":
        raise BadArgument(f"A world's path is a file name, or None for memory; got {brief(path)}.")
    with writing_to(path) as target:
        # SQLite would read a stray write-ahead log into the new file.
        for taken in (target, beside(target, "-wal"), beside(target, "-journal")):
            if os.path.lexists(taken):
                raise BadArgument(f"{taken} exists, and was left as it is. Name a new file.")
    return target


def _new_id() -> str:
    return f"w:{os.urandom(6).hex()}"


def _like(ours: Reasoner, log: Log) -> Reasoner:
    theirs = Reasoner(log, ours.rules.plain, ours.clock, ours.budget)
    theirs.embed = ours.embed
    theirs.rules.added = ours.rules.added
    theirs.rules.functions = guarded(theirs, ours.rules.functions)
    return theirs


def asked_settings(mode: str | None, world_id: str | None, zone: str | None) -> dict[str, str]:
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
