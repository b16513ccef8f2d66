"""Questions about people: what they are like, whose kin, and when they appear, meet and die."""

from __future__ import annotations

import re
from typing import Any

from ...common.times import is_real
from ...common.values import to_python
from ...verbs.reads.state import read_state
from ..answer import Answer
from ..parsing import Key, Words
from ..word_forms import MEASURES, content_words, lemmas, says
from . import deeds, things
from .context import Context, Unfit, literal
from .family import death_of, key_goal, time_of
from .stays import span, stays, stays_said

_DEAD = {"dead": True, "deceased": True, "alive": False, "living": False}


def property_of(c: Context, words: Words, name: Words) -> Answer:
    thing = c.thing(name)
    if not c.attribute_of(thing, words.text) and not any(
        lemmas(word, "NOUN") for word in content_words(words.text)[-1:]
    ):
        raise Unfit
    return things.value(c, Key([(words.text, name)]))


def part_property(c: Context, quality: Words, name: Words, part: Words) -> Answer:
    """Such as "what colour are her eyes"."""
    thing = c.thing(name)
    key = c.attribute_of(thing, f"{part.text} {quality.text}") or c.attribute_of(thing, part.text)
    if key is None:
        raise Unfit
    return things.value(c, Key([(key, name)]))


def value(c: Context, name: Words, words: Words) -> Answer:
    return things.value(c, Key([(words.text, name)]))


def measure(c: Context, quality: Words, name: Words) -> Answer:
    if quality.text.lower() not in MEASURES:
        raise Unfit
    return things.value(c, Key([(MEASURES[quality.text.lower()], name)]))


def relative(c: Context, name: Words, words: Words) -> Answer:
    return value(c, name, words)


def related(c: Context, name: Words, other: Words) -> Answer:
    one, two = c.thing(name), c.thing(other)
    is_yes_or_no = not c.question.lower().startswith(("how", "what", "who"))
    if terms := [
        term for (term,) in c.solve(f"related({literal(one)}, {literal(two)}, As)", pack="kinship")
    ]:
        text = f"{c.say(one)} is {c.say(two)}'s {' and '.join(terms)}."
        return Answer.of(
            "answered",
            "Yes. " * is_yes_or_no + text,
            [True] if is_yes_or_no else terms,
            c.proof_facts(pack="kinship"),
        )
    goals = [(a, b, f"state({literal(a)}, Tie, {literal(b)})") for a, b in ((one, two), (two, one))]
    ties = [
        (a, tie, b)
        for a, b, goal in goals
        for (tie,) in c.solve(goal, only_if_any=True)
        if tie != "in"
    ]
    facts = [
        f
        for a, tie, b in ties
        for f in read_state(c.view, a, tie).facts
        if c.view.one("rep", f.value) == b
    ]
    said = "".join(f" {c.wording.claim(fact, subject=True)}." for fact in facts)
    if is_yes_or_no or not ties:
        return Answer.of("unknown", f"No tie of family is known between them.{said}", (), facts)
    return Answer.of("answered", said.strip(), [tie for _, tie, _ in ties], facts)


def is_relative(c: Context, name: Words, other: Words, words: Words) -> Answer:
    who, found = c.thing(name), value(c, other, words)
    if who in found.values:
        return Answer.of(found.status, f"Yes. {found.text}", [True], found.facts)
    is_only = (
        found.status == "answered"
        and all(not c.view.call("set_valued", f.attribute) for f in found.facts)
        and not content_words(words.text)[-1].startswith(
            ("grand", "aunt", "uncle", "cousin", "parent", "niece", "nephew")
        )
        and len(found.facts) == 1
        and says(found.facts[0].attribute, words.text)
    )
    if is_only:
        return Answer.of("answered", f"No. {found.text}", [False], found.facts)
    return Answer.of("unknown", f"Nothing says so. {found.text}", (), found.facts)


def _is_dead(c: Context, who: str, *, asks_dead: bool) -> Answer:
    c.goal = f"state({literal(who)}, alive, Value)"
    if death := death_of(c, who):
        when = time_of(c, death)
        if when and c.is_past and not c.is_timed and not asks_dead:
            text = f"Yes. {c.say(who)} was alive until {when[1]}."
            c.goal = key_goal(death)
            return Answer.of("answered", text, [True], [death])
        fate = f"died at {when[1]}" if when else "is dead"
        text = f"{'Yes' if asks_dead else 'No'}. {c.say(who)} {fate}."
        c.goal = key_goal(death)
        return Answer.of("answered", text, [asks_dead], [death])
    living = [read_state(c.view, who, key) for key in sorted(c.view.call("lives", who))]
    dies = c.view.axes.as_of < c.called.axes.as_of and [
        seq for dead, seq in c.called.at(frame=c.view.axes.frame).call("death") if dead == who
    ]
    later = time_of(c, c.view.fact(dies[0])) if dies else None
    if living or later:
        until = f", and dies at {later[1]}" if later else ""
        return c.of_states(
            f"{'No' if asks_dead else 'Yes'}. {c.say(who)} is alive{until}.",
            [not asks_dead],
            living,
        )
    return Answer.of(
        "unknown",
        f"No death is recorded for {c.say(who)}, and nothing says outright that they are alive.",
    )


def _speaks_of(c: Context, key: str, value: Any, quality: str) -> bool:
    if isinstance(value, bool):
        return says(key, quality)
    is_word = isinstance(value, str) and key not in ("name", "alias", "in")
    return is_word and says(c.say(value), quality)


def is_so(c: Context, name: Words, words: Words) -> Answer:
    """ "Is the door locked", "is the gem blue", "is he the thief"."""
    thing, quality = c.thing(name), " ".join(content_words(words.text))
    if not quality or len(quality.split()) > 3 or re.search(r"'s |s' ", words.text):
        raise Unfit
    if quality in _DEAD:
        return _is_dead(c, thing, asks_dead=_DEAD[quality])
    held = c.solve(f"during({literal(thing)}, Attribute, Value, From, To)")
    start, last = (c.ever_if_past().window or (c.view.axes.as_of,) * 2)[:2]
    verdicts = [
        (to_python(given) is not False, key, max(since, start))
        for key, given, since, until in sorted(held, key=lambda row: row[2])
        if since <= last and start < until and _speaks_of(c, key, to_python(given), quality)
    ]
    for is_true, key, time in sorted(verdicts, key=lambda verdict: not verdict[0])[:1]:
        state = read_state(c.view.at(as_of=time), thing, key)
        c.goal = f"state({literal(thing)}, {literal(key)}, Value)"
        since = f", from {c.when(time)}" if c.window and is_real(time) else ""
        claim = c.wording.claim(state.facts[0], subject=True)
        return c.of_states(f"{'Yes' if is_true else 'No'}: {claim}{since}.", [is_true], [state])
    return _otherwise(c, thing, name, words, quality)


def _otherwise(c: Context, thing: str, name: Words, words: Words, quality: str) -> Answer:
    if (
        (other := c.thing_if_any(words))
        and other != thing
        and c.is_someone(other)
        and c.is_someone(thing)
    ):
        if aka := [seq for each, seq in c.view.call("also_known_as", thing) if each == other]:
            return Answer.of(
                "answered",
                f"Yes. {c.say(thing)} is also known as {c.say(other)}.",
                [True],
                c.view.facts(aka),
            )
    elif other == thing:
        return Answer.of("answered", f"Yes. That is {c.say(thing)}.", [True])
    if words.text.lower().startswith(("the ", "a ")) and (
        done := deeds.deeds(c, quality.split()[0])
    ):
        people = list(dict.fromkeys(who for deed in done for who in deed.agents))
        facts = [fact for deed in done for fact in deed.facts]
        if thing in people:
            return Answer.of("answered", f"Yes. That is {c.listed(people)}.", [True], facts)
        if people:
            return Answer.of("unknown", f"Nothing says so. That is {c.listed(people)}.", (), facts)
    if (
        lemmas(quality.split()[0], "VERB")
        and quality.endswith(("ed", "en"))
        and deeds.deeds(c, quality, None, thing)
    ):
        raise Unfit  # it is a deed, and no quality
    # A value that others have under some attribute is ruled out by another value there.
    for key, _ in sorted(c.view.call("attribute_valued", quality)) if not c.window else ():
        state = read_state(c.view, thing, key)
        if state.status == "known" and key != "kind" and not c.view.call("set_valued", key):
            c.goal = f"state({literal(thing)}, {literal(key)}, Value)"
            return c.of_states(
                f"No: {c.wording.claim(state.facts[0], subject=True)}.", [False], [state]
            )
    return Answer.of("unknown", f"Nothing says whether {c.say(thing)} is {words.text}.")


def when_died(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    death = death_of(c, who)
    when = time_of(c, death) if death else None
    if death and not when and c.view.call("found_dead", death.seq):
        found = c.when(c.view.start_of(death.seq))
        text = f"{c.say(who)} is dead by {found}{c.told(death)}, but nothing says since when."
        c.goal = key_goal(death)
        return Answer.of("unknown", text, (), [death])
    if not (death and when):
        return Answer.of(
            "unknown",
            f"{c.say(who)} is dead, but nothing says since when."
            if death
            else f"No death is recorded for {c.say(who)}.",
        )
    c.goal = key_goal(death)
    return Answer.of(
        "answered", f"{c.say(who)} died at {when[1]}{c.told(death)}.", [when[0]], [death]
    )


def how_died(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    death = death_of(c, who)
    if key := c.attribute_of(who, "cause of death"):
        return things.value(c, Key([(key, name)]))
    return deeds.causes_of(c, [death.id]) if death else when_died(c, name)


def when_born(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    born = [c.view.fact(seq).attribute for each, _, seq in c.view.call("birth") if each == who]
    return things.value(c, Key([(born[0] if born else "born", name)]))


def _seen(c: Context, thing: str, word: str, place: str, time: Any, id: str) -> Answer:
    fact = c.fact_named(id)
    at = f" at {c.when(time)}" if is_real(time) and c.when(time) != c.say(place) else ""
    where = f"{'with' if c.is_someone(place) else 'in'} {c.say(place)}"
    values = [place] if c.question.lower().startswith("where") or not is_real(time) else [time]
    return Answer.of(
        "answered", f"{c.say(thing)} is {word} seen {where}{at}{c.told(fact)}.", values, [fact]
    )


def _sightings(c: Context, goal: str) -> list[Any]:
    """By place, and then in the log's order: as text, a:10 would come before a:9."""
    return sorted(c.solve(goal), key=lambda row: (row[0], c.fact_named(row[-1]).seq))


def first_seen(c: Context, name: Words) -> Answer:
    """In the order of the telling, which a flashback does not change."""
    thing = c.thing(name)
    found = _sightings(c, f"seen({literal(thing)}, Place, Time, Told, Id)")
    if not found:
        return Answer.of("unknown", f"{c.say(thing)} is never seen.")
    place, time, _, id = min(found, key=lambda row: (not is_real(row[2]), row[2], row[1]))
    return _seen(c, thing, "first", place, time, id)


def last_seen(c: Context, name: Words) -> Answer:
    thing = c.thing(name)
    found = _sightings(c, f"last_seen({literal(thing)}, Place, Time, Id)")
    return (
        _seen(c, thing, "last", *found[0])
        if found
        else Answer.of("unknown", f"{c.say(thing)} is never seen.")
    )


def _meeting(c: Context, name: Words, other: Words) -> tuple[str, Any, Answer]:
    one, two = c.thing(name), c.thing(other)
    found = [
        (t, p)
        for p, t in c.solve(f"met({literal(one)}, {literal(two)}, Place, Time)")
        if c.covers(t)
    ]
    if not found:
        return (
            "",
            None,
            Answer.of("unknown", f"Nothing puts {c.say(one)} and {c.say(two)} together."),
        )
    time, place = min(found)
    at = f" at {c.when(time)}" if is_real(time) and c.when(time) != c.say(place) else ""
    text = f"{c.say(one)} and {c.say(two)} are first together in {c.say(place)}{at}."
    states = [read_state(c.view.at(as_of=time), who, "in") for who in (one, two)]
    return place, time, c.of_states(text, [True], states)


def met(c: Context, name: Words, other: Words) -> Answer:
    found = _meeting(c, name, other)[2]
    return (
        Answer.of(found.status, f"Yes. {found.text}", [True], found.facts)
        if found.values
        else found
    )


def when_met(c: Context, name: Words, other: Words) -> Answer:
    place, time, found = _meeting(c, name, other)
    values = [place if c.question.lower().startswith("where") else time]
    return Answer.of(found.status, found.text, values, found.facts) if found.values else found


def whom_met(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    rows = sorted(c.solve(f"met({literal(who)}, Other, Place, Time)"), key=lambda row: row[2])
    others = list(dict.fromkeys(other for other, _, time in rows if c.covers(time)))
    text = (
        f"{c.say(who)} has met {c.listed(others)}."
        if others
        else f"{c.say(who)} is not known to meet anyone."
    )
    return Answer.of("answered" if others else "unknown", text, others)


def _when_staying(c: Context, thing: str, container: str, edge: str) -> Answer:
    found = [s for s in stays(c.ever(), thing, container) if edge == "start" or is_real(s.end)]
    word = "with" if c.is_someone(container) else "in"
    if not found:
        verb = f"be {word}" if edge == "start" else "leave"
        return Answer.of("unknown", f"{c.say(thing)} is never known to {verb} {c.say(container)}.")
    lines = (f"{c.say(thing)} is {word} {c.say(container)}{span(c, stay)}." for stay in found)
    return stays_said(c, lines, [t for stay in found if is_real(t := getattr(stay, edge))], found)


def when_in(c: Context, name: Words, place: Words) -> Answer:
    return _when_staying(c, c.thing(name), c.thing(place), "start")


def when_left(c: Context, name: Words, place: Words) -> Answer:
    return _when_staying(c, c.thing(name), c.thing(place), "end")


def when_got(c: Context, name: Words, what: Words) -> Answer:
    return _when_staying(c, c.thing(what), c.thing(name), "start")
