"""A reader that can also use its world's model, which is told only what the reader may see."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ..world import reader
from ..world.core import Core, Model
from ..world.perspective import Perspective
from . import FreeAsking, checked_parallel
from .chunks import checked_prose
from .results import Audit


class Reader(FreeAsking, reader.Reader):
    """Has every read of a World. Each may look earlier than the reader stands, but never later or
    in another frame: that raises QueryError. It sees new writes that fall within its limits."""

    def __init__(self, world: Core, perspective: Mapping[str, Any]) -> None:
        super().__init__(world._reasoner, perspective)
        self._world = world

    def _current_model(self) -> Model | None:
        return self._world.model

    def audit(self, prose: str, **perspective: Unpack[Perspective]) -> Audit:
        """The facts in a narrator's prose that this frame does not license. Nothing is written."""
        from .auditing import audit
        from .consulting import required

        text, model = checked_prose(prose), required(self._current_model(), "An audit")
        return audit(self, model, text, perspective, checked_parallel(model, None))
