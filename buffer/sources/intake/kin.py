"""Asks rules/story/kin_words.dl whether an attribute names a relative."""

from __future__ import annotations

from functools import lru_cache

from ...engine.rulebook import LIBRARY
from ...engine.session import Session
from ...world import standard


@lru_cache(maxsize=1024)
def is_kin_word(attribute: str) -> bool:
    rule = standard.compiler().function((LIBRARY + "kin_word", (0,)))
    return bool(rule(Session(), attribute))
