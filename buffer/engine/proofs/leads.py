"""The few lines that lead a why-not: a slip in the goal, and what its best attempt lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from ...common.values import Value
from ...errors import BudgetExceeded, FunctionError, QueryError
from .. import core
from ..session import Budget
from ..table import Row
from .attempts import Attempt, Nearest
from .likeness import spelt_like
from .models import NearMiss
from .prover import Prover
from .slips import is_stored, sources, swapped
from .spelling import listed, literal
from .walk import Atom, atom_of

_EACH_SEARCH = Budget(rows=500_000, seconds=5)
_MOST_SPELLINGS = 50_000


class Leads:
    """A host overrides `occurs` and `may_be_slip` to speak of its own facts."""

    facts = "the facts"

    def __init__(self, prover: Prover, misses: Callable[[Atom], Iterable[NearMiss]]) -> None:
        self.prover, self.walker, self.misses = prover, prover.walker, misses
        self.spell = prover.speller.atom

    def occurs(self, value: Value, goal: Atom) -> bool:
        return is_stored(self.walker, value)

    def may_be_slip(self, goal: Atom, value: Value | None = None) -> bool:
        """Whether to look for slips in the goal, or in one of its values."""
        return True

    def of(self, goal: Atom, *, is_plain: bool) -> list[NearMiss]:
        """If the why-not `is_plain`, it shows the best attempt already."""
        columns = goal.bound[len(self.walker.predicate(goal.name).axes) :]
        leads = self._bounded(self._slips(goal, columns))
        is_solved = any(lead.kind == "misspelt" for lead in leads)
        if not is_solved and self.prover.written_rules(goal.name):
            leads += self._bounded(self._nearest(goal, is_plain=is_plain))
        return leads

    def _bounded(self, search: Iterable[NearMiss]) -> list[NearMiss]:
        """A search that is stopped keeps what it has found, and claims nothing more."""
        found: list[NearMiss] = []
        limited = self.walker.session.at_most(_EACH_SEARCH)
        with suppress(BudgetExceeded, QueryError, FunctionError), limited:
            found.extend(search)
        return found

    def _slips(self, goal: Atom, columns: Sequence[int]) -> Iterator[NearMiss]:
        if not self.walker.fails(goal):
            return
        for found in islice(swapped(self.walker, goal), int(self.may_be_slip(goal))):
            yield NearMiss.of("swapped", f"{self.spell(found)} holds, with the arguments swapped")
            return
        for column in columns:
            if self.may_be_slip(goal, goal.row[column]):
                yield from self._constant(goal, column)

    def _constant(self, goal: Atom, column: int) -> Iterator[NearMiss]:
        value, origins = goal.row[column], sources(self.prover, goal, column)
        asked = [origin.with_value(place, value) for origin, place in origins or ()]
        if not origins or not all(map(self.walker.fails, asked)):
            return
        if not self.occurs(value, goal):
            kind, text = "nowhere", f"{literal(value)} occurs nowhere in {self.facts}"
        elif self.may_be_slip(goal) and not all(self.walker.fails(each) for each, _ in origins):
            patterns = listed(list(dict.fromkeys(map(self.spell, asked))), " or ")
            kind, text = (
                "other_column",
                f"{literal(value)} is not in that column: nothing matches {patterns}",
            )
        else:
            return
        with suppress(BudgetExceeded):
            for other, found in self._spellings(goal, column, origins)[:1]:
                text += f"; did you mean {literal(other)}?"
                if found:
                    kind, text = "misspelt", f"{text} {self.spell(Atom(goal.name, found))} holds"
        yield NearMiss.of(kind, text)

    def _spellings(
        self, goal: Atom, column: int, origins: list[tuple[Atom, int]]
    ) -> list[tuple[Value, Row | None]]:
        """Each with the goal's first match under it. Those that have one come first."""
        others = (
            row[place]
            for origin, place in origins
            for row in islice(self.walker.matches(origin), _MOST_SPELLINGS)
        )
        alike = spelt_like(goal.row[column], dict.fromkeys(others))[:3]
        rows = (next(self.walker.matches(goal.with_value(column, each)), None) for each in alike)
        return sorted(zip(alike, rows, strict=True), key=lambda pair: pair[1] is None)

    def _nearest(self, goal: Atom, *, is_plain: bool) -> Iterator[NearMiss]:
        search = Nearest(self.prover)
        if not self.walker.fails(goal) or (best := search.attempt(goal)) is None:
            return
        if not is_plain:
            kind, lack = self._lack(best)
            early = "" if search.is_finished else " before the search was cut short"
            place, facts = self.prover.rule_at(best.clause.span), search.facts(best)
            reach = f"; it gets as far as {listed([*map(self.spell, facts)])}" if facts else ""
            yield NearMiss.of(kind, f"the best attempt{early} {lack} (the rule at {place}){reach}")
        if isinstance(gap := best.gap, core.Lookup):
            fact = atom_of(gap, best.binding)
            for column in range(len(self.walker.predicate(gap.name).axes), len(gap.args)):
                if isinstance(gap.args[column], core.Constant) and fact.row[column] not in goal.row:
                    yield from self._constant(fact, column)  # a slip in the rule
            yield from islice(self.misses(fact), 1)

    def _lack(self, best: Attempt) -> tuple[str, str]:
        gap, binding, only = best.gap, best.binding, "only " * best.is_whole
        if isinstance(gap, core.Lookup):
            return "missing", f"lacks {only}{self.spell(atom_of(gap, binding))}"
        text = f"is blocked {only}by `{self.prover.speller.written(gap, binding)}`"
        if isinstance(gap, core.Absent):
            proof = self.prover.conjunction(
                gap.body, next(self.walker.solutions(gap.body, binding))
            )
            text += f", as {proof.goal} holds"
        return "blocked", text
