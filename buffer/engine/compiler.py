"""The default engine: a generated function for each predicate and pattern of bound arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from . import core, generate, recursion
from .functions import Function
from .generate import Compiled
from .planbook import Planbook
from .rulebook import Rulebook
from .writer import Writer


class Compiler:
    """Compiles a rulebook's own predicates, each when first called; `parent` has the rest."""

    def __init__(self, rulebook: Rulebook, parent: Compiler | None = None) -> None:
        self.rulebook = rulebook
        self.parent = parent
        self.planbook = Planbook(rulebook)
        self.predicates: core.Predicates = self.planbook.predicates
        self.functions: Mapping[str, Function] = rulebook.functions
        self._compiled: dict[core.Node, Compiled] = {}

    def above(self, rulebook: Rulebook) -> Compiler:
        """The same kind of engine, for a rulebook that extends this one's."""
        return type(self)(rulebook, self)

    def owner(self, name: str) -> Compiler:
        compiler = self
        while name not in compiler.planbook.own and compiler.parent is not None:
            compiler = compiler.parent
        return compiler

    def function(self, node: core.Node) -> Compiled:
        """Call it with a session and the bound arguments to get the set of the others."""
        if node not in self._compiled:
            owner = self.owner(node[0])
            self._compiled[node] = self.build(node) if owner is self else owner.function(node)
        return self._compiled[node]

    def build(self, node: core.Node) -> Compiled:
        planbook = self.planbook
        group = planbook.group(node)
        if not group:
            return generate.plain(node, planbook.plans(node), planbook.ident(node), self)
        idents = {member: planbook.ident(member) for member in group}
        if node[1] and recursion.only_tail_calls(group):
            sharing = _on_first_call(lambda: recursion.tabled(node, group, idents, self))
            return recursion.walking(node, group, idents[node], self, sharing)
        return recursion.tabled(node, group, idents, self)

    def plans(self, node: core.Node) -> list[core.Clause]:
        return self.owner(node[0]).planbook.plans(node)

    def link(self, writer: Writer, node: core.Node) -> str:
        name = f"p{self.owner(node[0]).planbook.ident(node)}"
        namespace = writer.namespace

        def stand_in(*args: Any) -> Any:
            function = namespace[name] = self.function(node)
            return function(*args)

        namespace.setdefault(name, stand_in)
        return name


def _on_first_call(build: Callable[[], Compiled]) -> Compiled:
    built: list[Compiled] = []

    def call(*args: Any) -> Any:
        if not built:
            built.append(build())
        return built[0](*args)

    return call
