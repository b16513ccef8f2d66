"""Questions about who says what."""

from __future__ import annotations

from collections import Counter

from ...common.names import plain_words
from ...text import clipped
from ...verbs.reads.state import read_state
from ..answer import GUESS, Answer
from ..parsing import Words
from .context import Context, Unfit, literal

_MOST_QUOTED = 50


def _spoken(c: Context, who: str | None = None) -> list[tuple[str, str, str]]:
    """Each speech, its speaker and its words, in order."""
    speaker = f", Who = {literal(who)}" if who else ""
    rows = c.solve(
        "event(Speech, speech, Time), state(Speech, agent, Who), "
        f"state(Speech, text, Words){speaker}"
    )
    rows = sorted(rows, key=lambda row: (row[1], row[0], str(row[2])))
    return [(speech, by, str(words)) for speech, time, by, words in rows if c.covers(time)]


def _quoted(c: Context, found: list[tuple[str, str, str]], values: list[str]) -> Answer:
    if not found:
        return Answer.of("unknown", "No such speech is recorded.")
    shown = found[:_MOST_QUOTED]
    marks = dict.fromkeys(c.view.call("guessed_speech"), f" ({GUESS})")
    lines = [
        f"{c.say(who)}{marks.get(speech, '')}, at {c.when(c.view.one('event_time', speech))}: "
        f"“{clipped(words, 300)}”"
        for speech, who, words in shown
    ]
    lines += [f"And {len(found) - len(shown):,} more."] * (found != shown)
    facts = (fact for speech, _, _ in shown for fact in read_state(c.view, speech, "agent").facts)
    return Answer.of("answered", "\n".join(lines), dict.fromkeys(values), facts)


def _guesses(c: Context, found: list[tuple[str, str, str]]) -> str:
    number = len({speech for speech, _, _ in found}.intersection(c.view.call("guessed_speech")))
    return f" The speaker is {GUESS} in {number:,} of {len(found):,}." if number else ""


def who_says(c: Context, words: Words) -> Answer:
    sought = f" {plain_words(words.text)} "
    found = [each for each in _spoken(c) if sought in f" {plain_words(each[2])} "]
    if not (found or words.quoted):
        raise Unfit
    return _quoted(c, found, [who for _, who, _ in found])


def what_said(c: Context, name: Words) -> Answer:
    found = _spoken(c, c.thing(name))
    return _quoted(c, found, [speech for speech, _, _ in found])


def speaks_most(c: Context) -> Answer:
    found = _spoken(c)
    ranked = Counter(who for _, who, _ in found).most_common()
    if not ranked:
        return Answer.of("unknown", "No speech with a speaker is recorded.")
    most = [who for who, number in ranked if number == ranked[0][1]]
    others = ", ".join(f"{c.say(who)} ({n:,})" for who, n in ranked[len(most) :][:4])
    text = f"{c.listed(most)}, with {ranked[0][1]:,} speeches." + f" Then {others}." * bool(others)
    return Answer.of("answered", text + _guesses(c, found), most)


def count_speeches(c: Context, name: Words) -> Answer:
    who = c.thing(name)
    if found := _spoken(c, who):
        text = f"{c.say(who)} makes {len(found):,}.{_guesses(c, found)}"
        return Answer.of("answered", text, [len(found)])
    return Answer.of("unknown", f"No speech of {c.say(who)} is recorded.")
