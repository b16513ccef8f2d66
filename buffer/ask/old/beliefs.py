"""Questions about what someone thinks of one matter, when they learn it, and who lied."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...common.times import is_real
from ...common.values import to_engine, to_python
from ...verbs.reads.state import read_state
from ...verbs.reads.truth import read_knowers
from ...world.models import Fact
from ..answer import Answer
from ..parsing import Phrase, Words
from ..word_forms import content_words, is_verb, says
from . import company, deeds, lives, places
from .context import Context, Unfit, literal


class Point(NamedTuple):
    """A fact that someone may know. With no `value`, it stands for the true value."""

    entity: str
    key: str
    value: Any = None


def _of_deeds(found: Sequence[deeds.Deed], agent: str | None = None) -> list[Point]:
    return [
        Point(*deed.key, agent or who)
        for deed in found
        for who in deed.agents
        if deed.key[0] != who
    ] + [
        Point(*d.key, d.patients[0])
        for d in found
        if d.agents and d.key[0] == d.agents[0] == (agent or d.agents[0])
    ]


def _as_role(c: Context, who: str, words: Words) -> list[Point]:
    quality = " ".join(content_words(words.text))
    if quality in ("dead", "alive"):
        spellings = sorted(c.view.call("life_spelling", who, quality), key=str)
        others = [(key, to_python(value)) for key, value in spellings]
        return list(dict.fromkeys(Point(who, *k) for k in [("alive", quality == "alive"), *others]))
    points = [Point(who, key, True) for key in c.view.call("used_attribute") if says(key, quality)]
    points += [
        Point(who, key, value) for key, value in sorted(c.view.call("attribute_valued", quality))
    ]
    if other := c.thing_if_any(words):
        points += [
            Point(a, key, b) for key in ("aka", "same_as") for a, b in ((who, other), (other, who))
        ]
    done = _of_deeds(deeds.deeds(c, quality), who) if " " not in quality else []
    return [*done, *points] or [Point(who, quality.replace(" ", "_"), True)]


def _points(c: Context, matter: Phrase) -> list[Point]:
    form, parts = matter
    if form in ("doer", "done"):
        *agent, verb, patient = parts
        if not is_verb(verb.text):
            raise Unfit
        who = c.thing(agent[0]) if agent else None
        return _of_deeds(deeds.deeds(c, verb.text, None, c.thing(patient)), who)
    thing = c.thing(parts[0])
    if form == "whereabouts":
        return [Point(thing, "in")]
    if form in ("placed", "held"):
        ends = thing, c.thing(parts[1])
        return [Point(ends[form == "held"], "in", ends[form == "placed"])]
    if form == "has_role":
        return _as_role(c, thing, parts[1])
    if form == "property":
        return [Point(thing, c.attribute_of(thing, parts[1].text) or c.attribute(parts[1].text))]
    keys = sorted(set(c.view.call("has_key", thing)) - set(c.view.call("label")))
    about = [
        Point(thing, key, value) for key in keys for value in read_state(c.view, thing, key).values
    ]
    if thing.startswith("event:"):  # to know who stole it is to know of the theft
        kind = read_state(c.view, thing, "kind").value
        about += (
            _of_deeds(deeds.deeds(c, kind)) if isinstance(kind, str) and content_words(kind) else []
        )
    return about


def _knowers(c: Context, point: Point) -> Any:
    values = () if point.value is None else (to_engine(point.value),)
    return read_knowers(c.view, point.entity, point.key, values, c.outer)


def _state_goal(point: Point, frame: str) -> str:
    value = "Value" if point.value is None else literal(to_engine(point.value))
    return f"state({literal(point.entity)}, {literal(point.key)}, {value}) @(frame={frame})"


def knowers(c: Context, matter: Phrase) -> Answer:
    points = _points(c, matter)
    found = [_knowers(c, point) for point in points]
    people = sorted({who for each in found for who in each})
    c.goal = f"observer(Who, _Mind), {_state_goal(points[0], '_Mind')}" if points else None
    if not people:
        return Answer.of("unknown", "Nobody is known to know that.")
    verb = (
        "think"
        if any(
            word in c.question.lower() for word in (" think", " thought", " believe", " suspect")
        )
        else "know"
    )
    text = f"{c.listed(people)} {verb}{'s' * (len(people) == 1)} that."
    return Answer.of("answered", text, people, (fact for each in found for fact in each.facts))


def ignorers(c: Context, matter: Phrase) -> Answer:
    known = knowers(c, matter).values
    people = sorted({who for who, _ in c.view.call("observer")} - set(known))
    if not people:
        return Answer.of("unknown", "Nobody whose mind is recorded lacks that.")
    return Answer.of("answered", f"Of those whose minds are recorded: {c.listed(people)}.", people)


def _holds(c: Context, frame: str, point: Point) -> Any:
    """The mind's own state of that key, if it agrees."""
    wanted = (
        read_state(c.view, point.entity, point.key).values if point.value is None else [point.value]
    )
    state = read_state(c.view.at(frame=frame), point.entity, point.key)
    is_within = (
        point.key == "in"
        and point.value
        and point.value in {row[1] for row in c.view.at(frame=frame).call("chain", point.entity)}
    )
    return state if is_within or any(value in state.values for value in wanted) else None


def _on_whose_word(c: Context, fact: Fact) -> str:
    return f", having heard it from {c.say(fact.heard_from)}" if fact.heard_from else ""


def does_know(c: Context, name: Words, matter: Phrase) -> Answer:
    who = c.thinker(name)
    if (
        matter.form == "topic"
        and " know " in c.question.lower()
        and " about " not in c.question.lower()
        and c.is_someone(c.thing(matter.parts[0]))
    ):
        return lives.met(c, name, matter.parts[0])
    points, frame = _points(c, matter), c.recorded_mind(who)
    if not points:
        return Answer.of("unknown", "Nothing that is recorded says so.")
    c.goal = _state_goal(points[0], frame)
    for point in points:
        if state := _holds(c, frame, point):
            c.goal, fact = _state_goal(point, frame), state.facts[0]
            since = f", since {c.when(fact.valid_from)}" if fact.valid_from is not None else ""
            truth = read_state(c.view, point.entity, point.key)
            is_wrong = (
                point.value is not None
                and truth.values
                and point.value not in truth.values
                and point.key != "in"
                and not c.view.call("set_valued", point.key)
            )
            wrong = f" But it is {c.listed(truth.values)}." if is_wrong else ""
            claim = c.wording.claim(fact, subject=True)
            text = f"Yes. {c.say(who)} holds that {claim}{since}{_on_whose_word(c, fact)}.{wrong}"
            return Answer.of("answered", text, [True], state.facts)
    if c.is_past and not c.window and (learned := when_learns(c, name, matter)).values:
        return Answer.of("answered", f"Yes. {learned.text}", [True], learned.facts)
    instead = [
        read_state(c.view.at(frame=frame), *point[:2]) for point in points if matter.form != "topic"
    ]
    facts = [fact for state in instead for fact in state.facts][:1]
    if not facts and c.view.at(frame=frame).call("has_speeches"):
        text = f"{c.say(who)} is not shown to see that, but may be told: speeches are not read."
        return Answer.of("unknown", text)
    text = (
        f"No. {c.say(who)} thinks that {c.wording.claim(facts[0], subject=True)}"
        f"{_on_whose_word(c, facts[0])}."
        if facts
        else f"No. It is not among what {c.say(who)} knows."
    )
    return Answer.of("answered", text, [False], facts)


def when_learns(c: Context, name: Words, matter: Phrase) -> Answer:
    who = c.thinker(name)
    points, frame, found = _points(c, matter), c.recorded_mind(who), []
    for point in points:
        key = f"{literal(point.entity)}, {literal(point.key)}"
        goal = f"during({key}, Value, From, _) @(frame={frame})"
        for _, start in c.solve(goal, only_if_any=True):
            if start <= c.view.axes.as_of and (state := _holds(c.at(start), frame, point)):
                found.append((start, state.facts[0]))
    if not found:
        return Answer.of("unknown", f"{c.say(who)} is never shown to learn that.")
    time, fact = min(found, key=lambda each: each[0])
    when = f"at {c.when(time)}{c.told(fact)}" if is_real(time) else "from the start"
    claim = c.wording.claim(fact, subject=True)
    text = f"{c.say(who)} holds that {claim}, first {when}{_on_whose_word(c, fact)}."
    return Answer.of("answered", text, [time] if is_real(time) else [], [fact])


def thinks_where(c: Context, name: Words, what: Words) -> Answer:
    return c.according_to(name, lambda: places.where(c, what))


def thinks_holder(c: Context, name: Words, what: Words) -> Answer:
    return c.according_to(name, lambda: company.holder(c, what))


def thinks_who(c: Context, name: Words, verb: Words, what: Words) -> Answer:
    return c.according_to(name, lambda: deeds.who_did(c, verb, what))


def thinks_value(c: Context, name: Words, what: Words, words: Words) -> Answer:
    return c.according_to(name, lambda: lives.value(c, what, words))


def _lies(c: Context, only: str | None) -> Answer:
    c.goal = f"lied({literal(only) if only else 'Who'}, Thing, Attribute, Value)"
    known = {seq for _, seq in c.view.call("lie")}
    said = [
        (who, c.view.fact(seq))
        for who, seq in sorted(c.view.call("untruth"))
        if only in (None, who)
    ]
    said = [
        (who, fact) for who, fact in said if fact.valid_from is None or c.covers(fact.valid_from)
    ]
    lines = [
        f"{c.say(who)} said that {c.wording.claim(fact, subject=True)}, "
        + (
            "and knew otherwise."
            if fact.seq in known
            else "which was not so; nothing shows that they knew it."
        )
        for who, fact in said
    ]
    liars = list(dict.fromkeys(who for who, fact in said if fact.seq in known))
    text = "\n".join(lines) or "Nothing that is said is shown to be a lie."
    return Answer.of(
        "answered" if liars else "unknown",
        text,
        [True] if only and liars else liars,
        (f for _, f in said),
    )


def liars(c: Context) -> Answer:
    return _lies(c, None)


def did_lie(c: Context, name: Words) -> Answer:
    return _lies(c, c.thing(name))
