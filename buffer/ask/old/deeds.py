"""Questions about who did what, and when, where and why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...common.times import Time, is_real
from ...verbs.reads.state import read_state
from ...verbs.reads.timeline import Event, read_causes, read_events
from ...world.models import Fact
from ..answer import Answer
from ..parsing import Words
from ..word_forms import are_akin, content_words, is_verb, mentions, says
from .context import Context, Unfit, literal

_ANYONE = {"anyone", "anybody", "someone", "somebody", "anything", "something", "it"}


class Deed(NamedTuple):
    """An event, or a fact such as `stolen_by`. `key` is where a mind would hold who did it."""

    agents: Sequence[Any]
    patients: Sequence[Any]
    time: Time | None
    key: tuple[str, str]
    facts: Sequence[Fact]
    event: Event | None = None
    is_disputed: bool = False


def _of_attributes(c: Context, verb: str, agent: str | None, patient: str | None) -> list[Deed]:
    found = []
    for attribute in sorted(name for name in c.view.call("used_attribute") if says(name, verb)):
        # "stolen_by" and "murderer" are said of the one that it is done to.
        is_passive = attribute.endswith("_by") or not is_verb(content_words(attribute)[0])
        subject, value = (
            (patient, agent) if is_passive and not attribute.endswith("_of") else (agent, patient)
        )
        ends = literal(subject) if subject else "Thing", literal(value) if value else "Other"
        for row in c.solve(f"state({ends[0]}, {literal(attribute)}, {ends[1]})", only_if_any=True):
            cells = iter(row)
            pair = subject or next(cells), value or next(cells)
            state = read_state(c.view, pair[0], attribute)
            facts = [fact for fact in state.facts if len(state.facts) == 1 or fact.value == pair[1]]
            by, to = pair[::-1] if is_passive and not attribute.endswith("_of") else pair
            if type(pair[1]) is str and facts:
                found.append(
                    Deed(
                        [by],
                        [to],
                        facts[0].valid_from,
                        (pair[0], attribute),
                        [*facts, *state.conflicting],
                        None,
                        state.conflicted,
                    )
                )
    return found


def _of_event(event: Event) -> Deed:
    # Everyone in a scene is its agent, so that does not say who did the deed.
    agents = [] if event.kind == "scene" else event.agents
    return Deed(agents, event.patients, event.t, (event.id, "agent"), event.facts, event)


def _of_events(c: Context, verb: str, agent: str | None, patient: str | None) -> list[Deed]:
    word = content_words(verb)[0]
    named = {event for event, words in c.view.call("event_words") if mentions(words, word)}
    killed = _killings(c, patient) if are_akin(word, "kill") else {}
    found = []
    for event in read_events(c.view, [], "", None, None) if named or killed else ():
        deed = _of_event(event)
        if event.id in killed:
            deed = deed._replace(
                patients=killed[event.id],
                agents=[a for a in deed.agents if a not in killed[event.id]],
            )
        elif event.id not in named:
            continue
        is_mutual = patient in event.agents and not event.patients and agent != patient
        if agent in (None, *event.agents) and (
            patient in (None, event.id, *deed.patients) or is_mutual
        ):
            agents = [who for who in deed.agents if who != patient]
            others = (
                [who for who in event.agents if who != agent]
                if agent and are_akin(word, "marry")
                else []
            )
            found.append(deed._replace(agents=agents, patients=deed.patients or others))
    if found:
        ends = (("agent", agent or "Who"), ("patient", patient or "Whom"))[
            : 1 + bool(found[0].patients)
        ]
        parts = [
            f"participant(Event, {role}, {who if who[0].isupper() else literal(who)})"
            for role, who in ends
        ]
        c.goal = c.goal or ", ".join(
            [f"Event = {literal(found[0].key[0])}", "event(Event, Kind, Time)", *parts]
        )
    return found


def _killings(c: Context, victim: str | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for who, seq in sorted(c.view.call("death")):
        if victim in (None, who) and (cause := c.view.fact(seq).caused_by):
            found.setdefault(cause, []).append(who)
    return found


def deeds(
    c: Context, verb: str, agent: str | None = None, patient: str | None = None
) -> list[Deed]:
    if not content_words(verb):
        raise Unfit
    found = [*_of_attributes(c, verb, agent, patient), *_of_events(c, verb, agent, patient)]
    return [d for d in found if not c.window or d.time is None or c.window.start <= d.time]


def _asked(
    c: Context, verb: Words, agent: Words | None = None, patient: Words | None = None
) -> list[Deed]:
    if not is_verb(verb.text):
        raise Unfit
    who, whom = (
        None if not each or each.text.lower() in _ANYONE else c.thing(each)
        for each in (agent, patient)
    )
    return deeds(c, verb.text, who, whom)


def _unknown() -> Answer:
    return Answer.of("unknown", "Nothing that is recorded says so.")


def _told(c: Context, deed: Deed) -> str:
    at = f", at {c.when(deed.time)}" if deed.time is not None and is_real(deed.time) else ""
    if deed.event is None:
        fact = deed.facts[0]
        source = f", says {c.say(fact.source)}" if fact.source else ""
        return f"{c.wording.claim(fact, subject=True)}{source}"
    place = f", in {c.say(deed.event.place)}" if deed.event.place else ""
    return f"{c.event(deed.event)}{place}{at}"


def _answer(c: Context, found: Sequence[Deed], values: Sequence[Any], lead: str) -> Answer:
    if not values:
        return _unknown()
    told = "; ".join(dict.fromkeys(_told(c, deed) for deed in found[:5]))
    text = f"{lead}: {told}{'; and more' if found[5:] else ''}."
    is_disputed = any(deed.is_disputed for deed in found)
    facts = (fact for deed in found for fact in deed.facts)
    if is_disputed:
        others = (
            f
            for deed in found
            if deed.is_disputed
            for f in deed.facts[1:]
            if f.value != deed.facts[0].value
        )
        text += "".join(
            dict.fromkeys(
                f" But {c.say(f.source) if f.source else 'another row'} says {c.say(f.value)}."
                for f in others
            )
        )
    is_settled = not is_disputed or any(
        not deed.facts[0].source for deed in found if deed.is_disputed
    )
    return Answer.of("answered" if is_settled else "conflicted", text, values, facts)


def _people(c: Context, found: Sequence[Deed], side: str) -> Answer:
    people = list(dict.fromkeys(each for deed in found for each in getattr(deed, side)))
    return _answer(c, found, people, c.listed(people) if people else "")


def who_did(c: Context, verb: Words, patient: Words | None = None) -> Answer:
    return _people(c, _asked(c, verb, None, patient), "agents")


def who_did_passive(c: Context, patient: Words, verb: Words) -> Answer:
    return who_did(c, verb, patient)


def who_is_role(c: Context, role: Words) -> Answer:
    """ "The thief" is whoever stole, and "arrested" whoever that was done to."""
    words = content_words(role.text)
    found = deeds(c, words[0]) if len(words) == 1 else []
    if not found:
        raise Unfit
    return _people(
        c, found, "patients" if words[0].endswith(("ed", "en")) and is_verb(words[0]) else "agents"
    )


def done_to(c: Context, agent: Words, verb: Words) -> Answer:
    return _people(c, _asked(c, verb, agent), "patients")


def did(c: Context, agent: Words, verb: Words, patient: Words | None = None) -> Answer:
    if found := [deed for deed in _asked(c, verb, agent, patient) if deed.agents]:
        is_hearsay = all(deed.event is None and deed.facts[0].source for deed in found)
        return _answer(c, found, [True], "So it is said" if is_hearsay else "Yes")
    others = _people(c, _asked(c, verb, None, patient), "agents") if patient else _unknown()
    if not others.values:
        return others
    is_only = any(c.view.call("names_sole_doer", fact.seq) for fact in others.facts)
    text = f"{'No' if is_only else 'Nothing says so'}. It was {others.text}"
    return Answer.of(
        "answered" if is_only else "unknown", text, [False] if is_only else [], others.facts
    )


def was_done(c: Context, patient: Words, verb: Words, agent: Words | None = None) -> Answer:
    if agent:
        return did(c, agent, verb, patient)
    if not (found := _asked(c, verb, None, patient)):
        raise Unfit
    return _answer(c, found, [True], "Yes")


def _times(c: Context, found: Sequence[Deed]) -> Answer:
    times = sorted({deed.time for deed in found if deed.time is not None})
    return _answer(c, found, times, " and ".join(map(c.when, times[:5])))


def when_did(c: Context, agent: Words, verb: Words, patient: Words | None = None) -> Answer:
    return _times(c, _asked(c, verb, agent, patient))


def when_done(c: Context, patient: Words, verb: Words) -> Answer:
    return _times(c, _asked(c, verb, None, patient))


def _event(c: Context, name: Words) -> list[Deed]:
    event = c.event_named(name)
    c.goal = f"event({literal(event)}, Kind, Time)"
    return [_of_event(each) for each in read_events(c.view, [], "", None, None) if each.id == event]


def when_happened(c: Context, name: Words) -> Answer:
    return _times(c, _event(c, name))


def _places(c: Context, found: Sequence[Deed]) -> Answer:
    placed = [deed for deed in found if deed.event and deed.event.place]
    rooms = list(dict.fromkeys(deed.event.place for deed in placed if deed.event))
    return _answer(c, placed, rooms, f"In {c.listed(rooms)}" if rooms else "")


def where_happened(c: Context, name: Words) -> Answer:
    return _places(c, _event(c, name))


def where_did(c: Context, agent: Words, verb: Words, patient: Words | None = None) -> Answer:
    return _places(c, _asked(c, verb, agent, patient))


def where_done(c: Context, patient: Words, verb: Words) -> Answer:
    return _places(c, _asked(c, verb, None, patient))


def causes_of(c: Context, effects: Sequence[str]) -> Answer:
    causes = [read_causes(c.view, effect) for effect in effects]
    ids = list(dict.fromkeys(cause for found in causes for cause in found))
    if not ids:
        return Answer.of("unknown", "No cause is recorded.")
    c.goal = (
        f"causes(Cause, {literal(effects[0])})"
        if effects[0].startswith("event:")
        else f"caused_by({literal(effects[0])}, Cause)"
    )
    events = {event.id: event for event in read_events(c.view, [], "", None, None)}
    chain = (c.event(events[cause]) if cause in events else c.say(cause) for cause in ids)
    return Answer.of(
        "answered",
        f"Because of {'; and before that, '.join(chain)}.",
        ids,
        (f for found in causes for f in found.facts),
    )


def _why(c: Context, found: Sequence[Deed]) -> Answer:
    return (
        causes_of(c, [deed.event.id if deed.event else deed.facts[0].id for deed in found])
        if found
        else _unknown()
    )


def why_happened(c: Context, name: Words) -> Answer:
    return _why(c, _event(c, name))


def why_done(c: Context, patient: Words, verb: Words) -> Answer:
    return _why(c, _asked(c, verb, None, patient))


def why_did(c: Context, agent: Words, verb: Words, patient: Words | None = None) -> Answer:
    return _why(c, _asked(c, verb, agent, patient))


def deeds_of(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    c.goal = f"participant(Event, agent, {literal(who)}), event(Event, Kind, Time)"
    events = [e for e in read_events(c.view, [who], "", c.since, None) if who in e.agents]
    if not events:
        return Answer.of("unknown", f"Nothing that {c.say(who)} does is recorded.")
    return Answer.of(
        "answered", "\n".join(map(c.dated, events)), events, (f for e in events for f in e.facts)
    )
