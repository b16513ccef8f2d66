"""Proofs in a world: each standard predicate is one line, with the rows behind it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...common.ids import attribute_name
from ...common.values import Value
from ...engine import core
from ...engine.proofs.models import Proof
from ...engine.proofs.prover import Prover, stored_in
from ...engine.proofs.spelling import listed
from ...engine.proofs.walk import Atom, Binding, atom_of
from ...engine.queries import Query
from ...engine.rulebook import LIBRARY
from ...errors import QueryError
from ...log.record import ATTRIBUTE, ENTITY, FRAME, HEARD_FROM, VALID_FROM, VALUE, Record, details
from ...world import heads
from ...world.perspective import OPEN
from ...world.reasoner import View
from .dated import DatedSpeller
from .wording import Wording

Ground = dict[str, list[int]]  # rows, by the part that they play
SAID_IN_VAIN = "it is said, but does not hold"
# A secret that was written into the wrong mind, and then retracted, must stay out of it.
UNCONFINED = frozenset({"retracted", "other_context"})
_RESTED_ON = ("held", "cited", "counted", "rival", "merged")
_WORD_READ = LIBRARY + "text_place"
_IMPLICIT_MERGES = frozenset(LIBRARY + name for name in ("rep", "represents", "same_thing"))


class WorldProver(Prover):
    def __init__(self, view: View, goal: str | Query, *, expand: bool = False) -> None:
        if expand and not view.confinement.is_open:
            raise QueryError(
                "This read is confined, and the standard library's steps look at rows beyond its "
                "limits. Leave out expand=True, or ask the world itself."
            )
        query = goal if isinstance(goal, Query) else view.queries().get(goal)
        super().__init__(query, view.session, view.axes._asdict())
        self.view = view
        self.expand = expand
        self.wording = Wording(view)
        self.first = self  # the prover that was asked; others prove conclusions for it
        self._concluded: dict[int, list[Proof]] = {}
        self.speller = DatedSpeller(self.walker, self.home, view, query.goals)

    def perspective(self, atom: Atom) -> dict[str, Value]:
        return {**self.home, **self.speller.axes(atom)}

    def columns(self, atom: Atom) -> Sequence[Value]:
        return atom.row[len(self.walker.predicate(atom.name).axes) :]

    def standard(self, name: str, row: Sequence[Value], axes: Mapping[str, Value]) -> Atom:
        return self.atom(LIBRARY + name, row, axes)

    def companion(self, prefix: str, atom: Atom, added: int) -> list[Sequence[Value]] | None:
        """The added columns of `behind_p` or `missed_p`, if rules/proofs/explain.dl has one."""
        name = prefix + core.shown_name(atom.name)
        if LIBRARY + name not in self.walker.compiler.predicates or LIBRARY not in atom.name:
            return None
        pattern = self.standard(
            name, [*self.columns(atom), *[None] * added], self.perspective(atom)
        )
        return [row[-added:] for row in self.walker.matches(pattern)]

    def absence(self, negation: core.Absent, binding: Binding) -> str:
        *before, last = negation.body
        if isinstance(last, core.Lookup) and all(getattr(g, "implicit", False) for g in before):
            for found in self.walker.solutions(before, binding):
                with suppress(QueryError):
                    for fate, seq, _ in self.companion("missed_", atom_of(last, found), 3) or ():
                        is_shown = fate not in UNCONFINED or self.view.confinement.is_open
                        if is_shown and self.wording.may_cite(seq):
                            return SAID_IN_VAIN
        return super().absence(negation, binding)

    def stored_facts(self, atom: Atom) -> list[Any]:
        return self.view.facts(self._row_read(atom))

    def _row_read(self, atom: Atom) -> list[int]:
        is_field = isinstance(self.walker.predicate(atom.name).external, core.Field)
        return [atom.row[0]] if is_field and self.wording.may_cite(atom.row[0]) else []

    def implicit(self, atom: Atom) -> Iterator[Proof]:
        if atom.name in _IMPLICIT_MERGES and atom.row[-2] != atom.row[-1]:
            axes, ids = self.perspective(atom), atom.row[-2:]
            found = self.walker.matches(self.standard("merged_by", [ids[0], None], axes))
            seqs = [row[-1] for row in found if self.wording.may_cite(row[-1])]
            goal = self.speller.atom(self.standard("same", sorted(ids), axes))
            note = f"one thing, by {self.wording.merge(seqs)}"
            yield Proof.of("merge", goal, note=note, facts=self.view.facts(seqs))

    def _is_users(self, atom: Atom) -> bool:
        predicate = self.walker.predicate(atom.name)
        if not atom.name.startswith(LIBRARY) or not predicate.extensible:
            return not atom.name.startswith(LIBRARY)
        clause = self.derivation(atom).clause
        return bool(stored_in(clause)) or not self.is_library(atom.name, clause)

    def folded(self, atom: Atom) -> Proof | None:
        if self.expand or self._is_users(atom):
            return None
        grounds, users, words = self.grounds(atom)
        alone = len(grounds) == 1 and core.shown_name(atom.name) in ("state", "inside")
        phrases = [self.wording.ground(ground, subject=not alone) for ground in grounds]
        phrases = [*self._sentences(words), *phrases]
        seqs = rested_on(grounds)
        predicate = self.walker.predicate(atom.name)
        # Which of its rules was used may turn on rows that a confined read cannot see.
        by_rule = self.view.confinement.is_open and predicate.external is None
        proof = Proof.of(
            "standard",
            self.speller.atom(atom),
            rule=self.rule_at(self.derivation(atom).clause.span if by_rule else predicate.span),
            note=listed(phrases, "; ") or "by the standard rules",
            facts=map(self.view.fact, dict.fromkeys(seqs)),
        )
        concluded = [seq for seq in dict.fromkeys(seqs) if seq < 0]
        if concluded and self.view.confinement.is_open:  # a reader may not see what they rest on
            self.first.with_children(proof, self.first.conclusions(concluded))
        return self.with_children(proof, map(self.proof, users))

    def conclusions(self, seqs: Iterable[int]) -> Iterator[Proof]:
        """The rule that concluded each row, proved at its own moment."""
        for seq in seqs:
            if seq not in self._concluded:
                self._concluded[seq] = self._conclusion(self.view.records[seq])
            yield from self._concluded[seq]

    def _conclusion(self, row: Record) -> list[Proof]:
        reasoner = self.view.reasoner
        assert reasoner.story is not None
        layer = reasoner.story.layer_of(row)
        step = reasoner.new_step(layer)
        with step.at(row[VALID_FROM], self.view.session), step.session.unkept():
            view = View(reasoner, step.axes, OPEN)
            view.session = step.session
            then = WorldProver(view, Query(layer.edition.rules.compiler, []))
            then.first = self
            teller = details(row).get(HEARD_FROM, "")
            head = row[FRAME], heads.HOLDS, teller, row[ENTITY], None, row[VALUE]
            for name in layer.predicates:
                for found in then.walker.matches(then.atom(name, head, then.home)):
                    if view.one("key_of", attribute_name(found[-2])) == row[ATTRIBUTE]:
                        (proof,) = then.finished([then.proof(Atom(name, found))])
                        axes = dict(self.home) | {"frame": row[FRAME], "as_of": row[VALID_FROM]}
                        goal = self.speller.atom(
                            self.standard("state", row[ENTITY : VALUE + 1], axes)
                        )
                        return [Proof.of_fields(vars(proof) | {"goal": goal, "note": "concluded"})]
        return []

    def rested_on(self, atom: Atom) -> tuple[list[int], list[Atom]]:
        """The rows that `folded` cites, and the users' goals below it, with no wording."""
        grounds, users, _ = self.grounds(atom)
        return rested_on(grounds), users

    def _sentences(self, words: Iterable[Atom]) -> list[str]:
        """Cite each sentence of a manuscript that these `text_place` goals are in."""
        cited: dict[tuple[Value, ...], bool] = {}
        for atom in words:
            pattern = [self.columns(atom)[0], None, None, None, None]
            for row in self.walker.matches(
                self.standard("word_cited", pattern, self.perspective(atom))
            ):
                where = tuple(row[-4:-1])
                cited[where] = cited.get(where, False) or row[-1] == "guess"
        return [self.wording.sentence(*where, is_guess=guess) for where, guess in cited.items()]

    def grounds(self, top: Atom) -> tuple[list[Ground], list[Atom], list[Atom]]:
        """The rows under a standard predicate's proof, users' rules on the way, and words read."""
        grounds: list[Ground] = []
        users, words, seen, pending = [], [], set(), [top]
        while pending:
            atom = pending.pop()
            predicate = self.walker.predicate(atom.name)
            if atom in seen or predicate.hint or predicate.background:
                continue
            seen.add(atom)
            if predicate.external is not None:
                grounds += [{"read": [seq]} for seq in self._row_read(atom)]
            elif predicate.extensible and (rows := self.companion("behind_", atom, 2)):
                grounds.append(self._ground(rows))  # a hook's companion covers only some cases
            elif self._is_users(atom):
                users.append(atom)
            elif atom.name == _WORD_READ:
                words.append(atom)
            elif (
                not predicate.extensible
                and (rows := self.companion("behind_", atom, 2)) is not None
            ):
                grounds += [{"read": [seq]} for seq in self._ground(rows).get("read", ())]
                if rows := [row for row in rows if row[0] != "read"]:
                    grounds.append(self._ground(rows))
            else:
                clause, binding = self.derivation(atom)
                pending += reversed(list(self._called(clause.body, binding)))
        return _without_repeats(grounds), users, words

    def _ground(self, rows: Iterable[Sequence[Value]]) -> Ground:
        ground: Ground = {}
        for part, seq in rows:
            ground.setdefault(part, []).extend([seq] if self.wording.may_cite(seq) else [])
        return ground

    def _called(self, goals: Sequence[core.Goal], binding: Binding) -> Iterator[Atom]:
        for goal in sorted(goals, key=lambda goal: goal.span.start):
            if isinstance(goal, core.Lookup):
                yield atom_of(goal, binding)
            elif isinstance(goal, core.Aggregate):
                for member in self.walker.contributors(goal, binding):
                    yield from self._called(goal.body, member)


def rested_on(grounds: Iterable[Ground]) -> list[int]:
    return [seq for ground in grounds for part in _RESTED_ON for seq in ground.get(part, ())]


def _without_repeats(grounds: Sequence[Ground]) -> list[Ground]:
    """A row that was only read is cited where nothing says more of it. Merges come last."""
    cited = set(rested_on(grounds))
    merged = {seq for ground in grounds if len(ground) > 1 for seq in ground.get("merged", ())}
    kept: dict[str, Ground] = {}
    for ground in sorted(grounds, key=lambda ground: list(ground) == ["merged"]):
        if "read" in ground:
            ground = {"held": [seq for seq in ground["read"] if seq not in cited]}
        if list(ground) == ["merged"] and merged and merged >= set(ground["merged"]):
            continue
        if "merged" in ground or any(ground.values()):
            kept.setdefault(repr(ground), ground)
    return list(kept.values())
