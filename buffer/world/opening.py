"""Opens a world's log with the settings that were asked for, and forks it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from ..common.times import read_zone
from ..engine.engines import ENGINES
from ..engine.session import Budget
from ..errors import BadArgument, choose
from ..log.erasing import finish_scrub
from ..log.store import Log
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
    fresh = {"world_id": f"w:{os.urandom(6).hex()}", "mode": "fiction", "zone": "UTC"}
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
        theirs = Reasoner(ours.log.fork(), ours.rules.plain, ours.clock, ours.budget)
        theirs.forked_at = theirs.log.head()
        theirs.embed = ours.embed
        ours.forks.add(theirs)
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
