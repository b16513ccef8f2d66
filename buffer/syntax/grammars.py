"""Loads the lark grammars."""

from __future__ import annotations

import io
from functools import cache

from lark import Lark

from ..common.diskcache import bundled, cached


@cache
def parser(name: str, *starts: str) -> Lark:
    grammar = bundled("grammar", f"{name}.lark")

    def build() -> bytes:
        saved = io.BytesIO()
        Lark(grammar, parser="lalr", start=list(starts), maybe_placeholders=False).save(saved)
        return saved.getvalue()

    return Lark.load(io.BytesIO(cached(name, grammar, build)))
