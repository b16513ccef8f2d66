"""Questions about where things are."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from ...common.stays import Stay
from ...common.values import FALSE, TRUE, Value
from ...verbs.reads.space import read_contents, read_location, read_path, read_route
from ...verbs.reads.state import read_state
from ...world.models import Fact
from ..answer import Answer, nothing_held
from ..parsing import Words
from .context import Context, Unfit, literal
from .stays import span, stays, stays_said


def _step(c: Context, container: str, fact: Fact) -> str:
    return f"{fact.attribute.replace('_', ' ')} {c.say(container)}"


def journey(c: Context, thing: str, visits: list[Stay]) -> Answer:
    word = {True: "with", False: "in"}
    lines = [
        f"  {word[c.is_someone(s.container)]} {c.say(s.container)}{span(c, s)}" for s in visits
    ]
    found = stays_said(c, [f"{c.say(thing)} was", *lines], [s.container for s in visits], visits)
    return Answer.of(found.status, found.text, found.values, found.facts)


def where(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    if (
        c.window
        and len(visits := stays(c, thing, directly=True)) + (not read_location(c.view, thing)) > 1
    ):
        return journey(c, thing, visits)
    c.goal = f"inside({literal(thing)}, Place)"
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
    if c.view.call("happened", container):
        raise Unfit  # it is a time
    c.goal = f"during({literal(thing)}, in, Place, From, To)"
    for previous, seq in c.view.call("came_from", thing, c.view.one("rep", container)):
        fact = c.view.fact(seq)
        text = f"Before {c.say(container)}, {c.say(thing)} was {_step(c, previous, fact)}."
        then = read_state(c.view.at(as_of=c.view.start_of(seq)), thing, "in")
        status = "conflicted" if then.conflicting else "answered"
        return Answer.of(status, text, [previous], then.conflicting or [fact])
    return Answer.of("unknown", f"Where {c.say(thing)} was before {c.say(container)} is unknown.")


def contents(c: Context, name: Words) -> Answer:
    if c.question.lower().removeprefix("why ").startswith("who"):
        return who_is_in(c, name)
    return contents_of(c, c.thing(name))


def who_is_in(c: Context, name: Words) -> Answer:
    place = c.thing(name)
    if c.view.call("happened", place):
        return _who_was_at(c, place)
    if read_state(c.view, place, "kind").values == ["scene"]:
        c.ever()  # the stage is empty by the end
    found = [
        stay
        for stay in stays(c.ever_if_past(), None, place)
        if c.view.call("may_be_someone", stay.thing)
    ]
    gone = [stay for stay in found if _has_gone(c, stay)]
    found = [stay for stay in found if stay not in gone]
    earlier = f" It is the last known place of {c.listed(s.thing for s in gone)}." if gone else ""
    people = sorted({stay.thing for stay in found})
    if not people:
        verb = "have been" if c.window else "be"
        return Answer.of("unknown", f"Nobody is known to {verb} in {c.say(place)}.{earlier}")
    now = [f"{c.listed(people)} {'is' if len(people) == 1 else 'are'} in {c.say(place)}.{earlier}"]
    lines = (f"  {c.say(stay.thing)}{_manner(c, stay)}{span(c, stay)}" for stay in found)
    return stays_said(c, [f"In {c.say(place)}:", *lines] if c.window else now, people, found)


def _has_gone(c: Context, stay: Stay) -> bool:
    """Return whether their scene there was over, and no other began, in the time asked about."""
    if not c.window:
        return bool(c.view.call("has_gone", stay.thing))
    start, last = c.window[:2]
    if stay.start >= start or not c.view.at(as_of=start).call("has_gone", stay.thing):
        return False
    return not c.view.call("joins_between", stay.thing, start, min(last, stay.end))


def _manner(c: Context, stay: Stay) -> str:
    """Return a note on someone who is hidden or dead for some of their stay in a scene."""
    goal = f"presence({literal(stay.thing)}, {literal(stay.container)}, How, From, _To)"
    shown = c.goal
    hows = [how for how, *_ in sorted(c.solve(goal), key=lambda row: row[1])]
    c.goal = shown
    if set(hows) <= {"on_stage"}:
        return ""
    words = {"on_stage": "in view", "body": "dead", "telephone": "by telephone"}
    return f" ({', then '.join(words.get(how, how.replace('_', ' ')) for how in hows)})"


def _who_was_at(c: Context, event: str) -> Answer:
    there = (
        f"event({literal(event)}, _, _T), state({literal(event)}, in, _Place), "
        "present(Who, _Place) @(as_of=_T)"
    )
    rows = [
        *c.solve(there),
        *c.solve(f"participant({literal(event)}, agent, Who)", only_if_any=True),
    ]
    people = sorted({who for (who,) in rows if c.is_someone(who)})
    text = f"{c.listed(people)}." if people else f"Nobody is known to be at {c.say(event)}."
    return Answer.of("answered" if people else "unknown", text, people)


def holds_anything(c: Context, container: str) -> bool:
    return bool(read_contents(c.view, container, recursive=False))


def contents_of(c: Context, container: str, verb: str = "holds") -> Answer:
    if c.ever_if_past().window and (visits := stays(c, None, container, directly=True)):
        had = f"{c.say(container)} {'held' if verb == 'holds' else 'had'}"
        lines = [f"{had} {c.say(stay.thing)}{span(c, stay)}." for stay in visits]
        return stays_said(c, lines, sorted({stay.thing for stay in visits}), visits)
    c.goal = f"state(Thing, in, {literal(container)})"
    found = read_contents(c.view, container, recursive=False)
    held = {t: f for t, f in zip(found, found.facts, strict=True) if not c.view.call("happened", t)}
    thunk = read_state(c.view, container, "contents") if found.unresolved else None
    if not held:
        subject = f"What {c.say(container)} {verb}"
        return (
            nothing_held(thunk, subject)
            if thunk
            else Answer.of("unknown", f"{subject} is unknown.{_formerly(c, container)}")
        )
    text = f"{c.say(container)} {verb} {c.listed(held)}."
    disputes = [f for t in held for f in c.view.facts(c.view.call("conflicting", t, "in"))]
    if disputes:
        text += f" But the rows conflict about {c.listed(fact.entity for fact in disputes)}."
    text += f" The rest is {thunk.status}." if thunk else ""
    status = "conflicted" if disputes else "answered"
    return Answer.of(status, text, held, [*disputes, *held.values()])


def _formerly(c: Context, container: str) -> str:
    goal, visits = c.goal, stays(c.at(c.view.axes.as_of).ever(), None, container, directly=True)
    c.goal = goal
    return f" Earlier it was {c.listed(stay.thing for stay in visits[-8:])}." if visits else ""


def has(c: Context, name: Words) -> Answer:
    return contents_of(c, c.thing(name), "has")


def is_in(c: Context, name: Words, around: Words) -> Answer:
    thing, container = c.thing(name), c.thing(around)
    if read_state(c.view, container, "kind").values == ["scene"] and not c.is_timed:
        c.ever()
    if c.view.call("happened", container) and not c.view.call("happened", thing):
        there = _who_was_at(c, container)
        return (
            Answer.of("answered", "Yes.", [True])
            if thing in there.values
            else Answer.of("unknown", f"Nothing says so. {there.text}")
        )
    if c.ever_if_past().window and (visits := stays(c, thing, container)):
        word = "with" if c.is_someone(container) else "in"
        when = ", and".join(span(c, stay) for stay in visits[:8])
        text = f"Yes. {c.say(thing)} was {word} {c.say(container)}{when}."
        return stays_said(c, [text], [True], visits)
    presence = c.view.one("is_within", c.view.one("rep", thing), c.view.one("rep", container))
    if c.window:
        presence = _absent_throughout(c, thing, container)
    elif presence is FALSE and stays(c, thing, container):  # it is in a part of it
        presence = TRUE
    located = where(c, name)
    ends = f"{literal(thing)}, {literal(container)}"
    c.goal = f"stayed({ends}, From, To)" if c.window else f"inside({ends})"
    if presence in (TRUE, FALSE):
        text = f"{'Yes' if presence is TRUE else 'No'}. {located.text}"
        return Answer.of("answered", text, [presence is TRUE], located.facts)
    return Answer.of("unknown", f"That is unknown. {located.text}", (), located.facts)


def _absent_throughout(c: Context, thing: str, container: str) -> Value:
    """False only if every stay that is known is surely elsewhere, with no gap between them."""
    visits = stays(c, thing, directly=True)
    assert c.window is not None
    is_unbroken = all(a.end == b.start for a, b in pairwise(visits))
    times = [*(max(stay.start, c.window.start) for stay in visits), c.view.axes.as_of]
    verdicts = {c.view.at(as_of=time).one("is_within", thing, container) for time in times}
    return FALSE if is_unbroken and verdicts == {FALSE} else None


def path(c: Context, start: Words, goal: Words) -> Answer:
    ends = c.thing(start), c.thing(goal)
    c.goal = f"reachable({literal(ends[0])}, {literal(ends[1])})"
    found = read_path(c.view, *ends)
    if found is None:
        return Answer.of("unknown", f"No way is known from {c.say(ends[0])} to {c.say(ends[1])}.")
    return Answer.of("answered", " -> ".join(map(c.say, found)), found, found.facts)


def reach(c: Context, traveller: Words, goal: Words) -> Answer:
    who, target = c.thing(traveller), c.thing(goal)
    ends = [
        c.view.one("map_position", c.view.one("rep", thing)) or thing for thing in (who, target)
    ]
    c.goal = f"reachable({literal(ends[0])}, {literal(ends[1])})"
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
