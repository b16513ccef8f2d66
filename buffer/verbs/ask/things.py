"""Questions about things, their values and their past."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...common.ids import spelt_as_id
from ...common.names import plain_words
from ...common.results import show
from ...common.values import Value, read_decimal, to_engine
from ...errors import BadArgument, QueryError
from ..reads.history import read_history
from ..reads.neighborhood import read_neighborhood
from ..reads.numbers import read_aggregate, read_matches
from ..reads.reference import read_reference
from ..reads.state import read_identity, read_state
from ..reads.timeline import read_events
from ..rules import run_query
from . import places
from .answer import Answer, nothing_held
from .context import Context
from .parsing import Key, Words


def _spaced(attribute: str) -> str:
    return "location" if attribute == "in" else attribute.replace("_", " ")


def value(c: Context, key: Key) -> Answer:
    thing, words = c.key(key)
    attribute, swapped = c.spelling(words)
    state = read_state(c.view, thing, attribute)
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


def identity(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    merged = read_identity(c.view, thing)
    others = sorted({row for row in c.view.call("also_known_as", thing) if isinstance(row[0], str)})
    akas = list(dict.fromkeys(other for other, _ in others if other not in merged))
    named = c.say(thing)
    text = named + (f" ({', '.join(merged)})" if named != thing or len(merged) > 1 else "")
    text += f" is also known as {c.listed(akas)}." if akas else "."
    facts = [*merged.facts, *c.view.facts({seq for _, seq in others})]
    return Answer.of("answered", text, [*merged, *akas], facts)


def happened(c: Context, *parts: Any) -> Answer:
    involved = [c.thing(part) for part in parts if isinstance(part, Words)]
    limits = {part[0]: c.time(part[1]) for part in parts if not isinstance(part, Words)}
    if len(involved) + len(limits) < len(parts):
        raise QueryError("`since` and `until` may each be given once.")
    events = read_events(c.view, involved, "", limits.get("since"), limits.get("until"))
    if not events:
        return Answer.of("unknown", "No such event is known.")
    lines = []
    for event in events:
        line = "" if event.t is None else f"At {c.view.chronology.show(event.t)}: "
        line += c.say(event.id) + (f" ({show(event.kind)})" if event.kind is not None else "")
        for word, who in (("by", event.agents), ("to", event.patients)):
            line += f" {word} {c.listed(who)}" if who else ""
        lines.append(line)
    return Answer.of("answered", "\n".join(lines), events, (f for e in events for f in e.facts))


def history(c: Context, key: Key) -> Answer:
    thing, words = c.key(key)
    attribute = c.attribute(words)
    intervals = read_history(c.view, thing, attribute)
    if not intervals:
        return Answer.of("unknown", f"The {_spaced(attribute)} of {c.say(thing)} is never known.")
    said = (interval.sentence(say=c.say) for interval in intervals)
    facts = (fact for interval in intervals for fact in interval.facts)
    return Answer.of("answered", "\n".join(said), intervals, facts)


def about(c: Context, name: Words) -> Answer:
    found = read_neighborhood(c.view, c.thing(name))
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
    if not found:
        return Answer.of("unknown", f"Nothing is known to have {attribute} {op} {words.text}.")
    text = f"{c.listed(found)}."
    text += f" The rows conflict about {c.listed(found.conflicted)}." if found.conflicted else ""
    return Answer.of("conflicted" if found.conflicted else "answered", text, found, found.facts)


def goals(c: Context, text: str) -> Answer:
    rows = run_query(c.view, text)
    return Answer.of("answered" if rows else "unknown", str(rows), rows.rows, columns=rows.columns)
