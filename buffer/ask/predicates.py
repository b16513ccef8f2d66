"""Builds clauses. Each function in BUILDERS is named for a rule of the grammar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.wordnet import base_forms, verb_frames
from .chart import Choices
from .lexicon import Word
from .phrases import NONE, apposition, usual
from .tree import (
    Clause,
    Comparison,
    Gap,
    Joined,
    Limit,
    Name,
    Noun,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Wh,
)  # fmt: skip

# WordNet's numbers for the patterns that have each role.
_FRAMES = {
    "object": {5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31},
    "second": {14, 15}, "quality": {5, 6, 7}, "that": {26, 34}, "wh": {26, 29},
    "to do": {24, 25, 28, 30, 32, 33},
}  # fmt: skip
_NAMING = {"call", "name", "nickname", "christen", "elect", "appoint", "crown", "consider"}
BELIEVING = {"think", "believe", "suppose", "suspect", "say", "claim", "imagine", "expect"}
_WATCHING = {"see", "hear", "watch", "help", "make", "let"}
_PAST = {"was", "were", "did", "had", "got", "could", "would"}
_MODALS = {"could": "can", "would": "will", "shall": "will", "might": "may"}
HOLE = Pronoun("")  # where a phrase that was moved to the front belongs
THERE = Pronoun("there")
INNER = ("that", "to do")


def _each(phrase: Any, change: Callable[[Clause], Clause]) -> Any:
    if isinstance(phrase, Joined):
        return Joined(phrase.word, tuple(_each(part, change) for part in phrase.parts))
    return change(phrase)


def first_clause(phrase: Any) -> Clause:
    return first_clause(phrase.parts[0]) if isinstance(phrase, Joined) else phrase


def has_hole(phrase: Any) -> bool:
    if isinstance(phrase, Joined):
        return any(map(has_hole, phrase.parts))
    return isinstance(phrase, Clause) and any(
        role.value is HOLE or (role.name in INNER and has_hole(role.value)) for role in phrase.roles
    )


def misfit(verb: str, role: str) -> float:
    if verb == "do":
        return 0 if role in ("object", "to do") else 4
    frames = verb_frames(verb.replace(" ", "_")) | verb_frames(verb.split()[0])
    return 3 if frames and not frames & _FRAMES[role] else 0


def added(clause: Clause, part: Any) -> Clause:
    """The clause with a role, a limit, an auxiliary or an adverb."""
    if isinstance(part, Role):
        return replace(clause, roles=(*clause.roles, part))
    if isinstance(part, Limit):
        return replace(clause, limits=(*clause.limits, part))
    if not isinstance(part, Word):
        if isinstance(part, Comparison):
            return added(clause, Role("object", Noun("value", "value", comparison=part)))
        return added(clause, Role("quality", part))
    word, changes = part.lemma, dict[str, Any]()
    if part.kind in ("EVER", "NOW") or word == "never":
        clause = added(clause, Limit("now" if part.kind == "NOW" else "ever"))
    if part.kind == "HAVE":
        is_got = clause.verb == "get" and word != "had" and clause.role("object") is not None
        is_got |= clause.verb == "get" and len(clause.roles) == 0
        changes = {"verb": "have", "tense": "present"} if is_got else {"tense": "perfect"}
    elif part.kind in ("BE", "DO", "GET", "MODAL"):
        changes = {"tense": "past" if word in _PAST else "present"}
        changes |= {"modal": _MODALS.get(word, word)} if part.kind == "MODAL" else {}
    elif part.kind in ("NOT", "NEITHER"):
        changes = {"is_negated": True}
    elif part.kind == "ORDINAL":
        changes = {"ordinal": word}
    return replace(clause, **changes) if changes else clause


def marked(*parts: Any) -> Any:
    clause = parts[-1]
    for part in parts[:-1]:
        clause = _each(clause, partial(added, part=part))
    return clause


def _clause(verb: str, parts: tuple[Any, ...], **fields: Any) -> Clause:
    roles = tuple(part for part in parts if isinstance(part, Role))
    limits = tuple(part for part in parts if isinstance(part, Limit))
    clause = Clause(verb, roles, limits, **fields)
    for part in parts:
        clause = clause if isinstance(part, Role | Limit) else added(clause, part)
    return clause


def with_second(clause: Clause, second: Phrase) -> Clause:
    """Of two objects the first receives the second, or is called it."""
    roles = [role for role in clause.roles if role.name != "second"]
    if clause.verb in _NAMING:
        return replace(clause, roles=(*roles, Role("as", second)))
    moved = [Role("to", role.value) if role.name == "object" else role for role in roles]
    return replace(clause, roles=(*moved, Role("object", second)))


def verb(word: Word, *parts: Any) -> Choices:
    particles = [p.lemma for p in parts if isinstance(p, Word) and p.kind == "PARTICLE"]
    name, cost = " ".join([word.lemma, *particles]), 0.0
    if particles:
        cost += {"in": 1.5, "on": 1, "about": 1.5, "over": 0.5, "through": 1}.get(particles[0], 0)
        if name != "look after" and particles == ["after"]:
            return NONE
        cost += 0 if base_forms(name.replace(" ", "_"), "v") else 1
    typed = word.text.lower()
    is_past = word.kind == "FINITE" and typed != word.lemma and not typed.endswith("s")
    clause = _clause(name, parts, tense="past" if is_past else "present")
    for role in clause.roles:
        cost += (
            misfit(name, role.name) * (role.name != "to do" or 0.2) if role.name in _FRAMES else 0
        )
        if role.name == "words":
            if word.lemma not in ("say", "speak"):
                return NONE
            return Choices([(-4, replace(clause, roles=(Role("object", role.value),)))])
    if name == "take" and getattr(clause.role("object"), "text", "") == "place":
        roles = tuple(role for role in clause.roles if role.name != "object")
        return Choices([(-1, replace(clause, verb="happen", roles=roles))])
    if second := clause.role("second"):
        cost += 2 * isinstance(second, Pronoun)
        clause = with_second(clause, second)
    if word.lemma in _WATCHING and getattr(clause.role("that"), "tense", "") == "present":
        cost += 2.5  # "saw Bo leave"
    if name == "do" and word.kind == "FINITE" and clause.role("object"):
        cost += 3  # an auxiliary, most likely
    if clause.role("object") and clause.role("that"):
        cost += 3 * (word.lemma in BELIEVING | {"know", "do", "make", "see"})
    return Choices([(cost, clause)])


def copula(*parts: Any) -> Choices:
    clause = _clause("be", parts)
    is_odd = (clause.role("that") or clause.role("wh")) and not clause.role("quality")
    return Choices([(3 * bool(is_odd) + 0.5 * bool(clause.role("manner")), clause)])


def passive(clause: Clause) -> Choices:
    roles = tuple(Role("subject", r.value) if r.name == "by" else r for r in clause.roles)
    cost = misfit(clause.verb, "object")
    cost += 1 + misfit(clause.verb, "second") if clause.role("object") else 0
    return Choices([(cost, replace(clause, roles=roles, is_passive=True))])


def _with_subject(clause: Clause, subject: Phrase) -> Clause:
    own = clause.role("object")
    if not clause.is_passive and subject == THERE and own:
        roles = [Role("subject", r.value) if r.name == "object" else r for r in clause.roles]
        return replace(clause, roles=tuple(roles))
    name = "object" if clause.is_passive else "subject"
    if clause.is_passive and own:
        others = [role for role in clause.roles if role.name != "object"]
        return with_second(replace(clause, roles=(Role(name, subject), *others)), own)
    return replace(clause, roles=(Role(name, subject), *clause.roles))


def with_subject(*parts: Any) -> Any:
    *marks, subject, predicate = parts
    if subject == THERE and first_clause(predicate).verb != "be":
        return NONE
    return _each(marked(*marks, predicate), partial(_with_subject, subject=subject))


def whole(clause: Any) -> Any:
    """A clause that lacks nothing."""
    first = first_clause(clause)
    is_bare = first.verb == "be" and len(first.roles) == 1 and not first.limits
    is_bare &= getattr(first.role("subject"), "determiner", "the") in ("the", "")
    return NONE if has_hole(clause) else Choices([(4 * is_bare, clause)])


def cost_of_equating(clause: Clause) -> float:
    """In "who is the man in the hall", the hall goes with the man."""
    is_equation = clause.verb == "be" and isinstance(clause.role("object"), Noun)
    return 1.25 * (len(clause.roles) - 2) if is_equation else 0


def whole_statement(subject: Phrase, predicate: Any) -> Any:
    if first_clause(predicate) == Clause("be", tense=first_clause(predicate).tense):
        return NONE
    found = whole(with_subject(subject, predicate))
    return Choices((cost + cost_of_equating(first_clause(each)), each) for cost, each in found)


def chosen_among(asked: Wh | Noun, predicate: Any, choices: Phrase) -> Any:
    """Such as "who is older, Ada or Bo"."""
    if not isinstance(choices, Joined) or choices.word != "or":
        return NONE
    subject = replace(asked, clauses=(*asked.clauses, apposition(choices)))
    return Choices((cost - 2, each) for cost, each in whole_statement(subject, predicate))


def by_how_much(word: Word, *parts: Any) -> Clause:
    """Such as "how much older is Ada than Bo", or "how much older than Bo is Ada"."""
    be, subject, other = parts if isinstance(parts[0], Word) else (*parts[1:], parts[0])
    quality = Role("quality", Quality(word.lemma, "how", other))
    return added(Clause("be", (Role("subject", subject), quality)), be)


def also_asked(*parts: Any) -> Any:
    """Such as "who died, and where", or "where and when did Bo die"."""
    word, clause = sorted(parts, key=lambda part: not isinstance(part, Word))
    if not isinstance(clause, Clause) or clause.role(word.lemma):
        return NONE
    return added(clause, Role(word.lemma, Wh(word.lemma, is_second=True)))


def had_by(things: Phrase, owner: Phrase) -> Choices:
    """Such as "how many arches has the viaduct"."""
    clause = Clause("have", (Role("subject", owner), Role("object", things)))
    return Choices([(-0.5, clause)]) if getattr(things, "is_plural", False) else NONE


def neither(word: Word, *clauses: Clause) -> Joined:
    return Joined("and", tuple(added(clause, word) for clause in clauses))


def first_to(ordinal: Word, *parts: Any) -> Choices:
    """Such as "the last man to see Bo"."""
    noun = parts[0] if parts[1:] else Noun("thing", "thing")
    clause = _with_subject(replace(added(parts[-1], ordinal), tense="past"), Gap())
    found = replace(noun, determiner="the", clauses=(clause,))
    return NONE if has_hole(clause) else Choices([(-1, found)])


def elided(subject: Phrase, auxiliary: Word) -> Clause:
    roles = Role("subject", subject), Role("object", Gap())
    return added(Clause("", roles, is_negated=True), auxiliary)


def owner_relative(noun: Noun, predicate: Any) -> Any:
    return whole_statement(replace(noun, roles=(Role("of", Gap()),)), predicate)


def related_time(*parts: Any) -> Any:
    word, value = parts[-2:]
    relation: Any = {"on": "during", "in": "during", "from": "since"}.get(word.lemma, usual(word))
    is_elided = isinstance(value, Clause) and value.verb in ("do", "have", "be")
    if is_elided and len(value.roles) == 1 and not (value.limits or value.is_negated):
        value = value.roles[0].value  # "before Bo did" is "before Bo"
    return NONE if has_hole(value) else Limit(relation, value)


def _closed(build: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda clause: NONE if has_hole(clause) else build(clause)


def _inner(name: str, clause: Any) -> Choices:
    """A time at the end belongs first of all to the outer clause."""
    return Choices([(0.5 * len(first_clause(clause).limits), Role(name, clause))])


BUILDERS: dict[str, Callable[..., Any]] = {
    **{
        build.__name__: build
        for build in (
            marked, verb, copula, passive, with_subject, whole, whole_statement,
            had_by, neither, first_to, elided, owner_relative,
            related_time, chosen_among, by_how_much, also_asked,
        )
    },
    "progressive": lambda clause: replace(clause, is_progressive=True),
    "object": partial(Role, "object"),
    "neither_object": lambda word, *parts: (word, Role("object", Joined("or", parts))),
    "second_object": partial(Role, "second"),
    "unquoted": lambda words: Role("words", Name(words.text, quoted=True)),
    "stranded": lambda word: Choices(
        [(1.5 * (word.lemma in ("up", "down", "off", "round", "behind")), Role(usual(word), HOLE))]
    ),
    "manners": lambda *words: tuple(Role("manner", Quality(word.lemma)) for word in words[::2]),
    "condition": lambda word, clause: _closed(partial(Role, word.lemma))(clause),
    "manner": lambda word: Role("manner", Quality(word.lemma)),
    "most": lambda word: Role("manner", Quality(usual(word))),
    "more_than": lambda word, other: Role(
        "manner",
        Quality("much", usual(word), other) if word.kind == "DEGREE"
        else Quality(word.lemma, "more", other),
    ),
    "place": lambda word: Choices([(0.5, Role("where", Pronoun(word.lemma)))]),
    "activity": _closed(lambda clause: clause),
    "meanwhile": _closed(partial(Limit, "during")),
    "reason": _closed(partial(Role, "why")),
    "that": partial(_inner, "that"),
    "inner_question": partial(_inner, "wh"),
    "to_do": partial(_inner, "to do"),
    "not_to_do": lambda clause: Role("to do", _each(clause, partial(replace, is_negated=True))),
    "that_of_gap": lambda predicate: _inner("that", with_subject(HOLE, predicate)),
    "subject_relative": lambda *parts: whole_statement(Gap(), parts[-1]),
}  # fmt: skip
