"""A window on one frame, which cannot write or see out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..times import AFTER_ALL, NEVER
from .perspective import Wall, turned
from .reads import Reads
from .reasoner import Reasoner, View


class Reader(Reads):
    """Has every read of a World. Each may look earlier than the reader stands, but never later or
    in another frame: that raises QueryError. It sees new writes that fall within its limits."""

    def __init__(self, reasoner: Reasoner, perspective: Mapping[str, Any]) -> None:
        self._reasoner = reasoner
        self._lock = reasoner.lock
        self._home = turned(reasoner.default_axes(), perspective, reasoner.zone)
        self._follows_clock = reasoner.tracking and perspective.get("as_of") is None

    @property
    def frame(self) -> str:
        return self._home.frame

    def _view(self, perspective: Mapping[str, Any]) -> View:
        home = (
            self._home._replace(as_of=self._reasoner.now()) if self._follows_clock else self._home
        )
        horizon = NEVER if home.as_of == AFTER_ALL else home.as_of
        wall = Wall(home.frame, horizon, home.asserted_as_of, home.told_as_of, home.contexts)
        return self._reasoner.view(perspective, home, wall)

    def __repr__(self) -> str:
        return f"<Reader of {self.frame}>"
