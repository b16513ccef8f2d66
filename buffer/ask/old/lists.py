"""Questions that ask for a list or a count."""

from __future__ import annotations

from collections.abc import Callable

from ...common.results import show
from ...common.times import AFTER_ALL
from ...verbs.continuity import read_findings
from ...verbs.reads.state import read_state
from ..answer import Answer
from ..parsing import Words
from ..word_forms import content_words, lemmas, says
from . import lives
from .context import Context, Unfit, literal
from .stays import stays

_PEOPLE = {"character", "person", "people", "cast", "everyone", "everybody"}
_PLACES = {"place", "location", "setting"}
_THINGS = {"thing", "object", "item", "prop"}
_MOST_NAMED = 200


def _of_kind(c: Context, words: Words) -> list[str]:
    noun = [word for word in content_words(words.text) if word not in ("all", "main", "different")]
    forms = {noun[-1], *lemmas(noun[-1], "NOUN")} if len(noun) == 1 else set()
    every = sorted(c.view.call("character_or_thing"))
    tests: list[tuple[set[str], str, Callable[[str], bool]]] = [
        (_PEOPLE, "is_person(X)", c.is_someone),
        (_PLACES, "is_place(X)", lambda each: bool(c.view.call("is_place", each))),
        (_THINGS, 'starts_with(X, "obj:")', lambda each: each.startswith("obj:")),
    ]
    for nouns, goal, test in tests:
        if forms & nouns:
            c.goal = f"same(X, X), {goal}"
            return list(filter(test, every))
    if "event" in forms:
        return [event for (event,) in c.solve("event(Event, _, _)")]
    kinds = {
        kind for (kind,) in c.solve("state(_, kind, Kind)") if says(show(kind), " ".join(noun))
    }
    if not kinds:
        raise Unfit
    return [
        thing for kind in sorted(kinds) for (thing,) in c.solve(f"state(X, kind, {literal(kind)})")
    ]


def _members(c: Context, words: Words, place: Words | None) -> list[str]:
    container = c.thing(place) if place else None
    found = _of_kind(c, words)
    if container is None:
        return found
    there = {stay.thing for stay in stays(c.ever_if_past(), None, container)}
    return [each for each in found if each in there]


def _named(c: Context, found: list[str]) -> str:
    more = f", and {len(found) - _MOST_NAMED:,} more" if found[_MOST_NAMED:] else ""
    return c.listed(found[:_MOST_NAMED]) + more


def listing(c: Context, words: Words, place: Words | None = None) -> Answer:
    if (
        not c.question.lower().startswith(("list", "show", "name", "please"))
        and words.text.lower().split()[-1] not in _PEOPLE
        and not words.text.endswith(("s", "people", "men", "ren", "eese"))
    ):
        raise Unfit  # "what is the goose" asks about one thing
    found = _members(c, words, place)
    return (
        Answer.of("answered", f"{_named(c, found)}.", found)
        if found
        else Answer.of("unknown", "None is known.")
    )


def _counted(c: Context, found: list[str], none: str = "None is known.") -> Answer:
    if not found:
        return Answer.of("unknown", none)
    return Answer.of(
        "answered",
        f"{len(found):,}" + (f": {c.listed(found)}." if len(found) <= 20 else "."),
        [len(found)],
    )


def count(c: Context, words: Words, place: Words | None = None) -> Answer:
    return _counted(c, _members(c, words, place))


def count_held(c: Context, words: Words, name: Words) -> Answer:
    who = c.thing(name)
    found = lives.value(c, name, words)
    if len(found.values) == 1 and type(found.values[0]) in (int, float):
        return found
    if not found.values:
        held = {stay.thing for stay in stays(c, None, who)}
        return _counted(c, [each for each in _of_kind(c, words) if each in held])
    return _counted(c, found.values)


def count_met(c: Context, name: Words) -> Answer:
    return _counted(c, lives.whom_met(c, name).values)


def _scenes(c: Context, who: str) -> list[str]:
    """A list's or a play's scenes; in a story without any, its events."""
    goals = [f"presence({literal(who)}, Scene, each([on_stage, hidden, body]), Time, _)"]
    if not c.solve("state(_, kind, scene)"):
        goals = [
            f"participant(Scene, _, {literal(who)}), event(Scene, _, Time)",
            "event(Scene, _, Time), state(Scene, in, _Place), "
            f"present({literal(who)}, _Place) @(as_of=Time)",
        ]
    rows = sorted(
        (time, scene) for goal in goals[::-1] for scene, time in c.solve(goal, only_if_any=True)
    )
    return list(dict.fromkeys(scene for time, scene in rows if c.covers(time)))


def scenes(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    if found := _scenes(c, who):
        return Answer.of("answered", f"{c.say(who)} is in {_named(c, found)}.", found)
    return Answer.of("unknown", f"{c.say(who)} is in no scene that is recorded.")


def count_scenes(c: Context, name: Words) -> Answer:
    return _counted(c, _scenes(c, c.thing(name)))


def the_dead(c: Context) -> Answer:
    facts = [(who, c.view.fact(seq)) for who, seq in sorted(c.view.call("death"))]
    if c.is_timed and c.window:  # a body in a scene did not die in it
        facts = [(who, fact) for who, fact in facts if not c.view.call("found_dead", fact.seq)]
    found = {
        who: fact for who, fact in facts if fact.valid_from is None or c.covers(fact.valid_from)
    }
    c.goal = "dead(Who)"
    text = f"{_named(c, list(found))}." if found else "No death is recorded."
    return Answer.of("answered" if found else "unknown", text, found, found.values())


def which_are(c: Context, words: Words) -> Answer:
    quality = " ".join(content_words(words.text))
    if quality in ("dead", "deceased"):
        return the_dead(c)
    flags = [(key, True) for key in c.view.call("used_attribute") if quality and says(key, quality)]
    pairs = [*flags, *c.view.call("attribute_valued", quality)]
    found = [
        (thing, key)
        for key, held in sorted(pairs, key=str)
        if key not in ("name", "alias", "in")
        for (thing,) in c.solve(
            f"state(X, {literal(key)}, {'true' if held is True else literal(held)})",
            only_if_any=True,
        )
    ]
    if not found:
        raise Unfit
    things = list(dict.fromkeys(thing for thing, _ in found))
    return c.of_states(f"{_named(c, things)}.", things, [read_state(c.view, *key) for key in found])


def faults(c: Context) -> Answer:
    c.goal = "violation(Check, Subject, Time, Message)"
    view = (
        c.view if c.window or c.view.confinement.as_of < AFTER_ALL else c.view.at(as_of=AFTER_ALL)
    )
    lines = [found.headline() for found in read_findings(view, view)]
    return Answer.of("answered", "\n".join(lines) or "The checks find none.", lines)


def any_faults(c: Context) -> Answer:
    found = faults(c)
    lead = "Yes.\n" if found.values else "No. "
    return Answer.of("answered", lead + found.text, [bool(found.values)])
