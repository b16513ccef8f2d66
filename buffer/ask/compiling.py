"""Compiles a question to goals over the predicates of rules/questions/hooks.dl."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from . import minds, times
from .context import Context, Unfit
from .goals import ANSWER, NONE, Goal, Kind, Scope, either, joined, literal, tidied, variables
from .paraphrases import paraphrases, plain, recast, spread
from .terms import Terms, owner_of, quantifier
from .tree import Clause, Joined, Limit, Name, Noun, Phrase, Quality, Role, Wh, asked_in, is_asked

_NOT_PREPOSITIONS = ("subject", "object", "quality", "manner", "where", "when", "why", "how")
_TIME_NOUNS = ("time", "day", "date", "year", "month", "hour", "night")


class Case(NamedTuple):
    """The variables for one case of a verb, and for when it starts and ends."""

    case: str
    start: str
    end: str


class Compiler:
    """Compiles one reading. A negation compiles to positive grounds, never to a missing fact."""

    def __init__(self, c: Context) -> None:
        self.c, self.terms = c, Terms(c, self)
        self._main: Clause | None = None
        self._is_settled = False  # "where" is asked of a stretch of time that is spent in one place

    def goals(self, body: Clause | Joined, scope: Scope) -> Iterator[Goal]:
        """Yield the goals that would answer a question. The first that has rows does."""
        meanings = paraphrases(body, self.c.question.text) if isinstance(body, Clause) else [body]
        asked = asked_in(body)
        for holds in (True,) if asked else (True, False):
            meanings = list(meanings)
            for meaning in meanings:
                for each in self._scopes(meaning, scope):
                    self.terms = Terms(self.c, self)
                    with suppress(Unfit):
                        yield from self._goals(meaning, each, holds)

    def _scopes(self, body: Clause | Joined, scope: Scope) -> Iterator[Scope]:
        """A state that has no history may still hold at the end of the time asked about."""
        yield scope
        is_past = isinstance(body, Clause) and body.tense == "past"
        if isinstance(body, Clause) and is_past and not (body.is_negated or body.limits):
            yield scope.but(extent="instant")

    def _goals(self, body: Clause | Joined, scope: Scope, holds: bool) -> Iterator[Goal]:
        asked, clause = asked_in(body), body if isinstance(body, Clause) else None
        self._main = clause

        def goal(goals: list[str], kind: Kind, order: str = "") -> Goal:
            return Goal(tidied(joined(goals)) + (order and f" order by {order}"), kind, clause)

        if asked is None:
            if not holds and scope.extent == "instant" and clause and clause.tense == "past":
                return  # that it is not so now does not show that it never was
            if clause and clause.is_negated and not any(map(quantifier, _fillers(clause))):
                body = replace(clause, is_negated=False)  # "isn't Bo dead?" is "is Bo dead?"
                self._main = body
            yield goal(
                [*self.atoms(body, scope, holds=holds), f"Answer = {literal(holds)}"], "truth"
            )
        elif isinstance(asked, Noun) and asked.determiner in ("how many", "how much"):
            for goals in self._counts(body, asked, scope):
                yield goal(goals, "count")
        else:
            if clause and (other := self._had(clause, asked)):
                yield goal(self.atoms(other, scope), "values")
            if clause and clause.verb == "be" and clause.role("where") and clause.limits:
                self._is_settled = True
                try:
                    goals = self.atoms(body, scope)
                finally:
                    self._is_settled = False
                yield goal(goals, "values", self._order(clause, goals))
                self.terms = Terms(self.c, self)
            goals = self.atoms(body, scope)
            is_time = asked == Wh("when") or (
                isinstance(asked, Noun) and asked.lemma in _TIME_NOUNS
            )
            yield goal(goals, "time" if is_time else "values", self._order(clause, goals))

    def _order(self, clause: Clause | None, goals: list[str]) -> str:
        named = variables(joined(goal for goal in goals if "{" not in goal))
        is_roll = clause and (clause.role("in") or len(clause.roles) == 1)
        if clause and is_roll and clause.role("subject") == Wh("who"):
            return ANSWER  # a roll of people, and not a sequence
        keys = [key for key in ("From", "Depth desc") if key.split()[0] in named]
        return joined([*keys, ANSWER])

    def _had(self, clause: Clause, asked: Phrase) -> Clause | None:
        """Return "what colour does it have" as "what is its colour"."""
        subject = clause.role("subject")
        if clause.verb != "have" or clause.role("object") is not asked or clause.is_negated:
            return None
        if not (isinstance(asked, Noun) and subject) or asked.roles:
            return None
        owned = replace(asked, determiner="", roles=(Role("of", subject),))
        return recast(clause, "be", subject=Wh("what"), object=owned)

    def _counts(self, body: Clause | Joined, asked: Noun, scope: Scope) -> Iterator[list[str]]:
        def counted(goals: list[str]) -> list[str]:
            return [
                f"Which = list(_Each) {{ {joined(goals)} }}",
                "Answer = length(Which)",
                "Answer > 0",
            ]

        main, self._main = self._main, None
        if main and (other := self._had(main, asked)):  # coins may be a number, and sons a set
            yield [*self.atoms(other, scope), "is_number(Answer)"]
            yield counted(self.atoms(other, scope, {Wh("what"): "_Each"}))
        if asked.determiner == "how many":
            yield counted(self.atoms(body, scope, {asked: "_Each"}))

    @contextmanager
    def _binding(self, terms: Mapping[Phrase, str]) -> Iterator[None]:
        outer = self.terms.bound
        self.terms.bound = {**outer, **terms}
        try:
            yield
        finally:
            self.terms.bound = outer

    def span(self) -> tuple[str, str]:
        return self.terms.fresh("From"), self.terms.fresh("To")

    def atoms(
        self,
        body: Phrase,
        scope: Scope,
        terms: Mapping[Phrase, str] | None = None,
        *,
        holds: bool = True,
    ) -> list[str]:
        """Return goals that show a clause to hold, or not to. `terms` stand for some phrases."""
        with self._binding(terms or {}):
            if isinstance(body, Joined):
                parts = [self.atoms(part, scope, holds=holds) for part in body.parts]
                is_all = (body.word == "and") == holds
                return [goal for part in parts for goal in part] if is_all else [either(parts)]
            if not isinstance(body, Clause) or body.modal:
                raise Unfit
            is_main, clause = body is self._main, self._mutual(plain(body))
            if both := spread(clause):
                asked = asked_in(clause)
                is_each = asked and asked not in (clause.role("subject"), clause.role("object"))
                is_each = is_each or (asked and clause.verb == "be" and clause.role("object"))
                word = "or" if is_each else both.word  # where are Ada and Bo
                return self.atoms(Joined(word, both.parts), scope, holds=holds)
            holds, clause = holds != clause.is_negated, replace(clause, is_negated=False)
            if (found := self._quantified(clause, scope, holds)) is not None:
                return found
            if minds.attitude(clause):
                return minds.atoms(self, clause, scope, holds=holds, is_main=is_main)
            out = list[str]()
            if parted := times.rival(self, clause):
                return self._in_turn(*parted, scope)
            scope = times.under(self, clause, scope, out, is_main=is_main)
            self._clause(clause, scope, out, holds, is_main)
            return out

    def _mutual(self, clause: Clause) -> Clause:
        """Return "Ada and Bo meet" as "Ada meets Bo"."""
        pair, quality = clause.role("subject"), clause.role("quality")
        if not (isinstance(pair, Joined) and pair.word == "and" and len(pair.parts) == 2):
            return clause
        one, other = pair.parts
        if Quality("together") in (quality, clause.role("manner")):
            return recast(clause, subject=one, quality=None, manner=None, **{"with": other})
        verb = f"be {quality.word} to" if isinstance(quality, Quality) else clause.verb
        if clause.role("object") or verb not in self.c.called.call_hooked("reciprocal_verb"):
            return clause
        return recast(clause, "", subject=one, **{"to" if quality else "object": other})

    def _quantified(self, clause: Clause, scope: Scope, holds: bool) -> list[str] | None:
        """Compile a clause about all, none, the most or some number of a set."""
        p = self.terms
        for role in clause.roles:
            phrase, out = role.value, list[str]()
            if phrase in p.bound:
                continue
            kind, some = quantifier(phrase), p.unquantified(phrase)
            is_plural = isinstance(phrase, Noun) and phrase.is_plural
            is_predicate = clause.verb == "be" and role.name == "object"
            is_alone = clause.verb == "be" and len(clause.roles) == 1
            if isinstance(phrase, Noun) and _is_tally(phrase):
                return self._tallied(recast(clause, "", **{role.name: some}), phrase, scope, holds)
            if kind == "no":
                return self.atoms(recast(clause, "", **{role.name: some}), scope, holds=not holds)
            if is_predicate or is_alone:
                continue
            is_all = kind == "all" or (is_plural and not kind and not asked_in(clause))
            if is_all or (kind == "some" and not holds and role.name == "subject"):
                term = p.term(phrase, out)
                inner = self.atoms(clause, scope, {phrase: term}, holds=holds)
                if not out or (is_all and not holds):
                    return [*out, *inner] if out or is_all else None
                others = list[str]()
                p.describe(phrase, other := p.fresh(), self.c.home_scope, others)
                inner_again = self.atoms(clause, scope, {phrase: other}, holds=holds)
                if not is_all and not self.is_state(clause):
                    raise Unfit  # a deed may have been done by someone of whom nothing is known
                return [
                    *out,
                    *inner,
                    f"not {{ {joined(others)}, not {{ {joined(inner_again)} }} }}",
                ]
        return None

    def _tallied(self, clause: Clause, noun: Noun, scope: Scope, holds: bool) -> list[str]:
        """Such as "has the most hats" and "has more than two hats"."""
        p, some = self.terms, self.terms.unquantified(noun)
        each, every, count = p.fresh("Each"), p.fresh("All"), p.fresh("Count")
        body = list[str]()
        p.describe(some, each, self.c.home_scope, body)
        body += self.atoms(clause, scope, {some: each})
        subject = clause.role("subject")
        if clause.verb == "have" and subject and clause.role("object") == some:
            owned = list[str]()
            p.owned(noun.lemma, p.term(subject, owned), each, scope, owned)
            body = [either([body, owned])]
        out = [f"{every} = list({each}) {{ {joined(body)} }}", f"{count} = length({every})"]
        out += [f"is_text({term})" for term in {ANSWER, *p.bound.values()} & {*variables(out[0])}]
        if not holds:
            raise Unfit  # there may be more than are recorded
        if noun.comparison:
            limit = p.term(noun.comparison.other, out)
            return [*out, f"{count} > 0", f"{count} {noun.comparison.operator} {limit}"]
        p.extreme("max" if noun.determiner == "most" else "min", count, scope, out)
        return out

    def _in_turn(self, clause: Clause, relation: str, other: Phrase, scope: Scope) -> list[str]:
        """Compile "who had it before Bo", which of a state means next before."""
        if (asked := asked_in(clause)) is None:
            asked = clause.role("subject")
        if asked is None:
            raise Unfit
        out, theirs, is_where = list[str](), list[str](), clause.role("where") is asked
        scope = times.under(self, clause, scope, out, is_main=False).but(extent="stretch")
        term, timeless = self.terms.term(other, out), replace(clause, limits=())
        with self._binding({asked: term}):
            anchor = self.case(
                replace(timeless, ordinal="last" if is_where else "first"), scope, theirs
            )
        own = self.case(timeless, scope, out, is_main=bool(asked_in(clause)))
        out += [*theirs, f"{own.start} {'<' if relation == 'before' else '>'} {anchor.start}"]
        if self.is_state(clause) and is_asked(asked):
            out.append(f"{self.terms.bound.get(asked, ANSWER)} != {term}")
            self.terms.extreme("max" if relation == "before" else "min", own.start, scope, out)
        return out

    def _frame(self, clause: Clause) -> tuple[str, Phrase | None, list[Role]]:
        """Return a clause's verb as the hooks spell it, its object, and its other roles."""
        verb, other, quality = clause.verb, clause.role("object"), clause.role("quality")
        rest = [role for role in clause.roles if role.name not in ("subject", "object", "quality")]
        if quality is not None:
            if not isinstance(quality, Quality) or quality.degree:
                raise Unfit
            verb += f" {quality.word}"
        for role in rest if other is None else ():
            is_part = role.name not in _NOT_PREPOSITIONS or (verb, role.name) == ("be", "where")
            is_part = is_part and not (quality and role.name == "in")
            if is_part and self.c.knows("stative_verb", longer := f"{verb} {role.name}"):
                return longer, role.value, [each for each in rest if each is not role]
        return verb, other, rest

    def is_state(self, clause: Clause) -> bool:
        clause = plain(clause)
        return clause.verb == "be" or self.c.knows("stative_verb", self._frame(clause)[0])

    def _clause(
        self, clause: Clause, scope: Scope, out: list[str], holds: bool, is_main: bool
    ) -> None:
        p, subject, other = self.terms, clause.role("subject"), clause.role("object")
        quality, now = clause.role("quality"), times.instant(scope)
        if subject and isinstance(quality, Quality) and quality.degree:
            p.graded(quality, p.term(subject, out), now, out, holds=holds)
        elif subject and clause.verb == "have" and isinstance(other, Noun) and other.comparison:
            p.compared(other, p.term(subject, out), now, out, holds)
        elif subject and clause.verb == "be" and (other or len(clause.roles) == 1):
            if len(clause.roles) > 2:
                raise Unfit
            self._identity(subject, other, now, out, holds)
        elif not holds:
            self._denial(clause, scope, out)
        elif self._is_instant(clause, scope) or (is_main and self._is_settled):
            if not self._is_instant(clause, scope):
                stays = list[str]()
                with self._binding({Wh("where"): p.fresh("Place")}):
                    self.case(replace(clause, limits=()), scope, stays)
                out.append(f"1 = count {{ {joined(stays)} }}")
            verb, *ends = self._arguments(clause, out, "_")
            out.append(now.atom("verb_holds", verb, *ends))
            if clause.role("where") and ends[1] == ANSWER and is_main:
                out.append(now.atom("containers_around", ANSWER, "Depth"))
        else:
            self.case(replace(clause, limits=_asking(clause)), scope, out, is_main=is_main)

    def _is_instant(self, clause: Clause, scope: Scope) -> bool:
        """Return whether a clause tells of a state at one moment, and not of its cases."""
        if not self.is_state(clause) or self._frame(clause)[2] or clause.ordinal or _asking(clause):
            return False
        if scope.extent:
            return scope.extent == "instant" or (
                clause.tense == "present" and bool(clause.role("quality"))
            )
        return clause.tense == "present" or (clause.tense == "past" and bool(clause.role("where")))

    def _identity(
        self, subject: Phrase, other: Phrase | None, scope: Scope, out: list[str], holds: bool
    ) -> None:
        """Compile "Ada is a thief", "who is Bo's sister" and "there is a thief"."""
        p = self.terms
        if not holds:
            if other or not isinstance(subject, Noun) or subject.roles or subject.clauses:
                if isinstance(other, Noun) and not (other.roles or other.clauses):
                    verb = literal(
                        "be " + " ".join([*(q.word for q in other.qualities), other.lemma])
                    )
                    out.append(scope.atom("verb_fails", verb, p.term(subject, out), NONE))
                    return
                raise Unfit
            noun = literal(" ".join([*(each.word for each in subject.qualities), subject.lemma]))
            out += [f"closed_noun({noun})", f"not {scope.atom('noun_fits', noun, '_')}"]
        elif other is None:
            term = p.bound.get(subject) or (ANSWER if is_asked(subject) else p.fresh())
            p.describe(subject, term, scope, out)
        else:
            if is_asked(other) or (isinstance(other, Name) and isinstance(subject, Noun)):
                subject, other = other, subject
            if isinstance(other, Name) and isinstance(subject, Wh):
                raise Unfit  # "Ada" is no answer to "who is Ada"
            is_owned = isinstance(other, Noun) and owner_of(other)
            p.describe(
                other, p.term(subject, out), scope if is_owned else scope.but(extent=""), out
            )

    def _arguments(self, clause: Clause, out: list[str], missing: str) -> tuple[str, str, str]:
        verb, other, _ = self._frame(clause)
        subject = clause.role("subject")
        one, two = (self.terms.term(each, out) if each else missing for each in (subject, other))
        if isinstance(subject, Wh) and subject.word == "who" and clause.role("in"):
            out.append(self.c.scope.atom("noun_fits", "someone", one))
        return literal(verb), one, two

    def _denial(self, clause: Clause, scope: Scope, out: list[str]) -> None:
        rest, bound = self._frame(clause)[2], self.terms.bound
        if rest and asked_in(clause) in (role.value for role in rest):  # why did Bo not go
            self.case(replace(clause, verb=f"not {clause.verb}", limits=()), scope, out)
            return
        if any(quantifier(each) and each not in bound for each in _fillers(clause)) or rest:
            raise Unfit  # that Bo lacks one hat does not show that he has none
        terms = self._arguments(clause, out, NONE)
        if self._is_instant(clause, scope):
            out.append(times.instant(scope).atom("verb_fails", *terms))
        else:
            out.append(scope.atom("verb_never", *terms, scope.since or "-4e18"))

    def case(self, clause: Clause, scope: Scope, out: list[str], *, is_main: bool = False) -> Case:
        """Compile a clause as one case of its verb, at some time within the scope."""
        p, own, clause = self.terms, list[str](), self._mutual(plain(clause))
        if clause.is_negated or clause.modal or minds.attitude(clause) or spread(clause):
            raise Unfit
        scope = times.under(self, clause, scope, out, is_main=False)
        case = Case(p.fresh("Case"), *(("From", "To") if is_main else self.span()))
        other, rest = self._frame(clause)[1:]
        if isinstance(other, Name) and other.quoted and not self.c.named(other.text).entity_id:
            clause, quoted = recast(clause, object=None), other.text
        else:
            quoted = None
        verb, *ends = self._arguments(clause, own, "_")
        own.append(scope.atom("verb_occurs", verb, *ends, *case))
        own += [scope.atom("case_fits", case.case, "object", literal(quoted))] if quoted else []
        own += [f"{end} != {NONE}" for end in ends if end != "_" and variables(end)]
        own += [f"lasts_into({case.start}, {case.end}, {scope.since})"] if scope.since else []
        own += [f"{case.end} > {scope.after}"] if scope.after else []
        limits = [Role("when", limit.value) for limit in _asking(clause) if limit.value]
        for role in (*rest, *limits):
            self._role(role, case, scope, own)
        if clause.ordinal:
            p.extreme("min" if clause.ordinal == "first" else "max", case.start, scope, own)
        out += own
        return case

    def _role(self, role: Role, case: Case, scope: Scope, out: list[str]) -> None:
        p, name, value = self.terms, role.name, role.value
        answer = p.bound.get(value, ANSWER)
        if isinstance(value, Quality) and value.word in ("most", "least"):  # who speaks most
            count = p.fresh("Count")
            body = joined(out).replace(f"{case.start}, {case.end})", "_, _)")
            out[:] = [f"{count} = count {{ {body} }}", f"is_text({ANSWER})"]
            p.extreme("max" if value.word == "most" else "min", count, scope, out)
        elif isinstance(value, Noun) and value.determiner == "how many" and value.lemma == "time":
            out.append(f"{answer} = {case.case}")
        elif name == "when" and (not isinstance(value, Noun) or value.lemma in _TIME_NOUNS):
            out.append(scope.atom("case_time", case.case, case.start, answer))
        elif name == "when" and isinstance(value, Noun):  # in which chapter
            out.append(scope.atom("case_role", case.case, literal(value.lemma), answer))
        elif isinstance(value, Clause) and name == "why":
            cause = self.case(value, self.c.scope, out)
            out.append(scope.atom("case_role", case.case, "why", cause.case))
        elif isinstance(value, Clause | Quality):
            raise Unfit
        else:
            out.append(scope.atom("case_role", case.case, literal(name), p.term(value, out)))


def _is_tally(noun: Noun) -> bool:
    return noun.determiner in ("most", "fewest") or bool(noun.comparison and noun.is_plural)


def _fillers(clause: Clause) -> list[Phrase]:
    return [role.value for role in clause.roles]


def _asking(clause: Clause) -> tuple[Limit, ...]:
    return tuple(limit for limit in clause.limits if limit.value and is_asked(limit.value))
