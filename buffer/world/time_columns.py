"""Which columns of users' rules hold story times, and which places in the telling.

That is how a query's table can print dates, and how `T > "1923-01-01"` compares as times.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ..common.results import PLACE, TIME
from ..syntax import tree

Sorts: TypeAlias = Mapping[str, str]  # a variable -> TIME or PLACE

_STANDARD = {
    "valid_from": {1: TIME}, "valid_to": {1: TIME}, "told_at": {1: PLACE}, "moment": {0: TIME},
    "changed": {2: TIME}, "event": {2: TIME}, "during": {3: TIME, 4: TIME}, "violation": {2: TIME},
    "now": {0: TIME}, "written_time": {1: TIME, 2: TIME}, "deed": {2: TIME}, "met": {3: TIME},
    "scene": {2: TIME, 3: TIME}, "presence": {3: TIME, 4: TIME}, "stayed": {2: TIME, 3: TIME},
    "seen": {2: TIME, 3: PLACE}, "last_seen": {2: TIME},
}  # fmt: skip
_AXES = {"as_of": TIME, "told_as_of": PLACE}
_PICKING = ("min", "max", "first", "last", "highest", "winner")


class TimeColumns:
    def __init__(self, statements: Iterable[tree.Statement] = ()) -> None:
        rules = [rule for rule in statements if isinstance(rule, tree.Rule)]
        own = {rule.head.name for rule in rules} - {"violation"}
        self._columns = {name: dict(sorts) for name, sorts in _STANDARD.items() if name not in own}
        rules = [rule for rule in rules if rule.body]
        while sum(map(self._learn, rules)):
            pass

    def _learn(self, rule: tree.Rule) -> bool:
        sorts, known = self.variables(rule.body), self._columns.setdefault(rule.head.name, {})
        found = {n: sort_of(arg, sorts) for n, arg in enumerate(rule.head.args) if n not in known}
        known |= {n: sort for n, sort in found.items() if sort}
        return any(found.values())

    def of(self, predicate: str) -> Mapping[int, str]:
        return self._columns.get(predicate, {})

    def variables(self, goals: Iterable[tree.Goal]) -> Sorts:
        nodes, sorts = list(tree.walk(goals)), dict[str, str]()
        for atom in (node for node in nodes if isinstance(node, tree.Atom)):
            for position, sort in self.of(atom.name).items():
                if position < len(atom.args) and isinstance(var := atom.args[position], tree.Var):
                    sorts[var.name] = sort
        sorts.pop("_", None)
        equal = [(n.left, n.right) for n in nodes if isinstance(n, tree.Compare) and n.op == "="]
        equal += [(right, left) for left, right in equal]
        while new := {
            var.name: sort
            for var, term in equal
            if isinstance(var, tree.Var) and var.name not in (*sorts, "_")
            if (sort := sort_of(term, sorts))
        }:
            sorts |= new
        return sorts


def sort_of(term: tree.Term, sorts: Sorts) -> str:
    if isinstance(term, tree.Var):
        return sorts.get(term.name, "")
    if isinstance(term, tree.Axis):
        return _AXES.get(term.name, "")
    if isinstance(term, tree.Const) or not term.args:
        return ""
    parts = [sort_of(arg, sorts) for arg in term.args]
    if term.name in _PICKING:
        return parts[0] if isinstance(term, tree.Aggregate) else max(parts)
    moved = (term.name in "+-" and parts == [TIME, ""]) or (
        term.name == "+" and parts == ["", TIME]
    )
    return TIME if moved or term.name == "time" else ""
