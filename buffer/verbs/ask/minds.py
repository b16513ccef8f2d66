"""Questions about who knows what."""

from __future__ import annotations

from collections.abc import Sequence

from ...common.ids import CANON
from ...common.values import Compound
from ..reads.knowledge import Gap, read_gaps
from ..reads.truth import read_knowers
from .answer import Answer
from .context import Context
from .parsing import Key, Words


def who_knows(c: Context, key: Key) -> Answer:
    thing, attribute = c.key(key)
    knowers = read_knowers(c.view, thing, c.attribute(attribute), outer=c.outer)
    if not knowers:
        return Answer.of("unknown", "Nobody is known to know that.")
    text = f"{c.listed(knowers)} know{'s' if len(knowers) == 1 else ''} that."
    return Answer.of("answered", text, knowers, knowers.facts)


def _report(c: Context, gaps: Sequence[Gap], believer: str, none: str) -> Answer:
    lines = []
    for gap in gaps:
        line = f"{c.say(gap.entity)} {gap.attribute.replace('_', ' ')} {c.say(gap.value)}"
        lines.append(
            line
            + (
                f" ({c.say(believer)} thinks {c.say(gap.b_value)})"
                if gap.gap == "divergent"
                else ""
            )
        )
    return Answer.of("answered", "\n".join(lines) or none, gaps, (gap.fact for gap in gaps))


def _other_mind(c: Context, who: str) -> str:
    """From inside a mind, what it lacks or has wrong could only be told by looking at canon."""
    mind = c.mind(who)
    if mind == c.view.confinement.frame:
        c.view.confinement.check("frame", CANON)
    return mind


def ignorance(c: Context, name: Words, about: Words | None = None) -> Answer:
    who = c.thinker(name)
    gaps = read_gaps(
        c.view, [_other_mind(c, who)], "all" if about is None else Compound((c.thing(about),))
    )
    return _report(c, gaps, who, f"There is nothing here that {c.say(who)} does not know.")


def advantage(c: Context, first: Words, second: Words) -> Answer:
    who, other = c.thinker(first), c.thinker(second)
    gaps = read_gaps(c.view.at(frame=c.mind(who)), [c.mind(other)])
    return _report(c, gaps, other, f"{c.say(who)} knows nothing that {c.say(other)} does not.")


def mistakes(c: Context, name: Words) -> Answer:
    who = c.thinker(name)
    gaps = [gap for gap in read_gaps(c.view, [_other_mind(c, who)]) if gap.gap == "divergent"]
    return _report(c, gaps, who, f"{c.say(who)} is not known to be wrong about anything.")
