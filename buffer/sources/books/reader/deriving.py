"""Solves the reader's rules over a parse and what a world holds already."""

from __future__ import annotations

from typing import Any, NamedTuple

from ....engine.program import Model
from .grounding import Ground, ground
from .name_tokens import Lexicon
from .parsing import Parse
from .program import listed_words, reader_program

Known = dict[str, list[tuple[Any, ...]]]


class Derived(NamedTuple):
    ground: Ground
    model: Model


def derive(parse: Parse, known: Known, own_rules: str = "") -> Derived:
    lexicon = Lexicon(*(listed_words(name, own_rules) for name in ("title", "person_noun")))
    found = ground(parse, {name for name, _ in known.get("known_name", ())}, lexicon)
    return Derived(found, reader_program(own_rules)[0].solve(found.tables | known))
