"""Questions about who knows what."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ...common.ids import CANON
from ...common.values import Compound
from ...verbs.reads.knowledge import Gap, gap_of, gap_order, read_gaps
from ...verbs.reads.truth import read_knowers
from ...world.reasoner import View
from ..answer import Answer
from ..parsing import Key, Words
from .context import Context, literal


def who_knows(c: Context, key: Key) -> Answer:
    thing, attribute = c.key(key)
    held = f"state({literal(thing)}, {literal(c.attribute(attribute))}, _Value)"
    c.goal = f"observer(Who, _Mind), {held}, {held} @(frame=_Mind)"
    knowers = read_knowers(c.view, thing, c.attribute(attribute), outer=c.outer)
    if not knowers:
        return Answer.of("unknown", "Nobody is known to know that.")
    text = f"{c.listed(knowers)} know{'s' if len(knowers) == 1 else ''} that."
    return Answer.of("answered", text, knowers, knowers.facts)


def _report(
    c: Context, gaps: Sequence[Gap], believer: str, none: str, view: View | None = None
) -> Answer:
    lines = []
    for entity, about in groupby(gaps, lambda gap: gap.entity):
        lines += _lines(c, view or c.view, entity, list(about), believer)
    return Answer.of("answered", "\n".join(lines) or none, gaps, (gap.fact for gap in gaps))


def _lines(c: Context, view: View, entity: str, gaps: list[Gap], believer: str) -> list[str]:
    """Words that someone has not heard are quoted."""
    is_unheard = any(gap.attribute == "text" and gap.gap == "absent" for gap in gaps)
    if is_unheard and (said := view.one("utterance", entity)):
        text, speakers, places = said
        who = c.listed(list(speakers.parts)) if speakers.parts else "A voice"
        where = "".join(f", in {c.say(place)}" for place in places.parts)
        return [f"{who}{where}: “{c.say(text)}”"]
    if view.call("in_passages", entity):
        return []
    return [
        f"{c.say(entity)} {gap.attribute.replace('_', ' ')} {c.say(gap.value)}"
        + (f" ({c.say(believer)} thinks {c.say(gap.b_value)})" if gap.gap == "divergent" else "")
        for gap in gaps
    ]


def _other_mind(c: Context, who: str) -> str:
    """From inside a mind, what it lacks or has wrong could only be told by looking at canon."""
    mind = c.mind(who)
    c.goal = f"frame_diff({mind}, Thing, Attribute, Value, Gap)"
    if mind == c.view.confinement.frame:
        c.view.confinement.check("frame", CANON)
    return c.recorded_mind(who)


def ignorance(c: Context, name: Words, about: Words | None = None) -> Answer:
    who = c.thinker(name)
    every = read_gaps(
        c.view, [_other_mind(c, who)], "all" if about is None else Compound((c.thing(about),))
    )
    gaps = [
        gap for gap in every if not c.view.call("own_whereabouts", who, gap.entity, gap.attribute)
    ]
    return _report(c, gaps, who, f"There is nothing here that {c.say(who)} does not know.")


def advantage(c: Context, first: Words, second: Words) -> Answer:
    who, other = c.thinker(first), c.thinker(second)
    c.mind(other)  # a confined read is refused before it learns whether either has a mind
    view = c.view.at(frame=c.recorded_mind(who))
    gap = f"frame_diff({c.recorded_mind(other)}, Thing, Attribute, Value, Gap)"
    c.goal = f"{gap} @(frame={view.axes.frame})"
    none = f"{c.say(who)} knows nothing that {c.say(other)} does not."
    return _report(c, read_gaps(view, [c.mind(other)]), other, none, view)


def reader_knows(c: Context, name: Words) -> Answer:
    return ignorance(c, name)


def knowledge(c: Context, name: Words, about: Words | None = None) -> Answer:
    who, topic = c.thinker(name), c.thing(about) if about else None
    view = c.view.at(frame=c.recorded_mind(who))
    subject = literal(topic) if topic else "Thing"
    c.goal = f"state({subject}, Attribute, Value) @(frame={view.axes.frame})"
    held = [gap_of(view, row) for row in sorted(view.call("belief"), key=gap_order)]
    held = [each for each in held if topic in (None, each.entity, each.value)]
    found = _report(c, held, who, f"Nothing is recorded of what {c.say(who)} knows of that.", view)
    values = [each.fact for each in held]
    return Answer.of("answered" if held else "unknown", found.text, values, found.facts)


def mistakes(c: Context, name: Words) -> Answer:
    who = c.thinker(name)
    gaps = [gap for gap in read_gaps(c.view, [_other_mind(c, who)]) if gap.gap == "divergent"]
    return _report(c, gaps, who, f"{c.say(who)} is not known to be wrong about anything.")
