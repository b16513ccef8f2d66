"""Turns a question into a pattern, which rules/questions/text_matching.dl proves from a text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from . import tree

_PLAIN = re.compile(r"[a-z]+")
_MEASURES = {
    "long": "duration", "often": "frequency", "much": "amount", "old": "age", "big": "size",
    "large": "size", "far": "size",
}  # fmt: skip
_DIVISIONS = ("chapter", "part", "section")
_CONTEXTS = ("during", "after", "before", "until")
_ARTICLES = ("the", "a", "an")


class Pattern(NamedTuple):
    kind: str
    word: str | float
    parts: tuple[Part, ...] = ()

    def plus(self, *parts: Part) -> Pattern:
        return self._replace(parts=(*self.parts, *parts))


Part = tuple[str, Pattern]
_NOTHING = Pattern("word", "")


class _Inexpressible(Exception):
    """The question holds something that no pattern could account for."""


def text_goal(question: tree.Question) -> str | None:
    """Return the goal that proves a question from the world's text, if it can be put so."""
    body = question.body
    if isinstance(body, tree.Goals) or len(set(filter(tree.is_asked, tree.walk(body)))) > 1:
        return None
    if question.is_command:  # such as "name of the tug"
        if not (isinstance(body, tree.Clause) and _is_name_of(body.role("object"))):
            return None
        body = replace(body, verb="be", roles=(tree.Role("subject", tree.Wh("what")), *body.roles))
    try:
        return f"text_answer({_term(_whole(body))}, Answer, _Word)"
    except _Inexpressible:
        return None


def _is_name_of(phrase: tree.Phrase | None) -> bool:
    if not isinstance(phrase, tree.Noun) or phrase.lemma != "name":
        return False
    return not phrase.qualities and [role.name for role in phrase.roles] == ["of"]


def _term(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_term, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value not in _KEYWORDS:
        return value
    return json.dumps(value, ensure_ascii=False)


_KEYWORDS = ("not", "mod", "true", "false", "order", "limit")


def _whole(body: tree.Phrase) -> Pattern:
    if isinstance(body, tree.Joined):
        first, *rest = map(_as_clause, body.parts)
        if body.word != "and" or any(c.role("subject") != first.role("subject") for c in rest):
            raise _Inexpressible
        return _clause(first).plus(*(("and", _unasked(_clause(each))) for each in rest))
    clause = _as_clause(body)
    if not any(map(tree.is_asked, tree.walk(clause))) and clause.tense == "present":
        raise _Inexpressible  # that it once was so does not show that it still is
    return _about_a_noun(clause) or _clause(clause)


def _unasked(pattern: Pattern) -> Pattern:
    return pattern._replace(parts=tuple(p for p in pattern.parts if p[0] != "subject"))


def _as_clause(phrase: tree.Phrase) -> tree.Clause:
    if not isinstance(phrase, tree.Clause):
        raise _Inexpressible
    return phrase


def _about_a_noun(clause: tree.Clause) -> Pattern | None:
    """A text says what a thing is, has or is called as often without a verb as with one."""
    if clause.is_negated or clause.modal or clause.limits or clause.ordinal:
        return None
    subject, other = clause.role("subject"), clause.role("object")
    rest = [role for role in clause.roles if role.name not in ("subject", "object")]
    if clause.verb in ("call", "name") and subject is None:
        named = [role.value for role in clause.roles if not isinstance(role.value, tree.Wh)]
        if len(named) == 1 and len(clause.roles) == 2:
            return _noun(named[0]).plus(("name", _NOTHING))
    if clause.verb in ("have", "own") and subject and isinstance(other, tree.Noun | tree.Name):
        if rest or (clause.verb == "have" and isinstance(subject, tree.Wh)):
            return None
        return _noun(other).plus(("owner" if clause.verb == "own" else "of", _phrase(subject)))
    if clause.verb != "be" or subject is None:
        return None
    if other is None:
        if isinstance(subject, tree.Wh | tree.Pronoun):
            return None
        return _noun(subject).plus(*(part for role in rest for part in _said_of(role)))
    asked, known = (subject, other) if tree.is_asked(subject) else (other, subject)
    if not tree.is_asked(asked) or isinstance(known, tree.Joined):
        return None
    more = [part for role in rest for part in _said_of(role)]
    if isinstance(known, tree.Noun) and _is_name_of(known):
        return _noun(known.roles[0].value).plus(*more, ("name", _NOTHING))
    return _noun(known).plus(*more, ("is", _phrase(asked)))


def _said_of(role: tree.Role) -> Iterator[Part]:
    if role.name != "quality":
        yield from _parts(role)
    else:
        yield ("is" if tree.is_asked(role.value) else "mod"), _phrase(role.value)


def _noun(phrase: tree.Phrase) -> Pattern:
    if not isinstance(phrase, tree.Noun | tree.Name):
        raise _Inexpressible
    return _phrase(phrase)


def _clause(clause: tree.Clause) -> Pattern:
    if clause.modal or clause.ordinal:
        raise _Inexpressible
    verb, *particles = clause.verb.split()
    roles = list(clause.roles)
    if verb == "do" and clause.role("object") == tree.Wh("what"):
        roles = [role for role in roles if role.name != "object"]
        if not clause.limits and all(role.name == "subject" for role in roles):
            return Pattern("asked", "deed")
        verb = ""
    parts = [part for role in roles for part in _parts(role)]
    parts += [("particle", Pattern("word", word)) for word in particles]
    parts += [part for limit in clause.limits for part in _limit(limit)]
    return Pattern("verb", verb, tuple(parts + [("not", _NOTHING)] * clause.is_negated))


def _limit(limit: tree.Limit) -> Iterator[Part]:
    value = limit.value
    if isinstance(value, tree.Noun) and tree.is_asked(value):
        yield from _parts(tree.Role("when" if value.determiner == "which" else "measure", value))
    elif isinstance(value, tree.Joined) and value.word == "and":
        for each in value.parts:
            yield from _limit(replace(limit, value=each))
    elif isinstance(value, tree.Clause) and limit.relation in _CONTEXTS:
        yield limit.relation, _clause(value)
    elif limit.relation != "ever":
        raise _Inexpressible


def _parts(role: tree.Role) -> Iterator[Part]:
    name, value = role.name, role.value
    if isinstance(value, tree.Joined) and value.word == "and":
        for each in value.parts:
            yield from _parts(replace(role, value=each))
    elif isinstance(value, tree.Noun) and tree.is_asked(value) and value.lemma in _DIVISIONS:
        yield "chapter", _NOTHING
    elif isinstance(value, tree.Quality) and value.degree == "how":
        yield (name if name not in ("manner", "quality", "how") else "measure"), _phrase(value)
    elif name == "why" and isinstance(value, tree.Clause):
        yield "because", _clause(value)
    elif name == "to do" and not any(map(tree.is_asked, tree.walk(value))):
        yield "purpose", _phrase(value)
    else:
        yield name, _phrase(value)


def _modifiers(words: list[str]) -> tuple[Part, ...]:
    return tuple(("mod", Pattern("word", word)) for word in words)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[\w']+", text.lower()) if word not in _ARTICLES]


def _phrase(phrase: tree.Phrase) -> Pattern:
    match phrase:
        case tree.Name(text) if re.fullmatch(r"\w+:\S+", text):
            return Pattern("entity", text)
        case tree.Name(text) if " of " in text:
            part, whole = map(tree.Name, text.split(" of ", 1))
            return _phrase(part).plus(("of", _phrase(whole)))
        case tree.Name(text) if words := _words(text):
            return Pattern("noun", words[-1], _modifiers(words[:-1]))
        case tree.Noun():
            return _description(phrase)
        case tree.Pronoun(word) if word in ("he", "she", "it", "they", "someone", "something"):
            return Pattern("pronoun", word)
        case tree.Pronoun("there"):
            return Pattern("word", "there")
        case tree.Number(value):
            return Pattern("number", value)
        case tree.Gap():
            return Pattern("asked", "gap")
        case tree.Wh(word, ()):
            return Pattern("asked", word)
        case tree.Quality(word, "how") if word in _MEASURES:
            return Pattern("asked", _MEASURES[word])
        case tree.Quality(word, ""):
            return Pattern("word", word.lower())
        case tree.Clause():
            return _clause(phrase)
    raise _Inexpressible


def _description(noun: tree.Noun) -> Pattern:
    if noun.determiner in ("no", "most", "fewest"):
        raise _Inexpressible
    if noun.lemma in ("kind", "sort", "type") and noun.determiner == "which" and noun.roles:
        return _noun(noun.roles[0].value)._replace(kind="which")
    if noun.determiner == "how much" and noun.lemma in ("money", "thing") and not noun.roles:
        return Pattern("asked", "amount")
    kind = {"which": "which", "how many": "many", "how much": "many"}.get(noun.determiner, "noun")
    *compound, head = _words(noun.lemma) or [""]
    parts = list(_modifiers(_words(noun.text)[: -1 - len(compound)] + compound))
    if noun.comparison:
        if noun.comparison.operator != "=":
            raise _Inexpressible
        parts.append(("number", _phrase(noun.comparison.other)))
    parts += [part for role in noun.roles for part in _parts(role)]
    parts += [("that", _clause(clause)) for clause in noun.clauses]
    return Pattern(kind, head, tuple(parts))
