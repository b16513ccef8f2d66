"""Gathers the events that have a time, and puts in order those that the text relates."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ...text import counted
from .citing import Sources, tidy
from .model import Moment

_YEAR = 365


def _days(least: float, most: float) -> str:
    """Such as "2 days after". The text's own phrase stands beside it, so years may be rounded."""
    if least < 0 < most or least == most == 0:
        return "the same day as" if least == most else "at about the time of"
    near, far = sorted((abs(least), abs(most)))
    unit, noun = (_YEAR, "year") if near >= _YEAR else (1, "day")
    near, far = round(near / unit), round(far / unit)
    span = counted(far, noun) if near == far else f"{near:,} to {counted(far, noun)}"
    return f"{'about ' * (unit > 1)}{span} {'after' if most > 0 else 'before'}"


def timeline(sources: Sources) -> list[Moment]:
    view = sources.view
    events = sorted(view.call("bible_moment"), key=lambda each: sources.order(each[1]))
    told = {event: number for number, (event, *_) in enumerate(events, 1)}
    runs: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    falls: dict[str, dict[str, Any]] = {}
    for event, seq, *_ in events:
        for origin, least, most in view.call("falls", event):
            runs[origin].append((least + most, told[event], event, seq, least, most))
    for run, (origin, own) in enumerate(runs.items(), 1):
        for order, (_, _, event, seq, least, most) in enumerate(sorted(own), 1):
            if origin == "own":
                words = view.fact(seq).moment
            elif origin == "calendar":
                words = tidy(view.one("calendar_words", least, most))
            elif origin == event:
                words = "the day that others count from"
            else:
                words = f"{_days(least, most)} no. {told[origin]}" if origin in told else ""
            falls[event] = {"falls": words, "run": run, "order": order}
    moments = []
    for event, seq, sort, what in events:
        phrases = sorted(view.call("bible_phrase", event), key=lambda each: sources.order(each[1]))
        seqs = list(dict.fromkeys([seq, *(row for _, row in phrases)]))
        conflicts = sources.conflicts(seqs)
        marks = [sort] * (sort != "scene") + [mark for s in seqs for mark in sources.marks(s)]
        cited = {(each.place, each.quote): each for each in map(sources.cite, seqs)}
        moments.append(
            Moment(
                told=told[event],
                phrases=list(dict.fromkeys(tidy(phrase) for phrase, _ in phrases)),
                what=tidy(what),
                marks=list(dict.fromkeys(marks + ["in conflict"] * bool(conflicts))),
                conflicts=conflicts,
                citations=list(cited.values()),
                **falls.get(event, {"falls": "", "run": None, "order": None}),
            )
        )
    return moments
