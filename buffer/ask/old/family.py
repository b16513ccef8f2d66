"""What follows from births, deaths and parents: someone's age and kin."""

from __future__ import annotations

from typing import Any

from ...common.chronology import arithmetic
from ...common.times import is_real
from ...world.models import Fact
from ..answer import Answer
from ..word_forms import content_words, lemmas
from .context import Context, literal

_KIN = {
    "parent": "mother father", "child": "son daughter", "sibling": "brother sister",
    "spouse": "husband wife", "grandparent": "grandmother grandfather", "cousin": "",
    "grandchild": "grandson granddaughter", "aunt or uncle": "aunt uncle",
    "niece or nephew": "niece nephew",
}  # fmt: skip


def death_of(c: Context, who: str) -> Fact | None:
    return next(
        (c.view.fact(seq) for dead, seq in sorted(c.view.call("death")) if dead == who), None
    )


def key_goal(fact: Fact) -> str:
    return f"state({literal(fact.entity)}, {literal(fact.attribute)}, Value)"


def time_of(c: Context, fact: Fact) -> tuple[Any, str] | None:
    """A death's time is its row's start, unless its value is a date."""
    if c.view.call("dates_death", fact.seq):
        return fact.value, c.say(fact.value)
    time = c.view.one("died_at", fact.seq)
    return None if time is None else (time, c.when(time))


def age(c: Context, who: str) -> Answer | None:
    """From a date of birth: at the question's time, their death, or the story's last moment."""
    born = next((c.view.fact(seq) for each, _, seq in c.view.call("birth") if each == who), None)
    moments = [t for t in c.view.call("moment") if is_real(t) and t <= c.view.axes.as_of]
    now: Any = c.view.axes.as_of if is_real(c.view.axes.as_of) else max(moments, default=None)
    if born is None or now is None:
        return None
    death = death_of(c, who)
    died = time_of(c, death) if death else None
    period = arithmetic.period(c.view.chronology, born.value)
    ends = (period.start, max(period.start, period.end - 1)) if period else ()
    years = {
        arithmetic.years_between(c.view.chronology, end, died[0] if died else now) for end in ends
    }
    ages = sorted(each for each in years if each is not None and each >= 0)
    if not ages:
        return None
    c.goal = f"{key_goal(born)}, Age = years_between(Value, {literal(c.when(now))})"
    when = "when they died" if died else f"at {c.when(now)}"
    old = f"{'was' if died else 'is'} {' or '.join(map(str, ages))}"
    text = f"{c.say(who)} {old} {when}, having been born {born.value}."
    return Answer.of("answered", text, ages, [born])


def kin(c: Context, who: str, words: str) -> Answer | None:
    """Those who are this to them, by the pack `kinship`."""
    asked = {lemma for word in content_words(words)[-1:] for lemma in (word, *lemmas(word, "NOUN"))}
    plain = next((term for term, more in _KIN.items() if asked & {term, *more.split()}), None)
    if plain is None:
        return None
    found = c.solve(
        f"kin_of(Who, {literal(who)}), related(Who, {literal(who)}, As)", pack="kinship"
    )
    wanted = asked | ({plain, *_KIN[plain].split()} if plain in asked else set())
    sure = [other for other, term in found if term.removeprefix("half-") in wanted]
    perhaps = [other for other, term in found if term == plain and other not in sure]
    if not (sure or perhaps):
        return None
    term, verb = " ".join(content_words(words)), "is" if len(sure) == 1 else "are"
    text = f"{c.listed(sure)} {verb} {c.say(who)}'s {term}." if sure else ""
    text += (
        f" {c.listed(perhaps)}: {c.say(who)}'s {plain}, but nothing says whether a man or a woman."
        if perhaps
        else ""
    )
    return Answer.of(
        "answered" if sure else "unknown", text.strip(), sure, c.proof_facts(pack="kinship")
    )
