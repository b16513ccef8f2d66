"""The reader's rules, compiled, and the lists of words that they hold."""

from __future__ import annotations

import math
import re
from functools import cache
from importlib import resources
from typing import Any

from ....common import wordnet
from ....common.diskcache import bundled
from ....engine.program import Model, Program
from . import given_names


def _digits(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) < 5 else None


_FUNCTIONS: dict[str, Any] = {
    **wordnet.FUNCTIONS,
    "lists_with_name": given_names.lists_with_name,
    "long_forms": given_names.long_forms,
    "words": str.split,
    "digits": _digits,
    "steps": lambda most: list(range(1, most + 1)),
    "offsets": lambda most: [step for step in range(-most, most + 1) if step],
}


def _compiled(text: str) -> Program:
    return Program(text, functions=_FUNCTIONS, max_rows=math.inf, max_seconds=math.inf)


def rule_files() -> list[str]:
    stages = resources.files("fabulog.rules").joinpath("prose/reader").iterdir()
    names = sorted(stage.name for stage in stages if stage.name.endswith(".dl"))
    return ["story/titles.dl", *(f"prose/reader/{name}" for name in names)]


@cache
def reader_program(own_rules: str) -> tuple[Program, Model]:
    """Return the rules, and what they hold before any text is given.

    A user's rules come first, so that their errors have their own line numbers.
    """
    text = "\n".join([own_rules, *(bundled("rules", name) for name in rule_files())])
    empty, declared = _compiled(text).solve(), set(re.findall(r"\.decl +(\w+)", text))
    # Nearly every row of every predicate is wanted, so each is derived whole, and only once.
    for name in sorted(set(empty) - declared):
        if columns := empty[name].to_rows().columns:
            text += f"\n.decl {name}({', '.join(f'-c{n}' for n in range(len(columns)))})."
    return _compiled(text), empty


def listed_words(predicate: str, own_rules: str = "") -> set[str]:
    return {row[0] for row in reader_program(own_rules)[1][predicate]}
