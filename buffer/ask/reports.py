"""Questions that ask for a report: a route, events, a history, a total or a description."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..common.results import show
from ..common.values import to_python
from ..errors import QueryError
from ..text import clipped
from ..verbs.reads.history import read_history
from ..verbs.reads.neighborhood import read_neighborhood
from ..verbs.reads.numbers import read_aggregate
from ..verbs.reads.space import with_passages
from ..verbs.reads.state import read_identity, read_state
from ..verbs.reads.timeline import Event, read_event
from . import times
from .answer import Answer
from .compiling import Compiler
from .context import Context, words_of
from .goals import Goal, either, joined, literal, tidied
from .paraphrases import plain
from .terms import attribute_named, owner_of
from .tree import Clause, Noun, Phrase, Quality, Role, Wh, walk

_WAYS = ("path", "route", "way")
_LABELS = ("name", "same_as", "aka")


def goals(compiler: Compiler, clause: Clause) -> Iterator[Goal]:
    """Yield the goals of a clause, if it asks for a report."""
    c, clause, out = compiler.c, plain(times.titled(compiler.c, clause)), list[str]()
    verb, subject, what = clause.verb, clause.role("subject"), clause.role("object")
    names = {role.name for role in clause.roles}
    noun = what if isinstance(what, Noun) and (verb == "list" or subject == Wh("what")) else None

    def goal(name: str, *terms: str, then: str = "", report: Any) -> Goal:
        scope = times.instant(times.under(compiler, clause, c.scope, out, is_main=True))
        text = tidied(joined([*out, scope.atom(name, *terms)])) + then
        return Goal(text, "values", clause, report)

    one = compiler.terms.one
    if "why" not in names and (way := _way(clause, noun)):
        ends = one(way[1]), one(way[2])
        terms = [literal(end) for end in ends]
        said = partial(_route, c, way[0], ends)
        yield goal("way_step", way[0], *terms, "Step", "Answer", then=" order by Step", report=said)
        if way[0] == "open":
            yield goal("way_blocked", *terms, "Place", "Reason", report=partial(_blocked, c, ends))
    elif verb == "happen" and subject == Wh("what") and names <= {"subject", "to", "with"}:
        things = [literal(one(role.value)) for role in clause.roles if role.name != "subject"]
        scope = times.under(compiler, clause, c.scope, out, is_main=True)
        since = scope.since if not any(each.relation == "at" for each in clause.limits) else ""
        out.append(
            scope.atom("happening", f"[{joined(things)}]", since or "-4e18", "Answer", "From")
        )
        out += [f"From > {scope.after}"] if scope.after else []
        yield Goal(f"{tidied(joined(out))} order by From", "values", clause, partial(_events, c))
    elif noun and noun.lemma == "history" and (key := _key(noun)):
        thing, attribute = one(key[1]), attribute_named(key[0])
        if attribute.swapped:
            raise QueryError(
                f"That is stored the other way round, as `{attribute.attribute}` on the thing "
                "held. Ask about that thing's location, or `what does SOMEONE have`."
            )
        terms = [literal(thing), literal(attribute.attribute), "Value", "From", "To"]
        yield goal("during", *terms, report=partial(_history, c, thing, attribute.attribute))
    elif noun and noun.text.lower().startswith("total ") and (box := _role(clause, noun, "in")):
        scope = times.instant(times.under(compiler, clause, c.scope, out, is_main=True))
        thing, name = one(box), attribute_named(noun.text.partition(" ")[2]).attribute
        inside = scope.atom("state", "_X", "in", literal(thing))
        parts = f"{inside}, {scope.atom('state', '_X', literal(name), '_N')}, is_number(_N)"
        out += [f"Answer = sum(_N) {{ {parts} }}", f"0 < count {{ {parts} }}"]
        yield Goal(tidied(joined(out)), "count", clause, partial(_total, c, thing, name))
    elif pair := _related(compiler.mutual(clause)):
        yield from compiler.goals(clause, c.scope)
        ends = one(pair[0]), one(pair[1])  # with no tie of family, any other will do
        scope = times.instant(times.under(compiler, clause, c.scope, out, is_main=True))
        ways = [
            [scope.atom("state", literal(a), "Answer", literal(b))] for a, b in (ends, ends[::-1])
        ]
        text = tidied(joined([*out, either(ways), 'Answer != "in"']))
        yield Goal(f"{text} order by Answer", "values", clause, partial(_ties, c, ends))
    elif verb in ("look", "be") and clause.role("like") == Wh("what"):
        thing = one(subject)
        terms = [verb, literal(thing), "Attribute", "Answer"]
        said = partial(_traits, c, thing)
        yield goal("trait_of", *terms, then=" order by Attribute, Answer", report=said)
    elif verb == "describe":
        thing = one(what or subject)
        terms = [literal(thing), "Attribute", "Value"]
        yield goal("described_by", *terms, report=partial(_about, c, thing))
    elif verb == "be" and isinstance(subject, Wh) and names == {"subject", "object"}:
        is_set = isinstance(what, Noun) and (what.is_plural or c.knows("noun_fits", what.lemma))
        if what and (words := words_of(what)) and not is_set:
            terms = [literal(thing := c.thing(words)), "Answer", "Rank"]
            said = partial(_identity, c, thing)
            yield goal("goes_by_id", *terms, then=" order by Rank", report=said)
    elif verb in ("list", "count") and isinstance(what, Noun) and what.lemma not in _WAYS:
        asked = replace(what, determiner="which" if verb == "list" else "how many")
        asked = replace(asked, lemma="object") if what.lemma == "thing" else asked
        yield from compiler.goals(
            replace(clause, verb="be", roles=(Role("subject", asked),)), c.scope
        )


def _role(clause: Clause, noun: Noun | None, name: str) -> Phrase | None:
    """Return a role of a clause or of its noun, which a reading may have given to either."""
    return next(
        (r.value for r in (*clause.roles, *(noun.roles if noun else ())) if r.name == name), None
    )


def _related(clause: Clause) -> tuple[Phrase, Phrase] | None:
    """Return the two of "how is Ada related to Bo"."""
    one, other = clause.role("subject"), clause.role("to")
    is_asked = clause.role("quality") == Quality("related") and clause.role("how") == Wh("how")
    return (one, other) if one and other and is_asked and not clause.is_negated else None


def _ties(c: Context, ends: tuple[str, str], rows: list[Any]) -> Answer:
    ties = [row[0] for row in rows]
    facts = [
        fact
        for one, other in (ends, ends[::-1])
        for tie in ties
        for fact in read_state(c.view, one, tie).facts
        if c.view.one("rep", fact.value) == other
    ]
    said = " ".join(f"{c.wording.claim(fact, subject=True)}." for fact in facts)
    return Answer.of("answered" if ties else "unknown", said or "No tie is known.", ties, facts)


def _key(history: Noun) -> tuple[str, Phrase] | None:
    owned = owner_of(history)
    return owner_of(owned[1]) if owned and isinstance(owned[1], Noun) else None


def _way(clause: Clause, noun: Noun | None) -> tuple[str, Phrase, Phrase] | None:
    """Return which way a clause asks for, from where, and to where."""
    start, end = _role(clause, noun, "from"), _role(clause, noun, "to")
    subject, asks = clause.role("subject"), {*walk(clause)}
    if clause.modal == "can" and subject and not start and clause.verb in ("reach", "get"):
        target = end or clause.role("object")
        return ("open", subject, target) if target else None
    if start and Quality("far", "how") in asks and not end and subject:
        return "quickest", subject, start
    if start and end and noun and noun.lemma in _WAYS:
        return "shortest" if clause.verb == "list" else "quickest", start, end
    if start and end and asks & {Wh("how"), Quality("far", "how"), Quality("long", "how")}:
        return ("quickest", start, end) if clause.tense == "present" else None
    return None


def _route(c: Context, which: str, ends: tuple[str, str], rows: list[Any]) -> Answer:
    if not rows:
        return Answer.of("unknown", f"No way is known from {c.say(ends[0])} to {c.say(ends[1])}.")
    places = with_passages(c.view, tuple(place for _, place in rows))
    text = ("Yes: " if which == "open" else "") + " -> ".join(map(c.say, places))
    if which == "quickest":
        takes = [str(fact.details["takes"]) for fact in places.facts if "takes" in fact.details]
        least = "" if len(takes) == len(places.facts) else "at least "
        text = f"{len(places) - 1} step{'s' * (len(places) != 2)}: {text}."
        text += f" It takes {least}{' and '.join(takes)}." if takes else ""
    return Answer.of("answered", text, places, places.facts)


def _blocked(c: Context, ends: tuple[str, str], rows: list[Any]) -> Answer:
    reasons = "; ".join(f"{c.say(place)}: {c.say(reason)}" for place, reason in rows)
    (way,) = c.view.call_hooked("route", *(c.view.one("map_position", end) for end in ends))
    text = f"No. The way is {' -> '.join(map(c.say, way.parts))}, and it is blocked at {reasons}."
    return Answer.of("answered", text, (), with_passages(c.view, way.parts).facts)


def _events(c: Context, rows: list[Any]) -> Answer:
    events, facts, lines = [], [], []
    for what, time in rows:
        if what.startswith("a:"):
            facts.append(move := c.view.fact(c.view.one("row_called", what)))
            lines.append(f"At {c.when(time)}: {c.wording.claim(move, subject=True)}")
        else:
            events.append(event := read_event(c.view, what))
            facts += event.facts
            lines.append(_dated(c, event))
    status = "answered" if rows else "unknown"
    return Answer.of(status, "\n".join(lines) or "No such event is known.", events, facts)


def _event(c: Context, event: Event) -> str:
    name, kind = c.say(event.id), show(event.kind)
    line = name + (
        f" ({kind})" if event.kind is not None and kind.lower() not in name.lower() else ""
    )
    doers = ("with" if event.kind == "scene" else "by", event.agents)
    is_said = event.kind in ("speech", "passage")
    for word, who in (
        (doers, ("to", event.patients)) if is_said else (("of", event.patients), doers)
    ):
        line += f" {word} {c.listed(who)}" if who else ""
    return line


def _dated(c: Context, event: Event) -> str:
    words = next(
        (
            f": “{clipped(f.value, 200)}”"
            for f in event.facts
            if f.attribute in ("text", "summary") and isinstance(f.value, str)
        ),
        "",
    )
    return ("" if event.t is None else f"At {c.when(event.t)}: ") + _event(c, event) + words


def _spaced(attribute: str) -> str:
    return "location" if attribute == "in" else attribute.replace("_", " ")


def _history(c: Context, thing: str, attribute: str, rows: list[Any]) -> Answer:
    if not (intervals := read_history(c.view, thing, attribute)):
        return Answer.of("unknown", f"The {_spaced(attribute)} of {c.say(thing)} is never known.")
    said = (interval.sentence(say=c.say) for interval in intervals)
    facts = (fact for interval in intervals for fact in interval.facts)
    return Answer.of("answered", "\n".join(said), intervals, facts)


def _total(c: Context, container: str, attribute: str, rows: list[Any]) -> Answer:
    found = read_aggregate(c.view, container, attribute, "sum", recursive=False)
    subject = f"The total {_spaced(attribute)} in {c.say(container)}"
    if not rows:
        status = "unresolved" if found.unresolved else "unknown"
        return Answer.of(status, f"{subject} is {status}.")
    text = f"{subject} is {show(found.value)}."
    text += f" That leaves out {c.listed(found.missing)}, with none known." if found.missing else ""
    text += f" The rows conflict about {c.listed(found.conflicted)}." if found.conflicted else ""
    text += " There may be more inside." if found.unresolved else ""
    status = "conflicted" if found.conflicted else "answered"
    return Answer.of(status, text, [found.value], found.facts)


def _about(c: Context, thing: str, rows: list[Any]) -> Answer:
    if not rows:
        return Answer.of("unknown", f"Nothing is known of {c.say(thing)} but the name.")
    found, lines = read_neighborhood(c.view, thing), [c.say(thing)]
    for attribute in dict.fromkeys(fact.attribute for fact in found.state):
        held = c.listed(fact.value for fact in found.state if fact.attribute == attribute)
        if attribute == "same_as":
            held = ", ".join(read_identity(c.view, found.entity)[1:])
        disputed = (found.entity, attribute) in found.conflicted
        lines.append(f"  {_spaced(attribute)}: {held}{' (conflicted)' if disputed else ''}")
    lines += [f"  {_spaced(key.attribute)}: unresolved" for key in found.unresolved]
    near = [each.entity for each in found.neighbors if not c.view.call("happened", each.entity)]
    if near:
        more = f", and {found.truncated} more" if found.truncated else ""
        lines.append(f"  near: {', '.join(dict.fromkeys(map(c.say, near)))}{more}")
    if events := len(found.neighbors) - len(near):
        lines.append(f"  events: {events}{' or more' if found.truncated else ''}")
    return Answer.of("answered", "\n".join(lines), [found], found.state)


def _traits(c: Context, thing: str, rows: list[Any]) -> Answer:
    if not rows:
        return Answer.of("unknown", f"Nothing shows what {c.say(thing)} is like.")
    states = {key: read_state(c.view, thing, key) for key, _ in rows}
    text = c.say(thing)
    for key, state in states.items():
        text += f"\n  {_spaced(key)}: {c.listed(state.values)}"
        text += " (conflicted)" if state.conflicting else ""
    values = [to_python(value) for value in dict.fromkeys(value for _, value in rows)]
    return Answer.of("answered", text, values, (f for s in states.values() for f in s.facts))


def _identity(c: Context, thing: str, rows: list[Any]) -> Answer:
    state = [f for f in read_neighborhood(c.view, thing).state if f.attribute not in _LABELS]
    if len(rows) < 2 and all(f.attribute == "kind" and f.value == "person" for f in state):
        return Answer.of("unknown", f"Nothing is known of {c.say(thing)} but the name.")
    merged, akas = read_identity(c.view, thing), [name for name, rank in rows if rank == 2]
    text = c.say(thing) + (f" (recorded under {len(merged)} ids)" if len(merged) > 1 else "")
    text += f" is also known as {c.listed(akas)}." if akas else "."
    for key in sorted({fact.attribute for fact in state}):
        text += f"\n  {_spaced(key)}: {c.listed(f.value for f in state if f.attribute == key)}"
    aliases = c.view.facts({seq for _, seq in c.view.call("also_known_as", thing)})
    return Answer.of("answered", text, [name for name, _ in rows], [*merged.facts, *aliases])
