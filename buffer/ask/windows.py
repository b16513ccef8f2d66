"""The stretch of story time that an ending names: "on 2 June", "in chapter 3"."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..common.chronology.axis import DATES, TELLING
from ..common.chronology.contents import Ambiguous, Contents, Stretch
from ..common.chronology.steps import just_before
from ..common.names import plain_words
from ..common.times import ALWAYS, Time, Typed, is_real
from ..errors import BadArgument
from ..verbs.reads.reference import read_reference
from ..world.reasoner import View
from .answer import Answer, Unnamed

_DIVISION = re.compile(r"(?i)(the )?(chapter|ch\b|scene|act|part|book|episode|prologue|epilogue)")
_FEASTS = {
    "christmas eve": "24 December", "christmas day": "25 December", "christmas": "25 December",
    "boxing day": "26 December", "new year's eve": "31 December", "new year's day": "1 January",
    "halloween": "31 October",
}  # fmt: skip
_MOST_YEARS = 200
_NUMBERS = {
    word: number
    for words in (
        "i ii iii iv v vi vii viii ix x",
        "one two three four five six seven eight nine ten",
    )
    for number, word in enumerate(words.split(), 1)
}


class Window(NamedTuple):
    """From `start` to `last`, both included. `told` is the chapter's last place, if it is one."""

    start: Time
    last: Time
    told: Time | None = None


def _of_period(view: View, text: str) -> Window | None:
    try:
        period = view.chronology.period(Typed(text))
    except BadArgument:
        return None
    last_step = view.chronology.steps.last_of(period.start)
    return Window(period.start, just_before(period.end) if period.end > period.start else last_step)


def _in_digits(text: str) -> str:
    """Such as "Act III, scene one"."""
    return re.sub(r"\w+", lambda word: str(_NUMBERS.get(word[0].lower(), word[0])), text)


def _stretch_named(view: View, text: str) -> Stretch | None:
    contents = Contents(view.chronology.chapters, view.axes.told_as_of)
    if re.match("(?i)(the )?act ", text) and not contents.chapters.labels:
        return None  # the places of the telling count something else
    try:
        # "In the barn" is about the barn, though a chapter be called so.
        is_title = (titled := contents.titled(text)) and not _names_thing(view, text)
        return titled if is_title else contents.numbered(text)
    except BadArgument as error:
        if _names_thing(view, text):
            return None
        choices = list(error.choices) if isinstance(error, Ambiguous) else []
        status = "underdetermined" if choices else "unknown"
        raise Unnamed(Answer.of(status, f"{error}.", candidates=choices)) from None


def _names_thing(view: View, text: str) -> bool:
    found = read_reference(view, text)
    return bool(found.entity_id or found.candidates)


def _of_chapter(view: View, text: str) -> Window | None:
    if _DIVISION.match(text) and (
        scenes := sorted(view.call("scene_called", plain_words(_in_digits(text))))
    ):
        return Window(min(s[1] for s in scenes), max(s[2] for s in scenes), scenes[-1][0])
    if not (stretch := _stretch_named(view, text)):
        return None
    first, last = stretch
    told = view.at(told_as_of=min(last, view.axes.told_as_of))
    times = sorted(told.call("time_told", first, last))
    if view.chronology.kind == TELLING:
        # What a manuscript tells comes some steps after the start of its chapter's scene.
        steps = [time for time in times if view.chronology.steps.moment_at(time) <= last]
        return Window(first, max([last, *steps]), last)
    reached = times or sorted(told.call("time_told", ALWAYS, last))[-1:]
    return (
        Window(reached[0], reached[-1], last) if reached else Window(ALWAYS, view.axes.as_of, last)
    )


def _without_year(view: View, text: str) -> list[Window]:
    """A day of the year, in each year that the story has anything to say of it."""
    axis, words = view.chronology, re.sub(r"^the |\bof ", "", text.lower())
    for feast, day in _FEASTS.items():
        words = words.replace(feast, day)
    day, clock = re.fullmatch(
        r"(.*?)((?:,? (?:at )?\d+:\d\d.*| \d+ ?[ap]m| morning| afternoon| evening| night)?)",
        words,
        re.S,
    ).groups()  # type: ignore[union-attr]
    moments = sorted(filter(is_real, view.call("moment"))) if axis.kind == DATES else []
    years = dict.fromkeys(axis.calendar.date_of(axis.wall_clock(time)[0]).year for time in moments)
    spelt = (f"{day} {year}{clock.replace(' at ', ' ')}" for year in list(years)[:_MOST_YEARS])
    found = [window for each in spelt if not day.isdigit() and (window := _of_period(view, each))]
    busy = [w for w in found if any(w.start <= time <= w.last for time in moments)]
    return (
        busy or [w for w in found if moments[0] <= w.last and w.start <= moments[-1]] or found[-1:]
    )


def windows_named(view: View, text: str) -> list[Window]:
    """None if the words are no time, and several if they fit several years."""
    if re.fullmatch(r"(the )?(start|beginning)( of the \w+)?", text, re.I):
        first = min(filter(is_real, view.call("moment")), default=ALWAYS)
        return [Window(first, first)]
    # A chapter may be called "Christmas", or "Day 3", but those words are first of all a time.
    found = _of_chapter(view, text) if _DIVISION.match(text) else None
    found = found or _of_period(view, re.sub("(?i)^time ", "", text))
    if dates := [found] if found else _without_year(view, text):
        return dates
    return [chapter] if (chapter := _of_chapter(view, text)) else []
