"""Other ways to put a clause, so that the compiler needs only a few shapes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from .lexicon import lemma
from .phrases import described
from .tree import EXCEPTING, Clause, Gap, Joined, Name, Noun, Phrase, Quality, Role, Wh, is_asked

_IN = ("at", "on")
_IDLE = (Quality("present"), Quality("located"))  # "is present at" is "is at"


def recast(clause: Clause, verb: str = "", /, **roles: Phrase | None) -> Clause:
    """Return the clause with some roles set, or with None, taken away."""
    kept = [role for role in clause.roles if role.name not in roles]
    added = [Role(name, value) for name, value in roles.items() if value is not None]
    return replace(clause, verb=verb or clause.verb, roles=(*added, *kept))


def spread(clause: Clause) -> Joined | None:
    """Return "Ada and Bo left" as "Ada left and Bo left". "Where are they" wants each place."""
    asked = [role.name for role in clause.roles if is_asked(role.value)]
    each = ("when", "why", "how", *(("where", "quality") if clause.verb == "be" else ()))
    is_each = bool(asked) and asked[0] in each
    for role in clause.roles:
        if isinstance(role.value, Joined):
            parts = (recast(clause, **{role.name: part}) for part in role.value.parts)
            return Joined("or" if is_each else role.value.word, tuple(parts))
    return None


def _excepted(clause: Clause) -> Clause:
    """Return "who left except Bo" as "who, except Bo, left"."""
    but = next((role for role in clause.roles if role.name in EXCEPTING), None)
    if but is None:
        return clause
    others = (role for role in clause.roles if role is not but)
    for role in sorted(others, key=lambda role: not is_asked(role.value)):
        if isinstance(role.value, Wh):
            own = Clause("be", (Role("subject", Gap()), but))
            narrowed = [(0.0, replace(role.value, clauses=(*role.value.clauses, own)))]
        else:
            narrowed = described(role.value, but)
        if narrowed:
            return recast(clause, **{role.name: narrowed[0][1], but.name: None})
    return clause


def _dying(noun: Phrase | None) -> Phrase | None:
    """Return the Bo of "Bo's death"."""
    if not isinstance(noun, Noun) or noun.text != "death" or noun.clauses:
        return None
    return noun.roles[0].value if [role.name for role in noun.roles] == ["of"] else None


def plain(clause: Clause) -> Clause:
    """Return the one form of a clause that has several."""
    clause = _excepted(clause)
    subject = clause.role("subject")
    if clause.verb == "belong" and (owner := clause.role("to")):
        return recast(clause, "own", subject=owner, object=subject, to=None)
    if clause.verb == "become" and (whom := clause.role("of")):
        return recast(clause, "happen", of=None, to=whom)
    if (clause.modal, clause.verb) == ("can", "find") and clause.role("where"):
        return replace(recast(clause, "be", subject=clause.role("object"), object=None), modal="")
    if clause.verb == "happen" and (who := _dying(subject)):
        return recast(clause, "die", subject=who)
    if clause.verb != "be":
        return clause
    roles = (Role("in", r.value) if r.name in _IN else r for r in clause.roles)
    clause = replace(clause, roles=tuple(role for role in roles if role.value not in _IDLE))
    place = clause.role("in")
    if isinstance(place, Noun) and Quality("same") in place.qualities:  # in the same room as Bo
        mates = [role.value for role in (*clause.roles, *place.roles) if role.name == "as"]
        if mates and place.lemma in ("place", "room"):
            return recast(clause, **{"in": None, "as": None, "with": mates[0]})
    names = {role.name for role in clause.roles}
    if names == {"subject", "in"} and subject == Wh("what") and not clause.is_negated:
        return recast(clause, "contain", subject=clause.role("in"), object=subject, **{"in": None})
    if "subject" in names and names <= {"subject", "when", "why"} and (names != {"subject"}):
        return plain(recast(clause, "happen"))
    other = clause.role("object")
    if isinstance(other, Noun) and other.roles == (Role("of", Wh("who")),):  # whose hat is it
        return recast(clause, "own", subject=Wh("who"), object=replace(other, roles=()))
    if isinstance(subject, Noun) and subject.roles == (Role("of", Wh("who")),) and other:
        owned = other if isinstance(other, Name | Noun) else replace(subject, roles=())
        return recast(clause, "own", subject=Wh("who"), object=owned)
    return clause


def _property(noun: Noun, owner: Phrase) -> Noun:
    return replace(noun, determiner="", roles=(Role("of", owner),))


def possession(clause: Clause) -> Clause | None:
    """Return "what colour does it have" as "what is its colour"."""
    subject, asked = clause.role("subject"), clause.role("object")
    if clause.verb != "have" or clause.is_negated or not (subject and isinstance(asked, Noun)):
        return None
    if asked.roles or not is_asked(asked):
        return None
    return recast(clause, "be", subject=Wh("what"), object=_property(asked, subject))


def paraphrases(clause: Clause, text: str) -> Iterator[Clause]:
    """Yield what a clause may mean, likeliest first. `text` is the whole question."""
    clause = plain(clause)
    subject, other = clause.role("subject"), clause.role("object")
    if clause.verb == "be" and isinstance(subject, Noun) and is_asked(subject) and other:
        # What colour is the gem? What colour are Ada's eyes?
        if isinstance(other, Noun) and len(other.roles) == 1 and other.roles[0].name == "of":
            both = replace(other, text=f"{other.lemma} {subject.text}", is_plural=False)
            yield recast(clause, subject=Wh("what"), object=both)
        if not subject.is_plural:
            yield recast(clause, subject=Wh("what"), object=_property(subject, other))
    yield clause
    if clause.is_passive and other and not subject:  # Is the chest locked?
        words = re.findall(r"\w+", text.lower())
        for word in words:
            if word != clause.verb and lemma(word, "VERB") == clause.verb:
                state = recast(clause, "be", subject=other, object=None, quality=Quality(word))
                yield replace(state, is_passive=False)
