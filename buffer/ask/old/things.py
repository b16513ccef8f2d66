"""Questions about things, their values and their past."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...common.ids import spelt_as_id
from ...common.names import plain_words
from ...common.results import show
from ...common.times import ALWAYS
from ...common.values import Value, read_decimal, to_engine
from ...errors import BadArgument, QueryError
from ...verbs.reads.history import Interval, read_history
from ...verbs.reads.neighborhood import read_neighborhood
from ...verbs.reads.numbers import read_aggregate, read_matches
from ...verbs.reads.reference import read_reference
from ...verbs.reads.state import read_identity, read_state
from ...verbs.reads.timeline import read_events
from ...verbs.rules import prepared, run_query
from ...verbs.warnings import about_query
from ..answer import Answer, nothing_held
from ..parsing import Key, Words
from ..word_forms import says
from . import family, places
from .context import Context, literal


def _spaced(attribute: str) -> str:
    return "location" if attribute == "in" else attribute.replace("_", " ")


def _spells(c: Context, thing: str, attribute: str) -> list[Interval]:
    start = c.window.start if c.window else ALWAYS
    found = read_history(c.view, thing, attribute)
    return [s for s in found if s.values and (s.valid_to is None or s.valid_to > start)]


def _derived(c: Context, thing: str, attribute: str) -> Answer | None:
    """What is not stated of the thing itself: an age, kin, or a tie said the other way round."""
    if attribute == "age":
        return family.age(c, thing)
    if found := family.kin(c, thing, attribute):
        return found
    for key in sorted(c.view.call("used_attribute")):
        if not (key.endswith("_of") and says(key, attribute)):
            continue
        goal = f"state(Who, {literal(key)}, {literal(thing)})"
        if others := [who for (who,) in c.solve(goal, only_if_any=True)]:
            text = f"The {_spaced(attribute)} of {c.say(thing)} is {c.listed(others)}."
            return c.of_states(text, others, [read_state(c.view, who, key) for who in others])
    return None


def value(c: Context, key: Key) -> Answer:
    thing, words = c.key(key)
    attribute, swapped = c.spelling(words)
    state = read_state(c.view, thing, attribute)
    if state.status == "unknown" and not swapped and (other := c.attribute_of(thing, words)):
        attribute, state = other, read_state(c.view, thing, other)
    c.goal = f"state({literal(thing)}, {literal(attribute)}, Value)"
    if state.status == "unknown" and not swapped and (derived := _derived(c, thing, attribute)):
        return derived
    if c.window and len(spells := _spells(c, thing, attribute)) > 1:
        values = dict.fromkeys(each for spell in spells for each in spell.values)
        lines = (spell.sentence(say=c.say) for spell in spells)
        return Answer.of("answered", "\n".join(lines), values, (f for s in spells for f in s.facts))
    if swapped or (attribute == "contents" and places.holds_anything(c, thing)):
        return places.contents_of(c, thing)
    subject = f"The {_spaced(attribute)} of {c.say(thing)}"
    if not state.values:
        return nothing_held(state, subject)
    if state.status == "known":
        return Answer.of(
            "answered", f"{subject} is {c.listed(state.values)}.", state.values, state.facts
        )
    facts = state.conflicting or state.facts
    text = f"{subject} is {state.status}: {c.listed((fact.value for fact in facts), 'or')}."
    return Answer.of(state.status, text, state.values, facts)


def _description(c: Context, thing: str) -> list[str]:
    keys = sorted(set(c.view.call("has_key", thing)) - {"name", "same_as", "aka"})
    states = ((key, read_state(c.view, thing, key)) for key in keys)
    return [f"  {_spaced(key)}: {c.listed(state.values)}" for key, state in states if state.values]


def identity(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    merged = read_identity(c.view, thing)
    others = sorted({row for row in c.view.call("also_known_as", thing) if isinstance(row[0], str)})
    akas = list(dict.fromkeys(other for other, _ in others if other not in merged))
    named = c.say(thing)
    c.goal = f"state({literal(thing)}, Attribute, Value)"
    text = named + (f" (recorded under {len(merged)} ids)" if len(merged) > 1 else "")
    text += f" is also known as {c.listed(akas)}." if akas else "."
    text += "".join(f"\n{line}" for line in _description(c, thing))
    facts = [*merged.facts, *c.view.facts({seq for _, seq in others})]
    return Answer.of("answered", text, [*merged, *akas], facts)


def happened(c: Context, *parts: Any) -> Answer:
    involved = [c.thing(part) for part in parts if isinstance(part, Words)]
    limits = {part[0]: c.time(part[1]) for part in parts if not isinstance(part, Words)}
    if len(involved) + len(limits) < len(parts):
        raise QueryError("`since` and `until` may each be given once.")
    view = c.view.at(as_of=c.called.axes.as_of) if c.edge == "later" else c.view
    since = limits.get("since", c.since if c.window or c.edge or c.has_instant else None)
    events = read_events(view, involved, "", since, limits.get("until"))
    c.goal = "event(Event, Kind, Time)" + "".join(
        f", participant(Event, _, {literal(who)})" for who in involved
    )
    lines = [(ALWAYS if event.t is None else event.t, c.dated(event)) for event in events]
    facts = [fact for event in events for fact in event.facts]
    for thing in involved if involved or not c.window else sorted(c.view.call("located")):
        for spell in read_history(view, thing, "in") if not thing.startswith("event:") else ():
            start = spell.valid_from
            if (
                spell.facts
                and start is not None
                and (since or ALWAYS) <= start <= limits.get("until", start)
            ):
                lines.append(
                    (start, f"At {c.when(start)}: {c.wording.claim(spell.facts[0], subject=True)}")
                )
                facts += spell.facts
    if not lines:
        return Answer.of("unknown", "No such event is known.")
    lines.sort(key=lambda line: line[0])
    return Answer.of("answered", "\n".join(line for _, line in lines), events, facts)


def history(c: Context, key: Key) -> Answer:
    thing, words = c.key(key)
    attribute = c.attribute(words)
    c.goal = f"during({literal(thing)}, {literal(attribute)}, Value, From, To)"
    intervals = read_history(c.view, thing, attribute)
    if not intervals:
        return Answer.of("unknown", f"The {_spaced(attribute)} of {c.say(thing)} is never known.")
    said = (interval.sentence(say=c.say) for interval in intervals)
    facts = (fact for interval in intervals for fact in interval.facts)
    return Answer.of("answered", "\n".join(said), intervals, facts)


def about(c: Context, name: Words) -> Answer:
    found = read_neighborhood(c.view, c.thing(name))
    c.goal = f"state({literal(found.entity)}, Attribute, Value)"
    if not (found.state or found.neighbors or found.unresolved):
        return Answer.of("unknown", f"Nothing is known of {c.say(found.entity)}.")
    lines = [c.say(found.entity)]
    for attribute in dict.fromkeys(fact.attribute for fact in found.state):
        held = c.listed(fact.value for fact in found.state if fact.attribute == attribute)
        if attribute == "same_as":
            held = ", ".join(read_identity(c.view, found.entity)[1:])
        disputed = (found.entity, attribute) in found.conflicted
        lines.append(f"  {_spaced(attribute)}: {held}{' (conflicted)' if disputed else ''}")
    lines += [f"  {_spaced(key.attribute)}: unresolved" for key in found.unresolved]
    if found.neighbors:
        more = f", and {found.truncated} more" if found.truncated else ""
        lines.append(f"  near: {', '.join(c.say(near.entity) for near in found.neighbors)}{more}")
    return Answer.of("answered", "\n".join(lines), [found], found.state)


def total(c: Context, what: Words, name: Words) -> Answer:
    container, attribute = c.thing(name), c.attribute(what.text)
    found = read_aggregate(c.view, container, attribute, "sum", recursive=False)
    parts = f"state(X, in, {literal(container)}), state(X, {literal(attribute)}, N)"
    c.goal = f"Total = sum(N) {{ {parts} }}"
    subject = f"The total {_spaced(attribute)} in {c.say(container)}"
    if not found.members:
        status = "unresolved" if found.unresolved else "unknown"
        return Answer.of(status, f"{subject} is {status}.")
    text = f"{subject} is {show(found.value)}."
    text += f" That leaves out {c.listed(found.missing)}, with none known." if found.missing else ""
    text += f" The rows conflict about {c.listed(found.conflicted)}." if found.conflicted else ""
    text += " There may be more inside." if found.unresolved else ""
    return Answer.of(
        "conflicted" if found.conflicted else "answered", text, [found.value], found.facts
    )


def _meaning(c: Context, attribute: str, words: Words) -> Value:
    """The value that typed words stand for: the likeliest that anything holds."""
    text = words.text
    if not words.quoted:
        if text.lower() in ("true", "false"):
            return to_engine(text.lower() == "true")
        with suppress(BadArgument):
            return to_engine(read_decimal(text))

    def meanings() -> Iterator[str | None]:
        yield spelt_as_id(text)
        yield read_reference(c.home, text).entity_id
        yield from sorted(c.view.reasoner.spellings.spelt_as(attribute, plain_words(text)))

    return next((m for m in meanings() if m and c.view.call("matching", attribute, "==", m)), text)


def which(c: Context, what: Words, op: str, words: Words) -> Answer:
    attribute = c.attribute(what.text)
    meant = _meaning(c, attribute, words)
    try:
        found = read_matches(c.view, attribute, op, meant)
    except BadArgument as error:
        raise QueryError(str(error)) from None
    c.goal = (
        f"state(Thing, {literal(attribute)}, Value), Value {op.replace('==', '=')} {literal(meant)}"
    )
    if not found:
        return Answer.of("unknown", f"Nothing is known to have {attribute} {op} {words.text}.")
    text = f"{c.listed(found)}."
    text += f" The rows conflict about {c.listed(found.conflicted)}." if found.conflicted else ""
    return Answer.of("conflicted" if found.conflicted else "answered", text, found, found.facts)


def describe(c: Context, name: Words) -> Answer:
    return identity(c, name)


def goals(c: Context, text: str) -> Answer:
    query = prepared(c.view, text)
    rows, warnings = run_query(c.view, query), list(map(str, about_query(c.view, query)))
    status = "answered" if rows else "unknown"
    return Answer.of(status, str(rows), rows.rows, columns=rows.columns, warnings=warnings)
