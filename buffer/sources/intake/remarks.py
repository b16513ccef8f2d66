"""Asks rules/sources/remarks.dl what a remark beside a name means."""

from __future__ import annotations

from functools import lru_cache

from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...world import standard


@lru_cache(maxsize=1024)
def remark_means(remark: str) -> str:
    """Return `on_stage`, `hidden`, `off_stage`, `telephone`, `mentioned` or `body`."""
    rule = standard.compiler().function((LIBRARY + "remark_means", (0,)))
    (how,) = rule(Session(), remark)
    return str(how)
