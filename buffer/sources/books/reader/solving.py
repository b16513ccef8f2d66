"""Runs the reader's rules, compiled once, over the tables of each pass and each chapter."""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from ....common import given_names, wordnet
from ....common.values import Value
from ....engine import core
from ....engine.compiler import Compiler
from ....engine.functions import BUILT_IN, from_python
from ....engine.generate import Compiled
from ....engine.graphs import components
from ....engine.joins import is_brief
from ....engine.model import Model
from ....engine.planbook import Planbook
from ....engine.rulebook import Rulebook
from ....engine.session import MOST_ANSWERS, Budget, Session
from ....engine.table import Table
from ....engine.writer import Code

_UNLIMITED = Budget(math.inf, math.inf)
_REMEMBERED = 50_000  # calls of each function


def _digits(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) < 5 else None


_OWN_FUNCTIONS: dict[str, Any] = {
    **wordnet.FUNCTIONS,
    "lists_with_name": given_names.lists_with_name,
    "long_forms": given_names.long_forms,
    "words": str.split,
    "digits": _digits,
    "steps": lambda most: list(range(1, most + 1)),
    "offsets": lambda most: [step for step in range(-most, most + 1) if step],
}
FUNCTIONS = BUILT_IN | {
    name: function._replace(call=lru_cache(_REMEMBERED)(function.call), grows=False)
    for name, function in from_python(_OWN_FUNCTIONS).items()
}


class Prepared:
    """Rules that are planned and compiled, in a form that can be pickled."""

    def __init__(self, rules: Rulebook) -> None:
        of_text = _reading_tables(rules.predicates)
        for name, predicate in (*rules.predicates.items(), *rules.rewritten.items()):
            # What holds of words in any text is kept from one chapter to the next.
            predicate.lasting = (
                name if name in rules.predicates else name.rpartition("$")[0]
            ) not in of_text
        self._rules = dataclasses.replace(rules, functions={}, parent=None)
        self._planbook = Planbook(rules)
        self._code: Code = {}

    def compile_all(self) -> None:
        compiler = self.compiler()
        for node in self._planbook.complete():
            if not is_brief(node, compiler):
                compiler.function(node)

    def compiler(self) -> Compiler:
        compiler = Compiler(dataclasses.replace(self._rules, functions=FUNCTIONS))
        compiler.planbook, compiler.code, compiler.metered = self._planbook, self._code, False
        return compiler


class Solver:
    """`given` are the tables that the rules read, and `agreed` what an earlier pass may supply."""

    def __init__(self, rules: Prepared, given: Collection[str], agreed: Collection[str]) -> None:
        self._given = given
        self._compiler = rules.compiler()
        self._compiler.wrap = self._wrapped
        self._agreed = agreed
        self._lexicon: dict[Any, Any] = {}

    def solve(self, facts: Mapping[str, Collection[Any]]) -> Model:
        if len(self._lexicon) > MOST_ANSWERS // 8:
            self._lexicon = {}  # another thread may be using the old one
        known = self._compiler.predicates
        names = {*self._given, *(name for name in self._agreed if name in facts)}
        tables = {
            name: Table(facts.get(name, ()), known[name].arity) for name in names & known.keys()
        }
        return Model(self._compiler, tables, _UNLIMITED, self._lexicon)

    def _wrapped(self, _: Compiler, node: core.Node, derive: Compiled) -> Compiled:
        name, inputs = node

        def supplied(session: Session, *args: Value) -> Any:
            if name not in session.tables:
                return derive(session, *args)
            return session.tables[name].index(inputs).get(args[0] if len(args) == 1 else args, ())

        return supplied if name in self._agreed else derive


def _reading_tables(predicates: core.Predicates) -> set[str]:
    """The predicates that lead to a table which is given with the text."""
    callers, tables = defaultdict(list), []
    for name, predicate in predicates.items():
        if isinstance(predicate.external, core.Stored) and predicate.external.table is None:
            tables.append(name)
        for callee in core.callees(predicate):
            callers[callee].append(name)
    return {name for group in components(tables, callers.__getitem__) for name in group}
