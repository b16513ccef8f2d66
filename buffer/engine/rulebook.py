"""Checked, desugared rules. A rulebook never changes; `extend` makes a new one on top of it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from functools import cached_property

from ..errors import Diagnostic
from ..syntax import tree
from . import core
from .functions import BUILT_IN, Function
from .inference import Inference
from .layer import LIBRARY, QUERY, Dialect, Layer
from .passes import PASSES
from .typecheck import unmatched
from .warnings import warnings_about

__all__ = ["LIBRARY", "QUERY", "Dialect", "Rulebook"]


@dataclasses.dataclass(eq=False)
class Rulebook:
    """`public` maps the names that users write to `predicates`; `own` are this layer's.

    Engines run the `rewritten` form of a predicate that has one, and proofs follow the original.
    """

    axes: tuple[str, ...] = ()
    functions: Mapping[str, Function] = dataclasses.field(default_factory=lambda: BUILT_IN)
    predicates: dict[str, core.Predicate] = dataclasses.field(default_factory=dict)
    public: dict[str, str] = dataclasses.field(default_factory=dict)
    own: frozenset[str] = frozenset()
    parent: Rulebook | None = None
    warnings: tuple[Diagnostic, ...] = ()
    rewritten: Mapping[str, core.Predicate] = dataclasses.field(default_factory=dict)
    private_axes: tuple[str, ...] = ()  # those of `axes` that only a library may name
    inference: Inference | None = None  # a library has none

    @cached_property
    def listed(self) -> dict[str, str]:
        """`public`, under the names to show: `p$2` is `p/2`, and an earlier form is left out."""
        names = {name.replace("$", "/"): full_name for name, full_name in self.public.items()}
        return {
            name: names[name]
            for name in names
            if name.partition("/")[2].isdigit() or "/" not in name
        }

    def extend(
        self,
        statements: Iterable[tree.Statement],
        *,
        given: Mapping[str, int | None] | None = None,
        functions: Mapping[str, Function] | None = None,
        dialect: Dialect | None = None,
        lenient: bool = False,
    ) -> Rulebook:
        """Add a user's rules. `given` are the arities of tables that will be supplied."""
        functions = {**self.functions, **(functions or {})}
        return _compiled(
            Layer(self, statements, functions, given=given, dialect=dialect, lenient=lenient)
        )

    def extend_library(
        self, statements: Iterable[tree.Statement], externals: Iterable[core.Predicate] = ()
    ) -> Rulebook:
        """Add library rules: they see each other, and users see only what they `.export`."""
        layer = Layer(self, statements, self.functions, prefix=LIBRARY)
        for predicate in externals:
            name = LIBRARY + predicate.name
            layer.new[name] = dataclasses.replace(predicate, name=name)
        return _compiled(layer)

    def with_query(
        self, goals: tuple[tree.Goal, ...], dialect: Dialect | None = None
    ) -> tuple[Rulebook, list[str]]:
        """A rulebook in which the predicate QUERY holds the goals' answers, and its columns."""
        columns = tree.named_variables(goals)
        span = goals[0].span.through(goals[-1].span)
        rule = tree.Rule(tree.Atom(QUERY, tuple(columns), span), goals, span)
        return self.extend([rule], dialect=dialect), [var.name for var in columns]


def _compiled(layer: Layer) -> Rulebook:
    for run in PASSES:
        run(layer)
    parent = layer.parent
    exported = layer.marks["export"] if layer.prefix else layer.sources
    public = parent.public | {name: layer.full_names[name] for name in exported}
    warnings = tuple(found for rule in layer.written for found in warnings_about(rule))
    if QUERY not in layer.sources:  # a query's are found only if they are asked for
        warnings += tuple(unmatched(layer.inference))
    return dataclasses.replace(
        parent,
        functions=layer.functions,
        predicates=layer.known,
        public=public,
        own=layer.own,
        parent=parent,
        warnings=warnings,
        inference=layer.inference,
        rewritten=layer.rewritten,
    )
