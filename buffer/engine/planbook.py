"""The plans of a rulebook's predicates, made when first asked for. Both engines run these."""

from __future__ import annotations

import itertools
from functools import partial

from . import core
from .estimates import Estimates, Sizes
from .functions import BUILT_IN
from .graphs import components
from .plan import plan
from .rulebook import Rulebook

_idents = itertools.count()
_KEPT_IDENTS = 1 << 59  # beyond any of those; a session has at most one completed planbook


class Planbook:
    """Without `sizes`, goals are ordered only by what is bound."""

    def __init__(
        self, rulebook: Rulebook, sizes: Sizes | None = None, below: Estimates | None = None
    ) -> None:
        self.predicates = {**rulebook.predicates, **rulebook.rewritten}
        self.own = {*rulebook.own, *rulebook.rewritten}
        self.estimates: Estimates | None = None
        if sizes is not None:
            foreign = {name for name, f in rulebook.functions.items() if f != BUILT_IN.get(name)}
            self.estimates = Estimates(self.predicates, sizes, foreign, below)
        self._plans: dict[core.Node, list[core.Clause]] = {}
        self._groups: dict[core.Node, list[core.Node]] = {}
        self._idents: dict[core.Node, int] = {}

    def ident(self, node: core.Node) -> int:
        """A number for a node's answers in a session's memo, unique in the process."""
        return self._idents.setdefault(node, next(_idents))

    def complete(self) -> list[core.Node]:
        """Plan every call that the rules make, and number them alike in any process."""
        derived = (each for each in self.predicates.values() if not each.alternatives)
        roots = [(each.name, core.required(each.modes[0])) for each in derived if each.clauses]
        nodes = [node for members in components(roots, self._derived_calls) for node in members]
        self._idents = {node: number for number, node in enumerate(nodes, _KEPT_IDENTS)}
        return nodes

    def _derived_calls(self, node: core.Node) -> list[core.Node]:
        calls = (call for clause in self.plans(node) for call, _ in core.lookups(clause.body))
        return [(call.name, call.inputs) for call in calls if self.predicates[call.name].clauses]

    def plans(self, node: core.Node) -> list[core.Clause]:
        if node not in self._plans:
            name, inputs = node
            predicate = self.predicates[name]
            clauses = predicate.clauses
            if predicate.external is not None:
                args = tuple(f"${position}" for position in range(len(predicate.modes[0])))
                clauses = (
                    core.Clause(args, (core.Lookup(name, args, predicate.span),), predicate.span),
                )
            planned = (
                self.estimates.plan if self.estimates else partial(plan, known=self.predicates)
            )
            self._plans[node] = [planned(clause, predicate, inputs) for clause in clauses]
        return self._plans[node]

    def group(self, node: core.Node) -> dict[core.Node, list[core.Clause]]:
        """The plans of the calls that are mutually recursive with this one; none if it is not."""
        if node not in self._groups:
            for members in components([node], self._recursive_calls):
                recursive = len(members) > 1 or members[0] in self._recursive_calls(members[0])
                for member in members:
                    self._groups[member] = members if recursive else []
        return {member: self.plans(member) for member in self._groups[node]}

    def _recursive_calls(self, node: core.Node) -> list[core.Node]:
        cycle = self.predicates[node[0]].cycle
        return [
            (goal.name, goal.inputs)
            for clause in self.plans(node)
            for goal in clause.body
            if isinstance(goal, core.Lookup) and goal.name in cycle
        ]
