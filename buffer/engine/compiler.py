"""The default engine: a generated function for each predicate and pattern of bound arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..common.values import Value
from . import core, generate, tail_calls
from .estimates import Sizes
from .functions import Function
from .generate import Compiled
from .planbook import Planbook
from .profiler.meter import uncharged
from .rulebook import Rulebook
from .session import Session
from .tabling import Plans, tabled
from .writer import Code, Writer

# An answer, the place of the first time at which it holds, and of the next at which it does not.
Lasting = tuple[Any, int, int]


class Compiler:
    """Compiles a rulebook's own predicates, each when first called; `parent` has the rest."""

    is_measurable = True  # by the profiler
    clock = ""  # if its answers can be kept, the axis whose time they may follow

    def __init__(
        self, rulebook: Rulebook, parent: Compiler | None = None, sizes: Sizes | None = None
    ) -> None:
        self.rulebook = rulebook
        self.parent = parent
        below = parent.planbook.estimates if parent and sizes is None else None
        self.planbook: Planbook = Planbook(rulebook, below.sizes if below else sizes, below)
        self.predicates: core.Predicates = self.planbook.predicates
        self.functions: Mapping[str, Function] = rulebook.functions
        self.surveys: dict[Any, Any] = {}  # what the columnar path has found out about the rules
        # A host may put a function of its own around each one.
        self.wrap: Callable[[Compiler, core.Node, Compiled], Compiled] | None = None
        self.metered = True  # a host with no budget may have only recursions count their steps
        self.code: Code | None = None  # for a host that keeps it between processes
        self._compiled: dict[core.Node, Compiled] = {}

    def above(self, rulebook: Rulebook) -> Compiler:
        """The same kind of engine, for a rulebook that extends this one's."""
        return type(self)(rulebook, self)

    def owner(self, name: str) -> Compiler:
        compiler = self
        while name not in compiler.planbook.own and compiler.parent is not None:
            compiler = compiler.parent
        return compiler

    def predicate(self, name: str) -> core.Predicate:
        """Any predicate, even one that a lower layer's rewrite made."""
        return self.owner(name).predicates[name]

    def function(self, node: core.Node) -> Compiled:
        """Call it with a session and the bound arguments to get the set of the others."""
        if node not in self._compiled:
            owner = self.owner(node[0])
            with uncharged():
                built = self.build(node) if owner is self else owner.function(node)
            self._compiled[node] = self.wrap(self, node, built) if self.wrap else built
        return self._compiled[node]

    def build(self, node: core.Node) -> Compiled:
        group = self.tabled_with(node)
        if not group:
            plans, ident = self.planbook.plans(node), self.planbook.ident(node)
            return generate.plain(node, plans, ident, self, metered=self.metered, code=self.code)
        idents = {member: self.planbook.ident(member) for member in group}
        ranked = any(self.predicates[name].best for name, _ in group)
        if node[1] and not ranked and tail_calls.only_tail_calls(group):
            sharing = _on_first_call(lambda: tabled(node, group, idents, self))
            return tail_calls.walking(node, group, idents[node], self, sharing)
        return tabled(node, group, idents, self)

    def tabled_with(self, node: core.Node) -> Plans:
        """The calls that share a loop with this one. A `min` or `max` column needs one too."""
        group, plans = self.planbook.group(node), self.planbook.plans(node)
        return {node: plans} if not group and plans and self.predicates[node[0]].best else group

    def sweep(
        self, node: core.Node, session: Session, args: Sequence[Value], at: int, times: list[Value]
    ) -> list[Lasting]:
        """A call's answers, with each of some ascending times as its argument number `at`."""
        function, ended, since = self.function(node), [], dict[Any, int]()
        for place, time in enumerate(times):
            session.check()
            with session.unkept():
                found = set(function(session, *args[:at], time, *args[at + 1 :]))
            ended += [(row, since.pop(row), place) for row in since.keys() - found]
            since.update(dict.fromkeys(found - since.keys(), place))
        return ended + [(row, start, len(times)) for row, start in since.items()]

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
