"""Puts a phrase from the front of a clause back in its role: "WHAT did Bo open the door with"."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..common.wordnet import verb_frames
from .chart import Choices
from .phrases import relative_clauses, usual
from .predicates import (
    BELIEVING,
    HOLE,
    INNER,
    THERE,
    added,
    cost_of_equating,
    first_clause,
    has_hole,
    misfit,
    with_second,
)  # fmt: skip
from .tree import Clause, Gap, Joined, Limit, Noun, Phrase, Quality, Role, Wh

_TIMES = {
    "time", "day", "date", "year", "month", "hour", "night", "chapter", "act", "scene", "section",
    "episode",
}  # fmt: skip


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
    if role == "to do" and (verb in ("go", "come", "use", "make") or misfit(verb, role)):
        return False
    if isinstance(moved, Role | Limit | Quality):
        name = getattr(moved, "name", "how")
        if role == "to do":
            return name not in ("why", "how", "when")
        return verb in BELIEVING and name not in ("why", "how")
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
        if role.value is HOLE and is_noun:
            rest = replace(clause, roles=before + after)
            if role.name in ("in", "on", "at") and _is_time(moved, clause):
                yield -1, added(rest, Limit("during", moved))
            elif not has_hole(rest):
                yield -1, replace(clause, roles=(*before, Role(role.name, moved), *after))
        elif role.value is HOLE and getattr(moved, "name", "") == "where":
            name = "where" if role.name in ("at", "to", "in") else role.name
            yield 0, replace(clause, roles=(*before, Role(name, moved.value), *after))
        elif role.name in INNER and is_open == has_hole(role.value):
            is_inner = _goes_inside(clause.verb, role.name, moved)
            for cost, inner in _placed(role.value, moved):
                roles = (*before, Role(role.name, inner), *after)
                yield cost + (-0.25 if is_inner else 1.5), replace(clause, roles=roles)
    if not is_open:
        yield from _as_object(clause, moved) if is_noun else _as_adverb(clause, moved)


def _as_adverb(clause: Clause, moved: Any) -> Iterator[tuple[float, Clause]]:
    if isinstance(moved, Quality):
        is_extent = moved.word in ("long", "far", "much", "soon")
        is_state = clause.verb == "be" or not (is_extent or misfit(clause.verb, "quality"))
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
        yield 3 * (is_bare if name == "why" else is_full), added(clause, moved)


def _as_object(clause: Clause, moved: Phrase) -> Iterator[tuple[float, Clause]]:
    subject, is_who = clause.role("subject"), moved == Wh("who")
    if _is_time(moved, clause):
        yield -0.5, added(clause, Limit("during", moved))
    if clause.verb == "be":
        if subject and not (clause.role("object") or clause.role("quality")):
            rest = [role for role in clause.roles if role.name != "subject"]
            rest = rest if subject == THERE else [Role("object", subject), *rest]
            clause = replace(clause, roles=(Role("subject", moved), *rest))
            is_place = subject == THERE and isinstance(moved, Wh) and not rest  # "who is there"
            yield 3 * is_place + 0.25 * (subject != THERE) + cost_of_equating(clause), clause
    elif not clause.role("object"):
        cost = misfit(clause.verb, "object") + 2 * bool(clause.role("that") or clause.role("wh"))
        is_told = is_who and clause.role("to do") and 28 not in verb_frames(clause.verb)
        yield cost - bool(is_told), added(clause, Role("object", moved))
    elif not clause.role("to"):
        yield 1 + misfit(clause.verb, "second"), with_second(clause, moved)


def filled(moved: Any, clause: Any) -> Choices:
    return Choices(_placed(clause, moved))


def filled_and_described(moved: Wh | Noun, clause: Any, relative: Any) -> Choices:
    """A relative clause at the end describes what is asked for. It may leave out its verb."""
    main, own = first_clause(clause).verb, first_clause(relative).verb
    relative = relative if own else replace(relative, verb=main)
    described = replace(moved, clauses=(*moved.clauses, *relative_clauses(relative)))
    more = -1 if own in ("", main) else 3
    return Choices((cost + more, each) for cost, each in _placed(clause, described))


def free_relative(clause: Any) -> Choices:
    found = _placed(clause, Gap())
    return Choices((cost, Noun("thing", "thing", clauses=(each,))) for cost, each in found)


BUILDERS: dict[str, Callable[..., Any]] = {
    **{build.__name__: build for build in (filled, filled_and_described, free_relative)},
    "object_relative": lambda *parts: filled(Gap(), parts[-1]),
    "adverb_relative": lambda word, clause: Choices(
        (cost + 2, each) for cost, each in _placed(clause, Role(word.lemma, Gap()))
    ),
    "role_relative": lambda word, clause: filled(Role(usual(word), Gap()), clause),
}
