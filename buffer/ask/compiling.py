"""Compiles a question to goals over the predicates of rules/questions/hooks.dl.

A negation compiles to positive grounds, and never to a fact that is merely missing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from . import minds, times
from .clauses import TIME_NOUNS, Clauses
from .context import Unfit
from .goals import ANSWER, Goal, Kind, Scope, either, joined, literal, tidied, variables
from .paraphrases import paraphrases, plain, possession, recast, spread
from .terms import Terms, indefinite, quantifier
from .tree import (
    EXCEPTING,
    Clause,
    Joined,
    Noun,
    Phrase,
    Quality,
    Role,
    Wh,
    asked_in,
    is_asked,
    second_wh,
    walk,
)  # fmt: skip

_EXPECTS_YES = re.compile(r"(?i)\W*(why\s+)?\w+n['’]?t\b")  # "isn't Bo dead" is "is Bo dead"
# Some readings drop these words, and their answers must heed them too.
_KIND_OF = re.compile(r"(?i)\b(?:what|which) (?:kind|sort|type)s? of (?:an? )?(\w+)")


class Compiler(Clauses):
    """Compiles one reading."""

    def goals(self, body: Clause | Joined, scope: Scope) -> Iterator[Goal]:
        """Yield the goals that would answer a question. The first that has rows does."""
        asked, text = asked_in(body), self.c.question.text
        if isinstance(body, Joined) and len({*map(asked_in, body.parts)} - {None}) > 1:
            return  # two questions have no one answer
        if isinstance(body, Clause) and not asked and _EXPECTS_YES.match(text):
            body = replace(body, is_negated=False)
        meanings = (
            [*paraphrases(times.titled(self.c, body), text)] if isinstance(body, Clause) else [body]
        )
        for holds in (True,) if asked else (True, False):
            for meaning in meanings:
                with suppress(Unfit):
                    yield from self._goals(meaning, scope, holds)
                # A state that has no history may still hold at the end.
                is_past = isinstance(meaning, Clause) and meaning.tense == "past"
                if holds and is_past and not any(map(_is_timed_or_negated, walk(meaning))):
                    with suppress(Unfit):
                        yield from self._goals(meaning, scope.but(extent="instant"), holds)

    def _goals(self, body: Clause | Joined, scope: Scope, holds: bool) -> Iterator[Goal]:
        asked, clause = asked_in(body), body if isinstance(body, Clause) else None
        owned = possession(clause) if clause else None

        def goal(goals: list[str], kind: Kind) -> Goal:
            self.terms = Terms(self.c, self)  # so that the next goal's variables start afresh
            if ANSWER not in variables(joined(goals)):
                raise Unfit
            order = "" if kind in ("truth", "count") else f" order by {_order(clause, goals)}"
            return Goal(tidied(joined(goals)) + order, kind, clause)

        self.main = clause
        if asked is None:
            goals = self.atoms(body, scope, holds=holds)
            yield goal([*goals, f"{ANSWER} = {literal(holds)}"], "truth")
        elif second := second_wh(body):
            whs = (node for node in walk(body) if isinstance(node, Wh | Noun | Quality))
            parts = list(dict.fromkeys(filter(is_asked, whs)))
            if len(parts) != 2 or not clause or minds.attitude(clause) or _is_count(parts):
                raise Unfit
            parts.remove(second)
            goals = self.atoms(body, scope, {parts[0]: "_One", second: "_Other"})
            yield goal([*goals, f"[Part, {ANSWER}] = each([[1, _One], [2, _Other]])"], "values")
        elif times.offset_of(asked):
            yield goal(self.atoms(body, scope), "values")
        elif isinstance(asked, Noun) and asked.determiner in ("how many", "how much"):
            self.main = None
            if owned:  # coins may be a number, and sons a set
                yield goal([*self.atoms(owned, scope), f"is_number({ANSWER})"], "count")
                yield goal(_counted(self.atoms(owned, scope, {Wh("what"): "_Each"})), "count")
            if asked.determiner == "how many":
                yield goal(_counted(self.atoms(body, scope, {asked: "_Each"})), "count")
        else:
            if owned:
                yield goal(self.atoms(owned, scope), "values")
            if clause and clause.verb == "be" and asked == Wh("where") and clause.limits:
                yield goal(self._settled(clause, scope), "values")
            self.main = clause
            is_time = asked == Wh("when") or getattr(asked, "lemma", "") in TIME_NOUNS
            goals = self.atoms(body, scope)
            if broader := _KIND_OF.search(self.c.question.text):
                goals.append(f"narrows({ANSWER}, {literal(broader[1].lower())})")
            if getattr(asked, "lemma", "") == "scene" and "From" not in variables(joined(goals)):
                goals.append(scope.atom("starts_at", ANSWER, "From"))
            yield goal(goals, "time" if is_time else "values")
            if clause and clause.verb == "be" and asked == Wh("where"):
                yield goal(self._last_known(clause, scope), "values")

    def _last_known(self, clause: Clause, scope: Scope) -> list[str]:
        """Compile "where" for a time between scenes, which is told as where they were last."""
        subject, out = clause.role("subject"), list[str]()
        if subject is None or len(clause.roles) > 2 or times.rival(self, clause) or clause.ordinal:
            raise Unfit
        scope = times.instant(times.under(self, clause, scope, out, is_main=True))
        who = self.terms.term(subject, out)
        return [*out, scope.atom("verb_holds", literal("be last seen in"), who, ANSWER)]

    def _settled(self, clause: Clause, scope: Scope) -> list[str]:
        """Compile "where" for a time that is spent in one place, which is told as a moment is."""
        out = list[str]()
        if times.rival(self, clause) or clause.ordinal or clause.tense == "perfect":
            return self.atoms(clause, scope)
        scope, clause = (
            times.under(self, clause, scope, out, is_main=True),
            replace(clause, limits=()),
        )
        if scope.extent == "stretch":
            stays = self.atoms(clause, scope, {Wh("where"): self.terms.fresh("Place")})
            out.append(f"2 > count {{ {joined(stays)} }}")
            scope = scope.but(extent="instant")
        self.main = clause
        return out + self.atoms(clause, scope)

    @contextmanager
    def _binding(self, terms: Mapping[Phrase, str]) -> Iterator[None]:
        outer = self.terms.bound
        self.terms.bound = {**outer, **terms}
        try:
            yield
        finally:
            self.terms.bound = outer

    def atoms(
        self,
        body: Phrase,
        scope: Scope,
        terms: Mapping[Phrase, str] | None = None,
        *,
        holds: bool = True,
    ) -> list[str]:
        with self._binding(terms or {}):
            if isinstance(body, Joined):
                self.main = None
                parts = [self.atoms(part, scope, holds=holds) for part in body.parts]
                is_all = (body.word == "and") == holds
                return [goal for part in parts for goal in part] if is_all else [either(parts)]
            if not isinstance(body, Clause) or body.modal:
                raise Unfit
            is_main, clause = body is self.main, self.mutual(plain(body))
            holds, clause = holds != clause.is_negated, replace(clause, is_negated=False)
            if (but := clause.roles[-1:]) and but[0].name in EXCEPTING:
                if not holds or clause.verb != "be" or len(clause.roles) != 2:
                    raise Unfit
                return self.terms.other_than(clause.roles[0].value, but[0].value)
            if both := spread(clause):
                return self.atoms(both, scope, holds=holds)
            if (found := self._quantified(clause, scope, holds)) is not None:
                return found
            if minds.attitude(clause):
                return minds.atoms(self, clause, scope, holds=holds, is_main=is_main)
            if parted := times.rival(self, clause):
                return self._in_turn(*parted, scope, holds=holds, is_main=is_main)
            out = list[str]()
            scope = times.under(self, clause, scope, out, is_main=is_main)
            self.clause(clause, scope, out, holds=holds, is_main=is_main)
            return out

    def _quantified(self, clause: Clause, scope: Scope, holds: bool) -> list[str] | None:
        """Compile a clause about all, none, the most or some number of a set."""
        for role in clause.roles:
            phrase, kind = role.value, quantifier(role.value)
            if phrase in self.terms.bound or is_asked(phrase):
                continue
            some = recast(clause, **{role.name: indefinite(phrase)})
            is_plural = isinstance(phrase, Noun) and phrase.is_plural
            if isinstance(phrase, Noun) and _is_tally(phrase, self.c.question.text):
                return self._tallied(some, phrase, scope, holds)
            if kind == "no":
                return self.atoms(some, scope, holds=not holds)
            if holds and _may_be_tie(clause, role):
                return self._had(clause, phrase, self.terms.fresh(), scope)
            if clause.verb == "be" and (role.name == "object" or len(clause.roles) == 1):
                continue
            if kind == "all" or (is_plural and not kind and not asked_in(clause)):
                one, other = self._member(clause, phrase, scope, holds), None
                if holds:  # it holds of one, and there is none of which it is not known to
                    other = self._member(clause, phrase, scope, holds)
                but = other and f"not {{ {joined(other[0])}, not {{ {joined(other[1])} }} }}"
                return [*one[0], *one[1], *([but] if but else [])]
        return None

    def _had(self, clause: Clause, phrase: Phrase, term: str, scope: Scope) -> list[str]:
        """Compile a clause about one of a phrase's things. One has a hat, but also a sister."""
        picked, said = self._member(clause, phrase, scope, True, term)
        subject, tied = clause.role("subject"), list[str]()
        if not (
            subject and isinstance(phrase, Noun) and _may_be_tie(clause, Role("object", phrase))
        ):
            return picked + said
        scope = times.under(self, clause, scope, tied, is_main=False)
        noun = replace(phrase, roles=(*phrase.roles, Role("of", subject)))
        self.terms.describe(noun, term, times.instant(scope), tied)
        return [either([picked + said, tied])]

    def _member(
        self, clause: Clause, phrase: Phrase, scope: Scope, holds: bool, term: str = ""
    ) -> tuple[list[str], list[str]]:
        """Return goals that pick one of a phrase's things, and goals that say a clause of it."""
        term, picked = term or self.terms.fresh(), list[str]()
        self.terms.describe(phrase, term, self.c.home_scope, picked)
        return picked, self.atoms(clause, scope, {phrase: term}, holds=holds)

    def _tallied(self, clause: Clause, noun: Noun, scope: Scope, holds: bool) -> list[str]:
        """Compile "has the most hats" and "has more than two hats"."""
        if not holds:
            raise Unfit  # there may be more than are recorded
        terms, some = self.terms, indefinite(noun)
        each, every, count = terms.fresh("Each"), terms.fresh("All"), terms.fresh("Count")
        body = self._had(clause, some, each, scope)
        out = [f"{every} = list({each}) {{ {joined(body)} }}", f"{count} = length({every})"]
        groups = {ANSWER, *terms.bound.values()} & {*variables(out[0])}
        out += [f"is_text({term})" for term in sorted(groups)]
        if noun.comparison:
            limit = terms.term(noun.comparison.other, out)
            return [*out, f"{count} > 0", f"{count} {noun.comparison.operator} {limit}"]
        terms.extreme("max" if noun.determiner == "most" else "min", count, scope, out)
        return out

    def _in_turn(
        self,
        clause: Clause,
        relation: str,
        other: Phrase,
        scope: Scope,
        *,
        holds: bool,
        is_main: bool,
    ) -> list[str]:
        """Compile "who had it before Bo", which of a state means next before."""
        if (part := asked_in(clause) or clause.role("subject")) is None:
            raise Unfit
        out, terms = list[str](), self.terms
        scope = times.under(self, clause, scope, out, is_main=is_main).but(extent="stretch")
        term, clause = terms.term(other, out), replace(clause, limits=())
        with self._binding({part: term}):
            theirs = replace(clause, ordinal="last" if part == Wh("where") else "first")
            anchor = self.case(theirs, scope, out).start
        is_before = relation == "before"
        if not holds:  # it was the other way round
            is_before, clause = not is_before, replace(clause, ordinal="first")
        own = list[str]()
        start = self.case(clause, scope, own, is_main=is_main).start
        own.append(f"{start} {'<' if is_before else '>'} {anchor}")
        if self.is_state(clause) and is_asked(part):
            own.append(f"{terms.variable(part)} != {term}")
            terms.extreme("max" if is_before else "min", start, scope, own, anchor, term)
        return out + own


def _is_timed_or_negated(node: object) -> bool:
    return isinstance(node, Clause) and (node.is_negated or bool(node.limits))


def _is_count(parts: Sequence[object]) -> bool:
    return any(isinstance(part, Noun) and part.determiner != "which" for part in parts)


def _is_tally(noun: Noun, text: str) -> bool:
    """Return whether a noun is counted, as in "more than one child" and not in "weight > 1"."""
    is_counted = noun.is_plural or any(f"{one} {noun.text}" in text for one in ("one", "1"))
    return noun.determiner in ("most", "fewest") or bool(noun.comparison and is_counted)


def _may_be_tie(clause: Clause, role: Role) -> bool:
    noun = role.value
    is_had = clause.verb == "have" and role in clause.roles and role.name == "object"
    return is_had and isinstance(noun, Noun) and quantifier(noun) == "some" and not noun.comparison


def _counted(goals: list[str]) -> list[str]:
    members = f"Which = list(_Each) {{ {joined(goals)} }}"
    return [members, f"{ANSWER} = length(Which)", f"{ANSWER} > 0"]


def _order(clause: Clause | None, goals: list[str]) -> str:
    """Answers come in order of time, and places from the nearest. A roll of people has no order."""
    is_roll = clause and (clause.role("in") or len(clause.roles) == 1)
    if clause and is_roll and clause.role("subject") == Wh("who") and not second_wh(clause):
        return ANSWER
    named = variables(joined(goal for goal in goals if "{" not in goal))
    keys = (key for key in ("From", "Part", "Depth desc") if key.split()[0] in named)
    return joined([*keys, ANSWER])
