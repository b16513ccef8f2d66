"""Compiles one plain clause: a state at a moment, a case of a verb, or the denial of either."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from . import minds, times
from .context import Context, Unfit, words_of
from .goals import ANSWER, NONE, UNDATED, Scope, joined, literal, variables
from .paraphrases import plain, recast, spread
from .terms import Terms, kind_of, owner_of, quantifier
from .tree import Clause, Gap, Joined, Limit, Name, Noun, Phrase, Quality, Role, Wh, is_asked

TIME_NOUNS = ("time", "day", "date", "year", "month", "hour", "night")
_ADVERBS = ("manner", "where", "when", "why", "how")


class Case(NamedTuple):
    """The variables for one case of a verb, and for when it starts and ends."""

    case: str
    start: str
    end: str


def _asking(clause: Clause) -> tuple[Limit, ...]:
    """Return the limits that are asked for, as "in which chapter" is."""
    return tuple(limit for limit in clause.limits if limit.value and is_asked(limit.value))


class Clauses(ABC):
    """Each method adds its goals to `out`. The `main` clause's times are `From` and `To`."""

    def __init__(self, c: Context) -> None:
        self.c, self.terms = c, Terms(c, self)
        self.main: Clause | None = None

    @abstractmethod
    def atoms(
        self,
        body: Phrase,
        scope: Scope,
        terms: Mapping[Phrase, str] | None = None,
        *,
        holds: bool = True,
    ) -> list[str]:
        """Return goals that show a clause to hold, or not to. `terms` stand for some phrases."""

    def span(self, *, is_main: bool) -> tuple[str, str]:
        return ("From", "To") if is_main else (self.terms.fresh("Start"), self.terms.fresh("End"))

    def mutual(self, clause: Clause) -> Clause:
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
        return recast(clause, subject=one, **{"to" if quality else "object": other})

    def _parts(self, clause: Clause) -> tuple[str, Phrase | None, list[Role]]:
        """Return a clause's verb as the hooks spell it, its object, and its other roles."""
        verb, other, quality = clause.verb, clause.role("object"), clause.role("quality")
        rest = [role for role in clause.roles if role.name not in ("subject", "object", "quality")]
        if quality is not None:
            if not isinstance(quality, Quality) or quality.degree:
                raise Unfit
            verb += f" {quality.word}"
        for role in rest if other is None else ():
            longer = f"{verb} {role.name}"
            is_aside = role.name in _ADVERBS or (quality and role.name == "in")
            if (longer == "be where" or not is_aside) and self.c.knows("stative_verb", longer):
                return longer, role.value, [each for each in rest if each is not role]
        return verb, other, rest

    def is_state(self, clause: Clause) -> bool:
        clause = plain(clause)
        return clause.verb == "be" or self.c.knows("stative_verb", self._parts(clause)[0])

    def _is_instant(self, clause: Clause, scope: Scope) -> bool:
        """Return whether a clause tells of a state at one moment, and not of its cases."""
        if not self.is_state(clause) or self._parts(clause)[2] or clause.ordinal or _asking(clause):
            return False
        if scope.extent == "stretch":  # "is Bo alive in book 2" asks how it ends
            is_ever = not (scope.since or scope.as_of)
            return clause.tense == "present" and bool(clause.role("quality")) and not is_ever
        is_whereabouts = clause.tense == "past" and bool(clause.role("where"))
        return scope.extent == "instant" or clause.tense == "present" or is_whereabouts

    def clause(
        self, clause: Clause, scope: Scope, out: list[str], *, holds: bool, is_main: bool
    ) -> None:
        """Compile a clause whose limits are in the scope already."""
        terms, subject, other = self.terms, clause.role("subject"), clause.role("object")
        quality, now = clause.role("quality"), times.instant(scope)
        if subject and isinstance(quality, Quality) and quality.degree:
            if len(clause.roles) > 2:
                raise Unfit
            term = terms.term(subject, out)
            if quality.than or is_asked(quality) or is_asked(subject):
                terms.graded(quality, term, now, out, holds=holds)
            else:  # "is Bo the oldest" sets him against all others
                best, own = terms.fresh(), list[str]()
                terms.graded(quality, best, now, own, holds=holds)
                out += [*own, f"{term} = {best}"]
        elif subject and clause.verb == "have" and isinstance(other, Noun) and other.comparison:
            terms.compared(other, terms.term(subject, out), now, out, holds=holds)
        elif subject and clause.verb == "be" and (other or len(clause.roles) == 1):
            if len(clause.roles) > 2 or _asking(clause):
                raise Unfit
            (self._sameness if holds else self._difference)(subject, other, now, out)
        elif not holds:
            self._denial(clause, scope, out)
        elif self._is_instant(clause, scope):
            own = list[str]()  # after the verb, which narrows more than "who" does
            atom = now.atom("verb_holds", *self._arguments(clause, own, "_"))
            out += sorted([*own, atom], key=lambda goal: goal.startswith("noun_fits(someone,"))
            if is_main and clause.role("where") == Wh("where"):
                out.append(now.atom("containers_around", ANSWER, "Depth"))
        else:
            self.case(replace(clause, limits=_asking(clause)), scope, out, is_main=is_main)

    def _sameness(self, one: Phrase, other: Phrase | None, scope: Scope, out: list[str]) -> None:
        """Compile "Ada is a thief", "who is Bo's sister" and "there is a thief"."""
        terms = self.terms
        if other is None:
            terms.describe(one, terms.variable(one), scope, out)
            return
        if not is_asked(one) and (is_asked(other) or isinstance(other, Name)):
            one, other = other, one
        if isinstance(one, Noun) and is_asked(one) and one.lemma in ("kind", "sort", "type"):
            raise Unfit  # "Ada" is no kind of person
        is_which = isinstance(one, Noun) and one.determiner == "which"
        if is_which and (words := words_of(other)) and self.c.named(words).entity_id:
            raise Unfit  # nor is she what kind of person she is
        if isinstance(other, Name) and isinstance(one, Wh):
            raise Unfit  # "Ada" is no answer to "who is Ada"
        terms.describe(other, terms.term(one, out), scope, out)

    def _difference(self, one: Phrase, other: Phrase | None, scope: Scope, out: list[str]) -> None:
        """Compile "Ada is no thief" and "there is no plot hole"."""
        noun = other or one
        if not isinstance(noun, Noun) or noun.clauses or (noun.roles and not owner_of(noun)):
            raise Unfit
        if noun.roles or any(quality.degree for quality in noun.qualities):
            raise Unfit  # there may be more sisters, or older ones, than are recorded
        if other:
            verb = literal(f"be {kind_of(noun)}")
            out.append(scope.atom("verb_fails", verb, self.terms.term(one, out), NONE))
        else:
            word = literal(kind_of(noun))
            out += [f"closed_noun({word})", f"not {scope.atom('noun_fits', word, '_')}"]

    def _arguments(self, clause: Clause, out: list[str], missing: str) -> tuple[str, str, str]:
        (verb, other, _), subject = self._parts(clause), clause.role("subject")
        one, two = (self.terms.term(each, out) if each else missing for each in (subject, other))
        for phrase, term in ((subject, one), (other, two)):
            if isinstance(phrase, Wh) and phrase.word == "who" and verb.startswith("be "):
                out.append(self.c.home_scope.atom("noun_fits", "someone", term))
        return literal(verb), one, two

    def _denial(self, clause: Clause, scope: Scope, out: list[str]) -> None:
        rest = self._parts(clause)[2]
        if any(is_asked(role.value) for role in rest):  # why did Bo not go
            self.case(replace(clause, verb=f"not {clause.verb}", limits=()), scope, out)
            return
        unbound = (role.value for role in clause.roles if role.value not in self.terms.bound)
        if rest or clause.ordinal or _asking(clause) or any(map(quantifier, unbound)):
            raise Unfit  # that Bo lacks one hat does not show that he has none
        terms = self._arguments(clause, out, NONE)
        if self._is_instant(clause, scope):
            out.append(times.instant(scope).atom("verb_fails", *terms))
        else:
            out.append(scope.atom("verb_never", *terms, scope.since or UNDATED))

    def case(self, clause: Clause, scope: Scope, out: list[str], *, is_main: bool = False) -> Case:
        """Compile a clause as one case of its verb, at some time within the scope."""
        own, clause = list[str](), self.mutual(plain(clause))
        if clause.is_negated or clause.modal or minds.attitude(clause) or spread(clause):
            raise Unfit
        scope = times.under(self, clause, scope, out, is_main=False)
        case = Case(self.terms.fresh("Case"), *self.span(is_main=is_main))
        _, other, rest = self._parts(clause)
        if isinstance(other, Name) and other.quoted and self._is_quotation(clause.verb, other):
            clause = recast(clause, object=None)
            own.append(scope.atom("case_fits", case.case, "object", literal(other.text)))
        verb, *ends = self._arguments(clause, own, "_")
        described = {*variables(joined(own)), self.terms.bound.get(Gap())}
        own.insert(0, scope.atom("verb_occurs", verb, *ends, *case))
        own += [f"{end} != {NONE}" for end in ends if variables(end) and end not in described]
        if scope.after:
            own.append(f"{case.end} > {scope.after}")
        elif scope.since:
            own.append(f"lasts_into({case.start}, {case.end}, {scope.since})")
        elif scope.as_of and not (scope.frame or self.is_state(clause)):
            own.append(f"{case.start} > {UNDATED}")
        limits = [Role("when", limit.value) for limit in _asking(clause) if limit.value]
        for role in sorted((*rest, *limits), key=lambda role: role.name == "manner"):
            self._role(role, case, scope, own)
        is_once = clause.role("when") == Wh("when") and not variables(joined(ends))
        if clause.ordinal == "last":
            self.terms.extreme("max", case.start, scope, own)
        elif clause.ordinal or (is_once and self.c.knows("first_by_default", clause.verb)):
            own += [f"not {scope.atom('told_late', case.case)}"] * (not scope.since)
            self.terms.extreme("min", case.start, scope, own)
        out += own
        return case

    def _is_quotation(self, verb: str, name: Name) -> bool:
        return verb == "say" or not self.c.named(name.text).entity_id

    def _role(self, role: Role, case: Case, scope: Scope, out: list[str]) -> None:
        terms, name, value = self.terms, role.name, role.value
        answer = terms.bound.get(value, ANSWER)
        if isinstance(value, Quality) and value.word in ("most", "least"):  # who speaks most
            count = terms.fresh("Count")
            body = joined(out).replace(", From, To)", ", _, _)")
            out[:] = [f"{count} = count {{ {body} }}", f"is_text({ANSWER})"]
            terms.extreme("max" if value.word == "most" else "min", count, scope, out)
        elif isinstance(value, Noun) and times.offset_of(value):
            times.days_between(self, value, case.start, answer, out)
        elif isinstance(value, Noun) and (value.determiner, value.lemma) == ("how many", "time"):
            out.append(f"{answer} = [{case.case}, {case.start}]")
        elif name == "when" and (not isinstance(value, Noun) or value.lemma in TIME_NOUNS):
            out.append(scope.atom("case_time", case.case, case.start, answer))
            if isinstance(value, Noun):
                out.append(scope.atom("timed_by", value.lemma, case.case))
        elif name == "when" and isinstance(value, Noun):  # in which chapter
            out.append(scope.atom("case_role", case.case, literal(value.lemma), answer))
        elif isinstance(value, Clause) and name == "why":
            cause = self.case(value, self.c.scope, out)
            out.append(scope.atom("case_role", case.case, "why", cause.case))
        else:
            out.append(scope.atom("case_role", case.case, literal(name), terms.term(value, out)))
