"""Asks the rules in rules/sources/ what a remark beside a name means."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...world import standard


@lru_cache(maxsize=1024)
def listed_as(remark: str, usual: str) -> str:
    """Return the attribute under which a scene lists someone who has this remark."""
    (attribute,) = _call("listed_as", remark, usual)
    return str(attribute)


@lru_cache(maxsize=1024)
def remark_means(remark: str) -> str:
    """Return `on_stage`, `hidden`, `off_stage`, `telephone`, `mentioned` or `body`."""
    (how,) = _call("remark_means", remark)
    return str(how)


def speaks_from_outside(remark: str) -> bool:
    """Return whether the remark says that the speaker has left the room, as "within" does."""
    return bool(_call("speaks_from_outside", remark))


def _call(predicate: str, *given: str) -> Any:
    rule = standard.compiler().function((LIBRARY + predicate, tuple(range(len(given)))))
    return rule(Session(), *given)
