"""Questions about where things are."""

from __future__ import annotations

from collections import defaultdict

from ...common.values import FALSE, TRUE
from ...world.models import Fact
from ..reads.space import read_contents, read_location, read_path, read_route
from ..reads.state import read_state
from .answer import Answer, nothing_held
from .context import Context
from .parsing import Words


def _step(c: Context, container: str, fact: Fact) -> str:
    return f"{fact.attribute.replace('_', ' ')} {c.say(container)}"


def where(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    location = read_location(c.view, thing)
    if not location:
        return nothing_held(read_state(c.view, thing, "in"), f"Where {c.say(thing)} is")
    steps = ", ".join(_step(c, *step) for step in zip(location, location.facts, strict=True))
    text = f"{c.say(thing)} is {steps}."
    if not location.conflicted:
        return Answer.of("answered", text, location, location.facts)
    disputes = defaultdict(list)
    for fact in location.conflicting:
        disputes[c.view.one("rep", fact.entity)].append(fact.value)
    for entity, rivals in disputes.items():
        text += f" But the rows conflict: {c.say(entity)} is in {c.listed(rivals, 'or')}."
    return Answer.of("conflicted", text, location, [*location.conflicting, *location.facts])


def before(c: Context, name: Words, later: Words) -> Answer:
    thing, container = c.thing(name), c.thing(later)
    for previous, seq in c.view.call("came_from", thing, c.view.one("rep", container)):
        fact = c.view.fact(seq)
        text = f"Before {c.say(container)}, {c.say(thing)} was {_step(c, previous, fact)}."
        then = read_state(c.view.at(as_of=c.view.start_of(seq)), thing, "in")
        status = "conflicted" if then.conflicting else "answered"
        return Answer.of(status, text, [previous], then.conflicting or [fact])
    return Answer.of("unknown", f"Where {c.say(thing)} was before {c.say(container)} is unknown.")


def contents(c: Context, name: Words) -> Answer:
    return contents_of(c, c.thing(name))


def holds_anything(c: Context, container: str) -> bool:
    return bool(read_contents(c.view, container, recursive=False))


def contents_of(c: Context, container: str, verb: str = "holds") -> Answer:
    found = read_contents(c.view, container, recursive=False)
    held = {t: f for t, f in zip(found, found.facts, strict=True) if not c.view.call("happened", t)}
    thunk = read_state(c.view, container, "contents") if found.unresolved else None
    if not held:
        subject = f"What {c.say(container)} {verb}"
        return (
            nothing_held(thunk, subject)
            if thunk
            else Answer.of("unknown", f"{subject} is unknown.")
        )
    text = f"{c.say(container)} {verb} {c.listed(held)}."
    disputes = [f for t in held for f in c.view.facts(c.view.call("conflicting", t, "in"))]
    if disputes:
        text += f" But the rows conflict about {c.listed(fact.entity for fact in disputes)}."
    text += f" The rest is {thunk.status}." if thunk else ""
    status = "conflicted" if disputes else "answered"
    return Answer.of(status, text, held, [*disputes, *held.values()])


def has(c: Context, name: Words) -> Answer:
    return contents_of(c, c.thing(name), "has")


def is_in(c: Context, name: Words, around: Words) -> Answer:
    thing, container = c.thing(name), c.thing(around)
    presence = c.view.one("presence", c.view.one("rep", thing), c.view.one("rep", container))
    located = where(c, name)
    if presence in (TRUE, FALSE):
        text = f"{'Yes' if presence is TRUE else 'No'}. {located.text}"
        return Answer.of("answered", text, [presence is TRUE], located.facts)
    return Answer.of("unknown", f"That is unknown. {located.text}", (), located.facts)


def path(c: Context, start: Words, goal: Words) -> Answer:
    ends = c.thing(start), c.thing(goal)
    found = read_path(c.view, *ends)
    if found is None:
        return Answer.of("unknown", f"No way is known from {c.say(ends[0])} to {c.say(ends[1])}.")
    return Answer.of("answered", " -> ".join(map(c.say, found)), found, found.facts)


def reach(c: Context, traveller: Words, goal: Words) -> Answer:
    who, target = c.thing(traveller), c.thing(goal)
    ends = [
        c.view.one("map_position", c.view.one("rep", thing)) or thing for thing in (who, target)
    ]
    found = read_route(c.view, *ends)
    if found is None:
        return Answer.of("unknown", f"No way is known for {c.say(who)} to reach {c.say(target)}.")
    way = " -> ".join(map(c.say, found))
    if found.blocked:
        reasons = "; ".join(f"{c.say(node)}: {c.say(reason)}" for node, reason in found.blocked)
        return Answer.of(
            "answered", f"No. The way is {way}, and it is blocked at {reasons}.", (), found.facts
        )
    return Answer.of("answered", f"Yes: {way}", found, found.facts)
