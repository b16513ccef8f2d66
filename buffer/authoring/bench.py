"""What an author's tools need of a world beyond its verbs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..api import World
from ..engine.core import Predicate
from ..log.prefixes import ids_like
from ..syntax.loading import Loader
from ..text import Source
from ..world.access import fork, limited, reading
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


def frames(world: World, perspective: Mapping[str, Any]) -> list[str]:
    with reading(limited(world, perspective), perspective) as view:
        return sorted(view.call("frame"))


def attributes(world: World, perspective: Mapping[str, Any]) -> list[str]:
    with reading(limited(world, perspective), perspective) as view:
        return sorted(view.call("attribute_so_far"))


def entities(world: World, start: str, most: int, perspective: Mapping[str, Any]) -> list[str]:
    """Ids that start so, or whose name does."""
    with reading(limited(world, perspective), perspective) as view:
        return ids_like(
            view.reasoner.log, start, most, lambda id: bool(view.call("named_so_far", id))
        )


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
