"""Spells the goals of a proof with their times as dates, and their places as chapters."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from ...common.results import PLACE, TIME, as_meant
from ...common.times import is_real
from ...common.values import Value
from ...engine import core
from ...engine.proofs.spelling import Speller, literal, within
from ...engine.proofs.walk import Binding, Walker
from ...errors import RuleError
from ...syntax import tree
from ...syntax.rules import parse_program
from ...text import Source, Span
from ...world.reasoner import View

_AXES = {"as_of": TIME, "told_as_of": PLACE}


@lru_cache(maxsize=32)
def _rules_in(source: Source) -> list[tree.Rule]:
    try:
        return [rule for rule in parse_program(source) if isinstance(rule, tree.Rule) and rule.body]
    except RuleError:  # it is a query, or in another syntax
        return []


class DatedSpeller(Speller):
    def __init__(
        self, walker: Walker, home: Mapping[str, Value], view: View, goals: tuple[tree.Goal, ...]
    ) -> None:
        super().__init__(walker, home)
        self.axis, self.columns, self.goals = view.chronology, view.time_columns(), goals

    def meant(self, given: Value, sort: str | None) -> Value:
        if type(given) not in (int, float) or not is_real(given):
            return given
        shown = as_meant(given, sort, self.axis)
        return given if shown == str(given) else shown

    def setting(self, axis: str, given: Value) -> str:
        return literal(self.meant(given, _AXES.get(axis)))

    def argument(self, predicate: str, position: int, given: Value) -> str:
        return literal(self.meant(given, self.columns.of(core.shown_name(predicate)).get(position)))

    def as_written(self, goal: Span, binding: Binding) -> Binding:
        bodies = (rule.body for rule in _rules_in(goal.source) if within(goal, rule.span))
        sorts = self.columns.variables(next(bodies, self.goals))
        return {name: self.meant(value, sorts.get(name)) for name, value in binding.items()}
