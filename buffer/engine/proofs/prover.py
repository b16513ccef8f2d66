"""Turns derivations into a proof. A host overrides `folded` and `implicit` to word its steps."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...common.values import Value, to_python
from ...text import Source, Span
from .. import core
from ..lists import is_part
from ..queries import Query
from ..rulebook import LIBRARY, QUERY
from ..session import Session
from .models import Proof
from .search import Derivation, Search
from .spelling import Speller, best_column, filled, is_temporary, literal, within
from .trees import Rule
from .walk import Atom, Binding, Walker, atom_of, values

NOTHING_SAYS_SO = "nothing says so"


class Prover:
    """Explains one query, asked from the perspective `home`."""

    def __init__(self, query: Query, session: Session, home: Mapping[str, Value]) -> None:
        self.query = query
        self.home = home
        self.walker = Walker(query.compiler, session)
        self.search = Search(self.walker)
        self.speller = Speller(self.walker, home)
        self._line_ends: dict[Source, list[int]] = {}
        self._written: dict[str, list[core.Clause]] = {}
        self._proofs: dict[Atom, Proof] = {}
        self._unfinished: list[tuple[Proof, Iterable[Proof]]] = []

    def folded(self, atom: Atom) -> Proof | None:
        """One step to stand for the atom's whole proof."""
        return None

    def implicit(self, atom: Atom) -> Iterable[Proof]:
        """What to show for a goal that a dialect added."""
        return ()

    def absence(self, negation: core.Absent, binding: Binding) -> str:
        """Why a negation holds."""
        return NOTHING_SAYS_SO

    def stored_facts(self, atom: Atom) -> list[Any]:
        return [self.speller.atom(atom)]

    def rule_at(self, span: Span) -> Rule:
        """`span.line` counts from the top each time, which a file of facts would make quadratic."""
        source = span.source
        if source not in self._line_ends:
            self._line_ends[source] = [end.start() for end in re.finditer("\n", source.text)]
        line = bisect_left(self._line_ends[source], span.start) + 1
        return Rule.of_fields({"file": source.name, "line": line, "text": span.text})

    def asked(self, row: Sequence[Value]) -> Atom:
        return self.atom(QUERY, row, self.home)

    def atom(self, name: str, row: Sequence[Value], axes: Mapping[str, Value]) -> Atom:
        return Atom(name, (*(axes[axis] for axis in self.walker.predicate(name).axes), *row))

    def is_library(self, name: str, clause: core.Clause) -> bool:
        """Users add to a hook, so there it depends on the rule."""
        book = self.query.compiler.rulebook
        if not name.startswith(LIBRARY):
            return False
        while not book.predicates[name.partition("$")[0]].trusted:
            assert book.parent is not None
            book = book.parent
        own = book.predicates[name.partition("$")[0]]
        return own.trusted and any(clause.span == known.span for known in own.clauses)

    def clauses(self, name: str) -> Sequence[core.Clause]:
        return self.query.compiler.rulebook.predicates[name].clauses

    def written_rules(self, name: str) -> list[core.Clause]:
        """The user's rules as they were written, before any rewrite."""
        if name not in self._written:
            rules = (clause for clause in self.clauses(name) if not stored_in(clause))
            self._written[name] = [rule for rule in rules if not self.is_library(name, rule)]
        return self._written[name]

    def why(self) -> Proof | None:
        """The proof of the query's first answer."""
        every = self.query._replace(order=self.query.order._replace(limit=None))
        answers = every.run(self.walker.session, self.home)
        if not answers:
            return None
        clause, binding = self.search.derivation(self.asked(answers[0]))
        top = self.conjunction(
            clause.body,
            binding,
            filled(clause.span.text, self.speller.as_written(clause.span, binding)),
        )
        named = dict(zip(self.query.columns, answers[0], strict=True))
        if not named:
            return top
        which = "the only answer" if len(answers) == 1 else f"the first of {len(answers):,} answers"
        shown = self.speller.as_written(clause.span, named)
        which += f": {', '.join(f'{name} = {literal(part)}' for name, part in shown.items())}"
        bindings = {name: to_python(part) for name, part in named.items()}
        note = f"{top.note} ({which})" if top.note else which
        return Proof.of_fields(vars(top) | {"note": note, "bindings": bindings})

    def conjunction(self, goals: Sequence[core.Goal], binding: Binding, text: str = "") -> Proof:
        """A finished proof of goals that a user wrote."""
        parts = self.finished(self.premises(goals, binding, library=False))
        merges = [part for part in parts if part.kind == "merge"]
        main = [part for part in parts if part.kind != "merge"]
        if len(main) == 1:
            return Proof.of_fields(vars(main[0]) | {"children": [*main[0].children, *merges]})
        return Proof.of("all", text or ", ".join(part.goal for part in main), children=parts)

    def finished(self, proofs: Iterable[Proof]) -> list[Proof]:
        """Steps get their children from a work list, so depth costs no stack."""
        tops = _once(proofs)
        while self._unfinished:
            proof, children = self._unfinished.pop()
            proof.children.extend(_once(children))
        return tops

    def with_children(self, proof: Proof, children: Iterable[Proof]) -> Proof:
        self._unfinished.append((proof, children))
        return proof

    def proof(self, atom: Atom) -> Proof:
        """The step for an atom that holds. It has no children until `finished`."""
        if atom not in self._proofs:
            self._proofs[atom] = self.folded(atom) or self._opened(atom)
        return self._proofs[atom]

    def derivation(self, atom: Atom) -> Derivation:
        """By a rule as it was written: the step that a linearised closure adds is passed over."""
        clause, binding = found = self.search.derivation(atom)
        match clause.body:
            case [core.Lookup() as only] if only.name == f"{atom.name}$step":
                return self.search.derivation(atom_of(only, binding))
        return found

    def _opened(self, atom: Atom) -> Proof:
        goal, predicate = self.speller.atom(atom), self.walker.predicate(atom.name)
        if predicate.external is not None:
            return self._stored(goal, atom)
        note = ""
        if predicate.best:
            beaten = self.walker.is_beaten(atom)
            note = "improved on later" if beaten else f"the {best_column(predicate)}"
        clause, binding = self.derivation(atom)
        if table := stored_in(clause):
            merges = [other for other in clause.body if other is not table]
            proof = self._stored(goal, atom_of(table, binding), note)
            return self.with_children(proof, self.premises(merges, binding, library=False))
        proof = Proof.of("rule", goal, rule=self.rule_at(clause.span), note=note)
        library = self.is_library(atom.name, clause)
        return self.with_children(proof, self.premises(clause.body, binding, library=library))

    def _stored(self, goal: str, atom: Atom, remark: str = "") -> Proof:
        external = self.walker.predicate(atom.name).external
        span: Span | None = None
        if isinstance(external, core.Stored) and external.table is not None:
            span = external.table.spans.get(atom.row)
        rule = self.rule_at(span) if span else None
        note = "; ".join(filter(None, ["" if span else "given", remark]))
        return Proof.of("fact", goal, rule=rule, note=note, facts=self.stored_facts(atom))

    def premises(
        self, goals: Sequence[core.Goal], binding: Binding, *, library: bool
    ) -> Iterator[Proof]:
        spell = self.speller.rebuilt if library else self.speller.written
        gathered = [goal.span for goal in goals if isinstance(goal, core.Aggregate)]
        for goal in goals if library else sorted(goals, key=lambda goal: goal.span.end):
            is_copy = any(span != goal.span and within(goal.span, span) for span in gathered)
            if isinstance(goal, core.Lookup) and goal.implicit:
                yield from self.implicit(atom_of(goal, binding))
            elif is_part(goal) or (is_copy and not library):  # it only lists an aggregate's groups
                continue
            elif isinstance(goal, core.Lookup):
                if self.walker.predicate(goal.name).alternatives:
                    branch, own = self.search.derivation(atom_of(goal, binding))
                    yield from self.premises(branch.body, own, library=library)
                elif not self.walker.predicate(goal.name).hint:
                    yield self.proof(atom_of(goal, binding))
            elif isinstance(goal, core.Absent):
                yield Proof.of("negation", spell(goal, binding), note=self.absence(goal, binding))
            elif isinstance(goal, core.Aggregate):
                yield self._aggregate(spell(goal, binding), goal, binding, library=library)
            elif library or isinstance(goal, core.Test) or not is_temporary(goal.result):
                yield Proof.of("comparison", spell(goal, binding))

    def _aggregate(
        self, text: str, goal: core.Aggregate, binding: Binding, *, library: bool
    ) -> Proof:
        members = self.walker.aggregate(goal, binding)[0]
        note = f"over {len(members):,} match{'es' if len(members) != 1 else ''}"
        if len(goal.args) == 1 and 0 < len(members) <= 8:
            note += f": {', '.join(literal(values(goal.args, each)[0]) for each in members)}"
        children = (
            premise
            for member in self.walker.contributors(goal, binding)
            for premise in self.premises(goal.body, member, library=library)
        )
        return self.with_children(Proof.of("aggregate", text, note=note), children)


def stored_in(clause: core.Clause) -> core.Lookup | None:
    """The table that a clause reads, if it only stands for a predicate's facts."""
    calls = (goal for goal in clause.body if isinstance(goal, core.Lookup))
    return next((call for call in calls if call.name.endswith(("$facts", "$given"))), None)


def _once(proofs: Iterable[Proof]) -> list[Proof]:
    """A merge is mentioned once, after the goals that needed it."""
    listed = list(proofs)
    merges = {proof.goal: proof for proof in listed if proof.kind == "merge"}
    return [*(proof for proof in listed if proof.kind != "merge"), *merges.values()]
