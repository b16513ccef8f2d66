"""Solves the reader's rules over a parse and what a world holds already."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Any, NamedTuple

from ....common.diskcache import bundled
from ....engine.program import Model, Program
from .grounding import Ground, ground
from .name_tokens import Lexicon
from .parsing import Parse

FILES = ("given", "words", "cast", "speakers", "clauses", "lives", "moves")
Known = dict[str, list[tuple[Any, ...]]]


def _digits(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) < 5 else None


_FUNCTIONS: dict[str, Any] = {
    "words": str.split,
    "digits": _digits,
    "steps": lambda most: list(range(1, most + 1)),
    "offsets": lambda most: [step for step in range(-most, most + 1) if step],
}


class Derived(NamedTuple):
    ground: Ground
    model: Model


def _compiled(text: str) -> Program:
    return Program(text, functions=_FUNCTIONS, max_rows=math.inf, max_seconds=math.inf)


@cache
def _program(own_rules: str) -> tuple[Program, Lexicon]:
    """A user's rules come first, so that their errors have their own line numbers."""
    files = ["story/titles", *(f"prose/reader/{name}" for name in FILES)]
    text = "\n".join([own_rules, *(bundled("rules", f"{name}.dl") for name in files)])
    empty, declared = _compiled(text).solve(), set(re.findall(r"\.decl +(\w+)", text))
    # Nearly every row of every predicate is wanted, so each is derived whole, and only once.
    for name in sorted(set(empty) - declared):
        if columns := empty[name].to_rows().columns:
            text += f"\n.decl {name}({', '.join(f'-c{n}' for n in range(len(columns)))})."
    lexicon = Lexicon(*({word for word, _ in empty[name]} for name in ("title", "person_noun")))
    return _compiled(text), lexicon


def derive(parse: Parse, known: Known, own_rules: str = "") -> Derived:
    program, lexicon = _program(own_rules)
    found = ground(parse, {name for name, _ in known.get("known_name", ())}, lexicon)
    return Derived(found, program.solve(found.tables | known))
