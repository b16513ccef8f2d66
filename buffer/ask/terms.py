"""Compiles noun phrases: each is a term, with the goals that make it stand for a set."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from ..common.ids import attribute_name
from ..errors import BadArgument, QueryError
from ..world import standard
from .context import Context, Unfit, words_of
from .goals import ANSWER, Scope, either, joined, literal, renamed, tidied, variables
from .tree import Clause, Gap, Joined, Name, Noun, Number, Phrase, Pronoun, Quality, Role, Wh, walk
from .tree import is_asked as asks

if TYPE_CHECKING:
    from .clauses import Clauses

_PEOPLE = ("someone", "anyone", "everyone", "nobody")
_THINGS = ("something", "anything", "everything", "nothing")
_OPPOSITE = {">": "<=", "<": ">=", "=": "!=", "<=": ">", ">=": "<", "!=": "="}


def quantifier(phrase: Phrase | None) -> str:
    """Return "all", "no" or "some", or "" for a phrase that says which things it means."""
    if isinstance(phrase, Pronoun) and phrase.word in (*_PEOPLE, *_THINGS):
        return {"ev": "all", "no": "no"}.get(phrase.word[:2], "some")
    if not isinstance(phrase, Noun) or asks(phrase):
        return ""
    if phrase.determiner in ("all", "no"):
        return phrase.determiner
    is_definite = phrase.determiner == "the" or (not phrase.determiner and owner_of(phrase))
    is_bare = not (phrase.determiner or phrase.is_plural or phrase.comparison)
    return "" if is_definite or is_bare else "some"


def indefinite(phrase: Phrase) -> Phrase:
    """Return "no thief" as "a thief"."""
    if isinstance(phrase, Pronoun):
        return Pronoun("someone" if phrase.word in _PEOPLE else "something")
    return replace(phrase, determiner="a", comparison=None) if isinstance(phrase, Noun) else phrase


def kind_of(noun: Noun) -> str:
    """Return a noun in the singular, after the words that narrow it: "plot hole"."""
    return " ".join([*(each.word for each in noun.qualities if not each.degree), noun.lemma])


def owner_of(noun: Noun) -> tuple[str, Phrase] | None:
    """Return the words for what is owned, and its owner. "Date of birth" keeps its "of"."""
    owners = [role.value for role in noun.roles if role.name == "of"]
    is_inflected = noun.is_plural or any(quality.degree for quality in noun.qualities)
    words = kind_of(noun) if is_inflected else noun.text.lower()
    bare = [each for each in owners if isinstance(each, Noun) and not each.determiner]
    if len(owners) == 2 and bare and not bare[-1].roles:
        owners.remove(bare[-1])
        words += f" of {bare[-1].text.lower()}"
    return (words, owners[0]) if len(owners) == 1 else None


def attribute_named(words: str) -> standard.Spelling:
    try:
        return standard.spelling(attribute_name(words.removeprefix("the ").strip("\"'“”‘’")))
    except BadArgument as error:
        raise QueryError(f"{error}.") from None


class Terms:
    """Each method adds to `out` the goals that its term needs."""

    def __init__(self, c: Context, clauses: Clauses) -> None:
        self.c, self.clauses = c, clauses
        self.bound: dict[Phrase, str] = {}  # phrases that have their term already
        self._made: Counter[str] = Counter()

    def fresh(self, name: str = "X") -> str:
        self._made[name] += 1
        return f"_{name}{self._made[name] if self._made[name] > 1 else ''}"

    def variable(self, phrase: Phrase) -> str:
        return self.bound.get(phrase) or (ANSWER if asks(phrase) else self.fresh())

    def term(self, phrase: Phrase | None, out: list[str]) -> str:
        """Descriptions are read as the asker has them, whatever time or mind is asked about."""
        if phrase is None:
            raise Unfit
        if phrase in self.bound and not asks(phrase):
            return self.bound[phrase]
        if isinstance(phrase, Number):
            return literal(phrase.value)
        if isinstance(phrase, Name):
            return literal(self.c.thing(phrase.text))
        if phrase in (Pronoun("he"), Pronoun("she")):
            return literal(self._antecedent(phrase))
        if isinstance(phrase, Noun) and not (asks(phrase) or quantifier(phrase)):
            return self._definite(phrase, out)
        term = self.variable(phrase)
        self.describe(phrase, term, self.c.home_scope, out)
        return term

    def _antecedent(self, pronoun: Phrase) -> str:
        """In "where was Ada when she died", it is a subject, if no one else could be meant."""
        body = self.c.question.body
        clauses = [node for node in walk(body) if isinstance(node, Clause)]
        beside = [[r.value for r in each.roles] for each in clauses]
        beside = [values for values in beside if pronoun in values]
        if not isinstance(body, Clause) or any(role.value == pronoun for role in body.roles):
            raise Unfit
        subjects = [each.role("subject") for each in clauses]
        other_sex = "woman" if pronoun == Pronoun("he") else "man"
        people: dict[str, Phrase] = {}
        for node in walk(body):
            is_definite = isinstance(node, Noun) and not (asks(node) or quantifier(node))
            if isinstance(node, Name | Noun) and pronoun not in walk(node):
                who = self.one(node) if is_definite or isinstance(node, Name) else None
                if who and self.c.view.call("is_person", who):
                    people.setdefault(who, node)
        if len(people) != 1:
            raise Unfit
        ((who, phrase),) = people.items()
        is_excluded = self.c.rows(f"noun_fits({other_sex}, {literal(who)})")[1]
        if is_excluded or phrase not in subjects or any(phrase in values for values in beside):
            raise Unfit  # in "that Ada gave to her", she is someone else
        return who

    def other_than(self, phrase: Phrase, excepted: Phrase) -> list[str]:
        out = list[str]()
        term = self.term(phrase, out)
        for part in excepted.parts if isinstance(excepted, Joined) else (excepted,):
            own = list[str]()
            other = self.term(part, own)
            out.append(f"not {{ {joined([*own, f'{other} = {term}'])} }}")
        return out

    def _definite(self, noun: Noun, out: list[str]) -> str:
        words = words_of(noun)
        if words and self.c.named(words).entity_id:
            return literal(self.c.thing(words))
        term, own = self.fresh(noun.lemma.title() if noun.lemma.isalpha() else "X"), list[str]()
        term = term if term.isascii() else self.fresh()
        self.describe(noun, term, self.c.home_scope, own)
        if not {*variables(joined(own))} & {ANSWER, *self.bound.values()}:
            found = [row[0] for row in self.c.rows(tidied(joined([*own, f"It = {term}"])))[1]]
            if words and not found:
                return literal(self.c.thing(words))
            if not found and noun.clauses and self.c.knows("sexed_word", noun.lemma):
                # Whoever asks of "the man who took it" vouches for his sex, if it is not recorded.
                own = [self.c.home_scope.atom("sex_unrecorded", term)]
                self.describe(replace(noun, lemma="person"), term, self.c.home_scope, own)
                found = [row[0] for row in self.c.rows(tidied(joined([*own, f"It = {term}"])))[1]]
            if len(found) > 1 and not noun.is_plural:
                raise self.c.several(noun.typed or noun.text, found)
        out += own
        return term

    def one(self, phrase: Phrase | None) -> str:
        """Return the id of the one thing that a phrase stands for."""
        if phrase is None or quantifier(phrase) or asks(phrase):
            raise Unfit
        goals = list[str]()
        term = self.term(phrase, goals)
        if not goals and (words := words_of(phrase)):
            return self.c.thing(words)
        found = self.c.rows(tidied(joined([*goals, f"It = {term}"])))[1]
        if len(found) != 1 or len(found[0]) != 1:
            raise Unfit
        return str(found[0][0])

    def describe(self, phrase: Phrase, term: str, scope: Scope, out: list[str]) -> None:
        """Say that a term is one of the things that a phrase stands for."""
        if isinstance(phrase, Noun):
            self._noun(phrase, term, scope, out)
        elif isinstance(phrase, Wh):
            self._relatives(phrase.clauses, term, out)
        elif isinstance(phrase, Pronoun) and phrase.word in (*_PEOPLE, *_THINGS):
            noun = "someone" if phrase.word in _PEOPLE else "thing"
            is_open = noun == "thing" and quantifier(phrase) != "all"
            out += [] if is_open else [self.c.home_scope.atom("noun_fits", noun, term)]
        elif isinstance(phrase, Joined):
            branches: list[list[str]] = [[] for _ in phrase.parts]
            for part, branch in zip(phrase.parts, branches, strict=True):
                self.describe(part, term, scope, branch)
            out.append(either(branches))
        elif isinstance(phrase, Name | Number) or (
            isinstance(phrase, Gap) and phrase in self.bound
        ):
            out.append(f"{term} = {self.term(phrase, out)}")
        else:
            raise Unfit

    def _noun(self, noun: Noun, term: str, scope: Scope, out: list[str]) -> None:
        own, owned = list[str](), owner_of(noun)
        if not variables(term) and any(quality.degree for quality in noun.qualities):
            best = self.fresh()  # "is Bo the oldest son" sets him against the others
            self._noun(noun, best, scope, out)
            out.append(f"{best} = {term}")
            return
        if (
            owned
            and owned[1] == Wh("who")
            and noun.determiner != "a"
            and (thing := self.c.named(noun.text).entity_id)
        ):
            own += [f"{term} = {literal(thing)}"]  # "whose hat" is not asked of who wears it
            own += [scope.atom("verb_holds", "own", self.variable(owned[1]), term)]
        elif owned:
            self.owned(owned[0], self.term(owned[1], own), term, scope, own)
        elif any(role.name == "of" for role in noun.roles):
            raise Unfit
        else:
            self._kind(noun, term, scope, own)
        placed = (Clause("be", (Role("subject", Gap()), r)) for r in noun.roles if r.name != "of")
        self._relatives((*placed, *noun.clauses), term, own)
        for quality in noun.qualities:
            if quality.degree:
                self.graded(quality, term, scope, own)
        out += own

    def owned(self, words: str, owner: str, term: str, scope: Scope, out: list[str]) -> None:
        if scope.extent != "stretch":
            out.append(scope.atom("noun_of", literal(words), owner, term))
            return
        start, end = self.clauses.span(is_main=term == ANSWER and self.clauses.main is not None)
        out.append(scope.atom("noun_of_during", literal(words), owner, term, start, end))
        out += [f"lasts_into({start}, {end}, {scope.since})"] if scope.since else []

    def _kind(self, noun: Noun, term: str, scope: Scope, out: list[str]) -> None:
        if noun.lemma == "thing" and noun.is_plural and noun.determiner != "which":
            noun = replace(noun, lemma="object")  # "the things" are not people or places
        kinds = [quality.word for quality in noun.qualities if not quality.degree]
        whole = kind_of(noun)
        if kinds and (self.c.knows("closed_noun", whole) or self.c.knows("noun_fits", whole)):
            out.append(scope.atom("noun_fits", literal(whole), term))
            return
        named = None if self.c.knows("noun_fits", noun.lemma) else self.c.named(noun.lemma)
        if named and (ids := [named.entity_id] if named.entity_id else named.candidates):
            out.append(f"{term} = each([{joined(map(literal, ids))}])")
        elif not (noun.lemma == "thing" and asks(noun)):  # "which things" is "what"
            out.append(scope.atom("noun_fits", literal(noun.lemma), term))
        out += [scope.atom("verb_holds", literal(f"be {word}"), term, "_") for word in kinds]

    def _relatives(self, clauses: tuple[Clause, ...], term: str, out: list[str]) -> None:
        for clause in clauses:
            out += self.clauses.atoms(clause, self.c.home_scope, {Gap(): term})

    def measured(self, word: str, term: str, scope: Scope, out: list[str]) -> tuple[str, str]:
        """Return how much of a quality a thing has, and 1 if more of that is more so."""
        noun, sign, value = self.fresh("Noun"), self.fresh("Sign"), self.fresh("Value")
        out.append(f"measure_word({literal(word)}, {noun}, {sign})")
        out.append(scope.atom("noun_of", noun, term, value))
        return value, sign

    def graded(
        self, quality: Quality, term: str, scope: Scope, out: list[str], *, holds: bool = True
    ) -> None:
        """Such as "older than Bo", or "oldest" of those that `out` has described."""
        described, answer = joined(out), self.bound.get(quality, ANSWER)
        value, sign = self.measured(quality.word, term, scope, out)
        if quality.degree == "how" and quality.than is None:
            out.append(f"{answer} = {value}")
        elif quality.than is None:
            is_comparative = quality.degree in ("more", "less")
            if not holds or (is_comparative and term not in variables(described)):
                raise Unfit
            score, measured = self.fresh("Score"), joined(out[-2:])
            out.append(f"{score} = {sign} * {value}")
            self.extreme("max" if quality.degree in ("most", "more") else "min", score, scope, out)
            if is_comparative:  # of two, neither is the older until both ages are known
                lacking = f"not {{ {described}, not {{ {measured} }} }}"
                kept = variables(joined(vars(scope).values()))
                out.append(renamed(lacking, self.fresh("B"), kept))
        else:
            other = self.term(quality.than, out)
            if not isinstance(quality.than, Number):
                other = self.measured(quality.word, other, scope, out)[0]
            if quality.degree == "how":
                out += [f"{answer} = {sign} * ({value} - {other})", f"{answer} >= 0"]
                return
            operator = {"more": ">", "less": "<", "as": ">="}[quality.degree]
            operator = operator if holds else _OPPOSITE[operator]
            out.append(f"{sign} * {value} {operator} {sign} * {other}")

    def compared(
        self, noun: Noun, owner: str, scope: Scope, out: list[str], *, holds: bool
    ) -> None:
        """Such as "has weight > 3"."""
        assert noun.comparison is not None
        attribute, operator = attribute_named(noun.text).attribute, noun.comparison.operator
        other, value = noun.comparison.other, self.fresh("Value")
        if words := words_of(other):
            if operator not in ("=", "!="):
                raise QueryError(f"`{operator}` compares numbers; got {literal(words)}.")
            is_quoted = isinstance(other, Name) and other.quoted
            limit = literal(self.c.value(attribute, words, is_quoted=is_quoted))
        else:
            limit = self.term(other, out)
        out.append(scope.atom("noun_of", literal(attribute), owner, value))
        out.append(f"{value} {operator if holds else _OPPOSITE[operator]} {limit}")

    def extreme(self, function: str, score: str, scope: Scope, out: list[str], *given: str) -> None:
        """Keep those solutions of `out` whose score is the least or greatest of all."""
        kept, suffix = variables(joined([*vars(scope).values(), *given])), self.fresh("B")
        rivals = renamed(joined(out), suffix, kept)
        out.append(f"{score} = {function}({renamed(score, suffix, kept)}) {{ {rivals} }}")
