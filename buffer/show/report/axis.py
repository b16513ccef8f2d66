"""Evenly spaced moments along a chart, and the room that text takes."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from rapidfuzz.distance import Prefix

from ...common.times import NEVER, Time

WIDTH = 1120  # of every full-width chart
_CHARACTER = 6.1  # a generous mean width at the charts' font size


def text_width(text: str) -> float:
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def fitted(text: str, room: float) -> str:
    """The text, cut to fit; nothing, if too little of it would."""
    if text_width(text) <= room:
        return text
    while text and text_width(text + "…") > room:
        text = text[:-1]
    return text.rstrip() + "…" if len(text) > 4 else ""


def fitted_apart(names: Iterable[str], room: float) -> dict[str, str]:
    """Each name cut to fit. Those that would be cut alike lose what they share instead."""
    cuts = {name: fitted(name, room) for name in names}
    alike = defaultdict(list)
    for name, cut in cuts.items():
        alike[cut].append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        for name in group:
            shared = max(Prefix.similarity(name, other) for other in group if other != name)
            word = name.rfind(" ", 0, shared) + 1
            tail = name[word if text_width(name[word : shared + 2]) < room / 2 else shared - 1 :]
            tail = fitted(tail, room * 0.7)
            cuts[name] = (fitted(name, room - text_width(tail)) or "…") + tail
    return cuts


class Axis:
    """Every moment gets the same width, since a story skips years and dwells on minutes."""

    def __init__(self, times: Iterable[Time], left: float, right: float) -> None:
        self.times = sorted(set(times) - {NEVER})
        self.left, self.right = left, right
        self.step = (right - left) / max(1, len(self.times))

    def x(self, time: Time) -> float:
        return self.left + self.step * bisect_left(self.times, time)

    def ticks(self, say: Callable[[Time], str]) -> list[tuple[float, str]]:
        ticks: list[tuple[float, str]] = []
        free, label = self.left, ""
        for time in self.times:
            before, label = label, say(time)
            if label != before and (x := self.x(time)) >= free:
                if x + text_width(label) <= WIDTH:
                    ticks.append((x, label))
                free = x + max(60, text_width(label) + 22)
        return ticks
