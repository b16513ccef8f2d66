"""Questions about who has what, who is with whom, and where things have been."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...common.stays import Stay
from ...verbs.reads.space import read_location, read_path, read_route
from ...verbs.reads.state import read_state
from ..answer import Answer
from ..parsing import Words
from . import places
from .context import Context, Unfit, literal
from .stays import span, stays, stays_said


def where_been(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    found = stays(c.ever(), thing, directly=True)
    if not found:
        return Answer.of("unknown", f"Where {c.say(thing)} has been is unknown.")
    return places.journey(c, thing, found)


def _holdings(c: Context, thing: str) -> list[Stay]:
    """Whoever carries it, even inside something else."""
    return [stay for stay in stays(c, thing) if c.is_someone(stay.container)]


def _held(c: Context, thing: str, found: Sequence[Stay]) -> Answer:
    verb = "had" if c.window else "has"
    lines = [
        f"{c.say(s.container)} {verb} {c.say(thing)}{span(c, s) if c.window else ''}."
        for s in found
    ]
    return stays_said(c, lines, dict.fromkeys(stay.container for stay in found), found)


def holder(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    if found := _holdings(c.ever_if_past(), thing):
        return _held(c, thing, found)
    goal, located = c.goal, places.where(c, name)
    text = f"Nobody is known to {'have had' if c.window else 'have'} {c.say(thing)}. {located.text}"
    c.goal = goal
    earlier = _holdings(c.ever(), thing)
    text += f" {c.say(earlier[-1].container)} had it last." if earlier else ""
    return Answer.of("unknown", text, (), located.facts)


def _neighbour(c: Context, name: Words, other: Words, step: int) -> Answer:
    thing, who = c.thing(name), c.thing(other)
    if not c.is_someone(who):
        raise Unfit
    found = _holdings(c.ever(), thing)
    own = [n for n, stay in enumerate(found) if stay.container == who]
    if not own:
        return Answer.of("unknown", f"{c.say(who)} is not known to have had {c.say(thing)}.")
    others = (
        found[: own[0]][-1:] if step < 0 else [s for s in found[own[0] :] if s.container != who][:1]
    )
    word = "before" if step < 0 else "after"
    none = f"Nobody is known to have had {c.say(thing)} {word} {c.say(who)}."
    return _held(c, thing, others) if others else Answer.of("unknown", none)


def holder_before(c: Context, name: Words, other: Words) -> Answer:
    return _neighbour(c, name, other, -1)


def holder_after(c: Context, name: Words, other: Words) -> Answer:
    return _neighbour(c, name, other, 1)


def does_have(c: Context, name: Words, what: Words) -> Answer:
    c.thing(name)
    return places.is_in(c, what, name)


def _ownership(c: Context, owner: str | None, thing: str | None) -> Answer | None:
    ends = literal(owner) if owner else "Owner", literal(thing) if thing else "Thing"
    for _, attribute, said_of in sorted(c.view.call("ownership")):
        subject, value = ends if said_of == "owner" else ends[::-1]
        if found := [each for (each,) in c.solve(f"state({subject}, {attribute}, {value})")]:
            pairs = [(owner or each, thing or each) for each in found]
            states = [read_state(c.view, pair[said_of != "owner"], attribute) for pair in pairs]
            text = (
                f"{c.listed(who for who, _ in pairs)} owns {c.listed(what for _, what in pairs)}."
            )
            return c.of_states(text, found, states)
    return None


def owner(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    return _ownership(c, None, thing) or Answer.of(
        "unknown", f"Who owns {c.say(thing)} is unknown."
    )


def owned(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    return _ownership(c, who, None) or Answer.of("unknown", f"What {c.say(who)} owns is unknown.")


def _together(c: Context, who: str) -> list[Stay]:
    """Return each other person's stay with this one, in the question's window or at its time."""
    if not c.window:
        goal = f"together({literal(who)}, Other), present(Other, Place)"
        now = c.view.axes.as_of
        return sorted(Stay(other, place, now, now) for other, place in c.solve(goal))
    c.goal = f"met({literal(who)}, Other, Place, Time)"
    start, last = c.window[:2]
    found: list[Stay] = []
    for stay in sorted(Stay(*row) for row in c.view.call("together_during", who)):
        if found and found[-1][:2] == stay[:2] and stay.start <= found[-1].end:
            stay = stay._replace(start=found[-1].start, end=max(stay.end, found.pop().end))
        found.append(stay)
    found = [s for s in found if s.start <= last and (start < s.end or start == s.start)]
    return sorted(found, key=lambda stay: (stay.start, stay.thing))


def companions(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    found = _together(c.ever_if_past(), who)
    if not found:
        return Answer.of("unknown", f"Nobody is known to be with {c.say(who)}.")
    others = list(dict.fromkeys(stay.thing for stay in found))
    now = [f"{c.say(who)} is with {c.listed(others)}, in {c.say(found[0].container)}."]
    then = (f"{c.say(s.thing)}, in {c.say(s.container)}{span(c, s)}." for s in found)
    return stays_said(c, list(then) if c.window else now, others, found)


def is_with(c: Context, name: Words, other: Words) -> Answer:
    one, two = c.thing(name), c.thing(other)
    if not c.is_someone(one):
        return places.is_in(c, name, other)
    if found := [stay for stay in _together(c.ever_if_past(), one) if stay.thing == two]:
        lines = [
            f"Yes, in {c.say(s.container)}{span(c, s) if c.window else ''}." for s in found[:1]
        ]
        return stays_said(c, lines, [True], found)
    here, there = read_location(c.view, one), read_location(c.view, two)
    if here and there and not c.window and c.view.call("surely_apart", one, two):
        text = f"No. {c.say(one)} is in {c.say(here[0])}, and {c.say(two)} in {c.say(there[0])}."
        return Answer.of("answered", text, [False], [*here.facts, *there.facts])
    return Answer.of("unknown", f"Nothing puts {c.say(one)} with {c.say(two)}.")


def how_far(c: Context, start: Words, goal: Words) -> Answer:
    things = c.thing(start), c.thing(goal)
    ends: list[Any] = [c.view.one("map_position", thing) or thing for thing in things]
    c.goal = f"reachable({literal(ends[0])}, {literal(ends[1])})"
    route = read_path(c.view, *ends) and read_route(c.view, *ends, quickest=True)
    if not route:
        return Answer.of(
            "unknown", f"No way is known from {c.say(things[0])} to {c.say(things[1])}."
        )
    takes = [str(fact.details["takes"]) for fact in route.facts if "takes" in fact.details]
    text = f"{len(route) - 1} step{'s' * (len(route) != 2)}: {' -> '.join(map(c.say, route))}."
    least = "" if len(takes) == len(route.facts) else "at least "
    return Answer.of(
        "answered",
        text + (f" It takes {least}{' and '.join(takes)}." if takes else ""),
        route,
        route.facts,
    )
