"""What an author's tools need of a world beyond its verbs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..api import World
from ..engine.core import Predicate
from ..errors import Diagnostic
from ..ids import CANON
from ..log.names import ids_like
from ..syntax.loading import Loader
from ..text import Source
from ..world.rulesets import RuleText
from .plans import describe


def scratch_copy(world: World) -> World:
    """The world as it stands. What is written to the copy is never kept."""
    return world._fork()


def predicates(world: World) -> dict[str, Predicate]:
    """Every predicate that a goal may name."""
    with world._lock:
        rulebook = world._view({}).queries().compiler.rulebook
    return {name: rulebook.predicates[full] for name, full in rulebook.public.items()}


def functions(world: World) -> list[str]:
    with world._lock:
        known = world._view({}).queries().compiler.rulebook.functions
    return sorted(name for name in known if name.isidentifier())


def frames(world: World) -> list[str]:
    return sorted({CANON, *_catalogue(world)})


def attributes(world: World) -> list[str]:
    return sorted({name for names in _catalogue(world).values() for name in names})


def _catalogue(world: World) -> Mapping[str, set[str]]:
    with world._lock:
        return world._view({}).reasoner.index.catalogue()


def entities(world: World, start: str, most: int) -> list[str]:
    """Ids that start so, or whose name does."""
    with world._lock:
        return ids_like(world._reasoner.log, start, most)


def saved_rules(world: World) -> list[Source]:
    with world._lock:
        saved = world._view({}).saved_rules()
    return [source for row in saved for source in RuleText.saved_in(row).sources]


def read_rules(rules: Source | os.PathLike[str]) -> RuleText:
    """Rules, with the files that they include as they are now."""
    return (
        RuleText(tuple(Loader().add(rules))) if isinstance(rules, Source) else RuleText.read(rules)
    )


def replace_rules(world: World, texts: list[RuleText]) -> list[Diagnostic]:
    """Put these in place of all the rules added so far, which stay if these are faulty."""
    with world._lock:
        rulesets = world._reasoner.rules
        queries = rulesets.replace(world._view({}).saved_rules(), texts, rulesets.functions)
    return list(dict.fromkeys(queries.compiler.rulebook.warnings))


def plan(world: World, goals: str, perspective: Mapping[str, Any]) -> str:
    with world._lock:
        return describe(world._view(perspective).queries().get(goals).compiler)
