"""Builds clauses, and puts what was moved to the front back in its role."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.wordnet import base_forms, verb_frames
from .chart import Choices
from .lexicon import Word
from .phrases import NONE, relative_clauses, usual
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
_BELIEVING = {"think", "believe", "suppose", "suspect", "say", "claim", "imagine", "expect"}
_WATCHING = {"see", "hear", "watch", "help", "make", "let"}
_TIMES = {
    "time", "day", "date", "year", "month", "hour", "night", "chapter", "act", "scene", "section",
    "episode",
}  # fmt: skip
_PAST = {"was", "were", "did", "had", "got", "could", "would"}
_MODALS = {"could": "can", "would": "will", "shall": "will", "might": "may"}
_HOLE = Pronoun("")  # where a phrase that was moved to the front belongs
_THERE = Pronoun("there")
_INNER = ("that", "to do")


def _each(phrase: Any, change: Callable[[Clause], Clause]) -> Any:
    if isinstance(phrase, Joined):
        return Joined(phrase.word, tuple(_each(part, change) for part in phrase.parts))
    return change(phrase)


def _first(phrase: Any) -> Clause:
    return _first(phrase.parts[0]) if isinstance(phrase, Joined) else phrase


def has_hole(phrase: Any) -> bool:
    if isinstance(phrase, Joined):
        return any(map(has_hole, phrase.parts))
    return isinstance(phrase, Clause) and any(
        role.value is _HOLE or (role.name in _INNER and has_hole(role.value))
        for role in phrase.roles
    )


def _misfit(verb: str, role: str) -> float:
    if verb == "do":
        return 0 if role in ("object", "to do") else 4
    frames = verb_frames(verb.replace(" ", "_")) | verb_frames(verb.split()[0])
    return 3 if frames and not frames & _FRAMES[role] else 0


def _added(clause: Clause, part: Any) -> Clause:
    """The clause with a role, a limit, an auxiliary or an adverb."""
    if isinstance(part, Role):
        return replace(clause, roles=(*clause.roles, part))
    if isinstance(part, Limit):
        return replace(clause, limits=(*clause.limits, part))
    if not isinstance(part, Word):
        if isinstance(part, Comparison):
            return _added(clause, Role("object", Noun("value", "value", comparison=part)))
        return _added(clause, Role("quality", part))
    word, changes = part.lemma, dict[str, Any]()
    if part.kind in ("EVER", "NOW") or word == "never":
        clause = _added(clause, Limit("now" if part.kind == "NOW" else "ever"))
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
        clause = _each(clause, partial(_added, part=part))
    return clause


def _clause(verb: str, parts: tuple[Any, ...], **fields: Any) -> Clause:
    roles = tuple(part for part in parts if isinstance(part, Role))
    limits = tuple(part for part in parts if isinstance(part, Limit))
    clause = Clause(verb, roles, limits, **fields)
    for part in parts:
        clause = clause if isinstance(part, Role | Limit) else _added(clause, part)
    return clause


def _with_second(clause: Clause, second: Phrase) -> Clause:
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
            _misfit(name, role.name) * (role.name != "to do" or 0.2) if role.name in _FRAMES else 0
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
        clause = _with_second(clause, second)
    if word.lemma in _WATCHING and getattr(clause.role("that"), "tense", "") == "present":
        cost += 2.5  # "saw Bo leave"
    if name == "do" and word.kind == "FINITE" and clause.role("object"):
        cost += 3  # an auxiliary, most likely
    if clause.role("object") and clause.role("that"):
        cost += 3 * (word.lemma in _BELIEVING | {"know", "do", "make", "see"})
    return Choices([(cost, clause)])


def copula(*parts: Any) -> Choices:
    clause = _clause("be", parts)
    is_odd = (clause.role("that") or clause.role("wh")) and not clause.role("quality")
    return Choices([(3 * bool(is_odd) + 0.5 * bool(clause.role("manner")), clause)])


def passive(clause: Clause) -> Choices:
    roles = tuple(Role("subject", r.value) if r.name == "by" else r for r in clause.roles)
    cost = _misfit(clause.verb, "object")
    cost += 1 + _misfit(clause.verb, "second") if clause.role("object") else 0
    return Choices([(cost, replace(clause, roles=roles, is_passive=True))])


def _with_subject(clause: Clause, subject: Phrase) -> Clause:
    own = clause.role("object")
    if not clause.is_passive and subject == _THERE and own:
        roles = [Role("subject", r.value) if r.name == "object" else r for r in clause.roles]
        return replace(clause, roles=tuple(roles))
    name = "object" if clause.is_passive else "subject"
    if clause.is_passive and own:
        others = [role for role in clause.roles if role.name != "object"]
        return _with_second(replace(clause, roles=(Role(name, subject), *others)), own)
    return replace(clause, roles=(Role(name, subject), *clause.roles))


def with_subject(*parts: Any) -> Any:
    *marks, subject, predicate = parts
    if subject == _THERE and _first(predicate).verb != "be":
        return NONE
    return _each(marked(*marks, predicate), partial(_with_subject, subject=subject))


def whole(clause: Any) -> Any:
    """A clause that lacks nothing."""
    first = _first(clause)
    is_bare = first.verb == "be" and len(first.roles) == 1 and not first.limits
    is_bare &= getattr(first.role("subject"), "determiner", "the") in ("the", "")
    return NONE if has_hole(clause) else Choices([(4 * is_bare, clause)])


def _cost_of_equating(clause: Clause) -> float:
    """In "who is the man in the hall", the hall goes with the man."""
    is_equation = clause.verb == "be" and isinstance(clause.role("object"), Noun)
    return 1.25 * (len(clause.roles) - 2) if is_equation else 0


def whole_statement(subject: Phrase, predicate: Any) -> Any:
    if _first(predicate) == Clause("be", tense=_first(predicate).tense):
        return NONE
    found = whole(with_subject(subject, predicate))
    return Choices((cost + _cost_of_equating(_first(each)), each) for cost, each in found)


def _is_time(phrase: Any, clause: Clause) -> bool:
    is_scene_of = clause.verb in ("be", "appear", "have", "feature")
    return (
        isinstance(phrase, Noun)
        and phrase.lemma in _TIMES
        and phrase.determiner in ("which", "how many")
        and not (phrase.lemma == "scene" and is_scene_of)
    )


def _goes_inside(verb: str, role: str, moved: Any) -> bool:
    """It does in "where does Bo want to go", but not in "where did Bo go to rest"."""
    if role == "to do" and (verb in ("go", "come", "use", "make") or _misfit(verb, role)):
        return False
    if isinstance(moved, Role | Limit | Quality):
        name = getattr(moved, "name", "how")
        if role == "to do":
            return name not in ("why", "how", "when")
        return verb in _BELIEVING and name not in ("why", "how")
    return True


def _placed(clause: Any, moved: Any) -> Iterator[tuple[float, Any]]:
    """Each place that a phrase from the front may have in a clause, and its cost."""
    if isinstance(clause, Joined):
        best = [min(_placed(p, moved), key=lambda c: c[0], default=None) for p in clause.parts]
        if all(best):
            costs, parts = zip(*filter(None, best), strict=True)
            yield max(costs), Joined(clause.word, parts)
        return
    is_open, is_noun = has_hole(clause), not isinstance(moved, Role | Limit | Quality)
    for at, role in enumerate(clause.roles):
        before, after = clause.roles[:at], clause.roles[at + 1 :]
        if role.value is _HOLE and is_noun:
            rest = replace(clause, roles=before + after)
            if role.name in ("in", "on", "at") and _is_time(moved, clause):
                yield -1, _added(rest, Limit("during", moved))
            elif not has_hole(rest):
                yield -1, replace(clause, roles=(*before, Role(role.name, moved), *after))
        elif role.value is _HOLE and getattr(moved, "name", "") == "where":
            name = "where" if role.name in ("at", "to", "in") else role.name
            yield 0, replace(clause, roles=(*before, Role(name, moved.value), *after))
        elif role.name in _INNER and is_open == has_hole(role.value):
            is_inner = _goes_inside(clause.verb, role.name, moved)
            for cost, inner in _placed(role.value, moved):
                roles = (*before, Role(role.name, inner), *after)
                yield cost + (-0.25 if is_inner else 1.5), replace(clause, roles=roles)
    if not is_open:
        yield from _as_object(clause, moved) if is_noun else _as_adverb(clause, moved)


def _as_adverb(clause: Clause, moved: Any) -> Iterator[tuple[float, Clause]]:
    if isinstance(moved, Quality):
        is_extent = moved.word in ("long", "far", "much", "soon")
        is_state = clause.verb == "be" or not (is_extent or _misfit(clause.verb, "quality"))
        is_state &= moved.word != "often" and not (moved.word == "long" and clause.roles[1:])
        moved = Role("quality" if is_state else "manner", moved)
    elif isinstance(moved, Role) and moved.name in ("in", "on", "at"):
        moved = Limit("during", moved.value) if _is_time(moved.value, clause) else moved
    elif isinstance(moved, Role) and moved.name == "by" and clause.is_passive:
        moved = Role("subject", moved.value)
    name = getattr(moved, "name", "")
    if not clause.role(name):
        is_full = clause.verb == "be" and bool(clause.role("object") or clause.role("quality"))
        is_bare = clause.verb == "be" and len(clause.roles) == 1
        yield 3 * (is_bare if name == "why" else is_full), _added(clause, moved)


def _as_object(clause: Clause, moved: Phrase) -> Iterator[tuple[float, Clause]]:
    subject, is_who = clause.role("subject"), moved == Wh("who")
    if _is_time(moved, clause):
        yield -0.5, _added(clause, Limit("during", moved))
    if clause.verb == "be":
        if subject and not (clause.role("object") or clause.role("quality")):
            rest = [role for role in clause.roles if role.name != "subject"]
            rest = rest if subject == _THERE else [Role("object", subject), *rest]
            clause = replace(clause, roles=(Role("subject", moved), *rest))
            is_place = subject == _THERE and isinstance(moved, Wh) and not rest  # "who is there"
            yield 3 * is_place + 0.25 * (subject != _THERE) + _cost_of_equating(clause), clause
    elif not clause.role("object"):
        cost = _misfit(clause.verb, "object") + 2 * bool(clause.role("that") or clause.role("wh"))
        is_told = is_who and clause.role("to do") and 28 not in verb_frames(clause.verb)
        yield cost - bool(is_told), _added(clause, Role("object", moved))
    elif not clause.role("to"):
        yield 1 + _misfit(clause.verb, "second"), _with_second(clause, moved)


def filled(moved: Any, clause: Any) -> Choices:
    return Choices(_placed(clause, moved))


def filled_and_described(moved: Wh | Noun, clause: Any, relative: Any) -> Choices:
    """A relative clause at the end describes what is asked for. It may leave out its verb."""
    main, own = _first(clause).verb, _first(relative).verb
    relative = relative if own else replace(relative, verb=main)
    described = replace(moved, clauses=(*moved.clauses, *relative_clauses(relative)))
    more = -1 if own in ("", main) else 3
    return Choices((cost + more, each) for cost, each in _placed(clause, described))


def had_by(things: Phrase, owner: Phrase) -> Choices:
    """Such as "how many arches has the viaduct"."""
    clause = Clause("have", (Role("subject", owner), Role("object", things)))
    return Choices([(-0.5, clause)]) if getattr(things, "is_plural", False) else NONE


def neither(word: Word, *clauses: Clause) -> Joined:
    return Joined("and", tuple(_added(clause, word) for clause in clauses))


def first_to(ordinal: Word, *parts: Any) -> Choices:
    """Such as "the last man to see Bo"."""
    noun = parts[0] if parts[1:] else Noun("thing", "thing")
    clause = _with_subject(replace(_added(parts[-1], ordinal), tense="past"), Gap())
    found = replace(noun, determiner="the", clauses=(clause,))
    return NONE if has_hole(clause) else Choices([(-1, found)])


def elided(subject: Phrase, auxiliary: Word) -> Clause:
    roles = Role("subject", subject), Role("object", Gap())
    return _added(Clause("", roles, is_negated=True), auxiliary)


def owner_relative(noun: Noun, predicate: Any) -> Any:
    return whole_statement(replace(noun, roles=(Role("of", Gap()),)), predicate)


def free_relative(clause: Any) -> Choices:
    found = _placed(clause, Gap())
    return Choices((cost, Noun("thing", "thing", clauses=(each,))) for cost, each in found)


def related_time(*parts: Any) -> Any:
    word, value = parts[-2:]
    relation: Any = {"on": "during", "in": "during", "from": "since"}.get(word.lemma, usual(word))
    return NONE if has_hole(value) else Limit(relation, value)


def _closed(build: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda clause: NONE if has_hole(clause) else build(clause)


def _inner(name: str, clause: Any) -> Choices:
    """A time at the end belongs first of all to the outer clause."""
    return Choices([(0.5 * len(_first(clause).limits), Role(name, clause))])


BUILDERS: dict[str, Callable[..., Any]] = {
    **{
        build.__name__: build
        for build in (
            marked, verb, copula, passive, with_subject, whole, whole_statement, filled,
            filled_and_described, had_by, neither, first_to, elided, owner_relative,
            free_relative, related_time,
        )
    },
    "progressive": lambda clause: replace(clause, is_progressive=True),
    "object": partial(Role, "object"),
    "neither_object": lambda word, *parts: (word, Role("object", Joined("or", parts))),
    "second_object": partial(Role, "second"),
    "unquoted": lambda words: Role("words", Name(words.text, quoted=True)),
    "stranded": lambda word: Choices(
        [(1.5 * (word.lemma in ("up", "down", "off", "round", "behind")), Role(usual(word), _HOLE))]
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
    "that_of_gap": lambda predicate: _inner("that", with_subject(_HOLE, predicate)),
    "subject_relative": lambda *parts: whole_statement(Gap(), parts[-1]),
    "object_relative": lambda *parts: filled(Gap(), parts[-1]),
    "adverb_relative": lambda word, clause: Choices(
        (cost + 2, each) for cost, each in _placed(clause, Role(word.lemma, Gap()))
    ),
    "role_relative": lambda word, clause: filled(Role(usual(word), Gap()), clause),
}  # fmt: skip
