"""Users' Python functions, made safe to call while a rule is running."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..engine.functions import Function
from .reasoner import Reasoner

Functions = Mapping[str, Callable[..., Any]]


def guarded(reasoner: Reasoner, functions: Mapping[str, Function]) -> dict[str, Function]:
    """The functions, for use in this world, whichever they were used in before."""
    return {name: _guarded(reasoner, function) for name, function in functions.items()}


def _guarded(reasoner: Reasoner, function: Function) -> Function:
    """A function may read the world, so long as that does not move it under the running rule."""

    unguarded = getattr(function.call, "unguarded", function.call)

    def call(*args: Any) -> Any:
        session = reasoner.session()
        before = reasoner.busy, session.budget, session.deadline, session.rows
        try:
            reasoner.busy = True
            return unguarded(*args)
        finally:
            reasoner.busy, session.budget, session.deadline, session.rows = before

    vars(call)["unguarded"] = unguarded
    return function._replace(call=call)
