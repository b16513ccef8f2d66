"""What an author's tools need of a world beyond its verbs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..api import World
from ..common.ids import CANON
from ..engine.core import Predicate
from ..log.names import ids_like
from ..syntax.loading import Loader
from ..text import Source
from ..world.access import fork, locked, reading, reasoner_of
from ..world.rulesets import RuleText
from .plans import describe


def scratch_copy(world: World) -> World:
    """The world as it stands. What is written to the copy is never kept."""
    return fork(world)


def predicates(world: World) -> dict[str, Predicate]:
    """Every predicate that a goal may name."""
    with reading(world) as view:
        rulebook = view.queries().compiler.rulebook
    return {name: rulebook.predicates[full] for name, full in rulebook.listed.items()}


def functions(world: World) -> list[str]:
    with reading(world) as view:
        known = view.queries().compiler.rulebook.functions
    return sorted(name for name in known if name.isidentifier())


def frames(world: World) -> list[str]:
    return sorted({CANON, *_catalogue(world)})


def attributes(world: World) -> list[str]:
    return sorted({name for names in _catalogue(world).values() for name in names})


def _catalogue(world: World) -> Mapping[str, set[str]]:
    with reading(world) as view:
        return view.reasoner.index.catalogue()


def entities(world: World, start: str, most: int) -> list[str]:
    """Ids that start so, or whose name does."""
    with locked(world):
        return ids_like(reasoner_of(world).log, start, most)


def saved_rules(world: World) -> list[Source]:
    with reading(world) as view:
        saved = view.saved_rules()
    return [source for row in saved for source in RuleText.saved_in(row).sources]


def read_rules(rules: Source | os.PathLike[str]) -> RuleText:
    """Rules, with the files that they include as they are now."""
    return (
        RuleText(tuple(Loader().add(rules))) if isinstance(rules, Source) else RuleText.read(rules)
    )


def plan(world: World, goals: str, perspective: Mapping[str, Any]) -> str:
    with reading(world, perspective) as view:
        return describe(view.queries().get(goals).compiler)
