"""Compiles a world's rules. Worlds that have the same rules share the work, where they can."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from ..common.chronology import PLAIN, Chronology
from ..engine.compiler import Compiler
from ..engine.functions import Function
from ..engine.queries import Queries
from ..syntax import tree
from ..text import Source
from . import heads
from .constraints import as_violations
from .dialect import WorldDialect
from .ruletext import RuleText, loaded
from .rulings import RulingDialect
from .shadowing import check_reserved, shadowing

_MOST_CHARACTERS_SHARED = 100_000
# An import saves one of these lines, under a name that differs from world to world.
_SAVED_PACKS = {
    text: RuleText((Source("<pack>", text),)) for text in (".use drama.", ".use witnessing.")
}


def compiled(
    standard: Compiler,
    texts: tuple[RuleText, ...],
    functions: Mapping[str, Function],
    axis: Callable[[], Chronology],
) -> Queries:
    size = sum(len(source.text) for text in texts for source in text.sources)
    is_small = 0 < size < _MOST_CHARACTERS_SHARED
    texts = tuple(_SAVED_PACKS.get(text.sources[0].text, text) for text in texts)
    shared = _shared(standard, texts, frozenset(functions)) if is_small else None
    if shared is None:
        return _build(standard, _statements(standard, texts, functions), functions, axis)
    # Queries may still call this world's functions, so they stand on a layer that adds only those.
    below, dialect = shared.compiler.rulebook, copy.copy(shared.dialect)
    assert isinstance(dialect, WorldDialect)
    dialect.axis, known = axis, {**below.functions, **functions}
    own = dataclasses.replace(below, functions=known, own=frozenset(), rewritten={}, parent=below)
    return Queries(shared.compiler.above(own), dialect)


@lru_cache(maxsize=16)
def _shared(
    standard: Compiler, texts: tuple[RuleText, ...], names: frozenset[str]
) -> Queries | None:
    """None if the rules call one of a world's functions, or name a time in its calendar."""
    statements = _statements(standard, texts, names)
    rules = [rule for rule in statements if isinstance(rule, tree.Rule)]
    if any(
        _needs_world(node, names) for rule in rules for node in tree.walk([rule.head, *rule.body])
    ):
        return None
    never_called = Function(lambda: None, 0, 0)
    return _build(standard, statements, dict.fromkeys(names, never_called), lambda: PLAIN)


def _needs_world(node: tree.Node, functions: Collection[str]) -> bool:
    if isinstance(node, tree.Atom) and any(
        isinstance(part.value, tree.Const) and part.axis != "frame" for part in node.shift
    ):
        return True
    return isinstance(node, tree.Atom | tree.Call) and node.name in functions


def _statements(
    standard: Compiler, texts: Iterable[RuleText], functions: Collection[str]
) -> list[tree.Statement]:
    book = standard.rulebook
    library = {n: full for n, full in book.public.items() if not book.predicates[full].extensible}
    return list(map(heads.rewritten, as_violations(loaded(texts).above(library, functions))))


def _build(
    standard: Compiler,
    statements: Sequence[tree.Statement],
    functions: Mapping[str, Function],
    axis: Callable[[], Chronology],
) -> Queries:
    check_reserved(statements)
    dialect = RulingDialect(statements, functions, axis)
    rulebook = standard.rulebook.extend(statements, functions=functions, dialect=dialect)
    rulebook.warnings = (*dialect.amended(rulebook.warnings), *shadowing(statements))
    return Queries(standard.above(rulebook), WorldDialect(statements, axis))
