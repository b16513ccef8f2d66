"""Finds a rule and a binding that derive an atom.

A recursion is searched in the engine's own loop, breadth first from the atom down, with a step at
the end of each rule that notes its binding. A derivation is noted only once all its premises have
theirs, so none is circular and the first found is a short one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ...common.values import TRUE
from .. import core
from ..compiler import Compiler
from ..generate import Compiled
from ..table import HOLDS, Row
from ..tabling import tabled
from .walk import Atom, Binding, Walker, atom_of, unify, values

_NOTE = "$note"
_loops: WeakKeyDictionary[Compiler, dict[str, Compiled]] = WeakKeyDictionary()


class Derivation(NamedTuple):
    clause: core.Clause
    binding: Binding


class _Found(Exception):
    """Ends the loop as soon as the atom has its derivation."""


class Search:
    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self.found: dict[Atom, Derivation] = {}
        self._proved: dict[Any, Any] = {}  # the same atoms, as the loop would remember them

    def derivation(self, atom: Atom) -> Derivation:
        """The atom must hold, and not be stored."""
        if atom not in self.found:
            cycle = self.walker.predicate(atom.name).cycle
            if not cycle:
                self.found[atom] = next(self._one_step(atom))
            elif any(self.walker.predicate(name).is_function for name in cycle):
                self._among_answers(atom, cycle)
            elif not self._recurse(atom, through_beaten=False):
                # A `min` or `max` column can owe its value to an earlier one of its own.
                self._recurse(atom, through_beaten=True)
        return self.found[atom]

    def _one_step(self, atom: Atom) -> Iterator[Derivation]:
        for clause in self.walker.compiler.plans((atom.name, atom.bound)):
            if (start := unify(clause.head, atom.row, {})) is not None:
                for binding in self.walker.solutions(clause.body, start):
                    yield Derivation(clause, binding)

    def _among_answers(self, wanted: Atom, cycle: frozenset[str]) -> None:
        """A function's weaker clauses may never end, so they are tried only to avoid a circle."""
        ways = {wanted: self._one_step(wanted)}
        waiting: dict[Atom, list[tuple[Atom, Derivation]]] = defaultdict(list)
        unopened, ready = [wanted], list[tuple[Atom, Derivation]]()
        while wanted not in self.found:
            if not ready:
                unopened = unopened or [atom for atom in ways if atom not in self.found]
                atom = unopened.pop()
                ready += [(atom, way) for way in islice(ways[atom], 1)]
                self.walker.session.charge(1, 1)
                continue
            atom, way = step = ready.pop()
            calls = (g for g in way.clause.body if isinstance(g, core.Lookup) and g.name in cycle)
            premises = (atom_of(call, way.binding) for call in calls)
            if (open_ := next((p for p in premises if p not in self.found), None)) is None:
                self.found.setdefault(atom, way)
                ready += waiting.pop(atom, ())
                continue
            waiting[open_].append(step)
            if open_ not in ways:
                ways[open_] = self._one_step(open_)
                unopened.append(open_)

    def _recurse(self, atom: Atom, *, through_beaten: bool) -> bool:
        owner = self.walker.compiler.owner(atom.name)
        loops = _loops.setdefault(owner, {})
        if atom.name not in loops:
            loops[atom.name] = _loop((atom.name, atom.bound), owner)
        try:
            loops[atom.name](_Run(self, atom, self._proved, through_beaten), *atom.row)
        except _Found:
            return True
        self._proved = {}  # a loop that ends leaves its tables there, which lack the beaten rows
        return False


class _Run:
    """One search. The loop takes it for its session."""

    def __init__(
        self, search: Search, wanted: Atom, memo: dict[Any, Any], through_beaten: bool
    ) -> None:
        self.walker = search.walker
        self.found = search.found
        self.wanted = wanted
        self.memo = memo
        self.through_beaten = through_beaten
        self.charge = search.walker.session.charge
        self.rows = self.rounds = 0

    def check(self, unfinished_rows: int) -> int:
        return self.walker.session.check(self.rows + unfinished_rows)

    def note(self, name: str, ident: int, clause: core.Clause, binding: Binding) -> bool:
        """Returns whether the rule's conclusion may be built on."""
        atom = Atom(name, values(clause.head, binding))
        if not self.through_beaten and self.walker.is_beaten(atom):
            return False
        self.found.setdefault(atom, Derivation(clause, binding))
        self.memo[ident, *atom.row] = HOLDS
        if atom == self.wanted:
            raise _Found
        return True


def _loop(entry: core.Node, compiler: Compiler) -> Compiled:
    plans: dict[core.Node, list[core.Clause]] = {}
    cycle, pending = compiler.predicates[entry[0]].cycle, [entry]
    for node in pending:
        if node not in plans:
            plans[node] = [_noting(node, plan, compiler) for plan in compiler.plans(node)]
            calls = (call for plan in plans[node] for call, _ in core.lookups(plan.body))
            pending += [(call.name, call.inputs) for call in calls if call.name in cycle]
    idents = {node: compiler.planbook.ident(node) for node in plans}
    return tabled(entry, plans, idents, compiler, _between_cuts, only_best=False)


def _noting(node: core.Node, plan: core.Clause, compiler: Compiler) -> core.Clause:
    """The plan, ending in a step that takes all its variables, so that no cut drops one."""
    name, inputs = node
    cycle, given = compiler.predicates[name].cycle, core.names(plan.head[i] for i in inputs)
    body: list[core.Goal] = []
    for goal in plan.body:
        if isinstance(goal, core.Lookup) and goal.name in cycle:
            # What the caller gave is handed on even to a `-` column: that keeps the search narrow.
            passed = (i for i, arg in enumerate(goal.args) if i in goal.inputs or arg in given)
            goal = goal._replace(inputs=tuple(passed))
        body.append(goal)
    ident = compiler.planbook.ident((name, tuple(range(len(plan.head)))))
    args: tuple[core.Arg, ...] = tuple(sorted(core.variables(plan.body) | given))
    args = core.Constant((name, ident, plan)), *args
    return plan._replace(body=(*body, core.Apply(core.Constant(TRUE), _NOTE, args, plan.span)))


def _between_cuts(
    goals: Sequence[core.Goal], given: list[str], wanted: list[str]
) -> Callable[[_Run, Row], Iterator[Row]]:
    last, rule = goals[-1], None
    if isinstance(last, core.Apply) and last.name == _NOTE:
        goals, rule = goals[:-1], values(last.args[:1], {})[0]

    def solve(run: _Run, known: Row) -> Iterator[Row]:
        for binding in run.walker.solutions(goals, dict(zip(given, known, strict=True))):
            if rule is None or run.note(rule[0], rule[1], rule[2], binding):
                yield values(wanted, binding)
            if not wanted:
                return

    return solve
